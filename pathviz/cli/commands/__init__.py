"""One module for each command, with `describe` for its options and `execute` for its work."""
