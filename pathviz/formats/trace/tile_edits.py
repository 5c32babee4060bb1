"""Gathering the changes to a trace's map between two frames into one edit."""

import numpy as np

from pathviz.records import Array, Bytes
from pathviz.world.ground import Terrain
from pathviz.world.terrain_edits import LAYERS, EditedTerrain, LayerEdit, layers_of

_MOST_DIFFERENT = 8  # if over one tile in this many differs, a whole copy is smaller than an edit


class TileEdits:
    """A map that is being edited. Its arrays are changed in place, so that an edit costs only its own tiles."""

    def __init__(self, terrain: Terrain, costs: Bytes | None = None) -> None:
        """Starts from a whole map. `costs` are the trace's own, because a terrain drops costs that are all equal."""
        self._terrain, self.shape, self.height_step = terrain, terrain.tiles.shape, terrain.height_step
        self._layers = {name: layer.copy() for name, layer in layers_of(terrain).items()}
        self._even_costs = costs if terrain.costs is None else None
        self._overwritten: dict[str, list[tuple[Array, Bytes]]] = {}  # places, and the values that they had

    def write(self, name: str, x: int, y: int, patch: Bytes) -> None:
        """Puts a patch on one of the layers, with its first tile at x, y."""
        if name not in self._layers:
            self._layers[name] = np.full(self.shape, LAYERS[name], np.uint8)
            if name == "costs" and self._even_costs is not None:
                self.write(name, 0, 0, self._even_costs)
        window = self._layers[name][y : y + patch.shape[0], x : x + patch.shape[1]]
        rows, columns = np.nonzero(window != patch)
        if len(rows):
            places = (rows + y) * self.shape[1] + columns + x
            self._overwritten.setdefault(name, []).append((places.astype(np.int32), window[rows, columns]))
            window[:] = patch

    def take_whole(self, terrain: Terrain, costs: Bytes | None) -> bool:
        """Takes in a map that was given again, as an edit. Returns False if it is too different for that."""
        layers = layers_of(terrain)
        is_same_size = terrain.tiles.shape == self.shape and terrain.height_step == self.height_step
        if not is_same_size or layers.keys() != self._layers.keys():
            return False
        differing = sum(np.count_nonzero(layer != self._layers[name]) for name, layer in layers.items())
        if differing > terrain.tiles.size / _MOST_DIFFERENT:
            return False
        for name, layer in layers.items():
            self.write(name, 0, 0, layer)
        self._even_costs = costs if terrain.costs is None else None
        return True

    def terrain(self) -> Terrain:
        """Returns the map as it is now. That is the same object as last time, unless a tile has really changed."""
        edits = {}
        for name, parts in self._overwritten.items():
            all_places, old_values = map(np.concatenate, zip(*parts, strict=True))
            places, firsts = np.unique(all_places, return_index=True)
            values = self._layers[name].take(places)
            if (is_changed := values != old_values[firsts]).any():
                edits[name] = LayerEdit(places[is_changed], values[is_changed])
        self._overwritten = {}
        if edits:
            self._terrain = EditedTerrain(self._terrain, edits)
        return self._terrain
