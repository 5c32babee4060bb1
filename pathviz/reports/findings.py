"""Finds the faults of a whole run or of a navmesh, and collects them for a report."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from pathviz.analysis.findings.analyzer import Analyzer
from pathviz.analysis.mesh_faults.finder import MeshVerdict
from pathviz.errors import printable
from pathviz.formats.rules import Rules
from pathviz.records import NONE
from pathviz.timeline.event_text import plain_id
from pathviz.timeline.findings import KINDS, MESH_KINDS, SEARCH_KINDS, Finding, MeshSpot, ranked
from pathviz.timeline.place_text import point_text
from pathviz.timeline.space import Space
from pathviz.timeline.timeline import Timeline
from pathviz.world.mesh.navmesh import Navmesh
from pathviz.world.rect import Point

_MOST_POLYGONS = 100  # that the JSON lists for one place


@dataclass(frozen=True)
class FindingsReport:
    """The findings of a run, a search or a navmesh, from which the text and JUnit reports are made."""

    name: str
    findings: list[dict[str, Any]] = field(default_factory=list)
    kinds: tuple[str, ...] = ()  # the kinds that were looked for
    notes: list[str] = field(default_factory=list)  # sentences on what was not looked for
    unchecked: Mapping[str, str] = field(default_factory=dict)  # the kinds that could not be looked for, with reasons
    suppressed: Mapping[str, str] = field(default_factory=dict)  # a sentence for each kind of which the rules hid some

    def with_mesh_faults(self, timeline: Timeline, verdict: MeshVerdict) -> "FindingsReport":
        return FindingsReport(
            self.name,
            [*self.findings, *(_as_json(timeline, one) for one in verdict.findings)],
            self.kinds + MESH_KINDS,
            self.notes + verdict.notes,
            {**self.unchecked, **verdict.unchecked},
            {**self.suppressed, **verdict.suppressed},
        )


def find_faults(timeline: Timeline, rules: Rules) -> tuple[list[Finding], list[str]]:
    """Returns the findings, with the most harmful first, and notes on what could not be looked for."""
    findings, notes = analyze_timeline(timeline, rules).result()
    return ranked(findings), notes


def analyze_timeline(timeline: Timeline, rules: Rules, report: Callable[[float], None] = lambda time: None) -> Analyzer:
    analyzer = Analyzer(timeline, rules)
    for frame in timeline:
        analyzer.observe(frame)
        report(frame.time)
    return analyzer


def report_of(name: str, timeline: Timeline, analyzer: Analyzer) -> tuple[FindingsReport, list[Finding]]:
    findings, notes = analyzer.result()
    findings = ranked(findings)
    kinds = KINDS + SEARCH_KINDS if analyzer.has_audited else KINDS
    as_json = [_as_json(timeline, one) for one in findings]
    return FindingsReport(name, as_json, kinds, notes, analyzer.unchecked, analyzer.suppressed), findings


def _as_json(timeline: Timeline, finding: Finding) -> dict[str, Any]:
    space, mesh = timeline.space, timeline.at(finding.noticed).mesh
    facts: dict[str, Any] = {"kind": finding.kind, "time": round(finding.time, 6)}
    facts |= _place_as_json(space, mesh, finding.at, finding.height)
    facts |= {"units": [plain_id(timeline.roster[unit].name) for unit in finding.units]}
    facts |= {"end": round(finding.end, 6), "text": printable(finding.full_text), "cause": finding.cause}
    facts["inferred"] = finding.is_inferred
    if finding.assumed:
        facts["assumed"] = list(finding.assumed)
    if finding.search != NONE:
        facts |= {"search": finding.search, "event": finding.event}
    elif not finding.spots:
        facts |= {"harm": round(finding.harm, 1), "widespread": finding.is_widespread}
        facts |= {"stage": finding.stage, "mistake": finding.mistake, "setting": finding.setting}
    if spots := [_spot_as_json(space, mesh, spot) for spot in finding.spots]:
        facts |= {"polygons": spots[0]["polygons"], "count": finding.count, "places": spots}
    return facts


def _spot_as_json(space: Space, mesh: Navmesh | None, spot: MeshSpot) -> dict[str, Any]:
    place = _place_as_json(space, mesh, spot.at, spot.height)
    return place | {"polygons": spot.ids[:_MOST_POLYGONS].tolist(), "text": printable(spot.text)}


def _place_as_json(space: Space, mesh: Navmesh | None, at: Point, height: float) -> dict[str, Any]:
    facts: dict[str, Any] = {"at": [round(part, 3) for part in at]}
    if mesh is not None or not space.is_ours:
        facts["world"] = [float(f"{part:.7g}") for part in space.to_world(*at)]
    if not math.isnan(height):
        facts["height"] = float(f"{space.up_of(height):.7g}")
    if mesh is not None:
        is_plane = mesh.is_flat and space.up_of(height) == 0
        facts["place"] = point_text(space, *at, math.nan if is_plane else height)
    return facts
