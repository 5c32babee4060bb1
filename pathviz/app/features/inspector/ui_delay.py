"""The top of the Unit panel: how late the unit is, as a sentence and a bar. A click on a part of either goes there."""

from imgui_bundle import ImVec2, imgui

from pathviz.analysis.delay.summary import DelayPart, DelaySummary, seconds_text
from pathviz.app.features.inspector.delay import OrderDelay, delays_at_playhead, go_to_part
from pathviz.app.features.score.cause_colors import CAUSE_COLORS, IDEAL_COLOR
from pathviz.app.features.score.scoring import LAG, progress_text
from pathviz.app.shell.colors import DIM, GOOD, NOTICE
from pathviz.app.shell.widgets import SWATCH, packed_color, show_text, small_print, swatch, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.errors import printable

_BAR_HEIGHT, _NARROWEST, _GAP = 10, 3, 1  # points
_SPACING = ImVec2(4, 2)


def delay_section(work: Workspace, unit: int) -> None:
    delays = delays_at_playhead(work, unit)
    imgui.push_style_var(imgui.StyleVar_.item_spacing.value, _SPACING)
    picked = None
    if delays is not None and delays.order is not None:
        picked = _sentence(delays.order.summary)
        picked = _bar(delays.order) or picked
    with small_print():
        if delays is not None and delays.order is not None:
            show_text("\n".join(filter(None, (delays.order.extent, delays.order.assumed))), DIM)
        if delays is None or delays.scored.end < work.timeline.end - LAG:
            show_text(progress_text(work), DIM)
        elif delays.remark:
            show_text(delays.remark, DIM)
    imgui.pop_style_var()
    imgui.separator()
    if picked is not None:
        go_to_part(work, unit, picked)


def _sentence(summary: DelaySummary) -> DelayPart | None:
    """Draws the sentence, wrapping between its parts. Returns the part that was clicked, if any."""
    show_text(
        summary.opening + (":" if summary.named else ""), GOOD if summary.opening.startswith("On time") else NOTICE
    )
    picked = None
    for part in summary.named:
        is_last = part is summary.named[-1] and not summary.rest
        if _link(part, part.text + ("" if is_last else ",")):
            picked = part
    if summary.rest:
        _same_line_if_room(imgui.calc_text_size(summary.rest).x)
        show_text(summary.rest)
    return picked


def _same_line_if_room(width: float) -> None:
    right = imgui.get_cursor_screen_pos().x + imgui.get_content_region_avail().x
    if imgui.get_item_rect_max().x + _SPACING.x + width <= right:
        imgui.same_line()


def _link(part: DelayPart, text: str) -> bool:
    """Draws a part of the sentence after its cause's colour. Returns True if it was clicked."""
    indent = SWATCH + _SPACING.x
    _same_line_if_room(indent + imgui.calc_text_size(printable(text)).x)
    corner, room = imgui.get_cursor_screen_pos(), max(imgui.get_content_region_avail().x - indent, 1)
    size = imgui.calc_text_size(printable(text), wrap_width=room) + ImVec2(indent, 0)
    imgui.begin_group()
    is_clicked = imgui.selectable(f"##lost {part.cause.key}", False, 0, size)[0]
    tooltip(f"Go there, at {part.time:,.1f} s")
    imgui.set_cursor_screen_pos(corner)
    swatch(CAUSE_COLORS[part.cause])
    show_text(text)
    imgui.end_group()
    return is_clicked


def _bar(order: OrderDelay) -> DelayPart | None:
    """Draws the ideal time, and then the time lost to each cause. Returns the part that was clicked, if any."""
    parts, picked = order.summary.parts, None
    seconds = [max(order.ideal, 0), *(part.seconds for part in parts)]
    spare = max(imgui.get_content_region_avail().x - (_NARROWEST + _GAP) * len(seconds), 0)
    widths = [_NARROWEST + spare * one / (sum(seconds) or 1) for one in seconds]
    imgui.set_cursor_pos_y(imgui.get_cursor_pos_y() + _SPACING.y)
    _segment("ideal", widths[0], IDEAL_COLOR)
    tooltip(f"{seconds_text(seconds[0])} is the ideal time: what it needs alone, at top speed, on the best route.")
    for part, width in zip(parts, widths[1:], strict=True):
        imgui.same_line(0, _GAP)
        if _segment(part.cause.key, width, CAUSE_COLORS[part.cause]):
            picked = part
        tooltip(part.text, f"Go there, at {part.time:,.1f} s")
    return picked


def _segment(name: str, width: float, color: str) -> bool:
    is_clicked = imgui.invisible_button(f"##bar {name}", ImVec2(width, _BAR_HEIGHT))
    imgui.get_window_draw_list().add_rect_filled(
        imgui.get_item_rect_min(), imgui.get_item_rect_max(), packed_color(color), 1
    )
    return is_clicked
