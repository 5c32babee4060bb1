"""Scenarios drawn in a test, and a check of the invariants that shares no geometry with the engine."""

import textwrap
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import yaml

from pathviz.analysis.expectations import Judge
from pathviz.formats.rows import parse_plain_map
from pathviz.formats.scenario import parse_scenario
from pathviz.playback.run import Run
from pathviz.playback.warmup import warm_up
from pathviz.timeline.frames import State

ROUNDING = 1e-6


def ground_of(picture):
    return parse_plain_map(Path("test.txt"), picture)


def scenario_of(picture, types=None, enemies="", **keys):
    """A small letter is a swordsman, in a group of that name. Its capital is where it is sent."""
    rows = textwrap.dedent(picture).split()
    marks = {}
    for y, row in enumerate(rows):
        for x, letter in enumerate(row):
            if letter.isalpha() and letter != "T":
                marks.setdefault(letter, []).append([x + 0.5, y + 0.5])
    groups = {
        letter: {"type": (types or {}).get(letter, "swordsman"), "at": places, "player": 1 + (letter in enemies)}
        for letter, places in marks.items()
        if letter.islower()
    }
    moves = [{"group": letter.lower(), "move": places[0]} for letter, places in marks.items() if letter.isupper()]
    floor = "~" if "boat" in (types or {}).values() else "."
    document = {
        "map": ["".join(floor if tile in marks else tile for tile in row) for row in rows],
        "duration": 30,
    } | keys
    document |= {"groups": groups | keys.get("groups", {}), "script": moves + keys.get("script", [])}
    return parse_scenario(Path("test.yaml"), yaml.safe_dump(document, sort_keys=False), read_map=None)


def play(picture, **keys):
    return played(scenario_of(picture, **keys))


def played(scenario):
    warm_up()
    run = Run(scenario)
    judge = Judge(scenario, run.timeline)
    for frame in run.frames():
        judge.observe(frame)
    result = Played(run, judge.verdicts())
    assert broken_invariant(run.timeline) is None
    return result


@dataclass
class Played:
    run: Run
    verdicts: list

    @property
    def failures(self):
        return [verdict.text for verdict in self.verdicts if not verdict.holds] + [
            str(r) for r in self.run.sim.refusals
        ]

    def units(self, group, time=np.inf):
        units, roster = self.run.timeline.at(time).units, self.run.timeline.roster
        return units[np.array([roster[i].group == group for i in units["id"]], bool)]

    def place(self, group, time=np.inf):
        unit = self.units(group, time)[0]
        return float(unit.x), float(unit.y)

    def track(self, group):
        return np.array([self.place(group, frame.time) for frame in self.run.timeline])

    def steps(self, group):
        return np.hypot(*np.diff(self.track(group), axis=0).T)

    def state(self, group, time=np.inf):
        return State(self.units(group, time)[0].state)

    def why(self, group, time=np.inf):
        return self.run.timeline.text(self.units(group, time)[0].why)

    def arrived(self, group, within):
        unit = self.units(group, within)[0]
        return unit.state == State.IDLE and np.hypot(unit.x - unit.goal_x, unit.y - unit.goal_y) < 0.01


def broken_invariant(timeline):
    """Looks at each frame, and at points along each step."""
    before = None
    for frame in timeline:
        ids, places, radii = frame.units["id"], frame.positions, frame.units["radius"].astype(float)
        is_boat = np.array([timeline.roster[i].domain == "water" for i in ids], bool)
        if _overlap(places, radii) > ROUNDING:
            return f"overlap at {frame.time}"
        teams = np.array([timeline.roster[i].team for i in ids], str)
        if _in_wall(frame.ground, places, radii, is_boat, teams):
            return f"in a wall at {frame.time}"
        if before is not None:
            rows = before.rows_of(ids)
            stayed = rows >= 0
            start, end = before.positions[rows[stayed]], places[stayed]
            smaller = np.minimum(radii[stayed], before.units["radius"][rows[stayed]])
            lengths, speeds = np.hypot(*(end - start).T), np.array([timeline.roster[i].speed for i in ids[stayed]])
            if frame.ground.terrain.is_flat and (lengths > speeds * (frame.time - before.time) + 3e-5).any():
                return f"too fast at {frame.time}"
            for share in np.linspace(0, 1, 3 + int(lengths.max(initial=0) * 8))[1:-1]:
                between = start + (end - start) * share
                if _overlap(between, smaller) > 0.0021 or _in_wall(
                    before.ground, between, smaller, is_boat[stayed], teams[stayed]
                ):
                    return f"passed through something before {frame.time}"
        before = frame
    return None


def _overlap(places, radii):
    depth = radii[:, None] + radii - np.hypot(*(places[:, None] - places).transpose(2, 0, 1))
    np.fill_diagonal(depth, 0)
    return depth.max(initial=0)


def _in_wall(ground, places, radii, is_boat, teams):
    reach = int(radii.max(initial=0)) + 1
    tiles = np.pad(ground.terrain.tiles, reach + 1, constant_values=3)
    for name, (x, y, width, height) in ground.buildings.items():
        is_inside = np.hypot(*(places - np.clip(places, (x, y), (x + width, y + height))).T) < radii - ROUNDING
        if set(teams[is_inside]) - ground.gates.get(name, set()):
            return True
    corners = np.floor(places).astype(int)[:, None] + np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1).T
    kinds = tiles[corners[..., 1] + reach + 1, corners[..., 0] + reach + 1]
    gaps = np.hypot(*(places[:, None] - np.clip(places[:, None], corners, corners + 1)).transpose(2, 0, 1))
    is_solid = (kinds >= 3) | (kinds == np.where(is_boat, 0, 2)[:, None])
    return (is_solid & (gaps < radii[:, None] - ROUNDING)).any()
