"""Finds where a navmesh is broken. `finder.py` is the entry point, and each other file finds one family of faults."""
