"""The shape of a building in a trace: a rectangle, a rotated one, or a polygon."""

from contextlib import suppress

import numpy as np

from pathviz import limits
from pathviz.errors import InputError, quoted
from pathviz.formats.trace.lines import TraceLine
from pathviz.formats.trace.places import Places
from pathviz.records import Floats
from pathviz.world.outlines.corners import fault_of, following
from pathviz.world.outlines.outline import BuildingOutline, building_within, rotated
from pathviz.world.rect import Rect


def building_of(line: TraceLine, places: Places) -> Rect:
    """Returns the building of a `build` event, in tiles.

    Beside a `rect`, a `polygon` or an `angle` of the wrong type is taken for a key of the game's own, and is ignored.
    """
    if (points := _points_of(line)) is not None:
        return _polygon(line, places.points(points))
    rect, angle = places.rect(line, "rect"), 0.0
    with suppress(InputError):
        angle = line.real("angle", 0)
    building = rotated(rect, -angle if places.space.flip else angle)
    is_too_small = isinstance(building, BuildingOutline) and fault_of(
        building.corners
    )  # for floats to tell its corners apart
    return Rect(*building) if is_too_small else building


def _points_of(line: TraceLine) -> Floats | None:
    if "rect" not in line:
        return line.table("polygon", 2, 3) if "polygon" in line else None
    with suppress(InputError):
        if len(points := line.table("polygon", 2, 3)):
            return points
    return None


def _polygon(line: TraceLine, points: Floats) -> Rect:
    corners, floor = points[:, :2], float(points[:, 2].min(initial=np.inf))
    corners = corners[(corners != following(corners)).any(axis=1)]  # a game may repeat the first corner at the end
    if fault := fault_of(corners):
        raise line.error(f"the polygon of the building {quoted(line.name('id'))} {fault}")
    return building_within(corners, floor if abs(floor) <= limits.MESH_COORDINATE else None)
