"""Finds where two runs first differ."""
