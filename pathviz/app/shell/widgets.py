"""The look of the window, and the small controls that several panels use."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache

from imgui_bundle import ImVec2, ImVec4, imgui

from pathviz.app.shell.colors import ACCENT, DIM, LINK
from pathviz.app.shell.unit_links import add_links
from pathviz.app.shell.workspace import Workspace
from pathviz.draw.colors import rgba
from pathviz.errors import printable
from pathviz.resources import font

FONT_SIZE = 14.0
SWATCH = 9  # points
_COLORS = {
    "#00000000": ("window_bg", "docking_empty_bg"),  # the window is cleared to PANEL, which software GL does quicker
    "#232830": ("popup_bg", "table_header_bg", "tab", "tab_dimmed"),
    "#14171c": ("menu_bar_bg", "title_bg", "title_bg_active", "title_bg_collapsed", "scrollbar_bg"),
    "#2c333e": ("frame_bg", "button", "separator", "border", "header"),
    "#3a4452": (
        "frame_bg_hovered",
        "button_hovered",
        "header_hovered",
        "tab_hovered",
        "tab_selected",
        "tab_dimmed_selected",
    ),
    ACCENT: ("frame_bg_active", "button_active", "header_active", "plot_histogram"),
    "#56b4e955": ("slider_grab", "slider_grab_active"),  # faint, so that the value shows through
    "#56b4e9": ("check_mark",),
    LINK: ("text_link",),
    "#e6e9ee": ("text",),
    "#7b838f": ("text_disabled",),
    "#00000080": ("modal_window_dim_bg",),
}


def apply_theme() -> None:
    style, fonts = imgui.get_style(), imgui.get_io().fonts
    fonts.add_font_from_file_ttf(str(font("Roboto/Roboto-Regular.ttf")), FONT_SIZE + 1)
    icons = imgui.ImFontConfig()
    icons.merge_mode = True
    fonts.add_font_from_file_ttf(str(font("Font_Awesome_6_Free-Solid-900.otf")), FONT_SIZE - 1, icons)
    style.frame_rounding = style.grab_rounding = style.tab_rounding = style.popup_rounding = 3
    style.frame_padding, style.item_spacing, style.window_padding = ImVec2(7, 3), ImVec2(7, 5), ImVec2(9, 7)
    style.window_menu_button_position, style.scrollbar_size = imgui.Dir.none, 11
    style.docking_node_has_close_button, style.tab_close_button_min_width_selected = False, 0  # only under the mouse
    for color, parts in _COLORS.items():
        for part in parts:
            style.set_color_(getattr(imgui.Col_, part).value, color_vector(color))


@cache
def color_vector(color: str) -> ImVec4:
    return ImVec4(*rgba(color)[0].tolist())


@cache
def packed_color(color: str) -> int:
    return imgui.color_convert_float4_to_u32(color_vector(color))


@contextmanager
def text_color(color: str | None) -> Iterator[None]:
    text = imgui.Col_.text.value
    imgui.push_style_color(text, imgui.get_style_color_vec4(text) if color is None else color_vector(color))
    yield
    imgui.pop_style_color()


def show_text(text: str, color: str | None = None, wrap: bool = True, width: float = 0) -> None:
    """Draws any text exactly as it is, so it is safe for a user's. It wraps at `width`, or else at the panel's edge.

    Each "#35" in it is a link to that unit.
    """
    shown = "\n".join(map(printable, text[:4000].split("\n")))
    width = (width or max(imgui.get_content_region_avail().x, 1)) if wrap else 0
    imgui.push_text_wrap_pos(imgui.get_cursor_pos_x() + width if wrap else -1)
    with text_color(color):
        imgui.text_unformatted(shown)
    imgui.pop_text_wrap_pos()
    add_links(shown, width)


def right_aligned(text: str, color: str | None = None) -> None:
    """Draws a short text, such as a number, at the right of its table cell."""
    spare = imgui.get_content_region_avail().x - imgui.calc_text_size(text).x
    imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + max(spare, 0))
    show_text(text, color, wrap=False)


@contextmanager
def small_print() -> Iterator[None]:
    imgui.push_font(None, FONT_SIZE - 1)
    yield
    imgui.pop_font()


def swatch(color: str) -> None:
    """Draws a small square of a colour. What follows it is on the same line."""
    corner = imgui.get_cursor_screen_pos() + ImVec2(0, (imgui.get_text_line_height() - SWATCH) // 2)
    imgui.get_window_draw_list().add_rect_filled(corner, corner + ImVec2(SWATCH, SWATCH), packed_color(color), 2)
    imgui.dummy(ImVec2(SWATCH, SWATCH))
    imgui.same_line(0, 4)


def tooltip(*lines: str) -> None:
    if imgui.begin_item_tooltip():
        imgui.push_text_wrap_pos(320)
        imgui.text_unformatted("\n".join(map(printable, lines)))
        imgui.pop_text_wrap_pos()
        imgui.end_tooltip()


def as_label(text: str) -> str:
    """Returns text that is safe as a label. Otherwise imgui would hide what follows "##"."""
    return printable(text).replace("##", "#\u200b#").replace("##", "#\u200b#")


def toggle(label: str, is_on: bool, width: float = 0) -> bool:
    """Draws a button that is lit when it is on. Returns True if it was pressed."""
    color = imgui.Col_.button.value
    imgui.push_style_color(color, color_vector(ACCENT) if is_on else imgui.get_style_color_vec4(color))
    is_pressed = imgui.button(label, ImVec2(width, 0))
    imgui.pop_style_color()
    return is_pressed


def action_button(work: Workspace, action_id: str, label: str, is_on: bool = False, width: float = 0) -> None:
    action = work.actions[action_id]
    imgui.begin_disabled(not action.is_possible(work))
    if toggle(f"{label}###{action_id}", is_on, width):
        action.perform(work)
    imgui.end_disabled()
    tooltip(action.tooltip(work))


def dropdown(name: str, current: str, choices: Iterable[str], width: float, help: str) -> str | None:
    """Draws a drop-down list. Returns the choice that was just picked, if any."""
    picked = None
    imgui.set_next_item_width(width)
    if imgui.begin_combo(f"##{name}", as_label(current), imgui.ComboFlags_.height_large.value):
        for choice in choices:
            if imgui.selectable(as_label(choice), choice == current)[0]:
                picked = choice
        imgui.end_combo()
    else:
        tooltip(help)
    return picked


def fact_table(name: str, rows: Iterable[tuple[str, str]], longest_name: int = 24) -> None:
    """Draws a table of names and values. Rows with no value are left out."""
    if imgui.begin_table(name, 2):
        imgui.table_setup_column("name", imgui.TableColumnFlags_.width_fixed.value)
        for key, value in rows:
            if value:
                imgui.table_next_column()
                show_text(key[:longest_name], DIM, wrap=False)
                imgui.table_next_column()
                show_text(value)
        imgui.end_table()


def field_label(text: str, width: float, color: str | None = DIM) -> None:
    """Draws a label `width` points wide. The control that follows takes the rest of the line."""
    imgui.align_text_to_frame_padding()
    show_text(text, color, wrap=False)
    imgui.same_line(width)
    imgui.set_next_item_width(-1)


def visible_rows(count: int) -> Iterator[int]:
    """Yields the numbers of those rows of a long list that are scrolled into view."""
    clipper = imgui.ListClipper()
    clipper.begin(count)
    while clipper.step():
        yield from range(clipper.display_start, clipper.display_end)


def was_enter_pressed() -> bool:
    """True if Enter was pressed, unless that press is what opened this dialog."""
    return imgui.is_key_pressed(imgui.Key.enter, False) and not imgui.is_window_appearing()
