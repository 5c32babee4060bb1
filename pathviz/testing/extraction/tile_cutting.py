"""Cuts an excerpt out of a run on tiles, or out of one with no map."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pathviz import limits
from pathviz.errors import InputError
from pathviz.scenario.commands import Move
from pathviz.testing.extraction.cutting import Cutting, buildings_within, upright_among
from pathviz.testing.extraction.outline_tiles import FINE_RADIUS, with_outlines
from pathviz.testing.extraction.scales import Scale, most_tiles
from pathviz.testing.extraction.unit_histories import Excerpt, UnitHistory, histories_in, sampled_frames
from pathviz.timeline.frames import Frame, unknown_rows
from pathviz.timeline.timeline import Timeline
from pathviz.world.buildings import buildings_touching, gates_among
from pathviz.world.ground import Ground, Rect, Terrain
from pathviz.world.outlines.outline import BuildingOutline

_TOP_LEVEL = 9  # the greatest height that a scenario's map can hold


def cut_from_tiles(timeline: Timeline, excerpt: Excerpt) -> Cutting:
    excerpt = excerpt._replace(area=_in_whole_tiles(excerpt.area, timeline.at(excerpt.start).ground))
    if not (histories := histories_in(timeline, excerpt)):
        raise InputError("no unit is in that area at that time")
    frames = [*_changing_frames(timeline, excerpt)]
    parts = _parts_of_a_tile(frames, histories, excerpt.area)
    scale = Scale((excerpt.area.x, excerpt.area.y, 0), 1 / parts)
    histories = [_moved(history, scale) for history in histories]
    radius = min(history.info.radius for history in histories)
    grounds = ((frame.time, _ground_of(frame, excerpt.area, scale, radius)) for frame in frames)
    description = "in [{:g}, {:g}, {:g}, {:g}]".format(*excerpt.area)
    if parts == 1:
        return Cutting(histories, grounds, description, len(histories), Counter())
    remark = f"Each of the game's tiles is {parts}×{parts} tiles, to keep the shapes of its buildings"
    return Cutting(histories, grounds, f"{description}. {remark}", len(histories), Counter(), [f"{remark}."])


def _parts_of_a_tile(frames: list[Frame], histories: list[UnitHistory], area: Rect) -> int:
    """Returns how many of the scenario's tiles make the side of one of the run's. Only outlines need more than one."""
    near = (one for frame in frames for one in buildings_touching(frame.buildings, area).values())
    if not any(isinstance(one, BuildingOutline) for one in near):
        return 1
    radii = [max(history.info.radius, limits.SMALLEST_RADIUS) for history in histories]
    fastest = max(limits.SLOWEST, *(history.info.speed or history.fastest for history in histories))
    room = math.sqrt(most_tiles(len(frames)) / (area.width * area.height))
    most = min(limits.RADIUS / max(radii), limits.SPEED / fastest, limits.MAP_SIDE / max(area[2:]), room)
    return max(min(math.ceil(FINE_RADIUS / min(radii)), math.floor(most)), 1)


def _in_whole_tiles(area: Rect, ground: Ground | None) -> Rect:
    low, high = np.floor(area[:2]), np.ceil(np.add(area[:2], area[2:]))
    if ground is not None:
        low, high = (corner.clip(0, (ground.width, ground.height)) for corner in (low, high))
    if not 1 <= (high - low).min() <= (high - low).max() <= limits.MAP_SIDE:
        raise InputError(f"the area should be on the map, and from 1 to {limits.MAP_SIDE} tiles each way")
    return Rect(*map(int, (*low, *(high - low))))


def _moved(history: UnitHistory, scale: Scale) -> UnitHistory:
    orders = [(time, Move(scale.point(one.to)) if isinstance(one, Move) else one) for time, one in history.orders]
    exit_point = history.exit_point and scale.point(history.exit_point)
    at, latest, info = scale.point(history.at), scale.point(history.latest), history.info
    info = replace(info, radius=info.radius / scale.tile, speed=info.speed and info.speed / scale.tile)
    fastest = history.fastest / scale.tile
    return replace(history, info=info, at=at, latest=latest, fastest=fastest, orders=orders, exit_point=exit_point)


def _changing_frames(timeline: Timeline, excerpt: Excerpt) -> Iterator[Frame]:
    """Yields the first frame and those in which the ground has changed, without their units."""
    previous = None
    for frame in sampled_frames(timeline, excerpt):
        if previous is None or frame.ground is not previous.ground or frame.buildings is not previous.buildings:
            yield Frame(frame.time, unknown_rows(0), frame.ground, frame.buildings)
            previous = frame


def _ground_of(frame: Frame, area: Rect, scale: Scale, radius: float) -> Ground:
    left, top, width, height = map(int, area)
    terrain, window = Terrain(np.zeros((height, width), np.uint8)), np.s_[top : top + height, left : left + width]
    if (whole := frame.terrain) is not None and whole.tiles[window].shape == (height, width):
        costs = None if whole.costs is None else whole.costs[window].copy()
        terrain = Terrain(whole.tiles[window].copy(), costs=costs)
        if whole.levels is not None and whole.levels.any():
            levels = whole.levels[window] - whole.levels[window].min()
            coarser = max(int(levels.max()) / _TOP_LEVEL, 1)
            step = min(max(round(whole.height_step * coarser, 3), 0.01), 4)
            terrain = Terrain(terrain.tiles, np.rint(levels / coarser).astype(np.uint8), step, terrain.costs)
    parts, buildings = round(1 / scale.tile), buildings_touching(frame.buildings, area)
    corners = {
        name: (
            np.floor(np.subtract(rect[:2], (left, top)) * parts + 1e-6),
            np.ceil((np.add(rect[:2], rect[2:]) - (left, top)) * parts - 1e-6),
        )
        for name, rect in upright_among(frame.buildings).items()
    }
    gates = gates_among(frame.buildings) if frame.ground is None else frame.ground.gates
    return with_outlines(buildings_within(_divided(terrain, parts), corners, gates), buildings, gates, scale, radius)


def _divided(terrain: Terrain, parts: int) -> Terrain:
    """Returns a terrain with each tile divided. It has no heights, which would now be steep steps."""
    if parts == 1:
        return terrain
    costs = None if terrain.costs is None else terrain.costs.repeat(parts, axis=0).repeat(parts, axis=1)
    return Terrain(terrain.tiles.repeat(parts, axis=0).repeat(parts, axis=1), costs=costs)
