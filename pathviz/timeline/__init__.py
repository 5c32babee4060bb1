"""The timeline: the frames and events of a run, whichever engine or file they come from. Start at `timeline.py`."""
