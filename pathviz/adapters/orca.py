"""ORCA as an engine to grade, and an example of one to copy: it imports nothing from pathviz.

    pathviz torture --engine "python -m pathviz.adapters.orca" --stay-up

Each unit heads along its shortest way over the ground, and ORCA (RVO2, through pyrvo) bends that round the others.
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

SIGHT, NEIGHBOURS = 1.0, 6  # tiles beyond its own width, and how many of those in sight it heeds
HORIZON, WALL_HORIZON = 1.0, 0.2  # seconds
MARGIN = 0.02  # on each radius, since ORCA lets a dense crowd overlap
NOISE = 0.2  # of a unit's speed, which breaks the ties that would leave two face to face for ever
RETHINK = 5  # ticks
TOUCHING = 0.15
AT_REST = {"hold": "holding", "gather": "working", "attack": "working"}

Json = dict[str, Any]
Node = tuple[int, int]  # in half tiles, so that a wide unit finds the middle of a two-tile gap
Box = tuple[float, float, float, float]
Ways = dict[Node, tuple[float, Node]]  # from each node: how far it is to the end, and the next node
STEPS = [(i, j, math.hypot(i, j)) for i, j in product((-1, 0, 1), repeat=2) if i or j]


def nearest_in(box: Box, at: complex) -> complex:
    x, y, width, height = box
    return complex(min(max(at.real, x), x + width), min(max(at.imag, y), y + height))


def node_at(at: complex) -> Node:
    return round(2 * at.real), round(2 * at.imag)


class OrcaGround:
    """The map as the units of one domain and team meet it. Points are complex numbers."""

    def __init__(self, tiles: Any, buildings: list[Json], domain: str, team: int) -> None:
        blocked = ~np.isin(tiles, list(".," if domain == "land" else "~,"))
        for x, y, width, height in (one["rect"] for one in buildings if team not in one["passable_by"]):
            blocked[y : y + height, x : x + width] = True
        self.blocked, self.orca = np.pad(blocked, 1, constant_values=True), RVOSimulator()
        for outline in outlines(self.blocked):
            self.orca.add_obstacle(outline)
        self.orca.process_obstacles()
        self._open: dict[float, set[Node]] = {}
        self._fields: dict[tuple[float, Box, Node], Ways] = {}
        self.unlogged_searches: list[int] = []  # how many nodes each expanded

    def sees(self, start: complex, end: complex, radius: float) -> bool:
        """Whether a circle can go about straight from one to the other. ORCA slides it round what it grazes."""
        nodes, parts = self._nodes(radius), int(abs(end - start) * 4) + 1
        return all(node_at(start + (end - start) * part / parts) in nodes for part in range(1, parts + 1))

    def aim(self, at: complex, radius: float, goal: Box) -> tuple[complex, float]:
        """The furthest point in sight on the way, and how far it is to the end: the goal, or as near it as can be."""
        end = nearest_in(goal, at)
        end += (at - end) / max(abs(at - end), 1e-9) * (radius + MARGIN if goal[2] else 0)
        if self.sees(at, end, radius):
            return end, abs(end - at)
        x, y = node_at(at)
        if not (starts := self._nodes(radius).intersection(product((x - 1, x, x + 1), (y - 1, y, y + 1)))):
            return at, math.inf
        node = min(starts, key=lambda node: abs(complex(*node) / 2 - at))
        ways, path = self._ways(radius, goal, node), [node]
        while len(path) < 9:
            path.append(ways[path[-1]][1])
        points = (complex(*path[ahead]) / 2 for ahead in (8, 4, 2, 1))
        aim = next((point for point in points if self.sees(at, point, radius)), complex(*node) / 2)
        return aim, ways[node][0] / 2 + abs(complex(*node) / 2 - at)

    def _nodes(self, radius: float) -> set[Node]:
        """Those on which a circle fits."""
        if radius not in self._open:
            reach, (height, width) = math.ceil(2 * radius), self.blocked.shape
            halves = np.pad(self.blocked.repeat(2, 0).repeat(2, 1)[2:-2, 2:-2], reach, constant_values=True)
            is_closed = np.zeros((2 * height - 3, 2 * width - 3), bool)
            for i, j in product(range(2 * reach), repeat=2):
                if abs(nearest_in((i - reach, j - reach, 1, 1), 0)) < 2 * radius:
                    is_closed |= halves[j : j + 2 * height - 3, i : i + 2 * width - 3]
            self._open[radius] = {(x, y) for y, x in np.argwhere(~is_closed).tolist()}
        return self._open[radius]

    def _ways(self, radius: float, goal: Box, start: Node) -> Ways:
        """From all that the start can reach, to the nodes among them that are nearest the goal."""
        known = {key[1]: ways for key, ways in self._fields.items() if key[0] == radius and start in ways}
        if goal not in known:
            region = next(iter(known.values()), None) or flood(self._nodes(radius), [start])
            gaps = {node: abs(nearest_in(goal, complex(*node) / 2) - complex(*node) / 2) for node in region}
            least = min(gaps.values()) + 1e-6
            ends = [node for node, gap in gaps.items() if gap <= least]
            known[goal] = self._fields[radius, goal, start] = flood(self._nodes(radius), ends)
            self.unlogged_searches.append(len(known[goal]))
        return known[goal]


def flood(nodes: set[Node], sources: list[Node]) -> Ways:
    """Dijkstra's search, cutting no corners."""
    ways, queue = {source: (0.0, source) for source in sources}, sorted((0.0, source) for source in sources)
    while queue:
        cost, here = heapq.heappop(queue)
        x, y = here
        for i, j, length in STEPS if cost == ways[here][0] else ():
            node, further = (x + i, y + j), cost + length
            is_nearer = further < ways[node][0] - 1e-9 if node in ways else node in nodes
            if is_nearer and (x + i, y) in nodes and (x, y + j) in nodes:
                ways[node] = further, here
                heapq.heappush(queue, (further, node))
    return ways


def outlines(blocked: Any) -> list[list[tuple[float, float]]]:
    """The closed edges of the open ground, with the walls on the side on which RVO2 wants them."""
    edges = defaultdict(list)
    for y, x in np.argwhere(~blocked).tolist():
        for way in (1, 1j, -1, -1j):
            if blocked[y + int(way.imag), x + int(way.real)]:
                edges[complex(x - 0.5, y - 0.5) + way * (1 + 1j) / 2].append(way * -1j)
    loops = []
    while start := next(([corner] for corner, ways in edges.items() if ways), None):
        corners, way = start, edges[start[0]].pop()
        while (corner := corners[-1] + way) != corners[0]:
            way = max(edges[corner], key=lambda turn: (way / turn).imag)  # where two walls touch, keep them joined
            edges[corner].remove(way)
            corners.append(corner)
        around = zip(np.roll(corners, 1), corners, np.roll(corners, -1), strict=True)
        loops.append([(here.real, here.imag) for before, here, after in around if here - before != after - here])
    return loops


def parking_of(unit: int) -> tuple[float, float]:
    """RVO2 cannot take an agent out, so one that is not on the map waits off it."""
    return -10.0 * (unit + 1), -10.0


@dataclass(eq=False)
class OrcaUnit:
    id: int
    facts: Json  # its entry in the job
    at: complex
    radius: float
    order: Json = field(default_factory=lambda: {"do": "stop"})
    stop: int = 0  # how many goals of its order it has reached
    busy_until: float = 0
    velocity: complex = 0
    aim: complex | None = None
    state: str = ""


class OrcaGame:
    def __init__(self, job: Json, trace: IO[str]) -> None:
        self.job, self.trace, self.random, self.time = job, trace, random.Random(job["seed"]), 0.0
        self.coming, self.script, self.units = list(job["units"]), list(job["script"]), list[OrcaUnit]()
        self.orders: dict[int, Json] = {}  # that are yet to be taken up
        self.removed, self.keyholders = set[int](), set[int]()  # units; and teams that pass some gate
        self.crowds: dict[Box, list[OrcaUnit]] = defaultdict(list)  # that have arrived at each goal
        self.buildings, self.grounds = dict[str, Json](), dict[tuple[str, int], OrcaGround]()
        self.tiles = np.array([list(row) for row in job["map"]["rows"]])

    def play(self) -> None:
        print(json.dumps({"pathviz_trace": 1, "engine": "ORCA", "about": self.job["name"]}), file=self.trace)
        self.log("map", rows=self.job["map"]["rows"])
        self.script[:0] = [{"do": "build", "time": 0, **one} for one in self.job["buildings"]]
        for tick in range(math.ceil(self.job["duration"] * self.job["tick_rate"]) + 1):
            self.time = tick / self.job["tick_rate"]
            self.move(tick)
            self.coming = [facts for facts in self.coming if facts["time"] > self.time or not self.spawn(facts)]
            self.script = [step for step in self.script if step["time"] > self.time or not self.obey(step)]
            places = [[unit.id, round(unit.at.real, 4), round(unit.at.imag, 4)] for unit in self.units]
            self.log("frame", units=places)
            self.units = [unit for unit in self.units if not self.leaves(unit)]
            if not self.units and not self.coming:
                break

    def log(self, event: str, **fields: Any) -> None:
        print(json.dumps({"e": event, "t": self.time, **fields}), file=self.trace)

    def spawn(self, facts: Json) -> bool:
        new = OrcaUnit(facts["id"], facts, complex(*facts["at"]), facts["radius"])
        if facts["time"] and any(abs(unit.at - new.at) < unit.radius + new.radius for unit in self.units):
            return False
        self.units.append(new)
        self.log("spawn", **{key: facts[key] for key in ("id", "at", "radius", "speed", "group", "team", "domain")})
        return True

    def leaves(self, unit: OrcaUnit) -> bool:
        area = unit.facts["leave"]
        if unit.id not in self.removed and (area is None or nearest_in(area, unit.at) != unit.at):
            return False
        self.log("remove", id=unit.id)
        for ground in self.grounds.values():
            ground.orca.set_agent_position(unit.id, parking_of(unit.id))
            ground.orca.set_agent_max_speed(unit.id, 0)
        return True

    def obey(self, step: Json) -> bool:
        """False if it must wait."""
        if step.get("when_clear") and any(abs(nearest_in(step["rect"], u.at) - u.at) < u.radius for u in self.units):
            return False
        match step:
            case {"do": "remove", "units": ids}:
                self.removed.update(ids)
            case {"units": ids}:
                self.orders |= dict.fromkeys(ids, step)
            case {"do": "build", "id": name, "rect": rect, "passable_by": teams}:
                self.buildings[name], self.grounds = step, {}
                self.keyholders.update(teams)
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
        key = unit.facts["domain"], unit.facts["team"] if unit.facts["team"] in self.keyholders else -1
        if key not in self.grounds:
            self.grounds[key] = ground = OrcaGround(self.tiles, [*self.buildings.values()], *key)
            ground.orca.set_time_step(1 / self.job["tick_rate"])
            for facts in self.job["units"]:
                radius = facts["radius"] + min(MARGIN, -facts["radius"] % 0.5 / 2)  # it must still fit its gaps
                settings = SIGHT + 2 * radius, NEIGHBOURS, HORIZON, WALL_HORIZON, radius, 0
                ground.orca.add_agent(parking_of(facts["id"]), *settings)
        return self.grounds[key]

    def move(self, tick: int) -> None:
        """RVO2 has one set of walls, so each ground has a simulator, in which the units of the others are copies."""
        wishes, grounds = [self.wish(unit, tick) for unit in self.units], [*map(self.ground_of, self.units)]
        busy_teams = {unit.facts["team"] for unit, wish in zip(self.units, wishes, strict=True) if wish}
        for unit, wish, ground in zip(self.units, wishes, grounds, strict=True):
            yields = unit.order["do"] != "hold" and unit.facts["team"] in busy_teams  # so not to enemies alone
            ground.orca.set_agent_max_speed(unit.id, unit.facts["speed"] * yields)
            ground.orca.set_agent_pref_velocity(unit.id, (wish.real, wish.imag))
        for orca in (ground.orca for ground in dict.fromkeys(grounds)):
            for unit in self.units:
                orca.set_agent_position(unit.id, (unit.at.real, unit.at.imag))
                orca.set_agent_velocity(unit.id, (unit.velocity.real, unit.velocity.imag))
            orca.do_step()
        for unit, wish, ground in zip(self.units, wishes, grounds, strict=True):
            unit.velocity = complex(*ground.orca.get_agent_velocity(unit.id).to_tuple())
            if not wish and abs(unit.velocity) < 0.05:  # or a crowd would creep for ever
                unit.velocity = 0
            unit.at += unit.velocity / self.job["tick_rate"]

    def wish(self, unit: OrcaUnit, tick: int) -> complex:
        """The velocity that it would have if nobody were in the way."""
        if (order := self.orders.pop(unit.id, None)) is not None:
            unit.order, unit.stop, unit.busy_until, unit.aim = order, 0, 0, None
            self.log("order", id=unit.id, goal=order.get("to"))
        goal = None if self.time < unit.busy_until else self.goal_of(unit)
        if (state := "moving" if goal else AT_REST.get(unit.order["do"], "idle")) != unit.state:
            unit.state = state
            self.log("state", id=unit.id, state=state)
        if goal is None:
            return 0
        if unit.aim is None or (tick + unit.id) % RETHINK == 0 or abs(unit.aim - unit.at) < 0.1:
            ground = self.ground_of(unit)
            unit.aim, left = ground.aim(unit.at, unit.radius, goal)
            while ground.unlogged_searches:
                self.log("search", id=unit.id, expansions=ground.unlogged_searches.pop())
            if self.is_there(unit, goal, left):
                pause = ("work_time", "unload_time")[unit.stop % 2]
                unit.busy_until = self.time + unit.facts[pause] * (unit.order["do"] == "gather")
                unit.stop, unit.aim = unit.stop + 1, None
                return 0
        way = (unit.aim - unit.at) * self.job["tick_rate"]
        noise = NOISE * complex(self.random.random() - 0.5, self.random.random() - 0.5)
        return complex(way / max(abs(way) / unit.facts["speed"], 1) * (1 + noise))

    def goal_of(self, unit: OrcaUnit) -> Box | None:
        match unit.order:
            case {"do": "move", "to": [x, y]} if not unit.stop:
                return x, y, 0, 0
            case {"do": "patrol", "points": points}:
                x, y = points[unit.stop % len(points)]
                return x, y, 0, 0
            case {"do": "gather", "source": source, "depot": depot} if {source, depot} <= self.buildings.keys():
                x, y, width, height = self.buildings[depot if unit.stop % 2 else source]["rect"]
                return x, y, width, height
            case {"do": "attack", "group": group}:
                targets = [other for other in self.units if other.facts["group"] == group]
                target = min(targets, key=lambda other: abs(other.at - unit.at), default=None)
                if target and abs(target.at - unit.at) > target.radius + unit.radius + TOUCHING:
                    return round(2 * target.at.real) / 2, round(2 * target.at.imag) / 2, 0, 0
        return None

    def is_there(self, unit: OrcaUnit, goal: Box, left: float) -> bool:
        """Those with one goal cannot all stand on it, so a move ends on meeting the crowd that is there."""
        if unit.order["do"] == "gather":
            return abs(nearest_in(goal, unit.at) - unit.at) < unit.radius + TOUCHING
        if unit.order["do"] == "patrol":
            return left < min(unit.radius * math.sqrt(len(unit.order["units"])), 1.5)
        if unit.order["do"] == "attack":
            return False
        there = self.crowds[goal]
        if left > 1.3 * (unit.radius + MARGIN) * math.sqrt(len(there)) + 2 * unit.radius:
            return False
        touches = any(
            abs(other.at - unit.at) < other.radius + unit.radius + TOUCHING for other in there if other is not unit
        )
        if has_arrived := touches or left < 0.05:
            there.append(unit)
        return has_arrived


def main() -> None:
    for line in sys.stdin:
        job = json.loads(line)
        with Path(job["trace"]).open("w", encoding="utf-8") as trace:
            OrcaGame(job, trace).play()
        print("pathviz: done", flush=True)


if __name__ == "__main__":
    main()
