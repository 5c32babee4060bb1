"""Shortest paths by brute force, in whole numbers, to check the exact search against. It shares no geometry with it.

A node is a point in a polygon, so a vertex is a node in each polygon round it. One node sees another if the portals
that the segment between them crosses lead from the one's polygon to the other's.
"""

import numpy as np

from pathviz.world.graphs import components


def all_lengths(outlines, places, links=()):
    """Returns the length from each place to each. A place is x, y and a polygon; a link is two places and a length."""
    points = np.unique([point[:2] for group in (*outlines, places) for point in group], axis=0)
    numbers = {tuple(point): number for number, point in enumerate(points.tolist())}
    nodes = [(numbers[x, y], polygon) for x, y, polygon in places]
    nodes += [(point, i) for i, outline in enumerate(outlines) for point in np.flatnonzero(holds(outline, points))]
    point, polygon = np.array(nodes).T
    labels = _labels(points, _portals(outlines), len(outlines))
    sees = labels[point[:, None], point, polygon[:, None]] == labels[point[:, None], point, polygon]
    lengths = np.where(sees, np.linalg.norm(points[point, None] - points[point], axis=2), np.inf)
    for start, end, length in links:
        lengths[start, end] = min(lengths[start, end], length)
    for middle in range(len(nodes)):
        np.minimum(lengths, lengths[:, middle, None] + lengths[middle], out=lengths)
    return lengths[: len(places), : len(places)]


def holds(outline, points):
    corners = np.array(outline)[:, :2]
    return (_side(corners, np.roll(corners, -1, axis=0), points[..., None, :2]) >= 0).all(axis=-1)


def _portals(outlines):
    sides = {
        (tuple(start), tuple(end)): polygon
        for polygon, outline in enumerate(outlines)
        for start, end in zip(outline, [*outline[1:], outline[0]], strict=True)
    }
    return np.array([(*a[:2], *b[:2], one, sides[b, a]) for (a, b), one in sides.items() if (b, a) in sides and a < b])


def _labels(points, portals, polygons):
    """Returns, indexed [point, point, polygon], labels that polygons share if that segment leads through them."""
    a, b, c, d = points[:, None, None], points[None, :, None], portals[:, :2], portals[:, 2:4]
    crosses = (_side(a, b, c) * _side(a, b, d) < 0) & (_side(c, d, a) * _side(c, d, b) < 0)
    stays_on = (a == b).all(axis=-1) & (_side(c, d, a) == 0) & (((c - a) * (d - a)).sum(axis=-1) <= 0)
    pair, portal = np.nonzero((crosses | stays_on).reshape(-1, len(portals)))
    labels = components(len(points) ** 2 * polygons, pair[:, None] * polygons + portals[portal, 4:])
    return labels.reshape(len(points), len(points), polygons)


def _side(a, b, point):
    along, offset = b - a, point - a
    return np.sign(along[..., 0] * offset[..., 1] - along[..., 1] * offset[..., 0])
