"""Measures what a scenario's expectations ask about each unit, a frame at a time."""

import numpy as np

from pathviz.analysis.expectations.catches import catch_shares
from pathviz.analysis.expectations.rect_crossings import entry_shares, length_round
from pathviz.records import NONE, Array, Floats
from pathviz.scenario.commands import Gather, GiveOrder
from pathviz.scenario.scenario import AREA_EXPECTATIONS, Expectation, Scenario
from pathviz.timeline.frames import Frame, unknown_rows
from pathviz.timeline.timeline import Timeline

TOUCHING = 0.25  # tiles; with a smaller gap, a unit is at a building, or has caught another unit
ROUNDING = 1e-6
_SPEED_MARGIN, _DOWNHILL = 1.01, 4.0  # times its speed, at which another engine's unit may have gone round a rectangle
_NOWHERE = np.full((1, 2), np.nan)  # the row that NONE indexes


class JudgedPairs:
    """A few numbers for each *pair* of an expectation and one of its units, in parallel arrays.

    So no frame is kept but the latest, and a frame takes one pass however many expectations there are.
    """

    def __init__(self, scenario: Scenario, timeline: Timeline) -> None:
        self.frame = Frame(0, unknown_rows(0))  # the latest
        self.members: dict[str, list[int]] = {}  # the units that each group has had
        self.rule, self.unit = np.zeros(0, np.int64), np.zeros(0, np.int64)  # the first indexes the expectations
        self.position = np.zeros((0, 2))  # NaN while the unit is off the map
        self.low, self.high = np.zeros((0, 2)), np.zeros((0, 2))  # the corners of the expectation's rectangle, or NaN
        self.is_inside = np.zeros(0, bool)
        self.met_at = np.zeros(0)  # when the unit first was in the rectangle, or caught a target; infinite until then
        self.too_far_at = np.zeros(0)  # when it had walked more than `travel_at_most`; infinite until then
        self.last_moved_at, self.walked, self.trips = np.zeros(0), np.zeros(0), np.zeros(0)
        self._scenario, self._timeline, self._expectations = scenario, timeline, scenario.expectations
        self._known_units, self._is_loaded = 0, np.zeros(0, bool)
        limits = [rule.limit if rule.kind == "travel_at_most" else np.inf for rule in self._expectations]
        self._travel_limits = np.array(limits)
        self._catches = [(index, rule) for index, rule in enumerate(self._expectations) if rule.kind == "catch"]
        self._gathering = [
            (command.time, command.action.units, command.action.task)
            for command in scenario.commands
            if isinstance(command.action, GiveOrder) and isinstance(command.action.task, Gather)
        ]

    def observe(self, frame: Frame) -> None:
        if len(self._timeline.roster) > self._known_units:
            self._add_pairs()
        before, self.frame = self.frame, frame
        if not len(self.unit):
            return
        rows = frame.rows_of(self.unit)
        position = np.concatenate([frame.positions, _NOWHERE])[rows]
        step = np.fmax(np.hypot(*(position - self.position).T), 0)  # 0 for NaN
        self.is_inside = np.asarray(((position >= self.low) & (position <= self.high)).all(axis=1))
        self._note_entries(frame.time - before.time, position, step)
        self.last_moved_at[(step > 0) | (np.isnan(self.position[:, 0]) & (rows != NONE))] = frame.time
        self.walked += step
        is_too_far = self.walked > self._travel_limits[self.rule] + ROUNDING
        self.too_far_at[is_too_far & np.isinf(self.too_far_at)] = frame.time
        self.position = position
        for index, rule in self._catches:
            self._note_catches(before, rule, np.flatnonzero((self.rule == index) & (rows != NONE)))
        for index, rule in enumerate(self._expectations if self._gathering else ()):
            if rule.kind == "trips_at_least":
                self._count_trips(rule, np.flatnonzero((self.rule == index) & (rows != NONE)), rows)

    def _note_entries(self, seconds: float, positions: Floats, steps: Floats) -> None:
        """Notes when each unit first entered its rule's rectangle, which may be between the last frame and this one."""
        lowest, highest = np.minimum(self.position, positions), np.maximum(self.position, positions)
        is_near = ((highest >= self.low) & (lowest <= self.high)).all(axis=1) & (steps > 0)
        pairs = np.flatnonzero(is_near & np.isinf(self.met_at))
        if len(pairs):
            shares = entry_shares(self.position[pairs], positions[pairs], self.low[pairs], self.high[pairs])
            if seconds > 1 / self._scenario.tick_rate + ROUNDING:
                for row in np.flatnonzero(np.isfinite(shares) & ~self.is_inside[pairs]).tolist():
                    if self._may_have_gone_round(pairs[row], positions[pairs[row]], seconds):
                        shares[row] = np.inf
            self._note_met(pairs, shares, seconds)
        self.met_at[self.is_inside & np.isinf(self.met_at)] = self.frame.time

    def _note_catches(self, before: Frame, rule: Expectation, pairs: Array) -> None:
        if len(pairs := pairs[np.isinf(self.met_at[pairs])]):
            targets = np.array(self.members.get(rule.target, ()), np.int64)
            shares = catch_shares(before, self.frame, self.unit[pairs], targets, TOUCHING + ROUNDING)
            self._note_met(pairs, shares, self.frame.time - before.time)

    def _note_met(self, pairs: Array, shares: Floats, seconds: float) -> None:
        """Sets `met_at` from shares of the latest step, of which an infinite one means never.

        It is counted at the end of the tick in which it happened, as if every tick had a frame.
        """
        pairs, shares, tick = pairs[np.isfinite(shares)], shares[np.isfinite(shares)], 1 / self._scenario.tick_rate
        self.met_at[pairs] = self.frame.time - np.floor((1 - shares) * seconds / tick + ROUNDING) * tick

    def _may_have_gone_round(self, pair: int, end: Floats, seconds: float) -> bool:
        """True if a unit had the time to go round a rectangle that it was to avoid. Its engine skipped some frames."""
        if self._expectations[self.rule[pair]].kind != "avoid":
            return False
        ground, speed = self._scenario.ground, self._timeline.roster[self.unit[pair]].speed
        map_size = ground.width, ground.height
        length = length_round(self.position[pair], end, self.low[pair], self.high[pair], map_size)
        return bool(length <= seconds * speed * _SPEED_MARGIN * (1 if ground.terrain.is_flat else _DOWNHILL))

    def _count_trips(self, rule: Expectation, pairs: Array, rows: Array) -> None:
        frame = self.frame
        routes = [task for time, group, task in self._gathering if group == rule.group and time <= frame.time]
        if not routes or not {routes[-1].source, routes[-1].depot} <= frame.buildings.keys():
            return
        (x, y), reach = self.position[pairs].T, frame.units["radius"][rows[pairs]] + TOUCHING
        at_source, at_depot = (
            frame.buildings[name].distance_to(x, y) <= reach for name in (routes[-1].source, routes[-1].depot)
        )
        self.trips[pairs] += self._is_loaded[pairs] & at_depot & ~at_source & (frame.time >= rule.since)
        self._is_loaded[pairs] = at_source | (self._is_loaded[pairs] & ~at_depot)

    def _add_pairs(self) -> None:
        new: dict[str, list[int]] = {}
        for unit, info in enumerate(self._timeline.roster[self._known_units :], self._known_units):
            new.setdefault(info.group, []).append(unit)
            self.members.setdefault(info.group, []).append(unit)
            self._known_units = unit + 1
        pairs = np.array(
            [(i, unit) for i, rule in enumerate(self._expectations) for unit in new.get(rule.group, ())], np.int64
        )
        if not len(pairs):
            return
        areas = [rule.rect if rule.kind in AREA_EXPECTATIONS else [np.nan] * 4 for rule in self._expectations]
        rects = np.array(areas)[pairs[:, 0]]

        def appended(column: Array, values: Array | float) -> Array:
            return np.concatenate(
                [column, np.broadcast_to(values, (len(pairs), *column.shape[1:])).astype(column.dtype)]
            )

        self.rule, self.unit = appended(self.rule, pairs[:, 0]), appended(self.unit, pairs[:, 1])
        self.low = appended(self.low, rects[:, :2] - ROUNDING)
        self.high = appended(self.high, rects[:, :2] + rects[:, 2:] + ROUNDING)
        self.position, self.last_moved_at = appended(self.position, np.nan), appended(self.last_moved_at, 0)
        self.met_at, self.too_far_at = appended(self.met_at, np.inf), appended(self.too_far_at, np.inf)
        self.walked, self.trips = appended(self.walked, 0), appended(self.trips, 0)
        self.is_inside, self._is_loaded = appended(self.is_inside, False), appended(self._is_loaded, False)
