"""A chart: the blocked tiles of a ground that changes, kept up in place, so that an edit costs only its own area."""

from pathviz.world.geometry import Box
from pathviz.world.ground import Ground
from pathviz.world.passability import BLOCK, blocks_of


class BlockedTiles:
    def __init__(self, ground: Ground) -> None:
        self.ground, self.blocked = ground, ground.blocked.copy()
        self.blocks = blocks_of(self.blocked)

    def follow(self, ground: Ground, changed: Box) -> None:
        """Takes up a ground that has the same kinds of gate, and differs only in these tiles."""
        self.ground = ground
        self.blocked[window_of(changed)] = ground.blocked_within(changed)
        rows, columns = window_of(Box(*(edge // BLOCK for edge in changed)))
        tiles = self.blocked[rows.start * BLOCK : rows.stop * BLOCK, columns.start * BLOCK : columns.stop * BLOCK]
        self.blocks[rows, columns] = blocks_of(tiles)


def window_of(box: Box) -> tuple[slice, slice]:
    """Here a box is of columns and rows, with its ends included."""
    return slice(box.top, box.bottom + 1), slice(box.left, box.right + 1)


def widened(box: Box, margin: int, width: int, height: int) -> Box:
    """As far as the edges of an array allow."""
    left, top = max(box.left - margin, 0), max(box.top - margin, 0)
    return Box(left, top, min(box.right + margin, width - 1), min(box.bottom + margin, height - 1))
