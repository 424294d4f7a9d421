"""The HTML report, and its tables in other formats."""
