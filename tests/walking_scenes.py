"""Scenes of units that walk badly, their healthy twins, and the many ways in which a game might log them."""

import json
import math
import random
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scripted_traces import along

FIELD = (0, -8, 64, 8)  # left, top, right, bottom


@dataclass(frozen=True)
class Walker:
    place: object  # a function of time
    goal: object = None  # a point, or the number of a target
    speed: float = 2
    radius: float = 0.4
    range: float | None = None
    clicks: float = 0  # the seconds between repeats of its order
    rests_from: float = math.inf  # its state is idle from then on
    pause: str = "moving"  # its state while it stands
    group: str = ""


@dataclass(frozen=True)
class Scene:
    walkers: tuple
    kind: str = ""  # of the one finding that it must give, if any
    named: tuple = ()
    lost: float = 0
    ground: tuple = ((FIELD, 1),)  # rectangles and their costs
    seconds: float = 30
    needs: tuple = ()  # what must be logged for the verdict to be possible: "map", "speeds", "states" or "frames"


@dataclass(frozen=True)
class Logging:
    angle: float = 0
    length: float = 1  # of a tile, in the game's unit
    size: float = 1  # of everything in the scene, in tiles
    haste: float = 1
    rate: float = 10
    is_uneven: bool = False
    noise: float = 0  # in tiles, before `size`
    has_states: bool = False
    has_speeds: bool = True
    ground: str = "tiles"  # or "mesh", "floors" or ""
    collision: str = "hard"
    ticks: float = 0  # the engine moves its units this often, if not in every frame

    def shows(self, scene):
        has = {"map": self.ground, "speeds": self.has_speeds, "states": self.has_states, "frames": self.rate >= 5}
        return all(has[need] for need in scene.needs)


def line(x, y, speed):
    return along((x, y), (60, y), speed=speed)


def stutter(x, y, speed, go, halt):
    return lambda time: (x + speed * (time // (go + halt) * go + min(time % (go + halt), go)), y)


def timed(*stops):
    """Returns the place of a unit that is at each x and y at a time."""
    times, xs, ys = zip(*stops, strict=True)
    return lambda time: (float(np.interp(time, times, xs)), float(np.interp(time, times, ys)))


def _revving(time):
    clicks, since = divmod(time, 1.5)
    return 2 + clicks * 1.5 + since**2 / 1.5, 0


def _corners(count):
    return [(2 + 3 * ((step + 1) // 2), 3 * (step // 2 % 2)) for step in range(count)]


RAM, PREY = Walker(line(6, 0, 0.8), (60, 0), 0.8, 0.48), Walker(line(8, 0, 1), (60, 0), 1, 0.3)
RIDER, CORRIDOR = Walker(line(5, 0, 0.8), (54, 0)), (((0, -0.9, 64, 0.9), 1),)
MARSH = (((0, 0, 6, 8), 1), ((6, 0, 26, 8), 4), ((26, 0, 32, 8), 1))
MARSH = (*MARSH, ((0, 8, 6, 12), 1), ((6, 8, 26, 12), 1), ((26, 8, 32, 12), 1))
ROAD = along((3, 2), (5.5, 8.8), (26.5, 8.8), (29, 2), speed=2)
SPEEDS, MAP = ("speeds",), ("map",)

SCENES = {
    "tailgates": Scene((RAM, RIDER), "tailgating", (1,), 18, needs=SPEEDS),
    "catches up, and tailgates": Scene(
        (Walker(line(12, 0, 0.8), (60, 0), 0.8), Walker(timed((0, 5, 0), (5, 15, 0), (55, 55, 0)), (60, 0))),
        *("tailgating", (1,), 15),
    ),
    "a file tailgates": Scene(
        (RAM, *(Walker(line(5 - n, 0, 0.8), (60, 0)) for n in range(3))), "tailgating", (1, 2, 3), 54, needs=SPEEDS
    ),
    "tailgates by fits and starts": Scene(
        (RAM, Walker(stutter(4.4, 0, 2, 0.4, 0.6), (54, 0))), "tailgating", (1,), 18, needs=SPEEDS
    ),
    "tailgates along a wall": Scene((RAM, RIDER), "tailgating", (1,), 18, (((0, -1.2, 64, 8), 1),), needs=SPEEDS),
    "overtakes": Scene((RAM, Walker(along((3, 0), (6, 1.2), (12, 1.2), (54, 0), speed=2), (54, 0)))),
    "follows briefly": Scene((RAM, Walker(timed((0, 5, 0), (4, 8.2, 0), (5, 9.2, 1.2), (27.4, 54, 1.2)), (54, 1.2)))),
    "follows in a corridor": Scene((RAM, RIDER), ground=CORRIDOR, needs=MAP),
    "follows on a causeway": Scene(
        (RAM, RIDER), ground=(*CORRIDOR, ((0, -8, 64, -0.9), 4), ((0, 0.9, 64, 8), 4)), needs=MAP
    ),
    "follows one almost as fast": Scene((Walker(line(6, 0, 1.8), (62, 0), 1.8), Walker(line(5, 0, 1.8), (60, 0)))),
    "a column holds back": Scene(tuple(Walker(line(8 - n, 0, 0.8), (60, 0)) for n in range(4))),
    "a block keeps its ram's pace": Scene(
        (RAM, *(Walker(line(x, y, 0.8), (60, 0)) for x, y in ((6, 1.2), (6, -1.2), (5, 0), (5, 1.2), (5, -1.2))))
    ),
    "a formation in file": Scene((RAM, *(Walker(line(6 - n, 0, 0.8), (60 - n, 0)) for n in (1, 2, 3)))),
    "a named group": Scene((Walker(RAM.place, (60, 0), 0.8, group="army"), Walker(RIDER.place, (60, 0), group="army"))),
    "an escort": Scene((RAM, Walker(RIDER.place, 0, range=1.2), Walker(line(4, 0, 0.8), 0, range=1.2))),
    "halts at each click": Scene(
        (Walker(stutter(2, 0, 2, 0.1, 0.4), (60, 0), clicks=0.5),), "stop_and_go", (0,), 24, needs=SPEEDS
    ),
    "halts at each quick click": Scene(
        (Walker(stutter(2, 0, 2, 0.3, 0.3), (60, 0), clicks=0.6),), "stop_and_go", (0,), 15, needs=("frames",)
    ),
    "halts at each rare click": Scene((Walker(stutter(2, 0, 2, 1, 1), (60, 0), clicks=2),), "stop_and_go", (0,), 14),
    "speeds up anew at each click": Scene(
        (Walker(_revving, (60, 0), clicks=1.5),), "stop_and_go", (0,), 14, needs=("frames",)
    ),
    "a file halts at each click": Scene(
        tuple(Walker(stutter(6 - n, 0, 2, 1, 1), (60, 0), clicks=2) for n in range(3)), "stop_and_go", (0, 1, 2), 42
    ),
    "a chaser stutters": Scene((PREY, Walker(stutter(5, 0, 2, 1, 1), 0, 2, 0.3, 0.3)), "stop_and_go", (1,), 14),
    "a chaser is idle at each halt": Scene(
        (PREY, Walker(stutter(5, 0, 2, 1, 1), 0, 2, 0.3, 0.3, pause="idle")), "stop_and_go", (1,), 14
    ),
    "a chaser stutters just out of range": Scene(
        (PREY, Walker(stutter(5.6, 0, 2, 1, 1), 0, 2, 0.3, 0.3)), "stop_and_go", (1,), 14
    ),
    "walks on through clicks": Scene((Walker(line(2, 0, 2), (60, 0), clicks=0.5),)),
    "walks slowly": Scene((Walker(line(2, 0, 0.6), (60, 0)),)),
    "halts twice": Scene((Walker(stutter(2, 0, 2, 8, 3), (60, 0)),)),
    "a chaser keeps pace": Scene((PREY, Walker(timed((0, 2, 0), (5.2, 12.4, 0), (52, 59.2, 0)), 0, 2, 0.3, 0.3))),
    "an archer stops in range": Scene((PREY, Walker(stutter(3, 0, 2, 1, 1), 0, 2, 0.3, 4.2))),
    "the prey is faster": Scene((Walker(line(5, 0, 1.8), (60, 0), 1.8), Walker(stutter(2, 0, 1.5, 1, 1), 0, 1.5))),
    "a queue moves up": Scene(
        (
            Walker(stutter(20, 0, 2, 0.5, 2), None),
            *(Walker(stutter(19 - n, 0, 2, 0.5, 2), (60, 0), pause="waiting") for n in range(5)),
        ),
    ),
    "a loose queue moves up": Scene(
        (Walker(stutter(20, 0, 2, 1, 2), None), *(Walker(stutter(16 - 4 * n, 0, 2, 1, 2), (60, 0)) for n in range(4))),
    ),
    "an idle unit is pushed along": Scene(
        (Walker(stutter(30, 0, -1, 0.4, 0.6), (60, 0), rests_from=1),), seconds=20, needs=("states",)
    ),
    "a worker pauses": Scene((Walker(stutter(2, 0, 2, 1, 1.5), (60, 0), pause="working"),), needs=("states",)),
    "a tank stops to turn": Scene(
        (
            Walker(
                timed(*((2.5 * n + wait, *at) for n, at in enumerate(_corners(14)) for wait in (0, 1))),
                _corners(14)[-1],
            ),
        )
    ),
    "crosses a marsh": Scene(
        (Walker(along((3, 2), (29, 2), speed=2), (29, 2)),), "costly_route", (0,), 0, MARSH, 20, MAP
    ),
    "wades through a marsh": Scene(
        (Walker(timed((0, 3, 2), (1.5, 6, 2), (26.5, 26, 2), (28, 29, 2)), (29, 2)),),
        *("costly_route", (0,), 11.5, MARSH, 30, ("map", "speeds")),
    ),
    "an army crosses a marsh": Scene(
        tuple(Walker(along((3, y), (29, y), speed=2), (29, y)) for y in (1, 2, 3)),
        *("costly_route", (0, 1, 2), 0, MARSH, 20, MAP),
    ),
    "takes the road": Scene((Walker(ROAD, (29, 2)),), ground=MARSH),
    "must cross the marsh": Scene((Walker(along((3, 2), (29, 2), speed=2), (29, 2)),), ground=MARSH[:3]),
    "its goal is in the marsh": Scene((Walker(along((3, 2), (11, 2), speed=2), (11, 2)),), ground=MARSH),
    "guards hold the road": Scene(
        (
            Walker(along((3, 2), (29, 2), speed=2), (29, 2)),
            *(Walker(along((x, y + 0.5)), pause="holding", radius=0.6) for x in range(6, 27) for y in range(8, 12)),
        ),
        ground=MARSH,
        seconds=16,
        needs=("states",),
    ),
}


def trace_of(scene, log, seed=0):
    """Returns the text of a scene's trace."""
    rng, cos, sin = random.Random(seed), math.cos(log.angle), math.sin(log.angle)
    rects = np.array([rect for rect, _ in scene.ground])
    turn = np.array([(cos, sin), (-sin, cos)]) * log.size
    corners = np.concatenate([rects[:, pair] for pair in ((0, 1), (2, 1), (2, 3), (0, 3))]) @ turn
    origin, unit = np.floor(corners.min(axis=0)), log.size * log.length

    def world(place, noise=0.0, height=4):
        x, y = ((np.add(place, (rng.gauss(0, noise), rng.gauss(0, noise))) @ turn - origin) * log.length).tolist()
        return [round(x, 5), round(y, 5), *[height * unit] * (log.ground == "floors")]

    lines = [{"pathviz_trace": 1, "collision": log.collision}]
    if log.ground in ("mesh", "floors"):
        parts = [(rect, cost, 4) for rect, cost in scene.ground] + [((0, -12, 64, 12), 1, 0)] * (log.ground == "floors")
        polygons = [[world(at, 0, z) for at in ((a, b), (c, b), (c, d), (a, d))] for (a, b, c, d), _, z in parts]
        areas = [cost for _, cost, _ in parts]
        lines[0] |= {"columns": ["id", "x", "y", "z"]} if log.ground == "floors" else {}
        lines.append(
            {"e": "navmesh", "t": 0, "polygons": polygons, "areas": areas, "area_costs": {a: a for a in areas}}
        )
    else:
        lines[0]["tile_size"] = log.length
        lines += [_tiles(scene, corners.max(axis=0) - origin, origin, turn)] if log.ground else []
    events = []
    for number, one in enumerate(scene.walkers):
        facts = {"radius": one.radius * unit} | ({"speed": one.speed * unit * log.haste} if log.has_speeds else {})
        lines.append({"e": "spawn", "t": 0, "id": number, "at": world(one.place(0)), "group": one.group, **facts})
        if one.goal is not None:
            order = {"target": one.goal} if isinstance(one.goal, int) else {"goal": world(one.goal)}
            order |= {} if one.range is None else {"range": one.range * unit}
            times = np.arange(0, scene.seconds, one.clicks or scene.seconds).tolist()
            events += [{"e": "order", "t": time, "id": number, **order} for time in times]
    times = [0.0]
    while times[-1] < scene.seconds:
        times.append(times[-1] + log.haste / log.rate * (rng.uniform(0.5, 1.5) if log.is_uneven else 1))
    states = {}
    for before, time in pairwise([0, *times]):
        moment = math.floor(time / log.haste * log.ticks + 1e-6) / log.ticks * log.haste if log.ticks else time
        for number, one in enumerate(scene.walkers if log.has_states else ()):
            is_still = one.place(time) == one.place(time + 1e-3) or one.place(before) == one.place(time) != one.place(0)
            is_there = isinstance(one.goal, tuple) and math.dist(one.place(time), one.goal) < 0.1
            state = "idle" if is_there or time >= one.rests_from else one.pause if is_still else "moving"
            events += [{"e": "state", "t": time, "id": number, "state": state}] * (state != states.get(number))
            states[number] = state
        places = [[number, *world(one.place(moment), log.noise)] for number, one in enumerate(scene.walkers)]
        events.append({"e": "frame", "t": time, "units": places})
    events = [one | {"t": round(one["t"] / log.haste, 5)} for one in events]
    return "\n".join(map(json.dumps, lines + sorted(events, key=lambda one: one["t"])))


def _tiles(scene, size, origin, turn):
    width, height = np.ceil(size).astype(int)
    centres = np.stack(np.meshgrid(np.arange(width), np.arange(height)), axis=-1) + 0.5 + origin
    (xs, ys), costs = np.moveaxis(centres @ np.linalg.inv(turn), -1, 0), np.zeros((height, width), int)
    for (left, top, right, bottom), cost in scene.ground:
        costs[(left <= xs) & (xs <= right) & (top <= ys) & (ys <= bottom)] = cost
    rows = {"rows": ["".join(".#"[int(cost == 0)] for cost in row) for row in costs]}
    rows |= {"costs": ["".join(str(2 * cost or 2) for cost in row) for row in costs]} if costs.max() > 1 else {}
    return {"e": "map", "t": 0, **rows}


def any_logging(seed):
    rng = random.Random(seed)
    rate = rng.choice((2, 4, 5, 10, 20, 30, 60))
    return Logging(
        angle=rng.uniform(0, math.tau),
        length=rng.choice((1, 2, 32, 100)),
        size=rng.choice((0.8, 1, 1.5)),
        haste=rng.choice((0.6, 1, 1.4)),
        rate=rate,
        is_uneven=rng.random() < 0.5,
        noise=rng.choice((0, 0, 0.005, 0.01)),
        has_states=rng.random() < 0.5,
        has_speeds=rng.random() < 0.7,
        ground=rng.choice(("tiles", "tiles", "mesh", "floors", "")),
        collision=rng.choice(("hard", "soft")),
        ticks=10 if rate > 10 and rng.random() < 0.3 else 0,
    )
