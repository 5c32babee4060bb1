"""The headings that a unit tried on one tick."""

from typing import NamedTuple

from pathviz.records import Array, Floats
from pathviz.world.ground import Point


class TriedHeadings(NamedTuple):
    start: Point
    ways: Floats  # unit vectors
    shares: Floats  # of the step that was free: 1 for all of it
    blockers: Array  # units; NONE for the ground, or for nothing
    is_inferred: bool = False  # nobody says that it tried them, but this is what it would have met
