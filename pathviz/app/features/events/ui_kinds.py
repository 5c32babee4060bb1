"""The switches of the Events panel: one for each kind that the run has, with how many of its rows match."""

import math
from collections.abc import Mapping

from imgui_bundle import ImVec2, imgui

from pathviz.app.features.events.log import EventsState
from pathviz.app.shell.colors import DIM, TEXT
from pathviz.app.shell.widgets import SWATCH, packed_color, small_print, tooltip
from pathviz.errors import counted
from pathviz.timeline.event_kinds import KindStyle

_WIDTH, _HEIGHT, _GAP = 100, 17, 8  # of a switch, and between two columns of them, in points
_MOST_COLUMNS = 2
_OFF = "#6b737f"


def kind_switches(state: EventsState, counts: Mapping[KindStyle, int], room: ImVec2) -> None:
    """Draws the switches. They take a second column if one is too short, and then they scroll.

    A `room` with a height of 0 reaches to the bottom of the panel.
    """
    fitting = max(int((room.y or imgui.get_content_region_avail().y) // _HEIGHT), 1)
    columns = min(max(math.ceil(len(counts) / fitting), 1), _MOST_COLUMNS, max(int(room.x // _WIDTH), 1))
    rows = math.ceil(len(counts) / columns)
    width = columns * (_WIDTH + _GAP) - _GAP + (imgui.get_style().scrollbar_size + 2 if rows > fitting else 0)
    if imgui.begin_child("kinds", ImVec2(width, room.y)):
        with small_print():
            for number, (kind, count) in enumerate(counts.items()):
                imgui.set_cursor_pos(ImVec2(number // rows * (_WIDTH + _GAP), number % rows * _HEIGHT))
                if _switch(kind, count, kind.name not in state.hidden_kinds):
                    others = frozenset(one.name for one in counts) - {kind.name}
                    _switch_kind(state, kind.name, others, imgui.get_io().key_ctrl)
    imgui.end_child()


def _switch_kind(state: EventsState, kind: str, others: frozenset[str], is_alone: bool) -> None:
    if not is_alone:
        state.hidden_kinds ^= {kind}
    elif others <= state.hidden_kinds and kind not in state.hidden_kinds:
        state.hidden_kinds = frozenset()
    else:
        state.hidden_kinds = others


def _switch(kind: KindStyle, count: int, is_on: bool) -> bool:
    """Draws a switch, whose square is filled if it is on. Returns True if it was clicked."""
    corner, canvas = imgui.get_cursor_screen_pos(), imgui.get_window_draw_list()
    is_clicked = imgui.invisible_button(f"kind {kind.name}", ImVec2(_WIDTH, _HEIGHT))
    if imgui.is_item_hovered():
        hovered = imgui.get_color_u32(imgui.Col_.header_hovered.value)
        canvas.add_rect_filled(corner, corner + ImVec2(_WIDTH, _HEIGHT), hovered, 3)
        click = "Click to hide them" if is_on else "Click to show them"
        tooltip(
            f"{kind.name}: {counted(count, 'row')}", f"{kind.meaning}.", f"{click}. Ctrl+click: only these, or all."
        )
    square = corner + ImVec2(2, (_HEIGHT - SWATCH) // 2)
    draw_square = canvas.add_rect_filled if is_on else canvas.add_rect
    draw_square(square, square + ImVec2(SWATCH, SWATCH), packed_color(kind.color if is_on else _OFF), 2)
    number, down = _short(count), (_HEIGHT - imgui.get_text_line_height()) // 2
    number_at = corner + ImVec2(_WIDTH - 2 - imgui.calc_text_size(number).x, down)
    canvas.add_text(number_at, packed_color(DIM if is_on and count else _OFF), number)
    canvas.push_clip_rect(corner, ImVec2(number_at.x - 2, corner.y + _HEIGHT), True)
    canvas.add_text(
        corner + ImVec2(SWATCH + 6, down), packed_color((TEXT if count else DIM) if is_on else _OFF), kind.name
    )
    canvas.pop_clip_rect()
    return is_clicked


def _short(count: int) -> str:
    """Returns a count in at most four characters, such as 950, 1.2k or 38M."""
    for size, letter in ((10**9, "G"), (10**6, "M"), (1000, "k")):
        if count >= size:
            return f"{count // size}{letter}" if count >= 10 * size else f"{count * 10 // size / 10}{letter}"
    return str(count)
