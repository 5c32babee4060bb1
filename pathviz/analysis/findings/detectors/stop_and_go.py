"""The detector for units that halt and set off again, over and over, with nothing in their way: stop_and_go.

`pace_cycles.py` counts the halts, and the delay account tells which of them another unit explains. A unit behind one
that stops and goes is named with it.
"""

from dataclasses import replace

import numpy as np

from pathviz.analysis.delay.meter import DelayMeter
from pathviz.analysis.findings.assumptions import is_speed_assumed
from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.findings.detectors.detector import Detector, DetectorInput
from pathviz.analysis.findings.detectors.pace_cycles import SAMPLE_SECONDS, Cycles, follow_cycles, note_events
from pathviz.analysis.findings.detectors.walking import has_grown, heads_of, rows_near, speed_text
from pathviz.analysis.findings.store import FindingStore
from pathviz.analysis.units.situation import Situation
from pathviz.errors import quoted
from pathviz.formats.rules import Rules
from pathviz.records import NONE, Floats, Table, extended
from pathviz.timeline.frames import Frame

_HINDERED = 1 / 3  # of a unit's halts; if others were in its way at more, they are not its own doing
_MOSTLY = 0.75  # of its halts, which must come with an order or a search for those to be the cause
_QUEUE_RADII = 16  # how far ahead of a unit the next one in a queue may be
_MOST_TESTS = 8  # for such a queue, in one check
_AHEAD = 0.85  # the least cosine at which that one is ahead
_CATCHABLE = 0.9  # of a chaser's speed; a faster target would get away whatever the chaser did


class StopAndGo(Detector):
    def __init__(self, bodies: Bodies, store: FindingStore, rules: Rules) -> None:
        super().__init__(bodies, store, rules)
        self._cycles, self._sampled_at = Cycles.table(0), -np.inf
        self._delays: DelayMeter | None = None

    def observe(self, frame: Frame) -> None:
        if (more := len(self._bodies.timeline.roster) - len(self._cycles)) > 0:
            self._cycles = extended(self._cycles, more + len(self._cycles) // 2)
        if len(frame.events) or self._delays is None:
            note_events(self._cycles, np.require(frame.events, requirements=("C", "W")))
        if frame.time >= self._sampled_at + SAMPLE_SECONDS:
            self._sample(frame)

    def _sample(self, frame: Frame) -> None:
        if self._delays is not None:
            self._sampled_at = frame.time
            follow_cycles(self._cycles, self._delays.units, self._bodies.prepare(frame), frame.time)

    def reset_after_gap(self) -> None:
        self._cycles["is_followed"] = self._cycles["halts"] = 0

    def check(self, given: DetectorInput) -> None:
        now, is_first, self._delays = given.now, self._delays is None, given.delays
        if is_first:
            self._sample(now.frame)
        if not (self._cycles["halts"] > 1).any():
            return
        self._find_loose_queues(now)
        if not len(rows := np.flatnonzero(self._cycles["halts"][now.ids] >= self._rules["halts"])):
            return
        cycles = self._cycles[now.ids[rows]]
        lost = cycles["seconds"] - cycles["walked"] / cycles["speed"]
        is_costly = (lost >= self._rules["lost_seconds"]) & (lost >= self._rules["lost_share"] * cycles["seconds"])
        is_assumed = given.delays.units["is_speed_assumed"][now.ids[rows]] != 0  # then its peaks may be jitter
        speeds = np.where(is_assumed, cycles["walked"] / cycles["walking_seconds"], cycles["speed"])
        is_costly &= cycles["target_walked"] < _CATCHABLE * speeds * (now.time - cycles["since"])
        is_costly &= (cycles["tested_halts"] > 0) | (cycles["hindered_halts"] > _HINDERED * cycles["halts"])
        rows, cycles, lost = rows[is_costly], cycles[is_costly], lost[is_costly]
        is_hindered = cycles["hindered_halts"] > _HINDERED * cycles["halts"]
        heads = heads_of(now, rows[is_hindered], now.frame.rows_of(cycles["other"][is_hindered]))
        is_due = has_grown(lost, cycles["lost_when_reported"])
        for row in np.intersect1d(heads[rows[is_due]], rows[~is_hindered]).tolist():
            file = np.flatnonzero(heads[rows] == row)
            file = file[np.argsort(rows[file] != row, kind="stable")]
            self._cycles["lost_when_reported"][now.ids[rows[file]]] = lost[file]
            self._report(now, row, cycles[file], now.ids[rows[file]].tolist(), lost[file])

    def _find_loose_queues(self, now: Situation) -> None:
        """Counts halts as hindered if a unit ahead is as slow. A queue may have longer gaps than the account allows."""
        halts, hindered, tested = (self._cycles[name][now.ids] for name in ("halts", "hindered_halts", "tested_halts"))
        rows = np.flatnonzero((halts >= np.maximum(1.5 * tested, 2)) & (hindered <= _HINDERED * halts))
        for row in rows[np.argsort(tested[rows], kind="stable")[:_MOST_TESTS]].tolist():
            own, near = self._cycles[now.ids[row]], rows_near(now, row, _QUEUE_RADII * now.radii[row])
            if now.is_chasing[row]:
                near = near[now.units["target"][near] == now.units[row].target]
            offsets, way = now.places[near] - now.places[row], np.array([own.way_x, own.way_y])
            means = np.column_stack([self._cycles[name][now.ids[near]] for name in ("mean_x", "mean_y")])
            is_in_way, gaps = means @ way < 2 * own.walked / own.seconds, np.hypot(*offsets.T)
            if 2 * own.unseen_halts > own.halts:  # it may be slow on purpose, with its whole group
                is_in_way &= now.is_going[near]
            else:
                is_in_way &= offsets @ way > _AHEAD * gaps
            own.tested_halts = own.halts
            if is_in_way.any():
                own.hindered_halts, own.other = own.halts, now.ids[near[is_in_way][gaps[is_in_way].argmin()]]

    def _report(self, now: Situation, row: int, file: Table[Cycles], units: list[int], lost: Floats) -> None:
        own, timeline, target = file[0], now.bodies.timeline, int(now.units[row].target)
        if own.ordered_halts >= _MOSTLY * own.halts:
            cause, what = "orders", "halts at each new order"
            advice = "Let it walk on along its old path until the new one is ready"
        elif own.searched_halts >= _MOSTLY * own.halts:
            cause, what = "searches", "halts at each search"
            advice = "Let it walk on along its old path until the new one is ready"
        elif target != NONE:
            cause, what = "chase", "stops and starts"
            advice = "See whether it stops where its target was, and how often it gets a new path"
        else:
            cause, what = "nothing", "stops and starts with nothing in its way"
            advice = "See what ends its movement each time, such as a waypoint or a new path"
        if target != NONE:
            what += f", and does not get within range of {timeline.label(target)}"
        if own.why != NONE:
            advice += f". Its engine says {quoted(timeline.text(own.why))}"
        top = own.speed if is_speed_assumed(timeline, now.units[row]) else now.speeds[row]
        speeds = speed_text(timeline.space, own.walked / own.seconds, top)
        cost = f"{own.halts} halts in {own.seconds:.0f} s cost it {lost[0]:.0f} s, and it makes {speeds}"
        text = f"{timeline.label(units[0])} {what}: {cost}. {advice}"
        finding = now.finding("stop_and_go", own.since, row, text, cause, bool(2 * own.unseen_halts > own.halts))
        losses = dict(zip(units, np.minimum(lost, now.time - own.since).tolist(), strict=True))
        self._store.report_bad_movement(replace(finding, units=tuple(units)), now.time, losses, (cause, target))
