"""Working out which of y and z is the height, in a table that has x, y and z.

Ground is rarely steep. So along the height, units seldom walk, and two places are seldom one above the other. Along the
other axis both happen all the time. Each test below looks for an axis that cannot be the height.
"""

import numpy as np

from pathviz.records import Floats, Mask

_Y, _Z = 1, 2
_PLANES = {_Y: "xy", _Z: "xz"}  # by the axis that is on the ground
_STEEP = 1.5  # the rise for each unit of ground, beyond which nobody walks
_CLEARLY = 4  # times as much evidence for one axis as for the other
_FLAT = 1e-3  # an axis with this share of the other's range, or less, is only rounding noise
_LEAST_WALKED = 0.1  # share of all the distance walked
_LEAST_STACKED = 0.002  # share of all pairs of places
_LEAST_WIDER = 3  # times the other's range


def ground_plane(places: Floats, tracks: list[Floats]) -> str | None:
    """Returns "xy" or "xz", or None if the positions fit both. It returns "" if neither y nor z ever changes.

    `places` has rows of x, y and z. Each of `tracks` has the same for one unit, in order of time.
    """
    everywhere = np.concatenate([places, *tracks])
    ranges = np.ptp(everywhere, axis=0) if len(everywhere) else np.zeros(3)
    if not ranges[1:].any():
        return ""
    if (axis := _greater(ranges[_Y], ranges[_Z], 1 / _FLAT)) is not None:
        return _PLANES[axis]
    walked = _greater(_walked_along(_Y, tracks, ranges), _walked_along(_Z, tracks, ranges), _CLEARLY, _LEAST_WALKED)
    stacked = _greater(_stacked_along(_Y, places), _stacked_along(_Z, places), _CLEARLY, _LEAST_STACKED)
    axes = {axis for axis in (walked, stacked) if axis is not None}
    if not axes and (wider := _greater(ranges[_Y], ranges[_Z], _LEAST_WIDER)) is not None:
        axes = {wider}
    return _PLANES[axes.pop()] if len(axes) == 1 else None


def _greater(of_y: float, of_z: float, times: float, least: float = 0) -> int | None:
    if max(of_y, of_z) <= least or max(of_y, of_z) < times * min(of_y, of_z):
        return None
    return _Y if of_y > of_z else _Z


def _is_steep(offsets: Floats, axis: int) -> Mask:
    return np.asarray(np.abs(offsets[..., axis]) > _STEEP * np.hypot(offsets[..., 0], offsets[..., _Y + _Z - axis]))


def _walked_along(axis: int, tracks: list[Floats], ranges: Floats) -> float:
    """Returns the share of all walking that is mostly along this axis. Bobbing and small drops do not count."""
    along = total = 0.0
    for track in tracks:
        steps = np.diff(track, axis=0)
        lengths = np.linalg.norm(steps, axis=1)
        total += lengths.sum()
        if np.ptp(track[:, axis]) > ranges[_Y + _Z - axis] / 5:
            along += lengths[_is_steep(steps, axis)].sum()
    return along / total if total else 0


def _stacked_along(axis: int, places: Floats) -> float:
    """Returns the share of pairs of places that would be one above the other, if this axis were the height."""
    return float(_is_steep(places[:, None] - places[None], axis).mean()) if len(places) else 0
