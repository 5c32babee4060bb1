"""Every verb passes through every format, and stored documents are checked against the limits."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from pathviz.formats.recording.archive import MALFORMED
from pathviz.formats.recording.documents import read_command, write_command
from pathviz.formats.recording.scenarios import read_scenario, write_scenario
from pathviz.formats.scenario.reader import parse_scenario
from pathviz.formats.scenario.writer import scenario_text
from pathviz.scenario.commands import VERBS, Command, GiveOrder, Move, SetParameters, script_form
from pathviz.testing.engines.job import document_of, job_of

EVERY_VERB = """
map: [........, ........, ........, ........]
buildings: {mine: [0, 0, 1, 1], camp: [7, 0, 1, 1]}
groups:
  a: {type: villager, at: [[1.5, 2.5], [2.5, 2.5]]}
  b: {type: villager, at: [[5.5, 2.5]], player: 2}
script:
  - {group: a, members: [1], move: [3, 3]}
  - {group: a, patrol: [[1, 3], [4, 3]]}
  - {group: a, gather: [mine, camp]}
  - {group: a, attack: b}
  - {group: a, hold: true}
  - {group: a, stop: true}
  - {group: b, remove: true}
  - {build: {gate: {rect: [3, 0, 1, 1], passable_by: [10, 2]}}, when_clear: true}
  - {demolish: gate}
  - {paint: rock, tiles: [4, 0, 2, 1]}
  - {height: 3, tiles: [4, 1, 1, 1], time: 1.5}
"""


def parsed(text):
    return parse_scenario(Path("a.yaml"), text, None)


def script_of(scenario):
    return [replace(command, origin="") for command in scenario.commands[2:]]


def stored(document):
    return json.loads(json.dumps(document))


SCENARIO = parsed(EVERY_VERB)
DOCUMENTS = {document["do"]: stored(document) for document in map(write_command, SCENARIO.commands)}


def test_every_verb_comes_back_from_a_scenario_file_and_from_a_recording():
    assert [script_form(command.action).verb.name for command in script_of(SCENARIO)] == list(VERBS)
    assert script_of(parsed(scenario_text(SCENARIO))) == script_of(SCENARIO)
    again = read_scenario(stored(write_scenario(SCENARIO)), SCENARIO.ground.terrain)
    assert (again.commands, repr(again.tick_rate)) == (SCENARIO.commands, "20")


def test_a_job_spells_every_verb_as_the_manual_says():
    assert stored(document_of(job_of(SCENARIO), Path("trace"))["script"]) == [
        {"time": 0, "do": "move", "units": [1], "to": [3, 3]},
        {"time": 0, "do": "patrol", "units": [0, 1], "points": [[1, 3], [4, 3]]},
        {"time": 0, "do": "gather", "units": [0, 1], "source": "mine", "depot": "camp"},
        {"time": 0, "do": "attack", "units": [0, 1], "group": "b"},
        {"time": 0, "do": "hold", "units": [0, 1]},
        {"time": 0, "do": "stop", "units": [0, 1]},
        {"time": 0, "do": "remove", "units": [2]},
        {"time": 0, "do": "build", "id": "gate", "rect": [3, 0, 1, 1], "passable_by": [2, 10], "when_clear": True},
        {"time": 0, "do": "demolish", "id": "gate"},
        {"time": 0, "do": "paint", "rect": [4, 0, 2, 1], "tile": "#", "when_clear": False},
        {"time": 1.5, "do": "height", "rect": [4, 1, 1, 1], "level": 3},
    ]


@pytest.mark.parametrize(
    ("verb", "key", "value"),
    [
        *[("move", "to", point) for point in ([1e9, 0], [float("nan"), 0], [1], "here")],
        *[("move", "time", time) for time in (-1, float("inf"), None)],
        ("move", "members", [-1]),
        ("move", "do", "fly"),
        ("patrol", "points", []),
        ("paint", "tile", "lava"),
        ("paint", "rect", [0, 0, -1, 1]),
        ("height", "level", 10),
        *[("spawn", "count", count) for count in (0, 3, 10**6)],
        ("spawn", "team", 256),
        ("spawn", "type", {"name": "giant", "domain": "land", "radius": 50, "speed": 1}),
    ],
)
def test_a_stored_command_beyond_the_limits_is_refused(verb, key, value):
    read_command(DOCUMENTS[verb])
    with pytest.raises(MALFORMED):
        read_command(DOCUMENTS[verb] | {key: value})


def test_numpy_numbers_and_switches_can_be_stored():
    for action in (GiveOrder((0,), Move((np.float64(1.5), 2))), SetParameters((("sorted_open_list", True),))):
        assert read_command(stored(write_command(Command(action)))).action == action
