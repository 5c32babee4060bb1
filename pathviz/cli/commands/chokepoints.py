"""`pathviz chokepoints`."""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np

from pathviz.analysis.chokepoints.finder import CrossingLine
from pathviz.cli.common import Exit, ProgressBar, add_json, numbers
from pathviz.cli.options.outputs import add_force, checked_options
from pathviz.cli.options.settings import add_settings, opened, played_whole, settings_from
from pathviz.errors import InputError, printable
from pathviz.formats import file_kinds
from pathviz.reports.chokepoints import census_of, row_of, sizes_of, write_figures, write_series
from pathviz.scenario.scenario import Scenario

_MOST_SHOWN, _LEAST_FOR_FLOW = 30, 3


def describe(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a map, a scenario, a recording or a trace")
    add(
        "--line",
        type=numbers("X,Y,X,Y"),
        action="append",
        default=[],
        metavar="X,Y,X,Y",
        help="also measure across this",
    )
    add("--csv", type=Path, metavar="F.csv", help="write a row for each")
    add("--series", type=Path, metavar="F.csv", help="write a row for each second of each")
    add_force(parser)
    add_settings(parser)
    add_json(parser)


def execute(arguments: argparse.Namespace) -> Exit:
    drawn = [CrossingLine(f"L{n}", (x, y), (to_x, to_y)) for n, (x, y, to_x, to_y) in enumerate(arguments.line, 1)]
    if any(line.width == 0 for line in drawn):
        raise InputError("--line needs two different points")
    content = opened(arguments.file, settings_from(arguments))
    table, series = checked_options(arguments, csv=file_kinds.CHOKEPOINT_TABLE, series=file_kinds.CHOKEPOINT_SERIES)
    source = played_whole(content)
    if astray := [line.name for line in drawn if source.bounds.distance_to(*np.array(line.centre)) > line.width / 2]:
        raise InputError(
            "--line {} is off the map, which is [{:g}, {:g}, {:g}, {:g}]".format(astray[0], *source.bounds)
        )
    census, sizes, timeline = census_of(source, drawn), sizes_of(source), source.timeline
    with ProgressBar() as progress:
        for number, frame in enumerate(timeline):
            census.observe(frame)
            progress.show(f"measuring: {frame.time:.0f} of {timeline.end:.0f} s", number / len(timeline))
    usages = census.result()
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
        too_wide = [
            name
            for name, (radius, domain) in sizes.items()
            if usage.line.fits(0, domain) and name not in (row["fits"] or ())
        ]
        print(_place(row, too_wide), *_use(row, usage.line.directions) * has_run, sep="\n    ")
    rest = " --csv and --json have the rest." * (len(rows) > _MOST_SHOWN)
    print(f"{len(rows):,} in all.{rest}" if rows else "It has no chokepoints. To measure across a line: --line X,Y,X,Y")
    if is_inferred:
        print("No unit has a goal, so waits are inferred: any standing before a crossing counts.")
    return Exit.SUCCESS


def _place(row: dict[str, Any], too_wide: list[str]) -> str:
    place = f"{row['name']} at {row['x']:g}, {row['y']:g}: {row['width']:.3g} wide"
    if row["length"] is None:
        return place
    return printable(
        f"{place}, {row['length']:g} long; "
        + (f"too narrow for {', '.join(too_wide)}" if too_wide else "all types fit")
    )


def _use(row: dict[str, Any], directions: tuple[str, str]) -> list[str]:
    if not row["forwards"] + row["back"] + row["never_crossed"]:
        return ["unused"]
    ways = (
        f"{row[key]} {way} ({row[f'flow_{key}']:.2f}/s)"
        for key, way in zip(("forwards", "back"), directions, strict=True)
    )
    cost = [f"{row['lost']:,.0f} unit-seconds lost", f"queue up to {row['longest_queue']}"]
    cost += [f"wait {row['median_wait']:.1f} s, worst {row['worst_wait']:.1f} s"]
    cost += [f"{row['never_crossed']} never crossed"] * bool(row["never_crossed"])
    if (count := row["forwards"] + row["back"]) < _LEAST_FOR_FLOW:
        return ["; ".join(cost), f"{count} crossed, which is too few to tell the flow"]
    flow = [", ".join(ways), f"{row['share_of_single_file']:.0%} of single file"]
    return ["; ".join(cost), "; ".join([*flow, f"changes of direction: {row['changes_of_direction']}"])]
