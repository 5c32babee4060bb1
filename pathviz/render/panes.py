"""Divides a picture between runs: one pane, one pane with the second run's ghosts, or two panes side by side."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from pathviz.analysis.diff.divergence import Divergence
from pathviz.analysis.statistics.heat import Heat
from pathviz.analysis.units.figures import UnitFigures
from pathviz.draw.batches import Batch
from pathviz.draw.primitives import Draw, batches_of
from pathviz.overlays.chokepoints import HEAT
from pathviz.overlays.emphasis import is_current
from pathviz.overlays.scene import Scene
from pathviz.overlays.second_run import draw_divergence, draw_ghosts
from pathviz.records import NONE
from pathviz.render.camera import Camera
from pathviz.render.viewer import Viewer
from pathviz.timeline.alignment import alignment_of
from pathviz.timeline.findings import JAMS, Finding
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
    """A second run to compare with. It is shown with the first run's camera, overlays and selection.

    Its findings, heat map and other results are its own, and are set on its `viewer`. With `comes_first` it is the
    first of the two in the order of the comparison, so it has the left or the upper pane.
    """

    def __init__(
        self, first: Timeline, timeline: Timeline, is_side_by_side: bool = False, comes_first: bool = False
    ) -> None:
        self.timeline, self.pairing, self.is_side_by_side = timeline, Pairing(first, timeline), is_side_by_side
        self.marks: dict[str, Divergence] = {}  # the divergences to mark, by their labels
        self.first, self.comes_first = first, comes_first
        self.follows: object = None  # when two searches are compared: what the second was made from
        self.viewer = Viewer()
        self.picked_finding: Finding | None = None  # one of this run's, which was picked while it was the one shown
        self._far_corner: Point = (0, 0)  # of the right or the lower pane

    @property
    def timelines(self) -> tuple[Timeline, Timeline]:
        """The two runs, in the order of the comparison."""
        return (self.timeline, self.first) if self.comes_first else (self.first, self.timeline)

    @property
    def corner(self) -> Point:
        """The corner of this run's pane."""
        return (0, 0) if self.comes_first else self._far_corner

    @property
    def shown_corner(self) -> Point:
        """The corner of the pane of the run that this one is compared with."""
        return self._far_corner if self.comes_first else (0, 0)

    def corner_at(self, x: float, y: float) -> Point:
        """Returns the corner of the pane that has this point."""
        return self._far_corner if x >= self._far_corner[0] and y >= self._far_corner[1] else (0, 0)

    def has_pane_at(self, corner: Point) -> bool:
        return self.is_side_by_side and corner == self.corner

    def fit(self, camera: Camera, width: float, height: float, stage: Rect) -> None:
        """Sizes the camera for one pane. The panes are stacked if that shows `stage`, the area of interest, larger."""
        beside, above = ((width - GAP) // 2, height), (width, (height - GAP) // 2)
        size = max(beside, above, key=lambda pane: min(pane[0] / stage.width, pane[1] / stage.height))
        if self.is_side_by_side:
            camera.width, camera.height = size
            self._far_corner = (size[0] + GAP, 0) if size is beside else (0, size[1] + GAP)
        else:
            camera.width, camera.height, self._far_corner = width, height, (0, 0)

    def scene(self, first: Viewer, time: float) -> Scene:
        own, selected = self.viewer, self.pairing.theirs(first.selected)
        to_own, camera = alignment_of(self.timeline, self.first, time), first.camera
        x, y, level = to_own.points(np.array([*camera.focus, camera.level])).tolist()
        own.camera = replace(camera, focus=(x, y), level=level, scale=camera.scale / to_own.scale, mesh=own.camera.mesh)
        own.floor_cut = replace(
            first.floor_cut, height=float(to_own.points(np.array([0, 0, first.floor_cut.height]))[2])
        )
        own.overlays, own.selected = first.overlays, selected[selected != NONE]
        own.domain, own.radius = first.domain, first.radius
        own.shows_latest_search = first.shows_latest_search and self.is_side_by_side
        own.is_search_asked_for = first.is_search_asked_for
        own.coloring, own.model_for, own.hidden_layers = first.coloring, first.model_for, first.hidden_layers
        if first.custom is not None:
            own.custom = own.custom or first.custom.copy()
            own.custom.layers = first.custom.layers
        own.unit_coloring, own.is_search_asked_for = first.unit_coloring, first.is_search_asked_for
        own.unit_coloring.share_between(self.timelines)
        own.picked_finding = self.picked_finding or self._counterpart(first.picked_finding, time)
        own.has_kernels = first.has_kernels and self.is_side_by_side
        return own.scene(self.timeline, time, first.is_paused)

    def _counterpart(self, picked: Finding | None, time: float) -> Finding | None:
        """Returns this run's own finding of the same fault at this time, if it has one. Jams of any kind are alike."""
        if picked is None or not is_current(picked, time):
            return None
        kinds = JAMS if picked.kind in JAMS else (picked.kind,)
        if not (alike := [one for one in self.viewer.findings if one.kind in kinds and is_current(one, time)]):
            return None
        culprits = set(self.pairing.theirs(np.array(picked.culprits_at(time), np.int64)).tolist())
        sharing = [one for one in alike if not culprits.isdisjoint(one.units + one.culprits)]
        return max(sharing, key=lambda one: len(culprits.intersection(one.culprits_at(time))), default=None)

    def marks_in(self, scene: Scene) -> list[Batch]:
        """Returns the marks of the divergences, in the coordinates of either run's scene."""
        draw, timelines = Draw(scene.mesh), self.timelines
        for label, found in self.marks.items():
            known = [one for one in zip(timelines, found.places, found.heights, strict=False) if one[1] is not None]
            for timeline, place, height in known[:1]:
                point = alignment_of(scene.timeline, timeline, scene.time).points(np.append(place or (), height))
                draw_divergence(draw, scene, found, point, label)
        return batches_of(draw)


def panes_of(viewer: Viewer, scene: Scene, second: SecondRun | None = None) -> list[Pane]:
    """Returns the pane of the viewer's own run, and then any other. Their corners give their order in the picture."""
    if second is None:
        return [Pane((0, 0), viewer.camera, viewer.batches(scene))]
    other, ghosts = second.scene(viewer, scene.time), Draw(scene.mesh)
    scene, other = _on_one_scale(scene, other)
    if second.is_side_by_side:
        views = (second.shown_corner, viewer, scene), (second.corner, second.viewer, other)
        return [Pane(corner, one.camera, one.batches(own) + second.marks_in(own)) for corner, one, own in views]
    draw_ghosts(ghosts, scene, other, second.pairing.theirs(np.asarray(scene.units["id"])))
    return [Pane((0, 0), viewer.camera, batches_of(ghosts) + viewer.batches(scene) + second.marks_in(scene))]


def _on_one_scale(*scenes: Scene) -> list[Scene]:
    """Returns the scenes of two runs, in which a colour of a unit or of a heat map stands for the same value."""
    for scene in scenes:
        scene.unit_coloring.take_in(scene.figures or UnitFigures(scene.timeline), scene.frame)
    ours, theirs = (scene.heat if HEAT.name in scene.overlays else None for scene in scenes)
    if ours is None or theirs is None or ours.unit != theirs.unit:
        return list(scenes)
    high = max(ours.high, theirs.high)
    return [replace(scene, heat=_up_to(heat, high)) for scene, heat in zip(scenes, (ours, theirs), strict=True)]


@lru_cache(2)  # so that what is cached for a heat map stays so
def _up_to(heat: Heat, high: float) -> Heat:
    return replace(heat, high=high)
