"""Commands, unit types and grounds as JSON. What is read is checked against the limits, and raises ValueError."""

from collections.abc import Mapping, Sequence
from typing import Any

from pathviz import limits
from pathviz.errors import printable
from pathviz.formats.recording.bundles import require
from pathviz.formats.rows import DIGITS
from pathviz.scenario import commands
from pathviz.scenario.commands import Action, Command, Task
from pathviz.scenario.parameters import PARAMETERS, PRESETS
from pathviz.scenario.unit_types import FIGURES, UnitType
from pathviz.world.ground import Domain, Ground, Point, Rect, Terrain, Tile

Document = dict[str, Any]
_FAR = 20 * limits.MAP_SIDE


def number(value: Any, low: float, high: float) -> Any:
    require(type(value) in (int, float) and low <= value <= high, "a number")
    return value


def whole(value: Any, low: int, high: int) -> int:
    return int(number(value, low, high))


def _point(value: Any) -> Point:
    x, y = (number(part, -_FAR, _FAR) for part in value)
    return x, y


def read_rect(value: Any) -> Rect:
    return Rect(*_point(value[:2]), *(number(side, 0, _FAR) for side in value[2:]))


def write_ground(ground: Ground, terrain: int) -> Document:
    gates = {name: sorted(teams) for name, teams in ground.gates.items()}
    return {"terrain": terrain, "buildings": dict(ground.buildings), "gates": gates}


def read_ground(given: Document, terrains: Sequence[Terrain]) -> Ground:
    buildings = {name: read_rect(rect) for name, rect in given["buildings"].items()}
    gates = {name: frozenset(map(str, teams)) for name, teams in given["gates"].items()}
    return Ground(terrains[whole(given["terrain"], 0, len(terrains) - 1)], buildings, gates)


def write_type(kind: UnitType) -> Document:
    return {"name": kind.name, "domain": kind.domain.name.lower(), **kind.figures}


def read_type(given: Document) -> UnitType:
    figures = {
        name: 0 if figure.is_optional and not given[name] else number(given[name], figure.low, figure.high)
        for name, figure in FIGURES.items()
        if name in given
    }
    return UnitType(str(given["name"]), figures["radius"], figures["speed"], Domain[given["domain"].upper()]).tuned(
        figures
    )


def read_values(given: Mapping[str, Any]) -> dict[str, float]:
    """An older engine may have had other parameters, or other ranges."""
    return {
        name: min(max(number(float(value), -1e18, 1e18), PARAMETERS[name].low), PARAMETERS[name].high)
        for name, value in given.items()
        if name in PARAMETERS
    }


def write_command(command: Command) -> Document:
    waits = {"when_clear": True} if command.when_clear else {}
    return {"time": command.time, "origin": command.origin, **waits, **_write_action(command.action)}


def read_command(given: Document) -> Command:
    time = number(given["time"], 0, 1e12)
    return Command(_read_action(given), time, printable(str(given["origin"])), bool(given.get("when_clear")))


def _write_action(action: Action) -> Document:
    match action:
        case commands.Spawn():
            return {"do": "spawn", **vars(action), "type": write_type(action.type)}
        case commands.GiveOrder(units, task, members):
            some = {"members": members} if members else {}
            return {"do": type(task).__name__.lower(), "units": units, **some, **vars(task)}
        case commands.Remove():
            return {"do": "remove", **vars(action)}
        case commands.Build(name, rect, passable_by):
            return {"do": "build", "name": name, "rect": rect, "passable_by": sorted(passable_by)}
        case commands.Demolish(name):
            return {"do": "demolish", "name": name}
        case commands.Paint(rect, tile):
            return {"do": "paint", "rect": rect, "tile": tile.name.lower()}
        case commands.SetHeight(rect, level):
            return {"do": "height", "rect": rect, "level": level}
        case commands.SetParameters(values, preset):
            return {"do": "set", "values": dict(values), "preset": preset}
        case commands.SetUnitType(kind):
            return {"do": "retype", "type": write_type(kind)}


def _read_action(given: Document) -> Action:
    match given["do"]:
        case "spawn":
            return _read_spawn(given)
        case "build":
            return commands.Build(
                str(given["name"]), read_rect(given["rect"]), frozenset(map(str, given["passable_by"]))
            )
        case "demolish":
            return commands.Demolish(str(given["name"]))
        case "paint":
            return commands.Paint(read_rect(given["rect"]), Tile[given["tile"].upper()])
        case "height":
            return commands.SetHeight(read_rect(given["rect"]), whole(given["level"], 0, len(DIGITS) - 1))
        case "remove":
            return commands.Remove(str(given["group"]), _units(given["members"]))
        case "set":
            require(given["preset"] in ("", *PRESETS), "a preset")
            return commands.SetParameters(tuple(read_values(given["values"]).items()), given["preset"])
        case "retype":
            return commands.SetUnitType(read_type(given["type"]))
    whom = given["units"] if isinstance(given["units"], str) else _units(given["units"])
    return commands.GiveOrder(whom, _read_task(given), _units(given.get("members", ())))


def _units(given: Any) -> tuple[int, ...]:
    return tuple(whole(unit, 0, 2**31) for unit in given)


def _read_spawn(given: Document) -> commands.Spawn:
    at, count = tuple(map(_point, given["at"])), whole(given["count"], 1, limits.UNITS)
    area, leave = (None if given[key] is None else read_rect(given[key]) for key in ("area", "leave"))
    require(area is not None or len(at) == count, "a count")
    player, team = (whole(given[key], 0, limits.PLAYERS) for key in ("player", "team"))
    return commands.Spawn(str(given["group"]), read_type(given["type"]), count, at, area, player, team, leave)


def _read_task(given: Document) -> Task:
    match given["do"]:
        case "move":
            return commands.Move(_point(given["to"]))
        case "patrol":
            require(len(given["points"]) > 0, "a patrol")
            return commands.Patrol(tuple(map(_point, given["points"])))
        case "gather":
            return commands.Gather(str(given["source"]), str(given["depot"]))
        case "attack":
            return commands.Attack(str(given["group"]))
    tasks: dict[str, Task] = {"hold": commands.Hold(), "stop": commands.Stop()}
    return tasks[given["do"]]
