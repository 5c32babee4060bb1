"""`pathviz extract`."""

import argparse
import json
import shlex
from pathlib import Path
from typing import Any

from pathviz import resources
from pathviz.cli.exit_status import Exit
from pathviz.cli.loading import load_kernels, open_run_content, play_content
from pathviz.cli.options.outputs import add_force, add_json, checked_outputs
from pathviz.cli.options.rules import add_rules
from pathviz.cli.options.settings import add_settings, settings_from
from pathviz.cli.options.value_types import names, numbers, seconds, whole_number
from pathviz.errors import InputError, error_at, printable
from pathviz.formats import file_kinds
from pathviz.formats.output import Target
from pathviz.formats.rules import Rules, rules_for
from pathviz.formats.scenario.writer import write_scenario
from pathviz.reports.findings import find_faults
from pathviz.sources.source import Source
from pathviz.testing.extraction.extractor import excerpt_around, extract, whole_run
from pathviz.testing.extraction.unit_histories import Excerpt
from pathviz.timeline.event_text import unit_names
from pathviz.timeline.findings import Finding
from pathviz.timeline.space import Space
from pathviz.world.ground import Rect


def describe(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a trace, a recording or a scenario")
    help = "the scenario to write; default: FILE's name with -extract.yaml"
    add("-o", "--output", type=Path, metavar="F.yaml", help=help)
    help = "start at this time, in seconds; default: the run's start"
    add("--from", dest="start", type=seconds, metavar="T", help=help)
    add("--to", dest="end", type=seconds, metavar="T", help="end at this time, in seconds; default: the run's end")
    area, shape = parser.add_mutually_exclusive_group(), "X,Y,WIDTH,HEIGHT"
    area.add_argument("--area", type=numbers(shape), metavar=shape, help="the area, in tiles; default: the whole map")
    help = "the area, in the game's own coordinates"
    area.add_argument("--world-area", type=numbers(shape), metavar=shape, help=help)
    help = "on a navmesh, lay out the floor that these units are on; default: the finding's units, or all"
    add("--unit", type=names, action="extend", default=[], metavar="ID,ID", help=help)
    help = "use the time and area of the Nth finding that analyze prints"
    add("--finding", type=whole_number(1, 10**6), metavar="N", help=help)
    add_force(parser)
    add_rules(parser)
    add_settings(parser)
    add_json(parser)


def execute(arguments: argparse.Namespace) -> Exit:
    path = resources.find(arguments.file)
    content, rules = open_run_content(arguments.file, settings_from(arguments)), rules_for(path, arguments.rules)
    default_name = Path(f"{Path(path.name.removesuffix('.gz')).stem}-extract.yaml")
    target = Target(arguments.output, file_kinds.SCENARIO) if arguments.output else Target(default_name, None)
    [output] = checked_outputs(arguments, [target])
    source = play_content(content)
    load_kernels()
    finding = None if arguments.finding is None else _finding(path, source, rules, arguments.finding)
    default = excerpt_around(source.timeline, finding) if finding else whole_run(source)
    given: tuple[Any, ...] = arguments.start, arguments.end, _area(arguments, source.timeline.space)
    excerpt = Excerpt._make(own if one is None else one for one, own in zip(given, default, strict=True))
    try:
        scenario, notes = extract(source, excerpt, finding, _units(source, arguments.unit))
    except InputError as error:
        raise error_at(path, None, str(error)) from None
    write_scenario(output, scenario)
    units, ground = sum(spawn.count for spawn in scenario.spawns), scenario.ground
    if arguments.json:
        size = {"width": ground.width, "height": ground.height, "duration": scenario.duration}
        print(json.dumps({"output": str(output), "units": units, **size, "notes": notes}))
    else:
        print(printable(f"Wrote {output}: {units:,} units on {ground.width}×{ground.height} tiles."), *notes, sep="\n")
        print(f"To run it: {printable(shlex.join(['pathviz', 'run', str(output)]))}. For your engine, add --engine.")
    return Exit.SUCCESS


def _area(arguments: argparse.Namespace, space: Space) -> Rect | None:
    if arguments.world_area is None:
        return Rect(*arguments.area) if arguments.area else None
    x, y, width, height = arguments.world_area
    top = min(space.down(y), space.down(y + height))
    return Rect(space.across(x), top, width / space.tile_size, height / space.tile_size)


def _units(source: Source, labels: list[str]) -> list[int]:
    wanted = unit_names(source.timeline, labels)
    return [unit for unit, info in enumerate(source.timeline.roster) if info.name in wanted]


def _finding(path: Path, source: Source, rules: Rules, number: int) -> Finding:
    findings = find_faults(source.timeline, rules)[0]
    if number > len(findings):
        raise error_at(path, None, f"there is no finding {number}: it has {len(findings)}")
    if not (finding := findings[number - 1]).units:
        raise error_at(path, None, "that finding is of a search that served no unit")
    return finding
