"""One module for each command. Each has `describe(parser)` and `execute(arguments)`."""
