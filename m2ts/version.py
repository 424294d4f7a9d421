"""The release. It is apart from `__init__`, so that raising it reruns no stage."""

__version__ = "0.3.0"
