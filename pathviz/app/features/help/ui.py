"""The dialog that lists the mouse's gestures and every action's key, and in which a key is changed."""

from functools import lru_cache
from itertools import combinations, pairwise
from typing import NamedTuple

from imgui_bundle import ImVec2, imgui

from pathviz.app.features.help.feature import HELP, Rebinding, offer_key, settle_clash
from pathviz.app.features.preferences.feature import mistakes_text
from pathviz.app.shell.colors import BAD, DIM, NOTICE
from pathviz.app.shell.feature import FeatureUi
from pathviz.app.shell.keymap import ENTRIES, MOUSE
from pathviz.app.shell.keys import KeyBindings, default_key
from pathviz.app.shell.shortcuts import pressed_key, take_escape
from pathviz.app.shell.widgets import show_text, small_print, toggle, tooltip, was_enter_pressed
from pathviz.app.shell.workspace import Workspace
from pathviz.formats.keys_file import key_label

_COLUMN_WIDTH, _KEY_WIDTH, _GESTURE_WIDTH = 285, 84, 112  # points
_MOUSE = "Mouse"
_HEADING_ROWS = 1.4  # the height of a heading


class _Row(NamedTuple):
    section: str
    key: str
    label: str
    action: str = ""  # a gesture of the mouse has none


class KeysDialog:
    def __init__(self) -> None:
        self._filter = ""

    def __call__(self, work: Workspace) -> bool:
        if imgui.is_window_appearing():
            self._filter = ""
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(260)
        self._filter = imgui.input_text_with_hint("##find a key", "Find an action or a key", self._filter)[1]
        tooltip("Lists only the rows that have all these words")
        if imgui.is_item_active():
            work.reset_state(Rebinding)  # or typing would change a key
        imgui.same_line(0, 14)
        show_text("Click an action to change its key.", DIM, wrap=False)
        file = work.state(KeyBindings).file
        if file.mistakes or file.write_error:
            show_text(mistakes_text(file.mistakes) if file.mistakes else f"Not saved. {file.write_error}", BAD)
        words = self._filter.casefold().split()
        imgui.begin_child("keys", ImVec2(0, -imgui.get_frame_height_with_spacing() - 6))
        _columns(work, [row for row in _rows(work) if all(word in " ".join(row).casefold() for word in words)])
        imgui.end_child()
        imgui.separator()
        return _footer(work)


def _rows(work: Workspace) -> list[_Row]:
    keys = work.state(KeyBindings)
    rows = [
        _Row(" > ".join(entry.menus), key_label(keys.key(id)), work.actions[id].label.rstrip("."), id)
        for id, entry in ENTRIES.items()
        if id in work.actions
    ]
    sections = list(dict.fromkeys(row.section for row in rows))
    gestures = [_Row(_MOUSE, gesture, effect) for gesture, effect in MOUSE]
    return gestures + sorted(rows, key=lambda row: sections.index(row.section))


def _columns(work: Workspace, rows: list[_Row]) -> None:
    """Draws the rows under their headings, in as many columns of about equal length as fit."""
    sections: dict[str, list[_Row]] = {}
    for row in rows:
        sections.setdefault(row.section, []).append(row)
    count = max(int(imgui.get_content_region_avail().x // _COLUMN_WIDTH), 1)
    if not rows:
        show_text("Nothing fits.", DIM)
    elif imgui.begin_table("columns", count):
        imgui.push_style_var(imgui.StyleVar_.item_spacing.value, ImVec2(7, 2))
        starts = _column_starts(tuple(len(members) + _HEADING_ROWS for members in sections.values()), count)
        with small_print():
            for number, (title, members) in enumerate(sections.items()):
                if number in starts:
                    imgui.table_next_column()
                imgui.separator_text(title)
                for row in members:
                    _row(work, row)
        imgui.pop_style_var()
        imgui.end_table()


@lru_cache(1)
def _column_starts(heights: tuple[float, ...], count: int) -> tuple[int, ...]:
    """Returns the section with which each column starts, so that the longest column is as short as it can be."""
    choices = ((0, *rest) for rest in combinations(range(1, len(heights)), min(count, len(heights)) - 1))
    return min(choices, key=lambda starts: max(sum(heights[a:b]) for a, b in pairwise((*starts, len(heights)))))


def _row(work: Workspace, row: _Row) -> None:
    if not row.action:
        show_text(row.key, DIM, wrap=False)
        imgui.same_line(max(_GESTURE_WIDTH, imgui.calc_text_size(row.key).x + 8))
        show_text(row.label)
        return
    state, left, default = work.state(Rebinding), imgui.get_cursor_pos_x(), key_label(default_key(row.action))
    flags = imgui.SelectableFlags_.no_auto_close_popups.value
    if imgui.selectable(f"###key:{row.action}", row.action in (state.action, state.holder), flags)[0]:
        work.reset_state(Rebinding).action = row.action
    tooltip(f"Click, then press the new key. By default: {default or 'none'}.", f"In keys.yaml: {row.action}")
    is_waiting = row.action == state.action and not state.wanted
    is_changed = is_waiting or row.key != default
    key = "Press a key" if is_waiting else f"{row.key or 'none'} *" if is_changed else row.key
    imgui.same_line()
    imgui.set_cursor_pos_x(left)
    show_text(key, NOTICE if is_changed else DIM, wrap=False)
    imgui.same_line()
    imgui.set_cursor_pos_x(max(left + _KEY_WIDTH, imgui.get_cursor_pos_x()))
    show_text(row.label, wrap=False)


def _footer(work: Workspace) -> bool:
    """Draws the question that is open, or else the dialog's own buttons. Returns True to close the dialog."""
    state = work.state(Rebinding)
    imgui.align_text_to_frame_padding()
    if state.wanted:
        _ask_about_clash(work, state)
    elif state.action:
        _ask_for_key(work, state)
    elif state.is_resetting_all:
        show_text("Give every action its default key again?", NOTICE, wrap=False)
        if _button("Reset them", "Forget all of your changes to the keys"):
            work.state(KeyBindings).reset_all()
            work.reset_state(Rebinding)
    else:
        return _own_buttons(work)
    if _button("Cancel", "Change nothing (Esc)") or take_escape():
        work.reset_state(Rebinding)
    return False


def _ask_for_key(work: Workspace, state: Rebinding) -> None:
    show_text(f'Press the new key for "{_name(work, state.action)}".', NOTICE, wrap=False)
    default = default_key(state.action)
    if _button("No key", "It can still be reached from its menu and from the palette"):
        offer_key(work, "")
    elif default and _button(f"Reset to {key_label(default)}###reset key", "Its default key"):
        offer_key(work, default)
    elif (key := pressed_key()) not in ("", "Esc"):
        offer_key(work, key)


def _ask_about_clash(work: Workspace, state: Rebinding) -> None:
    holder, old = _name(work, state.holder), key_label(work.state(KeyBindings).key(state.action))
    show_text(f'{key_label(state.wanted)} is the key of "{holder}".', NOTICE, wrap=False)
    if _button("Take it", f'"{holder}" is left with no key (Enter)', is_lit=True) or was_enter_pressed():
        settle_clash(work, swaps=False)
    elif old and _button("Swap the keys", f'"{holder}" gets {old}'):
        settle_clash(work, swaps=True)


def _own_buttons(work: Workspace) -> bool:
    file = work.state(KeyBindings).file
    is_closed = imgui.button("Close")
    tooltip("Close this list (Esc)")
    imgui.begin_disabled(not file.value)
    if _button("Reset all", "Give every action its default key again"):
        work.state(Rebinding).is_resetting_all = True
    imgui.end_disabled()
    if file.path is not None:
        imgui.same_line(0, 14)
        show_text(f"Your changes have a *, and are kept in {file.path}", DIM, wrap=False)
    return is_closed


def _button(label: str, help: str, is_lit: bool = False) -> bool:
    imgui.same_line()
    is_pressed = toggle(label, is_lit)
    tooltip(help)
    return is_pressed


def _name(work: Workspace, action_id: str) -> str:
    return work.actions[action_id].label.rstrip(".")


def ui() -> FeatureUi:
    return FeatureUi(dialogs={HELP: KeysDialog()})
