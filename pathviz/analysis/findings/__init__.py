"""Finding the faults of a run. Start at `analyzer.py`."""
