"""Reads the lateness of many units at once from a delay account."""

from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from pathviz.analysis.delay.account import Account
from pathviz.analysis.units.moments import UnitMoments
from pathviz.records import NONE, Array, Floats

_SHORTEST = 1e-3  # seconds over which a loss is spread, if it happened in an instant


class LatenessIndex:
    """Each method gives NaN for a unit that has had no order. A unit's order is its latest by the time given."""

    def __init__(self, account: Account) -> None:
        # It must not refer to the account, which would then never be freed.
        self._orders, self._stretches, self._took = account.orders, account.stretches, account.took
        self._late = np.append(account.late, np.nan)
        self._starts = UnitMoments(account.orders["unit"], account.orders["start"])

    @staticmethod
    def of(account: Account) -> "LatenessIndex":
        """Returns an account's index, which is made once."""
        if (index := _indexes.get(account)) is None:
            index = _indexes[account] = LatenessIndex(account)
        return index

    def of_whole_orders(self, ids: Array, times: Floats) -> Floats:
        return self._late[self._starts.latest(ids, times)]

    def of_all_orders(self, ids: Array) -> Floats:
        return self._totals.take(ids, mode="clip")

    def so_far(self, ids: Array, times: Floats) -> Floats:
        """Returns what each order had lost by its time. A stretch is taken to lose its time evenly."""
        orders = self._starts.latest(ids, times)
        late = self._late[orders]
        rows = np.flatnonzero(orders != NONE)
        rows = rows[times[rows] < self._orders["end"][orders[rows]]]
        if len(rows) and len(self._stretches):
            offsets, moments, lost = self._losses
            own = orders[rows]
            until_now = np.interp(offsets[own] + times[rows] - self._orders["start"][own], moments, lost)
            late[rows] = np.clip(until_now - np.interp(offsets[own] - 0.5, moments, lost), 0, late[rows])
        return late

    @cached_property
    def _totals(self) -> Floats:
        units = self._orders["unit"]
        return np.append(np.where(np.bincount(units) > 0, np.bincount(units, self._late[:-1]), np.nan), np.nan)

    @cached_property
    def _losses(self) -> tuple[Floats, Floats, Floats]:
        """One rising curve of lost time for all orders, which are laid end to end with a second between them.

        The three arrays are where each order starts on that axis, and the curve's corners and values.
        """
        stretches, lengths = self._stretches, self._took + 1
        offsets, own = np.cumsum(lengths) - lengths, stretches["order"]
        first, last = (
            offsets[own] + np.clip(stretches[end] - self._orders["start"][own], 0, self._took[own])
            for end in ("start", "end")
        )
        first = np.minimum(first, last - _SHORTEST)
        rates, moments = stretches["seconds"] / (last - first), np.concatenate([first, last])
        order = np.argsort(moments, kind="stable")
        slopes = np.cumsum(np.concatenate([rates, -rates])[order])
        return offsets, moments[order], np.concatenate([[0], np.cumsum(slopes[:-1] * np.diff(moments[order]))])


_indexes: WeakKeyDictionary[Account, LatenessIndex] = WeakKeyDictionary()
