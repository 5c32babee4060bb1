"""The rows of the Events panel, with their scroll bar, their keys and their menu."""

from imgui_bundle import ImVec2, imgui

from pathviz.analysis.event_log.listing import LogListing, LogRow
from pathviz.app.features.events.log import EventsState
from pathviz.app.features.events.rows import breakpoints_for, copy_rows, go_to_row, pause_on
from pathviz.app.features.events.scrolling import LogScroll
from pathviz.app.shell.colors import ACCENT, DIM, TEXT
from pathviz.app.shell.widgets import as_label, packed_color, show_text, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.draw.colors import WHITE
from pathviz.errors import counted, printable
from pathviz.records import NONE
from pathviz.timeline.timeline import Timeline

_ROW, _GAP = 18, 9  # the height of a row, and the space between columns, in points
_WIDEST_NAME = 110  # of a kind or a unit; the tooltip has the rest
_SHORTEST_GRAB = 18
_MOST_LETTERS = 400  # of a text, which is more than a row can show
_WHEEL_ROWS = 3
_TO_COME = 0.55  # the opacity of rows after the playhead


class LogView:
    """Draws one timeline's log."""

    def __init__(self) -> None:
        self.scroll = LogScroll()
        self._widths = [0.0, 0.0, 0.0]  # of the time, the kind and the unit; they only grow, so that nothing jumps
        self._menu_row: LogRow | None = None
        self._wheel = self._grabbed_at = 0.0  # the part of a row not yet scrolled; where the mouse holds the grab

    def draw(self, work: Workspace, listing: LogListing) -> None:
        corner, room, now = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail(), work.scene.frame.time
        in_view = max(int(room.y // _ROW), 1)
        top, past = self.scroll.top_row(listing, in_view, now), listing.rows_until(now)
        width = max(room.x - imgui.get_style().scrollbar_size - 2, 1)
        rows = [listing[number] for number in range(top, min(top + in_view, len(listing)))]
        picked, cells = self.scroll.picked_rows(listing), [_cells(work.timeline, row) for row in rows]
        for column, texts in enumerate([*zip(*cells, strict=True)][:-1]):
            widest = min(max(imgui.calc_text_size(text).x for text in set(texts)), _WIDEST_NAME)
            self._widths[column] = max(self._widths[column], widest)
        for line, row in enumerate(rows):
            at = corner + ImVec2(0, line * _ROW)
            self._row_button(work, row, line, at, width, top + line in picked)
            imgui.push_style_var(imgui.StyleVar_.alpha.value, 1 if top + line < past else _TO_COME)
            self._row_text(row, cells[line], at, width)
            imgui.pop_style_var()
        if top <= past <= top + len(rows):
            y = min(max((past - top) * _ROW, 1), room.y - 1)
            imgui.get_window_draw_list().add_line(corner + ImVec2(0, y), corner + ImVec2(width, y), packed_color(WHITE))
        if len(listing) > in_view:
            self._scroll_bar(listing, corner + ImVec2(width + 2, 0), room.y, top, in_view, past)
        self._wheel_and_keys(work, listing, top, in_view)
        self._menu(work, listing)

    def _row_button(self, work: Workspace, row: LogRow, line: int, at: ImVec2, width: float, is_picked: bool) -> None:
        imgui.set_cursor_screen_pos(at)
        is_clicked = imgui.invisible_button(f"log row {line}", ImVec2(width, _ROW))
        if is_picked or imgui.is_item_hovered():
            color = packed_color(ACCENT + "90") if is_picked else imgui.get_color_u32(imgui.Col_.header.value)
            imgui.get_window_draw_list().add_rect_filled(at, at + ImVec2(width, _ROW), color)
        if imgui.is_item_hovered(imgui.HoveredFlags_.for_tooltip.value):
            _row_tooltip(work.timeline, row)
        if is_clicked:
            self.scroll.pick(row.place, extends=imgui.get_io().key_shift)
            if not imgui.get_io().key_shift:
                self._go(work, row)
        if imgui.is_item_clicked(imgui.MouseButton_.right.value):
            self._menu_row = row
            imgui.open_popup("row")
            if not is_picked:
                self.scroll.pick(row.place)

    def _row_text(self, row: LogRow, cells: tuple[str, ...], at: ImVec2, width: float) -> None:
        left, down = 2.0, (_ROW - imgui.get_text_line_height()) // 2
        for column, (text, color) in enumerate(zip(cells, (DIM, row.kind.color, TEXT, TEXT), strict=True)):
            right = min(left + self._widths[column], width) if column < len(self._widths) else width - 4
            start = right - imgui.calc_text_size(text).x if column == 0 else left
            imgui.push_clip_rect(at + ImVec2(left, 0), at + ImVec2(right, _ROW), True)
            imgui.set_cursor_screen_pos(at + ImVec2(start, down))
            show_text(text, color, wrap=False)
            imgui.pop_clip_rect()
            left = right + _GAP

    def _go(self, work: Workspace, row: LogRow) -> None:
        go_to_row(work, row)
        self.scroll.hold(work.playhead.time)

    def _scroll_bar(self, listing: LogListing, at: ImVec2, height: float, top: int, in_view: int, past: int) -> None:
        """Draws a scroll bar with a line where the playhead is."""
        width, last_top = imgui.get_style().scrollbar_size, len(listing) - in_view
        grab = min(max(height * in_view / len(listing), _SHORTEST_GRAB), height - 1)
        y = (height - grab) * top / last_top
        imgui.set_cursor_screen_pos(at)
        imgui.invisible_button("log scroll bar", ImVec2(width, max(height, 1)))
        mouse = imgui.get_mouse_pos().y - at.y
        if imgui.is_item_activated():
            self._grabbed_at = mouse - y if y <= mouse <= y + grab else grab / 2
        if imgui.is_item_active() and abs(mouse - self._grabbed_at - y) >= 0.5:
            self.scroll.scroll_to(listing, round((mouse - self._grabbed_at) / (height - grab) * last_top), in_view)
        is_lit, colors = imgui.is_item_active() or imgui.is_item_hovered(), imgui.Col_
        canvas, playhead = imgui.get_window_draw_list(), (height - 1) * past / len(listing)
        canvas.add_rect_filled(at, at + ImVec2(width, height), imgui.get_color_u32(colors.scrollbar_bg.value))
        color = imgui.get_color_u32((colors.scrollbar_grab_hovered if is_lit else colors.scrollbar_grab).value)
        canvas.add_rect_filled(at + ImVec2(2, y), at + ImVec2(width - 2, y + grab), color, width / 2)
        canvas.add_line(at + ImVec2(0, playhead), at + ImVec2(width, playhead), packed_color(WHITE))

    def _wheel_and_keys(self, work: Workspace, listing: LogListing, top: int, in_view: int) -> None:
        if imgui.is_window_hovered():
            self._wheel -= imgui.get_io().mouse_wheel * _WHEEL_ROWS
            if rows := int(self._wheel):
                self._wheel -= rows
                self.scroll.scroll_to(listing, top + rows, in_view)
        if imgui.get_io().want_text_input or self.scroll.picked is None:
            return
        picked = self.scroll.picked_rows(listing)
        if imgui.shortcut(imgui.Key.mod_ctrl.value | imgui.Key.c.value) and picked:
            copy_rows(work, listing, picked, imgui.set_clipboard_text)
        for key, number in ((imgui.Key.up_arrow, picked.start - 1), (imgui.Key.down_arrow, picked.stop)):
            if imgui.shortcut(key.value, imgui.InputFlags_.repeat.value) and 0 <= number < len(listing):
                self.scroll.scroll_to(listing, min(max(top, number - in_view + 1), number), in_view)
                self.scroll.pick(listing[number].place)
                self._go(work, listing[number])

    def _menu(self, work: Workspace, listing: LogListing) -> None:
        if (row := self._menu_row) is None or not imgui.begin_popup("row"):
            return
        state, picked = work.state(EventsState), self.scroll.picked_rows(listing)
        if _menu_item(f"Copy {counted(len(picked), 'row')}", "copy rows", "Shift+click picks several rows"):
            copy_rows(work, listing, picked, imgui.set_clipboard_text)
        imgui.separator()
        if row.unit != NONE and _menu_item(
            f"Only {(label := work.timeline.label(row.unit))}", "only unit", "Search for it"
        ):
            state.search = label
        if _menu_item(f"Only {row.kind.name}", "only kind", "Switch the other kinds off"):
            state.hidden_kinds = frozenset(kind.name for kind in listing.counts) - {row.kind.name}
        if _menu_item(f"Hide {row.kind.name}", "hide kind", "Switch this kind off"):
            state.hidden_kinds |= {row.kind.name}
        for number, (words, new) in enumerate(breakpoints_for(work.timeline, row)):
            if number == 0:
                imgui.separator()
            if _menu_item(f"Pause on {words}", f"pause {number}", f"Add the breakpoint: {new}"):
                pause_on(work, new)
        imgui.end_popup()


def _cells(timeline: Timeline, row: LogRow) -> tuple[str, str, str, str]:
    """Returns the texts of a row's time, kind, unit and text."""
    is_in_hundredths = timeline.tick_rate is not None and 100 % timeline.tick_rate == 0
    unit = "" if row.unit == NONE else printable(timeline.label(row.unit))
    return f"{row.time:.{2 if is_in_hundredths else 3}f}", row.kind.name, unit, printable(row.text[:_MOST_LETTERS])


def _row_tooltip(timeline: Timeline, row: LogRow) -> None:
    who = "" if row.unit == NONE else f"{timeline.label(row.unit)} "
    tick = "" if timeline.tick_rate is None else f", tick {timeline.tick_at(row.time):,}"
    help = "Click to go there. Right-click to copy it or to pause on it."
    tooltip(f"{row.time:.10g} s{tick}, {row.kind.name}", f"{who}{row.text}", help)


def _menu_item(label: str, name: str, help: str) -> bool:
    is_chosen = imgui.menu_item(f"{as_label(label[:80])} ###{name}", "", False)[0]
    tooltip(help)
    return is_chosen
