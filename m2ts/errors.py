class M2TSError(Exception):
    """A problem that the user can fix, described in one line."""
