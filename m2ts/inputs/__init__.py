"""What a model can read of a function, a module for each, and the way from rows to batches."""
