"""A tree of bounding boxes, which finds what lies at a place in time that does not depend on the mesh's scale.

The items are sorted along a Z-order curve and are the leaves of a complete binary tree. Node 1 is the root, and the
children of node n are 2n and 2n + 1, so a walk of the tree needs no stack.
"""

import numpy as np

from pathviz.jit import inlined, kernel
from pathviz.records import NONE, Floats, Ints, Record, Table

ROOT, FINISHED = 1, 0
_BITS = 16  # of each coordinate in the sorting key


class BoxNode(Record):
    left: float
    top: float
    right: float
    bottom: float
    entry: int  # the item in a leaf, and otherwise NONE


def boxes_round(starts: Floats, ends: Floats, margin: float = 0) -> Floats:
    """Returns the left, top, right and bottom of each segment."""
    starts, ends = starts[:, :2], ends[:, :2]
    return np.hstack([np.minimum(starts, ends) - margin, np.maximum(starts, ends) + margin])


def build_tree(boxes: Floats) -> Table[BoxNode]:
    """Returns a tree of boxes, each given as its left, top, right and bottom."""
    leaves = 1 << max(len(boxes) - 1, 1).bit_length()
    order, bounds = np.argsort(_z_order(boxes[:, :2] + boxes[:, 2:])), np.full((2 * leaves, 4), np.inf)
    bounds[leaves : leaves + len(boxes)] = boxes[order] * (1, 1, -1, -1)  # so that one minimum joins two boxes
    for depth in reversed(range(leaves.bit_length() - 1)):
        children = bounds[2 << depth : 4 << depth]
        bounds[1 << depth : 2 << depth] = np.minimum(children[::2], children[1::2])
    tree = BoxNode.table(2 * leaves)
    tree["left"], tree["top"], tree["right"], tree["bottom"] = (bounds * (1, 1, -1, -1)).T
    tree["entry"] = NONE
    tree["entry"][leaves : leaves + len(boxes)] = order
    return tree


def _z_order(points: Floats) -> Ints:
    """Returns sorting keys from the points' ranks, so that one far point does not put all others in one place."""
    keys = np.zeros(len(points), np.int64)
    for axis, values in enumerate(points.T):
        ranks = (np.searchsorted(np.sort(values), values) << _BITS) // max(len(points), 1)
        for bit in range(_BITS):
            keys |= (ranks >> bit & 1) << (2 * bit + axis)
    return keys


@inlined
def node_after(node: int) -> int:
    """Returns the next node of a walk that skips this node's children, or FINISHED."""
    while node & 1:
        node >>= 1
    return node + 1 if node else FINISHED


@inlined
def squared_distance(node: BoxNode, x: float, y: float) -> float:
    across, down = max(node.left - x, x - node.right, 0.0), max(node.top - y, y - node.bottom, 0.0)
    return across * across + down * down


def overlapping(tree: Table[BoxNode], boxes: Floats, most_each: int = 2**31) -> Ints:
    """Returns pairs of a box's index and an item whose box touches it. `most_each` limits the pairs of one box."""
    boxes = np.ascontiguousarray(boxes, np.float64)
    pairs = np.empty((8 * len(boxes), 2), np.int64)
    if (count := _find_overlapping(tree, boxes, most_each, pairs)) > len(pairs):
        _find_overlapping(tree, boxes, most_each, pairs := np.empty((count, 2), np.int64))
    return pairs[:count]


@kernel
def _find_overlapping(tree: Table[BoxNode], boxes: Floats, most_each: int, pairs: Ints) -> int:
    """Writes as many pairs as fit, and returns how many there are."""
    count = 0
    for box in range(len(boxes)):
        left, top, right, bottom = boxes[box, 0], boxes[box, 1], boxes[box, 2], boxes[box, 3]
        number, earlier = ROOT, count
        while number != FINISHED and count - earlier < most_each:
            node = tree[number]
            touches = node.left <= right and left <= node.right and node.top <= bottom and top <= node.bottom
            if touches and 2 * number < len(tree):
                number *= 2
                continue
            if touches and node.entry != NONE:
                if count < len(pairs):
                    pairs[count, 0], pairs[count, 1] = box, node.entry
                count += 1
            number = node_after(number)
    return count
