"""The Units panel: a filter, a table with a row for each unit, and a line that counts them."""

from imgui_bundle import imgui

from pathviz.app.features.units.feature import GO_TO_UNIT, UNITS
from pathviz.app.features.units.table import UnitsTable
from pathviz.app.features.units.ui_go_to import GoToDialog
from pathviz.app.features.units.ui_table import TableView, column_menu
from pathviz.app.shell.colors import BAD, DIM, NOTICE
from pathviz.app.shell.feature import FeatureUi
from pathviz.app.shell.widgets import right_aligned, show_text, small_print, tooltip
from pathviz.app.shell.workspace import Workspace

_EXAMPLE = "Filter, such as: archer state=waiting late>5"
_SYNTAX = {
    "archer": "any text column has this word in it",
    "#35": "has this id",
    "state=waiting,failed": "is one of these; also !=",
    "late>5": "also <, <= and >=",
    "why~blocked": "has this text in it",
    "pinned": 'is pinned; "selected" works too',
    "-archer": "the opposite of any term",
    "archer or late>5": 'without "or", every term must hold',
}
_BUTTONS = ("Select all", "Copy", "Columns")
_STATUS_HEIGHT = 17  # points


class UnitsPanel:
    def __init__(self) -> None:
        self._view = TableView()

    def __call__(self, work: Workspace) -> None:
        table = work.state(UnitsTable)
        _filter_field(table)
        table.update(work)
        _buttons(work, table)
        if table.listing is None:
            show_text("Listing the units...", DIM)
            return
        self._view.draw(work, table, table.listing, imgui.get_content_region_avail().y - _STATUS_HEIGHT)
        _keys(work, table)
        with small_print():
            _status(work, table)


def _filter_field(table: UnitsTable) -> None:
    style = imgui.get_style()
    room = sum(imgui.calc_text_size(one).x + 2 * style.frame_padding.x + style.item_spacing.x for one in _BUTTONS)
    imgui.set_next_item_width(max(imgui.get_content_region_avail().x - room, 60))
    flags = imgui.InputTextFlags_.escape_clears_all.value
    text = imgui.input_text_with_hint("##units filter", _EXAMPLE, table.query.filter, flags)[1]
    table.query = table.query._replace(filter=text)
    if not (imgui.is_item_active() or text) and imgui.begin_item_tooltip():  # it would cover the results
        for example, meaning in _SYNTAX.items():
            imgui.text_unformatted(example)
            imgui.same_line(140)
            show_text(meaning, DIM, wrap=False)
        imgui.end_tooltip()


def _buttons(work: Workspace, table: UnitsTable) -> None:
    listing, (select, copy, columns) = table.listing, _BUTTONS
    imgui.begin_disabled(listing is None or not len(listing.rows) or bool(listing.mistake))
    imgui.same_line()
    if imgui.button(f"{select}###select matching"):
        table.select_matching(work)
    tooltip("Select every unit that matches the filter")
    imgui.same_line()
    if imgui.button(f"{copy}###copy matching") and listing is not None and table.is_current:
        table.copy(work, listing.rows, imgui.set_clipboard_text)
    tooltip("Copy every row that matches, as text with tabs, which a spreadsheet takes")
    imgui.end_disabled()
    imgui.same_line()
    if imgui.button(columns):
        imgui.open_popup("columns")
    tooltip("Show or hide columns")
    if listing is not None and imgui.begin_popup("columns"):
        column_menu(table, listing)
        imgui.end_popup()


def _keys(work: Workspace, table: UnitsTable) -> None:
    """Handles the keys that mean something else while this panel has the keyboard."""
    if imgui.get_io().want_text_input:
        return
    control, repeat = imgui.Key.mod_ctrl.value, imgui.InputFlags_.repeat.value
    if imgui.shortcut(control | imgui.Key.a.value):
        table.select_matching(work)
    if imgui.shortcut(control | imgui.Key.c.value):
        rows = table.selected_rows()
        table.copy(work, rows if len(rows) else table.rows, imgui.set_clipboard_text)
    for key, rows_down in ((imgui.Key.up_arrow, -1), (imgui.Key.down_arrow, 1)):
        if imgui.shortcut(key.value, repeat):
            table.step(work, rows_down)


def _status(work: Workspace, table: UnitsTable) -> None:
    assert table.listing is not None
    listing, unfinished = table.listing, table.unfinished_text(work)
    imgui.set_cursor_pos_y(imgui.get_cursor_pos_y() - 2)
    if message := listing.mistake or ("" if unfinished else listing.hint):
        show_text(message, BAD if listing.mistake else NOTICE, wrap=False)
        tooltip(message)
        return
    show_text(table.count_text(work), DIM, wrap=False)
    is_out_of_order = table.is_held and work.playhead.is_playing
    if note := unfinished or ("Rows keep their places under the mouse" if is_out_of_order else ""):
        imgui.same_line()
        right_aligned(note, DIM)


def ui() -> FeatureUi:
    return FeatureUi({UNITS: UnitsPanel()}, {GO_TO_UNIT: GoToDialog()})
