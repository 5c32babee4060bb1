"""Turns the meter's working stretches into those of an account, and merges them when there are too many."""

from typing import cast

import numpy as np

from pathviz.analysis.delay.account import Account, Ending, OrderRow, Stretch
from pathviz.analysis.delay.causes import CAUSES
from pathviz.records import Array, Row, Table

_LEAST_SECONDS = 0.02  # a shorter loss is rounding, and counts as ideal time
_LEAST_ORDER = 0.35  # seconds; a shorter order in which the unit did not move was to where it already stood


def tidied(orders: Table[OrderRow], stretches: Table[Stretch]) -> Account:
    """Returns an account without the orders that needed no walk, and without the stretches that are only rounding."""
    took = orders["end"] - orders["start"]
    is_kept = (took > 0) & ((took > _LEAST_ORDER) | (orders["walked"] > 0) | (orders["ending"] != Ending.ARRIVED))
    rows = np.flatnonzero((stretches["seconds"] >= _LEAST_SECONDS) & is_kept[stretches["order"]])
    stretches = _taken(stretches, rows[np.argsort(stretches["order"][rows], kind="stable")])
    stretches["end"] = np.minimum(stretches["end"], orders["end"][stretches["order"]])
    # A unit that walks away from its goal loses more than the time that passes. No order loses more than it took.
    late = np.bincount(stretches["order"], stretches["seconds"], len(orders))
    stretches["seconds"] *= np.minimum(took / np.maximum(late, _LEAST_SECONDS), 1)[stretches["order"]]
    stretches["order"] = (np.cumsum(is_kept) - 1)[stretches["order"]]
    return Account(_taken(orders, np.flatnonzero(is_kept)), stretches)


def merged(stretches: Table[Stretch], most: int) -> Table[Stretch]:
    """Returns about `most` stretches with the same totals. Short ones join the longest of their order and cause."""
    stretches = _taken(stretches, np.argsort(-stretches["seconds"], kind="stable"))
    keys = stretches["order"].astype(np.int64) * CAUSES + stretches["cause"]
    longest, groups = np.unique(keys, return_index=True, return_inverse=True)[1:]
    is_kept = np.arange(len(stretches)) < most - len(longest)
    is_kept[longest] = True
    dropped, into = _taken(stretches, np.flatnonzero(~is_kept)), longest[groups[~is_kept]]
    np.add.at(stretches["seconds"], into, dropped["seconds"])
    np.minimum.at(stretches["start"], into, dropped["start"])
    np.maximum.at(stretches["end"], into, dropped["end"])
    rows = np.flatnonzero(is_kept)
    return _taken(stretches, rows[np.argsort(stretches["start"][rows], kind="stable")])


def _taken(table: Table[Row], rows: Array) -> Table[Row]:
    """Returns a copy of some rows. numpy copies raw bytes far faster than records."""
    return cast("Table[Row]", table.view(f"V{table.itemsize}")[rows].view(table.dtype))
