"""Makes schemas/scenario.json, from the declarations that the scenario reader uses.

tables.py writes the file. It is draft 7 of JSON Schema, which every editor knows.
"""

import json
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from pathviz import limits
from pathviz.formats.maps.options import OPTIONS, SCENARIO_KEYS, UNKNOWN
from pathviz.formats.rows import DIGITS
from pathviz.formats.scenario.reader import VERSION
from pathviz.formats.scenario.script import ACTIONS, EXPECTATIONS, TILE_NAMES
from pathviz.scenario.commands import VERBS, Argument
from pathviz.scenario.field_types import HIGHEST_LEVEL
from pathviz.scenario.network.changes import LONGEST_FREEZE, MOST_CHATTER
from pathviz.scenario.network.settings import (
    CONDITIONS,
    FEWEST_PEERS,
    MOST_PEERS,
    REMOTE_SETTINGS,
    SETTINGS,
    Arrangement,
    NetworkSetting,
    RemoteMethod,
)
from pathviz.scenario.parameters import DEFAULT_PRESET, PARAMETERS, PRESETS, SWITCH_WORDS, Parameter
from pathviz.scenario.scenario import DEFAULT_DURATION, DEFAULT_SEED, DEFAULT_TICK_RATE
from pathviz.scenario.unit_types import BUILT_IN, TYPE_PROPERTIES, TypeProperty
from pathviz.timeline.findings import KINDS
from pathviz.world.ground import CHEAPEST, DEAREST, SYMBOLS, USUAL_COST

Schema = dict[str, Any]
Details = Mapping[str, tuple[tuple[str, ...], tuple[str, ...]]]  # for each key, those that it needs and may have

_FILE = r"^[^\n]+$"


def schema_text(overlays: Collection[str]) -> str:
    return json.dumps(_scenario(overlays), indent=2) + "\n"


def _about(description: str, schema: Schema, **more: Any) -> Schema:
    """Adds a description to a schema. A reference is wrapped, because draft 7 ignores any key beside one."""
    return {"description": description, **({"allOf": [schema]} if "$ref" in schema else schema), **more}


def _ref(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}


def _number(low: float, high: float, kind: str = "number") -> Schema:
    return {"type": kind, "minimum": low, "maximum": high}


def _whole(low: int, high: int) -> Schema:
    return _number(low, high, "integer")


def _list(item: Schema, least: int = 0) -> Schema:
    return {"type": "array", "items": item, **({"minItems": least} if least else {})}


def _tuple(*items: Schema) -> Schema:
    return {"type": "array", "items": list(items), "minItems": len(items), "maxItems": len(items)}


def _either(*schemas: Schema) -> Schema:
    return {"anyOf": list(schemas)}


def _mapping(properties: Mapping[str, Schema], *required: str) -> Schema:
    needs = {"required": list(required)} if required else {}
    return {"type": "object", "properties": dict(properties), **needs, "additionalProperties": False}


def _named(value: Schema) -> Schema:
    return {"type": "object", "additionalProperties": value}


def _or_null(schema: Schema) -> Schema:
    """Allows null too, because the reader treats a key with no value as left out."""
    if "type" in schema:
        return schema | {"type": [schema["type"], "null"]}
    return schema | {"anyOf": [*schema["anyOf"], {"type": "null"}]} if "anyOf" in schema else schema


def _one_of(details: Details, properties: Mapping[str, Schema], common: Iterable[str] = ()) -> Schema:
    """Returns the schema of an entry that has exactly one of some keys, and the keys that go with that one."""
    rules = {
        key: {"required": list(needed), "propertyNames": {"enum": [key, *needed, *optional, *common]}}
        for key, (needed, optional) in details.items()
    }
    return _mapping(properties) | _either(*({"required": [key]} for key in details)) | {"dependencies": rules}


def _definitions() -> dict[str, Schema]:
    on_map, edge = _number(0, limits.MAP_SIDE), {"type": "number"}
    corner, side = _whole(0, limits.MAP_SIDE - 1), _whole(1, limits.MAP_SIDE)
    teams = _about("The teams that pass it.", _list(_ref("side")))
    gate = _mapping({"rect": _about("Its tiles.", _ref("tiles")), "passable_by": teams}, "rect")
    return {
        "name": {"type": ["string", "number", "boolean"]},
        "flag": _either({"type": "boolean"}, {"enum": [word for word in SWITCH_WORDS if word.isalpha()]}),
        "time": _number(0, limits.DURATION),
        "side": _whole(0, limits.PLAYERS),
        "point": _about("[x, y] in tiles, from the map's top left corner.", _tuple(on_map, on_map)),
        "area": _about("[x, y, width, height] in tiles.", _tuple(edge, edge, *[edge | {"minimum": 0}] * 2)),
        "tiles": _about("[x, y, width, height] in whole tiles.", _tuple(corner, corner, side, side)),
        "unit_type": _unit_type(),
        "building": _about("A rectangle of whole tiles, or a gate.", _either(_ref("tiles"), gate)),
    }


def _grid(what: str, symbols: str, options: Iterable[str]) -> Schema:
    rows = {"type": "string", "pattern": rf"^[{symbols}\s]+$"}
    file = {"type": "string", "pattern": _FILE}
    named = {"file": _about(f"The file with the {what}, relative to this one.", file)}
    listed = _list(_either(rows, {"type": "integer"}) if symbols.isdecimal() else rows, 1)
    return _either(rows, file, listed, _mapping(named | {key: _option(key) for key in options}, "file"))


def _costs() -> Schema:
    rows = {"type": "string", "pattern": rf"^[{CHEAPEST}-{DEAREST}{SYMBOLS}\s]+$"}
    fields = {"cost": _about("Of each tile.", _whole(CHEAPEST, DEAREST)), "tiles": _about("Which.", _ref("tiles"))}
    return _either(rows, _list(_either(rows, {"type": "integer"}), 1), _list(_mapping(fields, *fields), 1))


def _option(key: str) -> Schema:
    option, number = OPTIONS[key], {"type": "number"}
    shapes = {
        "": _ref("flag"),
        "V": number,
        "V,V-V": _either(number, _list(_either(number, {"type": "string"})), {"type": "string"}),
        "N": {"type": "integer", "minimum": 1},
        "|".join(UNKNOWN): {"enum": list(UNKNOWN)},
    }
    schema = _either(_ref("name"), _list(_ref("name"))) if option.repeats else shapes[option.shape]
    return _about(f"{option.help[0].upper()}{option.help[1:]}.", schema)


def _parameter(one: Parameter) -> Schema:
    presets = ", ".join(f"{preset} {one.shown(value)}" for preset, value in one.presets.items())
    ranged = _number(one.low, one.high, "integer" if one.is_count else "number")
    schema = _either(_ref("flag"), {"enum": [0, 1]}) if one.unit == "switch" else ranged
    schema = {"enum": list(one.choices)} if one.choices else schema
    counts = f" It counts {one.unit}." if one.is_count else ""
    return _about(f"{one.help}{counts} In the presets: {presets}.", schema)


def _figure(figure: TypeProperty) -> Schema:
    schema = _number(figure.low, figure.high)
    return _about(f"In {figure.unit}. {figure.help}", _either(schema, {"const": 0}) if figure.is_optional else schema)


def _unit_type() -> Schema:
    fields = {name: _figure(figure) for name, figure in TYPE_PROPERTIES.items()}
    return _mapping(fields | {"domain": _about("What it moves on.", {"enum": ["land", "water"]})})


def _unit_types() -> Schema:
    built_in = {
        name: _about(f"Changes to a built-in type: radius {kind.radius:g}, speed {kind.speed:g}.", _ref("unit_type"))
        for name, kind in BUILT_IN.items()
    }
    new = _about("A new type.", _ref("unit_type"), required=["radius", "speed"])
    return _named(new) | {"properties": built_in}


def _group() -> Schema:
    fields = {
        "type": _about("A built-in type, or one from unit_types.", _either({"enum": list(BUILT_IN)}, _ref("name"))),
        "at": _about("A point for each unit.", _list(_ref("point"), 1)),
        "count": _about("How many are scattered over the area.", _whole(1, limits.UNITS)),
        "area": _about("Where the seed scatters their centres, with no overlap.", _ref("area")),
        "player": _about("Whose they are.", _ref("side"), default=1),
        "team": _about("Units of different teams are enemies. By default it is the player.", _ref("side")),
        "time": _about("When it appears, in seconds. It waits if other units are in its place.", _ref("time")),
        "leave": _about("A unit is taken off the map when its centre enters this rectangle.", _ref("area")),
    }
    places = {"oneOf": [{"required": ["at"]}, {"required": ["area"]}], "dependencies": {"area": ["count"]}}
    return _mapping(fields, "type") | places


def _script_entry() -> Schema:
    name = _ref("name")
    arguments = {
        Argument.NONE: {"enum": [True, "yes", "on", "true"]},
        Argument.POINT: _ref("point"),
        Argument.POINTS: _list(_ref("point"), 1),
        Argument.GROUP: name,
        Argument.BUILDING: name,
        Argument.TWO_BUILDINGS: _tuple(name, name) | {"uniqueItems": True},
        Argument.NEW_BUILDINGS: _named(_ref("building")),
        Argument.TILE: {"enum": list(TILE_NAMES)},
        Argument.LEVEL: _whole(0, HIGHEST_LEVEL),
    }
    fields = {
        "group": _about("The group that takes the order.", name),
        "members": _about("Only these of the group, counted from 0.", _list(_whole(0, limits.UNITS - 1), 1)),
        **{key: _about(kind.verb.help, arguments[kind.verb.argument]) for key, kind in VERBS.items()},
        "tiles": _about(
            "A rectangle of whole tiles, or a list of them.", _either(_ref("tiles"), _list(_ref("tiles"), 1))
        ),
        "time": _about("In seconds.", _ref("time"), default=0),
        "when_clear": _about("Wait for units to be out of the way, instead of failing the run.", _ref("flag")),
    }
    return _one_of(ACTIONS, fields, ("time", "when_clear"))


def _expectation() -> Schema:
    amount = _number(0, 10**9)
    fields = {
        "group": _about("The group that it is about.", _ref("name")),
        "reach": _about("Every unit's centre has been in this rectangle by the time given.", _ref("area")),
        "settle": _about("Every unit stands still in this rectangle, from the time given to the end.", _ref("area")),
        "avoid": _about("No unit's centre is ever in this rectangle.", _ref("area")),
        "catch": _about("Every unit has caught a unit of this group by the time given.", _ref("name")),
        "late_at_most": _about("Every order arrives, at most this many seconds later than it could alone.", amount),
        "travel_at_most": _about("No unit walks more tiles than this.", amount),
        "searches_at_most": _about("No unit causes more grid searches than this.", amount),
        "trips_at_least": _about("The group delivers this many loads.", amount),
        "no_finding": _about("The run has no finding of this kind.", {"enum": list(KINDS)}),
        "by": _about("The deadline, in seconds.", _ref("time")),
        "from": _about("Loads are counted from this time.", _ref("time")),
        "name": _about("Your name for it, which its verdict starts with.", _ref("name")),
    }
    return _one_of(EXPECTATIONS, fields, ("name",))


def _settings(declared: Mapping[str, NetworkSetting]) -> dict[str, Schema]:
    return {
        name: _about(one.help, _ref("flag"))
        if one.is_switch
        else _about(f"{one.help} In {one.unit}.", _number(one.low, one.high))
        for name, one in declared.items()
    }


def _network() -> Schema:
    peer, condition, flag = _whole(1, MOST_PEERS), {"enum": list(CONDITIONS)}, _ref("flag")
    tuning = {"condition": _about("Named settings, which the others go on top of.", condition), **_settings(SETTINGS)}
    event = {
        **_script_entry()["properties"],
        **tuning,
        "time": _about("Seconds on the wall clock. A setting with none is there from the lobby on.", _ref("time")),
        "peer": _about("Whose machine and links, or who does it.", peer),
        "between": _about("A link, both ways.", _tuple(peer, peer)),
        "from": _about("A link, one way.", peer),
        "to": _about("A link, one way.", peer),
        "partition": _about("These peers are cut off from the rest.", _list(peer, 1)),
        "heal": _about("The partition ends.", flag),
        "crash": _about("The peer goes without a word.", flag),
        "leave": _about("The peer says goodbye.", flag),
        "freeze": _about("One frame takes this many ms longer.", _number(0, LONGEST_FREEZE)),
        "chatter": _about("A command of this many bytes, which does nothing.", _whole(0, MOST_CHATTER)),
        **{verb: _about(f"Everyone's game takes a {verb}.", flag) for verb in ("pause", "step")},
        "resume": _about("Everyone's game goes on.", flag),
        "fork": _about("Everyone goes back to this time of the game.", _ref("time")),
        "alone": _about("The order runs on this peer only, which plants a desync.", flag),
    }
    method = {"enum": [*map(str, RemoteMethod)]}
    remote = {
        "client": _about("The peer whose view it is.", _whole(2, MOST_PEERS)),
        "method": _about("How state is sent.", method),
        "view": _about("What the client has on its screen.", _ref("area")),
    }
    fields = {
        "peers": _about("How many copies of the simulation.", _whole(FEWEST_PEERS, MOST_PEERS), default=FEWEST_PEERS),
        "arrangement": _about("How commands reach everyone.", {"enum": [*map(str, Arrangement)]}),
        **tuning,
        "events": _about("Settings of one link or peer, and what happens on the way.", _list(_mapping(event))),
        "remote": _about(
            "What a client that is sent state would see.",
            _either(flag, method, _mapping(remote | _settings(REMOTE_SETTINGS))),
        ),
    }
    return _either(condition, _mapping(fields))


def _scenario(overlays: Collection[str]) -> Schema:
    parameters = {name: _parameter(one) for name, one in PARAMETERS.items()}
    tiles = _grid("map", SYMBOLS, SCENARIO_KEYS)
    optional = {
        "about": _about("A sentence, shown over the map.", _either(_ref("name"))),
        "tags": _about("Words by which `pathviz torture --tag` picks it.", _list(_ref("name"))),
        "heights": _about(
            "Rows of digits, one for each tile, or a heightmap's file.",
            _grid("heights", "".join(DIGITS), ("invert", "coarsen")),
        ),
        "height_step": _about("The height of one digit, in tiles.", _number(0, 16), default=0.5),
        "costs": _about(f"What searches pay to cross each tile. The usual cost is {USUAL_COST}.", _costs()),
        "tick_rate": _about("Ticks a second.", _number(1, limits.TICK_RATE), default=DEFAULT_TICK_RATE),
        "preset": _about("A value for every parameter.", _either({"enum": list(PRESETS)}), default=DEFAULT_PRESET),
        "seed": _about("It scatters the groups, and breaks ties.", _whole(0, limits.SEED), default=DEFAULT_SEED),
        "params": _about("Parameters that differ from the preset.", _mapping(parameters)),
        "unit_types": _about("New types, or changes to built-in ones.", _unit_types()),
        "buildings": _about("Buildings and gates, by name.", _named(_ref("building"))),
        "groups": _about("Units, by the name of their group.", _named(_group())),
        "script": _about("Orders and changes to the map. Each entry has one action.", _list(_script_entry())),
        "duration": _about("In seconds.", _number(0, limits.DURATION), default=DEFAULT_DURATION),
        "expect": _about("What must hold for the run to pass.", _list(_expectation())),
        "overlays": _about("Overlays to switch on when it is shown.", _list({"enum": list(overlays)})),
        "network": _about("Peers that play it in lockstep, over a simulated network.", _network()),
    }
    fields = {
        "format": _about("The version of this format.", {"const": VERSION}),
        "map": _about('Rows of tiles after "|": . land, "," shallows, ~ water, # rock, T trees. Or a map file.', tiles),
        **{key: _or_null(schema) for key, schema in optional.items()},
    }
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "pathviz scenario",
        "description": "A map, units, orders, and what is expected of the run. Lengths are in tiles, times in seconds.",
        **_mapping(fields, "map"),
        "definitions": _definitions(),
    }
