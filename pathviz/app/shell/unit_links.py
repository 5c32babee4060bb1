"""Makes each "#35" in the window's text a link to that unit.

`show_text` draws a text, and then calls `add_links`. That finds where imgui has put each id, and draws it again as a
link. So a panel needs no code for links, and its layout is the same with them as without.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from imgui_bundle import ImVec2, imgui

from pathviz.app.shell.workspace import PointedUnit, Workspace
from pathviz.timeline.mentions import Mention, mentions_in

_WORK: ContextVar[Workspace | None] = ContextVar("work", default=None)
_CLICK_SLACK = 5  # points that the mouse may move in a click


@dataclass
class _LinkUnderMouse:
    pointed: PointedUnit | None = None
    frame: int = -2  # imgui's count when the mouse was last over it
    is_clicked: bool = False


def link_under_mouse(work: Workspace) -> PointedUnit | None:
    """Returns the unit whose link the mouse is over, in this frame or the one before."""
    link = work.state(_LinkUnderMouse)
    return link.pointed if link.frame >= imgui.get_frame_count() - 1 else None


@contextmanager
def linking_units(work: Workspace) -> Iterator[None]:
    """Gives links to all text that is drawn within. A click is followed last, so that it wins over the row under it."""
    token = _WORK.set(work)
    try:
        yield
    finally:
        _WORK.reset(token)
    link = work.state(_LinkUnderMouse)
    if link.is_clicked and link.pointed and link.pointed.scene.timeline is work.timeline:
        work.go_to_unit(link.pointed.unit)
    link.is_clicked = False


def add_links(text: str, wrap_width: float) -> None:
    """Adds links to the text that is imgui's last item. `wrap_width` is 0 if it does not wrap."""
    if "#" not in text or (work := _WORK.get()) is None or not imgui.is_item_visible():
        return
    if not (mentions := mentions_in(work.scene.timeline, text)):
        return
    corner = imgui.get_item_rect_min()
    for number, (start, end) in enumerate(_lines(text, wrap_width)):
        for mention in (one for one in mentions if one.start < end and one.end > start):
            first = max(mention.start, start)
            offset = ImVec2(_width(text[start:first]), number * imgui.get_text_line_height())
            _link(work, mention, text[first : min(mention.end, end)], corner + offset)


def _width(text: str) -> float:
    return imgui.calc_text_size(text).x


def _lines(text: str, wrap_width: float) -> Iterator[tuple[int, int]]:
    """Yields the start and the end of each line into which imgui breaks a text."""
    font, size, start = imgui.get_font(), imgui.get_font_size(), 0
    for rest in text.split("\n"):
        while wrap_width and 0 < (fits := font.calc_word_wrap_position_python(size, rest, wrap_width)) < len(rest):
            yield start, start + fits
            following = rest[fits:].lstrip(" ")
            start, rest = start + len(rest) - len(following), following
        yield start, start + len(rest)
        start += len(rest) + 1


def _link(work: Workspace, mention: Mention, text: str, corner: ImVec2) -> None:
    canvas, color = imgui.get_window_draw_list(), imgui.get_color_u32(imgui.Col_.text_link.value)
    far = corner + imgui.calc_text_size(text)
    canvas.add_text(corner, color, text)
    is_free = imgui.is_window_hovered(imgui.HoveredFlags_.allow_when_blocked_by_active_item.value)
    if not (is_free and imgui.is_mouse_hovering_rect(corner, far)):
        return
    is_pressed = imgui.is_mouse_down(0) or imgui.is_mouse_released(0)
    if is_pressed and imgui.internal.is_mouse_drag_past_threshold(0, _CLICK_SLACK):
        return
    canvas.add_line(ImVec2(corner.x, far.y - 1), ImVec2(far.x, far.y - 1), color)
    imgui.set_mouse_cursor(imgui.MouseCursor_.hand.value)
    link = work.state(_LinkUnderMouse)
    link.pointed, link.frame = PointedUnit(work.scene, mention.unit), imgui.get_frame_count()
    link.is_clicked = imgui.is_mouse_released(0)
