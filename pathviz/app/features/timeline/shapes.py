"""What a track of the timeline is: shapes to draw on an axis, and something to say about each place on it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np

from pathviz.app.features.timeline.view import TimeAxis
from pathviz.app.shell.colors import TEXT
from pathviz.draw.colors import INK, rgba
from pathviz.records import Array, Floats

LINE = 13  # points: the height of a row with a label in it
REACH = 4  # points by which the mouse may miss a thin shape
LETTER = 5.6  # points: about the width of a label's letter
_SHORTEST_CUT = 12  # letters of a label that is cut short


class TrackBox(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float
    color: str


class TrackLabel(NamedTuple):
    left: float
    top: float
    right: float  # where it is cut off
    text: str
    color: str


class TrackLine(NamedTuple):
    points: Floats
    color: str
    has_dots: bool = False


@dataclass
class TrackShapes:
    """Shapes in points from a track's top left corner. Later ones are drawn over earlier ones."""

    boxes: list[TrackBox] = field(default_factory=list)
    lines: list[TrackLine] = field(default_factory=list)
    labels: list[TrackLabel] = field(default_factory=list)

    def label_box(self, box: TrackBox, *texts: str) -> None:
        """Writes in a box the first of the texts that fits, or else the start of the last."""
        letters = int((box.right - box.left - 4) / LETTER)
        if letters < min(len(texts[-1]), _SHORTEST_CUT):
            return
        text = next((text for text in texts if len(text) <= letters), texts[-1][: letters - 1].rstrip() + "…")
        top = (box.top + box.bottom - LINE) / 2
        self.labels.append(TrackLabel(box.left + 3, top, box.right, text, _text_color_on(box.color)))


@cache
def _text_color_on(color: str) -> str:
    return INK if rgba(color)[0, :3] @ (0.3, 0.6, 0.1) > 0.48 else TEXT


class TrackHit(NamedTuple):
    """What is under the mouse: the lines of its tooltip, and what a click does."""

    lines: list[str]
    go: Callable[[], object] | None = None  # by default, the playhead goes there


class TimelineTrack(ABC):
    """A row under the ruler. Tracks are made anew in each frame, so making one must be quick."""

    name: Hashable  # the same in each frame
    title: str
    height: float
    content: object  # equal for as long as its shapes on one axis stay the same

    @abstractmethod
    def shapes(self, axis: TimeAxis) -> TrackShapes: ...

    @abstractmethod
    def hit(self, axis: TimeAxis, x: float, y: float) -> TrackHit | None: ...

    def summary(self) -> str:
        """Returns a few words for the right of the track."""
        return ""


def visible_spans(
    axis: TimeAxis, starts: Floats, ends: Floats, weights: Array, cell: int = 2
) -> tuple[Array, Floats, Floats]:
    """Returns the rows of the spans to draw, with their left and right edges.

    Of the spans that cover the same cells, each `cell` points wide, it keeps the one with the most weight. So the width
    bounds the number of rows. The widest come first, so that a short span is drawn over a long one.
    """
    rows = np.flatnonzero((ends >= axis.start) & (starts <= axis.end))
    lefts, rights = (np.clip(axis.x_of(times[rows]), 0, axis.width).round() for times in (starts, ends))
    cells = (lefts // cell) * (axis.width + 1) + rights // cell
    heaviest = np.argsort(-weights[rows], kind="stable")
    kept = heaviest[np.unique(cells[heaviest], return_index=True)[1]]
    kept = kept[np.lexsort((weights[rows[kept]], np.minimum(lefts - rights, -cell)[kept]))]
    return rows[kept], lefts[kept], np.maximum(rights, lefts + 1)[kept]


def spans_near(axis: TimeAxis, x: float, starts: Floats, ends: Floats) -> Array:
    """Returns the rows of the spans at a place. One that is too thin to point at need only be near."""
    time, reach = axis.time_at(x), REACH * axis.seconds_a_point
    slack = np.maximum(reach - (ends - starts) / 2, 0)
    return np.flatnonzero((starts - slack <= time) & (time <= ends + slack))
