"""`pathviz info`."""

import argparse
import json
import sys
from typing import Any

import numpy as np

from pathviz.analysis.ground.exact_ground import exact_ground
from pathviz.cli.exit_status import Exit
from pathviz.cli.options.maps import add_map_options, map_options_from
from pathviz.cli.options.outputs import add_json
from pathviz.errors import printable
from pathviz.formats.maps.choices import Choices
from pathviz.formats.maps.options import flag_of
from pathviz.formats.meshes.mesh_file import MeshFile
from pathviz.formats.recording.recording import Recording
from pathviz.formats.trace.reader import Trace
from pathviz.scenario.scenario import Scenario
from pathviz.sources.opening import Settings, kind_of, open_with_choices
from pathviz.timeline.space import Space
from pathviz.world.ground import Domain, Ground
from pathviz.world.mesh.navmesh import Navmesh


def describe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a scenario, a map, a navmesh, a recording or a trace")
    add_map_options(parser)
    add_json(parser)


def execute(arguments: argparse.Namespace) -> Exit:
    settings = Settings(map_options=map_options_from(arguments))
    content, choices = open_with_choices(arguments.file, settings, accept_guesses=True)
    if not isinstance(content, Scenario) and content.notice:
        print(f"{printable(arguments.file)}: {content.notice}", file=sys.stderr)
    kind = "recording" if isinstance(content, Trace) and content.is_converted else kind_of(content)
    facts: dict[str, Any] = {"kind": kind, "about": content.about}
    facts |= _scenario_facts(content) if isinstance(content, Scenario) else _timeline_facts(content)
    facts |= _recording_facts(content) if isinstance(content, Recording) else {}
    facts |= _map_choice_facts(choices) if choices else {}
    if arguments.json:
        print(json.dumps(facts))
    else:
        for name, value in facts.items():
            if value not in (None, "", [], {}) and (name, value) != ("read_as", content.about):
                print(f"{name:14}{printable(_as_text(value))}")
    return Exit.SUCCESS


def _as_text(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_as_text(part)}" for key, part in value.items())
    if isinstance(value, tuple):
        return " to ".join(f"{end:.7g}" for end in value)
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def _map_choice_facts(choices: Choices) -> dict[str, Any]:
    return {
        "read_as": choices.summary,
        "guessed": choices.explain_guesses(),
        "layers": list(choices.layers),
        "properties": list(choices.properties),
        "terrains": list(choices.terrains),
        "options": [*map(flag_of, choices.keys)],
    }


def _ground_facts(ground: Ground | None) -> dict[str, Any]:
    if ground is None:
        return dict.fromkeys(("width", "height", "passable", "buildings"))
    passable = int(exact_ground(ground).open_at_centres(Domain.LAND).sum())
    return {"width": ground.width, "height": ground.height, "passable": passable, "buildings": len(ground.buildings)}


def _mesh_facts(mesh: Navmesh, space: Space) -> dict[str, Any]:
    """Returns what a mesh consists of, with lengths in the game's own coordinates."""
    polygons, radius = mesh.polygons, mesh.agent_radius
    low, high = ((*space.to_world(x, y), space.up_of(height)) for x, y, height in mesh.extremes.tolist())
    ranges = {
        axis: (*sorted(map(_short, ends)),) for axis, *ends in zip(space.plane + space.up, low, high, strict=True)
    }
    return {
        "polygons": len(polygons),
        "islands": int(mesh.islands.max(initial=-1)) + 1,
        "links": len(polygons.links),
        "floors": int(mesh.floors.max(initial=-1)) + 1,
        "up": space.up,
        "bounds": dict(sorted(ranges.items())),
        "areas": np.unique(polygons.areas).tolist(),
        "area_costs": dict(mesh.area_costs),
        "agent_radius": None if radius is None else _short(radius * space.tile_size),
    }


def _short(number: float) -> float:
    """Drops the digits that only come from a 32-bit float."""
    return float(f"{number:.7g}")


def _scenario_facts(scenario: Scenario) -> dict[str, Any]:
    facts = _ground_facts(scenario.ground)
    if scenario.is_only_a_map:
        return facts
    return facts | {
        "groups": len(scenario.spawns),
        "units": sum(spawn.count for spawn in scenario.spawns),
        "duration": scenario.duration,
        "tick_rate": scenario.tick_rate,
        "expectations": len(scenario.expectations),
    }


def _recording_facts(recording: Recording) -> dict[str, Any]:
    scenario, timeline = recording.scenario, recording.timeline
    return {
        **{"scenario": scenario.name, "preset": scenario.preset, "seed": scenario.seed},
        **{"ticks": timeline.tick_at(timeline.end), "bookmarks": len(recording.bookmarks)},
        "commands": sum(len(one.commands) for one in recording.interventions),
        **{"format": recording.header["pathviz_recording"], "release": str(recording.header.get("release"))},
        **{"revision": recording.header["revision"], "same_engine": recording.is_of_this_engine},
        "complete": recording.is_complete,
    }


def _timeline_facts(content: Trace | Recording) -> dict[str, Any]:
    timeline, mesh = content.timeline, content.first_mesh if isinstance(content, Trace) else None
    if isinstance(content, MeshFile):
        return _mesh_facts(content.mesh, timeline.space)
    return {
        "engine": timeline.engine,
        **_ground_facts(content.first_ground),
        **(_mesh_facts(mesh, timeline.space) if mesh else {}),
        **({"buildings": len(timeline.first.buildings)} if timeline.first.buildings else {}),
        "units": len(timeline.roster),
        "duration": timeline.end - timeline.start,
        "frames": len(timeline),
        "searches": len(timeline.searches),
    }
