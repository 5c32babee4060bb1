"""Moving in time: playing, stepping, loops and bookmarks."""
