"""The commands. Each module has `describe`, which declares its options, and `execute`, which does its work."""
