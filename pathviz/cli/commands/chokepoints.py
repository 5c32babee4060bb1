"""`pathviz chokepoints`."""

import argparse
import json
import math
from pathlib import Path
from typing import Any

import numpy as np

from pathviz.analysis.chokepoints.finder import CrossingLine, drawn_line
from pathviz.analysis.chokepoints.usage import Usage
from pathviz.analysis.statistics.unit_size import STATED_RADII
from pathviz.cli.exit_status import Exit
from pathviz.cli.loading import open_content, play_content
from pathviz.cli.options.outputs import add_force, add_json, checked_options
from pathviz.cli.options.settings import add_settings, settings_from
from pathviz.cli.options.value_types import numbers, positive_number
from pathviz.cli.progress import ProgressBar
from pathviz.errors import InputError, printable
from pathviz.formats import file_kinds
from pathviz.reports.chokepoints import (
    chokepoint_meter_for,
    place_text,
    row_of,
    shape_texts,
    size_text,
    sizes_of,
    write_figures,
    write_series,
)
from pathviz.sources.source import Source

_MOST_SHOWN, _LEAST_FOR_FLOW = 30, 3
_LINE = "X,Y,X,Y"


def describe(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a map, a navmesh, a scenario, a recording or a trace")
    help = "also measure the traffic across this line; may be repeated. On a navmesh, a height picks the floor"
    add("--line", type=_line_numbers, action="append", default=[], metavar=f"{_LINE}[,HEIGHT]", help=help)
    help = "judge gaps for units of this radius, in the game's own units; default: the median of the units'"
    add("--radius", type=positive_number(*STATED_RADII), metavar="R", help=help)
    add("--csv", type=Path, metavar="F.csv", help="write a CSV with a row for each chokepoint")
    add("--series", type=Path, metavar="F.csv", help="write a CSV with a row per chokepoint and second")
    add_force(parser)
    add_settings(parser)
    add_json(parser)


def _line_numbers(text: str) -> tuple[float, ...]:
    return numbers(f"{_LINE},HEIGHT")(text) if text.count(",") == 4 else (*numbers(_LINE)(text), math.nan)


def execute(arguments: argparse.Namespace) -> Exit:
    if any(line[:2] == line[2:4] for line in arguments.line):
        raise InputError("--line needs two different points")
    content = open_content(arguments.file, settings_from(arguments))
    table, series = checked_options(arguments, csv=file_kinds.CHOKEPOINT_TABLE, series=file_kinds.CHOKEPOINT_SERIES)
    source = play_content(content)
    timeline, space, sizes = source.timeline, source.timeline.space, sizes_of(source)
    drawn = [_line_on(source, f"L{number}", *line) for number, line in enumerate(arguments.line, 1)]
    meter = chokepoint_meter_for(source, drawn, arguments.radius and arguments.radius / space.tile_size)
    with ProgressBar() as progress:
        for number, frame in enumerate(timeline):
            meter.observe(frame)
            progress.show(f"measuring: {frame.time:.0f} of {timeline.end:.0f} s", number / len(timeline))
    usages = meter.result()
    is_inferred = any(len(usage.visits) and usage.is_inferred for usage in usages)
    if table:
        write_figures(table, usages, source)
    if series:
        write_series(series, usages)
    if arguments.json:
        size = {"radius": float(f"{meter.size.radius * space.tile_size:.7g}"), "radius_from": meter.size.basis}
        rows = [row_of(usage, sizes, space) for usage in usages]
        print(json.dumps({"chokepoints": rows, "inferred": is_inferred, **size}))
        return Exit.SUCCESS
    _print_usages(usages, source)
    print(size_text(meter.size, space) + (" To choose: --radius R" if meter.size.basis == "assumed" else ""))
    if is_inferred:
        print("No unit has a goal, so waits are inferred: any standing before a crossing counts.")
    return Exit.SUCCESS


def _line_on(source: Source, name: str, x: float, y: float, to_x: float, to_y: float, up: float) -> CrossingLine:
    """Returns the line of a --line option, which is in the game's own coordinates on a mesh, and else in tiles."""
    timeline, space = source.timeline, source.timeline.space
    if (mesh := timeline.first.mesh or timeline.last.mesh) is None:
        if not math.isnan(up):
            raise InputError(f"--line {name} has a height, but only a navmesh has floors")
        line, bounds = CrossingLine(name, (x, y), (to_x, to_y)), source.bounds
        place = "the map, which is [{:g}, {:g}, {:g}, {:g}]".format(*bounds)
    else:
        start, end = (space.across(x), space.down(y)), (space.across(to_x), space.down(to_y))
        line, bounds = drawn_line(name, start, end, mesh, space.height(up)), mesh.bounds
        place = "the navmesh, which reaches from {} to {}".format(*(space.name_of(*one[:2]) for one in mesh.extremes))
    if bounds.distance_to(*np.array(line.centre)) > line.width / 2:
        raise InputError(f"--line {name} is off {place}")
    return line


def _print_usages(usages: list[Usage], source: Source) -> None:
    sizes, space = sizes_of(source), source.timeline.space
    for usage in usages[:_MOST_SHOWN]:
        line, shape = usage.line, "; ".join(filter(None, shape_texts(usage.line, sizes, space)))
        traffic = _traffic_lines(usage.figures, line.directions) if source.timeline.roster else []
        print(printable(f"{line.name} at {place_text(line, space)}: {shape}"), *traffic, sep="\n    ")
    if not usages:
        print(f"It has no chokepoints. To measure across a line: --line {_LINE}")
    else:
        print(f"{len(usages):,} in all.{' --csv and --json have the rest.' if len(usages) > _MOST_SHOWN else ''}")


def _traffic_lines(row: dict[str, Any], directions: tuple[str, str]) -> list[str]:
    if not row["forwards"] + row["back"] + row["never_crossed"]:
        return ["unused"]
    keys = zip(("forwards", "back"), directions, strict=True)
    ways = (f"{row[key]} {way} ({row[f'flow_{key}']:.2f}/s)" for key, way in keys)
    cost = [f"{row['lost']:,.0f} unit-seconds lost", f"queue up to {row['longest_queue']}"]
    cost += [f"wait {row['median_wait']:.1f} s, worst {row['worst_wait']:.1f} s"]
    if row["never_crossed"]:
        cost.append(f"{row['never_crossed']} never crossed")
    if (count := row["forwards"] + row["back"]) < _LEAST_FOR_FLOW:
        return ["; ".join(cost), f"{count} crossed, which is too few to tell the flow"]
    share = row["share_of_capacity"]
    flow = [", ".join(ways)] if share is None else [", ".join(ways), f"{share:.0%} of capacity"]
    return ["; ".join(cost), "; ".join([*flow, f"changes of direction: {row['changes_of_direction']}"])]
