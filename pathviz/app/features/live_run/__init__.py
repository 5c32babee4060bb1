"""News from a live run: its verdicts, refused commands, crashes, and the plug-in being reloaded."""
