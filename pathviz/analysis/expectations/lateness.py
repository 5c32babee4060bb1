"""Tells how late each unit's orders were, for `late_at_most`.

The delay account starts a new order whenever a chaser changes its target, or a unit that gave up tries again. Those
are joined into one *walk* here, or a unit could be late again and again and still pass.
"""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pathviz.analysis.chokepoints.meter import ChokepointMeter
from pathviz.analysis.delay.account import Account, Ending
from pathviz.analysis.delay.causes import Cause
from pathviz.analysis.delay.chokepoints import with_chokepoints
from pathviz.analysis.delay.meter import DelayMeter
from pathviz.analysis.delay.summary import summarize
from pathviz.analysis.expectations.pairs import ROUNDING
from pathviz.analysis.expectations.scripted_orders import ScriptedOrder, ScriptedOrders
from pathviz.analysis.statistics.unit_size import typical_size
from pathviz.records import NONE
from pathviz.scenario.commands import Attack, Hold, Move, Stop
from pathviz.scenario.scenario import Scenario
from pathviz.timeline.frames import Frame
from pathviz.timeline.timeline import REFERENCE_ENGINE, Timeline


class WalkEnd(IntEnum):
    """How a walk ended, from the best to the worst."""

    COMPLETE = 0  # it arrived or left the map, or it is cut short in a way that proves nothing against it
    UNDER_WAY = 1
    CALLED_OFF = 2  # it is the unit's last, and it was stopped or lost its target
    NOT_LOGGED = 3  # the engine gave no goal for an order to patrol or gather
    FAILED = 4  # it stopped short, had no route, or never set off


class Walk(NamedTuple):
    unit: int
    end: WalkEnd
    time: float  # when it ended
    late: float = 0
    orders: tuple[int, ...] = ()  # indexes into the account's orders


class LatenessMeter:
    """Keeps a run's delay account, and matches its orders with the script's."""

    def __init__(self, scenario: Scenario, timeline: Timeline, members: Mapping[str, Sequence[int]]) -> None:
        self._timeline, self._script, self._delays = timeline, ScriptedOrders(scenario, members), DelayMeter(timeline)
        self._chokepoints: ChokepointMeter | None = None
        self._now = 0.0

    def observe(self, frame: Frame) -> None:
        self._now = frame.time
        self._script.observe(frame)
        if self._timeline.engine != REFERENCE_ENGINE:
            frame = self._script.with_targets(frame)
        self._delays.observe(frame)
        if self._chokepoints is None and len(frame.units):  # what counts as a chokepoint depends on their size
            self._chokepoints = ChokepointMeter(self._timeline, typical_size(self._timeline), keeps_samples=False)
        if self._chokepoints is not None:
            self._chokepoints.observe(frame)

    def result(self) -> "Lateness":
        account = self._delays.result()
        if self._chokepoints is not None:
            account = with_chokepoints(account, self._chokepoints.result(), self._chokepoints.size.radius)
        return Lateness(self._timeline, account, self._script.of_unit, self._now)


class Lateness:
    """The walks of a finished run."""

    def __init__(
        self, timeline: Timeline, account: Account, scripted: Mapping[int, Sequence[ScriptedOrder]], end: float
    ) -> None:
        self._timeline, self._account, self._scripted, self._end = timeline, account, scripted, end
        self._orders_of = defaultdict[int, list[int]](list)
        for order, unit in enumerate(account.orders["unit"].tolist()):
            self._orders_of[unit].append(order)

    def walks_of(self, unit: int) -> Iterator[Walk]:
        scripted, orders = [ScriptedOrder(-math.inf, Stop()), *self._scripted.get(unit, ())], self._account.orders
        times, under = [one.time for one in scripted], defaultdict[int, list[int]](list)
        for order in self._orders_of[unit]:
            under[bisect_right(times, orders[order].start + ROUNDING) - 1].append(order)
        carried = -math.inf  # until when the account went on with an earlier order, which was to about the same place
        for number, order_given in enumerate(scripted):
            later = scripted[number + 1 :]
            if own := under[number]:
                yield from self._walks_under(unit, order_given, own, later)
                carried = orders[own[-1]].end
            elif not (isinstance(order_given.task, Stop | Hold) or order_given.is_there or carried > order_given.time):
                yield from self._missing_walk(unit, order_given, later)

    def _missing_walk(self, unit: int, given: ScriptedOrder, later: Sequence[ScriptedOrder]) -> Iterator[Walk]:
        """Yields what stands for an order of the script that the account has nothing on."""
        if given.time >= self._end:
            yield Walk(unit, WalkEnd.UNDER_WAY, self._end)
        elif isinstance(given.task, Move):
            yield Walk(unit, WalkEnd.FAILED, given.time)
        elif not isinstance(given.task, Attack):
            is_ours = self._timeline.engine == REFERENCE_ENGINE
            yield Walk(unit, WalkEnd.FAILED if is_ours else WalkEnd.NOT_LOGGED, given.time)
        elif not later:
            yield Walk(unit, WalkEnd.CALLED_OFF, given.time)

    def _walks_under(
        self, unit: int, given: ScriptedOrder, own: list[int], later: Sequence[ScriptedOrder]
    ) -> Iterator[Walk]:
        """Yields the walks for one order of the script. `own` is the account's orders that began under it."""
        orders, tries, has_arrived, reached = self._account.orders, list[int](), given.is_there, None
        for order in own:
            row = orders[order]
            if (row.goal_x, row.goal_y) == reached:  # it arrived, was pushed away and goes back
                continue
            tries.append(order)
            if row.ending == Ending.ARRIVED:
                yield self._walk(unit, WalkEnd.COMPLETE, tries)
                tries, has_arrived = [], True
                reached = (row.goal_x, row.goal_y) if isinstance(given.task, Move) else None
        if tries:
            yield self._walk(unit, self._end_of(tries[-1], has_arrived, later), tries)

    def _has_no_route(self, order: int) -> bool:
        return Cause.NO_ROUTE in self._account.stretches_of(order)["cause"][-1:]

    def _end_of(self, order: int, has_arrived: bool, later: Sequence[ScriptedOrder]) -> WalkEnd:
        """Judges an order that did not arrive. `has_arrived` says that an earlier leg of the script's order did."""
        row = self._account.orders[order]
        in_force = [one.task for one in later if one.time <= row.end + ROUNDING][-1:]
        if not in_force and (self._has_no_route(order) or row.ending == Ending.STOPPED):
            return WalkEnd.FAILED
        is_sent_on = any(not isinstance(one.task, Stop | Hold) for one in later)
        called_off = WalkEnd.COMPLETE if has_arrived or is_sent_on else WalkEnd.CALLED_OFF
        if in_force:
            is_left_open = row.ending == Ending.UNDER_WAY and not isinstance(in_force[0], Stop | Hold)
            return WalkEnd.UNDER_WAY if is_left_open else called_off
        if row.ending == Ending.UNDER_WAY:
            return WalkEnd.COMPLETE if has_arrived else WalkEnd.UNDER_WAY
        if row.ending == Ending.LEFT:
            return WalkEnd.COMPLETE
        return WalkEnd.FAILED if row.target == NONE else called_off  # its engine dropped the order, or its target went

    def _walk(self, unit: int, end: WalkEnd, tries: list[int]) -> Walk:
        orders = self._account.orders
        pauses = sum(orders[second].start - orders[first].end for first, second in pairwise(tries))
        return Walk(unit, end, orders[tries[-1]].end, float(self._account.late[tries].sum() + pauses), tuple(tries))

    def time_beyond(self, walk: Walk, limit: float) -> float:
        """Returns when a walk had lost more than `limit` seconds, or else when it ended."""
        lost = 0.0
        for order in walk.orders:
            stretches = self._account.stretches_of(order)
            for stretch in stretches[np.argsort(stretches["end"])]:
                if (lost := lost + stretch.seconds) > limit:
                    return float(max(stretch.end - (lost - limit), stretch.start))
        return float(walk.time)

    def sentence(self, walk: Walk) -> str:
        """Says how late a walk was and why, as in "#3 was 25 s late: 19 s queueing at C1 behind #11"."""
        name = self._timeline.label(walk.unit)
        if not walk.orders:
            return f"{name} never set off"
        order = max(walk.orders, key=lambda one: self._account.late[one])
        sentence = summarize(self._timeline, self._account, order).sentence
        sentence = sentence[0].lower() + sentence[1:]
        if len(walk.orders) > 1:
            return f"{name} was {walk.late:.1f} s late over {len(walk.orders)} tries. In the worst, it was {sentence}"
        return f"{name} was {sentence}"
