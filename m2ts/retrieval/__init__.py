"""Looking up the training functions that are most like a given one."""
