"""The buffers and the shadows of one version of a navmesh, on the GPU."""

from typing import Any

import numpy as np

from pathviz.draw.batches import COLOR, FIRST, SECOND, pack
from pathviz.draw.colors import rgba
from pathviz.records import Array, Floats, Ints
from pathviz.render.gpu import DepthMap, Program, StaticTriangles, Texture
from pathviz.render.mesh_colors import BOUNDARY, COLORINGS, PALETTE
from pathviz.render.mesh_model import MeshLook, MeshModel
from pathviz.render.scenery import SUN

_ATTRIBUTE_WIDTHS = (3, 3, 4, 1)
_MOST_BOUNDARY_LINES = 12_000  # with more in view, the thin rim that the triangles draw is enough
_SHADOW_TEXELS = 1024
_SHADOW_SLANT = 0.45 * SUN[:2] / SUN[2]  # short shadows stay beside what casts them
_LEAST_SHADOW_GAP = 0.4  # metres; a floor that is nearer than this casts no shadow
_LEAST_SHADED_RISE = 6  # metres; a mesh with less gets only a part of the range from dark to light


class GpuMesh:
    def __init__(self, model: MeshModel) -> None:
        self.model = model
        self._tops, self._sides = (
            StaticTriangles(part.rows, _ATTRIBUTE_WIDTHS) for part in (model.triangles, model.sides)
        )
        self._palette = Texture((rgba(PALETTE)[None] * 255).round().astype(np.uint8))
        self._shadows, self._shadows_cut = DepthMap(_SHADOW_TEXELS), np.nan
        self._to_sun, self._shadow_gap = _view_from_sun(model)

    def cast_shadows(self, program: Program, cut: float) -> None:
        """Draws the mesh from the sun, unless that has been done for this cut. It changes the framebuffer."""
        if cut != self._shadows_cut and not self.model.mesh.is_flat:
            self._shadows_cut = cut
            self._shadows.begin_drawing()
            program.use(view_projection=self._to_sun, cut=cut)
            self.draw(self.model.chunks_in(self.model.mesh.bounds.widened(self.model.mesh.metre), cut))

    def uniforms(self, look: MeshLook) -> dict[str, Any]:
        model = self.model
        return {
            "palette": self._palette,
            "coloring": tuple(float(name == look.coloring) for name in COLORINGS),
            "has_edges": float(look.has_edges),
            "rim_color": tuple(rgba(BOUNDARY)[0, :3]),
            "shaded_heights": (model.low, max(model.high - model.low, _LEAST_SHADED_RISE * model.mesh.metre)),
            "shadows": self._shadows,
            "to_sun": self._to_sun,
            "shadow_gap": 0.0 if model.mesh.is_flat else self._shadow_gap,
        }

    def draw(self, chunks: Ints, has_sides: bool = False) -> None:
        self._tops.draw(self.model.triangles.starts[chunks], self.model.triangles.starts[chunks + 1])
        if has_sides:
            self._sides.draw(self.model.sides.starts[chunks], self.model.sides.starts[chunks + 1])

    def boundary_lines(self, chunks: Ints, pixels_per_metre: float) -> Array:
        """Returns the boundary edges of these chunks as segments, which are thinner from further away."""
        rows = self.model.boundary.in_chunks(chunks)
        ends = self.model.boundary.rows[rows if len(rows) <= _MOST_BOUNDARY_LINES else rows[:0]] - self.model.origin
        width = np.interp(pixels_per_metre, (1, 30), (0.7, 1.6)).reshape(1, 1)
        return pack({FIRST: ends[:, 0], FIRST + 3: width, SECOND: ends[:, 1], COLOR: rgba(BOUNDARY, 0.85)})

    def delete(self) -> None:
        for resource in (self._tops, self._sides, self._palette, self._shadows):
            resource.delete()


def _view_from_sun(model: MeshModel) -> tuple[Floats, float]:
    """Returns the matrix from the model to the shadow map's clip space, and the least gap that is shaded."""
    mesh, slant = model.mesh, _SHADOW_SLANT
    half_rise, middle = (model.high - model.low) / 2 + mesh.metre, (model.low + model.high) / 2
    centre = np.array(mesh.bounds[2:]) / 2
    halves = centre + np.abs(slant) * half_rise
    matrix = np.eye(4)
    matrix[:2, 2], matrix[:2, 3] = -slant, slant * middle - centre
    matrix[:2] /= halves[:, None]
    matrix[2, 2:] = -1 / half_rise, middle / half_rise
    return matrix, max(_LEAST_SHADOW_GAP * mesh.metre, 6 * halves.max() / _SHADOW_TEXELS)  # or slopes shade themselves
