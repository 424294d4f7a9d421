"""What each stage depends on. Nothing here shapes a result, so no stage depends on it."""
