"""Labels: text about a point, which the renderer moves or leaves out so that no two overlap.

`Draw.text` is for text that must be exactly where it is put, such as a grid of numbers. Labels keep clear of it.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from pathviz.draw.batches import LabelKind, Labelling, LegendEntry
from pathviz.draw.colors import INK, WHITE, YELLOW, Color
from pathviz.draw.primitives import Draw, tagged
from pathviz.records import Array

ID_PLATE, DARK_PLATE = "#f4f6f8", "#14171cd8"  # only ids are dark on light

# From the highest priority to the lowest.
CAPTION = LabelKind("caption", 9, 13, WHITE, DARK_PLATE, is_essential=True, is_in_corner=True)
CHOSEN_ID = LabelKind("unit", 8, 12, INK, ID_PLATE, rings=7, is_essential=True)  # of a unit that some text is about
FINDING = LabelKind("finding", 7, 13, WHITE, DARK_PLATE, rings=4, is_essential=True)
NOTE = LabelKind("note", 6, 12, WHITE, DARK_PLATE, rings=4, is_essential=True)  # one of a few remarks
PLACE = LabelKind("place", 5, 12, WHITE, DARK_PLATE, rings=4)  # the name of a chokepoint or a line
LEADING_FIGURE = LabelKind("figure", 4, 12, YELLOW, DARK_PLATE, rings=5, is_essential=True)  # such as the longest wait
BUILDING = LabelKind("building", 3, 12, WHITE)
ID = LabelKind("unit", 2, 11, INK, "#c3c9d1", may_be_inside=True)
FIGURE = LabelKind("figure", 1, 11, YELLOW, DARK_PLATE)  # a number about a unit, always with its unit of measure


def legend_entry(kind: LabelKind, meaning: str) -> LegendEntry:
    return LegendEntry("label", (kind.color, kind.plate or "#00000000"), meaning)


def add(
    draw: Draw,
    kind: LabelKind,
    at: ArrayLike,
    text: str | Sequence[object] | Array,
    color: Color | None = None,
    *,
    gap: ArrayLike = 0,
    keys: ArrayLike | None = None,
) -> None:
    """Adds a label for each point. Within a kind, the earlier ones get room first.

    `gap` is the radius in pixels of the thing at the point, which the label stays outside. With no gap, a label with
    no plate is centred on its point. `keys` are whole numbers, such as units' ids, by which a label keeps its place
    from frame to frame. They are needed if the texts change or are many.
    """
    if not np.size(at):
        return
    count = len(np.atleast_2d(at))
    texts = np.broadcast_to(np.asarray(text).astype(str), count)
    keys = [hash(one) for one in enumerate(texts.tolist())] if keys is None else keys
    unique_keys = np.broadcast_to(np.asarray(keys, np.int64), count) ^ hash(kind.subject)
    with tagged(draw, labelling=Labelling(kind, unique_keys, np.broadcast_to(np.asarray(gap, np.float64), count))):
        draw.text(at, texts, kind.color if color is None else color, size=kind.size)
