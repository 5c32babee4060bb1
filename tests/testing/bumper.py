"""An engine for the tests. Its units walk straight at their goals, and stop for good when they meet another.

With a number as its argument it is not deterministic: in that share of its runs, units pass through each other.
Its own parameters: units pass through each other if both `ghosts` and `polite` are on, and for the first
`dawdle` seconds they walk at a third of their speed.
"""

import json
import math
import random
import sys

SHARE_PASSING, CHANCE = float(sys.argv[1]) if len(sys.argv) > 1 else 0, random.Random(3)


def play(job, trace):
    is_solid, units = CHANCE.random() >= SHARE_PASSING, job["units"]
    params = job["params"]
    is_solid &= not (params.get("ghosts") and params.get("polite"))
    goals = {unit: step["to"] for step in job["script"] if step["do"] == "move" for unit in step["units"]}
    lines = [{"pathviz_trace": 1}, {"e": "map", "rows": job["map"]["rows"]}]
    for unit in units:
        lines += [{"e": "spawn", **unit}, {"e": "order", "id": unit["id"], "goal": goals.get(unit["id"])}]
    for tick in range(math.ceil(job["duration"] * 4) + 1):
        lines.append({"e": "frame", "t": tick / 4, "units": [[unit["id"], *unit["at"]] for unit in units]})
        for unit in units:
            at, to, step = unit["at"], goals.get(unit["id"], unit["at"]), unit["speed"] / 4
            step /= 3 if tick < 4 * params.get("dawdle", 0) else 1
            ahead = [a + (b - a) * step / max(math.dist(at, to), step) for a, b in zip(at, to, strict=True)]
            others = (other for other in units if other is not unit and is_solid)
            if all(math.dist(ahead, other["at"]) >= unit["radius"] + other["radius"] for other in others):
                unit["at"] = ahead
    trace.writelines(json.dumps(line) + "\n" for line in lines)


for line in sys.stdin:
    job = json.loads(line)
    with open(job["trace"], "w") as trace:  # noqa: PTH123
        play(job, trace)
    print("pathviz: done", flush=True)
