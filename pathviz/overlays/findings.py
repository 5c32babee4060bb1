"""A ring round each finding, while the finding lasts."""

import numpy as np

from pathviz.draw.colors import INK, WHITE, rgba
from pathviz.draw.primitives import Draw
from pathviz.overlays.mesh_faults import draw_marks
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import Scene
from pathviz.timeline.findings import BAD_MOVEMENT_KINDS, Finding
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Rect

COLOR, _BAD_MOVEMENT_COLOR = "#ff6ec7", "#ffb13d"
_LINGER = 1.5  # seconds for which a ring stays after its finding ends
_MOST = 40
_ON_THE_MOVE = ("tailgating", "stop_and_go", "costly_route")


def color_of(finding: Finding) -> str:
    return _BAD_MOVEMENT_COLOR if finding.kind in BAD_MOVEMENT_KINDS else COLOR


def close_up(timeline: Timeline, finding: Finding) -> Rect:
    """Returns the area that the camera should show for a finding."""
    if finding.spots:
        return Rect(*finding.at).widened(finding.spots[0].reach)
    metre = 1 if (mesh := timeline.at(finding.time).mesh) is None else mesh.metre
    reach = 24 * max([0.3 * metre, *(timeline.roster[unit].radius for unit in finding.units[:1])])
    return Rect(finding.at[0] - reach, finding.at[1] - reach * 0.6, 2 * reach, 1.2 * reach)


def _is_current(finding: Finding, time: float) -> bool:
    """True while a finding lasts. A widespread one is at its place only at the moment when it was noticed."""
    start, end = (finding.noticed, finding.noticed) if finding.is_widespread else (finding.time, finding.end)
    return start - 1e-6 <= time <= end + _LINGER


def _point_of(finding: Finding, scene: Scene) -> tuple[float, float, float]:
    """Returns where a finding's ring is. It goes with a unit that walks badly."""
    if finding.kind in _ON_THE_MOVE and (row := scene.frame.unit(finding.units[0])) is not None:
        return row.x, row.y, row.z
    return *finding.at, finding.height


def _draw(draw: Draw, scene: Scene) -> None:
    current = [one for one in scene.findings if one.spots or _is_current(one, scene.time)]
    del current[_MOST:]
    for finding in current:
        if finding.spots and (mesh := scene.timeline.at(finding.time).mesh) is not None:
            draw_marks(draw, finding, mesh, COLOR)
    places = scene.on_ground(np.array([_point_of(one, scene) for one in current]).reshape(-1, 3))
    pixels = max(14, min(1.3 * scene.pixels_per_metre, 70))
    draw.circle(places, 0, rgba(INK, 0.7), width=4, min_pixels=pixels + 1)
    draw.circle(places, 0, [color_of(one) for one in current] or COLOR, width=2, min_pixels=pixels)
    draw.text(places, [one.kind for one in current], WHITE, offset=(0, -pixels - 11))


FINDINGS = Overlay(
    "findings",
    "Findings",
    "A ring round each fault, for as long as it lasts.",
    (LegendEntry("ring", COLOR, "finding"), LegendEntry("ring", _BAD_MOVEMENT_COLOR, "bad movement")),
    _draw,
)
