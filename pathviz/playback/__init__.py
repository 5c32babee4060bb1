"""The sources of timelines, and moving through them in time."""
