"""Finds the highest density of a run: the most units for an area, round any unit at any moment.

Each unit is spread over the ground as a Gaussian bell, whose standard deviation is the diameter of a typical unit. So
an evenly spaced crowd has its true density, and the figure does not jump when a unit steps over the edge of an area.
"""

import math

import numpy as np

from pathviz.analysis.findings.bodies import Bodies, smallest_radius
from pathviz.analysis.findings.kernels import NO_LAYER
from pathviz.jit import kernel
from pathviz.records import Floats, Ints, Record, Table
from pathviz.timeline.frames import Frame

_STEP = 0.5  # seconds between two samples
_REACH = 3.5  # standard deviations, which hold 99.8% of a bell
_SLOPE = 0.5  # units are on one floor if their heights differ by a body's height, and this share of their distance


class _CrowdMember(Record):
    x: float
    y: float
    z: float
    height: float
    layer: int


class DensityMeter:
    """Units add to each other's density only if they could collide: they are on one floor, and in one layer."""

    def __init__(self, bodies: Bodies, chosen: Ints | None = None) -> None:
        """With `chosen`, the density is measured only round the units with those ids."""
        self._bodies, self._timeline, self._sample = bodies, bodies.timeline, -math.inf
        self._chosen, self._radii = chosen, np.zeros(0)
        self.peak = 0.0  # units for each square tile

    def observe(self, frame: Frame) -> None:
        if (sample := math.floor(frame.time / _STEP + 1e-6)) == self._sample or not len(frame.units):
            return
        self._sample = sample
        self._bodies.prepare(frame)
        if new := self._timeline.roster[len(self._radii) :]:
            self._radii = np.append(self._radii, [info.radius for info in new])
        units = frame.units[self._bodies.table["layer"][frame.units["id"]] != NO_LAYER]
        if not len(units):
            return
        members, bodies = _CrowdMember.table(len(units)), self._bodies.table[units["id"]]
        members["x"], members["y"], members["z"] = units["x"], units["y"], units["z"]
        members["height"], members["layer"] = bodies["height"], bodies["layer"]
        radius = max(float(np.median(self._radii[units["id"]])), smallest_radius(frame))
        densities = _densities(members, 2 * radius)
        if self._chosen is not None:
            densities = densities[np.isin(units["id"], self._chosen)]
        self.peak = float(densities.max(initial=self.peak))


def _densities(members: Table[_CrowdMember], deviation: float) -> Floats:
    """Returns the density at each unit. They are sorted into strips, so a unit's neighbours are two runs of rows."""
    x, y = ((members[axis] - members[axis].min()) / (_REACH * deviation) for axis in "xy")
    strip = x.max() + 3
    order = np.argsort(keys := np.floor(y) * strip + x)
    keys, sums, densities = keys[order], np.ones(len(members)), np.empty(len(members))
    bounds = np.searchsorted(keys, keys[:, None] + (1, strip - 1, strip + 1))
    _add_neighbours(members[order], bounds, deviation, sums)
    densities[order] = sums / (2 * math.pi * deviation**2)
    return densities


@kernel
def _add_neighbours(members: Table[_CrowdMember], bounds: Ints, deviation: float, sums: Floats) -> None:
    """`bounds` has, for each unit, the end of its neighbours in its own strip, and their start and end in the next."""
    for i in range(len(members)):
        one = members[i]
        for start, end in ((i + 1, bounds[i, 0]), (bounds[i, 1], bounds[i, 2])):
            for j in range(start, end):
                other = members[j]
                squared = (one.x - other.x) ** 2 + (one.y - other.y) ** 2
                if squared > (_REACH * deviation) ** 2 or one.layer != other.layer:
                    continue
                rise = abs(one.z - other.z) - (one.height if one.z < other.z else other.height)
                if not (rise > 0 and rise**2 > _SLOPE**2 * squared):
                    weight = math.exp(-squared / (2 * deviation**2))
                    sums[i] += weight
                    sums[j] += weight
