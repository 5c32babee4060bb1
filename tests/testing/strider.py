"""An engine with parameters of its own. Its units walk straight, at `pace` times their speed, after `delay` seconds.

Its arguments: a file to which it adds a line for each job, and a file that makes it stall while it exists.
"""

import json
import math
import os
import random
import sys
import time
from pathlib import Path

LOG, STALL = ([Path(word) for word in sys.argv[1:]] + [None, None])[:2]


def play(job, trace):
    params, seed = job["params"], job["seed"]
    if params.get("mood") == "crash":
        sys.exit("<b>out of mood</b>")
    delay = params.get("delay", 1) + random.Random(seed).random() * params.get("noise", 0.5)
    delay -= params.get("luck", 0) * (1 if seed <= 2 else -1)  # it helps on the first two seeds only
    pace = params.get("pace", 0.5)
    goals = {unit: step["to"] for step in job["script"] if step["do"] == "move" for unit in step["units"]}
    print(json.dumps({"pathviz_trace": 1}), file=trace)
    for unit in job["units"]:
        print(json.dumps({"e": "spawn", "id": unit["id"], "at": unit["at"]}), file=trace)
        if "nodes" in params:
            print(json.dumps({"e": "search", "search_id": 1, "id": 0, "expansions": params["nodes"]}), file=trace)
    for tick in range(round(job["duration"] * 5) + 1):
        rows = []
        for unit in job["units"]:
            (x, y), (to_x, to_y) = unit["at"], goals[unit["id"]]
            share = min(pace * unit["speed"] * max(tick / 5 - delay, 0) / math.dist((x, y), (to_x, to_y)), 1)
            rows.append([unit["id"], x + share * (to_x - x), y + share * (to_y - y)])
        print(json.dumps({"e": "frame", "t": tick / 5, "units": rows}), file=trace)


for line in sys.stdin:
    job = json.loads(line)
    if LOG:
        with LOG.open("a") as log:
            print(json.dumps({"seed": job["seed"], "parent": os.getppid(), **job["params"]}), file=log)
    while STALL and STALL.exists() and job["params"].get("delay") == 2:
        time.sleep(0.02)
    with Path(job["trace"]).open("w") as trace:
        play(job, trace)
    print("pathviz: done", flush=True)
