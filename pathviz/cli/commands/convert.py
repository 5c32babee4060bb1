"""`pathviz convert`."""

import argparse
import json
from pathlib import Path

from pathviz import resources
from pathviz.cli.exit_status import Exit
from pathviz.cli.loading import load_kernels, open_run_content, play_content
from pathviz.cli.options.outputs import add_force, add_json, checked_outputs
from pathviz.cli.options.settings import add_settings, settings_from
from pathviz.cli.options.value_types import whole_number
from pathviz.errors import error_at, printable
from pathviz.formats import file_kinds
from pathviz.formats.output import Target
from pathviz.formats.posthoc.writer import SUFFIXES, search_targets
from pathviz.formats.recording.chunk_writer import save_recording
from pathviz.formats.recording.reader import SUFFIX
from pathviz.reports.search_export import export_search
from pathviz.sources.opening import kind_of
from pathviz.sources.source import Source


def describe(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a trace, a CSV of positions, a recording or a scenario")
    help = "F.mcap for a recording; F.trace.json or .yaml for Posthoc"
    add("target", nargs="?", type=Path, metavar="OUTPUT", help=help)
    help = "another way to give OUTPUT; default: FILE's name with .mcap"
    add("-o", "--output", type=Path, metavar="OUTPUT", help=help)
    help = "the search to export to Posthoc, counted from 0; default: the longest"
    add("--search", type=whole_number(0, 10**9), metavar="N", help=help)
    add_force(parser)
    add_settings(parser)
    add_json(parser)


def execute(arguments: argparse.Namespace) -> Exit:
    path = resources.find(arguments.file)
    named = arguments.output or arguments.target
    output = named or Path(Path(path.name.removesuffix(".gz")).stem + SUFFIX)
    is_for_posthoc = output.suffix.lower() in SUFFIXES
    if not is_for_posthoc and (output.suffix.lower() != SUFFIX or arguments.search is not None):
        cause = f"a recording's name ends in {SUFFIX}, and a search's in .trace.json or .trace.yaml"
        raise error_at(output, None, cause)
    content = open_run_content(arguments.file, settings_from(arguments))
    if kind_of(content) == "map":
        raise error_at(path, None, "this is only a map, with no run")
    targets = search_targets(output) if is_for_posthoc else [Target(output, file_kinds.RECORDING if named else None)]
    outputs = checked_outputs(arguments, targets)
    source = play_content(content)
    timeline = source.timeline
    if is_for_posthoc:
        load_kernels()
        number = _search_number(path, source, arguments.search)
        facts = {"search": number}
        message = f"{export_search(outputs[0], outputs[1], timeline, timeline.searches[number])}."
    else:
        assert source.archive is not None
        save_recording(source.archive, outputs[0])
        facts = {"frames": len(timeline), "units": len(timeline.roster), "bytes": output.stat().st_size}
        message = f"Wrote {facts['frames']:,} frames to {output} ({facts['bytes'] / 1000:,.0f} kB)."
    print(json.dumps({"output": str(output), **facts}) if arguments.json else printable(message))
    return Exit.SUCCESS


def _search_number(path: Path, source: Source, number: int | None) -> int:
    searches = source.timeline.searches
    if number is not None:
        if number >= len(searches):
            raise error_at(path, None, f"it has {len(searches):,} searches, counted from 0, so no number {number}")
        return number
    if not (sizes := {i: one.expansions or 0 for i, one in enumerate(searches) if one.can_be_stepped}):
        raise error_at(path, None, "it has no search with nodes")
    return max(sizes, key=sizes.__getitem__)
