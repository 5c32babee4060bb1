"""Queries on the map: how far a goal is, and what stands in the way."""
