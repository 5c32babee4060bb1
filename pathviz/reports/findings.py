"""Analysing a whole file."""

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
    """What reports are made from."""

    name: str
    findings: list[dict[str, Any]]
    kinds: tuple[str, ...]  # that were looked for
    notes: list[str]  # on what was not
    untold: Mapping[str, str]  # the kinds that could not be, and why
    suppressed: Mapping[str, str]  # the kinds of which the rules hid some, each with a sentence that says so


def find_faults(timeline: Timeline, rules: Rules) -> tuple[list[Finding], list[str]]:
    """The findings, and notes on what could not be looked for."""
    return analyzed(timeline, rules).result()


def analyzed(timeline: Timeline, rules: Rules, report: Callable[[float], None] = lambda time: None) -> Analyzer:
    inquest = Analyzer(timeline, rules)
    for frame in timeline:
        inquest.observe(frame)
        report(frame.time)
    return inquest


def report_of(name: str, timeline: Timeline, inquest: Analyzer) -> tuple[FindingsReport, list[Finding]]:
    findings, notes = inquest.result()
    kinds = KINDS + SEARCH_KINDS if inquest.has_audited else KINDS
    as_json = [_as_json(timeline, one) for one in findings]
    return FindingsReport(name, as_json, kinds, notes, inquest.untold, inquest.suppressed), findings


def _as_json(timeline: Timeline, finding: Finding) -> dict[str, Any]:
    facts: dict[str, Any] = {
        "kind": finding.kind,
        "time": round(finding.time, 6),
        "at": [round(part, 3) for part in finding.at],
    }
    facts |= {"units": [plain_id(timeline.roster[unit].name) for unit in finding.units]}
    facts |= {"end": round(finding.end, 6), "text": printable(finding.text), "cause": finding.cause}
    place = {} if finding.search == NONE else {"search": finding.search, "event": finding.event}
    facts |= (
        {} if timeline.space.is_ours else {"world": [float(f"{v:.7g}") for v in timeline.space.to_world(*finding.at)]}
    )
    return {**facts, "inferred": finding.is_inferred, **place}
