"""Private copies of the user's files: copy, checkpoint, compare and restore."""
