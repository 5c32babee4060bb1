"""Fixed-point geometry, the ground, and what can stand or move on it."""
