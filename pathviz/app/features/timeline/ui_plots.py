"""The dialog that chooses the values to plot under the timeline."""

from imgui_bundle import ImVec2, imgui

from pathviz.app.features.timeline.plottable import PlotScope, Plottable, plottables
from pathviz.app.features.timeline.state import is_plotted, toggle_plot
from pathviz.app.shell.colors import DIM
from pathviz.app.shell.widgets import as_label, show_text, tooltip, was_enter_pressed
from pathviz.app.shell.workspace import Workspace

_HEIGHT = 340  # points


class PlotChooser:
    def __init__(self) -> None:
        self._words = ""

    def __call__(self, work: Workspace) -> bool:
        if imgui.is_window_appearing():
            self._words = ""
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(-1)
        self._words = imgui.input_text_with_hint("##value to plot", "Type a name, and press Enter", self._words)[1]
        offered, words = plottables(work), self._words.lower().split()
        found = [value for value in offered if all(word in value.title.lower() for word in words)]
        scopes = [scope for scope in PlotScope if any(value.scope is scope for value in offered)]
        width = (imgui.get_content_region_avail().x + imgui.get_style().item_spacing.x) / len(scopes)
        for scope in scopes:
            imgui.begin_child(scope.name, ImVec2(width - imgui.get_style().item_spacing.x, _HEIGHT))
            show_text(scope.value, DIM)
            for value in (value for value in found if value.scope is scope):
                _checkbox(work, value)
            imgui.end_child()
            imgui.same_line()
        imgui.new_line()
        if is_entered := was_enter_pressed():
            best = min(found, key=lambda value: len(value.title), default=None)
            if words and best is not None and not is_plotted(work, best):
                toggle_plot(work, best)
        return imgui.button("Done") or is_entered


def _checkbox(work: Workspace, value: Plottable) -> None:
    if imgui.checkbox(as_label(value.label), is_plotted(work, value))[0]:
        toggle_plot(work, value)
    tooltip(value.help)
