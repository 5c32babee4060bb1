"""What a client draws. A ghost never jumps: it speeds up or slows down until it is where it should be."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pathviz.multiplayer.remote_view.feed import grown
from pathviz.records import Array, Floats

_CORRECTION = 0.25  # seconds in which an error would be closed, if speed allowed


class Prediction(NamedTuple):
    serial: int  # of the order
    ids: Array
    goal: tuple[float, float] | None  # with none, they stop


class Ghosts:
    def __init__(self) -> None:
        self.places: Floats = np.zeros((0, 2))
        self.predictions: list[Prediction] = []

    def reconcile(self, is_answered: Callable[[int], bool]) -> None:
        """Those units go back to following the server."""
        self.predictions = [one for one in self.predictions if not is_answered(one.serial)]

    def follow(self, targets: Floats, velocities: Floats, top_speeds: Floats, seconds: float) -> Floats:
        """Returns where each would go. One that is ahead of a unit under way waits for it, and does not turn back."""
        places = self.places = grown(self.places, len(targets), np.nan)
        wanted = velocities + (targets - velocities * seconds - places) / max(_CORRECTION, seconds)
        backwards = np.minimum((wanted * velocities).sum(axis=1), 0) / np.maximum((velocities**2).sum(axis=1), 1e-12)
        wanted -= velocities * backwards[:, None]
        return np.where(np.isnan(places), targets, places + _limited(wanted, top_speeds) * seconds)

    def predict(self, moved: Floats, speeds: Floats, seconds: float, is_open: Callable[[Array, Floats], Array]) -> None:
        """Takes the step. A client has no pather, so its own units set off straight, and stop at a wall."""
        for _, ids, goal in self.predictions:
            ids = ids[ids < len(moved)]
            ids = ids[~np.isnan(self.places[ids, 0] + moved[ids, 0])]
            here = self.places[ids]
            ahead = here if goal is None else here + _limited((goal - here) / seconds, speeds[ids]) * seconds
            moved[ids] = np.where(is_open(ids, ahead)[:, None], ahead, here)
        self.places = moved


def _limited(velocities: Floats, speeds: Floats) -> Floats:
    return np.asarray(velocities * np.minimum(speeds / np.maximum(np.hypot(*velocities.T), 1e-12), 1)[:, None])
