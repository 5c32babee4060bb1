"""The detector for unreachable: a goal that the navmesh does not lead to, or a path that its engine calls partial.

Neither is reported at once, since a door may open, and an engine may replace a quick partial path with a whole one. A
unit is reported when it has waited for its least patience, or when it fails, or its order or the run ends.
"""

from dataclasses import replace

import numpy as np

from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.findings.detectors.detector import Detector, DetectorInput
from pathviz.analysis.findings.store import FindingStore
from pathviz.analysis.findings.unit_memory import UnitMemory
from pathviz.analysis.stages.losses import Stage
from pathviz.analysis.units.reachability import Reachability
from pathviz.analysis.units.situation import SLOW_PACE, Situation
from pathviz.formats.rules import Rules
from pathviz.records import Array, Record, Table
from pathviz.timeline.frames import State

_SHORTEST_REST = 0.75  # seconds for which a unit must have stood, if it is then given another goal


class _CutOff(Record):
    is_cut_off: int  # at the previous check
    since: float
    slow_since: float  # NaN while it walks freely
    is_reported: int


class Unreachable(Detector):
    def __init__(self, bodies: Bodies, store: FindingStore, rules: Rules) -> None:
        super().__init__(bodies, store, rules)
        self._memory = UnitMemory(_CutOff)
        self._before: Reachability | None = None  # at the previous check, if any unit was then cut off

    def reset_after_gap(self) -> None:
        self._memory.table["is_cut_off"], self._before = False, None

    def check(self, given: DetectorInput) -> None:
        now = given.now
        if self._before is not None:
            self._report_ended_orders(self._before, now)
        reach = Reachability(now)
        now.is_cut_off = is_cut_off = reach.is_cut_off | (reach.has_partial_path & given.is_last)
        if self._before is None and not is_cut_off.any():
            return
        with self._memory.of(now.ids) as units:
            is_new = is_cut_off & ((units["is_cut_off"] == 0) | now.is_newly_ordered)
            units["since"][is_new], units["slow_since"][is_new], units["is_reported"][is_new] = now.time, np.nan, False
            is_slow = (now.paces < SLOW_PACE) | now.is_crowded
            units["slow_since"] = np.where(is_slow, np.fmin(units["slow_since"], now.time), np.nan)
            units["is_cut_off"] = is_cut_off
            is_due = given.is_last | now.are_in_state(State.FAILED)
            is_due |= now.time - units["slow_since"] >= self._rules["least_patience"]
            self._report(reach, units, np.flatnonzero(is_cut_off & is_due))
            is_reported = is_cut_off & (units["is_reported"] != 0)
            trying = dict.fromkeys(now.ids[is_reported & ~now.is_resting].tolist(), given.before.time)
            self._store.prolong("unreachable", set(now.ids[is_reported].tolist()), now.time, trying)
        self._before = reach if is_cut_off.any() else None

    def _report_ended_orders(self, earlier: Reachability, now: Situation) -> None:
        """Reports the units that were cut off at the previous check, and whose orders have ended since."""
        before = earlier.now
        rows = now.frame.rows_of(before.ids)
        has_ended = np.append(np.isnan(now.goals[:, 0]), False)[rows] & ~np.isnan(before.goals[:, 0])
        is_replaced = np.append(now.is_newly_ordered, True)[rows]
        with self._memory.of(before.ids) as units:
            has_rested = before.time - units["slow_since"] >= _SHORTEST_REST
            is_due = (units["is_cut_off"] != 0) & (has_ended | (is_replaced & has_rested))
            self._report(earlier, units, np.flatnonzero(is_due))

    def _report(self, reach: Reachability, units: Table[_CutOff], rows: Array) -> None:
        now = reach.now
        for row in rows[units["is_reported"][rows] == 0].tolist():
            unit, (cause, phrase) = int(now.ids[row]), reach.why(row)
            text = f"{now.bodies.timeline.label(unit)} {phrase}"
            finding = now.finding("unreachable", float(units[row].since), row, text, cause)
            finding = replace(finding, stage=Stage.PARTIAL_PATH.value if reach.has_partial_path[row] else "")
            self._store.report(finding, now.time, key=tuple((now.goals[row] / now.surface.scale).round().tolist()))
        units["is_reported"][rows] = True
