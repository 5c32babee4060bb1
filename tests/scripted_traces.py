"""Traces in which we know what happens, since each unit's place is a function of time."""

import json
import math
from itertools import pairwise

from pathviz.analysis.findings.detector_runner import DetectorRunner
from pathviz.formats.files import read_file

FIELD = ["." * 40] * 20


def along(*points, speed=1.0, start=0.0):
    def place(time):
        left = max(time - start, 0) * speed
        for a, b in pairwise(points):
            if left <= (leg := math.dist(a, b)):
                return a[0] + (b[0] - a[0]) * left / leg, a[1] + (b[1] - a[1]) * left / leg
            left -= leg
        return points[-1]

    return place


def then(first, time, second):
    return lambda now: first(now) if now < time else second(now - time)


def unit(place, goal=None, **facts):
    return {"place": place, "goal": goal, **facts}


def at(time, event, **facts):
    return {"e": event, "t": time, **facts}


def write_trace(write, *units, rows=FIELD, seconds=40, rate=10, events=(), scale=1, slowness=1, hole=(0, 0)):
    """`scale` and `slowness` stretch space and time. Nothing is known in the `hole`."""
    lines = [{"pathviz_trace": 1}, *([{"e": "map", "t": 0, "rows": rows}] if rows else [])]
    for number, one in enumerate(units):
        facts = {"radius": 0.3 * scale, "speed": scale / slowness} | {
            k: v for k, v in one.items() if k not in ("place", "goal")
        }
        lines.append({"e": "spawn", "t": 0, "id": number, "at": [v * scale for v in one["place"](0)], **facts})
        lines += [{"e": "order", "id": number, "goal": [v * scale for v in one["goal"]]}] if one["goal"] else []
    timed = [*events, *[at(hole[0], "gap")] * (hole[1] > 0)]
    for time in (tick / rate for tick in range(1, seconds * rate + 1)):
        places = [[number, *(round(v * scale, 5) for v in one["place"](time))] for number, one in enumerate(units)]
        timed += [at(time, "frame", units=places)] * (not hole[0] <= time < hole[1])
    lines += [line | {"t": line["t"] * slowness} for line in sorted(timed, key=lambda line: line["t"])]
    return write("t.jsonl", "\n".join(map(json.dumps, lines)))


def findings(path, rules=None):
    detector = DetectorRunner(timeline := read_file(path).timeline, rules)
    for frame in timeline:
        detector.observe(frame)
    return detector.finish()
