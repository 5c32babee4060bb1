"""The Sweep panel: a plot whose points open their runs."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from imgui_bundle import ImVec2, imgui, implot

from pathviz.app.features.sweeps.feature import SWEEP, SweepState, open_sweep_run
from pathviz.app.features.sweeps.runs import ShownSweep
from pathviz.app.shell.colors import BAD, DIM
from pathviz.app.shell.feature import FeatureUi
from pathviz.app.shell.widgets import as_label, color_vector, dropdown, show_text, text_color, toggle, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.draw.colors import GREEN, GREY, RED, SKY, WHITE, YELLOW
from pathviz.errors import counted
from pathviz.records import Floats
from pathviz.sweeps.axes import Axis
from pathviz.sweeps.conclusion import meaning_of_score
from pathviz.sweeps.curves import Dot, axis_ticks, dots_of, sample_dots, trend_of
from pathviz.sweeps.design import START, RunKey
from pathviz.sweeps.scores import SCORE, PointScore, Scores, label_of, rounded
from pathviz.testing.parameter_values import values_text

_SIDE, _CHOICE = 236, 168  # points
_REACH = 12  # points from a dot, within which the mouse is on it
_IN_ORDER = "order tried"
_MOST_DOTS, _MOST_RUNS = 5000, 200
_SERIES = {
    "passes": (implot.Marker_.circle, SKY, 3.5),
    "fails": (implot.Marker_.cross, RED, 4.5),
    "start": (implot.Marker_.diamond, WHITE, 8),
    "best": (implot.Marker_.circle, GREEN, 8),
    "open": (implot.Marker_.square, YELLOW, 14),
}


class _SweepPlot(NamedTuple):
    dots: list[Dot]
    places: Floats
    series: dict[str, Floats]
    trend: Floats


class SweepPanel:
    def __init__(self) -> None:
        self._measure, self._across, self._shows_failures = SCORE, "", True

    def __call__(self, work: Workspace) -> None:
        if (shown := work.state(SweepState).sweep) is None:
            show_text("Open the sweep.jsonl that pathviz sweep or pathviz tune wrote, to plot it here.", DIM)
            if imgui.button("Open..."):
                work.perform("files.open")
        elif not shown.scores.measures:
            show_text("No point of this sweep has figures yet.", DIM)
        else:
            imgui.begin_child("runs", ImVec2(_SIDE, 0))
            _runs(work, shown)
            imgui.end_child()
            imgui.same_line()
            imgui.begin_child("plot")
            self._plot(work, shown, self._choices(shown.scores))
            imgui.end_child()

    def _choices(self, scores: Scores) -> Axis | None:
        measures = {label_of(name): name for name in scores.measures}
        axes: dict[str, Axis | None] = {**{axis.name: axis for axis in scores.design.axes}, _IN_ORDER: None}
        self._measure = self._measure if self._measure in scores.measures else scores.measures[0]
        self._across = self._across if self._across in axes else next(iter(axes))
        width = max(min((imgui.get_content_region_avail().x - 145) / 2, _CHOICE), 40)
        help = f"What is plotted. {meaning_of_score(scores.design)}"
        if picked := dropdown("measure", label_of(self._measure), measures, width, help):
            self._measure = measures[picked]
        imgui.same_line()
        show_text("by", DIM, wrap=False)
        imgui.same_line()
        self._across = dropdown("across", self._across, axes, width, "What runs across the plot") or self._across
        imgui.same_line()
        self._shows_failures ^= toggle("Show failing", self._shows_failures)
        tooltip("Show the points that break an expectation")
        return axes[self._across]

    def _plot(self, work: Workspace, shown: ShownSweep, axis: Axis | None) -> None:
        scores, flags, fit = shown.scores, implot.Flags_, implot.AxisFlags_.auto_fit.value
        opened = work.state(SweepState).open_run
        plot = _plot_of(scores, axis, self._measure, self._shows_failures, opened.point if opened else None)
        implot.get_style().fit_padding = ImVec2(0.1, 0.25)
        plain = flags.no_menus.value | flags.no_box_select.value | flags.no_frame.value | flags.no_mouse_text.value
        if not implot.begin_plot("##sweep", ImVec2(-1, -1), plain):
            return
        try:
            implot.setup_axes(as_label(axis.label) if axis else _IN_ORDER, label_of(self._measure), fit, fit)
            if ticks := axis_ticks(scores, axis):
                implot.setup_axis_ticks(implot.ImAxis_.x1.value, [*ticks], [*ticks.values()], False)
            implot.setup_legend(
                implot.Location_.east.value, implot.LegendFlags_.outside.value | implot.LegendFlags_.no_buttons.value
            )
            if len(plot.trend) > 1 and (self._shows_failures or axis is None):
                implot.plot_line(
                    "mean" if axis else "so far",
                    plot.trend[:, 0].copy(),
                    plot.trend[:, 1].copy(),
                    implot.Spec(line_color=color_vector(GREY)),
                )
            for name, places in plot.series.items():
                _scatter(name, places)
            dot = _dot_under_mouse(plot) if implot.is_plot_hovered() else None
        finally:
            implot.end_plot()
        if dot is not None:
            imgui.set_mouse_cursor(imgui.MouseCursor_.hand.value)
            if imgui.begin_tooltip():
                show_text(
                    f"{_named(dot.row)}\n{label_of(self._measure)} {rounded(dot.y)}; {_passes(dot.row)}", wrap=False
                )
                show_text("Click to open its run", DIM, wrap=False)
                imgui.end_tooltip()
            if imgui.is_mouse_clicked(0):
                open_sweep_run(work, shown, shown.first_run(dot.row.point))


@lru_cache(1)
def _plot_of(scores: Scores, axis: Axis | None, measure: str, has_failures: bool, opened: int | None) -> _SweepPlot:
    dots = [dot for dot in dots_of(scores, axis, measure) if has_failures or not dot.row.failed]
    marked = {"start": START, "best": scores.best.point if scores.best else None, "open": opened}
    dots = sample_dots(dots, _MOST_DOTS, marked.values())
    places = np.array([dot[:2] for dot in dots], float).reshape(-1, 2)
    points, failed = np.array([dot.row.point for dot in dots], int), np.array([dot.row.failed for dot in dots], bool)
    series = {"passes": places[~failed], "fails": places[failed]}
    series |= {name: places[points == point] for name, point in marked.items()}
    return _SweepPlot(dots, places, series, np.array(trend_of(scores, axis, measure), float))


def _scatter(name: str, places: Floats) -> None:
    marker, color, size = _SERIES[name]
    spec = implot.Spec(
        marker=marker.value,
        marker_size=size,
        line_color=color_vector(color),
        marker_line_color=color_vector(color),
        marker_fill_color=color_vector(color if name == "passes" else "#00000000"),
        line_weight=1.6,
    )
    if len(places):
        implot.plot_scatter(name, places[:, 0].copy(), places[:, 1].copy(), spec)


def _dot_under_mouse(plot: _SweepPlot) -> Dot | None:
    if not plot.dots:
        return None
    limits, size, mouse = implot.get_plot_limits(), implot.get_plot_size(), implot.get_plot_mouse_pos()
    gaps = np.hypot(*((plot.places - (mouse.x, mouse.y)) * (size.x / limits.x.size(), size.y / limits.y.size())).T)
    return plot.dots[int(gaps.argmin())] if gaps.min() <= _REACH else None


def _runs(work: Workspace, shown: ShownSweep) -> None:
    scores, sweep, design = shown.scores, shown.scores.sweep, shown.scores.design
    for label, row in (("Best", scores.best), ("Start", scores.start)):
        imgui.begin_disabled(row is None)
        if imgui.button(label) and row is not None:
            open_sweep_run(work, shown, shown.first_run(row.point))
        imgui.end_disabled()
        tooltip(
            "Open a run of the best point that breaks no expectation"
            if label == "Best"
            else "Open a run with nothing varied"
        )
        imgui.same_line()
    show_text(counted(len(sweep.outcomes), "run"), DIM, wrap=False)
    show_text(f"{meaning_of_score(design)}.", DIM)
    if (opened := work.state(SweepState).open_run) is None or (row := _row(scores, opened.point)) is None:
        show_text("Click a point to open its run.", DIM)
        return
    show_text(_named(row))
    show_text(f"Score {rounded(row.score)}; {_passes(row)}", BAD if row.failed else DIM)
    for key in _keys(scores, row.point):
        outcome, stage = sweep.outcomes[key], design.scenarios[key.scenario]
        label = f"{'fail' if outcome.failure else 'ok'}: seed {key.seed}, {as_label(stage.name)}"
        with text_color(BAD if outcome.failure else None):
            if imgui.selectable(f"{label}###run {key.scenario} {key.seed}", key == opened)[0]:
                open_sweep_run(work, shown, key)
        held_out = ["On a held-out seed"] if key.seed >= stage.first_seed + design.seeds else []
        figures = (f"{label_of(name)} {rounded(value)}" for name, value in outcome.figures.items())
        tooltip(*held_out, *figures, *filter(None, [outcome.failure]))
        if outcome.failure and key == opened:
            show_text(outcome.failure)


@lru_cache(1)
def _row(scores: Scores, point: int) -> PointScore | None:
    return next((row for row in scores.rows if row.point == point), None)


@lru_cache(1)
def _keys(scores: Scores, point: int) -> list[RunKey]:
    """Returns a point's runs, failures first."""
    outcomes = scores.sweep.outcomes
    keys = (key for key in outcomes if key.point == point)
    return sorted(keys, key=lambda key: (not outcomes[key].failure, key))[:_MOST_RUNS]


def _named(row: PointScore) -> str:
    values = values_text(row.values)
    return f"The start: {values}".removesuffix(": ") if row.point == START else values


def _passes(row: PointScore) -> str:
    return f"{row.runs - row.failed} of {row.runs} runs pass"


def ui() -> FeatureUi:
    return FeatureUi({SWEEP: SweepPanel()})
