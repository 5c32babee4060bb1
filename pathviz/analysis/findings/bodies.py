"""The physical facts about each unit: what it collides with, how fast it can go, and how far it has walked."""

import json

import numpy as np

from pathviz.analysis.findings import kernels
from pathviz.analysis.findings.kernels import NO_LAYER, Body, BoxArrays
from pathviz.analysis.walls import Walls
from pathviz.records import Array, Floats, Ints, Table, extended
from pathviz.timeline.frames import Frame, UnitRow
from pathviz.timeline.timeline import Timeline, UnitInfo
from pathviz.world.ground import Blocked, Domain, Ground

_DOMAINS = {"land": Domain.LAND, "water": Domain.WATER}
_FLYING_LAYERS = ("air", "flying")
_DEFAULT_SPEED = 3.5  # radii a second, for a unit whose speed is not given and that has not yet moved
_MOST_NEIGHBOURS = 24


class Bodies:
    """The `Body` of every unit, and the current walls, in the form that the kernels read. Not thread-safe."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline, self.table, self.walls = timeline, Body.table(0), Walls()
        self._numbers: dict[str, int] = {}
        self._ground: Ground | None = None

    @property
    def blocked(self) -> Blocked:
        return self.walls.blocked

    @property
    def boxes(self) -> BoxArrays:
        return self.walls.index.arrays

    def prepare(self, frame: Frame) -> Table[UnitRow]:
        """Brings the bodies and walls up to this frame, and returns its rows for the kernels. Call this first."""
        known, ground, before = len(self.table), frame.ground, self._ground
        are_gates_same = ground is before or bool(ground and before and ground.has_same_kinds_of_gate(before))
        self._ground = ground
        self.walls.follow(frame)
        if len(frame.units) and frame.units[-1].id >= known:
            self._add(self.timeline.roster[known:])
        if (first := known if are_gates_same else 0) < len(self.table):
            infos = self.timeline.roster[first : len(self.table)]
            self.table["walls"][first:] = [walls_of(info, frame.ground) for info in infos]
        return np.require(frame.units, requirements=("C", "W"))

    def pairs(self, rows: Table[UnitRow], factor: float) -> Ints:
        """Returns the pairs of rows whose centres are nearer than `factor` times the sum of their radii."""
        heads = np.empty(max(1 << (2 * len(rows)).bit_length(), 256), np.int64)
        pairs = np.empty((len(rows) * _MOST_NEIGHBOURS, 2), np.int64)
        return pairs[: kernels.find_pairs(rows, self.table, float(factor), heads, np.empty(len(rows), np.int64), pairs)]

    def top_speeds(self, rows: Table[UnitRow]) -> Floats:
        given: Array = np.where(np.isnan(rows["speed"]), self.table["top_speed"][rows["id"]], rows["speed"])
        return np.asarray(np.where(given > 0, given, self.table["seen_speed"][rows["id"]]))

    def _add(self, infos: list[UnitInfo]) -> None:
        self.table = extended(self.table, len(infos))
        new = self.table[-len(infos) :]
        layers = [info.extras.get("layer", "") for info in infos]
        new["layer"] = [NO_LAYER if layer is None else self._number(layer) for layer in layers]
        new["team"] = [self._number(info.team) for info in infos]
        new["top_speed"] = [np.nan if info.speed is None else info.speed for info in infos]
        new["seen_speed"] = [max(info.radius, 0.01) * _DEFAULT_SPEED for info in infos]
        new["x"] = new["y"] = np.nan

    def _number(self, name: object) -> int:
        return self._numbers.setdefault(name if isinstance(name, str) else json.dumps(name), len(self._numbers))


def walls_of(info: UnitInfo, ground: Ground | None) -> int:
    """Returns the bits of `Ground.blocked` that stop a unit: 0 if it flies, has no layer or has an unknown domain."""
    layer = info.extras.get("layer", "")
    if layer is None or str(layer).lower() in _FLYING_LAYERS or (domain := _DOMAINS.get(info.domain.lower())) is None:
        return 0
    return int(domain) if ground is None else ground.walls_for(domain, info.team)
