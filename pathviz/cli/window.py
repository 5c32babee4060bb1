"""`pathviz [FILE]`."""

import argparse
from importlib.metadata import version
from pathlib import Path

from pathviz import resources
from pathviz.api import show_with, viewer_for, write_picture
from pathviz.cli.common import Exit
from pathviz.cli.simulating import add_settings, load_kernels, settings_from
from pathviz.playback.opening import open_file
from pathviz.render.context import has_display

_DEMO_PICTURE, _DEMO_TIME = Path("pathviz-demo.png"), 24


def describe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", metavar="FILE", help="a path, or the name of a scenario that comes with pathviz"
    )
    add_settings(parser)
    parser.add_argument("--version", action="version", version=f"pathviz {version('pathviz')}")


def execute(arguments: argparse.Namespace) -> Exit:
    settings = settings_from(arguments)
    if arguments.file is None and not has_display():
        load_kernels()
        write_picture(
            open_file(resources.demo(), settings), viewer_for("3d", (1280, 720), None), _DEMO_TIME, None, _DEMO_PICTURE
        )
        print(f"There is no display for the window, so the demo was rendered to {_DEMO_PICTURE.resolve()}")
    else:
        show_with(arguments.file or resources.demo(), settings)
    return Exit.SUCCESS
