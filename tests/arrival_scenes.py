"""Scripted attacks, armies and queues, and the many ways in which a game might log the same scene.

A scene is drawn for units of radius 0.3 that walk 1.2 a second, round the point 0, 0.
"""

import json
import math
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from meshes import rectangle
from scripted_traces import along

RADIUS, SPEED, APART = 0.3, 1.2, 0.62
HALF = 36  # the ground reaches this far from 0, 0


@dataclass
class Scene:
    seconds: float
    walls: list = field(default_factory=list)  # left, top, right and bottom, in whole tiles
    buildings: list = field(default_factory=list)  # the same
    units: list = field(default_factory=list)
    events: list = field(default_factory=list)

    def add(self, place, **order):
        self.units.append((place, order))
        return self


@dataclass(frozen=True)
class Logging:
    ground: str = "tiles"  # or "mesh", "floors" or "none"
    degrees: float = 0  # on tiles, a scene with walls is turned by the nearest right angle
    length: float = 1  # world units to a unit of the scene
    size: int = 1  # tiles to a unit of the scene
    slowness: float = 1
    rate: float = 5
    is_uneven: bool = False
    noise: float = 0  # radii
    has_speeds: bool = True
    states: str = ""  # "idle" or "ended": what a unit that has come to rest says. "moving" if it never says so
    collision: str = "hard"


def walk(*points, start=0.0, speed=SPEED):
    return along(*points, speed=speed, start=start)


def polar(length, degrees):
    return length * math.cos(math.radians(degrees)), length * math.sin(math.radians(degrees))


def attack(places, reach=0.1, seconds=24, **more):
    """Unit 0 stands at 0, 0. The others walk straight in to their places."""
    scene = Scene(seconds, **more).add(walk((0, 0)))
    for x, y in places:
        further = 1 + 3 / math.hypot(x, y)
        scene.add(walk((x * further, y * further), (x, y)), target=0, range=reach)
    return scene


def siege(places, reach, seconds=24):
    """The units walk east to their places, at a building that is 4 across."""
    scene = Scene(seconds, buildings=[(-2, -2, 2, 2)])
    for x, y in places:
        scene.add(walk((x * 1.5, y * 1.5), (x, y)), goal=(0, 0), range=reach)
    return scene


def file_of(count, first=APART, apart=APART, y=0):
    return [(-first - number * apart, y) for number in range(count)]


def ring(count, radius=APART):
    return [polar(radius, 180 + 360 * number / count) for number in range(count)]


def disc(count, apart=APART, centre=(0, 0), keeps=lambda x, y: True):
    """Returns the places of a close crowd, from its centre outwards."""
    steps = range(-count, count + 1) if count < 40 else range(-40, 41)
    places = [(apart * (i + j % 2 / 2), apart * j * 0.866) for i in steps for j in steps]
    places = sorted((place for place in places if keeps(*place)), key=lambda place: math.hypot(*place))[:count]
    return [(x + centre[0], y + centre[1]) for x, y in places]


def army(places, goals=None, seconds=24, reach=None, **more):
    """The units walk 5 east to their places. Their goal is 0, 0."""
    scene = Scene(seconds, **more)
    for (x, y), goal in zip(places, goals or [(0, 0)] * len(places), strict=True):
        scene.add(walk((x - 5, y), (x, y)), goal=goal, **({"range": reach} if reach else {}))
    return scene


def door(width=1, length=1):
    return [(0, -HALF, length, 0), (0, width, length, HALF)]


def through(scene, starts, lane=0.5, way=1, length=1, apart=APART):
    """Adds a file of units at a door. At each of `starts` its head goes through, and the rest move up."""
    mouth = -0.4 if way > 0 else length + 0.4
    for number in range(len(starts)):
        times, steps = [0.0], [-number * apart]
        for ahead, start in enumerate(starts[:number], 1):
            begins = max(start, times[-1])
            times, steps = [*times, begins, begins + apart / SPEED], [*steps, steps[-1], (ahead - number) * apart]
        leaves, beyond = max(starts[number], times[-1]), length + 5
        goal = mouth + way * (beyond + 6 - number // 5 % 6), lane + way * (2 + number % 5 + number // 30 * 5)
        onwards = walk((mouth, lane), (mouth + way * beyond, lane), goal, start=leaves)

        def place(time, times=times, steps=steps, leaves=leaves, onwards=onwards):
            return onwards(time) if time >= leaves else (mouth + way * float(np.interp(time, times, steps)), lane)

        scene.add(place, goal=goal)
    return scene


def queue(headway, count=12, width=1, length=1, apart=APART, first=3):
    starts = [first + number * headway for number in range(count)]
    return through(Scene(starts[-1] + 4, door(width, length)), starts, width / 2, length=length, apart=apart)


def trace_of(scene, how):
    """Returns the text of a trace."""
    is_on_tiles, random = how.ground == "tiles", np.random.default_rng(1)
    degrees = round(how.degrees / 90) * 90 if is_on_tiles and scene.walls + scene.buildings else how.degrees
    cosine, sine = polar(1, degrees)
    height = 3 * how.length * (how.ground == "floors")

    def placed(x, y, z=height):
        flat = [round((one + HALF) * how.length, 5) for one in (x * cosine - y * sine, x * sine + y * cosine)]
        return flat if how.ground != "floors" else [*flat, z]

    header = {"pathviz_trace": 1, "collision": how.collision, "columns": ["id", *"xyz"[: len(placed(0, 0))]]}
    lines = [header | ({"tile_size": how.length / how.size} if is_on_tiles else {}), *_ground(scene, how, placed)]
    for number, building in enumerate(scene.buildings):
        lines.append({"e": "build", "t": 0, "id": f"b{number}", "polygon": _corners(building, placed)})
    for number, (place, _) in enumerate(scene.units):
        speed = {"speed": SPEED * how.length / how.slowness} if how.has_speeds else {}
        lines.append(
            {"e": "spawn", "t": 0, "id": number, "at": placed(*place(0)), "radius": RADIUS * how.length} | speed
        )
    timed = [event(placed) for event in scene.events]
    for number, (place, order) in enumerate(scene.units):
        if order:
            given = order | ({"goal": placed(*order["goal"])} if "goal" in order else {})
            given |= {"range": order["range"] * how.length} if "range" in order else {}
            timed += [{"e": "order", "t": 0, "id": number} | given, *_states(scene, how, number, place, order)]
    steps = np.ones(math.ceil(scene.seconds * how.slowness * how.rate)) / how.rate / how.slowness
    for time in np.cumsum(steps * (random.uniform(0.4, 1.6, len(steps)) if how.is_uneven else 1)).tolist():
        places = np.array([place(time) for place, _ in scene.units], float)
        places += random.uniform(-1, 1, places.shape) * how.noise * RADIUS
        timed.append({"e": "frame", "t": time, "units": [[i, *placed(*at)] for i, at in enumerate(places.tolist())]})
    lines += [line | {"t": round(line["t"] * how.slowness, 6)} for line in sorted(timed, key=lambda line: line["t"])]
    return "\n".join(map(json.dumps, lines))


def _states(scene, how, number, place, order):
    if not how.states:
        return []
    events = [{"e": "state", "t": 0, "id": number, "state": "moving"}]
    last = place(scene.seconds)
    rests_at = next(
        time
        for time in np.arange(0.25, scene.seconds + 0.5, 0.25).tolist()
        if place(time) == last or time > scene.seconds
    )
    if how.states != "moving" and rests_at < scene.seconds:
        events.append({"e": "state", "t": rests_at, "id": number, "state": "idle"})
        if how.states == "ended" and "range" not in order:
            events.append({"e": "order", "t": rests_at, "id": number, "goal": None})
    return events


def _corners(box, placed):
    return [placed(x, y) for x, y, _ in rectangle(*box)]


def _ground(scene, how, placed):
    if how.ground == "none":
        return []
    if how.ground == "tiles":
        is_wall = np.zeros((2 * HALF * how.size,) * 2, bool)
        for wall in scene.walls:
            corners = np.rint(np.array(_corners(wall, placed)) / how.length * how.size).astype(int)
            (left, top), (right, bottom) = corners.min(axis=0), corners.max(axis=0)
            is_wall[top:bottom, left:right] = True
        return [{"e": "map", "t": 0, "rows": ["".join(row) for row in np.where(is_wall, "#", ".")]}]
    walls = np.array(scene.walls).reshape(-1, 4) + RADIUS * np.array([-1, -1, 1, 1])
    xs, ys = (np.unique([-HALF, *walls[:, axis::2].ravel().clip(-HALF, HALF), HALF]).tolist() for axis in (0, 1))
    polygons = [
        _corners((left, top, right, bottom), placed)
        for left, right in pairwise(xs)
        for top, bottom in pairwise(ys)
        if not ((walls[:, :2] <= (left, top)) & (walls[:, 2:] >= (right, bottom))).all(axis=1).any()
    ]
    if how.ground == "floors":  # open ground lies under it all
        polygons.append([placed(x, y, 0) for x, y, _ in rectangle(-HALF, -HALF, HALF, HALF)])
    return [{"e": "navmesh", "t": 0, "polygons": polygons, "agent_radius": RADIUS * how.length}]
