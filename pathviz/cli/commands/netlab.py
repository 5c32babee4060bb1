"""`pathviz netlab`."""

import argparse
import json
import sys
import tempfile
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Any

from pathviz import resources
from pathviz.app.launch import show_with
from pathviz.app.shell.request import OpenRequest
from pathviz.cli.exit_status import Exit
from pathviz.cli.loading import load_kernels, open_run_content
from pathviz.cli.options.engine import add_plugin
from pathviz.cli.options.network import add_network, has_network_flags, network_from
from pathviz.cli.options.outputs import add_json
from pathviz.cli.options.recording import add_outputs, checked_run_outputs, play_and_judge, recorder_for
from pathviz.cli.options.settings import add_settings, settings_from
from pathviz.cli.printing.divergences import as_text
from pathviz.cli.printing.network import report_facts, report_lines
from pathviz.errors import InputError, counted, error_at, file_errors, printable
from pathviz.formats.output import unused_name
from pathviz.formats.recording.chunk_writer import save_recording
from pathviz.formats.rules import rules_for
from pathviz.multiplayer.lab.desync import Desync, desync_of
from pathviz.multiplayer.lab.run import NetworkRun
from pathviz.multiplayer.statistics import NetworkLog, NetworkTable
from pathviz.scenario.scenario import Scenario
from pathviz.sources.plugins.loading import read_plugin
from pathviz.sources.plugins.versions import agenda_with_plugin
from pathviz.testing.result import Result
from pathviz.testing.suite.runner import command_line
from pathviz.timeline.timeline import Timeline

_MOST_NOTES = 20


def describe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scenario", metavar="SCENARIO", help="or a recording or a trace, to report its network events")
    add_network(parser)
    add_settings(parser)
    add_outputs(parser)
    add_plugin(parser)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the two recordings of a desync")
    parser.add_argument("--window", action="store_true", help="play it in the window")
    add_json(parser)


def execute(arguments: argparse.Namespace) -> Exit:
    settings, path = settings_from(arguments), resources.find(arguments.scenario)
    if arguments.window and (arguments.json or arguments.trace):
        raise InputError("--window does not go with --json or --trace")
    content = open_run_content(arguments.scenario, settings)
    if not isinstance(content, Scenario):
        return _report_on(path, content.timeline, arguments)
    if not content.spawns:
        raise error_at(path, None, "it has no groups, so there is no game to play")
    scenario = replace(content, network=network_from(arguments, content.network))
    with redirect_stdout(sys.stderr):
        rules, plugin = rules_for(path), arguments.plugin and read_plugin(arguments.plugin)
    trace, record = checked_run_outputs(arguments)
    if arguments.window:
        request = OpenRequest(path, replace(settings, network=scenario.network), record=record)
        show_with(request, plugin=arguments.plugin)
        return Exit.SUCCESS
    load_kernels()
    with redirect_stdout(sys.stderr), recorder_for(record, scenario) as recorder:
        opening, log = agenda_with_plugin(plugin), NetworkLog()
        run = NetworkRun(scenario, recorder, opening=opening, forgets=recorder is None)
        result = play_and_judge(run, trace, rules, log.observe)
    desync = desync_of(run.match)
    files = _save_recordings(desync, scenario, arguments.keep) if desync else []
    (_print_json if arguments.json else _print_text)(run, result, log.result(), desync, files)
    return Exit.CHECK_FAILED if result.breaches else Exit.SUCCESS


def _report_on(path: Path, timeline: Timeline, arguments: argparse.Namespace) -> Exit:
    if has_network_flags(arguments) or arguments.trace or arguments.record or arguments.plugin:
        raise error_at(path, None, "this has been played already, so it can only be reported on as it is")
    if arguments.window:
        show_with(OpenRequest(path))
        return Exit.SUCCESS
    log = NetworkLog()
    for frame in timeline:
        log.observe(frame)
    if (table := log.result()).is_empty:
        raise error_at(path, None, 'it has no network events, such as "turn", "ping" and "stall"')
    facts = {"stall_seconds": max(table.stalled.values(), default=0)} | report_facts(table, timeline.end)
    print(json.dumps(facts) if arguments.json else "\n".join(report_lines(table, timeline.end)))
    return Exit.SUCCESS


def _save_recordings(desync: Desync, scenario: Scenario, folder: Path | None) -> list[Path]:
    with file_errors(folder or Path(tempfile.gettempdir())):
        folder = folder or Path(tempfile.mkdtemp(prefix="pathviz-desync-"))
        folder.mkdir(parents=True, exist_ok=True)
    files = [unused_name(folder / f"{scenario.name}-peer-{peer}.mcap") for peer in desync.peers]
    for recording, file in zip(desync.recordings, files, strict=True):
        save_recording(recording, file)
    return list(files)


def _stall_seconds(run: NetworkRun, table: NetworkTable) -> float:
    """Returns the longest total stall of any peer that finished, or of any peer at all if none finished."""
    peers = run.match.survivors or run.match.peers.values()
    return round(max(table.stalled.get(str(peer.id), 0) for peer in peers), 4)


def _notes(run: NetworkRun) -> list[str]:
    """Returns warnings that fail nothing: players' refused commands, and events that the game ended before."""
    failed, left = run.failed_commands, run.match.pending_events
    notes = [str(refusal) for refusal in run.sim.refusals if refusal not in failed][:_MOST_NOTES]
    ended = f"the game ended after {run.match.simulator.now:.1f} s of the wall clock"
    return notes + [f"{ended}, before {counted(len(left), 'event')}, from {one.time:g} s on" for one in left[:1]]


def _command_for(desync: Desync, files: list[Path]) -> str:
    time = desync.first.time if desync.first else 0
    return command_line(["pathviz", str(files[0]), "--compare", str(files[1]), "--time", f"{time:g}"])


def _print_text(run: NetworkRun, result: Result, table: NetworkTable, desync: Desync | None, files: list[Path]) -> None:
    print("\n".join(report_lines(table, run.timeline.end)))
    for note in _notes(run):
        print(f"note  {printable(note)}")
    for failure in result.failures:
        print(f"{'FAIL' if any(failure == one.text for one in result.breaches) else 'note'}  {failure}")
    if desync is not None:
        if desync.first is not None:
            print(f"They first differ at {as_text(desync.first, [f'peer {peer}' for peer in desync.peers])}")
        print(f"To see it: {printable(_command_for(desync, files))}")
    survivors, name = run.match.survivors, printable(run.scenario.name)
    ending = f"in a state with hash {survivors[0].game.digest().hex()}" if survivors else "the game"
    print(
        f"{name} (seed {result.seed}): {len(survivors)} of {len(run.match.peers)} peers finished {ending}; "
        f"{result.ticks} ticks, stalled for {_stall_seconds(run, table):.2f} s"
    )


def _print_json(run: NetworkRun, result: Result, table: NetworkTable, desync: Desync | None, files: list[Path]) -> None:
    facts: dict[str, Any] = {
        "hashes": [peer.game.digest().hex() for peer in run.match.survivors],
        "stall_seconds": _stall_seconds(run, table),
        "peers": [
            {"id": peer.id, "finished": peer.has_survived, "reason": peer.reason or None, "ticks": peer.game.ticks}
            | {"stall_seconds": round(table.stalled.get(str(peer.id), 0), 4)}
            for peer in run.match.peers.values()
        ],
        **{"ticks": result.ticks, "seed": result.seed, "passed": result.passed, "failures": result.failures},
        "notes": _notes(run),
        "desync": desync
        and {"peers": desync.peers, "first": desync.first and desync.first.as_json(), "files": [*map(str, files)]},
    }
    print(json.dumps(facts | report_facts(table, run.timeline.end)))
