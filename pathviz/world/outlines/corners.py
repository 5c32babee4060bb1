"""Geometry of a polygon that is given as an array of its corners."""

import math

import mapbox_earcut
import numpy as np

from pathviz import limits
from pathviz.records import Array, Floats, Ints, ranges

_ROUNDING_STEP = math.pi / 4 + 1e-6  # radians; the most that one side of a rounded corner turns by


def following(corners: Floats) -> Floats:
    """Returns the corner after each corner."""
    return np.concatenate([corners[1:], corners[:1]])


def _cross(one: Floats, other: Floats) -> Floats:
    return np.asarray(one[..., 0] * other[..., 1] - one[..., 1] * other[..., 0])


def area_of(corners: Floats) -> float:
    """Returns the area, which is positive if the corners turn from x towards y."""
    offsets = corners - corners[0]
    return float(_cross(offsets[:-1], offsets[1:]).sum() / 2)


def fault_of(corners: Floats) -> str:
    """Returns why these corners are not a building's outline, as a phrase to follow "the polygon", or else ""."""
    if not 3 <= len(corners) <= limits.BUILDING_CORNERS:
        return f"should have from 3 to {limits.BUILDING_CORNERS} different corners, not {len(corners):,}"
    starts, ends = corners, following(corners)
    sides, lows, highs = (ends - starts)[:, None], np.minimum(starts, ends), np.maximum(starts, ends)
    straddles = _cross(sides, starts - starts[:, None]) * _cross(sides, ends - starts[:, None]) <= 0
    meets = straddles & straddles.T & ((lows <= highs[:, None]) & (lows[:, None] <= highs)).all(axis=2)
    meets[0, -1] = False  # these two sides share a corner, as do those that `triu` leaves out
    for one, other in np.argwhere(np.triu(meets, 2))[:1].tolist():
        return f"crosses or touches itself: its side {one + 1} meets its side {other + 1}"
    return "" if area_of(corners) else "has no area, since its corners are in one line"


def signed_distances(corners: Floats, x: Array, y: Array) -> Floats:
    """Returns how far each point is from the polygon's outline. It is negative inside."""
    squared, is_inside = np.inf, False
    for (start_x, start_y), (end_x, end_y) in zip(corners.tolist(), following(corners).tolist(), strict=True):
        side_x, side_y, across, down = end_x - start_x, end_y - start_y, x - start_x, y - start_y
        share = np.clip((across * side_x + down * side_y) / (side_x**2 + side_y**2 or 1), 0, 1)
        squared = np.minimum(squared, (across - share * side_x) ** 2 + (down - share * side_y) ** 2)
        is_inside = is_inside ^ (((start_y > y) != (end_y > y)) & ((side_x * down > side_y * across) == (side_y > 0)))
    return np.asarray(np.sqrt(squared) * np.where(is_inside, -1, 1))


def first_crossing(corners: Floats, start: Floats, way: Floats) -> float:
    """Returns the share of a straight way after which it first crosses a polygon's outline, or infinity."""
    offsets, sides = corners - start, following(corners) - corners
    is_left = _cross(way, offsets) > 0
    is_across = is_left != np.append(is_left[1:], is_left[0])
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = _cross(offsets[is_across], sides[is_across]) / _cross(way, sides[is_across])
    return float(shares[(shares >= 0) & (shares <= 1)].min(initial=np.inf))


def triangles_of(corners: Floats) -> Ints:
    """Returns the indices of the corners of triangles that make up a polygon. They turn from x towards y."""
    ends = np.array([len(corners)], np.uint32)
    triangles = mapbox_earcut.triangulate_float64(corners - corners[0], ends).reshape(-1, 3).astype(np.int64)
    first, second, third = corners[triangles.T]
    areas = _cross(second - first, third - first)
    return np.asarray(np.where(areas[:, None] > 0, triangles, triangles[:, ::-1])[areas != 0])


def convex_pieces(corners: Floats) -> list[Floats]:
    """Returns a few convex polygons that make up a polygon: its triangles, joined wherever the two stay convex."""
    if _is_convex(corners):
        return [corners]
    pieces = dict(enumerate(triangles_of(corners).tolist()))
    owners = {(piece[i - 1], piece[i]): number for number, piece in pieces.items() for i in range(3)}
    for start, end in list(owners):
        if start < end and (end, start) in owners:
            one, other = owners[start, end], owners[end, start]
            joined = _starting_at(pieces[one], end)[:-1] + _starting_at(pieces[other], start)[:-1]
            if _is_convex(corners[joined]):
                pieces[one] = joined
                del pieces[other]
                owners |= {(joined[i - 1], joined[i]): one for i in range(len(joined))}
    return [corners[piece] for piece in pieces.values()] or [corners]


def _starting_at(piece: list[int], corner: int) -> list[int]:
    return piece[piece.index(corner) :] + piece[: piece.index(corner)]


def _is_convex(corners: Floats) -> bool:
    sides = following(corners) - corners
    return bool((_cross(sides, following(sides)) >= 0).all())


def grown(convex: Floats, margin: float, step: float = _ROUNDING_STEP) -> Floats:
    """Returns a convex polygon with its sides moved outwards by a margin, and with its corners rounded.

    Every corner of the result is at that distance from the polygon, so no part of it is further.
    """
    sides = following(convex) - convex
    convex, sides = convex[sides.any(axis=1)], sides[sides.any(axis=1)]
    if not (margin and len(sides)):
        return convex
    after = np.arctan2(-sides[:, 0], sides[:, 1])  # the direction out of the side that each corner starts
    before = np.concatenate([after[-1:], after[:-1]])
    turns = (after - before + 1) % math.tau - 1  # rounding may make a turn of 0 slightly negative
    steps = np.ceil(turns / step - 1e-6).astype(np.int64)
    which = np.repeat(np.arange(len(convex)), steps + 1)
    angles = before[which] + ranges(np.zeros_like(steps), steps + 1) * (turns / np.maximum(steps, 1))[which]
    return np.asarray(convex[which] + margin * np.column_stack([np.cos(angles), np.sin(angles)]))
