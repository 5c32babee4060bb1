"""All the detectors at once, for a timeline that keeps its searches."""

from collections import Counter

from pathviz.analysis.findings.detector_runner import DetectorRunner
from pathviz.analysis.findings.search_auditor import SearchAuditor
from pathviz.errors import counted, quoted
from pathviz.formats.rules import Rules
from pathviz.timeline.findings import SEARCH_KINDS, Finding
from pathviz.timeline.frames import Frame
from pathviz.timeline.timeline import Timeline

_NO_GOALS = "No unit has a goal, so only overlap, in_wall, teleport and oscillation on one spot can be told."
_NEED_GOALS = ("stuck", "deadlock", "detour", "gave_up")
_NO_MAP = "There is no map, so in_wall is only of buildings, and a detour cannot be told."
_NO_MAP_FOR_SEARCHES = "There is no map, so cut corners cannot be told."


class Analyzer:
    def __init__(self, timeline: Timeline, rules: Rules) -> None:
        self._timeline, self._rules, self._detector = timeline, rules, DetectorRunner(timeline, rules)
        self._auditor = SearchAuditor(timeline, self._detector.register)

    def observe(self, frame: Frame) -> None:
        self._detector.observe(frame)
        self._auditor.observe(frame)

    @property
    def has_audited(self) -> bool:
        return self._auditor.audited > 0

    @property
    def untold(self) -> dict[str, str]:
        """The kinds that could not be looked for, and why."""
        untold = {"detour": _NO_MAP} if self._timeline.last.ground is None else {}
        if self._timeline.last.ground is None and self.has_audited:
            untold["corner_cut"] = _NO_MAP_FOR_SEARCHES
        if self._unaudited:
            untold |= dict.fromkeys(SEARCH_KINDS, self._unaudited)
        return untold | dict.fromkeys(() if self._detector.has_seen_goals else _NEED_GOALS, _NO_GOALS)

    @property
    def suppressed(self) -> dict[str, str]:
        """For each kind of finding that the rules suppressed, a sentence that says so."""
        counts = Counter(kind for kind, _ in [*self._detector.register.suppressed])
        return {kind: f"The rules suppressed {kind} for {counted(counts[kind], 'unit')}." for kind in sorted(counts)}

    @property
    def _unaudited(self) -> str:
        """A note on the searches that could not be audited, if some could."""
        searches = len(self._timeline.searches)
        if not 0 < self._auditor.audited < searches:
            return ""
        return f"{searches - self._auditor.audited:,} of its {searches:,} searches have no node events to audit."

    def result(self, is_over: bool = True) -> tuple[list[Finding], list[str]]:
        """The findings, and notes on what was not looked for."""
        detector, timeline = self._detector, self._timeline
        findings = detector.finish() if is_over else detector.findings
        notes = [] if detector.has_seen_goals else [_NO_GOALS]
        if timeline.last.ground is None:
            notes.append(_NO_MAP)
        if is_over and self._unaudited:
            notes.append(self._unaudited)
        notes += self.suppressed.values()
        named = {kind for rule in self._rules.suppressions for kind in rule.types}
        absent = named and sorted(named - {info.type for info in timeline.roster[:]})
        notes += [f"The rules name the type {quoted(kind)}, which no unit here has." for kind in absent]
        if detector.register.is_full:
            notes.append(f"There are more findings than these {len(findings):,}.")
        return findings, notes
