"""The figures of a score that depend on where units were sent, and the notes that go with them."""

import numpy as np

from pathviz.analysis.delay.account import Account
from pathviz.analysis.score.journeys import Fate, journeys_of, overlapping_stalls
from pathviz.analysis.score.loads import count_loads
from pathviz.analysis.score.motion import MotionMeter
from pathviz.errors import counted
from pathviz.records import NONE, Ints

_STILL_MOVING = 0.5  # seconds before the end of a run. A unit that has moved since then has not settled


class JourneyFigures:
    """`ids` are the units that the account covers, and `start` and `end` are the times of its first and last frames."""

    def __init__(self, account: Account, motion: MotionMeter, ids: Ints, start: float, end: float) -> None:
        self._orders, self._units, self._stalls = account.orders, motion.units, motion.stalls
        self._ids, self._start, self._end = ids, start, end
        self._journeys = journeys_of(account, motion.units)
        self._fates = np.bincount(self._journeys["fate"], minlength=len(Fate)).tolist()

    def figures(self) -> dict[str, float | None]:
        """Returns the figures by name, with None for one that cannot be measured."""
        journeys = self._journeys
        if not len(journeys):
            return {}
        is_decided = journeys["fate"] < Fate.ON_TIME
        median, p95 = np.percentile(journeys["late"][is_decided if is_decided.any() else slice(None)], (50, 95))
        loads, minutes = count_loads(journeys, self._stalls, self._units), (self._end - self._start) / 60
        settled_at = max(self._units["moved_at"][self._ids].max(), journeys["end"].max())
        return {
            "arrived": self._fates[Fate.ARRIVED] / int(is_decided.sum()) if is_decided.any() else None,
            "late_median": float(median),
            "late_p95": float(p95),
            "late_worst": float(journeys["late"].max()),
            "late_total": float(journeys["late"].sum()),
            "settle": float(settled_at - journeys["start"].min()),
            "extra_distance": self._extra_distance(),
            "loads_a_minute": loads and loads / minutes,
            **self._stall_figures(),
        }

    def _stall_figures(self) -> dict[str, float | None]:
        every = self._journeys
        rows, found = overlapping_stalls(every["unit"], every["start"], every["end"], self._stalls)
        journeys, stalls, took = every[rows], self._stalls[found], float((every["end"] - every["start"]).sum())
        stalled = np.minimum(journeys["end"], stalls["end"]) - np.maximum(journeys["start"], stalls["start"])
        # To stop on arriving, or when the order is called off, is no fault however sudden it is.
        is_on_its_way = (stalls["end"] < journeys["end"]) | np.isin(journeys["fate"], (Fate.GAVE_UP, Fate.OVERDUE))
        is_hard = (stalls["is_hard"] != 0) & (stalls["start"] > journeys["start"]) & is_on_its_way
        return {"stalled": float(stalled.sum()) / took if took else None, "hard_stops": int(is_hard.sum())}

    def _extra_distance(self) -> float | None:
        """Leaves out chases, since the best route to a unit that moves has no one length."""
        orders = self._orders
        orders = orders[(orders["target"] == NONE) & np.isfinite(orders["best"]) & np.isfinite(orders["left"])]
        gained = orders["best"] - orders["left"]
        needed, extra = float(np.maximum(gained, 0).sum()), float(np.maximum(orders["walked"] - gained, 0).sum())
        return extra / needed if needed > self._units["radius"].min() else None

    def _has_settled(self) -> bool:
        units, journeys, recently = self._units[self._ids], self._journeys, self._end - _STILL_MOVING
        is_moving = (units["moved_at"] > recently) & (units["seen_at"] == self._end) & (units["has_left"] == 0)
        is_unfinished = (journeys["end"] > recently) & (journeys["fate"] != Fate.ARRIVED)
        return not (is_moving.any() or is_unfinished.any())

    def notes(self) -> list[str]:
        fates, notes = self._fates, []
        if not len(self._journeys):
            return ["No unit has been sent anywhere, so there is no lateness to measure."]
        if missing := fates[Fate.GAVE_UP] + fates[Fate.OVERDUE]:
            reasons = {"gave up": fates[Fate.GAVE_UP], "overdue": fates[Fate.OVERDUE]}
            why = ", ".join(f"{count:,} {reason}" for reason, count in reasons.items() if count)
            lasting = "Such an order gets later until its unit has another, or the run ends."
            notes.append(f"{counted(missing, 'order')} did not arrive ({why}). {lasting}")
        if on_time := fates[Fate.ON_TIME]:
            notes.append(f"Arrivals leave out {counted(on_time, 'order')} still under way, and on time so far.")
        if called_off := fates[Fate.CALLED_OFF]:
            notes.append(f"Arrivals leave out {counted(called_off, 'order')} called off while on time.")
        if not self._has_settled():
            notes.append(
                "The units had not settled by the end, so the time to settle is only the least that it can be."
            )
        if assumed := len(np.unique(self._orders["unit"][self._orders["is_speed_assumed"] != 0])):
            notes.append(
                f"For {counted(assumed, 'unit')} with no top speed, the fastest that each walked stands for it."
            )
        return notes
