"""Infers from a search on a graph how precisely it was logged, and the least that a length can cost in it."""

import math
from typing import NamedTuple

import numpy as np

from pathviz.records import NONE, Floats, Mask
from pathviz.timeline.graph_log import GraphLog
from pathviz.timeline.space import Space
from pathviz.world.mesh.navmesh import Navmesh
from pathviz.world.mesh.polygons import link_ends

_FLOAT_ERROR = 3e-7  # the relative error of a float
_MOST_DIGITS, _FEWEST_FIGURES = 9, 3
_SAMPLED = 2000  # numbers
_SMALL_COUNT = 100  # whole numbers below this are counts of steps, and not rounded lengths
_SAME_RATE = 0.002  # the fraction by which two costs per length may differ and be one kind of ground
_KINDS_OF_GROUND, _STEPS_OF_A_KIND = 8, 3
_REGULAR_SHARE = 2 / 3  # of the steps must cost their length times a common rate, for costs to count as lengths
_PROPORTIONAL_SHARE, _SAME_H_RATE = 0.75, 0.01
_RATE_MARGIN = 0.99  # for a heuristic that is inflated to break ties


class Precision(NamedTuple):
    """The way in which some numbers were rounded when they were written."""

    decimals: float  # infinite if they were not rounded in this way
    figures: float

    @staticmethod
    def of(numbers: Floats) -> "Precision":
        sizes = np.abs(numbers[np.isfinite(numbers) & (np.abs(numbers) > 10.0**-_MOST_DIGITS)])
        sizes = sizes[:: len(sizes) // _SAMPLED + 1]
        decimals, figures = _digits_after_point(sizes), _digits_after_point(sizes / 10 ** np.floor(np.log10(sizes))) + 1
        if decimals == 0 and sizes.max(initial=0) < _SMALL_COUNT:
            return Precision(math.inf, math.inf)
        return Precision(decimals, figures if figures >= _FEWEST_FIGURES else math.inf)

    def errors(self, numbers: Floats) -> Floats:
        """Returns the most by which each number may be off."""
        sizes = np.maximum(np.abs(np.nan_to_num(numbers)), 1e-300)
        written = np.maximum(10.0**-self.decimals, 10 ** (np.floor(np.log10(sizes)) + 1 - self.figures)) / 2
        return np.asarray(written + _FLOAT_ERROR * sizes)


def _digits_after_point(sizes: Floats) -> float:
    for digits in range(_MOST_DIGITS):
        scaled = sizes * 10**digits
        if (np.abs(scaled - scaled.round()) <= 1e-12 * scaled + 1e-7).all():
            return digits
    return math.inf


class GraphStep(NamedTuple):
    """An edge of the graph, as an event shows it."""

    event: int
    parent: int
    node: int
    cost: float
    error: float  # the most by which the cost may be off


def least_costs(log: GraphLog, steps: list[GraphStep], goal: Floats, space: Space, mesh: Navmesh | None) -> Floats:
    """Returns a lower bound on the cost of each step, which is 0 where the log proves no more.

    A cost need not be a length, and a graph's edge may be a road or a teleporter. So a step has a bound only if most
    steps cost their length times one of a few rates, and this one does not. The bound is its length on the ground's
    plane, at the lowest rate that the heuristic or the navmesh's areas allow.
    """
    _, parents, nodes, costs, errors = np.array(steps).reshape(-1, len(GraphStep._fields)).T
    starts, ends = log.places[parents.astype(int)], log.places[nodes.astype(int)]
    flat, sloped = _distances(starts, ends)
    slack = 4 * _place_error(log, space)
    is_regular = max((_are_regular(costs, errors, lengths, slack) for lengths in (flat, sloped)), key=np.count_nonzero)
    rates = [] if mesh is None else [min([1, *mesh.area_costs.values()]) * space.tile_size]
    rates += _heuristic_rate(log, goal)
    if not rates or is_regular.sum() < _REGULAR_SHARE * len(steps):
        return np.zeros(len(steps))
    least = np.where(is_regular, 0, np.maximum(flat - slack, 0) * min(rates) * _RATE_MARGIN)
    if (costs + errors < flat * min(rates) * _RATE_MARGIN).sum() > (1 - _REGULAR_SHARE) * len(steps):
        return np.zeros(len(steps))  # its costs are in some other unit, or its heuristic is too large
    for step in np.flatnonzero(costs + errors < least) if mesh is not None else ():
        if not (mesh and _may_take_link(starts[step], ends[step], mesh)):
            break
        least[step] = 0
    return least


def _distances(starts: Floats, ends: Floats) -> tuple[Floats, Floats]:
    """Returns the distances on the ground's plane, and in three axes. An engine may use either."""
    apart = np.nan_to_num(ends - starts)
    return np.hypot(apart[:, 0], apart[:, 1]), np.linalg.norm(apart, axis=1)


def _place_error(log: GraphLog, space: Space) -> float:
    """Returns the most by which a coordinate of a node may be off, in a frame's coordinates."""
    world = np.concatenate([*space.to_world(log.places[:, 0], log.places[:, 1])])  # type: ignore[arg-type]
    return float(Precision.of(world).errors(world).max() / space.tile_size)


def _are_regular(costs: Floats, errors: Floats, lengths: Floats, slack: float) -> Mask:
    """True for the steps whose cost per length is that of several other steps, as on one kind of ground."""
    has_rate = (lengths > slack) & (costs > 0)
    rates, is_regular = costs[has_rate] / lengths[has_rate], lengths <= slack
    bins = np.rint(np.log(rates) / _SAME_RATE)
    kinds, counts = np.unique(bins, return_counts=True)
    for kind in kinds[np.argsort(-counts)[:_KINDS_OF_GROUND]]:
        rate = np.median(rates[bins == kind])
        fits = has_rate & (np.abs(costs - rate * lengths) <= errors + rate * slack + _SAME_RATE * costs)
        if fits.sum() >= min(_STEPS_OF_A_KIND, max(len(costs) - 1, 2)):
            is_regular = is_regular | fits
    return np.asarray(is_regular)


def _heuristic_rate(log: GraphLog, goal: Floats) -> list[float]:
    """Returns what the heuristic charges for a unit of length, or nothing if it is not the distance to the goal."""
    events = log.events[log.events["node"] != NONE]
    h = np.where(np.isnan(events["f"] - events["g"]), events["h"], events["f"] - events["g"]) / log.weight
    for lengths in _distances(log.places[events["node"]], goal) if np.isfinite(goal[:2]).all() else ():
        rates = (h / np.maximum(lengths, 1e-300))[(h > 0) & (lengths > 0)]
        if len(rates) and np.mean(np.abs(rates / np.median(rates) - 1) < _SAME_H_RATE) >= _PROPORTIONAL_SHARE:
            return [float(np.median(rates))]
    return []


def _may_take_link(start: Floats, end: Floats, mesh: Navmesh) -> bool:
    """True if a step begins or ends in a cell on which a link lands, or at a link's end. A link may cost anything."""
    ends, points = link_ends(mesh.polygons.links).reshape(-1, 3), np.array([start, end])
    if not len(ends):
        return False
    is_at_link = any((_distances(ends, point)[0] <= mesh.metre).any() for point in points)
    cells = mesh.places_near(points, mesh.tolerances.step)[1]["cell"]
    return is_at_link or bool(np.isin(cells, mesh.link_places["cell"]).any())
