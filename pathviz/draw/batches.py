"""Batches, which the renderer draws. Each drawing call makes one batch, however many shapes it has."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from pathviz.records import Array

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
    TEXT = auto()  # its place, and whether that is on the screen; offset in pixels, anchor; size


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
