"""The metrics, the floors they are read against, and their significance."""
