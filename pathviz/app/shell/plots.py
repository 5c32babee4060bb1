"""Plots over time: the playhead is marked, and a click goes there."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from imgui_bundle import ImVec2, imgui, implot

from pathviz.app.shell.widgets import as_label, color_vector
from pathviz.app.shell.workspace import Workspace
from pathviz.draw.colors import RED
from pathviz.records import Floats

_MOST_POINTS = 1500


@contextmanager
def time_plot(work: Workspace, name: str, unit: str, second_unit: str = "") -> Iterator[bool]:
    """Begins a plot over the range, or else over the whole run. Yields whether it is visible."""
    flags, axis = implot.Flags_, implot.AxisFlags_
    implot.get_style().fit_padding = ImVec2(0, 0.2)
    if not implot.begin_plot(
        f"##{name}", ImVec2(-1, -1), flags.no_menus.value | flags.no_box_select.value | flags.no_frame.value
    ):
        yield False
        return
    try:
        start, end = span_of(work)
        implot.setup_axes("", unit, axis.no_label.value, axis.auto_fit.value | axis.range_fit.value)
        if second_unit:
            implot.setup_axis(implot.ImAxis_.y2.value, second_unit, axis.auto_fit.value | axis.aux_default.value)
        implot.setup_axis_limits(implot.ImAxis_.x1.value, start, end, implot.Cond_.always.value)
        implot.setup_axis_format(implot.ImAxis_.x1.value, "%g s")
        implot.setup_legend(
            implot.Location_.north.value, implot.LegendFlags_.horizontal.value | implot.LegendFlags_.outside.value
        )
        yield True
        mark_playhead(work)
    finally:
        implot.end_plot()


def mark_playhead(work: Workspace) -> None:
    implot.plot_inf_lines(
        "##now", np.array([work.playhead.time], float), implot.Spec(line_color=color_vector(RED), line_weight=2)
    )
    if implot.is_plot_hovered() and imgui.is_mouse_down(0):
        work.playhead.seek(implot.get_plot_mouse_pos().x)


def span_of(work: Workspace) -> tuple[float, float]:
    return work.range or (work.timeline.start, max(work.timeline.end, work.timeline.start + 1))


def plot_line(
    label: str, times: Floats, values: Floats, color: str, weight: float = 1.5, is_second: bool = False
) -> None:
    implot.set_axis((implot.ImAxis_.y2 if is_second else implot.ImAxis_.y1).value)
    spec = implot.Spec(line_color=color_vector(color), line_weight=weight)
    implot.plot_line(as_label(label), np.ascontiguousarray(times), np.ascontiguousarray(values), spec)


def peaks(work: Workspace, times: Floats, values: Floats) -> tuple[Floats, Floats]:
    """Returns the points that are in view.

    If there are many, it keeps the greatest of each few, so no spike is lost.
    """
    shown = slice(*np.searchsorted(times, np.add(span_of(work), (-1, 1))))
    times, values = times[shown], values[shown]
    starts = np.arange(0, len(times), len(times) // _MOST_POINTS + 1)
    return times[starts], np.maximum.reduceat(values, starts) if len(starts) else values
