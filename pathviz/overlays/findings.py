"""A ring round each finding, while the finding lasts."""

import numpy as np

from pathviz.draw import labels
from pathviz.draw.colors import INK, rgba
from pathviz.draw.primitives import Draw
from pathviz.overlays.emphasis import Emphasis, is_current
from pathviz.overlays.mesh_faults import draw_marks
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import Scene
from pathviz.records import NONE
from pathviz.timeline.findings import BAD_MOVEMENT_KINDS, JAMS, Finding
from pathviz.timeline.frames import Frame
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Rect

COLOR, _BAD_MOVEMENT_COLOR = "#ff6ec7", "#ffb13d"
HALO, LEAST_HALO = 3.2, 20  # the size of the glow round a culprit: in its radii, and at least in pixels
_RECEDED = 0.3  # the alpha of the other findings' rings, while one is picked
_REACH, _JAM_REACH = 24, 17  # radii each way in a close-up. A jam's must show the arrows between units that touch
_ROOM_FOR_IDS = 34  # pixels between a culprit's glow and the finding's name
_MOST = 40
_ON_THE_MOVE = (*JAMS, "overlap", "tailgating", "stop_and_go", "costly_route")


def color_of(finding: Finding) -> str:
    return _BAD_MOVEMENT_COLOR if finding.kind in BAD_MOVEMENT_KINDS else COLOR


def close_up(timeline: Timeline, finding: Finding) -> Rect:
    """Returns the area that the camera should show for a finding."""
    if finding.spots:
        return Rect(*finding.at).widened(finding.spots[0].reach)
    metre = 1 if (mesh := timeline.at(finding.time).mesh) is None else mesh.metre
    radii = _JAM_REACH if finding.kind in JAMS else _REACH
    reach = radii * max([0.3 * metre, *(timeline.roster[unit].radius for unit in finding.units[:1])])
    x, y, _ = _point_of(finding, timeline.at(finding.clearest_time))
    return Rect(x - reach, y - reach * 0.6, 2 * reach, 1.2 * reach)


def _point_of(finding: Finding, frame: Frame) -> tuple[float, float, float]:
    """Returns where a finding is in a frame. One that can move goes with its units at fault."""
    if finding.kind in _ON_THE_MOVE:
        rows = frame.rows_of(np.array(finding.culprits_at(frame.time)[:2], np.int64))
        if len(units := frame.units[rows[rows != NONE]]):
            return float(units["x"].mean()), float(units["y"].mean()), float(units["z"][0])
    return *finding.at, finding.height


def _draw(draw: Draw, scene: Scene) -> None:
    current = [one for one in scene.findings if one.spots or is_current(one, scene.time)]
    del current[_MOST:]
    for finding in current:
        if finding.spots and (mesh := scene.timeline.at(finding.time).mesh) is not None:
            draw_marks(draw, finding, mesh, COLOR)
    pixels, strength = max(14, min(1.3 * scene.pixels_per_metre, 70)), 1.0
    if scene.emphasis is not None and _name_at_culprits(draw, scene, scene.emphasis):
        current, strength = [one for one in current if not one.is_same_as(scene.emphasis.finding)], _RECEDED
    places = scene.on_ground(np.array([_point_of(one, scene.frame) for one in current]).reshape(-1, 3))
    draw.circle(places, 0, rgba(INK, 0.7 * strength), width=4, min_pixels=pixels + 1)
    draw.circle(places, 0, rgba([color_of(one) for one in current] or COLOR, strength), width=2, min_pixels=pixels)
    if strength == 1:
        keys = [2 * one.number + bool(one.spots) for one in current]
        labels.add(draw, labels.FINDING, places, [one.kind for one in current], gap=pixels, keys=keys)


def _name_at_culprits(draw: Draw, scene: Scene, emphasis: Emphasis) -> bool:
    """Names the picked finding beside its culprits, whose own rings replace its ring. False if none is in view."""
    if len(rows := scene.in_view[emphasis.is_culprit[scene.in_view]][:1]):
        gap = max(HALO * scene.units["radius"][rows[0]] * scene.pixels_per_tile, LEAST_HALO) + _ROOM_FOR_IDS
        labels.add(draw, labels.FINDING, scene.tops(rows), emphasis.finding.kind, gap=gap)
    return len(rows) > 0


FINDINGS = Overlay(
    "findings",
    "Findings",
    "A ring round each fault, for as long as it lasts.",
    (LegendEntry("ring", COLOR, "finding"), LegendEntry("ring", _BAD_MOVEMENT_COLOR, "bad movement")),
    _draw,
)
