"""Cuts an excerpt out of a run on tiles, or out of one with no map."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pathviz import limits
from pathviz.errors import InputError
from pathviz.scenario.commands import Move
from pathviz.testing.extraction.cutting import Cutting, buildings_within
from pathviz.testing.extraction.scales import Scale
from pathviz.testing.extraction.unit_histories import Excerpt, UnitHistory, histories_in, sampled_frames
from pathviz.timeline.frames import Frame
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Ground, Rect, Terrain

_TOP_LEVEL = 9  # the greatest height that a scenario's map can hold


def cut_from_tiles(timeline: Timeline, excerpt: Excerpt) -> Cutting:
    excerpt = excerpt._replace(area=_in_whole_tiles(excerpt.area, timeline.at(excerpt.start).ground))
    scale = Scale((excerpt.area.x, excerpt.area.y, 0))
    if not (histories := [_moved(history, scale) for history in histories_in(timeline, excerpt)]):
        raise InputError("no unit is in that area at that time")
    description = "in [{:g}, {:g}, {:g}, {:g}]".format(*excerpt.area)
    return Cutting(histories, _grounds(timeline, excerpt), description, len(histories), Counter())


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
    return replace(
        history, at=scale.point(history.at), latest=scale.point(history.latest), orders=orders, exit_point=exit_point
    )


def _grounds(timeline: Timeline, excerpt: Excerpt) -> Iterator[tuple[float, Ground]]:
    previous = None
    for frame in sampled_frames(timeline, excerpt):
        if previous is None or frame.ground is not previous.ground or frame.buildings is not previous.buildings:
            yield frame.time, _ground_of(frame, excerpt.area)
            previous = frame


def _ground_of(frame: Frame, area: Rect) -> Ground:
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
    corners = {
        name: (
            np.floor(np.subtract(rect[:2], (left, top)) + 1e-6),
            np.ceil(np.add(rect[:2], rect[2:]) - (left, top) - 1e-6),
        )
        for name, rect in frame.buildings.items()
    }
    return buildings_within(terrain, corners, {} if frame.ground is None else frame.ground.gates)
