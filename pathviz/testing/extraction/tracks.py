"""Reads an excerpt of a run on a navmesh: the versions of the mesh, and where each unit went on them.

A map that the engine has already narrowed by its units' radius also says where their centres may be, so it is read as
a navmesh too.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from pathviz.analysis.findings.bodies import walls_of
from pathviz.analysis.ground.tile_runs import runs_of
from pathviz.records import NONE
from pathviz.testing.extraction.unit_histories import Excerpt, info_at, sampled_frames
from pathviz.timeline.frames import Frame, State, UnitRow
from pathviz.timeline.timeline import Timeline, UnitInfo
from pathviz.world.buildings import gates_among
from pathviz.world.ground import BLOCKS, USUAL_COST, Domain, Rect, Terrain
from pathviz.world.mesh.changes import changed_areas
from pathviz.world.mesh.navmesh import RADII_TO_A_METRE, Navmesh

_NEW_GOAL_RADII = 3  # a goal that moves further counts as a new order
_USUAL_PACE = 0.9  # the quantile of a unit's steps that is taken for its speed; a faster one is a push or a jump
_ROWS_TO_A_PART = 32  # of a narrowed map, so that a change to it need not touch the area


@dataclass
class Leg:
    """The part of a unit's track that has one order. Coordinates are the frame's."""

    time: float
    goal: tuple[float, float, float] | None
    reach: float
    is_holding: bool
    samples: list[tuple[float, float, float, float]] = field(default_factory=list)  # time, x, y and height


@dataclass
class Track:
    """A unit's first stay in the area."""

    unit: int
    info: UnitInfo
    legs: list[Leg] = field(default_factory=list)
    paces: list[float] = field(default_factory=list)
    has_left: bool = False

    @property
    def speed(self) -> float:
        return float(np.quantile(self.paces, _USUAL_PACE)) if self.paces else 0


class GroundVersion(NamedTuple):
    time: float
    mesh: Navmesh
    buildings: Mapping[str, Rect]
    gates: Mapping[str, frozenset[str]]


def is_on_mesh(timeline: Timeline, time: float) -> bool:
    """True if the ground at this time says where the units' centres may be, and not their bodies."""
    frame = timeline.at(time)
    return frame.mesh is not None or (frame.ground is not None and timeline.agent_radius > 0)


def tracks_in(timeline: Timeline, excerpt: Excerpt) -> list[Track]:
    """Returns the track of each unit. Units that collide with nothing are left out."""
    tracks, present, before = dict[int, Track](), set[int](), excerpt.start
    for frame in sampled_frames(timeline, excerpt):
        rows, time = frame.units[excerpt.area.distance_to(*frame.positions.T) == 0], max(frame.time, excerpt.start)
        for unit in present - {*rows["id"].tolist()}:
            tracks[unit].has_left = True
            present.remove(unit)
        for row in rows:
            if (unit := int(row.id)) not in tracks and walls_of(timeline.roster[unit], None):
                tracks[unit] = Track(unit, info_at(timeline, row))
                present.add(unit)
            if unit in present:
                _extend(tracks[unit], _leg_of(frame, row, time), row, time - before)
        before = time
    return list(tracks.values())


def _leg_of(frame: Frame, row: UnitRow, time: float) -> Leg:
    target = None if row.target == NONE else frame.unit(row.target)
    x, y, z = (row.goal_x, row.goal_y, row.goal_z) if target is None else (target.x, target.y, target.z)
    is_holding = bool(row.state == State.HOLDING)
    goal = None if is_holding or math.isnan(x) else (float(x), float(y), float(z))
    return Leg(time, goal, 0 if math.isnan(row.goal_range) else float(row.goal_range), is_holding)


def _extend(track: Track, leg: Leg, row: UnitRow, seconds: float) -> None:
    sample = (leg.time, float(row.x), float(row.y), float(row.z))
    step = math.dist(sample[1:3], track.legs[-1].samples[-1][1:3]) if track.legs else 0
    if step and seconds:
        track.paces.append(step / seconds)
    if not track.legs or _is_new_order(track.legs[-1], leg, float(row.radius)):
        track.legs.append(leg)
    samples = track.legs[-1].samples
    if not step and len(samples) > 1 and samples[-1][1:3] == samples[-2][1:3]:
        samples.pop()  # of a unit that stands, only the first moment and the last are needed
    samples.append(sample)


def _is_new_order(last: Leg, leg: Leg, radius: float) -> bool:
    if last.goal and leg.goal:
        return bool(np.linalg.norm(np.nan_to_num(np.subtract(last.goal, leg.goal))) > _NEW_GOAL_RADII * radius)
    # A stop after a move is no order: the engine under test must arrive or give up by itself.
    return leg.goal is not None or leg.is_holding != last.is_holding


def versions_in(timeline: Timeline, excerpt: Excerpt, domain: Domain) -> list[GroundVersion]:
    """Returns the ground at the start, and after each change to its buildings or to the mesh in or near the area."""
    versions, terrain, narrowed, compared = list[GroundVersion](), None, None, None
    for frame in sampled_frames(timeline, excerpt):
        if frame.ground is not None and frame.terrain is not terrain:
            terrain = frame.ground.terrain
            narrowed = _mesh_of(terrain, domain, timeline.agent_radius, narrowed)
        mesh = frame.mesh or narrowed or versions[-1].mesh
        is_known, compared = mesh is compared, mesh
        if versions and (is_known or not _differs_near(versions[-1].mesh, mesh, excerpt.area)):
            mesh = versions[-1].mesh
        if not versions or mesh is not versions[-1].mesh or frame.buildings is not versions[-1].buildings:
            gates = gates_among(frame.buildings) if frame.ground is None else frame.ground.gates
            versions.append(GroundVersion(max(frame.time, excerpt.start), mesh, frame.buildings, gates))
    return versions


def _differs_near(old: Navmesh, new: Navmesh, area: Rect) -> bool:
    near = area.widened(2 * old.metre)
    return any(map(near.touches, changed_areas(old, new)))


def _mesh_of(terrain: Terrain, domain: Domain, radius: float, earlier: Navmesh | None) -> Navmesh:
    """Returns the open tiles as a mesh, whose areas are their costs. It shares the parts that `earlier` has too."""
    costs = np.where(BLOCKS[terrain.tiles] & domain, 0, USUAL_COST if terrain.costs is None else terrain.costs)
    parts = [runs_of(costs[top : top + _ROWS_TO_A_PART], top) for top in range(0, len(costs), _ROWS_TO_A_PART)]
    for number, old in enumerate(earlier.parts[: len(parts)] if earlier else ()):
        if all(map(np.array_equal, old.arrays, parts[number].arrays)):
            parts[number] = old
    area_costs = {cost: cost / USUAL_COST for cost in range(1, int(costs.max()) + 1)}
    return Navmesh((*parts,), RADII_TO_A_METRE * radius, radius, area_costs)
