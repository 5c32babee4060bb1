"""Measures the delay account of a run, a frame at a time.

Each order has a *best route*, for the unit alone on the ground (`routes.py`). Four times a second, the time that has
passed is split in three (`losses.py`):

    |------------------------- the time that has passed -------------------------|
    |------------- the distance walked, at top speed -------------|-- slowness --|
    |-- the progress along the best route --|----- straying ------|

Progress is the ideal time. Slowness and straying are lost, and `reasons.py` gives each a cause. So the parts always add
up, whether or not a cause is right. `orders.py` tells when orders begin and end, to the frame.
"""

import re

import numpy as np

from pathviz.analysis.delay.account import Account, Ending, OrderRow, Stretch
from pathviz.analysis.delay.causes import CAUSES
from pathviz.analysis.delay.losses import measure_losses
from pathviz.analysis.delay.orders import turn_over_orders, watch_orders
from pathviz.analysis.delay.routes import RoutePlanner
from pathviz.analysis.delay.state import Meaning, UnitDelay, empty_meter
from pathviz.analysis.delay.tidying import merged, tidied
from pathviz.analysis.findings.bodies import Bodies, smallest_radius
from pathviz.analysis.ground.distance_fields import surface_of
from pathviz.analysis.ground.surface import Surface
from pathviz.records import NONE, Array, Floats, Ints, Table, extended
from pathviz.timeline.frames import Frame, UnitRow
from pathviz.timeline.timeline import REFERENCE_ENGINE, Timeline
from pathviz.world.mesh.link_steps import are_on_links
from pathviz.world.mesh.navmesh import Navmesh

SAMPLE_SECONDS = 0.25
MOST_STRETCHES = 500_000  # beyond this, those of one order and cause are merged
_PATH_WAIT = re.compile(r"search|pathfind|path ?pending|path is not ready|(for|no|needs) (a |its |the )?path", re.I)
_HEMMED_IN = 0.4  # a crowd has no room to spread if a wall is within this share of the way left, to either side
_NOTHING = np.zeros(0)


class DelayMeter:
    """Give it every frame in order. It needs no earlier frame or search, so it serves a run that forgets them."""

    def __init__(self, timeline: Timeline, bodies: Bodies | None = None) -> None:
        self._timeline, self._bodies = timeline, bodies or Bodies(timeline)
        self._meter, self._planner = empty_meter(), RoutePlanner(self._bodies)
        self._meter.tally["trusts_states"], self._meter.tally["frame"] = timeline.engine == REFERENCE_ENGINE, 1
        self._sampled_at, self._most_stretches = -np.inf, MOST_STRETCHES
        self._ended: list[Ints] = []
        self._latest: tuple[Frame, Table[UnitRow]] | None = None

    @property
    def units(self) -> Table[UnitDelay]:
        """The latest facts about each unit, by its id."""
        return self._meter.units

    @property
    def lost(self) -> Floats:
        """The seconds that each unit's latest order has lost, indexed [unit id, cause]."""
        return self._meter.lost

    @property
    def orders(self) -> Table[OrderRow]:
        """All orders so far. `UnitDelay.order` is an index into it."""
        return self._meter.orders[: self._meter.tally[0].orders]

    def take_ended(self) -> Ints:
        """Returns the indexes of the orders that have ended since the last call."""
        ended, self._ended = self._ended, []
        return np.concatenate([np.zeros(0, np.int64), *ended])

    def observe(self, frame: Frame) -> None:
        if frame.follows_gap:
            self._measure_rest()
            self.units["is_open"] = self.units["needs_route"] = False
        rows, tally = self._bodies.at_walking_speeds(self._bodies.prepare(frame)), self._meter.tally[0]
        self._make_room(len(rows))
        self._latest = frame, rows
        tally.frame += 2 if frame.follows_gap else 1  # after a gap, every unit is taken to be new
        tally.time, tally.smallest_radius = frame.time, smallest_radius(frame)
        floors = _NOTHING if frame.mesh is None else np.ascontiguousarray(self._bodies.on_mesh.places["z"])
        events = np.require(frame.events, requirements=("C", "W"))
        changes = watch_orders(self._meter, rows, events, floors)
        # A game may log more often than it moves its units, so a sample waits for a frame in which some have moved.
        seconds = SAMPLE_SECONDS * (1 if tally.has_any_stepped else 2)
        tally.is_sampled = is_sampled = frame.time >= self._sampled_at + seconds - 1e-6
        if changes or is_sampled:
            self._measure(frame, rows)
        if is_sampled:
            self._sampled_at = frame.time

    def result(self, is_over: bool = True) -> Account:
        """Returns the account so far. Set `is_over` once the last frame is observed, to count its last moments too."""
        if is_over:
            self._measure_rest()
        return tidied(self.orders.copy(), self._stretches)

    def _measure_rest(self) -> None:
        """Measures the time from the last sample to the latest frame."""
        if self._latest is not None and self._sampled_at < self._latest[0].time:
            self._make_room(len(self._latest[1]))
            self._meter.tally["is_sampled"], self._sampled_at = True, self._latest[0].time
            self._measure(*self._latest)

    @property
    def _stretches(self) -> Table[Stretch]:
        return self._meter.stretches[: self._meter.tally[0].stretches]

    def _measure(self, frame: Frame, rows: Table[UnitRow]) -> None:
        surface, ids, units = surface_of(frame), rows["id"].astype(np.int64), self.units
        if frame.mesh is not None and len(frame.mesh.polygons.links):
            self._note_links(frame.mesh, ids[units["is_speed_assumed"][ids] != 0])
        measure_losses(self._meter, rows, self._costs_under(frame, surface, rows))
        self._planner.frame = frame
        self._planner.follow_ground(self._meter, surface, ids)
        if len(ending := ids[units["is_ending"][ids] != 0]):
            has_strayed = units["strayed"][ending] > units["radius"][ending]
            units["needs_route"][ending] = has_strayed & (units["has_route"][ending] != 0)
            self._excuse_hemmed_in(surface, ending)
            self._ended.append(units["order"][ending])
        self._meter = self._planner.plan(self._meter, surface, ids)
        self._planner.allow_for_stopping_places(self._meter, surface, ending)
        turn_over_orders(self._meter, rows)
        self._meter = self._planner.plan(self._meter, surface, ids)

    def _note_links(self, mesh: Navmesh, ids: Ints) -> None:
        units = self.units[ids]
        starts, ends = (np.column_stack([units[when + axis] for axis in "xyz"]) for when in ("sample_", ""))
        allowances = 2 * units["radius"] + np.hypot(*(ends - starts)[:, :2].T)  # part of the way may have been walked
        self.units["is_on_link"][ids] = are_on_links(mesh, starts, ends, allowances, is_either_way=True)

    def _costs_under(self, frame: Frame, surface: Surface, rows: Table[UnitRow]) -> Floats:
        own_costs = list(self._bodies.on_mesh.own_costs(rows)) if frame.mesh else []
        if not (surface.has_costs or own_costs):
            return _NOTHING
        costs = np.zeros(len(rows)) + surface.costs_at(self._points(rows["id"].astype(np.int64)))
        for some, own in own_costs:
            costs[some] = own
        return costs

    def _points(self, ids: Ints) -> Floats:
        return np.column_stack([self.units[name][ids] for name in ("x", "y", "floor")])

    def _excuse_hemmed_in(self, surface: Surface, ending: Ints) -> None:
        """Counts a unit as arrived if it stopped behind others with its goal, and walls keep them from spreading."""
        units, orders = self.units, self.orders
        ids = ending[
            (orders["ending"][units["order"][ending]] == Ending.STOPPED) & (units["is_behind_crowd"][ending] != 0)
        ]
        if not len(ids):
            return
        points, walls = self._points(ids), self._bodies.table["walls"][ids]
        aside = np.column_stack([units["heading_y"][ids], -units["heading_x"][ids], np.zeros(len(ids))])
        aside *= _HEMMED_IN * units["left"][ids, None]
        is_hemmed_in = surface.are_walled_off(points, points + aside, walls)
        is_hemmed_in |= surface.are_walled_off(points, points - aside, walls)
        orders["ending"][units["order"][ids[is_hemmed_in]]] = Ending.ARRIVED

    def _make_room(self, present: int) -> None:
        """Grows the arrays so that no kernel can run out of room in this frame."""
        meter, tally, texts = self._meter, self._meter.tally[0], self._timeline.texts
        if meter.bodies is not self._bodies.table:
            meter = meter._replace(bodies=self._bodies.table)
        if (more := len(self._timeline.roster) - len(meter.units)) > 0:
            more += len(meter.units) // 2
            lost, latest, votes, links = (
                _padded(one, more) for one in (meter.lost, meter.latest, meter.votes, meter.links)
            )
            meter = meter._replace(
                units=extended(meter.units, more), lost=lost, latest=latest, votes=votes, links=links
            )
        if len(meter.heads) < 2 * present + 1:
            meter = meter._replace(heads=np.zeros(max(1 << (4 * present).bit_length(), 256), np.int64))
        if tally.orders + present > len(meter.orders):
            meter = meter._replace(orders=extended(meter.orders, len(meter.orders) + present))
        if tally.stretches > self._most_stretches:
            self._merge_stretches()
        if tally.stretches + CAUSES * present > len(meter.stretches):
            meter = meter._replace(stretches=extended(meter.stretches, len(meter.stretches) // 2 + CAUSES * present))
        if new := texts[len(meter.meanings) :]:
            meter = meter._replace(meanings=np.append(meter.meanings, [*map(_meaning_of, new)]))
        self._meter = meter

    def _merge_stretches(self) -> None:
        kept = merged(self._stretches, self._most_stretches // 2)
        self._meter.stretches[: len(kept)], self._meter.tally["stretches"] = kept, len(kept)
        self._meter.latest[:] = NONE
        self._most_stretches = max(self._most_stretches, 2 * len(kept))


def _meaning_of(reason: str) -> Meaning:
    if "cancel" in reason.lower():
        return Meaning.IS_CANCELLED
    return Meaning.AWAITS_PATH if _PATH_WAIT.search(reason) else Meaning.NOTHING


def _padded(array: Array, rows: int) -> Array:
    return np.concatenate([array, np.zeros((rows, *array.shape[1:]), array.dtype)])
