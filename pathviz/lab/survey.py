"""Analysing a whole file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from pathviz.analysis.inquest import Inquest
from pathviz.errors import printable
from pathviz.formats.rules import Rules
from pathviz.records import NONE
from pathviz.timeline.findings import KINDS, SEARCH_KINDS, Finding
from pathviz.timeline.timeline import Timeline
from pathviz.timeline.words import plain_id


@dataclass(frozen=True)
class Survey:
    """What reports are made from."""

    name: str
    findings: list[dict[str, Any]]
    kinds: tuple[str, ...]  # that were looked for
    notes: list[str]  # on what was not
    untold: Mapping[str, str]  # the kinds that could not be, and why
    suppressed: Mapping[str, str]  # the kinds of which the rules hid some, each with a sentence that says so


def find_faults(timeline: Timeline, rules: Rules) -> tuple[list[Finding], list[str]]:
    """The findings, and notes on what could not be looked for."""
    return inquest_of(timeline, rules).result()


def inquest_of(timeline: Timeline, rules: Rules, report: Callable[[float], None] = lambda time: None) -> Inquest:
    inquest = Inquest(timeline, rules)
    for frame in timeline:
        inquest.observe(frame)
        report(frame.time)
    return inquest


def survey_of(name: str, timeline: Timeline, inquest: Inquest) -> tuple[Survey, list[Finding]]:
    findings, notes = inquest.result()
    kinds = KINDS + SEARCH_KINDS if inquest.has_audited else KINDS
    as_json = [_as_json(timeline, one) for one in findings]
    return Survey(name, as_json, kinds, notes, inquest.untold, inquest.suppressed), findings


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
