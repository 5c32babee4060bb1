"""`pathviz render`."""

import argparse
import json
import math
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from PIL import Image

from pathviz.analysis.diff.divergence import TimelineComparer
from pathviz.analysis.statistics.heat import UNITS
from pathviz.cli.exit_status import Exit
from pathviz.cli.loading import load_kernels, open_content
from pathviz.cli.options.comparison import add_comparison, comparison_from
from pathviz.cli.options.outputs import add_force, add_json, checked_outputs
from pathviz.cli.options.settings import add_settings, settings_from
from pathviz.cli.options.value_types import names, numbers, positive_number, seconds
from pathviz.cli.progress import ProgressBar
from pathviz.errors import InputError, printable
from pathviz.formats.files import Content
from pathviz.formats.trace.reader import Trace
from pathviz.formats.video import picture_targets, write_pictures
from pathviz.overlays.catalogue import OF_SEARCHES, OVERLAYS
from pathviz.render.mesh_colors import COLORINGS
from pathviz.render.panes import SecondRun
from pathviz.render.picture import hidden_renderers
from pathviz.render.shot import RATE, USUAL_SECONDS, Shot
from pathviz.render.viewer import Viewer
from pathviz.reports.pictures import (
    analyse_for,
    color_by,
    default_overlays,
    findings_in,
    pick_finding,
    shot_at,
    time_to_simulate,
    viewer_for,
)
from pathviz.sources.comparison_runs import run_to_compare_with
from pathviz.sources.opening import kind_of
from pathviz.sources.source import Source, played
from pathviz.timeline.findings import Finding
from pathviz.timeline.frames import Frame
from pathviz.world.ground import Rect


def describe(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a scenario, a map, a navmesh, a recording or a trace")
    add("-o", "--output", type=Path, required=True, metavar="F", help="the file to write: .png, .gif or .mp4")
    help = "the time to draw, or the start of a range, in seconds; default: the start"
    add("--time", "--from", type=seconds, metavar="T", help=help)
    help = f"the end of a range; for GIF and MP4, default: {USUAL_SECONDS} s after the start"
    add("--to", type=seconds, metavar="T", help=help)
    add("--fps", type=positive_number(1, 50), default=RATE, metavar="N", help=f"pictures per second; default: {RATE}")
    help = "playback speed, as a multiple of real time; default: 1"
    add("--speed", type=positive_number(0.01, 1000), default=1, metavar="X", help=help)
    add("--view", choices=["2d", "3d"], default="2d", help="the camera; default: 2d")
    add("--orbit", type=numbers("YAW,PITCH"), metavar="YAW,PITCH", help="the angles of the 3D camera, in degrees")
    help = "the picture's size, in pixels; default: 1280x720"
    add("--size", type=_size, default=(1280, 720), metavar="WxH", help=help)
    add(
        "--area",
        type=numbers("X,Y,W,H"),
        metavar="X,Y,W,H",
        help="the tiles to show; on a navmesh, in its own coordinates",
    )
    help = (
        "what colours the units: group (the default), team, player, type, state, or a figure such as speed or late; "
        "and what colours a navmesh: area (the default), island or floor"
    )
    add("--color-by", type=names, action="extend", default=[], metavar="A,B", help=help)
    help = "hide everything above this height of a navmesh; default: any floor over the selected unit"
    add("--cut", type=_height, metavar="HEIGHT", help=help)
    add("--unit", metavar="ID", help="select this unit, so that its path and search are shown")
    help = "go to the time and place of the Nth finding that analyze lists, and show the units at fault"
    add("--finding", type=_ordinal, metavar="N", help=help)
    add("--show", type=names, action="extend", default=[], metavar="A,B", help=f"add overlays: {', '.join(OVERLAYS)}")
    add("--hide", type=names, action="extend", default=[], metavar="A,B", help="leave out overlays")
    add("--heat", choices=UNITS, help="add a heat map of the time range, or of the run up to a single picture's time")
    add("--no-legend", action="store_true", help="leave out the legends")
    add_force(parser)
    add_comparison(parser)
    add_settings(parser)
    add_json(parser)


def _size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"([0-9]{1,6})[x×,]([0-9]{1,6})", text.lower())):
        raise argparse.ArgumentTypeError(f"expected WxH, not {text!r}")
    return int(match[1]), int(match[2])


def _ordinal(text: str) -> int:
    if not re.fullmatch(r"[1-9][0-9]{0,8}", text):
        raise argparse.ArgumentTypeError(f"expected a whole number from 1, not {text!r}")
    return int(text)


def _height(text: str) -> float:
    with suppress(ValueError):
        if not math.isnan(height := float(text)):
            return height
    raise argparse.ArgumentTypeError(f"expected a number, not {text!r}")


def execute(arguments: argparse.Namespace) -> Exit:
    content, output = open_content(arguments.file, settings_from(arguments), accept_guesses=True), arguments.output
    picture_targets(output, arguments.size, 1)  # refuses a name with the wrong suffix
    first = content.timeline.start if isinstance(content, Trace) else 0
    start, end = _span(arguments, first)
    if end <= start or output.suffix.lower() != ".png":  # how many numbered PNGs there are depends on the run
        checked_outputs(arguments, picture_targets(output, arguments.size, 1))
    viewer = _viewer(content, arguments)
    if arguments.heat and end <= 0 and arguments.finding is None:
        raise InputError("--heat adds up a stretch of the run, so give its end with --time, or a range")
    if kind_of(content) in ("scenario", "recording") or comparison_from(arguments):
        load_kernels()
    until = math.inf if arguments.finding else time_to_simulate(viewer, end, arguments.color_by)
    source = played(content, until)
    if arguments.finding is not None:
        start, end = _span(arguments, _go_to_finding(viewer, source, arguments).clearest_time)
    shot = _shot(content, source, viewer, arguments, (start, end), until)
    times = shot.times(start, end, arguments.fps, arguments.speed)
    outputs = checked_outputs(arguments, picture_targets(output, arguments.size, len(times)))
    with ProgressBar() as progress:
        write_pictures(outputs, _pictures(shot, times, progress), arguments.fps)
    if arguments.json:
        print(json.dumps({"output": str(output), "time": times[0], "to": times[-1], "pictures": len(times)}))
    elif len(times) == 1:
        print(f"wrote {printable(str(output))}, at {times[0]:g} s")
    else:
        name = output.with_stem(f"{output.stem}-*") if output.suffix.lower() == ".png" else output
        print(f"wrote {printable(str(name))}: {len(times)} pictures, from {times[0]:g} to {times[-1]:g} s")
    return Exit.SUCCESS


def _span(arguments: argparse.Namespace, default_start: float) -> tuple[float, float]:
    start = default_start if arguments.time is None else arguments.time
    default_end = start if arguments.output.suffix.lower() == ".png" else start + USUAL_SECONDS * arguments.speed
    return start, default_end if arguments.to is None else arguments.to


def _viewer(content: Content, arguments: argparse.Namespace) -> Viewer:
    viewer = viewer_for(arguments.view, arguments.size, [*default_overlays(content), *arguments.show, *arguments.hide])
    viewer.is_search_asked_for = not OF_SEARCHES.isdisjoint(arguments.show)
    viewer.overlays = viewer.overlays - set(arguments.hide) | ({"heat"} if arguments.heat else set())
    if arguments.orbit:
        viewer.camera.turn_to(*map(math.radians, arguments.orbit))
    if arguments.cut is not None and isinstance(content, Trace):
        viewer.floor_cut.set_by_hand(content.timeline.space.height(arguments.cut))
    return viewer


def _go_to_finding(viewer: Viewer, source: Source, arguments: argparse.Namespace) -> Finding:
    viewer.findings = findings = findings_in(source)
    if arguments.finding > len(findings):
        raise InputError(
            f"{printable(source.name)}: there is no finding {arguments.finding}, as it has {len(findings)}"
        )
    finding: Finding = findings[arguments.finding - 1]
    pick_finding(viewer, source.timeline, finding)
    viewer.overlays -= set(arguments.hide)
    return finding


def _shot(
    content: Content,
    source: Source,
    viewer: Viewer,
    arguments: argparse.Namespace,
    span: tuple[float, float],
    until: float,
) -> Shot:
    """Returns the shot of a run, and of any that it is compared with. That one is simulated to `until` too."""
    (start, end), heat = span, arguments.heat or "traffic"
    shot = shot_at(source, viewer, start, arguments.area and Rect(*arguments.area), arguments.unit)
    shot.has_legend = not arguments.no_legend
    other, names = (
        run_to_compare_with(content, arguments.compare, until) if comparison_from(arguments) else (None, None)
    )
    color_by(viewer, arguments.color_by, [one.timeline for one in (source, other) if one], start)
    _warn_of_unused_options(arguments, viewer, shot.timeline.at(start))
    analyse_for(viewer, source, viewer.overlays, heat, start, end)
    if other is None or names is None:
        return shot
    second = SecondRun(shot.timeline, other.timeline, arguments.side_by_side)
    second.viewer.unit_coloring = viewer.unit_coloring
    analyse_for(second.viewer, other, viewer.overlays if second.is_side_by_side else (), heat, start, end)
    if parting := TimelineComparer(shot.timeline, other.timeline, tolerance=0).advance(min(end, other.timeline.end)):
        second.marks["they part"] = parting
    second.fit(viewer.camera, *shot.size, shot.stage)
    viewer.camera.frame(shot.stage, math.nan if viewer.picked_finding is None else viewer.picked_finding.height)
    return replace(shot, name=names[0], second=second, second_name=names[1])


def _warn_of_unused_options(arguments: argparse.Namespace, viewer: Viewer, frame: Frame) -> None:
    for name in arguments.show:
        if not OVERLAYS[name].suits(frame):
            needed = "tiles, and this is a navmesh" if frame.mesh else "a navmesh"
            print(f"the overlay {name} draws nothing, since it needs {needed}", file=sys.stderr)
    if frame.mesh is None and (arguments.cut is not None or viewer.coloring != COLORINGS[0]):
        print("--cut and --color-by change nothing, since they need a navmesh", file=sys.stderr)


def _pictures(shot: Shot, times: list[float], progress: ProgressBar) -> Iterator[Image.Image]:
    for number, time in enumerate(times):
        progress.show(f"picture {number + 1} of {len(times)}", number / len(times))
        yield shot.picture(hidden_renderers(), time, is_still=len(times) == 1)
