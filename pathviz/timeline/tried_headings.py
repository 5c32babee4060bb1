"""The headings that a unit tried on one tick."""

from typing import NamedTuple

from pathviz.records import Array, Floats
from pathviz.world.ground import Point


class TriedHeadings(NamedTuple):
    start: Point
    ways: Floats  # a unit vector for each heading
    shares: Floats  # the fraction of each step that was free, from 0 to 1
    blockers: Array  # the unit that blocked each step; NONE if a wall did, or nothing
    is_inferred: bool = False  # the engine did not log its tries, so pathviz tested the headings itself
