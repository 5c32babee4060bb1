"""The kernels that bring each unit up to a frame, and tell walking from standing."""

import math

from pathviz.analysis.delay.state import Meter, length
from pathviz.jit import inner
from pathviz.records import NONE
from pathviz.timeline.frames import UnitRow

_ROUNDING = 1e-4  # radii; a shorter step is no step
NOISE = 0.1  # radii by which the position of a standing unit may wander
_LONGEST_STEP_SECONDS = 0.21  # between two moves of a unit that walks steadily


@inner
def see_unit(meter: Meter, row: UnitRow, floor: float) -> None:
    unit, tally = meter.units[row.id], meter.tally[0]
    unit.radius = max(row.radius, tally.smallest_radius)
    speed = meter.bodies[row.id].top_speed if math.isnan(row.speed) else row.speed
    unit.is_speed_assumed = not speed > 0
    unit.top_speed = max(unit.top_speed, unit.radius / 4) if unit.is_speed_assumed else speed
    if unit.seen_in != tally.frame - 1:
        unit.sampled_at, unit.sample_x, unit.sample_y, unit.sample_z = tally.time, row.x, row.y, row.z
        unit.is_new, unit.cause, unit.other = True, NONE, NONE
        unit.stepped_at, unit.step_seconds = tally.time, _LONGEST_STEP_SECONDS
    else:
        _see_step(meter, row)
    unit.has_new_path |= row.path != NONE and row.path != unit.path
    unit.x, unit.y, unit.z, unit.floor, unit.path = row.x, row.y, row.z, floor, row.path
    unit.seen_in, unit.seen_at, unit.why = tally.frame, tally.time, row.why


@inner
def _see_step(meter: Meter, row: UnitRow) -> None:
    """Notes whether a unit has moved since the frame before. It stands once it has missed a step."""
    unit, tally = meter.units[row.id], meter.tally[0]
    since, climb = tally.time - unit.stepped_at, abs(row.z - unit.z)
    if length(row.x - unit.x, row.y - unit.y) > _ROUNDING * unit.radius or climb > _ROUNDING * unit.radius:
        unit.stepped_at, unit.step_seconds, tally.has_any_stepped = tally.time, min(since, _LONGEST_STEP_SECONDS), True
    elif since > unit.step_seconds:
        has_stood = unit.seen_at - unit.stepped_at > unit.step_seconds
        unit.still_for += tally.time - (unit.seen_at if has_stood else max(unit.stepped_at, unit.sampled_at))
    if length(row.x - unit.anchor_x, row.y - unit.anchor_y) > NOISE * unit.radius or climb > NOISE * unit.radius:
        unit.moved_at, unit.anchor_x, unit.anchor_y = tally.time, row.x, row.y
