"""Ties shapes to the legend entries that explain them, where their colours alone do not."""

from contextlib import AbstractContextManager

from pathviz.draw.batches import LegendEntry
from pathviz.draw.primitives import Draw, tagged


def explained_by(draw: Draw, *entries: LegendEntry) -> AbstractContextManager[None]:
    """Lists these entries in the legend whenever a shape that is drawn within the block is in view.

    It is for a legend that depends on the scene, and for entries whose colours are only samples.
    """
    return tagged(draw, legend=entries)
