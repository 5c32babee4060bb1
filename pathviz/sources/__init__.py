"""The things that can be played: a live run, a recording, a trace or a connected game."""
