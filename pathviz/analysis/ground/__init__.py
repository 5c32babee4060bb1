"""Questions about the map: how far a goal is, and what stands in the way."""
