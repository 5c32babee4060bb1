"""Compares the flow through a gap with the most that its width allows.

Discs of diameter d and speed v pass a corridor of width w at no more than (v/d)(1 + 1.155(w − d)/d) a second: they are
then packed in staggered files. So each crossing needs the gap for the inverse of that, whichever way it goes. Those
times add up, which gives the capacity for any mix of sizes and speeds.

A gap can be judged only while units want it. A unit wants it from when it would have crossed, had it lost no time on
the way, until it does cross. Those spans join into *busy periods*, and only the periods with a queue in them count.
"""

from typing import NamedTuple

import numpy as np

from pathviz.analysis.chokepoints.traffic import LineVisit
from pathviz.records import Floats, Ints, Table

_FILES_A_DIAMETER = 1.155  # 2/√3
_LEAST_QUEUE = 3  # units that are held up in one busy period. Fewer have only got in each other's way


class Throughput(NamedTuple):
    """The traffic in the busy periods that had a queue, or in all of them if none had."""

    seconds: float
    flow: float  # crossings a second
    capacity: float  # the most crossings a second; 0 if nobody crossed, so that there are no sizes to judge by
    share: float | None  # flow / capacity; None if there was no queue


def capacities_of(width: float, diameters: Floats, speeds: Floats) -> Floats:
    """Returns the most crossings a second for units of each kind. Those that squeeze through go in single file."""
    return np.asarray(speeds / diameters * (1 + _FILES_A_DIAMETER * np.maximum(width - diameters, 0) / diameters))


def throughput_of(visits: Table[LineVisit], width: float) -> Throughput:
    visits = visits[~np.isnan(visits["near_until"])]
    has_crossed, needed = visits["direction"] != 0, np.zeros(len(visits))
    needed[has_crossed] = 1 / capacities_of(width, visits["diameter"][has_crossed], visits["speed"][has_crossed])
    starts = visits["near_until"] - visits["lost_before"] - needed / 2
    periods, firsts, lasts = _busy_periods(starts, visits["near_until"] + needed / 2)
    # Units that could all have crossed side by side were held up by something other than the gap.
    abreast = width / visits["diameter"][has_crossed].max() if has_crossed.any() else 0
    is_queued = np.bincount(periods, visits["held_at"] >= firsts[periods], len(firsts)) >= max(_LEAST_QUEUE, abreast)
    counts = is_queued if is_queued.any() else np.ones(len(firsts), bool)
    seconds, used = float((lasts - firsts)[counts].sum()), float(needed[counts[periods]].sum())
    crossings = int(has_crossed[counts[periods]].sum())
    share = used / seconds if is_queued.any() else None
    return Throughput(seconds, crossings and crossings / seconds, crossings and crossings / used, share)


def _busy_periods(starts: Floats, ends: Floats) -> tuple[Ints, Floats, Floats]:
    """Joins the spans that overlap. Returns the period of each span, and the start and the end of each period."""
    order = np.argsort(starts)
    starts, ends = starts[order], np.maximum.accumulate(ends[order])
    is_first = starts > np.append(-np.inf, ends[:-1])
    periods = np.empty(len(order), np.int64)
    periods[order] = np.cumsum(is_first) - 1
    return periods, starts[is_first], ends[np.roll(is_first, -1)]
