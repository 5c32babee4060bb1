"""The command line: `commands/` has a module for each command, and `options/` the options that they share."""
