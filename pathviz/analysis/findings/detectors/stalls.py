"""The detector for units that make no progress: stuck, deadlock, oscillation on one spot, and repath_storm.

A unit's *anchor* is where it last made progress. A unit in a queue may stand still for long with nothing wrong, so it
also inherits the progress of the units that it waits for, directly or through others. It is stuck when that *queue
progress* is older than its *patience*, the time that the rules allow it to wait.

    a -> b -> c -> d (moving)          a -> b <-> c <- d
    all inherit d's progress           a deadlock of b and c, with a and d caught in it

A unit is *barred* if its queue ends at a unit that need not make way, such as an enemy or one that holds its position.
A barred unit may wait longer.
"""

import numpy as np

from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.findings.detectors.detector import Detector, DetectorInput
from pathviz.analysis.findings.jams import describe_jam
from pathviz.analysis.findings.store import FindingStore
from pathviz.analysis.findings.unit_memory import UnitMemory
from pathviz.analysis.ground.surface import separations
from pathviz.analysis.units.situation import SLOW_PACE, Situation
from pathviz.formats.rules import Rules
from pathviz.records import Array, Floats, Ints, Mask, Record, Table
from pathviz.timeline.findings import Finding
from pathviz.timeline.frames import State
from pathviz.timeline.timeline import REFERENCE_ENGINE, SOFT
from pathviz.world.graphs import components, in_cycles, spread

# Any of these distances, in radii, is progress.
_PROGRESS = 3  # from the anchor, for a unit that has not been slow
_SLOW_PROGRESS, _CROWDED_PROGRESS = 8, 24  # from the anchor, for a unit that has been slow
_GOAL_PROGRESS = 1  # nearer to the goal than ever before

_INHERITED_GAIN = 5  # radii to gain before the queue inherits it; in a large jam, someone always gains a little
_FREE = 0.8  # of its top speed, above which a unit walks freely
_STILL = 0.02  # of its top speed, below which a unit stands still
_IN_RANGE = 1.5  # times its patience that a barred unit may wait within its range, where it need pass nobody
_OSCILLATION = 8  # radii of movement on one spot that are an oscillation
_BLAME_SECONDS = 3  # for which the same units stay the first choice, so that the text does not flicker
_BARRED_SEARCH_RATE = 2  # searches a second that a barred or cut-off unit may make, to see whether a way has opened


class _UnitProgress(Record):
    is_known: int
    x: float  # its anchor
    y: float
    z: float
    advanced_at: float  # when it last made progress itself
    best_distance: float  # the nearest that it has been to its goal since it was held up; NaN if it has not been
    queue_advanced_at: float  # when it, or a unit that it waits for, last made progress
    gained: float  # its small gains on the goal since it last passed progress on
    passed_on_at: float  # the time of progress that the units behind it inherit
    crowded_at: float  # when it was last held up in a crowd
    set_off_at: float  # when it last had nowhere to go
    slow_at: float  # when it was last slow
    moved_at: float
    is_barred: int
    motion: float  # `Body.motion` at the previous check
    oscillation: float  # its movement on this spot, beyond what the rule fidget allows
    oscillates_since: float
    searches: float  # its repaths since its queue last made progress
    searches_since: float
    blamed_until: float  # it was at fault in a jam, and is the first to be blamed until this time


def patience_of(now: Situation, rules: Rules) -> Floats:
    """Returns the seconds for which each unit may make no progress."""
    return np.asarray(np.maximum(rules["patience"] * 2 * now.radii / now.speeds, rules["least_patience"]))


def _stalled_at(progress: Table[_UnitProgress]) -> Floats:
    """Returns when each unit last made progress itself, or set off if that was later."""
    return np.asarray(np.maximum(progress["advanced_at"], progress["set_off_at"]))


def _may_shuffle(now: Situation) -> Mask:
    """True for the units that another engine has at work, or at rest where others push them about by design."""
    if now.bodies.timeline.engine == REFERENCE_ENGINE:
        return np.zeros(len(now.ids), bool)
    is_pushed = now.are_in_state(State.IDLE, State.HOLDING) & (now.bodies.collision.value == SOFT)
    return np.asarray(now.are_in_state(State.WORKING) | is_pushed)


def _queue_ahead(row: int, edges: Ints, is_waiting: Mask) -> list[int]:
    """Returns the waiting units ahead of one, up to the head of its queue. A queue that is a cycle has no head."""
    surest, queue = dict(edges[::-1].tolist()), {row: None}
    while is_waiting[row := surest[row]]:
        if row in queue:
            return []
        queue[row] = None
    return [*queue][1:]


class Stalls(Detector):
    def __init__(self, bodies: Bodies, store: FindingStore, rules: Rules) -> None:
        super().__init__(bodies, store, rules)
        self._memory = UnitMemory(_UnitProgress)

    def reset_after_gap(self) -> None:
        self._memory.table["is_known"] = False

    def check(self, given: DetectorInput) -> None:
        with self._memory.of(given.now.ids) as progress:
            self._check(given, progress)

    def _check(self, given: DetectorInput, progress: Table[_UnitProgress]) -> None:
        now, seconds, is_last, rules = given.now, given.seconds, given.is_last, self._rules
        patience = patience_of(now, rules)
        queue_advanced_before = progress["queue_advanced_at"].copy()
        self._note_progress(now, progress, patience, seconds)
        self._note_oscillation(now, progress, seconds)
        edges, is_inferred = self._pass_on_progress(now, progress, patience)
        is_barred = (progress["is_barred"] != 0) & (not is_last)
        # A small gain may be noticed long after the unit last moved, so the wait is dated from the movement.
        advanced_at, queue_advanced_at = progress["advanced_at"], progress["queue_advanced_at"]
        was_noticed_late = (queue_advanced_at == advanced_at) & (progress["moved_at"] < queue_advanced_at)
        since = np.where(was_noticed_late, np.maximum(progress["moved_at"], progress["set_off_at"]), queue_advanced_at)
        waited = now.time - np.where(is_last | now.is_moving_in_range, since, queue_advanced_at)
        longest = np.minimum(rules["barred_seconds"], np.where(now.is_moving_in_range, _IN_RANGE * patience, np.inf))
        is_out_of_patience = waited > np.maximum(patience, longest * is_barred)
        stalled_at = _stalled_at(progress)
        # A unit that only passed ahead is no queue, if the one that waited for it has not moved since.
        stopped_at = np.maximum(progress["moved_at"], progress["set_off_at"])
        since = np.where(since - stopped_at <= patience + 1, np.minimum(since, stopped_at), since)
        began = np.where(is_out_of_patience, since, stalled_at)
        has_starved = now.time - stalled_at > patience * rules["starvation"]  # although its queue advances
        is_stuck = now.is_going & (is_out_of_patience | has_starved) & (progress["set_off_at"] < now.time)
        is_stuck &= ~now.is_cut_off  # `Unreachable` reports those
        is_halted = now.is_going & (now.paces < SLOW_PACE) & ~now.is_crowded & ~is_stuck
        now.bodies.halted = now.ids[is_halted & (seconds > 0)]
        is_oscillating = progress["oscillation"] > _OSCILLATION * now.radii
        is_oscillating &= now.time - progress["oscillates_since"] > patience / 2
        is_oscillating &= ~_may_shuffle(now)
        # A unit that oscillates in a crowd, or behind standing units, is part of their queue or jam.
        is_behind = spread((now.paces < SLOW_PACE) & ~is_oscillating, edges) & now.is_going
        is_behind |= now.is_going & (now.time - progress["crowded_at"] < patience)
        self._report_oscillations(now, progress, is_oscillating & ~is_behind)
        is_jammed = is_stuck & (is_behind | ~is_oscillating)
        self._report_jams(now, progress, began, is_jammed, edges, is_inferred, is_out_of_patience)
        self._count_searches(now, progress, given.searches, (queue_advanced_at > queue_advanced_before) & now.is_going)

    def _note_progress(self, now: Situation, progress: Table[_UnitProgress], patience: Floats, seconds: float) -> None:
        anchors, is_new = np.column_stack([progress[axis] for axis in "xyz"]), progress["is_known"] == 0
        moved = separations(now.points, anchors) / now.radii
        is_overdue = now.is_going & (now.time - progress["advanced_at"] > patience / 3)
        progress["best_distance"][is_new | now.is_newly_ordered | ~now.is_going] = np.nan
        # Units in a stalled crowd are shoved about, so there only a new best distance is progress.
        is_struggling = is_overdue | (~np.isnan(progress["best_distance"]) & now.is_crowded)
        needed = np.where(is_struggling, np.where(now.is_crowded, _CROWDED_PROGRESS, _SLOW_PROGRESS), _PROGRESS)
        advanced = is_new | (moved > needed)
        # A unit that walks freely and is sent another way is obeying orders, even if it stays near one spot.
        walked = now.bodies.table["motion"][now.ids] - progress["motion"]
        advanced |= now.is_redirected & (walked > _FREE * now.speeds * seconds) & ~now.is_crowded
        progress["best_distance"][advanced & is_struggling] = np.nan
        has_moved_far = advanced.copy()
        if len(rows := np.flatnonzero(is_struggling & ~advanced & (moved > _GOAL_PROGRESS))):
            best = progress["best_distance"]
            unknown = rows[np.isnan(best[rows])]
            best[unknown] = now.distances(unknown, anchors[unknown])
            distances = now.distances(rows)
            advanced[rows] = is_new_best = distances < best[rows] - _GOAL_PROGRESS * now.radii[rows]
            progress["gained"][rows[is_new_best]] += best[rows[is_new_best]] - distances[is_new_best]
            best[rows[is_new_best]] = np.where(now.paces[rows] > _FREE, np.nan, distances)[is_new_best]
        passes_on = has_moved_far | (progress["gained"] > _INHERITED_GAIN * now.radii)
        progress["passed_on_at"][passes_on], progress["gained"][passes_on] = now.time, 0
        now.is_held_up = is_overdue & now.is_crowded & ~advanced
        progress["crowded_at"] = np.where(now.is_held_up, now.time, np.where(is_new, -np.inf, progress["crowded_at"]))
        progress["x"][advanced], progress["y"][advanced], progress["z"][advanced] = now.points[advanced].T
        progress["advanced_at"][advanced], progress["is_known"] = now.time, True
        progress["set_off_at"][is_new | ~now.is_going], progress["blamed_until"][is_new] = now.time, -np.inf
        progress["queue_advanced_at"][advanced | ~now.is_going] = now.time
        progress["slow_at"] = np.where(now.paces < SLOW_PACE, now.time, np.where(is_new, -np.inf, progress["slow_at"]))
        progress["moved_at"][is_new | (now.paces > _STILL)] = now.time
        progress["is_barred"] &= ~advanced & now.is_going
        progress["searches"][advanced] = 0

    def _note_oscillation(self, now: Situation, progress: Table[_UnitProgress], seconds: float) -> None:
        advanced, motion = progress["advanced_at"] == now.time, now.bodies.table["motion"][now.ids]
        excess = motion - progress["motion"] - self._rules["fidget"] * now.speeds * seconds
        ceiling = 1.1 * _OSCILLATION * now.radii
        progress["oscillation"] = np.clip(progress["oscillation"] + excess, 0, ceiling) * ~advanced
        if (is_starting := progress["oscillation"] > _OSCILLATION / 2 * now.radii).any():
            # A unit that is pushed about by passing units is excused.
            pairs = np.concatenate([now.neighbours, now.neighbours[:, ::-1]])
            progress["oscillation"][pairs[is_starting[pairs[:, 0]] & advanced[pairs[:, 1]], 0]] = 0
        progress["oscillates_since"][progress["oscillation"] == 0], progress["motion"] = now.time, motion

    def _pass_on_progress(self, now: Situation, progress: Table[_UnitProgress], patience: Floats) -> tuple[Ints, Mask]:
        """Passes progress back along the queues, and returns `Situation.blockers` for the waiting units.

        To save time, it considers only the units that have used half of their patience.
        """
        rows = np.flatnonzero(now.is_going & (now.time - _stalled_at(progress) > patience / 2))
        if not len(rows) or (now.time - progress["queue_advanced_at"][rows] <= patience[rows] / 2).all():
            return np.zeros((0, 2), np.int64), np.zeros(0, bool)
        is_there = now.have_nearly_arrived(rows)
        progress["queue_advanced_at"][rows[is_there]] = progress["set_off_at"][rows[is_there]] = now.time
        now.is_going[rows[is_there]], rows = False, rows[~is_there]
        edges, is_inferred = now.blockers(rows, now.time - progress["slow_at"] < patience / 2)
        progress["passed_on_at"] = spread(progress["passed_on_at"], edges)
        progress["queue_advanced_at"] = np.maximum(progress["queue_advanced_at"], progress["passed_on_at"])
        is_directly_barred = np.zeros(len(progress), bool)
        is_directly_barred[edges[now.need_not_yield(*edges.T), 0]] = True
        # A unit stays barred until it advances, so that it has time to restart when the way opens.
        progress["is_barred"] |= spread(is_directly_barred, edges)
        return edges, is_inferred

    def _report_jams(
        self,
        now: Situation,
        progress: Table[_UnitProgress],
        began: Floats,
        is_stuck: Mask,
        edges: Ints,
        is_inferred: Mask,
        is_out_of_patience: Mask,
    ) -> None:
        if not is_stuck.any():
            return
        inner = edges[is_stuck[edges].all(axis=1)]
        touching = now.neighbours[is_stuck[now.neighbours].all(axis=1)]
        labels = components(len(is_stuck), np.concatenate([inner, touching]))
        is_in_cycle = in_cycles(len(is_stuck), inner[is_out_of_patience[inner].all(axis=1)])
        was_blamed = progress["blamed_until"] > now.time
        is_waiting = now.is_going & (now.paces < SLOW_PACE) & np.isin(np.arange(len(is_stuck)), edges[:, 0])

        def describe(rows: Array, is_standstill: bool, is_preferred: Mask) -> Finding:
            own = np.isin(edges[:, 0], rows)
            return describe_jam(
                now, rows, edges[own], is_inferred[own], is_in_cycle, began, is_standstill, is_preferred
            )

        for label in np.unique(labels[is_stuck]).tolist():
            rows = np.flatnonzero(is_stuck & (labels == label))
            is_standstill = bool(is_out_of_patience[rows].any())
            jam = describe(rows, is_standstill, was_blamed)
            if jam.cause == "traffic":  # the units ahead will run out of patience a little later
                ahead = _queue_ahead(int(now.frame.rows_of(np.array(jam.culprits))[0]), edges, is_waiting)
                if ahead:
                    rows = np.union1d(rows, ahead)
                    jam = describe(rows, is_standstill, np.arange(len(is_stuck)) == ahead[-1])
            blamed = jam.culprits[: 2 if jam.kind == "deadlock" else 1]
            progress["blamed_until"][now.frame.rows_of(np.array(blamed))] = now.time + _BLAME_SECONDS
            self._store.report(jam, now.time, lost_since=now.losses(rows, began[rows]))

    def _report_oscillations(self, now: Situation, progress: Table[_UnitProgress], is_oscillating: Mask) -> None:
        for row in np.flatnonzero(is_oscillating).tolist():
            text = f"{now.bodies.timeline.label(int(now.ids[row]))} goes to and fro on one spot"
            since = float(progress["oscillates_since"][row])
            finding = now.finding("oscillation", since, row, text, "on the spot")
            self._store.report(finding, now.time, lost_since=now.losses([row], [since]))

    def _count_searches(
        self, now: Situation, progress: Table[_UnitProgress], searches: Array, has_queue_advanced: Mask
    ) -> None:
        progress["searches"][has_queue_advanced & (progress["set_off_at"] < now.time)] = 0
        progress["searches_since"][progress["searches"] == 0] = now.time
        progress["searches"] += searches
        is_waiting = progress["searches"] <= _BARRED_SEARCH_RATE * (now.time - progress["searches_since"])
        may_retry = (progress["is_barred"] != 0) | now.is_cut_off
        is_storm = (progress["searches"] >= self._rules["searches"]) & ~(is_waiting & may_retry)
        is_storm &= (now.is_going | ~is_waiting) & (searches > 0)
        for row in np.flatnonzero(is_storm).tolist():
            unit, since = int(now.ids[row]), float(progress["searches_since"][row])
            text = f"{now.bodies.timeline.label(unit)} searched {progress['searches'][row]:.0f} times"
            if now.paces[row] > SLOW_PACE and now.time - since < _PROGRESS * now.radii[row] / now.speeds[row] + 1:
                text, cause = f"{text} in about a second", "rate"
            else:
                text, cause = f"{text} in {max(now.time - since, 1):.0f} s, and got no nearer", "no progress"
            lost_since = now.losses([row], [since]) if cause == "no progress" else {}
            self._store.report(now.finding("repath_storm", since, row, text, cause), now.time, lost_since=lost_since)
