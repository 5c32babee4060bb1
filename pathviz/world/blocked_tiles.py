"""The blocked tiles of a changing ground, updated in place so that an edit costs only its own area."""

from pathviz.world.geometry import Box
from pathviz.world.ground import Ground
from pathviz.world.passability import BLOCK, blocks_of


class BlockedTiles:
    def __init__(self, ground: Ground) -> None:
        self.ground, self.blocked = ground, ground.blocked.copy()
        self.blocks = blocks_of(self.blocked)

    def update(self, ground: Ground, changed: Box) -> None:
        """Switches to a ground that has the same kinds of gate, and differs only in these tiles."""
        self.ground = ground
        self.blocked[window_of(changed)] = ground.blocked_within(changed)
        rows, columns = window_of(Box(*(edge // BLOCK for edge in changed)))
        tiles = self.blocked[rows.start * BLOCK : rows.stop * BLOCK, columns.start * BLOCK : columns.stop * BLOCK]
        self.blocks[rows, columns] = blocks_of(tiles)


def window_of(box: Box) -> tuple[slice, slice]:
    """Returns the array slices for a box of columns and rows, ends included."""
    return slice(box.top, box.bottom + 1), slice(box.left, box.right + 1)


def widened(box: Box, margin: int, width: int, height: int) -> Box:
    """Returns the box grown by a margin, and clipped to an array of this size."""
    left, top = max(box.left - margin, 0), max(box.top - margin, 0)
    return Box(left, top, min(box.right + margin, width - 1), min(box.bottom + margin, height - 1))
