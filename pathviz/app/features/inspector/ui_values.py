"""The Values tab: a trace's own numbers, each with a small plot around the playhead."""

from collections.abc import Callable

from imgui_bundle import ImVec2, imgui, implot

from pathviz.analysis.statistics.series import Series, series_of, values_in
from pathviz.app.shell.colors import DIM
from pathviz.app.shell.plots import mark_playhead, plot_line
from pathviz.app.shell.widgets import show_text
from pathviz.app.shell.workspace import Workspace
from pathviz.draw.colors import SKY
from pathviz.formats.trace.trace import PARAMETER
from pathviz.records import Floats
from pathviz.sources.jobs import LatestAnswer

_STRETCH = 10  # seconds; three of these are plotted
_HEIGHT, _MOST = 84, 24
_PLAIN = implot.Flags_.canvas_only.value | implot.Flags_.no_frame.value


def values_of(work: Workspace) -> dict[str, float | str]:
    values = values_in(work.scene.frame, work.viewer.unit, work.timeline.space)
    names = sorted(values, key=lambda name: name in ("seen_x", "seen_y"))  # the map shows those
    return {name: values[name] for name in names if not name.startswith(PARAMETER)}


def values_tab(work: Workspace) -> None:
    series = plotted_series(work, "series", series_of)
    for number, (name, value) in enumerate(list(values_of(work).items())[:_MOST]):
        show_text(name, DIM, wrap=False)
        imgui.same_line()
        show_text(f"{value:g}" if isinstance(value, float) else str(value))
        if name in series and implot.begin_plot(f"##value {number}", ImVec2(-1, _HEIGHT), _PLAIN):
            axis = implot.AxisFlags_
            implot.setup_axes(
                "", "", axis.auto_fit.value | axis.no_label.value, axis.auto_fit.value | axis.no_label.value
            )
            implot.setup_axis_format(implot.ImAxis_.x1.value, "%g s")
            implot.setup_axis_format(implot.ImAxis_.y1.value, "%.3g")
            _mark_ends(series[name][:, 1])
            plot_line(name, series[name][:, 0], series[name][:, 1], SKY)
            mark_playhead(work)
            implot.end_plot()


def _mark_ends(values: Floats) -> None:
    """Labels only the least and greatest values, because the axis has room for no more."""
    implot.setup_axis_ticks(implot.ImAxis_.y1.value, sorted({float(values.min()), float(values.max())}))


def plotted_series(work: Workspace, name: str, measure: Callable[..., Series], stretch: float = _STRETCH) -> Series:
    """Returns the selected unit's series round the playhead. Its last range is shown until the new one is ready."""
    timeline, unit = work.timeline, work.viewer.unit
    start = max((work.playhead.time // stretch - 1) * stretch, timeline.start)
    end = min(start + 3 * stretch, timeline.end)
    worker: LatestAnswer[tuple[int, Series]] = work.analysis.latest_answer(name)
    last = worker.answered
    if not worker.is_busy:
        worker.ask(
            work.jobs, (unit, start, end), lambda job: (unit, measure(timeline, unit, start, end, job.is_cancelled))
        )
    return last[1][1] if last is not None and last[1][0] == unit else {}
