"""Says whether a figure has changed by enough to matter, and whether for the better."""

from pathviz.analysis.score.figures import SCORE_FIGURES

TOLERANCE = 0.05  # a smaller change does not matter
UNTESTED_TOLERANCE = 0.4  # in place of TOLERANCE between two single runs, which cannot show the luck of the seeds


def gain(name: str, before: float, after: float, tolerance: float = TOLERANCE) -> int:
    """Returns 1 if a figure is better, -1 if it is worse, and 0 if the change is too small to matter.

    The change must be at least the figure's `least_change`, and over `tolerance` as a share of the smaller value.
    """
    figure, size = SCORE_FIGURES[name], abs(after - before)
    # From 100% arrived to 96% is a large change, because it is the orders that do not arrive that count.
    smaller = 1 - max(before, after) if name == "arrived" else min(abs(before), abs(after))
    if size < figure.least_change * (1 - 1e-9) or size <= (tolerance + 1e-9) * abs(smaller):
        return 0
    return 1 if (after > before) == figure.more_is_better else -1
