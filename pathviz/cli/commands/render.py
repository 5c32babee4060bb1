"""`pathviz render`."""

import argparse
import json
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from PIL import Image

from pathviz.analysis.diff.divergence import TimelineComparer
from pathviz.analysis.statistics.heat import UNITS
from pathviz.cli.common import Exit, ProgressBar, add_json, names, numbers, positive_number, seconds
from pathviz.cli.options.outputs import add_force, checked
from pathviz.cli.options.settings import add_comparison, add_settings, load_kernels, opened, rival_from, settings_from
from pathviz.errors import InputError, printable
from pathviz.formats.files import Content
from pathviz.formats.trace.reader import Trace
from pathviz.formats.video import picture_targets, write_pictures
from pathviz.overlays.catalogue import OVERLAYS
from pathviz.overlays.trails import look_ahead
from pathviz.render.panes import SecondFuture
from pathviz.render.picture import hidden_renderers
from pathviz.render.shot import RATE, USUAL_SECONDS, Shot
from pathviz.reports.pictures import shot_of, usual_overlays, viewer_for
from pathviz.sources.comparison_runs import played_rival
from pathviz.sources.opening import kind_of
from pathviz.world.ground import Rect


def describe(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a scenario, a map, a recording or a trace")
    add("-o", "--output", type=Path, required=True, metavar="F", help="a .png, a .gif or an .mp4")
    add("--time", "--from", type=seconds, metavar="T", help="in seconds; default: the start")
    add("--to", type=seconds, metavar="T", help=f"the end of a range; for GIF and MP4, default: {USUAL_SECONDS} s on")
    add("--fps", type=positive_number(1, 50), default=RATE, metavar="N", help=f"pictures a second; default: {RATE}")
    add("--speed", type=positive_number(0.01, 1000), default=1, metavar="X", help="times real time; default: 1")
    add("--view", choices=["2d", "3d"], default="2d", help="default: 2d")
    add("--orbit", type=numbers("YAW,PITCH"), metavar="YAW,PITCH", help="of the 3D camera, in degrees")
    add("--size", type=_size, default=(1280, 720), metavar="WxH", help="in pixels; default: 1280x720")
    add("--area", type=numbers("X,Y,W,H"), metavar="X,Y,W,H", help="the tiles to show")
    add("--unit", metavar="ID", help="select this unit, so that its path and search are shown")
    add("--show", type=names, action="extend", default=[], metavar="A,B", help=f"add overlays: {', '.join(OVERLAYS)}")
    add("--hide", type=names, action="extend", default=[], metavar="A,B", help="leave out overlays")
    add("--heat", choices=UNITS, help="add a heat map: of the range, or of all up to the picture's time")
    add("--no-legend", action="store_true", help="leave out the legends")
    add_force(parser)
    add_comparison(parser)
    add_settings(parser)
    add_json(parser)


def _size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"([0-9]{1,6})[x×,]([0-9]{1,6})", text.lower())):
        raise argparse.ArgumentTypeError(f"expected WxH, not {text!r}")
    return int(match[1]), int(match[2])


def execute(arguments: argparse.Namespace) -> Exit:
    content, output = opened(arguments.file, settings_from(arguments), accept_guesses=True), arguments.output
    picture_targets(output, arguments.size, 1)  # refuses a name that is no picture's
    first = content.timeline.start if isinstance(content, Trace) else 0
    start = first if arguments.time is None else arguments.time
    usual_end = start + USUAL_SECONDS * arguments.speed * (output.suffix.lower() != ".png")
    end = usual_end if arguments.to is None else arguments.to
    if end <= start or output.suffix.lower() != ".png":  # how many numbered PNGs there are depends on the run
        checked(arguments, picture_targets(output, arguments.size, 1))
    shot = _shot(content, arguments, start, end)
    times = shot.times(start, end, arguments.fps, arguments.speed)
    outputs = checked(arguments, picture_targets(output, arguments.size, len(times)))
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


def _shot(content: Content, arguments: argparse.Namespace, start: float, end: float) -> Shot:
    viewer = viewer_for(arguments.view, arguments.size, [*usual_overlays(content), *arguments.show, *arguments.hide])
    viewer.overlays = viewer.overlays - set(arguments.hide) | ({"heat"} if arguments.heat else set())
    if arguments.heat and end <= 0:
        raise InputError("--heat adds up a stretch of the run, so give its end with --time, or a range")
    if arguments.orbit:
        viewer.camera.turn_to(*map(math.radians, arguments.orbit))
    if kind_of(content) in ("scenario", "recording") or rival_from(arguments):
        load_kernels()
    area = arguments.area and Rect(*arguments.area)
    shot = shot_of(content, viewer, start, end, area, arguments.unit, arguments.heat or "traffic")
    shot.has_legend = not arguments.no_legend
    if not rival_from(arguments):
        return shot
    rival, names = played_rival(content, arguments.compare, end + look_ahead(viewer.overlays))
    second = SecondFuture(shot.timeline, rival.timeline, arguments.side_by_side)
    if parting := TimelineComparer(shot.timeline, rival.timeline, tolerance=0).advance(min(end, rival.timeline.end)):
        second.marks["they part"] = parting
    second.fit(viewer.camera, *shot.size, shot.stage)
    viewer.camera.frame(shot.stage)
    return replace(shot, name=names[0], second=second, second_name=names[1])


def _pictures(shot: Shot, times: list[float], progress: ProgressBar) -> Iterator[Image.Image]:
    for number, time in enumerate(times):
        progress.show(f"picture {number + 1} of {len(times)}", number / len(times))
        yield shot.picture(hidden_renderers(), time, is_still=len(times) == 1)
