"""Batches, which the renderer draws. Each drawing call makes one batch, however many shapes it has."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal, NamedTuple

import numpy as np

from pathviz.records import Array, Ints

# An instance is four vectors of four floats. The third is always its colour.
INSTANCE_FLOATS = 16
FIRST, SECOND, COLOR, EXTRA = 0, 4, 8, 12


class Shape(Enum):
    """The kind of shape in a batch. Each comment lists an instance's first, second and extra vectors."""

    SEGMENT = auto()  # start, width; end, size of its arrowhead
    PATCH = auto()  # centre; half its width and height, outline width, whether it is round; least radius in pixels
    TRIANGLE = auto()  # a corner each
    GRID = auto()  # its rectangle; the values at the ends of its ramp
    BOX = auto()  # the centre of its base; half its width and depth, and its height
    PRISM = auto()  # where it stands, its height; two corners of its base, from there; the third
    CYLINDER = auto()
    SPHERE = auto()
    TEXT = (
        auto()
    )  # its place, and whether that is on the screen; offset in pixels, anchor; size, -, whether it is on a plate
    PLATE = auto()  # a bar on the screen, behind a label or leading to it: its two ends; half its width, corner radius


@dataclass(frozen=True)
class LegendEntry:
    """A line of a legend. The colours of a "label" are those of its text and its plate."""

    mark: Literal["fill", "dot", "ring", "line", "dashes", "ramp", "label"]
    colors: str | tuple[str, ...]
    meaning: str

    @property
    def swatches(self) -> tuple[str, ...]:
        return (self.colors,) if isinstance(self.colors, str) else self.colors


class LabelKind(NamedTuple):
    """The look and the priority of a label. `labels.py` lists the kinds."""

    subject: str  # what its keys count. Of two labels with the same subject and key, one is shown
    priority: int  # the highest is placed first
    size: int  # of its text, in pixels
    color: str
    plate: str | None = None  # the colour behind its text
    rings: int = 1  # how many distances from its point it may try
    is_essential: bool = False  # it covers units and fixed text if it must
    may_be_inside: bool = False  # with no room beside it, it goes on the thing that it labels, if that is large enough
    is_in_corner: bool = False  # it is about the whole picture, so it is at the top right wherever its point is


class Labelling(NamedTuple):
    """Marks a batch of text as labels, which the renderer may move or leave out."""

    kind: LabelKind
    keys: Ints  # by which each is known from one frame to the next
    gaps: Array  # the radius in pixels of what each one labels


@dataclass(frozen=True, eq=False)
class Batch:
    shape: Shape
    instances: Array
    layer: str
    on_top: bool
    expires: int  # the first tick on which it is gone
    texts: Array | None = None
    values: Array | None = None
    ramp: Array | None = None
    # The rest is set by pathviz's own overlays, and is not recorded.
    labelling: Labelling | None = None
    overlay: str = ""  # the name of the overlay that drew it
    legend: tuple[LegendEntry, ...] | None = None  # what it shows; with None, its colours are looked up in its overlay
    are_units: bool = False  # its filled discs or its cylinders are the units' bodies, which labels keep off
    is_building: bool = False  # it must hide nothing: it is drawn first in 2D, and see-through in 3D


def pack(columns: dict[int, Array]) -> Array:
    """Builds instances from tables of values, keyed by their offsets. A table of one row applies to all instances.

    An instance with a value that is not finite is made transparent.
    """
    counts = {len(table) for table in columns.values()} - {1}
    if len(counts) > 1:
        raise ValueError(f"the arrays in one call should have one length, not {sorted(counts)}")
    instances = np.zeros((counts.pop() if counts else 1, INSTANCE_FLOATS), np.float32)
    for offset, table in columns.items():
        for column in range(table.shape[1]):  # numpy is slow at many short rows
            instances[:, offset + column] = table[:, column]
    if not np.isfinite(instances).all():
        instances[~np.isfinite(instances).all(axis=1)] = 0
    return instances
