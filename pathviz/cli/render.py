"""`pathviz render`."""

import argparse
import json
import re
import sys
from pathlib import Path

from pathviz.cli.common import Exit, add_json, numbers
from pathviz.cli.simulating import add_settings, load_kernels, settings_from
from pathviz.errors import printable
from pathviz.formats.trace_reader import Trace
from pathviz.lab.stills import usual_overlays, viewer_for, write_picture
from pathviz.overlays.catalogue import OVERLAYS
from pathviz.playback.opening import open_file
from pathviz.world.ground import Rect


def describe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a scenario, a map or a trace")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="F.png")
    parser.add_argument("--time", type=float, default=0, metavar="T", help="in seconds; default: 0")
    parser.add_argument("--view", choices=["2d", "3d"], default="2d")
    parser.add_argument("--size", type=_size, default=(1280, 720), metavar="WxH", help="in pixels; default: 1280x720")
    parser.add_argument("--area", type=numbers("X,Y,W,H"), metavar="X,Y,W,H", help="the tiles to show")
    parser.add_argument("--unit", metavar="ID", help="select this unit, so that its path and search are shown")
    parser.add_argument(
        "--show", type=_names, action="extend", default=[], metavar="A,B", help=f"add overlays: {', '.join(OVERLAYS)}"
    )
    parser.add_argument("--hide", type=_names, action="extend", default=[], metavar="A,B", help="leave out overlays")
    add_settings(parser)
    add_json(parser)


def _size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"([0-9]{1,6})[x×,]([0-9]{1,6})", text.lower())):
        raise argparse.ArgumentTypeError(f"expected WxH, not {text!r}")
    return int(match[1]), int(match[2])


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def execute(arguments: argparse.Namespace) -> Exit:
    content = open_file(arguments.file, settings_from(arguments))
    viewer = viewer_for(arguments.view, arguments.size, [*usual_overlays(content), *arguments.show, *arguments.hide])
    viewer.overlays -= set(arguments.hide)
    if isinstance(content, Trace):
        print(content.notice, file=sys.stderr, end="\n" * bool(content.notice))
    elif not content.is_only_a_map:
        load_kernels()
    area = arguments.area and Rect(*arguments.area)
    time = write_picture(content, viewer, arguments.time, area, arguments.output, arguments.unit)
    if arguments.json:
        print(json.dumps({"output": str(arguments.output), "time": time}))
    else:
        print(f"wrote {printable(str(arguments.output))}, at {time:g} s")
    return Exit.SUCCESS
