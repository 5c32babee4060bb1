import json
import runpy
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft7Validator
from recorded import PINNED, STORED

from pathviz import resources
from pathviz.errors import InputError
from pathviz.formats.files import read_file
from pathviz.formats.scenario import reader
from pathviz.overlays.catalogue import OVERLAYS

TEXT = (resources.shipped("schemas") / "scenario.json").read_text("utf-8")
SCHEMA = json.loads(TEXT)
BASE = {
    "map": "........\n" * 4,
    "buildings": {"mine": [0, 0, 1, 1], "mill": [7, 0, 1, 1]},
    "groups": {"a": {"type": "villager", "at": [[2.5, 2.5], [3.5, 2.5]]}},
}


def verdicts(write, text):
    """The schema's and the reader's."""
    document = BASE | yaml.safe_load(text)
    write("room.csv", "0,0,0,0,0,0,0,0\n" * 3 + "0,0,0,0,0,0,0,1\n")
    try:
        is_read = bool(read_file(write("s.yaml", yaml.safe_dump(document))))
    except InputError:
        is_read = False
    return Draft7Validator(SCHEMA).is_valid(document), is_read


def test_the_shipped_schema_is_what_the_declarations_give():
    Draft7Validator.check_schema(SCHEMA)
    generator = runpy.run_path(Path(__file__).parents[2] / "docs" / "scenario_schema.py")
    assert generator["schema_text"](OVERLAYS) == TEXT, "run: python dev.py docs"


def test_it_has_the_readers_keys():
    top = SCHEMA["properties"]
    options = [[*top[key]["anyOf"][3]["properties"]] for key in ("map", "heights")]
    assert ({*top}, options) == ({*reader._KEYS}, [[*reader._MAP_KEYS], [*reader._HEIGHTS_KEYS]])
    for section in ("script", "expect"):
        entry = top[section]["items"]
        keys = {key for rule in entry["dependencies"].values() for key in rule["propertyNames"]["enum"]}
        assert {*entry["properties"]} == keys


def test_every_key_has_help():
    def bare(schema):
        parts = schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ()
        fields = schema.get("properties", {}) if isinstance(schema, dict) else {}
        return [key for key, field in fields.items() if not field.get("description")] + [
            key for part in parts for key in bare(part)
        ]

    assert bare(SCHEMA) == []


def test_every_shipped_scenario_and_map_is_valid():
    files = [path for folder in ("torture_tests", "maps") for path in resources.shipped(folder).glob("*.yaml")]
    assert len(files) > 40
    for path in (*files, PINNED, STORED / "scenario-1.yaml"):
        errors = Draft7Validator(SCHEMA).iter_errors(yaml.safe_load(path.read_text("utf-8")))
        assert [f"{path.name}: {error.json_path}: {error.message[:99]}" for error in errors] == []


@pytest.mark.parametrize(
    "text",
    [
        "{heights: null, script: null, preset: de, seed: 0, tick_rate: 12.5, about: 1066}",
        "map: [........, ........, '.......#', ........]",
        "map: room.csv",
        "map: {file: room.csv, blocked: [1, 2], coarsen: 1, invert: false}",
        "heights: {file: room.csv, invert: true}",
        "params: {wait_limit: 7.5, search_limit: 100, sorted_open_list: 'off'}",
        "unit_types: {villager: {small_radius: 0}, raft: {radius: 1, speed: 1, domain: water}}",
        "buildings: {gate: {rect: [1, 1, 1, 2], passable_by: [1, 3]}}",
        "groups: {7: {type: boat, count: 2, area: [-1, 0, 4, 2.5], player: 0, team: 2, time: 3, leave: [0, 0, 1, 1]}}",
        "script: [{group: a, members: [1], gather: [mine, mill]}, {group: a, remove: true, time: 2}]",
        "script: [{paint: rock, tiles: [1, 1, 2, 1], when_clear: true}, {height: 9, tiles: [[0, 0, 1, 1]]}]",
        "expect: [{no_finding: stuck}, {group: a, trips_at_least: 2, from: 5}]",
    ],
)
def test_what_the_reader_takes_is_valid(write, text):
    assert verdicts(write, text) == (True, True)


@pytest.mark.parametrize(
    "text",
    [
        "map: null",
        'map: "..x.....\\n........\\n"',
        "map: {file: room.csv, layers: walls}",
        "map: {layer: walls}",
        "heights: {file: room.csv, layer: walls}",
        "format: 2",
        "durations: 5",
        "duration: -1",
        "preset: age2",
        "params: {wait_limt: 3}",
        "params: {search_limit: 7}",
        "params: {search_limit: 100.5}",
        "params: {sorted_open_list: 2}",
        "unit_types: {cart: {radius: 0.5}}",
        "unit_types: {villager: {turn_rate: 1}}",
        "buildings: {hut: [1, 1, 0.5, 1]}",
        "buildings: {hut: [1, 1]}",
        "buildings: {gate: {passable_by: [1]}}",
        "groups: {a: {at: [[1, 1]]}}",
        "groups: {a: {type: villager, at: [1, 1]}}",
        "groups: {a: {type: villager, area: [1, 1, 2, 2]}}",
        "groups: {a: {type: villager, count: 1, at: [[1, 1]], area: [1, 1, 2, 2]}}",
        "script: [{move: [1, 1]}]",
        "script: [{group: a}]",
        "script: [{group: a, move: [1, 1], hold: true}]",
        "script: [{group: a, hold: false}]",
        "script: [{group: a, gather: [mine, mine]}]",
        "script: [{group: a, patrol: []}]",
        "script: [{group: a, members: [], stop: true}]",
        "script: [{group: a, demolish: mine}]",
        "script: [{paint: lava, tiles: [1, 1, 1, 1]}]",
        "script: [{paint: rock}]",
        "script: [{paint: rock, tiles: []}]",
        "script: [{height: 10, tiles: [1, 1, 1, 1]}]",
        "expect: [{group: a, reach: [1, 1, 1, 1]}]",
        "expect: [{group: a, avoid: [1, 1, 1, 1], by: 3}]",
        "expect: [{travel_at_most: 3}]",
        "expect: [{no_finding: jam}]",
    ],
)
def test_a_typical_mistake_is_refused_by_both(write, text):
    assert verdicts(write, text) == (False, False)


def test_the_command_prints_it_or_writes_it(pathviz, tmp_path):
    assert pathviz("schema", "scenario") == (0, TEXT)
    assert pathviz("schema", "scenario", "-o", tmp_path / "s.json")[0] == 0
    assert (tmp_path / "s.json").read_text() == TEXT
    status, complaint = pathviz("schema", "scenario", "-o", tmp_path / "nowhere" / "s.json")
    assert (status, "s.json: its folder does not exist" in complaint) == (2, True)
