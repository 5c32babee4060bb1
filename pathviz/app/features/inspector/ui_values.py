"""The Values tab: a trace's own numbers, each with a button that plots it under the timeline."""

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from pathviz.analysis.statistics.series import values_in
from pathviz.analysis.units.figures import LOGGED, UnitFigures
from pathviz.app.features.timeline.plottable import Plottable, plottable_figure, plottable_game_value
from pathviz.app.features.timeline.state import is_plotted, toggle_plot
from pathviz.app.shell.colors import DIM
from pathviz.app.shell.widgets import show_text, toggle, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.formats.trace.trace import PARAMETER
from pathviz.records import NONE

_BUTTON = 25  # points
_MOST = 100


def values_of(work: Workspace) -> dict[str, float | str]:
    values = values_in(work.scene.frame, work.viewer.unit, work.timeline.space)
    names = sorted(values, key=lambda name: name in ("seen_x", "seen_y"))  # the map shows those
    return {name: values[name] for name in names if not name.startswith(PARAMETER)}


def values_tab(work: Workspace) -> None:
    figures = UnitFigures(work.timeline).offered(work.scene.frame)
    for name, value in list(values_of(work).items())[:_MOST]:
        if work.viewer.unit != NONE:
            _plot_button(work, plottable_figure(figures[LOGGED + name]))
        elif not isinstance(value, str):
            _plot_button(work, plottable_game_value(name))
        else:
            imgui.dummy(ImVec2(_BUTTON, imgui.get_frame_height()))
        imgui.same_line()
        imgui.align_text_to_frame_padding()
        show_text(name, DIM, wrap=False)
        imgui.same_line()
        show_text(f"{value:g}" if isinstance(value, float) else str(value))


def _plot_button(work: Workspace, value: Plottable) -> None:
    imgui.push_id(value.key)
    if toggle(f"{icons.ICON_FA_CHART_LINE}###plot {value.key}", is_plotted(work, value), _BUTTON):
        toggle_plot(work, value)
    tooltip("Plot it under the timeline, or remove its plot")
    imgui.pop_id()
