"""`pathviz [FILE]`."""

import argparse
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from pathviz import resources
from pathviz.app.launch import show_with
from pathviz.app.shell.request import OpenRequest, read_request
from pathviz.cli.exit_status import Exit
from pathviz.cli.loading import load_kernels
from pathviz.cli.options.comparison import add_comparison, comparison_from
from pathviz.cli.options.engine import add_plugin
from pathviz.cli.options.outputs import add_force, checked_options, checked_outputs
from pathviz.cli.options.rules import add_rules
from pathviz.cli.options.settings import add_settings, settings_from
from pathviz.cli.options.value_types import seconds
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
    add = parser.add_argument
    add("file", nargs="?", metavar="FILE", help="a path, or the name of a scenario that comes with pathviz")
    add_settings(parser)
    add("--time", type=seconds, metavar="T", help="run to this time, and pause there")
    add("--record", type=Path, metavar="F.mcap", help="record the run to this file as it goes")
    add_force(parser)
    add_plugin(parser)
    add_comparison(parser)
    add_rules(parser)
    add("--scen", type=Path, metavar="F", help="browse these Moving AI queries; default: FILE.scen, if there is one")
    add("--map", type=Path, metavar="F", help="the map of a Posthoc trace")
    add("--version", action="version", version=f"pathviz {version('pathviz')}")


def execute(arguments: argparse.Namespace) -> Exit:
    settings = settings_from(arguments)
    if arguments.file is None and arguments.plugin is None and not has_display():
        demo = open_file(resources.demo(), settings)
        [output] = checked_outputs(arguments, [Target(_DEMO_PICTURE, file_kinds.OUR_PNG)])
        load_kernels()
        write_picture(demo, viewer_for("3d", (1280, 720), DEFAULTS), _DEMO_TIME, None, output, _DEMO_UNIT)
        print(f"There is no display for the window, so the demo was rendered to {_DEMO_PICTURE.resolve()}")
    else:
        path = resources.find(arguments.file or resources.demo())
        request = OpenRequest(
            path,
            settings,
            arguments.time,
            compare=comparison_from(arguments),
            side_by_side=arguments.side_by_side,
            rules=arguments.rules,
            queries=arguments.scen,
            search_map=arguments.map,
        )
        show_with(replace(request, record=_checked_record(arguments, request)), plugin=arguments.plugin)
    return Exit.SUCCESS


def _checked_record(arguments: argparse.Namespace, request: OpenRequest) -> Output | None:
    """Returns the file of --record. The request is opened once here, to learn which files the window will read."""
    if arguments.record is None:
        return None
    files = () if journal_at(request.path) else read_request(request).files
    other = None if request.compare in ("", *RERUNS) else resources.find(request.compare)
    named = filter(None, (request.path, arguments.plugin, request.queries, other))
    return checked_options(arguments, [*files, *named], record=file_kinds.RECORDING)[0]
