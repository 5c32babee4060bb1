"""ORCA as an engine to grade, and an example of one to copy: it imports nothing from pathviz.

    pathviz torture --engine "python -m pathviz.adapters.orca" --stay-up

Each unit follows its shortest path over the ground, and ORCA (RVO2, through pyrvo) steers it around other units.
"""

import heapq
import json
import math
import random
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import IO, Any

import numpy as np

try:
    from pyrvo import RVOSimulator
except ImportError:
    sys.exit('ORCA needs pyrvo, which comes with the "orca" extra of pathviz')

SIGHT, NEIGHBOURS = 1.0, 6  # the range beyond a unit's width, in tiles; the most neighbours that it avoids
HORIZON, WALL_HORIZON = 1.0, 0.2  # seconds
MARGIN = 0.02  # added to each radius, since ORCA lets a dense crowd overlap
NOISE = 0.2  # as a share of the speed; breaks ties that would leave two units face to face for ever
REPLAN_TICKS = 5
TOUCHING = 0.15  # tiles; a smaller gap counts as contact
SUPPORTS = [  # it ignores heights, costs and turn rates, and never shrinks a villager
    *("move", "patrol", "gather", "attack", "hold", "stop", "remove", "build", "demolish", "paint", "buildings"),
    *("gates", "water", "mixed_domains", "mixed_sizes", "late_units", "leave", "search_events"),
]
AT_REST = {"hold": "holding", "gather": "working", "attack": "working"}

Json = dict[str, Any]
Node = tuple[int, int]  # in half tiles, so that a wide unit finds the middle of a two-tile gap
Box = tuple[float, float, float, float]
Routes = dict[Node, tuple[float, Node]]  # for each node: its distance to the end, and the next node
STEPS = [(i, j, math.hypot(i, j)) for i, j in product((-1, 0, 1), repeat=2) if i or j]


def nearest_in(box: Box, at: complex) -> complex:
    x, y, width, height = box
    return complex(min(max(at.real, x), x + width), min(max(at.imag, y), y + height))


def node_at(at: complex) -> Node:
    return round(2 * at.real), round(2 * at.imag)


class OrcaGround:
    """The map as the units of one domain and team see it. Points are complex numbers."""

    def __init__(self, tiles: Any, buildings: list[Json], domain: str, team: int) -> None:
        blocked = ~np.isin(tiles, list(".," if domain == "land" else "~,"))
        for x, y, width, height in (one["rect"] for one in buildings if team not in one["passable_by"]):
            blocked[y : y + height, x : x + width] = True
        self.blocked, self.orca = np.pad(blocked, 1, constant_values=True), RVOSimulator()
        for outline in outlines(self.blocked):
            self.orca.add_obstacle(outline)
        self.orca.process_obstacles()
        self._open: dict[float, set[Node]] = {}
        self._fields: dict[tuple[float, Box, Node], Routes] = {}
        self.unlogged_searches: list[int] = []  # how many nodes each expanded

    def has_line_of_sight(self, start: complex, end: complex, radius: float) -> bool:
        """True if a circle can go nearly straight from start to end. ORCA slides it around corners that it grazes."""
        nodes, parts = self._nodes(radius), int(abs(end - start) * 4) + 1
        return all(node_at(start + (end - start) * part / parts) in nodes for part in range(1, parts + 1))

    def aim(self, at: complex, radius: float, goal: Box) -> tuple[complex, float]:
        """Returns the furthest visible point on the path, and the distance to the goal or its nearest open point."""
        end = nearest_in(goal, at)
        end += (at - end) / max(abs(at - end), 1e-9) * (radius + MARGIN if goal[2] else 0)
        if self.has_line_of_sight(at, end, radius):
            return end, abs(end - at)
        x, y = node_at(at)
        if not (starts := self._nodes(radius).intersection(product((x - 1, x, x + 1), (y - 1, y, y + 1)))):
            return at, math.inf
        node = min(starts, key=lambda node: abs(complex(*node) / 2 - at))
        routes, path = self._routes(radius, goal, node), [node]
        while len(path) < 9:
            path.append(routes[path[-1]][1])
        points = (complex(*path[ahead]) / 2 for ahead in (8, 4, 2, 1))
        aim = next((point for point in points if self.has_line_of_sight(at, point, radius)), complex(*node) / 2)
        return aim, routes[node][0] / 2 + abs(complex(*node) / 2 - at)

    def _nodes(self, radius: float) -> set[Node]:
        """Returns the nodes on which a circle of this radius fits."""
        if radius not in self._open:
            reach, (height, width) = math.ceil(2 * radius), self.blocked.shape
            halves = np.pad(self.blocked.repeat(2, 0).repeat(2, 1)[2:-2, 2:-2], reach, constant_values=True)
            is_closed = np.zeros((2 * height - 3, 2 * width - 3), bool)
            for i, j in product(range(2 * reach), repeat=2):
                if abs(nearest_in((i - reach, j - reach, 1, 1), 0)) < 2 * radius:
                    is_closed |= halves[j : j + 2 * height - 3, i : i + 2 * width - 3]
            self._open[radius] = {(x, y) for y, x in np.argwhere(~is_closed).tolist()}
        return self._open[radius]

    def _routes(self, radius: float, goal: Box, start: Node) -> Routes:
        """Returns routes from every node that `start` can reach to the reachable nodes nearest the goal."""
        known = {key[1]: routes for key, routes in self._fields.items() if key[0] == radius and start in routes}
        if goal not in known:
            region = next(iter(known.values()), None) or dijkstra(self._nodes(radius), [start])
            gaps = {node: abs(nearest_in(goal, complex(*node) / 2) - complex(*node) / 2) for node in region}
            least = min(gaps.values()) + 1e-6
            ends = [node for node, gap in gaps.items() if gap <= least]
            known[goal] = self._fields[radius, goal, start] = dijkstra(self._nodes(radius), ends)
            self.unlogged_searches.append(len(known[goal]))
        return known[goal]


def dijkstra(nodes: set[Node], sources: list[Node]) -> Routes:
    """Returns the shortest route from every reachable node to one of the sources, cutting no corners."""
    routes, queue = {source: (0.0, source) for source in sources}, sorted((0.0, source) for source in sources)
    while queue:
        cost, here = heapq.heappop(queue)
        x, y = here
        for i, j, length in STEPS if cost == routes[here][0] else ():
            node, further = (x + i, y + j), cost + length
            is_nearer = further < routes[node][0] - 1e-9 if node in routes else node in nodes
            if is_nearer and (x + i, y) in nodes and (x, y + j) in nodes:
                routes[node] = further, here
                heapq.heappush(queue, (further, node))
    return routes


def outlines(blocked: Any) -> list[list[tuple[float, float]]]:
    """Returns the outlines of the open ground as polygons, wound in the direction that RVO2 needs."""
    edges = defaultdict(list)
    for y, x in np.argwhere(~blocked).tolist():
        for direction in (1, 1j, -1, -1j):
            if blocked[y + int(direction.imag), x + int(direction.real)]:
                edges[complex(x - 0.5, y - 0.5) + direction * (1 + 1j) / 2].append(direction * -1j)
    loops = []
    while start := next(([corner] for corner, directions in edges.items() if directions), None):
        corners, direction = start, edges[start[0]].pop()
        while (corner := corners[-1] + direction) != corners[0]:
            direction = max(edges[corner], key=lambda turn: (direction / turn).imag)  # keeps touching walls joined
            edges[corner].remove(direction)
            corners.append(corner)
        around = zip(np.roll(corners, 1), corners, np.roll(corners, -1), strict=True)
        loops.append([(here.real, here.imag) for before, here, after in around if here - before != after - here])
    return loops


def off_map_position(unit: int) -> tuple[float, float]:
    """Returns where to keep a unit that is not on the map, since RVO2 cannot remove an agent."""
    return -10.0 * (unit + 1), -10.0


@dataclass(eq=False)
class OrcaUnit:
    id: int
    spec: Json  # its entry in the job
    at: complex
    radius: float
    order: Json = field(default_factory=lambda: {"do": "stop"})
    goals_reached: int = 0  # of its current order
    busy_until: float = 0
    velocity: complex = 0
    aim: complex | None = None
    state: str = ""
    leg: Box | None = None  # the goal of a patrol or of gathering that was logged last


class OrcaGame:
    def __init__(self, job: Json, trace: IO[str]) -> None:
        self.job, self.trace, self.random, self.time = job, trace, random.Random(job["seed"]), 0.0
        self.unspawned, self.script, self.units = list(job["units"]), list(job["script"]), list[OrcaUnit]()
        self.orders: dict[int, Json] = {}  # by unit; given, but not yet started
        self.removed, self.teams_with_gates = set[int](), set[int]()  # unit ids; teams that may pass a gate
        self.crowds: dict[Box, list[OrcaUnit]] = defaultdict(list)  # the units that have arrived at each goal
        self.buildings, self.grounds = dict[str, Json](), dict[tuple[str, int], OrcaGround]()
        self.tiles = np.array([list(row) for row in job["map"]["rows"]])

    def play(self) -> None:
        header = {"pathviz_trace": 1, "engine": "ORCA", "about": self.job["name"]}
        print(json.dumps(header | {"supports": SUPPORTS, "collision": "hard"}), file=self.trace)
        if not set(self.job.get("needs", ())) <= set(SUPPORTS):
            return  # the header is enough for pathviz to skip the scenario
        self.log("map", rows=self.job["map"]["rows"])
        self.script[:0] = [{"do": "build", "time": 0, **one} for one in self.job["buildings"]]
        for tick in range(math.ceil(self.job["duration"] * self.job["tick_rate"]) + 1):
            self.time = tick / self.job["tick_rate"]
            self.move(tick)
            self.unspawned = [spec for spec in self.unspawned if spec["time"] > self.time or not self.spawn(spec)]
            self.script = [step for step in self.script if step["time"] > self.time or not self.run_command(step)]
            places = [[unit.id, round(unit.at.real, 4), round(unit.at.imag, 4)] for unit in self.units]
            self.log("frame", units=places)
            self.units = [unit for unit in self.units if not self.leaves(unit)]
            if not self.units and not self.unspawned:
                break

    def log(self, event: str, **fields: Any) -> None:
        print(json.dumps({"e": event, "t": self.time, **fields}), file=self.trace)

    def spawn(self, spec: Json) -> bool:
        new = OrcaUnit(spec["id"], spec, complex(*spec["at"]), spec["radius"])
        if spec["time"] and any(abs(unit.at - new.at) < unit.radius + new.radius for unit in self.units):
            return False
        self.units.append(new)
        self.log("spawn", **{key: spec[key] for key in ("id", "at", "radius", "speed", "group", "team", "domain")})
        return True

    def leaves(self, unit: OrcaUnit) -> bool:
        area = unit.spec["leave"]
        if unit.id not in self.removed and (area is None or nearest_in(area, unit.at) != unit.at):
            return False
        self.log("remove", id=unit.id)
        for ground in self.grounds.values():
            ground.orca.set_agent_position(unit.id, off_map_position(unit.id))
            ground.orca.set_agent_max_speed(unit.id, 0)
        return True

    def run_command(self, step: Json) -> bool:
        """Carries out a step of the script. Returns False if it must wait."""
        if step.get("when_clear") and any(abs(nearest_in(step["rect"], u.at) - u.at) < u.radius for u in self.units):
            return False
        match step:
            case {"do": "remove", "units": ids}:
                self.removed.update(ids)
            case {"units": ids}:
                self.orders |= dict.fromkeys(ids, step)
            case {"do": "build", "id": name, "rect": rect, "passable_by": teams}:
                self.buildings[name], self.grounds = step, {}
                self.teams_with_gates.update(teams)
                self.log("build", id=name, rect=rect, passable_by=teams)
            case {"do": "demolish", "id": name}:
                if self.buildings.pop(name, None) is None:
                    return False
                self.grounds = {}
                self.log("demolish", id=name)
            case {"do": "paint", "rect": [x, y, width, height], "tile": tile}:
                self.tiles[y : y + height, x : x + width], self.grounds = tile, {}
                self.log("map", rows=["".join(row) for row in self.tiles])
        return True

    def ground_of(self, unit: OrcaUnit) -> OrcaGround:
        key = unit.spec["domain"], unit.spec["team"] if unit.spec["team"] in self.teams_with_gates else -1
        if key not in self.grounds:
            self.grounds[key] = ground = OrcaGround(self.tiles, [*self.buildings.values()], *key)
            ground.orca.set_time_step(1 / self.job["tick_rate"])
            for spec in self.job["units"]:
                radius = spec["radius"] + min(MARGIN, -spec["radius"] % 0.5 / 2)  # it must still fit its gaps
                settings = SIGHT + 2 * radius, NEIGHBOURS, HORIZON, WALL_HORIZON, radius, 0
                ground.orca.add_agent(off_map_position(spec["id"]), *settings)
        return self.grounds[key]

    def move(self, tick: int) -> None:
        """Moves all units.

        RVO2 has one set of walls, so each ground has its own simulator with a copy of every unit.
        """
        velocities = [self.preferred_velocity(unit, tick) for unit in self.units]
        grounds = [self.ground_of(unit) for unit in self.units]
        busy_teams = {unit.spec["team"] for unit, preferred in zip(self.units, velocities, strict=True) if preferred}
        for unit, preferred, ground in zip(self.units, velocities, grounds, strict=True):
            yields = unit.order["do"] != "hold" and unit.spec["team"] in busy_teams  # never to enemies alone
            ground.orca.set_agent_max_speed(unit.id, unit.spec["speed"] if yields else 0)
            ground.orca.set_agent_pref_velocity(unit.id, (preferred.real, preferred.imag))
        for orca in (ground.orca for ground in dict.fromkeys(grounds)):
            for unit in self.units:
                orca.set_agent_position(unit.id, (unit.at.real, unit.at.imag))
                orca.set_agent_velocity(unit.id, (unit.velocity.real, unit.velocity.imag))
            orca.do_step()
        for unit, preferred, ground in zip(self.units, velocities, grounds, strict=True):
            unit.velocity = complex(*ground.orca.get_agent_velocity(unit.id).to_tuple())
            if not preferred and abs(unit.velocity) < 0.05:  # or a crowd would creep for ever
                unit.velocity = 0
            unit.at += unit.velocity / self.job["tick_rate"]

    def preferred_velocity(self, unit: OrcaUnit, tick: int) -> complex:
        """Returns the velocity that the unit would have if nobody were in its way."""
        if (order := self.orders.pop(unit.id, None)) is not None:
            unit.order, unit.goals_reached, unit.busy_until, unit.aim = order, 0, 0, None
            self.log("order", id=unit.id, goal=order.get("to"))
            unit.leg = None
        goal = None if self.time < unit.busy_until else self.goal_of(unit)
        if goal and goal != unit.leg and unit.order["do"] in ("patrol", "gather"):
            self.log_leg(unit, goal)
        if (state := "moving" if goal else AT_REST.get(unit.order["do"], "idle")) != unit.state:
            unit.state = state
            self.log("state", id=unit.id, state=state)
        if goal is None:
            return 0
        if unit.aim is None or (tick + unit.id) % REPLAN_TICKS == 0 or abs(unit.aim - unit.at) < 0.1:
            ground = self.ground_of(unit)
            unit.aim, left = ground.aim(unit.at, unit.radius, goal)
            while ground.unlogged_searches:
                self.log("search", id=unit.id, expansions=ground.unlogged_searches.pop())
            if self.has_arrived(unit, goal, left):
                pause = ("work_time", "unload_time")[unit.goals_reached % 2]
                unit.busy_until = self.time + (unit.spec[pause] if unit.order["do"] == "gather" else 0)
                unit.goals_reached, unit.aim = unit.goals_reached + 1, None
                return 0
        direction = (unit.aim - unit.at) * self.job["tick_rate"]
        noise = NOISE * complex(self.random.random() - 0.5, self.random.random() - 0.5)
        return complex(direction / max(abs(direction) / unit.spec["speed"], 1) * (1 + noise))

    def log_leg(self, unit: OrcaUnit, goal: Box) -> None:
        """Logs an order to a patrol's next point, or to within reach of a building's furthest corner."""
        x, y, width, height = unit.leg = goal
        reach = {"range": math.hypot(width, height) / 2 + unit.radius + TOUCHING} if width else {}
        self.log("order", id=unit.id, goal=[x + width / 2, y + height / 2], **reach)

    def goal_of(self, unit: OrcaUnit) -> Box | None:
        match unit.order:
            case {"do": "move", "to": [x, y]} if not unit.goals_reached:
                return x, y, 0, 0
            case {"do": "patrol", "points": points}:
                x, y = points[unit.goals_reached % len(points)]
                return x, y, 0, 0
            case {"do": "gather", "source": source, "depot": depot} if {source, depot} <= self.buildings.keys():
                x, y, width, height = self.buildings[depot if unit.goals_reached % 2 else source]["rect"]
                return x, y, width, height
            case {"do": "attack", "group": group}:
                targets = [other for other in self.units if other.spec["group"] == group]
                target = min(targets, key=lambda other: abs(other.at - unit.at), default=None)
                if target and abs(target.at - unit.at) > target.radius + unit.radius + TOUCHING:
                    return round(2 * target.at.real) / 2, round(2 * target.at.imag) / 2, 0, 0
        return None

    def has_arrived(self, unit: OrcaUnit, goal: Box, left: float) -> bool:
        """True if the unit has arrived. Units cannot all stand on one goal, so touching the crowd there counts too."""
        if unit.order["do"] == "gather":
            return abs(nearest_in(goal, unit.at) - unit.at) < unit.radius + TOUCHING
        if unit.order["do"] == "patrol":
            return left < min(unit.radius * math.sqrt(len(unit.order["units"])), 1.5)
        if unit.order["do"] == "attack":
            return False
        there = self.crowds[goal]
        if left > 1.3 * (unit.radius + MARGIN) * math.sqrt(len(there)) + 2 * unit.radius:
            return False
        others = (other for other in there if other is not unit)
        touches = any(abs(other.at - unit.at) < other.radius + unit.radius + TOUCHING for other in others)
        if arrived := touches or left < 0.05:
            there.append(unit)
        return arrived


def main() -> None:
    for line in sys.stdin:
        job = json.loads(line)
        with Path(job["trace"]).open("w", encoding="utf-8") as trace:
            OrcaGame(job, trace).play()
        print("pathviz: done", flush=True)


if __name__ == "__main__":
    main()
