"""What each `m2ts` command does. cli.py imports one only to run it, so that help is quick."""
