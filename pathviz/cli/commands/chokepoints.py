"""`pathviz chokepoints`."""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np

from pathviz.analysis.chokepoints.finder import CrossingLine
from pathviz.cli.exit_status import Exit
from pathviz.cli.loading import open_content, play_content
from pathviz.cli.options.outputs import add_force, add_json, checked_options
from pathviz.cli.options.settings import add_settings, settings_from
from pathviz.cli.options.value_types import numbers
from pathviz.cli.progress import ProgressBar
from pathviz.errors import InputError, printable
from pathviz.formats import file_kinds
from pathviz.reports.chokepoints import chokepoint_meter_for, row_of, sizes_of, write_figures, write_series
from pathviz.scenario.scenario import Scenario

_MOST_SHOWN, _LEAST_FOR_FLOW = 30, 3


def describe(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a map, a scenario, a recording or a trace")
    help = "also measure the traffic across this line; may be repeated"
    add("--line", type=numbers("X,Y,X,Y"), action="append", default=[], metavar="X,Y,X,Y", help=help)
    add("--csv", type=Path, metavar="F.csv", help="write a CSV with a row for each chokepoint")
    add("--series", type=Path, metavar="F.csv", help="write a CSV with a row per chokepoint and second")
    add_force(parser)
    add_settings(parser)
    add_json(parser)


def execute(arguments: argparse.Namespace) -> Exit:
    drawn = [CrossingLine(f"L{n}", (x, y), (to_x, to_y)) for n, (x, y, to_x, to_y) in enumerate(arguments.line, 1)]
    if any(line.width == 0 for line in drawn):
        raise InputError("--line needs two different points")
    content = open_content(arguments.file, settings_from(arguments))
    table, series = checked_options(arguments, csv=file_kinds.CHOKEPOINT_TABLE, series=file_kinds.CHOKEPOINT_SERIES)
    source = play_content(content)
    if off_map := [line.name for line in drawn if source.bounds.distance_to(*np.array(line.centre)) > line.width / 2]:
        bounds = "[{:g}, {:g}, {:g}, {:g}]".format(*source.bounds)
        raise InputError(f"--line {off_map[0]} is off the map, which is {bounds}")
    meter, sizes, timeline = chokepoint_meter_for(source, drawn), sizes_of(source), source.timeline
    with ProgressBar() as progress:
        for number, frame in enumerate(timeline):
            meter.observe(frame)
            progress.show(f"measuring: {frame.time:.0f} of {timeline.end:.0f} s", number / len(timeline))
    usages = meter.result()
    rows, is_inferred = [row_of(usage, sizes) for usage in usages], any(len(u.visits) and u.is_inferred for u in usages)
    if table:
        write_figures(table, usages, sizes)
    if series:
        write_series(series, usages)
    if arguments.json:
        print(json.dumps({"chokepoints": rows, "inferred": is_inferred}))
        return Exit.SUCCESS
    has_run = not (isinstance(content, Scenario) and content.is_only_a_map)
    for row, usage in zip(rows[:_MOST_SHOWN], usages, strict=False):
        same_domain = [name for name, (_, domain) in sizes.items() if usage.line.fits(0, domain)]
        too_wide = [name for name in same_domain if name not in (row["fits"] or ())]
        traffic = _traffic_lines(row, usage.line.directions) if has_run else []
        print(_location_line(row, too_wide), *traffic, sep="\n    ")
    rest = " --csv and --json have the rest." if len(rows) > _MOST_SHOWN else ""
    print(f"{len(rows):,} in all.{rest}" if rows else "It has no chokepoints. To measure across a line: --line X,Y,X,Y")
    if is_inferred:
        print("No unit has a goal, so waits are inferred: any standing before a crossing counts.")
    return Exit.SUCCESS


def _location_line(row: dict[str, Any], too_wide: list[str]) -> str:
    place = f"{row['name']} at {row['x']:g}, {row['y']:g}: {row['width']:.3g} wide"
    if row["length"] is None:
        return place
    fit = f"too narrow for {', '.join(too_wide)}" if too_wide else "all types fit"
    return printable(f"{place}, {row['length']:g} long; {fit}")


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
    flow = [", ".join(ways), f"{row['share_of_single_file']:.0%} of single file"]
    return ["; ".join(cost), "; ".join([*flow, f"changes of direction: {row['changes_of_direction']}"])]
