"""`pathviz report`."""

import argparse
import json
import math
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path

from pathviz import limits, resources
from pathviz.cli.exit_status import Exit
from pathviz.cli.judging import add_analysis_options, analysis_words, judge_source, open_to_judge
from pathviz.cli.loading import load_kernels, open_content
from pathviz.cli.options.outputs import add_force, add_json, checked_outputs
from pathviz.cli.options.rules import add_rules
from pathviz.cli.options.settings import add_settings, settings_from
from pathviz.cli.options.value_types import seconds, whole_number
from pathviz.errors import InputError, error_at, printable
from pathviz.formats import file_kinds
from pathviz.formats.commands_file import GivenCommands, read_commands
from pathviz.formats.files import Content
from pathviz.formats.output import Target, write_bytes
from pathviz.formats.recording.chunk_writer import save_recording
from pathviz.formats.recording.recording import Recording
from pathviz.formats.rules import rules_for
from pathviz.formats.trace.trace import Trace
from pathviz.scenario.scenario import Scenario
from pathviz.sharing.files import report_bytes, report_target
from pathviz.sharing.repeating import Choice
from pathviz.sharing.report import make_report
from pathviz.sharing.runs import ExaminedRun, RunFaults, Subject, examine
from pathviz.sources.comparison_runs import RERUNS, TODAY, names_for, rerun_of
from pathviz.sources.opening import Settings, kind_of
from pathviz.sources.plugins.loading import read_plugin
from pathviz.sources.source import Source, played


def describe(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a scenario, a recording, a trace or a navmesh")
    add("-o", "--output", type=Path, required=True, metavar="F", help="the file to write: .html, or .md for Markdown")
    help = "open on the Nth finding, as analyze and the page list them; default: the most harmful"
    add("--finding", type=whole_number(1, 10**6), metavar="N", help=help)
    add(
        "--from", dest="start", type=seconds, metavar="T", help="open on the range that starts at this time, in seconds"
    )
    add("--to", dest="end", type=seconds, metavar="T", help="open on the range that ends at this time, in seconds")
    help = f"add a second future: a file, a preset, or {TODAY} to replay a recording on the current engine"
    add("--compare", metavar="OTHER", help=help)
    add("--until", type=seconds, metavar="T", help="simulate a scenario to this time; default: its end")
    help = "give a scenario the orders and tuning in this file, which a report from the window offers"
    add("--commands", type=Path, metavar="F.json", help=help)
    help = "a plug-in that the run of --commands had; may be repeated"
    add("--plugin", type=Path, action="append", default=[], metavar="F.py", help=help)
    help = "also write the run as a recording, and a second future as F-b.mcap"
    add("--record", type=Path, metavar="F.mcap", help=help)
    add_rules(parser)
    add_analysis_options(parser)
    add_force(parser)
    add_settings(parser)
    add_json(parser)


def execute(arguments: argparse.Namespace) -> Exit:
    target, settings, path = report_target(arguments.output), settings_from(arguments), resources.find(arguments.file)
    contents = [open_to_judge(arguments, settings)]
    if arguments.compare not in (None, *RERUNS):
        contents.append(_open_other(arguments.compare, contents[0], settings))
    rules, given = rules_for(path, arguments.rules), _given_commands(arguments, contents)
    output, *recordings = checked_outputs(arguments, [target, *_recording_targets(arguments)])
    runs = list[ExaminedRun]()
    for subject in _subjects(arguments, contents, given):
        subject.source.rules = rules
        subject = replace(subject, map_options=settings.map_options, analysis_words=analysis_words(arguments))
        assert subject.file is not None
        found, findings = judge_source(arguments, subject.file, subject.source, rules)
        runs.append(examine(subject, RunFaults(findings, found.notes)))
    try:
        report = make_report(runs, Choice(arguments.finding, _span(arguments)))
    except InputError as error:
        raise error_at(path, None, str(error)) from None
    write_bytes(output, data := report_bytes(report, output))
    for run, recording in zip(runs, recordings, strict=False):
        assert run.subject.source.archive is not None
        save_recording(run.subject.source.archive, recording)
    if arguments.json:
        facts = {"output": str(output), "bytes": len(data), "findings": [len(run.findings) for run in runs]}
        print(json.dumps({**facts, "commands": [command.line for command in report.repetition.commands]}))
    else:
        counts = ", and ".join(words.headline for words in report.words)
        print(f"wrote {printable(str(output))}: {counts}, {math.ceil(len(data) / 1000):,} kB")
    return Exit.SUCCESS


def _span(arguments: argparse.Namespace) -> tuple[float, float] | None:
    start, end = arguments.start, arguments.end
    if start is None and end is None:
        return None
    return -math.inf if start is None else start, math.inf if end is None else end


def _open_other(name: str, first: Content, settings: Settings) -> Content:
    """Opens the file of the second future. Two traces are read with the same options."""
    if not resources.find(name).is_file():
        raise error_at(Path(name), None, f"no such file. --compare takes a file, or one of: {', '.join(RERUNS)}")
    is_alike = isinstance(first, Trace) and first.path.suffix == Path(name).suffix
    return open_content(name, Settings(map_options=settings.map_options) if is_alike else None)


def _given_commands(arguments: argparse.Namespace, contents: list[Content]) -> list[GivenCommands]:
    """Returns what --commands or --until asks of each scenario. It is empty if they just run to their ends."""
    for content, name in zip(contents, (arguments.file, arguments.compare), strict=False):
        if kind_of(content) == "map" and not arguments.commands:
            raise error_at(resources.find(name), None, "this is only a map, with no run")
    scenarios = sum(isinstance(content, Scenario) for content in contents)
    if arguments.until is not None and not 0 <= arguments.until <= limits.DURATION:
        raise InputError(f"--until should be from 0 to {limits.DURATION:,.0f} seconds, not {arguments.until:g}")
    if arguments.plugin and not arguments.commands:
        raise InputError("--plugin is for the run of --commands. For another, report on its recording")
    if not scenarios and (arguments.commands or arguments.until is not None):
        cause = f"a {kind_of(contents[0])} is played as it is, so it takes no --commands or --until"
        raise error_at(resources.find(arguments.file), None, cause)
    if arguments.commands is None:
        return [] if arguments.until is None else [GivenCommands(arguments.until, ())] * scenarios
    with redirect_stdout(sys.stderr):
        for plugin in arguments.plugin:
            read_plugin(plugin)
    if len(given := read_commands(arguments.commands)) != scenarios:
        raise error_at(arguments.commands, None, f"it has the commands of {len(given)} runs, and not of {scenarios}")
    return given if arguments.until is None else [one._replace(until=arguments.until) for one in given]


def _recording_targets(arguments: argparse.Namespace) -> list[Target]:
    if (path := arguments.record) is None:
        return []
    paths = [path, path.with_stem(f"{path.stem}-b")] if arguments.compare else [path]
    return [Target(one, file_kinds.RECORDING) for one in paths]


def _subjects(arguments: argparse.Namespace, contents: list[Content], given: list[GivenCommands]) -> Iterator[Subject]:
    """Plays the file, and then any second future."""
    if any(kind_of(content) != "navmesh" for content in contents):
        load_kernels()
    files = [resources.find(name) for name in (arguments.file, arguments.compare)[: len(contents)]]
    waiting = iter(given)
    sources = [_played(one, next(waiting, None) if isinstance(one, Scenario) else None) for one in contents]
    names = [file.name for file in files]
    if arguments.compare in RERUNS:
        scenario, agenda = rerun_of(sources[0].recording or contents[0], arguments.compare)
        is_cut = given or isinstance(contents[0], Recording)
        until = sources[0].timeline.end
        sources.append(played(scenario, until if is_cut else math.inf, agenda, until if is_cut else 0))
        files, names = files * 2, [*names_for(contents[0], arguments.compare)]
    for letter, source, file, name in zip("AB", sources, files, names, strict=False):
        yield Subject.of(source, f"{letter}: {name}", file)


def _played(content: Content, given: GivenCommands | None) -> Source:
    return played(content) if given is None else played(content, given.until, given.interventions, given.until)
