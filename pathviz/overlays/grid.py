"""Grid lines, and their coordinates."""

import math

import numpy as np

from pathviz.draw.colors import WHITE, rgba
from pathviz.draw.primitives import Draw
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import Scene
from pathviz.world.mesh.navmesh import Navmesh

_LINE_GAP, _LABEL_GAP = 14, 36  # the least, in pixels


def _stride(pixels: float, scene: Scene) -> int:
    return int(2 ** max(math.ceil(math.log2(pixels / scene.pixels_per_tile)), 0))


def _round_length(least: float) -> float:
    """Returns the first of ... 0.5, 1, 5, 10, 50 ... that is at least this long. Each divides the next."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * step for step in (1, 5, 10) if power * step >= least)


def _draw_over_mesh(draw: Draw, scene: Scene, mesh: Navmesh) -> None:
    """Draws lines at round numbers of the game's own coordinates, as high as the lowest point of the mesh."""
    space, bounds, view = scene.timeline.space, mesh.bounds.widened(2 * mesh.metre), scene.visible
    low = np.append(np.maximum(view[:2], bounds[:2]), mesh.extremes[0, 2])
    high = np.append(np.minimum(np.add(view[:2], view[2:]), np.add(bounds[:2], bounds[2:])), low[2])
    if (high < low).any():
        return
    stride, label_stride = (
        _round_length(pixels / scene.pixels_per_tile * space.tile_size) for pixels in (_LINE_GAP, 1.5 * _LABEL_GAP)
    )
    world = np.sort([space.to_world(*corner[:2]) for corner in (low, high)], axis=0)
    for axis, to_tiles in enumerate((space.across, space.down)):
        steps = np.arange(math.ceil(world[0, axis] / stride), math.floor(world[1, axis] / stride) + 1)
        starts, ends = np.tile(low, (len(steps), 1)), np.tile(high, (len(steps), 1))
        starts[:, axis] = ends[:, axis] = to_tiles(steps * stride)
        is_labelled = steps % round(label_stride / stride) == 0
        draw.line(starts, ends, np.where(is_labelled[:, None], rgba(WHITE, 0.24), rgba(WHITE, 0.1)), width=1)
        is_labelled &= (starts[:, axis] - low[axis]) * scene.pixels_per_tile > _LABEL_GAP
        labels = np.strings.mod(f"{space.plane[axis]} %.10g", steps[is_labelled] * stride)
        draw.text(starts[is_labelled], labels, size=11, anchor=(0, 0), offset=(3, 1))


def _draw(draw: Draw, scene: Scene) -> None:
    if scene.frame.mesh is not None:
        _draw_over_mesh(draw, scene, scene.frame.mesh)
        return
    x, y, width, height = scene.visible
    low, high = np.array([x, y]), np.array([x + width, y + height])
    if (ground := scene.frame.ground) is not None:
        low, high = (np.clip(corner, 0, (ground.width, ground.height)) for corner in (low, high))
    stride, label_stride = _stride(_LINE_GAP, scene), _stride(_LABEL_GAP, scene)
    for axis in (0, 1):
        marks = np.arange(math.ceil(low[axis] / stride), math.floor(high[axis] / stride) + 1) * stride
        starts, ends = np.tile(low, (len(marks), 1)), np.tile(high, (len(marks), 1))
        starts[:, axis] = ends[:, axis] = marks
        is_labelled = marks % label_stride == 0
        draw.line(
            starts, ends, np.where(is_labelled[:, None], rgba(WHITE, 0.24), rgba(WHITE, 0.1)), width=1, on_top=False
        )
        is_labelled &= ((marks - low[axis]) * scene.pixels_per_tile > _LABEL_GAP / 2) & (marks < high[axis])
        draw.text(starts[is_labelled], marks[is_labelled], size=11, anchor=(0, 0), offset=(3, 1))


GRID = Overlay(
    "grid",
    "Grid and coordinates",
    "x runs right and y down, but a navmesh has the game's own axes. Lines thin out as the camera pulls back.",
    (LegendEntry("line", "#ffffff60", "grid lines"),),
    _draw,
)
