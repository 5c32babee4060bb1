"""The searchable log of a run: which of its events, findings and bookmarks match what the user asked for."""
