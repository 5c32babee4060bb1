"""The command palette's dialog: a field, the entries that fit it, and a line about the one that is picked."""

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from pathviz.app.features.palette.entries import PaletteEntry, entries_of
from pathviz.app.features.palette.feature import PALETTE, PaletteState
from pathviz.app.features.palette.matching import matches
from pathviz.app.shell.colors import ACCENT, DIM, NOTICE
from pathviz.app.shell.feature import FeatureUi
from pathviz.app.shell.widgets import color_vector, right_aligned, show_text, visible_rows, was_enter_pressed
from pathviz.app.shell.workspace import Workspace
from pathviz.formats.keys_file import key_label

_STEPS = {imgui.Key.down_arrow: 1, imgui.Key.up_arrow: -1, imgui.Key.page_down: 12, imgui.Key.page_up: -12}
_TITLE_X, _LONGEST_TITLE = 26, 56  # points, and letters
_GREYED = "#6b7380"
_HINT = "Up and Down pick, Enter runs, Esc closes."


class PaletteDialog:
    def __init__(self) -> None:
        self._entries: list[PaletteEntry] = []  # as of when it opened, so that the rows stay still
        self._found: list[PaletteEntry] = []

    def __call__(self, work: Workspace) -> bool:
        state, is_new = work.state(PaletteState), imgui.is_window_appearing()
        if is_new:
            self._entries = entries_of(work)
        has_changed = _field(state) or is_new
        if has_changed:
            self._found, state.row = matches(state.query, self._entries, state.used), 0
        step = sum(rows for key, rows in _STEPS.items() if imgui.is_key_pressed(key))
        if found := self._found:
            row = state.row + step
            state.row = row % len(found) if abs(step) == 1 else min(max(row, 0), len(found) - 1)
        is_clicked = self._list(state, scrolls=has_changed or bool(step))
        imgui.separator()
        if not found:
            show_text("Nothing fits. Try fewer words.", DIM)
            return False
        picked = found[state.row]
        show_text(picked.why_not or picked.help[:180] or _HINT, NOTICE if picked.why_not else DIM)
        is_entered = was_enter_pressed() or imgui.is_key_pressed(imgui.Key.keypad_enter, False)
        return (is_clicked or is_entered) and self._run(work, picked.id)

    def _list(self, state: PaletteState, scrolls: bool) -> bool:
        """Draws the entries. Returns True if one was clicked."""
        is_clicked, height = False, imgui.get_text_line_height_with_spacing()
        imgui.begin_child("entries", ImVec2(0, -2 * height - 4))
        if scrolls:
            top, room = state.row * height, imgui.get_window_height()
            imgui.set_scroll_y(min(max(imgui.get_scroll_y(), top + height - room), top))
        for color in (imgui.Col_.header, imgui.Col_.header_hovered):
            imgui.push_style_color(color.value, color_vector(ACCENT + "90"))
        has_mouse_moved = imgui.get_io().mouse_delta != ImVec2(0, 0)
        for row in visible_rows(len(self._found)):
            entry, flags = self._found[row], imgui.SelectableFlags_.no_auto_close_popups.value
            imgui.push_style_var(imgui.StyleVar_.alpha.value, 1 if row == state.row else 0.001)  # only one row is lit
            is_pressed = imgui.selectable(f"###palette:{entry.id}", row == state.row, flags)[0]
            imgui.pop_style_var()
            if is_pressed or (has_mouse_moved and imgui.is_item_hovered()):
                state.row, is_clicked = row, is_pressed
            _row(entry)
        imgui.pop_style_color(2)
        imgui.end_child()
        return is_clicked

    def _run(self, work: Workspace, id: str) -> bool:
        """Runs an entry if it can be run now. The run may have moved on since the palette opened."""
        state, self._entries = work.state(PaletteState), entries_of(work)
        entry = next((one for one in self._entries if one.id == id), None)
        if entry is None or entry.why_not:
            self._found = [entry if entry and one.id == id else one for one in self._found]
            return False
        state.used = [id, *(one for one in state.used if one != id)]
        entry.run()
        return True


def _field(state: PaletteState) -> bool:
    """Draws the field, which always has the keyboard. Returns True if its text changed."""
    if not imgui.is_any_item_active():
        imgui.set_keyboard_focus_here()
    imgui.set_next_item_width(-1)
    hint = "An action, an overlay, a panel or a recent file"
    has_changed, state.query = imgui.input_text_with_hint("##command", hint, state.query)
    return has_changed


def _row(entry: PaletteEntry) -> None:
    faint = _GREYED if entry.why_not else DIM
    if entry.is_on:
        imgui.same_line(5)
        show_text(icons.ICON_FA_CHECK, wrap=False)
    imgui.same_line(_TITLE_X)
    show_text(entry.title[:_LONGEST_TITLE], _GREYED if entry.why_not else None, wrap=False)
    imgui.same_line(0, 12)
    show_text(entry.place, faint, wrap=False)
    if entry.key:
        imgui.same_line()
        right_aligned(key_label(entry.key) + "  ", faint)


def ui() -> FeatureUi:
    return FeatureUi(dialogs={PALETTE: PaletteDialog()})
