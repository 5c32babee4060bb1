"""Ghosts: the units as a client draws them. A ghost never jumps, but corrects an error by changing its speed."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pathviz.multiplayer.remote_view.replicator import padded
from pathviz.records import Array, Floats

_CORRECTION = 0.25  # seconds in which an error would be closed, if speed allowed


class Prediction(NamedTuple):
    serial: int  # of the order
    ids: Array
    goal: tuple[float, float] | None  # None stops the units


class Ghosts:
    def __init__(self) -> None:
        self.positions: Floats = np.zeros((0, 2))
        self.predictions: list[Prediction] = []

    def reconcile(self, is_answered: Callable[[int], bool]) -> None:
        """Drops the predictions that the server has answered, so that their units follow the server again."""
        self.predictions = [one for one in self.predictions if not is_answered(one.serial)]

    def follow(self, targets: Floats, velocities: Floats, top_speeds: Floats, seconds: float) -> Floats:
        """Returns each ghost's next position. A ghost that is ahead of a moving unit waits, and does not turn back."""
        positions = self.positions = padded(self.positions, len(targets), np.nan)
        wanted = velocities + (targets - velocities * seconds - positions) / max(_CORRECTION, seconds)
        backwards = np.minimum((wanted * velocities).sum(axis=1), 0) / np.maximum((velocities**2).sum(axis=1), 1e-12)
        wanted -= velocities * backwards[:, None]
        return np.where(np.isnan(positions), targets, positions + _limited(wanted, top_speeds) * seconds)

    def predict(self, moved: Floats, speeds: Floats, seconds: float, is_open: Callable[[Array, Floats], Array]) -> None:
        """Moves the ghosts. A client has no pathfinder, so predicted units go straight and stop at a wall."""
        for _, ids, goal in self.predictions:
            ids = ids[ids < len(moved)]
            ids = ids[~np.isnan(self.positions[ids, 0] + moved[ids, 0])]
            here = self.positions[ids]
            ahead = here if goal is None else here + _limited((goal - here) / seconds, speeds[ids]) * seconds
            moved[ids] = np.where(is_open(ids, ahead)[:, None], ahead, here)
        self.positions = moved


def _limited(velocities: Floats, speeds: Floats) -> Floats:
    return np.asarray(velocities * np.minimum(speeds / np.maximum(np.hypot(*velocities.T), 1e-12), 1)[:, None])
