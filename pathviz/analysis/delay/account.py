"""The delay account of a run: its orders, and the stretches of time that they lost."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pathviz.analysis.chokepoints.finder import CrossingLine
from pathviz.analysis.delay.causes import CAUSES
from pathviz.records import Array, Float32, Floats, Int8, Int32, Record, Table


class Ending(IntEnum):
    """How an order ended."""

    UNDER_WAY = 0  # it has not ended, or the run or its log ended first
    ARRIVED = 1  # the unit got to its goal, into range of its target, or as near as the crowd at the goal allows
    STOPPED = 2  # the unit's engine ended the order short of the goal
    REPLACED = 3  # the unit was sent somewhere else, or was told to stop
    LEFT = 4  # the unit was taken off the map on its way, as at an exit


class OrderRow(Record):
    """One unit's walk to one goal or target. Lengths are in tiles."""

    unit: Int32
    target: Int32  # the unit that it chases, or NONE
    ending: Int8
    is_speed_assumed: Int8  # the run gives no top speed, so the fastest that the unit has walked stands for it
    start: float
    end: float
    start_x: float
    start_y: float
    start_z: float
    goal_x: float
    goal_y: float
    goal_z: float
    best: float  # the length of the best route from the start, as the ground has changed it; infinite if there was none
    left: float  # the length of the best route that remained at the end
    walked: float
    cost: float  # the same, weighted by the ground's costs with 1 for the usual cost
    best_cost: float  # that of the best route from the start; NaN if the goal or the ground then changed the route


class Stretch(Record):
    """Time that one order lost to one cause, at about one place."""

    order: Int32  # an index into `Account.orders`
    unit: Int32
    cause: Int8
    other: Int32  # the unit to blame: the one in the way for most of the stretch, or NONE
    head: Int32  # the unit at the head of the queue that `other` is in; `other` itself if nothing holds that up
    why: Int32  # the reason that its engine gave for its state, as an index into Timeline.texts, or NONE
    chokepoint: Int32  # an index into `Account.chokepoints`, or NONE
    start: float
    end: float
    seconds: float  # lost between the start and the end
    x: Float32
    y: Float32
    z: Float32  # NaN if the run has no heights


class UnitTotals(NamedTuple):
    """Sums over all the orders of each unit that had any."""

    units: Array
    took: Floats
    ideal: Floats
    lost: Floats  # indexed [unit, cause]


@dataclass(frozen=True, eq=False)
class Account:
    """For each order, `took` is `ideal` plus all of `lost`.

    For an order that did not arrive, `ideal` is the time needed for the part of the way that the unit covered.
    """

    orders: Table[OrderRow]  # in order of their starts
    stretches: Table[Stretch]  # by order, and then in order of their starts
    chokepoints: tuple[CrossingLine, ...] = ()

    @cached_property
    def took(self) -> Floats:
        return np.asarray(self.orders["end"] - self.orders["start"])

    @cached_property
    def lost(self) -> Floats:
        """Seconds, indexed [order, cause]."""
        cells = self.stretches["order"].astype(np.int64) * CAUSES + self.stretches["cause"]
        sums = np.bincount(cells, self.stretches["seconds"], len(self.orders) * CAUSES)
        return sums.astype(float).reshape(-1, CAUSES)

    @cached_property
    def late(self) -> Floats:
        return np.asarray(self.lost.sum(axis=1))

    @cached_property
    def ideal(self) -> Floats:
        return self.took - self.late

    @cached_property
    def by_unit(self) -> UnitTotals:
        units, rows = np.unique(self.orders["unit"], return_inverse=True)
        sums = np.zeros((len(units), 2 + CAUSES))
        np.add.at(sums, rows, np.column_stack([self.took, self.ideal, self.lost]))
        return UnitTotals(units, sums[:, 0], sums[:, 1], sums[:, 2:])

    def orders_of(self, unit: int) -> Array:
        """Returns the indexes of a unit's orders, from its first to its last."""
        return np.flatnonzero(self.orders["unit"] == unit)

    def order_at(self, unit: int, time: float) -> int | None:
        """Returns the last order that a unit was given at or before a time. It may have ended by then."""
        own = self.orders_of(unit)
        own = own[self.orders["start"][own] <= time]
        return int(own[-1]) if len(own) else None

    def stretches_of(self, order: int) -> Table[Stretch]:
        return self.stretches[slice(*np.searchsorted(self.stretches["order"], (order, order + 1)))]
