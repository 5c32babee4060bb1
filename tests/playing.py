"""Scenarios drawn in a test, and a check of the invariants that shares no geometry with the engine."""

import textwrap
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path

import numpy as np
import yaml
from numpy.lib.stride_tricks import sliding_window_view

from pathviz.analysis.expectations.judge import Judge
from pathviz.formats.rows import parse_plain_map
from pathviz.formats.scenario.reader import parse_scenario
from pathviz.sources.compiling import warm_up
from pathviz.sources.run import Run
from pathviz.timeline.allowed_overlap import allowed_overlap
from pathviz.timeline.frames import State

ROUNDING = 1e-6
_warm_up_once = cache(warm_up)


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
    _warm_up_once()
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
    """Looks at each frame, and at points along each step. It takes many frames at once, which is quicker."""
    before = None
    for _, alike in groupby(timeline, lambda frame: (frame.units["id"].tobytes(), id(frame.ground))):
        frames = list(alike)
        if before is not None and (fault := _fault_in(timeline, [before], frames[:1])):
            return fault
        befores, at_once = [frames[0], *frames[:-1]], 1 + 3000 // (len(frames[0].units) + 5)
        for first in range(0, len(frames), at_once):
            if fault := _fault_in(timeline, befores[first : first + at_once], frames[first : first + at_once]):
                return fault
        before = frames[-1]
    return None


def _fault_in(timeline, befores, frames):
    """Returns the first breach. Within each list, the frames have the same units and ground."""
    units, rows = [timeline.roster[i] for i in frames[0].units["id"]], befores[0].rows_of(frames[0].units["id"])
    is_boat, teams = np.array([u.domain == "water" for u in units], bool), np.array([u.team for u in units], str)
    (starts, old_radii), (places, radii), stayed = _circles(befores), _circles(frames), rows >= 0
    start, end = starts[:, rows[stayed]], places[:, stayed]
    smaller, lengths = np.minimum(radii[:, stayed], old_radii[:, rows[stayed]]), _length(end - start)
    seconds = [frame.time - before.time for before, frame in zip(befores, frames, strict=True)]
    is_too_fast = lengths > np.outer(seconds, [unit.speed for unit in units])[:, stayed] + 3e-5
    has_passed = np.zeros(len(frames), bool)
    soft = np.array([allowed_overlap(timeline, frame) or 0 for frame in frames])
    for share in np.linspace(0, 1, 3 + 2 * int(lengths.max(initial=0) * 4 + 0.5))[1:-1]:
        between = start + (end - start) * share
        has_passed |= _overlap(between, smaller, teams[stayed], soft) > 0.0021
        has_passed |= _in_wall(befores[0].ground, between, smaller, is_boat[stayed], teams[stayed])
    faults = {
        "overlap at": _overlap(places, radii, teams, soft) > ROUNDING,
        "in a wall at": _in_wall(frames[0].ground, places, radii, is_boat, teams),
        "too fast at": is_too_fast.any(axis=1) & frames[0].ground.terrain.is_flat,
        "passed through something before": has_passed,
    }
    for frame, kind in np.argwhere(np.transpose(list(faults.values()))):
        return f"{list(faults)[kind]} {frames[frame].time}"
    return None


def _circles(frames):
    """Returns the units' circles, indexed by frame and unit."""
    return np.array([frame.positions for frame in frames]), np.array([frame.units["radius"] for frame in frames], float)


def _length(vectors):
    return np.sqrt(vectors[..., 0] ** 2 + vectors[..., 1] ** 2)


def _overlap(places, radii, teams, soft):
    """Returns each frame's deepest overlap, beyond the share `soft` for friends. Pairs that stay apart are skipped."""
    low, high = (places - radii[..., None]).min(axis=0), (places + radii[..., None]).max(axis=0)
    is_past = (low[:, None, 0] > high[:, 0]) | (low[:, None, 1] > high[:, 1])
    one, other = np.nonzero(np.triu(~(is_past | is_past.T), 1))
    least = (radii[:, one] + radii[:, other]) * (1 - np.outer(soft, teams[one] == teams[other]))
    return (least - _length(places[:, one] - places[:, other])).max(axis=1, initial=0)


def _in_wall(ground, places, radii, is_boat, teams):
    reach = int(radii.max(initial=0)) + 1
    tiles = np.pad(ground.terrain.tiles, reach + 1, constant_values=3)
    own = np.floor(places).astype(int)
    kinds = sliding_window_view(tiles, (2 * reach + 1,) * 2)[own[..., 1] + 1, own[..., 0] + 1]
    is_solid = (kinds >= 3) | (kinds == np.where(is_boat, 0, 2).astype(kinds.dtype)[:, None, None])
    frame, unit, down, across = np.unravel_index(np.flatnonzero(is_solid), is_solid.shape)
    corners = own[frame, unit] + np.column_stack([across, down]) - reach
    gaps = _length(places[frame, unit] - np.clip(places[frame, unit], corners, corners + 1))
    is_inside = np.isin(np.arange(len(places)), frame[gaps < radii[frame, unit] - ROUNDING])
    for name, (x, y, width, height) in ground.buildings.items():
        is_barred = ~np.isin(teams, list(ground.gates.get(name, ())))
        gaps = _length(places - np.clip(places, (x, y), (x + width, y + height)))
        is_inside |= (is_barred & (gaps < radii - ROUNDING)).any(axis=1)
    return is_inside
