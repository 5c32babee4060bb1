"""`pathviz [FILE]`."""

import argparse
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from pathviz import resources
from pathviz.app.launch import show_with
from pathviz.app.shell.request import OpenRequest, read_request
from pathviz.cli.common import Exit, seconds
from pathviz.cli.options.engine import add_plugin
from pathviz.cli.options.outputs import add_force, checked, checked_options
from pathviz.cli.options.settings import (
    add_comparison,
    add_rules,
    add_settings,
    load_kernels,
    rival_from,
    settings_from,
)
from pathviz.formats import file_kinds
from pathviz.formats.output import Output, Target
from pathviz.overlays.catalogue import DEFAULTS
from pathviz.render.context import has_display
from pathviz.reports.pictures import viewer_for, write_picture
from pathviz.sources.comparison_runs import RERUNS
from pathviz.sources.opening import open_file
from pathviz.sweeps.journal import journal_at

_DEMO_PICTURE, _DEMO_TIME, _DEMO_UNIT = Path("pathviz-demo.png"), 24, "70"


def describe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", metavar="FILE", help="a path, or the name of a scenario that comes with pathviz"
    )
    add_settings(parser)
    parser.add_argument("--time", type=seconds, metavar="T", help="run to this time, and pause there")
    parser.add_argument("--record", type=Path, metavar="F.mcap", help="record the run to this file as it goes")
    add_force(parser)
    add_plugin(parser)
    add_comparison(parser)
    add_rules(parser)
    parser.add_argument(
        "--scen", type=Path, metavar="F", help="browse these queries; default: FILE.scen, if there is one"
    )
    parser.add_argument("--map", type=Path, metavar="F", help="the map of a Posthoc trace")
    parser.add_argument("--version", action="version", version=f"pathviz {version('pathviz')}")


def execute(arguments: argparse.Namespace) -> Exit:
    settings = settings_from(arguments)
    if arguments.file is None and arguments.plugin is None and not has_display():
        demo = open_file(resources.demo(), settings)
        [output] = checked(arguments, [Target(_DEMO_PICTURE, file_kinds.OUR_PNG)])
        load_kernels()
        write_picture(demo, viewer_for("3d", (1280, 720), DEFAULTS), _DEMO_TIME, None, output, _DEMO_UNIT)
        print(f"There is no display for the window, so the demo was rendered to {_DEMO_PICTURE.resolve()}")
    else:
        path = resources.find(arguments.file or resources.demo())
        request = OpenRequest(
            path,
            settings,
            arguments.time,
            compare=rival_from(arguments),
            side_by_side=arguments.side_by_side,
            rules=arguments.rules,
            queries=arguments.scen,
            search_map=arguments.map,
        )
        show_with(replace(request, record=_checked_record(arguments, request)), plugin=arguments.plugin)
    return Exit.SUCCESS


def _checked_record(arguments: argparse.Namespace, request: OpenRequest) -> Output | None:
    """Returns the file of --record. To learn all that the window will read, it opens the request once already."""
    if arguments.record is None:
        return None
    files = () if journal_at(request.path) else read_request(request).files
    rival = None if request.compare in ("", *RERUNS) else resources.find(request.compare)
    named = filter(None, (request.path, arguments.plugin, request.queries, rival))
    return checked_options(arguments, [*files, *named], record=file_kinds.RECORDING)[0]
