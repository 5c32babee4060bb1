"""The score of a run, and the causes, places and units that cost it the most time."""
