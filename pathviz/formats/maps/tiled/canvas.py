"""Marking the tiles that a Tiled map's cells and shapes block."""

import itertools
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path

import numpy as np

from pathviz import limits
from pathviz.errors import error_at
from pathviz.formats.maps.tiled.cells import TILE_BITS, CellLayout
from pathviz.formats.maps.tiled.coverage import MaskPatch, ShapeRasteriser
from pathviz.formats.maps.tiled.document import TiledMap
from pathviz.formats.maps.tiled.outlines import Outline, scaling, translation
from pathviz.formats.maps.tiled.stagger import Stagger
from pathviz.formats.maps.tiled.terrains import covered_part
from pathviz.formats.rows import too_large
from pathviz.records import Ints, Mask

_ANYWHERE = (-limits.MAP_SIDE, -limits.MAP_SIDE, limits.MAP_SIDE, limits.MAP_SIDE)


class BlockedCanvas:
    """The mask of blocked tiles, on which cells, shapes and terrains are drawn."""

    def __init__(self, path: Path, document: TiledMap, scale: int) -> None:
        """Starts with nothing blocked. Each cell becomes `scale` × `scale` tiles."""
        left, top, right, bottom = document.box
        width, height = (right - left) * scale, (bottom - top) * scale
        if max(width, height) > limits.MAP_SIDE:
            raise error_at(path, None, f"subdivided by {scale}, {too_large(width, height)}")
        self._document, self._scale, self._rasteriser = document, scale, ShapeRasteriser(path)
        self._to_tiles = scaling(scale, scale) @ translation(-left, -top)
        self.blocked: Mask = np.zeros((height, width), np.bool_)

    def fill_cells(self, given: CellLayout, gids: Collection[int] | None = None) -> None:
        """Blocks the cells that hold one of these gids, or with None, any tile."""
        cells, scale = self._document.clipped(given), self._scale
        chosen = cells.gids & TILE_BITS != 0 if gids is None else np.isin(cells.gids & TILE_BITS, list(gids))
        self._rasteriser.spend(chosen.size * (scale**2 - 1))
        self._paste(MaskPatch(cells.x * scale, cells.y * scale, chosen.repeat(scale, 0).repeat(scale, 1)))

    def fill_outlines(self, outlines: Iterable[Outline]) -> None:
        height, width = self.blocked.shape
        for outline in outlines:
            self._paste(self._rasteriser.of(outline.under(self._to_tiles), (0, 0, width, height)))

    def fill_outlines_on_stagger(self, outlines: Iterable[Outline], stagger: Stagger) -> None:
        """Blocks the cells of a staggered map that the outlines reach into. Even and odd cells are each a grid."""
        (height, width), axis = self.blocked.shape, stagger.axis
        for outline, parity in itertools.product(outlines, (0, 1)):
            to_grid = translation(*-stagger.offset(parity)) @ self._to_tiles
            patch = self._rasteriser.of(outline.under(to_grid), (0, 0, width, height))
            first = (patch.x, patch.y)[axis] + self._document.box[axis]
            is_own = (np.arange(patch.mask.shape[1 - axis]) + first) % 2 == parity
            self._paste(MaskPatch(patch.x, patch.y, patch.mask & np.expand_dims(is_own, axis)))

    def fill_shapes(self, given: CellLayout, shaped: Collection[int]) -> None:
        self._fill_stamps(given, shaped, self._stamp_of_shapes)

    def fill_terrains(self, given: CellLayout, marks: Mapping[int, list[int]]) -> None:
        """Blocks parts of cells. `marks` gives, for each gid, the corners and edges that block."""
        self._fill_stamps(given, marks, lambda gid: np.argwhere(covered_part(marks[gid & TILE_BITS], gid, self._scale)))

    def _fill_stamps(self, given: CellLayout, chosen: Collection[int], stamp_of: Callable[[int], Ints]) -> None:
        """Works out the blocked part of each gid once, with its flips, and copies that to every cell that has it."""
        cells, (height, width) = self._document.clipped(given), self.blocked.shape
        rows, columns = np.nonzero(np.isin(cells.gids & TILE_BITS, list(chosen)))
        order = np.argsort(gids := cells.gids[rows, columns], kind="stable")
        kinds, starts = np.unique(gids[order], return_index=True)
        for gid, places in zip(kinds.tolist(), np.split(order, starts[1:]), strict=False):
            stamp = stamp_of(gid)
            self._rasteriser.spend(len(stamp) * (len(places) + 200) * 4)
            lefts, tops = (columns[places] + cells.x) * self._scale, (rows[places] + cells.y) * self._scale
            for down, across in stamp:
                x, y = lefts + across, tops + down
                is_on_map = (x >= 0) & (x < width) & (y >= 0) & (y < height)
                self.blocked[y[is_on_map], x[is_on_map]] = True

    def _stamp_of_shapes(self, gid: int) -> Ints:
        matrix, found = scaling(self._scale, self._scale) @ self._document.in_cell(gid), []
        for shape in self._document.tiles[gid & TILE_BITS].shapes:
            patch = self._rasteriser.of(shape.under(matrix), _ANYWHERE)
            self._rasteriser.spend(100 * int(patch.mask.sum()))
            found.append(np.argwhere(patch.mask) + np.array([patch.y, patch.x]))
        return np.unique(np.concatenate(found), axis=0)

    def _paste(self, patch: MaskPatch) -> None:
        height, width = patch.mask.shape
        if patch.mask.size:
            self.blocked[patch.y : patch.y + height, patch.x : patch.x + width] |= patch.mask
