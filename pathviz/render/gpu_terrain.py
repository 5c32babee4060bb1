"""The textures and the mesh of one terrain, on the GPU."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from pathviz.draw.batches import INSTANCE_FLOATS
from pathviz.records import Array
from pathviz.render import scenery, shapes
from pathviz.render.gpu import InstancedMesh, Texture
from pathviz.world.ground import Terrain

ONE_INSTANCE = np.zeros((1, INSTANCE_FLOATS), np.float32)
_MOST_CELLS = 192  # each way in the mesh; larger maps get a coarser one


class GpuTerrain:
    def __init__(self, terrain: Terrain) -> None:
        self.terrain = terrain
        self.heights = Texture(terrain.heights, smooth=True)
        self._tiles = Texture(scenery.tile_colors(terrain), smooth=True, mipmaps=True)
        self._lights = Texture(scenery.sunlight(terrain), smooth=True)
        height, width = terrain.tiles.shape
        stride = max(width, height) if terrain.is_flat else math.ceil(max(width, height) / _MOST_CELLS)
        columns, rows = math.ceil((width + 1) / stride), math.ceil((height + 1) / stride)
        self.mesh = InstancedMesh(*shapes.sheet(columns, rows))
        self.extent = (-0.5, -0.5, columns * stride, rows * stride)  # so that the corners fall on tile centres

    @cached_property
    def solids(self) -> tuple[Array, Array]:
        return scenery.solids(self.terrain)

    def uniforms(self, pixels_a_tile: float) -> dict[str, Any]:
        detail = max(-math.log2(pixels_a_tile), 0)
        return {"tiles": self._tiles, "lights": self._lights, "extent": self.extent, "detail": detail}

    def delete(self) -> None:
        for resource in (self.heights, self._tiles, self._lights, self.mesh):
            resource.delete()
