"""The Steering and Settings tabs: what a traced engine wanted a unit to do, and how the unit is set up."""

import math

import numpy as np
from imgui_bundle import ImVec2, imgui, implot

from pathviz.analysis.statistics.series import MOVED, NEIGHBOURS, TURN, Series, steering_series
from pathviz.app.shell.colors import DIM
from pathviz.app.shell.plots import mark_playhead, plot_line
from pathviz.app.shell.widgets import as_label, fact_table, show_text, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.draw.colors import ORANGE, SKY, YELLOW
from pathviz.overlays.steering import COLORS
from pathviz.sources.jobs import LatestAnswer
from pathviz.timeline.settings import SettingValue, UnitSettings

_SPEED_HEIGHT, _SMALL_HEIGHT = 120, 76
_STRETCH = 3  # seconds; short, since a velocity changes on every tick
_PLAIN = implot.Flags_.canvas_only.value | implot.Flags_.no_frame.value
_WEIGHTS = (4, 2.6, 1.6, 1)  # so that equal lines all show
_HELP = {
    "wanted": "Along its path, before avoidance",
    "avoided": "After avoidance",
    "actual": "What the engine holds as its velocity",
    MOVED: "From one position to the next",
}


def steering_tab(work: Workspace) -> None:
    series, unit = _series_of(work), f"{work.timeline.space.unit}/s"
    colors = {velocity.value: color for velocity, color in COLORS.items()} | {MOVED: SKY}
    speeds = {name: color for name, color in colors.items() if name in series}
    show_text(f"Speed, in {unit}", DIM)
    _speeds_now(work, series, speeds)
    _plot(work, series, speeds, _SPEED_HEIGHT)
    if TURN in series:
        show_text("Degrees by which avoidance turned it", DIM)
        _plot(work, series, {TURN: YELLOW}, _SMALL_HEIGHT)
    if NEIGHBOURS in series and series[NEIGHBOURS][:, 1].any():
        _neighbours(work)
        _plot(work, series, {NEIGHBOURS: ORANGE}, _SMALL_HEIGHT)


def _series_of(work: Workspace) -> Series:
    """Returns the selected unit's series round the playhead. Its last range is shown until the new one is ready."""
    timeline, unit = work.timeline, work.viewer.unit
    start = max((work.playhead.time // _STRETCH - 1) * _STRETCH, timeline.start)
    end = min(start + 3 * _STRETCH, timeline.end)
    worker: LatestAnswer[tuple[int, Series]] = work.analysis.latest_answer("steering")
    last = worker.answered
    if not worker.is_busy:
        worker.ask(
            work.jobs,
            (unit, start, end),
            lambda job: (unit, steering_series(timeline, unit, start, end, job.is_cancelled)),
        )
    return last[1][1] if last is not None and last[1][0] == unit else {}


def _speeds_now(work: Workspace, series: Series, speeds: dict[str, str]) -> None:
    """Shows each speed at the playhead in its line's colour, which is also the plot's legend."""
    for name, color in speeds.items():
        times, values = series[name].T
        row = min(int(np.searchsorted(times, work.scene.frame.time - 1e-6)), len(times) - 1)
        value = (
            f"{values[row]:.{2 if values.max() < 100 else 0}f}"
            if math.isclose(times[row], work.scene.frame.time)
            else "?"
        )
        _wrap_before(text := f"{name} {value}")
        show_text(text, color, wrap=False)
        tooltip(_HELP[name])
        imgui.same_line()
    imgui.new_line()


def _neighbours(work: Workspace) -> None:
    show_text("Neighbours", DIM, wrap=False)
    for other in work.scene.frame.neighbours_of(work.viewer.unit).tolist():
        imgui.same_line()
        _wrap_before(label := as_label(work.timeline.label(other)[:16]))
        if imgui.small_button(f"{label}###neighbour{other}"):
            work.select(np.array([other]))


def _wrap_before(text: str) -> None:
    if imgui.calc_text_size(text).x + 8 > imgui.get_content_region_avail().x:
        imgui.new_line()


def _plot(work: Workspace, series: Series, colors: dict[str, str], height: int) -> None:
    if not colors or not implot.begin_plot(f"##{' '.join(colors)}", ImVec2(-1, height), _PLAIN):
        return
    axis, top = implot.AxisFlags_, max(float(series[name][:, 1].max()) for name in colors) or 1
    implot.setup_axes("", "", axis.auto_fit.value | axis.no_label.value, axis.no_label.value)
    implot.setup_axis_limits(implot.ImAxis_.y1.value, -0.06 * top, 1.1 * top, implot.Cond_.always.value)
    implot.setup_axis_format(implot.ImAxis_.x1.value, "%g s")
    implot.setup_axis_format(implot.ImAxis_.y1.value, "%4.3g")
    times = series[next(iter(colors))][:, 0]
    implot.setup_axis_ticks(implot.ImAxis_.x1.value, np.unique(np.ceil(times / _STRETCH) * _STRETCH).tolist())
    implot.setup_axis_ticks(implot.ImAxis_.y1.value, [0, top])
    for (name, color), weight in zip(colors.items(), _WEIGHTS[-len(colors) :], strict=True):
        plot_line(name, series[name][:, 0], series[name][:, 1], color, weight)
    mark_playhead(work)
    implot.end_plot()


def settings_tab(settings: UnitSettings) -> None:
    fact_table("settings", [(name, _setting_text(value)) for name, value in settings.values.items()], longest_name=40)


def _setting_text(value: SettingValue) -> str:
    return str(value).lower() if isinstance(value, bool) else f"{value:.6g}" if isinstance(value, float) else str(value)
