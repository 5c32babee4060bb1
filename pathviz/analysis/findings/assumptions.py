"""Tells which radii and speeds a trace did not give, so that reports can say that those are assumed."""

import math

import numpy as np

from pathviz.analysis.findings.bodies import Bodies
from pathviz.errors import counted
from pathviz.records import NONE
from pathviz.timeline.findings import JAMS, Finding
from pathviz.timeline.frames import Frame, UnitRow
from pathviz.timeline.settings import Role, settings_of
from pathviz.timeline.timeline import Timeline

_REST_ON_ROOM = ("tailgating", "not_surrounding", "stopped_short", "idle_gap")
_REST_ON_RADIUS = ("overlap", "in_wall", "teleport", *JAMS, "oscillation", "detour", "gave_up", *_REST_ON_ROOM)
_REST_ON_SPEED = ("teleport", *JAMS, "oscillation", "tailgating", "stop_and_go", "idle_gap")
_ENGINES_WORD = "failed"  # the cause of a finding that rests on no measurement


def is_radius_assumed(timeline: Timeline, row: UnitRow) -> bool:
    """True if neither the unit's spawn, nor a frame, nor its settings have given its radius."""
    info = timeline.roster[row.id]
    is_unchanged = info.is_radius_assumed and row.radius == np.float32(info.radius)
    return bool(is_unchanged and not settings_of(timeline, row.settings).length(Role.RADIUS) > 0)


def is_speed_assumed(timeline: Timeline, row: UnitRow) -> bool:
    """True if the unit's top speed is not given, so that it is estimated from the unit's steps."""
    return timeline.roster[row.id].speed is None and math.isnan(row.speed)


class Assumptions:
    """The units of a run whose radius or top speed is assumed. One thread observes, and others may read `notes`."""

    def __init__(self, bodies: Bodies) -> None:
        self._bodies, self._timeline = bodies, bodies.timeline
        self._radii: set[int] = set()
        self._speeds: set[int] = set()
        self._known = 0  # how many units of the roster have been looked at
        self._frame: Frame | None = None

    def observe(self, frame: Frame) -> None:
        self._frame = frame
        if len(frame.units) and (count := int(frame.units[-1].id) + 1) > self._known:
            new = [*enumerate(self._timeline.roster[self._known : count], self._known)]
            self._radii |= {unit for unit, info in new if info.is_radius_assumed}
            self._speeds |= {unit for unit, info in new if info.speed is None}
            self._known = count

    def update(self) -> None:
        """Drops the units for which the latest frame gives what their spawn did not."""
        if self._frame is None or not (self._radii or self._speeds):
            return
        units = self._frame.units
        self._speeds.difference_update(units["id"][~np.isnan(units["speed"])].tolist())
        for row in units[units["settings"] != NONE] if self._radii else ():
            if row.id in self._radii and not is_radius_assumed(self._timeline, row):
                self._radii.remove(row.id)

    def of(self, finding: Finding) -> tuple[str, ...]:
        """Returns a phrase for each assumed value that a finding rests on. It looks at the units that cause it."""
        if finding.cause == _ENGINES_WORD or not (self._radii or self._speeds):
            return ()
        self.update()
        space, phrases = self._timeline.space, []
        culprits = finding.units[: 2 if finding.kind in ("overlap", "deadlock") else 1]
        if finding.kind in _REST_ON_RADIUS and (units := [unit for unit in culprits if unit in self._radii]):
            phrases.append(f"a radius of {space.length(self._timeline.roster[units[0]].radius)}")
        if finding.kind in _REST_ON_SPEED and (units := [unit for unit in culprits if unit in self._speeds]):
            speed = self._bodies.table["seen_speed"][units[0]] * space.tile_size
            phrases.append(f"a top speed of {speed:.3g} {space.unit} a second")
        return tuple(phrases)

    @property
    def notes(self) -> list[str]:
        notes = []
        if radii := self._radii.copy():
            radius = self._timeline.space.length(self._timeline.roster[min(radii)].radius)
            notes.append(f'No "radius" is given for {counted(len(radii), "unit")}, so {radius} is assumed.')
        if speeds := len(self._speeds):
            notes.append(f'No "speed" is given for {counted(speeds, "unit")}, so the fastest pace seen is assumed.')
        return notes
