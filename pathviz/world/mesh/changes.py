"""Finds where two versions of a mesh differ."""

import numpy as np

from pathviz.records import Floats
from pathviz.world.mesh.box_tree import boxes_round
from pathviz.world.mesh.navmesh import Navmesh
from pathviz.world.mesh.polygons import Polygons, link_ends
from pathviz.world.rect import Rect

_MIXERS = np.random.default_rng(0).integers(2**63, size=7, dtype=np.uint64) * np.uint64(2) + np.uint64(1)


def changed_areas(before: Navmesh, after: Navmesh) -> list[Rect]:
    """Returns a rectangle round each polygon, and each end of a link, that only one of the meshes has."""
    if before is after:
        return []
    if before.area_costs != after.area_costs:
        return [before.bounds, after.bounds]
    shared = {*before.parts} & {*after.parts}
    (old_keys, old_boxes), (new_keys, new_boxes) = (
        _keys_and_boxes(Polygons.together([part for part in mesh.parts if part not in shared]))
        for mesh in (before, after)
    )
    boxes = np.vstack([old_boxes[~np.isin(old_keys, new_keys)], new_boxes[~np.isin(new_keys, old_keys)]])
    return [Rect(left, top, right - left, bottom - top) for left, top, right, bottom in boxes.tolist()]


def _keys_and_boxes(polygons: Polygons) -> tuple[np.typing.NDArray[np.uint64], Floats]:
    corners, firsts, ends = polygons.corners, polygons.firsts, link_ends(polygons.links)
    corner_keys = _hashes(np.column_stack([corners, polygons.areas.repeat(polygons.counts)]))
    link_keys = _hashes(np.column_stack([ends.reshape(-1, 6), polygons.links["is_two_way"]])).repeat(2)
    boxes = boxes_round(np.minimum.reduceat(corners, firsts), np.maximum.reduceat(corners, firsts))
    link_boxes = boxes_round(ends.reshape(-1, 3), ends.reshape(-1, 3))
    return np.concatenate([np.add.reduceat(corner_keys, firsts), link_keys]), np.vstack([boxes, link_boxes])


def _hashes(rows: Floats) -> np.typing.NDArray[np.uint64]:
    """Returns a hash of each row, mixed well enough that the sum of several is a hash of the set."""
    hashes = np.zeros(len(rows), np.uint64)
    for column, mixer in zip(rows.T, _MIXERS, strict=False):
        hashes = (hashes ^ (column + 0.0).view(np.uint64)) * mixer
        hashes = (hashes ^ hashes >> np.uint64(32)) * mixer
    return hashes
