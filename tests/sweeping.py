"""Scenarios and functions that the tests of sweeps share."""

import csv
import json
import shlex
import sys
import time
from pathlib import Path

WALK = """
map: [........, ........]
groups: {a: {type: cavalry, at: [[0.5, 0.5]]}}
script: [{group: a, move: [6.5, 0.5]}]
duration: 9
expect: [{group: a, reach: [4.49, 0, 3, 1], by: 8}]
"""
MEETING = """
map: [.........., .........., ..........]
groups:
  a: {type: cavalry, count: 2, area: [0.5, 0.5, 2, 2], leave: [8, 0, 2, 3]}
  b: {type: cavalry, count: 2, area: [7, 0.5, 2, 2], leave: [0, 0, 2, 3]}
script: [{group: a, move: [9.5, 1.5]}, {group: b, move: [0.5, 1.5]}]
duration: 8
expect: [{group: a, reach: [8, 0, 2, 3], by: 7}]
"""


def strider(*words):
    return shlex.join([sys.executable, "-S", str(Path(__file__).parent / "testing" / "strider.py"), *map(str, words)])


def rows_of(path, *without):
    with path.open(newline="", encoding="utf-8") as file:
        return [{key: cell for key, cell in row.items() if key not in without} for row in csv.DictReader(file)]


def lines_of(path):
    """Returns the journal's complete lines."""
    return [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []


def runs_in(folder):
    return [tuple(line["run"]) for line in lines_of(folder / "sweep.jsonl") if "run" in line]


def until(condition):
    deadline = time.monotonic() + 120  # only so that a failure ends
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
