"""Draws the headings and the rows of the Units panel. Only the rows that are scrolled into view cost anything."""

import re
from typing import NamedTuple

import numpy as np
from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from pathviz.analysis.units.table.columns import UnitColumn
from pathviz.analysis.units.table.listing import PINNED, UnitListing
from pathviz.app.features.timeline.pins import toggle_pins
from pathviz.app.features.units.going import go_to_nearest
from pathviz.app.features.units.table import UnitsTable
from pathviz.app.shell.colors import BAD, DIM, NOTICE, TEXT
from pathviz.app.shell.widgets import as_label, color_vector, packed_color, show_text, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.errors import counted, printable
from pathviz.records import NONE

_TABLE = imgui.TableFlags_
_TABLE_FLAGS = sum(
    flag.value
    for flag in (_TABLE.scroll_x, _TABLE.scroll_y, _TABLE.row_bg, _TABLE.no_saved_settings, _TABLE.pad_outer_x)
)
_ROW_FLAGS = imgui.SelectableFlags_.span_all_columns.value | imgui.SelectableFlags_.allow_overlap.value
_ALSO_ON_PIN = (
    imgui.HoveredFlags_.allow_when_overlapped_by_item.value
    | imgui.HoveredFlags_.allow_when_blocked_by_active_item.value
)
_PADDING, _PIN_WIDTH, _ARROW_WIDTH, _WIDEST = ImVec2(5, 1), 12, 11, 230  # points
_FAINT, _STRIPE, _SELECTED = "#79818d", "#ffffff08", "#24496a"
_STATE_COLORS = {"waiting": NOTICE, "failed": BAD}
_MOST_LETTERS = 300  # of a cell
_CUT_ID = re.compile(r"( \(?#\S*| )?$")  # part of an id would be a link to another unit
_MENU_ROWS = 10
_NARROWEST_REASON = 130  # points


class _Cell(NamedTuple):
    text: str  # cut to the widest that a column may be
    width: float
    whole: str


class TableView:
    def __init__(self) -> None:
        self._listing: UnitListing | None = None
        self._cells: dict[int, list[_Cell]] = {}  # of that listing, by unit
        self._widths: dict[str, float] = {}  # by key. They only grow, so that columns stand still while the run plays
        self._reason_width, self._menu_unit = 0.0, NONE

    def draw(self, work: Workspace, table: UnitsTable, listing: UnitListing, height: float) -> None:
        if listing is not self._listing:
            if self._listing is None or self._listing.columns.timeline is not listing.columns.timeline:
                self._widths = {}
            self._listing, self._cells = listing, {}
        widths = self._column_widths(listing)
        imgui.push_style_var(imgui.StyleVar_.cell_padding.value, _PADDING)
        imgui.push_style_color(imgui.Col_.table_row_bg_alt.value, color_vector(_STRIPE))
        is_hovered, clicked = False, NONE
        if imgui.begin_table("units", 1 + len(listing.shown), _TABLE_FLAGS, ImVec2(0, max(height, 40))):
            _headings(table, listing, widths)
            is_hovered, clicked = self._rows(work, table, listing)
            imgui.end_table()
        imgui.pop_style_color()
        imgui.pop_style_var()
        if clicked != NONE:
            self._menu_unit = clicked
            imgui.open_popup("row")
        table.is_held = self._row_menu(work, table, listing) or is_hovered

    def _column_widths(self, listing: UnitListing) -> list[float]:
        """Returns the width of each shown column. The reason, which is last, takes the room that is left."""
        widths = [
            max(imgui.calc_text_size(_title(column)).x + _ARROW_WIDTH, self._widths.get(column.key, 0))
            for column in listing.shown
        ]
        if listing.shown[-1].key == "why":
            taken = _PIN_WIDTH + sum(widths[:-1]) + 2 * _PADDING.x * (len(widths) + 1)
            room = imgui.get_content_region_avail().x - imgui.get_style().scrollbar_size - taken - 1
            widths[-1] = max(room, _NARROWEST_REASON)
            if widths[-1] != self._reason_width:
                self._reason_width, self._cells = widths[-1], {}
        return widths

    def _rows(self, work: Workspace, table: UnitsTable, listing: UnitListing) -> tuple[bool, int]:
        """Returns whether the mouse is on the rows, and the unit that was right-clicked, if any."""
        height = imgui.get_text_line_height() + 2 * _PADDING.y
        _scroll_to(table, height)
        clipper, clicked = imgui.ListClipper(), NONE
        imgui.push_style_color(imgui.Col_.header.value, color_vector(_SELECTED))
        imgui.push_style_var(imgui.StyleVar_.item_spacing.value, ImVec2(0, 2 * _PADDING.y))
        clipper.begin(len(table.rows), height)
        while clipper.step():
            for row in range(clipper.display_start, clipper.display_end):
                imgui.table_next_row(0, height)
                if self._row(work, table, listing, row):
                    clicked = int(table.rows[row])
        imgui.pop_style_var()
        imgui.pop_style_color()
        down = imgui.get_mouse_pos().y - imgui.get_window_pos().y - height  # from the headings
        is_on_rows = down >= 0 and down + imgui.get_scroll_y() < len(table.rows) * height
        return is_on_rows and imgui.is_window_hovered(
            imgui.HoveredFlags_.allow_when_blocked_by_active_item.value
        ), clicked

    def _row(self, work: Workspace, table: UnitsTable, listing: UnitListing, row: int) -> bool:
        """Returns True if the row was right-clicked."""
        unit, io = int(table.rows[row]), imgui.get_io()
        is_selected, is_pinned = unit in table.selection, unit in work.pinned
        imgui.table_next_column()
        corner = imgui.get_cursor_screen_pos()
        if is_selected:
            imgui.push_style_color(imgui.Col_.header_hovered.value, color_vector(_SELECTED))
        if imgui.selectable(f"##unit {unit}", is_selected, _ROW_FLAGS)[0]:
            table.click(work, row, io.key_shift, io.key_ctrl)
        imgui.pop_style_color(int(is_selected))
        is_hovered = imgui.is_item_hovered(_ALSO_ON_PIN)
        if is_hovered:
            table.hovered = unit
        if imgui.is_item_hovered() and imgui.is_mouse_double_clicked(0) and not (io.key_shift or io.key_ctrl):
            go_to_nearest(work, np.array([unit]))
        if (has_menu := is_hovered and imgui.is_mouse_released(1)) and not is_selected:
            table.click(work, row)
        imgui.set_cursor_screen_pos(corner)
        if imgui.invisible_button(f"##pin row {unit}", ImVec2(_PIN_WIDTH, imgui.get_text_line_height())):
            toggle_pins(work, [unit])
        if is_pinned or is_hovered:
            tooltip("Unpin it" if is_pinned else "Pin it, so that it keeps its track on the timeline")
            _draw_pin(TEXT if is_pinned else DIM)
        is_faint = not (listing.columns.is_on_map[unit] and listing.matches[unit])
        imgui.push_style_color(
            imgui.Col_.text.value, color_vector((DIM if is_selected else _FAINT) if is_faint else TEXT)
        )
        for column, cell in zip(listing.shown, self._cells_of(listing, unit), strict=True):
            if imgui.table_next_column() and cell.text:
                _draw_cell(column, cell, is_coloured=not is_faint)
        imgui.pop_style_color()
        return has_menu

    def _cells_of(self, listing: UnitListing, unit: int) -> list[_Cell]:
        if (cells := self._cells.get(unit)) is None:
            cells = self._cells[unit] = [
                _cell_of(column, unit, self._reason_width if column.key == "why" else _WIDEST)
                for column in listing.shown
            ]
            for column, cell in zip(listing.shown, cells, strict=True):
                self._widths[column.key] = max(self._widths.get(column.key, 0), cell.width)
        return cells

    def _row_menu(self, work: Workspace, table: UnitsTable, listing: UnitListing) -> bool:
        """Returns True while the menu is open."""
        if not imgui.begin_popup("row"):
            return False
        if (unit := self._menu_unit) >= listing.columns.size:  # another run has come
            imgui.close_current_popup()
        else:
            if imgui.menu_item("Go to it", "Double click", False)[0]:
                go_to_nearest(work, np.array([unit]))
            tooltip("Bring it into view, at the nearest time at which it is on the map")
            if imgui.menu_item("Unpin it" if unit in work.pinned else "Pin it", "", False)[0]:
                toggle_pins(work, [unit])
            tooltip("A pinned unit keeps its track on the timeline, whatever is selected")
            rows = table.selected_rows()
            if imgui.menu_item(f"Copy {counted(len(rows), 'row')}###copy selected", "Ctrl+C", False)[0]:
                table.copy(work, rows, imgui.set_clipboard_text)
            tooltip("Copy the selected rows, as text with tabs")
        imgui.end_popup()
        return True


def _title(column: UnitColumn) -> str:
    return printable(column.heading[:40])


def _headings(table: UnitsTable, listing: UnitListing, widths: list[float]) -> None:
    imgui.table_setup_scroll_freeze(2, 1)
    for number, width in enumerate((_PIN_WIDTH, *widths)):
        imgui.table_setup_column(f"##{number}", imgui.TableColumnFlags_.width_fixed.value, width)
    imgui.table_next_row(imgui.TableRowFlags_.headers.value)
    imgui.table_next_column()
    if imgui.selectable("##sort by pinned", False)[0]:
        table.sort_by(PINNED, starts_descending=True)
    tooltip("List the pinned units first")
    _draw_pin(TEXT if table.query.sorted_by == PINNED else _FAINT)
    for column in listing.shown:
        if imgui.table_next_column():
            _heading(table, listing, column)


def _heading(table: UnitsTable, listing: UnitListing, column: UnitColumn) -> None:
    heading = _title(column)
    corner, room, query = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x, table.query
    if imgui.selectable(f"##sort by {as_label(column.key)}", False)[0]:
        table.sort_by(column.key, starts_descending=column.figure is not None)
    tooltip(f"{column.help}.", "Click to sort.")
    if imgui.begin_popup_context_item():
        column_menu(table, listing)
        imgui.end_popup()
    is_sorted = column.key == (query.sorted_by if query.sorted_by in (*listing.columns.all, PINNED) else "id")
    width, canvas = imgui.calc_text_size(heading).x, imgui.get_window_draw_list()
    left = corner.x + (room - width if column.figure else 0)
    canvas.add_text(ImVec2(left, corner.y), packed_color(TEXT if is_sorted else DIM), heading)
    if is_sorted:
        x = left - _ARROW_WIDTH / 2 - 1 if column.figure else left + width + _ARROW_WIDTH / 2 + 1
        y, tip = corner.y + imgui.get_text_line_height() / 2 + 1, 2.5 if query.is_descending else -2.5
        canvas.add_triangle_filled(
            ImVec2(x - 1.6 * tip, y - tip), ImVec2(x + 1.6 * tip, y - tip), ImVec2(x, y + tip), packed_color(TEXT)
        )


def _scroll_to(table: UnitsTable, height: float) -> None:
    """Scrolls as little as will show the row that is to be revealed. One that is far away goes to the middle."""
    if table.to_reveal == NONE:
        return
    room = imgui.internal.get_current_window().inner_rect.get_height() - height  # under the headings
    top, scrolled = table.to_reveal * height, imgui.get_scroll_y()
    nearest = min(max(scrolled, top + height - room), top)
    imgui.set_scroll_y(nearest if abs(nearest - scrolled) <= 2 * height else max(top - (room - height) // 2, 0))
    table.to_reveal = NONE


def _draw_pin(color: str) -> None:
    """Draws a pin in the middle of the last item's height."""
    top = (imgui.get_item_rect_min().y + imgui.get_item_rect_max().y - imgui.get_text_line_height()) / 2
    place = ImVec2(imgui.get_cursor_screen_pos().x, top)
    imgui.get_window_draw_list().add_text(place, packed_color(color), icons.ICON_FA_THUMBTACK)


def _cell_of(column: UnitColumn, unit: int, widest: float) -> _Cell:
    text = whole = printable(column.text(unit)[:_MOST_LETTERS])
    letters = len(whole)
    while (width := imgui.calc_text_size(text).x) > widest:
        letters = min(int(letters * widest / width), letters - 1)
        # Ids that are paths or generated names differ at their ends.
        text = "..." + whole[len(whole) - letters :] if column.names_units else _CUT_ID.sub("...", whole[:letters], 1)
    return _Cell(text, width, whole)


def _draw_cell(column: UnitColumn, cell: _Cell, is_coloured: bool) -> None:
    if column.figure is not None:
        imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + max(imgui.get_content_region_avail().x - cell.width, 0))
    if is_coloured and column.key == "state" and cell.text in _STATE_COLORS:
        show_text(cell.text, _STATE_COLORS[cell.text], wrap=False)
    elif "#" in cell.text and column.key != "id":  # a click on the id selects its own row
        show_text(cell.text, wrap=False)
    else:
        imgui.text_unformatted(cell.text)
    if cell.text != cell.whole:
        tooltip(cell.whole)


def column_menu(table: UnitsTable, listing: UnitListing) -> None:
    """Draws a checkbox for each column, side by side so that the menu stays low."""
    columns, shown = [*listing.columns.all.values()][1:], {column.key for column in listing.shown}
    rows = max(_MENU_ROWS, -(-len(columns) // 6))
    for first in range(0, len(columns), rows):
        if first:
            imgui.same_line(0, 16)
        imgui.begin_group()
        for column in columns[first : first + rows]:
            is_named = column.key in listing.named
            imgui.begin_disabled(is_named)
            is_shown = is_named or table.choices.get(column.key, column.key in shown)
            if imgui.checkbox(f"{as_label(column.heading[:24])} ###show {as_label(column.key)}", is_shown)[0]:
                table.show_column(column, not is_shown)
            imgui.end_disabled()
            tooltip(f"{column.help}.", *(["It is shown because the filter names it."] if is_named else []))
        imgui.end_group()
    imgui.separator()
    if imgui.button("Usual columns"):
        table.choices.clear()
    tooltip("Undo all that you have shown or hidden")
