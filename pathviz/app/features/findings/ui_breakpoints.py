"""The Breakpoints panel."""

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from pathviz.analysis.breakpoints import CHOICES, EVENT, FINDING, choices_for
from pathviz.app.features.findings.feature import FindingsState, add_breakpoint
from pathviz.app.shell.colors import DIM
from pathviz.app.shell.widgets import dropdown, show_text, tooltip
from pathviz.app.shell.workspace import Workspace


class BreakpointsPanel:
    def __init__(self) -> None:
        self._on, self._choice, self._words = FINDING, "", ""

    def __call__(self, work: Workspace) -> None:
        state = work.state(FindingsState)
        show_text("Pause on", DIM)
        self._on = dropdown("break on", self._on, CHOICES, 150, "What to pause on") or self._on
        choices = choices_for(work.timeline, self._on)
        self._choice = self._choice if self._choice in choices else next(iter(choices), "")
        if choices:
            imgui.same_line()
            self._choice = dropdown("break choice", self._choice, choices, -1, "Which") or self._choice
        if self._on == EVENT:
            imgui.set_next_item_width(-1)
            self._words = imgui.input_text_with_hint("##break words", "with any text", self._words)[1]
            tooltip("Pause only if the event's text has this in it")
        if imgui.button("Add"):
            add_breakpoint(work, self._on, self._choice)
            if self._on == EVENT:
                state.breakpoints[-1].words = self._words.strip()
        tooltip("Add this breakpoint")
        imgui.same_line()
        state.breaks_for_selection = imgui.checkbox("Only for the selected units", state.breaks_for_selection)[1]
        tooltip("A new breakpoint watches only the units that are selected when you add it")
        imgui.separator()
        for number, one in enumerate(state.breakpoints[:]):
            one.is_on = imgui.checkbox(f"##on {number}", one.is_on)[1]
            tooltip("Whether it is in force")
            imgui.same_line(0, 3)
            if imgui.button(f"{icons.ICON_FA_XMARK}###remove {number}"):
                state.breakpoints.remove(one)
            tooltip("Remove it")
            imgui.same_line()
            show_text(str(one))
        show_text("To pause a search on a tile, Ctrl+click the tile, and tick Break in the Search panel.", DIM)
