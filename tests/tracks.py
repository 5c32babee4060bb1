"""The trace of units that follow given tracks, for grading."""

import numpy as np


def lines_of(tracks, rate=20, end=12):
    """A track is times and places, with straight lines between."""
    lines = [{"e": "spawn", "t": 0, "id": unit, "at": track[0][1:]} for unit, track in tracks.items()]
    for time in np.arange(0, end + 1e-6, 1 / rate).tolist():
        columns = {unit: np.transpose(track) for unit, track in tracks.items()}
        rows = [[unit, np.interp(time, t, x), np.interp(time, t, y)] for unit, (t, x, y) in columns.items()]
        lines.append({"e": "frame", "t": time, "units": rows})
    return lines
