"""A fault that the audit of a search has found, on a grid or on a graph."""

import math
from typing import NamedTuple

from pathviz.world.ground import Point


class SearchFault(NamedTuple):
    event: int
    kind: str
    text: str
    at: Point  # in a frame's coordinates
    expansions: int  # the number of expansions before the event
    height: float = math.nan
