"""`pathviz info`."""

import argparse
import json
import sys
from typing import Any

from pathviz.cli.common import Exit, add_json
from pathviz.cli.options.maps import add_map_options, map_options_from
from pathviz.errors import printable
from pathviz.formats.maps.choices import Choices
from pathviz.formats.maps.options import flag_of
from pathviz.formats.recording.recording import Recording
from pathviz.formats.trace.reader import Trace
from pathviz.scenario.scenario import Scenario
from pathviz.sources.opening import Settings, kind_of, open_with_choices
from pathviz.world.ground import Domain, Ground


def describe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a scenario, a map, a recording or a trace")
    add_map_options(parser)
    add_json(parser)


def execute(arguments: argparse.Namespace) -> Exit:
    settings = Settings(map_options=map_options_from(arguments))
    content, choices = open_with_choices(arguments.file, settings, accept_guesses=True)
    if not isinstance(content, Scenario) and content.notice:
        print(f"{printable(arguments.file)}: {content.notice}", file=sys.stderr)
    facts: dict[str, Any] = {
        "kind": "recording" if isinstance(content, Trace) and content.is_converted else kind_of(content),
        "about": content.about,
    }
    facts |= _of_scenario(content) if isinstance(content, Scenario) else _of_timeline(content)
    facts |= _of_recording(content) if isinstance(content, Recording) else {}
    facts |= _of_choices(choices) if choices else {}
    if arguments.json:
        print(json.dumps(facts))
    else:
        for name, value in facts.items():
            if value not in (None, "", []) and (name, value) != ("read_as", content.about):
                print(f"{name:14}{printable(', '.join(value) if isinstance(value, list) else str(value))}")
    return Exit.SUCCESS


def _of_choices(choices: Choices) -> dict[str, Any]:
    return {
        "read_as": choices.summary,
        "guessed": choices.explain_guesses(),
        "layers": list(choices.layers),
        "properties": list(choices.properties),
        "terrains": list(choices.terrains),
        "options": [*map(flag_of, choices.keys)],
    }


def _of_ground(ground: Ground | None) -> dict[str, Any]:
    if ground is None:
        return dict.fromkeys(("width", "height", "passable", "buildings"))
    passable = int(ground.open_to(Domain.LAND).sum())
    return {"width": ground.width, "height": ground.height, "passable": passable, "buildings": len(ground.buildings)}


def _of_scenario(scenario: Scenario) -> dict[str, Any]:
    facts = _of_ground(scenario.ground)
    if scenario.is_only_a_map:
        return facts
    return facts | {
        "groups": len(scenario.spawns),
        "units": sum(spawn.count for spawn in scenario.spawns),
        "duration": scenario.duration,
        "tick_rate": scenario.tick_rate,
        "expectations": len(scenario.expectations),
    }


def _of_recording(recording: Recording) -> dict[str, Any]:
    scenario, timeline = recording.scenario, recording.timeline
    return {
        **{"scenario": scenario.name, "preset": scenario.preset, "seed": scenario.seed},
        **{"ticks": timeline.tick_at(timeline.end), "bookmarks": len(recording.bookmarks)},
        "commands": sum(len(one.commands) for one in recording.interventions),
        **{"format": recording.header["pathviz_recording"], "release": str(recording.header.get("release"))},
        **{"revision": recording.header["revision"], "same_engine": recording.is_of_this_engine},
        "complete": recording.is_complete,
    }


def _of_timeline(content: Trace | Recording) -> dict[str, Any]:
    timeline = content.timeline
    return {
        "engine": timeline.engine,
        **_of_ground(content.first_ground),
        "units": len(timeline.roster),
        "duration": timeline.end - timeline.start,
        "frames": len(timeline),
        "searches": len(timeline.searches),
    }
