"""The menu bar."""

import os

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from pathviz.app.features.editor.tracking import draft_of
from pathviz.app.shell.actions import UiAction
from pathviz.app.shell.colors import DIM, NOTICE
from pathviz.app.shell.keymap import ENTRIES, MENUS, PALETTE_ACTION, RECENT, UNLISTED, Menu
from pathviz.app.shell.keys import bound_key
from pathviz.app.shell.opening import open_any
from pathviz.app.shell.preferences import folder_text, recent_files
from pathviz.app.shell.widgets import as_label, show_text, text_color, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.formats.keys_file import key_label


def menu_bar(work: Workspace) -> None:
    if not imgui.begin_main_menu_bar():
        return
    for title, menu in MENUS.items():
        _menu(work, (title,), menu)
    imgui.same_line(0, 16)
    is_unsaved = (draft := draft_of(work)) is not None and draft.is_unsaved
    show_text(
        work.path.name + (", with unsaved edits" if is_unsaved else ""), NOTICE if is_unsaved else DIM, wrap=False
    )
    _palette_button(work)
    imgui.end_main_menu_bar()


def _palette_button(work: Workspace) -> None:
    """Draws the way into the palette at the right of the bar, if there is room."""
    label = f"{icons.ICON_FA_MAGNIFYING_GLASS}  Find a command   {key_label(bound_key(work, PALETTE_ACTION))}"
    left = imgui.get_window_width() - imgui.calc_text_size(label).x - 20
    if left > imgui.get_cursor_pos_x():
        imgui.set_cursor_pos_x(left)
        with text_color(DIM):
            if imgui.menu_item(f"{label}###{PALETTE_ACTION}", "", False)[0]:
                work.perform(PALETTE_ACTION)
        tooltip("Finds any action, overlay, panel or recent file by its name")


def _menu(work: Workspace, path: tuple[str, ...], menu: Menu) -> None:
    if not imgui.begin_menu(f"{path[-1]}###menu:{path[-1]}"):
        return
    if path == UNLISTED.menus and (unlisted := {id: "" for id in work.actions if id not in ENTRIES}):
        menu = [*menu, unlisted]
    if path[-1] == RECENT:
        _recent_files(work)
    for number, group in enumerate(menu):
        if number:
            imgui.separator()
        for name, value in group.items():
            if not isinstance(value, str):
                _menu(work, (*path, name), value)
            elif name in work.actions:
                _entry(work, work.actions[name])
    imgui.end_menu()


def _recent_files(work: Workspace) -> None:
    for number, path in enumerate(paths := recent_files(work)):
        is_there = os.path.isfile(path)  # noqa: PTH113 (Path's raises)
        label = f"{as_label(path.name[:60])}###menu:recent {number}"
        if imgui.menu_item(label, as_label(folder_text(path)) if is_there else "missing", False, is_there)[0]:
            open_any(work, path)
        tooltip(str(path))
    if paths:
        imgui.separator()


def _entry(work: Workspace, action: UiAction) -> None:
    label, is_possible = f"{as_label(action.title(work))}###menu:{action.id}", action.is_possible(work)
    if imgui.menu_item(label, key_label(bound_key(work, action.id)), action.is_on(work), is_possible)[0]:
        action.perform(work)
    elif not is_possible:
        tooltip(action.why_not(work))
