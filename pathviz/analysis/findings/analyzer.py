"""The entry point for finding the faults of a run.

A line of a trace becomes a finding in these steps:

1. `formats/trace/lines.py` parses the line. `events.py` and `units.py` beside it apply the line to the latest known
   state of the map and the units. When the trace's time moves on, `assembly.py` appends that state to the `Timeline`
   as a `Frame`. The reference engine and recordings give the same frames, so the other steps are the same for them.
2. The caller passes each frame, in order, to `Analyzer.observe`. `reports/findings.py` does so for a whole file. The
   window does so in the background, with a `FrameFollower` (see `app/features/findings/feature.py`).
3. `DetectorRunner` passes the frame to each `Detector`. `Teleports`, `InWalls`, `WidenedWalls`, `OffMesh` and
   `Overlaps` test every frame.
   `Unreachable`, `Stalls` and `Journeys` check every half second of the run, and read a `Situation`: the frame
   with each unit's speed, goal and neighbours worked out, and the `Surface` that answers for its tiles or navmesh.
   `SearchAuditor` checks the searches made since the last frame.
4. A detector that sees a fault makes a `Finding` and reports it to the `FindingStore`. Its thresholds come from the
   `Rules`, which the user can set in a rules file. For units that have waited too long, `jams.py` words the finding:
   it is a `deadlock` if they wait for each other in a cycle, and otherwise `stuck`. For another engine's unit,
   `stages/diagnosis.py` then adds the stage that lost its motion, and any mistake in its settings.
5. The store drops what the rules suppress, and merges the reports of one fault. So a jam of 50 units that is reported
   twice a second for a minute is one finding. It adds up the time that the units lose, as the finding's `harm`. What
   another engine does all the time is one finding too: see `widespread.py`. Bad movement is kept apart, in
   `bad_movement.py`, and is listed only where no other fault explains it.
6. `Analyzer.result` returns the store's findings, which a report or the Findings panel ranks by harm.
"""

from collections import Counter

from pathviz.analysis.findings.detector_runner import DetectorRunner
from pathviz.analysis.findings.search_auditor import SearchAuditor
from pathviz.analysis.ground.distance_fields import surface_of
from pathviz.errors import counted, quoted
from pathviz.formats.rules import Rules
from pathviz.timeline.findings import BAD_MOVEMENT_KINDS, SEARCH_KINDS, Finding
from pathviz.timeline.frames import Frame
from pathviz.timeline.timeline import Timeline

_NO_GOALS = "No unit has a goal, so only overlap, in_wall, teleport and oscillation on one spot can be told."
_NEED_GOALS = ("stuck", "deadlock", "detour", "gave_up", "unreachable", *BAD_MOVEMENT_KINDS)
_NEED_MAP = ("detour", "costly_route", "idle_gap")
_NO_MAP = "There is no map, so in_wall is only of buildings, and a detour cannot be told."
_SILENT_HEADER = 'Collision is taken to be hard. If units overlap by design, put "collision": "soft" in the header.'
_CROWD = 6  # units in one overlap, from which it may well be by design
_NO_MAP_FOR_SEARCHES = "There is no map, so cut corners cannot be told."


class Analyzer:
    """Runs the detectors and the search auditor over a timeline, which must keep its searches."""

    def __init__(self, timeline: Timeline, rules: Rules) -> None:
        self._timeline, self._rules = timeline, rules
        self._runner = DetectorRunner(timeline, rules)
        self._auditor = SearchAuditor(timeline, self._runner.store)

    def observe(self, frame: Frame) -> None:
        self._runner.observe(frame)
        self._auditor.observe(frame)

    @property
    def _has_map(self) -> bool:
        return surface_of(self._timeline.last).has_map

    @property
    def has_audited(self) -> bool:
        return self._auditor.audited > 0

    @property
    def unchecked(self) -> dict[str, str]:
        """The kinds of finding that could not be checked for, each with the reason."""
        reasons = {} if self._has_map else dict.fromkeys(_NEED_MAP, _NO_MAP)
        if not self._has_map and self.has_audited:
            reasons["corner_cut"] = _NO_MAP_FOR_SEARCHES
        if self._unaudited_note:
            reasons |= dict.fromkeys(SEARCH_KINDS, self._unaudited_note)
        return reasons | dict.fromkeys(() if self._runner.has_seen_goals else _NEED_GOALS, _NO_GOALS)

    @property
    def suppressed(self) -> dict[str, str]:
        """A note for each kind of finding that the rules suppressed."""
        counts = Counter(kind for kind, _ in [*self._runner.store.suppressed])
        return {kind: f"The rules suppressed {kind} for {counted(counts[kind], 'unit')}." for kind in sorted(counts)}

    @property
    def _unaudited_note(self) -> str:
        """A note on the searches that could not be audited. It is empty if all or none were."""
        searches = len(self._timeline.searches) - self._timeline.searches.oldest
        if not 0 < self._auditor.audited < searches:
            return ""
        return f"{searches - self._auditor.audited:,} of its {searches:,} searches have no node events to audit."

    def result(self, is_over: bool = True) -> tuple[list[Finding], list[str]]:
        """Returns the findings in order of time, and notes. Set `is_over` once the last frame is observed."""
        runner, timeline = self._runner, self._timeline
        findings = runner.finish() if is_over else runner.findings
        notes = [] if runner.has_seen_goals else [_NO_GOALS]
        if not self._has_map:
            notes.append(_NO_MAP)
        if is_over and self._unaudited_note:
            notes.append(self._unaudited_note)
        notes += [*runner.assumptions.notes, *self.suppressed.values()]
        if runner.is_taken_as_hard and any(one.kind == "overlap" and len(one.units) >= _CROWD for one in findings):
            notes.append(_SILENT_HEADER)
        named = {kind for rule in self._rules.suppressions for kind in rule.types}
        absent = named and sorted(named - {info.type for info in timeline.roster[:]})
        notes += [f"The rules name the type {quoted(kind)}, which no unit here has." for kind in absent]
        if runner.store.is_full:
            notes.append(f"There are more findings than these {len(findings):,}.")
        return findings, notes
