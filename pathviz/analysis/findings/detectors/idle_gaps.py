"""The detector for idle_gap: units queue at a chokepoint, which lets them through far more slowly than it could.

A unit is *held* while the delay account says that it loses most of its time, and not to its path or the ground. Each
held unit queues for the nearest chokepoint. Those are looked for only once some units are held. `gap_use.py` has the
measure of a gap, which counts only crossings: a gap that nobody gets through is a jam, and `Stalls` reports it.
"""

import numpy as np

from pathviz.analysis.chokepoints.capacity import capacities_of
from pathviz.analysis.chokepoints.crossings import LineSet
from pathviz.analysis.chokepoints.finder import CrossingLine
from pathviz.analysis.chokepoints.history import ChokepointHistory
from pathviz.analysis.delay.causes import Cause
from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.findings.detectors.detector import Detector, DetectorInput
from pathviz.analysis.findings.detectors.stalls import patience_of
from pathviz.analysis.findings.gap_use import GapQueue, GapUse
from pathviz.analysis.findings.store import FindingStore
from pathviz.analysis.findings.unit_memory import UnitMemory
from pathviz.analysis.statistics.unit_size import typical_size
from pathviz.analysis.units.groups import are_joined, standing_room
from pathviz.analysis.units.situation import Situation
from pathviz.formats.rules import Rules
from pathviz.records import NONE, Floats, Ints, Record, Table
from pathviz.timeline.findings import Finding
from pathviz.world.ground import Domain, Ground
from pathviz.world.mesh.navmesh import Navmesh

_HOLDING_UP = [Cause.QUEUEING, Cause.GIVING_WAY, Cause.TURNING, Cause.DODGING, Cause.NO_VISIBLE_REASON]
_HELD, _FREED = 0.6, 0.4  # the share of its time that a unit loses, at which it becomes held and is free again
_SMOOTHING = 1.0  # seconds over which that share is a mean
_NEW_QUEUE, _LEAST_QUEUE = 4, 2  # the units that begin a queue, and that keep it going
_QUEUE_PAUSE = 0.35  # of its units' patience, for which a queue may move up without ending
_LEAST_WAIT = 0.25  # of its patience. A unit that lost less was only jostled
_REPORT_SECONDS = 2.0
_FIRST_ALLOWANCE, _ALLOWANCE_A_SECOND = 20_000, 500  # of `ChokepointHistory.work`
_REACH = 24  # radii from a passage's mouth, within which a held unit queues for it
_EXIT = 8  # radii beyond a passage, within which a slow unit holds up those behind it
_CLEARING = 4  # radii, besides a passage's length, that a unit walks before one from the other side can enter
_NARROW, _WIDE_SHARE = 1.8, 0.6  # a gap for more files than this is expected to pass less of its capacity, down to this
_TOWARDS = 0.5  # the least cosine between a unit's best route and the way to a gap that it queues for
_SLOW = 0.45  # of its top speed


class _Queueing(Record):
    order: int
    lost: float  # by that order, at the previous check
    share: float  # of its time that it has lately been losing
    is_held: int
    held_at: float
    queued: float  # the seconds that it has lost in this queue
    line: int  # the chokepoint for which it last queued, plus 1


class IdleGaps(Detector):
    def __init__(self, bodies: Bodies, store: FindingStore, rules: Rules) -> None:
        super().__init__(bodies, store, rules)
        self._memory = UnitMemory(_Queueing)
        self._history: ChokepointHistory | None = None
        self._searched: tuple[Ground | Navmesh, LineSet] | None = None
        self._queues: dict[int, GapQueue] = {}  # by their lines

    def reset_after_gap(self) -> None:
        self._queues = {}

    def check(self, given: DetectorInput) -> None:
        now = given.now
        if (ground := now.frame.mesh or now.frame.ground) is None or given.seconds == 0:
            return
        with self._memory.of(now.ids) as units:
            patience = patience_of(now, self._rules)
            _note_losses(given, units, patience)
            held = np.flatnonzero((units["is_held"] != 0) & (now.bodies.table["walls"][now.ids] != 0))
            if not self._queues and (units["queued"][held] >= _SMOOTHING).sum() < _NEW_QUEUE:
                return
            lines = self._lines_of(ground, now.time)
            if not len(lines.present):
                return
            self._note_queues(given, units, lines, held, patience)
            if self._queues:
                self._note_hindrances(given, units, lines)
                for number, row in self._note_crossings(given, units, lines, patience).items():
                    self._judge(now, units, number, lines.lines[number], row)

    def _lines_of(self, ground: Ground | Navmesh, time: float) -> LineSet:
        """Returns the chokepoints. They are those of an earlier ground if it changes too often to search each time."""
        timeline = self._bodies.timeline
        history = self._history = self._history or ChokepointHistory(timeline, typical_size(timeline))
        may_search = history.work <= _FIRST_ALLOWANCE + _ALLOWANCE_A_SECOND * (time - timeline.start)
        if self._searched is None or (self._searched[0] is not ground and may_search):
            gaps = [number for number in history.search(ground, time) if not history.lines[number].link]
            self._searched = ground, LineSet(history.lines[:], gaps, ground, history.size.radius)
        return self._searched[1]

    def _note_queues(
        self, given: DetectorInput, units: Table[_Queueing], lines: LineSet, held: Ints, patience: Floats
    ) -> None:
        now = given.now
        nearest = lines.nearest(now.points[held], _REACH * now.radii[held])
        for line in np.unique(
            nearest[nearest != NONE]
        ).tolist():  # a unit that is held on its way elsewhere is no queue
            own = np.flatnonzero(nearest == line)
            ways = lines.lines[line].centre - now.places[held[own]]
            nearest[own[(_headings(given, held[own]) * ways).sum(axis=1) < _TOWARDS * np.hypot(*ways.T)]] = NONE
        units["line"][held[nearest != NONE]] = nearest[nearest != NONE] + 1  # one that has just crossed keeps its line
        numbers, counts = np.unique(nearest[nearest != NONE], return_counts=True)
        for line, count in zip(numbers.tolist(), counts.tolist(), strict=True):
            if count >= (_LEAST_QUEUE if line in self._queues else _NEW_QUEUE):
                pause = _QUEUE_PAUSE * float(patience[held[nearest == line]].max())
                self._queues.setdefault(line, GapQueue()).ends_at = now.time + pause
        self._queues = {line: one for line, one in self._queues.items() if one.ends_at >= now.time}

    def _note_hindrances(self, given: DetectorInput, units: Table[_Queueing], lines: LineSet) -> None:
        """Excuses the gaps that are shut, or that have slow units in them, across their mouths or just beyond them."""
        now, delays = given.now, given.delays.units
        paces = np.hypot(*now.velocities.T) / delays["top_speed"][now.ids]
        slow = np.flatnonzero((paces < _SLOW) & (now.bodies.table["walls"][now.ids] != 0))
        nearest = lines.nearest(now.points[slow], _EXIT * now.radii[slow])
        for number, queue in self._queues.items():
            rows, line = slow[nearest == number], lines.lines[number]
            offsets = lines.offsets(np.full(len(rows), number), now.places[rows])
            outside = (np.abs(offsets) - lines.lengths[number] / 2) / now.radii[rows]
            is_beyond = (offsets * queue.direction > 0) & (delays["is_open"][now.ids[rows]] != 0)
            is_beyond &= _headings(given, rows) @ line.forwards * queue.direction > 0
            is_wedged = (outside < 1).sum() > max(1, line.width // (2 * now.radii[rows].max(initial=1e-9)) - 1)
            is_blocked = (outside < -0.5).any() or is_beyond.any() or is_wedged
            if queue.surface != now.surface and len(queued := np.flatnonzero(units["line"] == number + 1)):
                queue.surface, queue.is_shut = now.surface, _is_shut(now, line, int(queued[0]))
            if is_blocked or queue.is_shut:
                queue.excused += given.seconds

    def _note_crossings(
        self, given: DetectorInput, units: Table[_Queueing], lines: LineSet, patience: Floats
    ) -> dict[int, int]:
        """Returns, for each gap that a unit of its queue has just crossed, that unit's row."""
        now, earlier = given.now, given.before.rows_of(given.now.ids)
        walls = now.bodies.table["walls"][now.ids]
        rows = np.flatnonzero((earlier != NONE) & (walls != 0) & (now.paces > 0))
        ends = np.column_stack([now.frame.points, now.points[:, 2]])[rows]
        starts = np.column_stack([given.before.points[earlier[rows]], ends[:, 3]])
        crossings = lines.crossings(starts, ends, units["line"][rows] - 1, walls[rows] & Domain.WATER != 0)
        crossed: dict[int, int] = {}
        for step, number, share, direction in zip(*(column.tolist() for column in crossings), strict=True):
            if (queue := self._queues.get(number)) is None:
                continue
            row, line = int(rows[step]), lines.lines[number]
            radius, speed = float(now.radii[row]), float(given.delays.units[int(now.ids[row])].top_speed)
            has_queued, to_clear = units[row].line == number + 1, ((line.length or 0) + _CLEARING * radius) / speed
            has_queued &= units[row].queued >= _LEAST_WAIT * patience[row]
            needed = 1 / float(capacities_of(line.width, np.array(2 * radius), np.array(speed)))
            queue.add_crossing(now.time - (1 - share) * given.seconds, direction, needed, to_clear, has_queued)
            if has_queued:
                queue.served[int(now.ids[row])], crossed[number] = float(units[row].queued), row
            units[row].line = units[row].is_held = 0
            units[row].queued = units[row].share = 0
        return crossed

    def _judge(self, now: Situation, units: Table[_Queueing], number: int, line: CrossingLine, row: int) -> None:
        queue = self._queues[number]
        if now.time < queue.reported_at + _REPORT_SECONDS:
            return
        use, queue.reported_at = queue.use(float(patience_of(now, self._rules)[row])), now.time
        files = float(capacities_of(line.width, 2 * now.radii[row], 2 * now.radii[row]))
        if use is None or use.share >= self._rules["idle_gap"] * np.clip(_NARROW / files, _WIDE_SHARE, 1):
            queue.idle_since = None
            return
        if queue.idle_since is None:
            queue.idle_since = use.since
        has_queued = units["queued"] > 0
        rows = np.flatnonzero(has_queued)
        rows = rows[are_joined(now, rows, np.flatnonzero(units["line"] == number + 1), has_queued)]
        lost = queue.served | dict(zip(now.ids[rows].tolist(), units["queued"][rows].tolist(), strict=True))
        lost = {unit: min(seconds, now.time - queue.idle_since) for unit, seconds in lost.items()}
        text, named = _describe(now, line, use), tuple(sorted(lost, key=lambda unit: -lost[unit]))
        finding = Finding("idle_gap", queue.idle_since, line.centre, named, text, is_inferred=True, height=line.height)
        self._store.add_reason(finding, "they queue at a gap that stands mostly empty", now.time)
        self._store.report_bad_movement(finding, now.time, lost, number)
        queue.served = {}


def _note_losses(given: DetectorInput, units: Table[_Queueing], patience: Floats) -> None:
    now, delays = given.now, given.delays.units
    orders, lost = delays["order"][now.ids], given.delays.lost[now.ids[:, None], _HOLDING_UP].sum(axis=1)
    more = np.clip(lost - units["lost"] * (orders == units["order"]), 0, given.seconds)
    units["order"], units["lost"] = orders, lost
    units["share"] += (more / given.seconds - units["share"]) * min(given.seconds / _SMOOTHING, 1)
    is_held = (units["share"] > np.where(units["is_held"], _FREED, _HELD)) & (delays["is_open"][now.ids] != 0)
    units["is_held"], units["held_at"][is_held] = is_held, now.time
    is_queueing = now.time - units["held_at"] <= patience
    is_queueing &= (delays["is_open"][now.ids] != 0) & (units["held_at"] > 0)
    units["queued"] = (units["queued"] + more) * is_queueing
    units["line"] *= is_queueing


def _headings(given: DetectorInput, rows: Ints) -> Floats:
    """Returns the directions of some units' best routes."""
    return np.column_stack([given.delays.units[f"heading_{axis}"][given.now.ids[rows]] for axis in "xy"])


def _is_shut(now: Situation, line: CrossingLine, row: int) -> bool:
    """True if the middle of a gap has been built on, or is a gate that a unit may not pass."""
    room = standing_room(now, row, np.zeros(len(now.ids), bool))
    return not room.at(line.points(3)[1:2])[1][0]


def _describe(now: Situation, line: CrossingLine, use: GapUse) -> str:
    width = now.bodies.timeline.space.length(line.width, 1)
    return (
        f"Units queue at a gap {width} wide that stands mostly empty: one goes through every {use.headway:.1f} s, and "
        f"there is room for one every {use.needed:.2f} s. See what the head of the queue waits for"
    )
