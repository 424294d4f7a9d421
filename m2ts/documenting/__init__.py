"""Writing summaries into source files as documentation."""
