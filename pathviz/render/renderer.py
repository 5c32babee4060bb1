"""Draws the ground and batches of primitives into an off-screen target. The window and `render` both use it."""

import math
from collections.abc import Iterable
from itertools import groupby
from typing import Any

import numpy as np
from pyglet import gl

from pathviz.draw.batches import COLOR, FIRST, SECOND, Batch, Shape
from pathviz.records import Array, ranges
from pathviz.render import shapes
from pathviz.render.camera import Camera
from pathviz.render.glyphs import Atlas
from pathviz.render.gpu import InstancedMesh, Program, RenderTarget, Texture
from pathviz.render.gpu_mesh import GpuMesh
from pathviz.render.gpu_terrain import ONE_INSTANCE, GpuTerrain
from pathviz.render.label_layout import LabelLayout
from pathviz.render.mesh_model import MeshLook

BACKGROUND = (0.075, 0.085, 0.10, 1.0)
_SAMPLES = 4  # for the edges of solids; flat shapes smooth their own
_PATCH_CELLS = 12  # each way, for a patch laid over hills
_LONGEST_DRAPED, _MOST_PIECES = 1.5, 20_000  # tiles; lines over hills are cut into pieces
_LARGEST_GRID = 4097
_NO_CUT = 1e30  # a shader cannot clip at infinity
_FLAT_SHAPES = (Shape.SEGMENT, Shape.PATCH, Shape.TRIANGLE)
_FILLS = (Shape.TRIANGLE, Shape.GRID)
_PROGRAMS = ("terrain", "mesh", "shadow", "segment", "patch", "triangle", "grid", "solid", "text", "plate")
# On a navmesh, in shares of its headroom: how far under a floor a mark may be before that floor covers it.
_LIFT, _LIFT_AMONG_SOLIDS, _LIFT_OF_BOUNDARY = 0.9, 0.25, 0.1


class Renderer:
    """Draws terrain and batches. It belongs to the GL context that is current when it is made."""

    def __init__(self) -> None:
        self._programs = {name: Program(name) for name in _PROGRAMS}
        self._quad, self._triangle = InstancedMesh(*shapes.sheet()), InstancedMesh(*shapes.triangle())
        self._sheet = InstancedMesh(*shapes.sheet(_PATCH_CELLS, _PATCH_CELLS))
        self._solids = {
            Shape.BOX: InstancedMesh(*shapes.box()),
            Shape.PRISM: InstancedMesh(*shapes.prism()),
            Shape.CYLINDER: InstancedMesh(*shapes.cylinder()),
            Shape.SPHERE: InstancedMesh(*shapes.sphere()),
        }
        self._cone = InstancedMesh(*shapes.cone())
        self._atlas = Atlas()
        self._glyphs, self._ramp = Texture(self._atlas.pixels), Texture(np.zeros((1, 1, 4), np.uint8), smooth=True)
        self._no_heights = Texture(np.zeros((1, 1), np.float32))
        self._terrain: GpuTerrain | None = None
        self._grids: dict[int, tuple[Array, Texture]] = {}  # by the id of their values, which are kept alive
        self._targets: dict[int, RenderTarget] = {}
        self._common: dict[str, Any] = {}
        self._hills: GpuTerrain | None = None  # the same terrain, if it has slopes to lay shapes over
        self._mesh: GpuMesh | None = None
        self._mesh_chunks = np.zeros(0, np.int64)  # that are in view
        self._mesh_picture: RenderTarget | None = None  # the navmesh alone, which is used again until the view changes
        self._mesh_view: object = None
        self._depth_test = gl.GL_LESS
        self._labels = LabelLayout()
        self.drawn: tuple[Camera, list[Batch]] = Camera(), []  # by the last `draw`, with the labels that found room

    def draw(self, camera: Camera, batches: list[Batch], ratio: float = 1, smooth_solids: bool = True) -> RenderTarget:
        """Draws one view, and returns the target that holds it. `ratio` is the pixels in one point."""
        batches = sorted(self._labels.placed(camera, batches, ratio), key=lambda batch: not batch.is_building)
        self.drawn = camera, batches
        size = max(round(camera.width * ratio), 1), max(round(camera.height * ratio), 1)
        target = self._target(
            size, _SAMPLES if smooth_solids and (camera.is_3d or any(b.shape in self._solids for b in batches)) else 0
        )
        self._prepare(camera, ratio)
        gl.glDisable(gl.GL_SCISSOR_TEST)
        gl.glDisable(gl.GL_BLEND)
        gl.glBlendFuncSeparate(gl.GL_SRC_ALPHA, gl.GL_ONE_MINUS_SRC_ALPHA, gl.GL_ZERO, gl.GL_ONE)
        gl.glClearColor(*BACKGROUND)
        gl.glDepthMask(True)
        gl.glFrontFace(gl.GL_CW)  # y runs south, which mirrors the world
        if camera.mesh is None:
            self._draw_on_terrain(camera, batches, target, ratio)
        else:
            self._draw_on_mesh(camera, camera.mesh, batches, target, ratio)
        self._forget_grids_not_in(batches)
        gl.glActiveTexture(gl.GL_TEXTURE0)
        if target.samples:
            target.copy_to(self._target(size, 0))
        return self._target(size, 0)

    def _draw_on_terrain(self, camera: Camera, batches: list[Batch], target: RenderTarget, ratio: float) -> None:
        target.bind()
        gl.glClear(gl.GL_COLOR_BUFFER_BIT | (gl.GL_DEPTH_BUFFER_BIT if camera.is_3d else 0))
        _switch(gl.GL_DEPTH_TEST, camera.is_3d)
        self._depth_test = gl.GL_LESS
        self._draw_terrain(camera, ratio)
        gl.glEnable(gl.GL_BLEND)
        if camera.is_3d:
            self._draw_batches(self._hideable(batches), ratio)
            self._draw_buildings(batches)
            gl.glDisable(gl.GL_DEPTH_TEST)
        self._draw_batches([batch for batch in batches if batch.on_top or not camera.is_3d], ratio)

    def _draw_on_mesh(
        self, camera: Camera, look: MeshLook, batches: list[Batch], target: RenderTarget, ratio: float
    ) -> None:
        """Draws a navmesh and the batches. Solids and marks that are on top show faintly where a floor covers them."""
        mesh = look.model.mesh
        _switch(gl.GL_CLIP_DISTANCE0, math.isfinite(look.cut))
        _switch(gl.GL_DEPTH_CLAMP, not camera.is_3d)
        gl.glEnable(gl.GL_DEPTH_TEST)
        self._picture_of_mesh(camera, look, target).copy_with_depth_to(target)
        gl.glEnable(gl.GL_BLEND)
        self._common["cut"] = min(look.cut_of_marks, _NO_CUT)
        solids = [batch for batch in batches if batch.shape in self._solids]
        marks = [batch for batch in batches if batch.on_top and batch.shape in _FLAT_SHAPES]
        if camera.is_3d:
            self._draw_layer(camera, [] if mesh.is_flat else solids, ratio, 0, gl.GL_GREATER)
            tested = self._hideable(batches)
            tested.sort(key=lambda batch: batch.shape not in _FILLS)  # being lifted, they would tint the units' feet
            self._draw_layer(camera, tested, ratio, _LIFT_AMONG_SOLIDS, gl.GL_LEQUAL)
            self._draw_buildings(batches)
            self._draw_layer(camera, marks, ratio, _LIFT, gl.GL_GREATER)
            self._draw_layer(camera, [batch for batch in batches if batch.on_top], ratio, _LIFT, gl.GL_LEQUAL)
        else:
            self._draw_layer(camera, [] if mesh.is_flat else solids + marks, ratio, _LIFT, gl.GL_GREATER)
            self._draw_layer(camera, batches, ratio, _LIFT, gl.GL_ALWAYS if mesh.is_flat else gl.GL_LEQUAL)
        for feature in (gl.GL_CLIP_DISTANCE0, gl.GL_DEPTH_CLAMP, gl.GL_DEPTH_TEST):
            gl.glDisable(feature)

    def _draw_layer(self, camera: Camera, batches: list[Batch], ratio: float, lift: float, depth_test: int) -> None:
        self._common |= {"lift": camera.depth_of(lift), "is_covered": float(depth_test == gl.GL_GREATER)}
        self._depth_test = depth_test
        self._draw_batches(batches, ratio)

    def _picture_of_mesh(self, camera: Camera, look: MeshLook, like: RenderTarget) -> RenderTarget:
        """Returns the navmesh alone, with its depths. It is drawn again only when the view has changed."""
        assert self._mesh is not None
        picture, view = self._mesh_picture, (look, camera.matrix().tobytes(), like.size, like.samples)
        if picture is not None and view == self._mesh_view:
            return picture
        if picture is not None and (picture.size, picture.samples) != (like.size, like.samples):
            picture.delete()
            picture = None
        self._mesh_picture = picture = picture or RenderTarget(*like.size, like.samples)
        self._mesh_view, self._mesh_chunks = view, look.model.chunks_in(camera.visible(), look.cut)
        self._depth_test = gl.GL_LEQUAL
        gl.glDepthFunc(gl.GL_LEQUAL)
        gl.glDisable(gl.GL_CULL_FACE)
        self._mesh.cast_shadows(self._programs["shadow"], min(look.cut, _NO_CUT))
        picture.bind()
        gl.glClear(gl.GL_COLOR_BUFFER_BIT | gl.GL_DEPTH_BUFFER_BIT)
        self._use("mesh", **self._mesh.uniforms(look))
        self._mesh.draw(self._mesh_chunks, has_sides=camera.is_3d)
        gl.glEnable(gl.GL_BLEND)
        self._use("segment", lift=camera.depth_of(_LIFT_OF_BOUNDARY), origin=(0, 0, 0))
        self._quad.draw(self._mesh.boundary_lines(self._mesh_chunks, camera.scale * camera.metre))
        return picture

    def _hideable(self, batches: list[Batch]) -> list[Batch]:
        """Returns the batches that solids hide in 3D, with the solids first. Solid buildings are drawn after them."""
        chosen = (one for one in batches if not (one.on_top or (one.is_building and one.shape in self._solids)))
        return sorted(chosen, key=lambda batch: batch.shape not in self._solids)

    def _draw_buildings(self, batches: list[Batch]) -> None:
        """Draws see-through buildings. Their depths go first, so that only their nearest faces tint what is behind."""
        buildings, depth_test = (
            [one for one in batches if one.is_building and one.shape in self._solids],
            self._depth_test,
        )
        self._depth_test = gl.GL_LEQUAL
        for has_color in (False, True):
            gl.glColorMask(*[has_color] * 4)
            self._draw_batches(buildings, 1)
        self._depth_test = depth_test

    def _target(self, size: tuple[int, int], samples: int) -> RenderTarget:
        if samples in self._targets and self._targets[samples].size != size:
            self._targets.pop(samples).delete()
        if samples not in self._targets:
            self._targets[samples] = RenderTarget(*size, samples)
        return self._targets[samples]

    def _prepare(self, camera: Camera, ratio: float) -> None:
        if self._terrain is not None and self._terrain.terrain is not camera.terrain:
            self._terrain.delete()
            self._terrain = None
        if self._terrain is None and camera.terrain is not None:
            self._terrain = GpuTerrain(camera.terrain)
        self._hills = self._terrain if camera.is_3d and camera.terrain and not camera.terrain.is_flat else None
        model = None if camera.mesh is None else camera.mesh.model
        if self._mesh is not None and self._mesh.model is not model:
            self._mesh.delete()
            self._mesh = self._mesh_view = None
        if self._mesh is None and model is not None:
            self._mesh = GpuMesh(model)
        self._common = {
            "origin": tuple(camera.origin.tolist()),
            "cut": _NO_CUT if camera.mesh is None else min(camera.mesh.cut, _NO_CUT),
            "lift": 0.0,
            "is_covered": 0.0,
            "view_projection": camera.matrix(),
            "viewport": (camera.width, camera.height),
            "pixel_ratio": ratio,
            "tiles_a_point": camera.tiles_a_point,
            "relief": float(camera.is_3d),
            "heights": self._no_heights if self._hills is None else self._hills.heights,
        }

    def _use(self, program: str, **uniforms: Any) -> None:
        self._programs[program].use(**self._common | uniforms)
        _switch(gl.GL_CULL_FACE, program == "solid")
        is_opaque_solid = program == "solid" and self._common["relief"] and not self._common["is_covered"]
        gl.glDepthMask(bool(is_opaque_solid) or program in ("terrain", "mesh"))
        gl.glDepthFunc(self._depth_test)

    def _draw_terrain(self, camera: Camera, ratio: float) -> None:
        if self._terrain is None:
            return
        if camera.is_3d:
            self._use("solid", is_prism=0.0)
            visible = camera.visible()
            for mesh, instances in zip((self._solids[Shape.BOX], self._cone), self._terrain.solids, strict=True):
                reach = instances[:, SECOND : SECOND + 2].sum(axis=1) + instances[:, SECOND + 2]
                mesh.draw(instances[visible.distance_to(instances[:, FIRST], instances[:, FIRST + 1]) < reach])
        self._use("terrain", **self._terrain.uniforms(camera.scale * ratio))
        (self._terrain.mesh if self._hills else self._quad).draw(ONE_INSTANCE)

    def _draw_batches(self, batches: Iterable[Batch], ratio: float) -> None:
        """Draws batches in order, joining consecutive ones of the same shape into one call."""
        for shape, group in groupby(batches, key=lambda batch: batch.shape):
            if shape is Shape.GRID:
                for batch in group:
                    self._draw_grid(batch)
            elif shape is Shape.TEXT:
                for batch in group:
                    self._draw_text(batch, ratio)
            else:
                self._draw_shapes(shape, np.concatenate([batch.instances for batch in group]))

    def _draw_shapes(self, shape: Shape, instances: Array) -> None:
        if shape in self._solids:
            self._use("solid", is_prism=float(shape is Shape.PRISM))
        else:
            self._use(shape.name.lower())
        if shape is Shape.SEGMENT:
            self._quad.draw(_in_pieces(instances) if self._hills else instances)
        elif shape is Shape.PATCH and self._hills is None:
            self._quad.draw(instances)
        elif shape is Shape.PATCH:
            is_large = np.maximum(instances[:, SECOND], instances[:, SECOND + 1]) > _LONGEST_DRAPED / 2
            self._sheet.draw(instances[is_large])
            self._quad.draw(instances[~is_large])
        elif shape is Shape.PLATE:
            self._quad.draw(instances)
        else:
            self._solids.get(shape, self._triangle).draw(instances)

    def _draw_grid(self, batch: Batch) -> None:
        assert batch.values is not None
        assert batch.ramp is not None
        if id(batch.values) not in self._grids:
            stride = -(-max(batch.values.shape) // _LARGEST_GRID)
            self._grids[id(batch.values)] = batch.values, Texture(batch.values[::stride, ::stride])
        self._ramp.upload((batch.ramp[None] * 255).round().astype(np.uint8))
        for instance in batch.instances.tolist():
            rect, (low, high) = tuple(instance[FIRST : FIRST + 4]), instance[SECOND : SECOND + 2]
            scale = (low, 0 if high == low else 1 / (high - low), instance[COLOR + 3])
            extent = (0, 0, 0, 0) if self._mesh else self._hills.extent if self._hills else rect
            values = self._grids[id(batch.values)][1]
            self._use("grid", values=values, ramp=self._ramp, rect=rect, scale=scale, extent=extent)
            if self._mesh is not None:
                self._mesh.draw(self._mesh_chunks)
            else:
                (self._hills.mesh if self._hills else self._quad).draw(ONE_INSTANCE)

    def _forget_grids_not_in(self, batches: list[Batch]) -> None:
        for key in self._grids.keys() - {id(batch.values) for batch in batches}:
            self._grids.pop(key)[1].delete()

    def _draw_text(self, batch: Batch, ratio: float) -> None:
        letters = self._atlas.lay_out(batch, ratio)
        if self._atlas.is_stale:
            self._glyphs.upload(self._atlas.pixels)
            self._atlas.is_stale = False
        self._use("text", atlas=self._glyphs)
        if batch.on_top:
            gl.glDepthFunc(gl.GL_ALWAYS)
        self._quad.draw(letters)


def _switch(feature: int, on: bool) -> None:
    (gl.glEnable if on else gl.glDisable)(feature)


def _in_pieces(segments: Array) -> Array:
    """Cuts long lines so that they follow the ground. Only the last piece keeps the arrowhead."""
    start, end = segments[:, FIRST : FIRST + 3], segments[:, SECOND : SECOND + 3]
    lengths = np.hypot(*(end - start)[:, :2].T)
    counts = np.maximum(np.ceil(lengths / max(_LONGEST_DRAPED, lengths.sum() / _MOST_PIECES)), 1).astype(int)
    which, piece = np.repeat(np.arange(len(segments)), counts), ranges(np.zeros(len(segments), int), counts)
    pieces, step = segments[which], ((end - start) / counts[:, None])[which]
    pieces[:, FIRST : FIRST + 3] += step * piece[:, None]
    pieces[:, SECOND : SECOND + 3] = pieces[:, FIRST : FIRST + 3] + step
    pieces[:, SECOND + 3] *= piece == counts[which] - 1
    return np.asarray(pieces)
