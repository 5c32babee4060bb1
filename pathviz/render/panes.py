"""Divides a picture between runs: one pane, one pane with the second run's ghosts, or two panes side by side."""

from dataclasses import dataclass, replace

import numpy as np

from pathviz.analysis.diff.divergence import Divergence
from pathviz.draw.batches import Batch
from pathviz.draw.primitives import Draw, batches_of
from pathviz.overlays.overlay import Scene
from pathviz.overlays.second_run import draw_divergence, draw_ghosts
from pathviz.records import NONE
from pathviz.render.camera import Camera
from pathviz.render.viewer import Viewer
from pathviz.timeline.pairing import Pairing
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Point, Rect

GAP = 2  # points between panes


@dataclass(frozen=True, eq=False)
class Pane:
    corner: Point
    camera: Camera
    batches: list[Batch]


class SecondRun:
    """A second run to compare with. It is shown with the first run's camera, overlays and selection."""

    def __init__(self, first: Timeline, timeline: Timeline, is_side_by_side: bool = False) -> None:
        self.timeline, self.pairing, self.is_side_by_side = timeline, Pairing(first, timeline), is_side_by_side
        self.marks: dict[str, Divergence] = {}  # the divergences to mark, by their labels
        self.follows: object = None  # when two searches are compared: what the second was made from
        self.viewer, self.corner = Viewer(), (0.0, 0.0)

    def fit(self, camera: Camera, width: float, height: float, stage: Rect) -> None:
        """Sizes the camera for one pane. The panes are stacked if that shows `stage`, the area of interest, larger."""
        beside, above = ((width - GAP) // 2, height), (width, (height - GAP) // 2)
        size = max(beside, above, key=lambda pane: min(pane[0] / stage.width, pane[1] / stage.height))
        camera.width, camera.height = size if self.is_side_by_side else (width, height)
        self.corner = (size[0] + GAP, 0) if size is beside else (0, size[1] + GAP)

    def scene(self, first: Viewer, time: float) -> Scene:
        own, selected = self.viewer, self.pairing.theirs(first.selected)
        own.camera = replace(first.camera, mesh=own.camera.mesh)
        own.overlays, own.selected = first.overlays, selected[selected != NONE]
        own.domain, own.radius, own.shows_latest_search = first.domain, first.radius, False
        own.coloring, own.floor_cut, own.model_for = first.coloring, first.floor_cut, first.model_for
        own.has_kernels = first.has_kernels and self.is_side_by_side
        return own.scene(self.timeline, time)


def panes_of(viewer: Viewer, scene: Scene, second: SecondRun | None = None) -> list[Pane]:
    if second is None:
        return [Pane((0, 0), viewer.camera, viewer.batches(scene))]
    other, marks, ghosts = second.scene(viewer, scene.time), Draw(scene.mesh), Draw(scene.mesh)
    for line, (label, found) in enumerate(second.marks.items()):
        draw_divergence(marks, scene, found, label, line)
    if second.is_side_by_side:
        views = ((0, 0), viewer, scene), (second.corner, second.viewer, other)
        return [Pane(corner, one.camera, one.batches(own) + batches_of(marks)) for corner, one, own in views]
    draw_ghosts(ghosts, scene, other, second.pairing.theirs(np.asarray(scene.units["id"])))
    return [Pane((0, 0), viewer.camera, batches_of(ghosts) + viewer.batches(scene) + batches_of(marks))]
