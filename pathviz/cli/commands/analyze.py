"""`pathviz analyze`."""

import argparse
import json
import sys
from dataclasses import replace
from pathlib import Path

from PIL import Image

from pathviz import resources
from pathviz.analysis.findings.analyzer import Analyzer
from pathviz.analysis.mesh_faults.finder import LARGEST_RADIUS, find_mesh_faults, has_only_a_mesh
from pathviz.analysis.searches.audit import audit, has_arrived
from pathviz.cli.exit_status import Exit
from pathviz.cli.loading import open_content, play_content
from pathviz.cli.options.outputs import add_force, add_json, checked_options
from pathviz.cli.options.rules import add_rules
from pathviz.cli.options.settings import add_settings, settings_from
from pathviz.cli.options.value_types import positive_number, seconds
from pathviz.cli.progress import ProgressBar
from pathviz.errors import GraphicsError, error_at
from pathviz.formats import file_kinds
from pathviz.formats.files import read_ground
from pathviz.formats.maps.options import NO_OPTIONS
from pathviz.formats.meshes.mesh_file import MeshFile
from pathviz.formats.output import write_bytes
from pathviz.formats.posthoc.as_trace import check_start, posthoc_search_in
from pathviz.formats.rules import Rules, rules_for
from pathviz.formats.trace.trace import Trace
from pathviz.reports import findings_output
from pathviz.reports.findings import FindingsReport, analyze_timeline, report_of
from pathviz.reports.pictures import picture_of_finding
from pathviz.search.grids import tile_grid
from pathviz.sources.opening import kind_of
from pathviz.sources.source import Source
from pathviz.timeline.findings import SEARCH_KINDS, Finding
from pathviz.timeline.nodes import NodeLog
from pathviz.world.ground import Domain, Ground

_MOST_PICTURES = 50
_NO_MAP = "With no --map, cut corners cannot be told, and distances are over the nodes that it saw."
_NO_GOAL = 'With no "destination" or "end" event, and no node whose h is 0, its heuristic and path cannot be judged.'
_NO_END = "It stops before it reaches its goal, so it has no path to judge."


def describe(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a scenario, a recording, a trace, a navmesh, or a Posthoc trace of one search")
    add_rules(parser)
    add("--all-searches", action="store_true", help="audit every search, which is also the default")
    add("--mesh-faults", action="store_true", help="also find the faults of a trace's navmesh")
    help = "also find the gaps of a navmesh that are too narrow for a unit of this radius, in the game's units"
    add("--radius", type=positive_number(1e-6, LARGEST_RADIUS), metavar="R", help=help)
    add("--mesh-time", type=seconds, metavar="T", help="check a trace's navmesh at this time; default: the end")
    add("--map", metavar="F", help="the map of a Posthoc trace")
    add("--junit", type=Path, metavar="F.xml", help="write JUnit XML")
    add("--html", type=Path, metavar="F.html", help="write a report with pictures")
    add_force(parser)
    add_settings(parser)
    add_json(parser)


def execute(arguments: argparse.Namespace) -> Exit:
    path, pictures = resources.find(arguments.file), []
    rules = rules_for(path, arguments.rules)
    settings, ground = settings_from(arguments), None
    if arguments.map is not None:  # then the options for maps are about that file
        ground = read_ground(resources.find(arguments.map), options=settings.map_options)
        settings = replace(settings, map_options=NO_OPTIONS)
    content = open_content(arguments.file, settings)
    junit, html = checked_options(arguments, junit=file_kinds.JUNIT, html=file_kinds.REPORT)
    if (log := posthoc_search_in(content)) is not None and not _asks_for_mesh_faults(arguments):
        report = _audit_search(path, log, ground, rules)
    else:
        if arguments.map or kind_of(content) == "map":
            cause = "--map is only for the trace of one search" if arguments.map else "this is only a map, with no run"
            raise error_at(path, None, cause)
        source = play_content(content)
        report, findings = _report_on(arguments, path, source, rules)
        if source.notice:
            report.notes.append(source.notice)
        pictures = _pictures(source, findings) if arguments.html else []
    if junit:
        write_bytes(junit, findings_output.as_junit(report))
    if html:
        write_bytes(html, findings_output.as_html(report, pictures).encode())
    facts = {"findings": report.findings, "notes": report.notes}
    print(json.dumps(facts) if arguments.json else findings_output.as_text(report))
    return Exit.CHECK_FAILED if report.findings else Exit.SUCCESS


def _asks_for_mesh_faults(arguments: argparse.Namespace) -> bool:
    return bool(arguments.mesh_faults or arguments.radius or arguments.mesh_time is not None)


def _report_on(
    arguments: argparse.Namespace, path: Path, source: Source, rules: Rules
) -> tuple[FindingsReport, list[Finding]]:
    """Reports on the units of a run, and on its navmesh if the user asks for that or the file has nothing else."""
    timeline, report, findings = source.timeline, FindingsReport(arguments.file), list[Finding]()
    time = timeline.end if arguments.mesh_time is None else arguments.mesh_time
    if _asks_for_mesh_faults(arguments) and timeline.at(time).mesh is None:
        when = "" if arguments.mesh_time is None else f" at {time:g} s"
        raise error_at(path, None, f"this has no navmesh{when}, which --mesh-faults, --radius and --mesh-time need")
    if not has_only_a_mesh(timeline):
        report, findings = report_of(arguments.file, timeline, _analyze_run(source, rules))
    if has_only_a_mesh(timeline) or _asks_for_mesh_faults(arguments):
        verdict = find_mesh_faults(timeline, time, rules, arguments.radius)
        report, findings = report.with_mesh_faults(timeline, verdict), findings + verdict.findings
        if has_only_a_mesh(timeline) and not isinstance(source.trace, MeshFile):
            report.notes.append("It has no units, so only its navmesh was checked.")
        if timeline.first.mesh is not timeline.last.mesh:
            report.notes.append(f"The navmesh changes. It was checked as it is at {timeline.at(time).time:g} s.")
    if not findings and source.trace is not None and (cause := _reason_not_to_pass(source.trace)):
        raise error_at(path, None, cause)
    return report, findings


def _reason_not_to_pass(trace: Trace) -> str:
    """Says why "no findings" would be a wrong answer for a trace. Empty if it would be right."""
    if trace.has_more_runs:
        return "this file has several runs. The first has no findings, but the others were not read. Split the file"
    if not len(trace.timeline.roster) and not len(trace.timeline.searches) and trace.timeline.last.mesh is None:
        return "this trace has no units and no searches, so there is nothing to analyse"
    return ""


def _analyze_run(source: Source, rules: Rules) -> Analyzer:
    start, end = source.timeline.start, source.timeline.end
    with ProgressBar() as progress:

        def report(time: float) -> None:
            progress.show(f"analysing: {time:.0f} of {end:.0f} s", (time - start) / ((end - start) or 1))

        return analyze_timeline(source.timeline, rules, report)


def _audit_search(path: Path, log: NodeLog, ground: Ground | None, rules: Rules) -> FindingsReport:
    """Audits the search of a Posthoc trace.

    It uses only a map that --map names: a guessed one is not safe to judge by.
    """
    grid = None
    if ground is not None:
        check_start(path, log, ground)
        grid = tile_grid(ground, Domain.LAND)
    findings, suppressed = [], {}
    for fault in audit(log, grid):
        if any(not rule.types and rule.covers(fault.kind, fault.at) for rule in rules.suppressions):
            suppressed[fault.kind] = f"The rules suppressed {fault.kind}."
        else:
            findings.append({"kind": fault.kind, "event": fault.event, "at": list(fault.at), "text": fault.text})
    unchecked = {"corner_cut": _NO_MAP} if grid is None else {}
    unchecked |= dict.fromkeys(("inadmissible", "suboptimal"), _NO_GOAL) if log.goal is None else {}
    unchecked |= {"suboptimal": _NO_END} if log.goal is not None and not has_arrived(log) else {}
    notes = [*dict.fromkeys(unchecked.values()), *suppressed.values()]
    return FindingsReport(str(path), findings, SEARCH_KINDS, notes, unchecked, suppressed)


def _pictures(source: Source, findings: list[Finding]) -> list[Image.Image]:
    try:
        return [picture_of_finding(source, finding) for finding in findings[:_MOST_PICTURES]]
    except GraphicsError as error:
        print(f"The report has no pictures, because {error}", file=sys.stderr)
        return []
