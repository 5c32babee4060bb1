"""Tells at which chokepoint each stretch was lost.

It is the one that the unit went through next, or was trying to. So a queue that reaches back past another gap counts
for the gap that it leads to, and a crowd that merely stands near a gate costs that gate nothing.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pathviz.analysis.chokepoints.usage import Usage
from pathviz.analysis.delay.account import Account
from pathviz.analysis.delay.causes import Cause
from pathviz.records import NONE, Array, Floats

_HOLD_UPS = (Cause.QUEUEING, Cause.GIVING_WAY, Cause.DODGING, Cause.NO_VISIBLE_REASON)
_QUEUE_REACH, _OTHER_REACH = 12, 2.5  # times a chokepoint's width: how far before its passage a loss may count for it
_EXIT_REACH = 1  # the same, after the passage
_WIDTH_RADII = 3, 8  # the least and the most that counts as its width for this


def with_chokepoints(account: Account, usages: Sequence[Usage], radius: float) -> Account:
    """Returns the account with the chokepoints of its stretches. `radius` is that of a typical unit."""
    usages = [usage for usage in usages if len(usage.visits) and usage.line.length is not None]
    if not usages or not len(account.stretches):
        return account
    lines, stretches = tuple(usage.line for usage in usages), account.stretches.copy()
    numbers = np.repeat(np.arange(len(usages)), [len(usage.visits) for usage in usages])
    units = np.concatenate([usage.visits["unit"] for usage in usages])
    times = np.concatenate([np.nan_to_num(usage.visits["crossed_at"], nan=usage.end) for usage in usages])
    order = np.lexsort((times, units))
    numbers, units, times = numbers[order], units[order], times[order]

    middles = (stretches["start"] + stretches["end"]) / 2
    following = np.searchsorted(units + 1j * times, stretches["unit"] + 1j * middles)  # by unit, and then by time
    centres, lengths = np.array([line.centre for line in lines]), np.array([line.length for line in lines], float)
    widths = np.clip([line.width for line in lines], *np.multiply(_WIDTH_RADII, radius))
    places = np.column_stack([stretches["x"], stretches["y"]])

    def near(visits: Array, reach: Floats | float) -> Array:
        """Returns the chokepoint of each stretch's visit, if the visit is its unit's and it is within reach."""
        exists = (visits >= 0) & (visits < len(units))
        visits = visits.clip(0, len(units) - 1)
        number = numbers[visits]
        is_near = np.hypot(*(places - centres[number]).T) <= lengths[number] / 2 + reach * widths[number]
        return np.where(exists & (units[visits] == stretches["unit"]) & is_near, number, NONE)

    ahead = near(following, np.where(stretches["cause"] == Cause.QUEUEING, _QUEUE_REACH, _OTHER_REACH))
    behind = near(following - 1, _EXIT_REACH)
    chosen = np.where(behind != NONE, behind, ahead)
    stretches["chokepoint"] = np.where(np.isin(stretches["cause"], _HOLD_UPS), chosen, NONE)
    return replace(account, stretches=stretches, chokepoints=lines)
