"""A sweep's report, as a self-contained HTML page."""

import math
from collections import defaultdict
from html import escape
from statistics import fmean

from pathviz.errors import printable
from pathviz.reports.markup import page_head
from pathviz.sweeps import plots
from pathviz.sweeps.axes import Axis
from pathviz.sweeps.conclusion import Conclusion, objective_text
from pathviz.sweeps.confirmation import Confirmation
from pathviz.sweeps.curves import axis_ticks, dots_of, sample_dots, trend_of
from pathviz.sweeps.design import START
from pathviz.sweeps.plots import PlotPoint
from pathviz.sweeps.scores import SCORE, PointScore, Scores, label_of, means_of, rounded
from pathviz.testing.parameter_values import display_value, values_text

_MOST_DOTS = 600  # of one plot
_MOST_CELLS = 14  # along a side of the heat map
_TOP_ROWS = 15
_NARROW, _HALF, _WIDE = 324, 494, 716  # pixels across a plot
_TABLE_STYLE = """
table { display: block; overflow-x: auto; margin-bottom: 1em; font-size: 14px } .figures td { white-space: nowrap }
.facts td + td { white-space: normal; overflow-wrap: anywhere }
"""


def as_html(conclusion: Conclusion) -> str:
    scores, design = conclusion.scores, conclusion.scores.design
    title = f"{'Tuning' if design.is_search else 'Sweep'} for {objective_text(design)}"
    seeds = f"{design.seeds} seeds" if design.seeds > 1 else "1 seed"
    parts = [page_head(title, plots.STYLE + _TABLE_STYLE), f"<h1>{escape(title)}</h1>"]
    method = (
        f"{len(scores.tried):,} points and the start, each on {seeds} of every scenario. The score is each run's "
        "figure as a percentage of its scenario's at the start, averaged. Lower is better; where more is better, as "
        "for loads, 10% more scores 90."
    )
    parts += map(_paragraph, [*conclusion.sentences, method])
    if conclusion.confirmation is not None:
        parts += _held_out(conclusion, conclusion.confirmation)
    parts += _importance(conclusion)
    if design.is_search:
        parts += ["<h2>The search</h2>", _legend("best so far"), _plot(scores, None, SCORE, _WIDE)]
    parts += ["<h2>The best points</h2>", _table(conclusion.table(conclusion.top_rows(_TOP_ROWS), scores.measures))]
    parts += _by_scenario(scores) + _by_parameter(conclusion)
    given = [[name, text] for name, text in design.inputs.items() if text and not name.startswith("the ")]
    if design.plugin:
        given.append(["--plugin", design.plugin])
    return "\n".join([*parts, "<h2>Inputs</h2>", _table([[], *given], "facts")])


def _held_out(conclusion: Conclusion, confirmation: Confirmation) -> list[str]:
    points = [
        PlotPoint(seed, score, kind, f"{name}: {rounded(score)}")
        for seed, pair in enumerate(confirmation.pairs, 1)
        for score, kind, name in zip(pair, ("start", "best"), ("the start", "the best"), strict=True)
    ]
    legend = f"<p>{plots.legend_symbol('start')}the start{plots.legend_symbol('best')}the best"
    plot = plots.scatter(points, ("held-out seed, counted from 1", SCORE), width=_WIDE)
    table = _table(conclusion.table([confirmation.start, confirmation.best], conclusion.scores.measures))
    return ["<h2>On the held-out seeds</h2>", table, legend, "<p>", plot]


def _importance(conclusion: Conclusion) -> list[str]:
    heading, shares = "<h2>Which parameters matter</h2>", conclusion.importances
    if not shares:
        about = "No parameter explains more of the score than chance would, or there are too few points to tell."
        return [heading, _paragraph(about)]
    about = "The share of the score's variance between points that each explains by itself, within the values tried."
    rest = max(1 - sum(shares.values()), 0)
    return [heading, _paragraph(about), plots.bars({**shares, "together, or by chance": rest})]


def _by_parameter(conclusion: Conclusion) -> list[str]:
    scores, shares = conclusion.scores, conclusion.importances
    axes = sorted(scores.design.axes, key=lambda axis: -shares.get(axis.name, 0))
    parts = []
    for axis in axes:
        parts += [f"<h2>{escape(printable(axis.name))}</h2>", _legend("" if scores.design.is_search else "mean")]
        width = _NARROW if axis.is_numeric or len(axis.values) <= 4 else _HALF
        parts += [_plot(scores, axis, name, width) for name in scores.measures if _is_worth_plotting(scores, name)]
    pair = [axis for axis in axes if 1 < len(axis.values) <= _MOST_CELLS][:2]
    return parts if scores.design.is_search or len(pair) < 2 else [*_heat_map(scores, *pair), *parts]


def _is_worth_plotting(scores: Scores, measure: str) -> bool:
    return measure == SCORE or len({row.figures.get(measure) for row in scores.rows}) > 1


def _heat_map(scores: Scores, across: Axis, up: Axis) -> list[str]:
    found = defaultdict[tuple[float, float], list[PointScore]](list)
    for row in scores.tried:
        if SCORE in row.figures:
            found[across.place(row.values[across.name]), up.place(row.values[up.name])].append(row)
    if not found:
        return []

    def cell(rows: list[PointScore]) -> tuple[float, str]:
        if not rows:
            return math.nan, ""
        mean = fmean(row.score for row in rows)
        return mean, rounded(mean) + ("*" if all(row.failed for row in rows) else "")

    cells = [[cell(found[across.place(x), up.place(y)]) for x in across.values] for y in up.values]
    names = [[display_value(axis.name, value) for value in axis.values] for axis in (across, up)]
    about = "The mean score; lighter is better. A star marks a cell whose points all break an expectation."
    heading = f"<h2>{escape(printable(f'{across.name} and {up.name}'))}</h2>"
    return [heading, _paragraph(about), plots.heat_map(cells, names, (across.name, up.name))]


def _plot(scores: Scores, axis: Axis | None, measure: str, width: int) -> str:
    points, kept = [], (START, scores.best.point if scores.best else None)
    for x, y, row in sample_dots(dots_of(scores, axis, measure), _MOST_DOTS, kept):
        kinds = ["failed" if row.failed else "passed"]
        if row.point == START:
            kinds.append("start")
        if row is scores.best:
            kinds.append("best")
        note = f"{values_text(row.values) or 'the start'}: {rounded(y)}"
        points += [PlotPoint(x, y, kind, note) for kind in kinds]
    points.sort(key=lambda point: point.kind in ("start", "best"))
    labels = ("trial" if axis is None else axis.label), label_of(measure)
    return plots.scatter(points, labels, trend_of(scores, axis, measure), axis_ticks(scores, axis), width)


def _legend(trend: str) -> str:
    names = {"passed": "passes", "failed": "breaks an expectation", "start": "the start", "best": "the best"}
    symbols = (plots.legend_symbol(kind) + name for kind, name in (names | {"trend": trend}).items() if name)
    return f"<p>{''.join(symbols)}</p>"


def _by_scenario(scores: Scores) -> list[str]:
    if scores.best is None or scores.best.point == START or scores.start is None:
        return []
    measures, means = [name for name in scores.measures if name != SCORE], []
    for point in (START, scores.best.point):
        scenarios = defaultdict(list)
        for key, outcome in scores.sweep.runs_of(point, scores.design.tuning_rounds).items():
            scenarios[key.scenario].append(outcome)
        means.append([means_of(outcomes) for outcomes in scenarios.values()])
    rows = [
        [scenario.name, *(f"{rounded(old.get(name))} → {rounded(new.get(name))}" for name in measures)]
        for scenario, old, new in zip(scores.design.scenarios, *means, strict=True)
    ]
    return ["<h2>From the start to the best, by scenario</h2>", _table([["scenario", *map(label_of, measures)], *rows])]


def _paragraph(text: str) -> str:
    return f"<p>{escape(printable(text))}</p>"


def _table(rows: list[list[str]], kind: str = "figures") -> str:
    lines = (
        "<tr>" + "".join(f"<{'td' if number else 'th'}>{escape(printable(cell))}" for cell in row)
        for number, row in enumerate(rows)
    )
    return f'<table class="{kind}">{"".join(lines)}</table>'
