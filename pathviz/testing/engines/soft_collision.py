"""The rules for an engine whose units push each other and overlap by design.

Two units may overlap, but they may not stay stacked, or walk through each other as if they did not collide. A unit that
touches another may be pushed. Pushes can gain it only a fixed distance, so a crowd cannot outrun its speed.
"""

from dataclasses import dataclass

import numpy as np

from pathviz.analysis.findings.bodies import Bodies
from pathviz.formats.rules import Rules
from pathviz.records import Floats, Mask, Table
from pathviz.testing.breaches import Breaches
from pathviz.testing.engines.job_units import JobUnits
from pathviz.timeline.frames import Frame, UnitRow

PUSH_RADII = 4  # how far pushes may put a unit ahead of its speed, or away from where it holds
_TOUCHING = 1.1  # times the sum of their radii; a push ends with two units just apart
_RESISTANCE = 3  # to pass through a unit must take this many times as long as to walk that far
_MOST_PASSING = 0.05  # of the pairs that have met; the pressure of a crowd forces a few through each other


@dataclass(slots=True)
class _Contact:
    """Two units that overlap."""

    since: float
    side: complex  # from the first to the second, when they met
    stacked_since: float = np.inf
    was_stacked: bool = False


class SoftCollision:
    def __init__(self, job_units: JobUnits, bodies: Bodies, rules: Rules, breaches: Breaches) -> None:
        self._job_units, self._bodies, self._rules, self._breaches = job_units, bodies, rules, breaches
        self._contacts: dict[tuple[int, int], _Contact] = {}
        self._pairs_met, self._pairs_passed = set[tuple[int, int]](), set[tuple[int, int]]()
        self._gains = np.zeros(len(job_units.radii))  # how far pushes have put each unit ahead of its speed
        self._last_speeds = self._pusher_speeds = np.zeros(len(job_units.radii))  # the fastest that it touches, or 0

    def find_touches(self, frame: Frame, seconds: float) -> None:
        """Finds the units that may have touched in the `seconds` before a frame. Call it first, for each frame."""
        rows, speeds = self._bodies.prepare(frame).copy(), np.zeros(len(self._gains))
        rows["radius"] += np.minimum(self._job_units.speeds[rows["id"]] * seconds / 2, rows["radius"])
        pairs = rows["id"][self._bodies.pairs(rows, _TOUCHING)]
        np.maximum.at(speeds, pairs.ravel(), self._job_units.speeds[pairs[:, ::-1].ravel()])
        self._pusher_speeds, self._last_speeds = np.maximum(speeds, self._last_speeds), speeds

    @property
    def is_touched(self) -> Mask:
        """True for each unit, by id, that touches another in this frame or the one before."""
        return self._pusher_speeds > 0

    def unexplained(self, frame: Frame, lengths: Floats, reaches: Floats) -> Floats:
        """Returns how much further each unit moved than its speed and pushes allow. It is negative for a slow unit."""
        ids, job_units = frame.units["id"], self._job_units
        beyond = lengths - reaches * np.maximum(self._pusher_speeds[ids] / job_units.speeds[ids], 1)
        room = (PUSH_RADII * job_units.radii[ids] - self._gains[ids]) * self.is_touched[ids]
        pushes = np.clip(beyond, -self._gains[ids], room)
        self._gains[ids] += pushes
        return np.asarray(beyond - pushes)

    def check_overlaps(self, rows: Table[UnitRow], leeways: Floats, time: float) -> None:
        """Follows the pairs that overlap. A unit may be as far as its leeway from where its row puts it."""
        if "overlap" in self._breaches and "through_unit" in self._breaches:
            return
        pairs = np.sort(self._bodies.pairs(rows, 1), axis=1)
        places, widths = rows["x"] + 1j * rows["y"], rows["radius"][pairs].sum(axis=1)
        sides = places[pairs[:, 1]] - places[pairs[:, 0]]
        are_stacked = abs(sides) + leeways[pairs].sum(axis=1) < (1 - self._rules["stacked"]) * widths
        earlier, self._contacts = self._contacts, {}
        for (one, other), side, is_stacked in zip(
            rows["id"][pairs].tolist(), sides.tolist(), are_stacked.tolist(), strict=True
        ):
            contact = self._contacts[one, other] = earlier.get((one, other)) or _Contact(time, side)
            self._pairs_met.add((one, other))
            if is_stacked or contact.was_stacked:
                self._follow_stack(one, other, contact, is_stacked, time)
                self._check_passing(one, other, contact, side, time)

    def _follow_stack(self, one: int, other: int, contact: _Contact, is_stacked: bool, time: float) -> None:
        contact.was_stacked, contact.stacked_since = True, min(contact.stacked_since, time) if is_stacked else np.inf
        if time - contact.stacked_since > self._rules["stacked_seconds"]:
            since = round(contact.stacked_since, 3)
            self._breaches.add("overlap", time, f"#{one} and #{other} have been on top of each other since {since:g} s")

    def _check_passing(self, one: int, other: int, contact: _Contact, side: complex, time: float) -> None:
        """Notes two units that were stacked and have come out on each other's far side, with no resistance."""
        if np.isinf(contact.stacked_since) and (side * contact.side.conjugate()).real < 0:
            walking = abs(side - contact.side) / self._job_units.speeds[[one, other]].max()
            if time - contact.since < _RESISTANCE * walking:
                self._pairs_passed.add((one, other))
        if (one, other) in self._pairs_passed and len(self._pairs_passed) > _MOST_PASSING * len(self._pairs_met):
            text = f"#{one} and #{other} have walked through each other, as if they did not collide"
            self._breaches.add("through_unit", time, text)
