"""All the detectors at once, for a timeline that keeps its searches."""

from pathviz.analysis.detection import Detection
from pathviz.analysis.search_findings import BUDGET, SearchAuditor
from pathviz.errors import quoted
from pathviz.formats.rules import Rules
from pathviz.timeline.findings import Finding
from pathviz.timeline.frames import Frame
from pathviz.timeline.timeline import Timeline

_NO_GOALS = "No unit has a goal, so only overlap, in_wall, teleport and oscillation on one spot can be told."
_NEED_GOALS = ("stuck", "deadlock", "detour", "gave_up")
_NO_MAP = "There is no map, so in_wall is only of buildings, and a detour cannot be told."


class Inquest:
    def __init__(self, timeline: Timeline, rules: Rules, budget: float = BUDGET) -> None:
        """The budget is for auditing searches."""
        self._timeline, self._rules, self._detector = timeline, rules, Detection(timeline, rules)
        self._auditor = SearchAuditor(timeline, self._detector.register, budget)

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
        return untold | dict.fromkeys(() if self._detector.has_seen_goals else _NEED_GOALS, _NO_GOALS)

    def result(self, is_over: bool = True) -> tuple[list[Finding], list[str]]:
        """The findings, and notes on what was not looked for."""
        detector, timeline, audited = self._detector, self._timeline, self._auditor.audited
        findings, searches = detector.finish() if is_over else detector.findings, len(timeline.searches)
        spared = len({unit for _, unit in detector.register.suppressed})
        notes = [_NO_GOALS] * (not detector.has_seen_goals) + [_NO_MAP] * (timeline.last.ground is None)
        notes += [f"{audited:,} of its {searches:,} searches were audited."] * (is_over and 0 < audited < searches)
        notes += [f"Units with findings that the rules suppressed: {spared:,}."] * bool(spared)
        named = {kind for rule in self._rules.suppressions for kind in rule.types}
        absent = named and sorted(named - {info.type for info in timeline.roster[:]})
        notes += [f"The rules name the type {quoted(kind)}, which no unit here has." for kind in absent]
        return findings, notes + [f"There are more findings than these {len(findings):,}."] * detector.register.is_full
