"""Finds the faults of a run. `analyzer.py` gives the overview."""
