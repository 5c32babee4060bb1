"""Infers from a search's events what its steps cost, and how precisely its numbers were logged."""

import math
from collections import Counter
from decimal import Decimal
from statistics import median
from typing import NamedTuple

from pathviz.jit import inner
from pathviz.records import Table
from pathviz.timeline.nodes import NodeAction, NodeEvent

_SAMPLED_STEPS = 15  # how many steps to sample; the first have the smallest costs, and so the most decimals
_FLOAT_ERROR = 3e-7  # the relative error of a float
_EXACT_TOLERANCE = 1e-3  # the largest error allowed, as a fraction of a step, when the search's sums come out exactly


class Costs(NamedTuple):
    """The step costs of a search, and the precision of its numbers."""

    straight: float
    diagonal: float  # infinite if the search takes no diagonal steps
    figures: int  # significant figures
    decimals: int
    is_exact: bool = False
    is_geometric: bool = True  # a step's cost follows from its length
    grain: float = 0.0  # the length of a line at any angle is rounded up to a multiple of this


@inner
def cost_of_step(costs: Costs, dx: float, dy: float) -> float:
    short, long = min(abs(dx), abs(dy)), max(abs(dx), abs(dy))
    if short and short != long:
        return costs.straight * math.hypot(dx, dy)
    return costs.diagonal * long if short else costs.straight * long


@inner
def rounding(costs: Costs, value: float) -> float:
    """Returns the most by which one of the search's numbers may be off."""
    if not value or not math.isfinite(value):
        return 0.0
    magnitude = math.floor(math.log10(abs(value)))
    written = max(10.0 ** (magnitude + 1 - costs.figures), 10.0**-costs.decimals) / 2
    return (min(written, _EXACT_TOLERANCE * costs.straight) if costs.is_exact else written) + _FLOAT_ERROR * abs(value)


def costs_of(events: Table[NodeEvent]) -> Costs:
    steps = _steps(events)
    shapes = [Decimal(repr(value)).normalize().as_tuple() for value in events["g"][:2000].tolist() if value == value]
    figures = max((len(shape.digits) for shape in shapes), default=17)
    decimals = max((-int(shape.exponent) for shape in shapes), default=17)
    straights = [cost / (dx + dy) for dx, dy, cost in steps if not (dx and dy)]
    diagonals = [cost / dx for dx, dy, cost in steps if dx == dy]
    by_length = [cost / math.hypot(dx, dy) for dx, dy, cost in steps]
    straight = median((straights or by_length or [1.0])[:_SAMPLED_STEPS])
    if not straight > 0:
        return Costs(1.0, math.sqrt(2), figures, decimals, is_geometric=False)
    diagonal = median(diagonals[:_SAMPLED_STEPS]) if diagonals else math.inf
    diagonal = diagonal if straight * 0.99 <= diagonal <= straight * 2.01 or not diagonals else straight * math.sqrt(2)
    costs = Costs(straight, diagonal, figures, max(decimals, 0))
    ratios = [cost / cost_of_step(costs, dx, dy) for dx, dy, cost in steps]
    is_exact = sum(abs(ratio - 1) < 1e-9 for ratio in ratios) >= 0.9 * len(ratios)
    if not is_exact and abs(diagonal - straight * math.sqrt(2)) <= 3 * rounding(costs, 3 * straight):
        diagonal = straight * math.sqrt(2)
    is_on_grid = all(dx % 1 == dy % 1 == 0 for dx, dy, _ in steps)
    return Costs(straight, diagonal, figures, costs.decimals, is_exact, is_on_grid and not _are_weighted(ratios))


def _steps(events: Table[NodeEvent]) -> list[tuple[float, float, float]]:
    """Returns the dx, dy and cost of each step from a parent to a child."""
    known: dict[tuple[float, float], float] = {}
    steps = []
    for act, x, y, g, _, _, parent_x, parent_y in events.tolist():
        if act == NodeAction.REACH and (parent_x, parent_y) in known and (x, y) != (parent_x, parent_y) and g == g:
            steps.append((abs(x - parent_x), abs(y - parent_y), g - known[parent_x, parent_y]))
        if g == g and (act == NodeAction.EXPAND or (act == NodeAction.REACH and g < known.get((x, y), math.inf))):
            known[x, y] = g
    return steps


def _are_weighted(ratios: list[float]) -> bool:
    """True if the ratios of actual to expected step costs look like terrain costs rather than bugs.

    Bugs give few odd ratios, or all different ones. Kinds of terrain give the same few again and again.
    """
    odd = Counter(round(ratio, 1) for ratio in ratios if abs(ratio - 1) > 0.15)
    repeated = sum(count for ratio, count in odd.most_common(6) if count >= 4 and ratio > 0)
    return odd.total() > len(ratios) / 2 or repeated >= max(0.9 * odd.total(), 0.05 * len(ratios), 8)
