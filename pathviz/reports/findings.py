"""Finds the faults of a whole run, and collects them for a report."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from pathviz.analysis.findings.analyzer import Analyzer
from pathviz.errors import printable
from pathviz.formats.rules import Rules
from pathviz.records import NONE
from pathviz.timeline.event_text import plain_id
from pathviz.timeline.findings import KINDS, SEARCH_KINDS, Finding
from pathviz.timeline.timeline import Timeline


@dataclass(frozen=True)
class FindingsReport:
    """The findings of a run or a search, from which the text, JUnit and HTML reports are made."""

    name: str
    findings: list[dict[str, Any]]
    kinds: tuple[str, ...]  # the kinds that were looked for
    notes: list[str]  # sentences on what was not looked for
    unchecked: Mapping[str, str]  # the kinds that could not be looked for, each with the reason
    suppressed: Mapping[str, str]  # the kinds of which the rules hid some findings, each with a sentence that says so


def find_faults(timeline: Timeline, rules: Rules) -> tuple[list[Finding], list[str]]:
    """Returns the findings, and notes on what could not be looked for."""
    return analyze_timeline(timeline, rules).result()


def analyze_timeline(timeline: Timeline, rules: Rules, report: Callable[[float], None] = lambda time: None) -> Analyzer:
    analyzer = Analyzer(timeline, rules)
    for frame in timeline:
        analyzer.observe(frame)
        report(frame.time)
    return analyzer


def report_of(name: str, timeline: Timeline, analyzer: Analyzer) -> tuple[FindingsReport, list[Finding]]:
    findings, notes = analyzer.result()
    kinds = KINDS + SEARCH_KINDS if analyzer.has_audited else KINDS
    as_json = [_as_json(timeline, one) for one in findings]
    return FindingsReport(name, as_json, kinds, notes, analyzer.unchecked, analyzer.suppressed), findings


def _as_json(timeline: Timeline, finding: Finding) -> dict[str, Any]:
    facts: dict[str, Any] = {"kind": finding.kind, "time": round(finding.time, 6)}
    facts |= {"at": [round(part, 3) for part in finding.at]}
    facts |= {"units": [plain_id(timeline.roster[unit].name) for unit in finding.units]}
    facts |= {"end": round(finding.end, 6), "text": printable(finding.text), "cause": finding.cause}
    place = {} if finding.search == NONE else {"search": finding.search, "event": finding.event}
    if not timeline.space.is_ours:
        facts["world"] = [float(f"{part:.7g}") for part in timeline.space.to_world(*finding.at)]
    return {**facts, "inferred": finding.is_inferred, **place}
