"""Queries on the ground, whether it is tiles or a navmesh: how far a goal is, and what stands in the way."""
