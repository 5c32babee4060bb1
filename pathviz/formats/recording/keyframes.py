"""Keyframes: snapshots of the engine, from which a recorded run can be continued."""

from typing import Any

import numpy as np
from msgspec import Struct, convert
from msgspec.structs import asdict

from pathviz import limits
from pathviz.formats.recording.bundles import Bundle, pack, require
from pathviz.formats.recording.documents import (
    Document,
    read_command,
    read_type,
    read_values,
    write_command,
    write_type,
)
from pathviz.records import NONE, Array
from pathviz.scenario.parameters import Params, params_table
from pathviz.scenario.scenario import Scenario
from pathviz.search.pather import Route
from pathviz.sim.path_cache import PathCache
from pathviz.sim.simulation import Refusal
from pathviz.sim.snapshot import Snapshot
from pathviz.sim.state import Globals, Group, Order, OrderKind, OrderStop, Phase, Unit, Waypoint
from pathviz.timeline.paths import SearchOutcome
from pathviz.world.fixed import TILE
from pathviz.world.ground import Domain, Ground

_RECORDS = {
    "now": Globals,
    "params": Params,
    "units": Unit,
    "orders": Order,
    "stops": OrderStop,
    "groups": Group,
    "waypoints": Waypoint,
}


class _KeyframeFacts(Struct):
    """The parts of a snapshot that are not tables."""

    ground: int
    values: Document
    pending: list[int | Document]  # a command of the scenario by its number, and any other in full
    refusals: list[tuple[float, Document, str]]  # time, command and reason
    groups: dict[str, int]
    group_types: dict[str, str]
    tuned_types: list[Document]
    cache: list[tuple[tuple[Any, ...], list[Any], list[Any], int]]  # key, waypoints, raw path and search
    digests: tuple[str, str]  # of the path cache and of the paths


def pack_keyframe(snapshot: Snapshot, scenario: Scenario, ground: int) -> bytes:
    arrays = {name: table.view(np.int64).reshape(-1, table.itemsize // 8).T for name, table in snapshot.tables.items()}
    cached = [(key, *entry) for key, entries in snapshot.path_cache.routes.items() for entry in entries]
    scripted = {id(command): number for number, command in enumerate(scenario.commands)}
    facts = _KeyframeFacts(
        ground=ground,
        values=snapshot.values,
        pending=[scripted[id(one)] if id(one) in scripted else write_command(one) for one in snapshot.pending],
        refusals=[(one.time, write_command(one.command), one.reason) for one in snapshot.refusals],
        groups=snapshot.group_numbers,
        group_types=snapshot.group_types,
        tuned_types=[write_type(kind) for kind in snapshot.tuned_types.values()],
        cache=[(key, route.waypoints.tolist(), route.raw.tolist(), search) for key, route, search in cached],
        digests=(snapshot.path_cache.digest.hex(), snapshot.paths_digest.hex()),
    )
    return pack(arrays, **asdict(facts))


def read_keyframe(bundle: Bundle, scenario: Scenario, ground: Ground) -> Snapshot:
    facts, tables = convert(bundle.facts, _KeyframeFacts), {}
    for name, record in _RECORDS.items():
        columns = bundle.arrays[name].astype(np.int64).reshape(record.dtype.itemsize // 8, bundle.arrays[name].shape[1])
        tables[name] = np.ascontiguousarray(columns.T).reshape(-1).view(record.dtype)
    cache = PathCache(digest=bytes.fromhex(facts.digests[0]))
    for key, waypoints, raw, search in facts.cache:
        route = Route(SearchOutcome.FOUND, _points(waypoints, ground, 2), _points(raw, ground, 0), 0)
        cache.routes.setdefault(key, []).append((route, search))
    snapshot = Snapshot(
        tables,
        ground,
        values=read_values(facts.values),
        pending=[scenario.commands[one] if isinstance(one, int) else read_command(one) for one in facts.pending],
        refusals=[Refusal(time, read_command(one), reason) for time, one, reason in facts.refusals],
        group_numbers=facts.groups,
        group_types=facts.group_types,
        tuned_types={kind.name: kind for kind in map(read_type, facts.tuned_types)},
        path_cache=cache,
        paths_digest=bytes.fromhex(facts.digests[1]),
    )
    require(all(0 <= row < len(tables["groups"]) for row in facts.groups.values()), "a group")
    require(tables["params"].tobytes() == params_table(snapshot.values, scenario.tick_rate).tobytes(), "a parameter")
    _check_indices(tables, ground, max(round(scenario.tick_rate), 1))
    return snapshot


def _points(given: Any, ground: Ground, least: int) -> Array:
    points = np.array(given, np.int64).reshape(-1, 2)
    require(
        len(points) >= least and ((points >= 0) & (points // TILE <= (ground.width, ground.height))).all(), "a path"
    )
    return points


def _check_indices(tables: dict[str, Array], ground: Ground, second: int) -> None:
    """Checks every value that a kernel uses as an index or as the bound of a loop."""
    units, orders, groups, now = (tables[name] for name in ("units", "orders", "groups", "now"))
    walking, last_unit, used = units[units["path"] != NONE], len(units) - 1, int(now["waypoints_used"][0])
    with_stops = units[np.isin(orders["verb"][units["order"]], (OrderKind.MOVE, OrderKind.PATROL, OrderKind.GATHER))]
    order, (right, bottom) = orders[with_stops["order"]], (ground.width * TILE, ground.height * TILE)
    ranges: list[tuple[Array, str, Any, Any]] = [
        (now, "second", second, second),
        (now, "waypoints_used", 0, len(tables["waypoints"])),
        (units, "id", np.arange(len(units)), np.arange(len(units))),
        (units, "phase", min(Phase), max(Phase)),
        (units, "domain", min(Domain), max(Domain)),
        (units, "x goal_x", 0, right),
        (units, "y goal_y", 0, bottom),
        (units, "radius full_radius small_radius wanted_radius wanted_small", 1, limits.RADIUS * TILE),
        (units, "speed level_speed", 1, 2 * limits.SPEED * TILE),
        (units, "target avoiding bumped follows blocked_by awaited", NONE, last_unit),
        (units, "round_side", -1, 1),
        (units, "attack_range", 0, limits.ATTACK_RANGE * TILE),
        (units, "group", 0, len(groups) - 1),
        (units, "order", 0, len(orders) - 1),
        (units, "passage_tile", 0, ground.width * ground.height - 1),
        (with_stops, "stop", order["first_stop"], order["first_stop"] + order["stops"] - 1),
        (walking, "path_first path_last", 0, used - 1),
        (walking, "waypoint", walking["path_first"] + 1, walking["path_last"]),
        (walking, "aim_x aim_y", -limits.MAP_SIDE * TILE, 2 * limits.MAP_SIDE * TILE),
        (tables["waypoints"][:used], "x", 0, right),
        (tables["waypoints"][:used], "y", 0, bottom),
        (orders, "verb", min(OrderKind), max(OrderKind)),
        (orders, "rally", 0, len(orders) - 1),
        (orders, "centre_x centre_y radius", 0, limits.MAP_SIDE * TILE),
        (orders, "first_stop", 0, len(tables["stops"]) - orders["stops"]),
        (orders[orders["verb"] == OrderKind.GATHER], "stops", 2, 2),
        (orders[orders["verb"] == OrderKind.ATTACK], "target_group", 0, len(groups) - 1),
        (groups, "first_unit", 0, len(units) - groups["units"]),
    ]
    for table, names, low, high in ranges:
        for name in names.split():
            require((table[name] >= low) & (table[name] <= high), f"a keyframe's {name}")
