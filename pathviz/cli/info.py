"""`pathviz info`."""

import argparse
import json
import sys
from typing import Any

from pathviz.cli.common import Exit, add_json
from pathviz.errors import printable
from pathviz.formats.trace_reader import Trace
from pathviz.playback.opening import open_file
from pathviz.sim.scenario import Scenario
from pathviz.world.ground import Domain, Ground


def describe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a scenario, a map or a trace")
    add_json(parser)


def execute(arguments: argparse.Namespace) -> Exit:
    content = open_file(arguments.file)
    if isinstance(content, Trace) and content.notice:
        print(content.notice, file=sys.stderr)
    facts = _of_trace(content) if isinstance(content, Trace) else _of_scenario(content)
    if arguments.json:
        print(json.dumps(facts))
    else:
        for name, value in facts.items():
            if value not in (None, ""):
                print(f"{name:14}{printable(str(value))}")
    return Exit.SUCCESS


def _of_ground(ground: Ground | None) -> dict[str, Any]:
    if ground is None:
        return dict.fromkeys(("width", "height", "passable", "buildings"))
    passable = int(ground.open_to(Domain.LAND).sum())
    return {"width": ground.width, "height": ground.height, "passable": passable, "buildings": len(ground.buildings)}


def _of_scenario(scenario: Scenario) -> dict[str, Any]:
    facts = {
        "kind": "map" if scenario.is_only_a_map else "scenario",
        "about": scenario.about,
        **_of_ground(scenario.ground),
    }
    if scenario.is_only_a_map:
        return facts
    return facts | {
        "groups": len(scenario.spawns),
        "units": sum(spawn.count for spawn in scenario.spawns),
        "duration": scenario.duration,
        "tick_rate": scenario.tick_rate,
        "expectations": len(scenario.expectations),
    }


def _of_trace(trace: Trace) -> dict[str, Any]:
    timeline = trace.timeline
    return {
        "kind": "trace",
        "about": trace.about,
        "engine": timeline.engine,
        **_of_ground(trace.first_ground),
        "units": len(timeline.roster),
        "duration": timeline.last.time - timeline.first.time,
        "frames": len(timeline),
        "searches": len(timeline.searches),
    }
