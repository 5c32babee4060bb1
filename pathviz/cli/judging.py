"""Finds the faults of a command's input, for `analyze` and `report`."""

import argparse
from dataclasses import replace
from pathlib import Path

from pathviz import resources
from pathviz.analysis.findings.analyzer import Analyzer
from pathviz.analysis.mesh_faults.finder import LARGEST_RADIUS, find_mesh_faults, has_only_a_mesh
from pathviz.analysis.searches.audit import audit, has_arrived
from pathviz.cli.loading import open_content
from pathviz.cli.options.value_types import positive_number, seconds
from pathviz.cli.progress import ProgressBar
from pathviz.errors import error_at
from pathviz.formats.files import Content, read_ground
from pathviz.formats.maps.options import NO_OPTIONS
from pathviz.formats.meshes.mesh_file import MeshFile
from pathviz.formats.posthoc.as_trace import posthoc_search_in, read_search_as_trace
from pathviz.formats.rules import Rules
from pathviz.formats.trace.trace import Trace
from pathviz.reports.findings import FindingsReport, analyze_timeline, report_of
from pathviz.search.grids import tile_grid
from pathviz.sources.opening import Settings
from pathviz.sources.source import Source
from pathviz.timeline.findings import SEARCH_KINDS, Finding
from pathviz.timeline.nodes import NodeLog
from pathviz.world.ground import Domain, Ground

_NO_MAP = "With no --map, cut corners cannot be told, and distances are over the nodes that it saw."
_NO_GOAL = 'With no "destination" or "end" event, and no node whose h is 0, its heuristic and path cannot be judged.'
_NO_END = "It stops before it reaches its goal, so it has no path to judge."

Judged = tuple[FindingsReport, list[Finding]]


def add_analysis_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--mesh-faults", action="store_true", help="also find the faults of a trace's navmesh")
    help = "also find the gaps of a navmesh that are too narrow for a unit of this radius, in the game's units"
    add("--radius", type=positive_number(1e-6, LARGEST_RADIUS), metavar="R", help=help)
    add("--mesh-time", type=seconds, metavar="T", help="check a trace's navmesh at this time; default: the end")
    add("--map", metavar="F", help="the map of a Posthoc trace")


def analysis_words(arguments: argparse.Namespace) -> list[str]:
    """Returns the options of `add_analysis_options` as they were given, with no folder in the name of a map."""
    values = {
        "radius": arguments.radius,
        "mesh-time": arguments.mesh_time,
        "map": arguments.map and Path(arguments.map).name,
    }
    words = [f"--{name}={value}" for name, value in values.items() if value is not None]
    return ["--mesh-faults", *words] if arguments.mesh_faults else words


def open_to_judge(arguments: argparse.Namespace, settings: Settings) -> Content:
    """Opens the command's file. With --map, it is a Posthoc trace on that map, which the options for maps are about."""
    if arguments.map is None:
        return open_content(arguments.file, settings)
    path, ground = (
        resources.find(arguments.file),
        read_ground(resources.find(arguments.map), options=settings.map_options),
    )
    if posthoc_search_in(open_content(arguments.file, replace(settings, map_options=NO_OPTIONS))) is None:
        raise error_at(path, None, "--map is only for the trace of one search")
    return read_search_as_trace(path, ground)


def judge_source(arguments: argparse.Namespace, path: Path, source: Source, rules: Rules) -> Judged:
    if (log := posthoc_search_in(source.trace)) is not None and not _asks_for_mesh_faults(arguments):
        return _audit_search(path, log, source.timeline.last.ground if arguments.map else None, rules)
    report, findings = _judge_run(arguments, path, source, rules)
    if source.notice:
        report.notes.append(source.notice)
    return report, findings


def _asks_for_mesh_faults(arguments: argparse.Namespace) -> bool:
    return bool(arguments.mesh_faults or arguments.radius or arguments.mesh_time is not None)


def _judge_run(arguments: argparse.Namespace, path: Path, source: Source, rules: Rules) -> Judged:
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


def _audit_search(path: Path, log: NodeLog, ground: Ground | None, rules: Rules) -> Judged:
    """Audits the search of a Posthoc trace.

    It uses only a map that --map names: a guessed one is not safe to judge by.
    """
    grid = None if ground is None else tile_grid(ground, Domain.LAND)
    findings, suppressed = [], {}
    for fault in audit(log, grid):
        if any(not rule.types and rule.covers(fault.kind, fault.at) for rule in rules.suppressions):
            suppressed[fault.kind] = f"The rules suppressed {fault.kind}."
        else:
            findings.append(Finding(fault.kind, 0, fault.at, (), fault.text, search=0, event=fault.event))
    unchecked = {"corner_cut": _NO_MAP} if grid is None else {}
    unchecked |= dict.fromkeys(("inadmissible", "suboptimal"), _NO_GOAL) if log.goal is None else {}
    unchecked |= {"suboptimal": _NO_END} if log.goal is not None and not has_arrived(log) else {}
    notes = [*dict.fromkeys(unchecked.values()), *suppressed.values()]
    as_json = [{"kind": one.kind, "event": one.event, "at": list(one.at), "text": one.text} for one in findings]
    return FindingsReport(str(path), as_json, SEARCH_KINDS, notes, unchecked, suppressed), findings
