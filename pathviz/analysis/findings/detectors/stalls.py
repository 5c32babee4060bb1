"""The detectors for units that get nowhere: stuck, deadlock, oscillation on one spot, and repath_storm.

A unit's *anchor* is where it last made progress. Its *hope* is the last time that it did, or that anyone did whom it
waits for, directly or down a queue. So the whole of a queue that advances has hope, and none of a jam has.

    a -> b -> c -> d (moving)          a -> b <-> c <- d
    all have d's hope                  a deadlock of b and c, with a and d in it
"""

import numpy as np

from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.findings.detectors.detector import Detector, DetectorInput
from pathviz.analysis.findings.jams import describe_jam
from pathviz.analysis.findings.store import FindingStore
from pathviz.analysis.findings.unit_memory import UnitMemory
from pathviz.analysis.graphs import components, in_cycles, spread
from pathviz.analysis.units.situation import HELD, Situation
from pathviz.formats.rules import Rules
from pathviz.records import Array, Floats, Ints, Mask, Record, Table
from pathviz.timeline.findings import Finding

_STRIDE, _GAIN = 3, 1  # radii that are progress: gone briskly, or gained on the goal
_AWAY, _AWAY_IN_A_CROWD = 8, 24  # or gone at all
_LEAD = 5  # radii gained, for others to take hope: in a large jam, someone is always gaining a little
_FREE = 0.8  # of its top speed
_STILL = 0.02
_FIDGET = 8  # radii
_BARRED_SEARCH_RATE = 2  # a second, for one that is rightly looking for a way to open


class _Watch(Record):
    is_known: int
    x: float  # its anchor
    y: float
    anchored_at: float
    best: float  # the nearest that it has been to its goal since it was held up; NaN if it has not been
    hope: float
    gained: float  # by inches, since it last gave others hope
    shared_hope: float  # what it passes on
    jostled_at: float
    set_off_at: float
    held_at: float
    moved_at: float
    is_barred: int
    fuss: float  # its body's, at the last look
    fidget: float  # what it has walked on this spot, beyond its allowance
    fidgets_since: float
    searches: float  # since it last had hope
    searches_since: float


class Stalls(Detector):
    def __init__(self, bodies: Bodies, register: FindingStore, rules: Rules) -> None:
        super().__init__(bodies, register, rules)
        self._memory = UnitMemory(_Watch)

    def forget(self) -> None:
        self._memory.table["is_known"] = False

    def look(self, look: DetectorInput) -> None:
        with self._memory.of(look.now.ids) as watch:
            self._look(look.now, watch, look.seconds, look.searches, look.is_last)

    def _look(self, now: Situation, watch: Table[_Watch], seconds: float, searches: Array, is_last: bool) -> None:
        rules = self._rules
        patience = np.maximum(rules["patience"] * 2 * now.radii / now.speeds, rules["least_patience"])
        had_hope = watch["hope"].copy()
        self._note_progress(now, watch, patience, seconds)
        self._note_fidgeting(now, watch, seconds)
        edges, is_inferred = self._pass_on_hope(now, watch, patience)
        is_barred = (watch["is_barred"] != 0) & (not is_last)
        # Its last inch may be noticed long after it was gained.
        is_late = (watch["hope"] == watch["anchored_at"]) & (watch["moved_at"] < watch["hope"])
        since = np.where(is_late, np.maximum(watch["moved_at"], watch["set_off_at"]), watch["hope"])
        waited = now.time - (since if is_last else watch["hope"])
        has_waited = waited > np.maximum(patience, rules["barred_seconds"] * is_barred)
        began = np.where(has_waited, since, np.maximum(watch["anchored_at"], watch["set_off_at"]))
        has_starved = now.time - np.maximum(watch["anchored_at"], watch["set_off_at"]) > patience * rules["starvation"]
        is_stuck = now.is_going & (has_waited | has_starved) & (watch["set_off_at"] < now.time)
        is_restless = (watch["fidget"] > _FIDGET * now.radii) & (now.time - watch["fidgets_since"] > patience / 2)
        # One that fidgets in a crowd, or behind others who stand, is part of their queue, or of their jam.
        is_behind = spread((now.paces < HELD) & ~is_restless, edges) & now.is_going
        is_behind |= now.is_going & (now.time - watch["jostled_at"] < patience)
        self._report_restless(now, watch, is_restless & ~is_behind)
        self._report_jams(now, began, is_stuck & (is_behind | ~is_restless), edges, is_inferred, has_waited)
        self._count_searches(now, watch, searches, (watch["hope"] > had_hope) & now.is_going)

    def _note_progress(self, now: Situation, watch: Table[_Watch], patience: Floats, seconds: float) -> None:
        anchors, is_new = np.column_stack([watch["x"], watch["y"]]), watch["is_known"] == 0
        moved = np.hypot(*(now.places - anchors).T) / now.radii
        is_lingering = now.is_going & (now.time - watch["anchored_at"] > patience / 3)
        watch["best"][is_new | now.is_newly_ordered | ~now.is_going] = np.nan
        # A crowd that is getting nowhere churns, so there only a new record is progress.
        is_tried = is_lingering | (~np.isnan(watch["best"]) & now.is_crowded)
        advanced = is_new | (moved > np.where(is_tried, np.where(now.is_crowded, _AWAY_IN_A_CROWD, _AWAY), _STRIDE))
        # One that walks freely and is sent another way is doing as it is told, even if it stays near one spot.
        walked = now.bodies.table["fuss"][now.ids] - watch["fuss"]
        advanced |= now.is_redirected & (walked > _FREE * now.speeds * seconds) & ~now.is_crowded
        watch["best"][advanced & is_tried] = np.nan
        has_strode = advanced.copy()
        if len(rows := np.flatnonzero(is_tried & ~advanced & (moved > _GAIN))):
            unknown = rows[np.isnan(watch["best"][rows])]
            watch["best"][unknown], distances = now.distances(unknown, anchors[unknown]), now.distances(rows)
            advanced[rows] = is_record = distances < watch["best"][rows] - _GAIN * now.radii[rows]
            watch["gained"][rows[is_record]] += watch["best"][rows[is_record]] - distances[is_record]
            watch["best"][rows[is_record]] = np.where(now.paces[rows] > _FREE, np.nan, distances)[is_record]
        leads = has_strode | (watch["gained"] > _LEAD * now.radii)
        watch["shared_hope"][leads], watch["gained"][leads] = now.time, 0
        now.is_held_up = is_lingering & now.is_crowded & ~advanced
        watch["jostled_at"] = np.where(now.is_held_up, now.time, np.where(is_new, -np.inf, watch["jostled_at"]))
        watch["x"][advanced], watch["y"][advanced] = now.places[advanced].T
        watch["anchored_at"][advanced], watch["is_known"] = now.time, True
        watch["set_off_at"][is_new | ~now.is_going] = now.time
        watch["hope"][advanced | ~now.is_going] = now.time
        watch["held_at"] = np.where(now.paces < HELD, now.time, np.where(is_new, -np.inf, watch["held_at"]))
        watch["moved_at"][is_new | (now.paces > _STILL)] = now.time
        watch["is_barred"] &= ~advanced & now.is_going
        watch["searches"][advanced] = 0

    def _note_fidgeting(self, now: Situation, watch: Table[_Watch], seconds: float) -> None:
        advanced, fuss = watch["anchored_at"] == now.time, now.bodies.table["fuss"][now.ids]
        spare = fuss - watch["fuss"] - self._rules["fidget"] * now.speeds * seconds
        watch["fidget"] = np.clip(watch["fidget"] + spare, 0, 1.1 * _FIDGET * now.radii) * ~advanced
        if (is_fidgeting := watch["fidget"] > _FIDGET / 2 * now.radii).any():  # unless it is jostled by passers-by
            pairs = np.concatenate([now.neighbours, now.neighbours[:, ::-1]])
            watch["fidget"][pairs[is_fidgeting[pairs[:, 0]] & advanced[pairs[:, 1]], 0]] = 0
        watch["fidgets_since"][watch["fidget"] == 0], watch["fuss"] = now.time, fuss

    def _pass_on_hope(self, now: Situation, watch: Table[_Watch], patience: Floats) -> tuple[Ints, Mask]:
        """Only units that are halfway out of patience are looked into. Returns whom they wait for."""
        rows = np.flatnonzero(
            now.is_going & (now.time - np.maximum(watch["anchored_at"], watch["set_off_at"]) > patience / 2)
        )
        if not len(rows) or (now.time - watch["hope"][rows] <= patience[rows] / 2).all():
            return np.zeros((0, 2), np.int64), np.zeros(0, bool)
        is_there = now.are_as_good_as_there(rows)
        watch["hope"][rows[is_there]] = watch["set_off_at"][rows[is_there]] = now.time
        now.is_going[rows[is_there]], rows = False, rows[~is_there]
        edges, is_inferred = now.blockers(rows, now.time - watch["held_at"] < patience / 2)
        watch["shared_hope"] = spread(watch["shared_hope"], edges)
        watch["hope"] = np.maximum(watch["hope"], watch["shared_hope"])
        is_at_bar = np.zeros(len(watch), bool)
        is_at_bar[edges[now.stand_firm(*edges.T), 0]] = True
        watch["is_barred"] |= spread(is_at_bar, edges)  # until it gets on, so that it has time to when the bar lifts
        return edges, is_inferred

    def _report_jams(
        self, now: Situation, began: Floats, is_stuck: Mask, edges: Ints, is_inferred: Mask, has_waited: Mask
    ) -> None:
        if not is_stuck.any():
            return
        inner = edges[is_stuck[edges].all(axis=1)]
        labels = components(
            len(is_stuck), np.concatenate([inner, now.neighbours[is_stuck[now.neighbours].all(axis=1)]])
        )
        is_in_cycle = in_cycles(len(is_stuck), inner[has_waited[inner].all(axis=1)])
        for label in np.unique(labels[is_stuck]).tolist():
            rows = np.flatnonzero(is_stuck & (labels == label))
            is_own = labels[edges[:, 0]] == label
            jam = describe_jam(
                now, rows, edges[is_own], is_inferred[is_own], is_in_cycle, began, bool(has_waited[rows].any())
            )
            self._register.report(jam, now.time)

    def _report_restless(self, now: Situation, watch: Table[_Watch], is_restless: Mask) -> None:
        for row in np.flatnonzero(is_restless).tolist():
            unit, (x, y) = int(now.ids[row]), now.places[row].tolist()
            text = f"{now.bodies.timeline.label(unit)} goes to and fro on one spot"
            finding = Finding("oscillation", float(watch["fidgets_since"][row]), (x, y), (unit,), text, "on the spot")
            self._register.report(finding, now.time)

    def _count_searches(self, now: Situation, watch: Table[_Watch], searches: Array, has_new_hope: Mask) -> None:
        watch["searches"][has_new_hope & (watch["set_off_at"] < now.time)] = 0
        watch["searches_since"][watch["searches"] == 0] = now.time
        watch["searches"] += searches
        is_waiting = watch["searches"] <= _BARRED_SEARCH_RATE * (now.time - watch["searches_since"])
        is_storm = (watch["searches"] >= self._rules["searches"]) & ~(is_waiting & (watch["is_barred"] != 0))
        is_storm &= (now.is_going | ~is_waiting) & (searches > 0)
        for row in np.flatnonzero(is_storm).tolist():
            unit, (x, y), since = int(now.ids[row]), now.places[row].tolist(), float(watch["searches_since"][row])
            text = f"{now.bodies.timeline.label(unit)} searched {watch['searches'][row]:.0f} times"
            if now.paces[row] > _FREE and now.time - since < _STRIDE * now.radii[row] / now.speeds[row] + 1:
                text, cause = f"{text} in about a second", "rate"
            else:
                text, cause = f"{text} in {max(now.time - since, 1):.0f} s, and got no nearer", "no progress"
            self._register.report(Finding("repath_storm", since, (x, y), (unit,), text, cause), now.time)
