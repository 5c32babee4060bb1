"""Terrain that is kept as an edit of the terrain before it, so that changing one tile does not copy the map.

    whole <- edit <- edit <- edit and a whole copy <- edit ...

The arrays are put together when they are asked for, and only the last few are cached. A whole copy is kept each time
that the edits have taken as much memory as one. That at most doubles their memory, and keeps seeking quick.
"""

import threading
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache

from pathviz.records import Array, Bytes
from pathviz.world.ground import USUAL_COST, Terrain

LAYERS = {"tiles": 0, "levels": 0, "costs": USUAL_COST}  # each with its value where a terrain does not have it
_EDIT_BYTES = 1000  # of the objects of one edit, apart from its arrays
_CACHED = 4


class LayerEdit(NamedTuple):
    places: Array  # row × width + column
    values: Bytes


class _Whole(NamedTuple):
    layers: dict[str, Bytes]  # unlike a Terrain, this keeps costs that are the same everywhere
    terrain: Terrain


_cache: LRUCache["EditedTerrain", _Whole] = LRUCache(_CACHED)
_lock = threading.Lock()


def layers_of(terrain: Terrain) -> dict[str, Bytes]:
    """Returns the arrays that a terrain has, by their names. They must not be changed."""
    if isinstance(terrain, EditedTerrain):
        return terrain._whole().layers
    return {name: layer for name in LAYERS if (layer := getattr(terrain, name)) is not None}


class EditedTerrain(Terrain):
    """A terrain that differs from `previous` by `edits`, which are keyed by the names of their layers."""

    previous: Terrain
    edits: Mapping[str, LayerEdit]
    shape: tuple[int, ...]
    own_bytes: int  # the memory that it adds
    _chain_bytes: int  # of the edits since the last whole copy
    _copy: dict[str, Bytes] | None

    def __new__(cls, *_: Any, **fields: Any) -> Any:
        """`dataclasses.replace` calls the class with a terrain's fields, and gets a plain terrain."""
        return Terrain(**fields) if fields else super().__new__(cls)

    def __init__(self, previous: Terrain, edits: Mapping[str, LayerEdit], /) -> None:
        shape, chain_bytes = (
            (previous.shape, previous._chain_bytes)
            if isinstance(previous, EditedTerrain)
            else (previous.tiles.shape, 0)
        )
        own_bytes = _EDIT_BYTES + sum(edit.places.nbytes + edit.values.nbytes for edit in edits.values())
        vars(self).update(previous=previous, edits=edits, shape=shape, height_step=previous.height_step)
        vars(self).update(own_bytes=own_bytes, _chain_bytes=chain_bytes + own_bytes, _copy=None)
        if self._chain_bytes > shape[0] * shape[1]:
            copy = self._put_together()
            vars(self).update(own_bytes=own_bytes + copy["tiles"].size, _chain_bytes=0, _copy=copy)

    def __reduce__(self) -> tuple[Any, ...]:
        return Terrain, (self.tiles, self.levels, self.height_step, self.costs)

    @property
    def tiles(self) -> Bytes:
        return self._whole().terrain.tiles

    @property
    def levels(self) -> Bytes | None:
        return self._whole().terrain.levels

    @property
    def costs(self) -> Bytes | None:
        return self._whole().terrain.costs

    @property
    def heights(self) -> Array:
        return self._whole().terrain.heights

    def _whole(self) -> _Whole:
        with _lock:
            whole = _cache.get(self)
        if whole is None:
            layers = self._copy or self._put_together()
            whole = _Whole(
                layers, Terrain(layers["tiles"], layers.get("levels"), self.height_step, layers.get("costs"))
            )
            with _lock:
                _cache[self] = whole
        return whole

    def _put_together(self) -> dict[str, Bytes]:
        chain, start = [self], self.previous
        while isinstance(start, EditedTerrain) and start._copy is None and start not in _cache:
            chain.append(start)
            start = start.previous
        layers = dict(layers_of(start))
        for name in {name for terrain in chain for name in terrain.edits}:
            layers[name] = layers[name].copy() if name in layers else np.full(self.shape, LAYERS[name], np.uint8)
        for terrain in reversed(chain):
            for name, (places, values) in terrain.edits.items():
                layers[name].put(places, values)
        return layers
