"""An engine for the tests. Its units walk straight at their goals, and its arguments make it misbehave."""

import json
import math
import os
import subprocess
import sys
import time
from pathlib import Path

HABIT = sys.argv[1] if len(sys.argv) > 1 else ""


def play(job, trace):
    goals = {unit: step["to"] for step in job["script"] if step["do"] == "move" for unit in step["units"]}
    header = json.loads(sys.argv[2]) if HABIT == "declare" else {}
    if HABIT == "dodge" and job["seed"] > 1:
        header = {"supports": ["move"]}
    print(json.dumps({"pathviz_trace": 1, **header}), file=trace)
    if header.get("supports") == ["move"] and job["needs"] != ["move"]:
        return
    for unit in job["units"]:
        print(json.dumps({"e": "spawn", "id": unit["id"], "at": unit["at"]}), file=trace)
    for tick in range(round(job["duration"] * 10) + 1):
        if HABIT == "crash" and tick == 10 and any(unit["type"] == "elephant" for unit in job["units"]):
            sys.exit("no room for <elephants>\x1b[2J")
        rows = []
        for unit in job["units"]:
            (x, y), (to_x, to_y) = unit["at"], goals.get(unit["id"], unit["at"])
            share = min(unit["speed"] * tick / 10 / (math.dist((x, y), (to_x, to_y)) or 1), 1)
            rows.append([unit["id"], x + share * (to_x - x), y + share * (to_y - y)])
        print(json.dumps({"e": "frame", "t": tick / 10, "units": rows}), file=trace)


def hang(folder):
    """Starts one child that stays in its process group and one that leaves it, then hangs."""
    sleep = [sys.executable, "-c", "import time; time.sleep(600)"]
    pids = [os.getpid(), *(subprocess.Popen(sleep, start_new_session=leaves).pid for leaves in (False, True))]
    (folder / "pids.partial").write_text(json.dumps(pids))
    (folder / "pids.partial").rename(folder / "pids")
    time.sleep(600)


for line in [Path(sys.argv[2]).read_text()] if HABIT == "file" else sys.stdin:
    job = json.loads(line)
    print(f"process {os.getpid()} was given {sys.argv[2:]}", flush=True)
    if HABIT == "hang":
        hang(Path(job["trace"]).parent)
    if HABIT == "babble":
        print("x" * 5_000_000, "the end")
    if HABIT != "idle":
        with Path(job["trace"]).open("w") as trace:
            print("<html>", file=trace) if HABIT == "garble" else play(job, trace)
    print("pathviz: done", flush=True)
    if HABIT == "once":
        break
