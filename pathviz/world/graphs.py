"""Small algorithms on graphs that are given as an array of edges, each a pair of node numbers."""

import numpy as np

from pathviz.records import Array, Ints, Mask


def spread(values: Array, edges: Ints) -> Array:
    """Returns, for each node, the greatest value of itself and of all the nodes that it leads to."""
    values = values.copy()
    while (is_lower := values[edges[:, 0]] < values[edges[:, 1]]).any():
        np.maximum.at(values, edges[is_lower, 0], values[edges[is_lower, 1]])
    return values


def components(count: int, edges: Ints) -> Array:
    """Returns a label for each node. Connected nodes get the same label."""
    labels = np.arange(count)
    while (is_apart := labels[edges[:, 0]] != labels[edges[:, 1]]).any():
        ends = np.sort(labels[edges[is_apart]], axis=1)
        np.minimum.at(labels, ends[:, 1], ends[:, 0])
        while ((jumped := labels[labels]) != labels).any():
            labels = jumped
    return labels


def in_cycles(count: int, edges: Ints) -> Mask:
    """True for the nodes on a cycle, or on a path from one cycle to another."""
    while True:
        leaves, enters = (np.bincount(edges[:, end], minlength=count) > 0 for end in (0, 1))
        if (is_kept := enters[edges[:, 0]] & leaves[edges[:, 1]]).all():
            return np.asarray(leaves)
        edges = edges[is_kept]
