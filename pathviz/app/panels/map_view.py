"""The see-through panel over the map: it takes the mouse, and carries the caption, the hints and the notices."""

from imgui_bundle import ImVec2, imgui

from pathviz.app.tools import HINTS, use_mouse
from pathviz.app.widgets import BAD, DIM, GOOD, NOTICE, packed, say
from pathviz.app.workspace import Workspace
from pathviz.draw.batches import Batch
from pathviz.errors import printable
from pathviz.world.ground import Tile

_PADDING = 7
_MOST_VERDICTS = 6


def map_view(work: Workspace, corner: ImVec2, size: ImVec2) -> list[Batch]:
    window, button = imgui.WindowFlags_, imgui.ButtonFlags_
    bare = (window.no_decoration, window.no_background, window.no_move, window.no_docking, window.no_saved_settings)
    behind = (
        window.no_bring_to_front_on_focus,
        window.no_focus_on_appearing,
        window.no_scroll_with_mouse,
        window.no_nav,
    )
    imgui.set_next_window_pos(corner)
    imgui.set_next_window_size(size)
    imgui.push_style_var(imgui.StyleVar_.window_padding.value, ImVec2(0, 0))
    imgui.begin("Map", None, sum(flag.value for flag in (*bare, *behind)))
    imgui.pop_style_var()
    imgui.invisible_button(
        "map", size, button.mouse_button_left.value | button.mouse_button_right.value | button.mouse_button_middle.value
    )
    batches = use_mouse(work, corner)
    under_cursor = _under_cursor(work, corner) if imgui.is_item_hovered() else ""

    y = 0.0
    for text, color in _headlines(work):
        y += _plate(text, color, ImVec2(0, y), size.x)
    order = " Right-click to order." * (work.live is not None)
    footer = work.notice or HINTS[work.tool].format(order=order, drag="orbit" if work.viewer.camera.is_3d else "pan")
    height = _plate(footer, NOTICE if work.notice else DIM, ImVec2(0, size.y), size.x, above=True)
    if under_cursor:
        _plate(under_cursor, "#e6e9ee", ImVec2(0, size.y - height), size.x, above=True)
    if not work.loader.has_kernels or work.loader.opening is not None:
        _progress(work, size)
    imgui.end()
    return batches


def _headlines(work: Workspace) -> list[tuple[str, str]]:
    lines = [(printable(work.source.about[:400]), "#e6e9ee")] if work.source.about else []
    live = work.live
    if live is not None and live.is_held and live.verdicts is not None and not work.playhead.is_in_the_past:
        failures = [f"Refused: {refusal.reason}" for refusal in live.refusals if refusal.command.origin != "window"]
        failures += [f"Failed: {verdict.text}" for verdict in live.verdicts if verdict.holds is False]
        checked = sum(verdict.holds is not None for verdict in live.verdicts)
        held = sum(verdict.holds is True for verdict in live.verdicts)
        score = f" {held} of {checked} expectations hold." if checked else ""
        lines.append((f"The scenario has ended.{score} R restarts it, Space runs on.", BAD if failures else GOOD))
        lines += [(printable(failure), BAD) for failure in failures[:_MOST_VERDICTS]]
    return lines


def _under_cursor(work: Workspace, corner: ImVec2) -> str:
    mouse, ground = imgui.get_io().mouse_pos, work.scene.frame.ground
    x, y = work.viewer.camera.to_world(mouse.x - corner.x, mouse.y - corner.y)
    if ground is None or not (0 <= x < ground.width and 0 <= y < ground.height):
        return f"{x:.2f}, {y:.2f}"
    terrain = ground.terrain
    height = "" if terrain.is_flat else f", height {terrain.heights[int(y), int(x)]:.1f}"
    return f"{x:.2f}, {y:.2f}   {Tile(terrain.tiles[int(y), int(x)]).name.lower()}{height}"


def _plate(text: str, color: str, at: ImVec2, width: float, above: bool = False) -> float:
    """Text on a dark plate, so that it reads over any map. Returns the plate's height."""
    extent = imgui.calc_text_size(text, wrap_width=width - 2 * _PADDING)
    height = extent.y + _PADDING
    corner = imgui.get_window_pos() + ImVec2(at.x, at.y - height * above)
    canvas = imgui.get_window_draw_list()
    canvas.add_rect_filled(corner, corner + ImVec2(extent.x + 2 * _PADDING, height), packed("#14171cd0"))
    imgui.set_cursor_screen_pos(corner + ImVec2(_PADDING, _PADDING / 2))
    say(text, color)
    return height


def _progress(work: Workspace, size: ImVec2) -> None:
    loader, width = work.loader, min(size.x - 20, 380)
    is_compiling = loader.is_first_start and not loader.has_kernels
    if is_compiling:
        text = "Compiling the engine. This happens only once."
    else:
        text = (
            "Loading the engine"
            if loader.opening is None or not loader.has_kernels
            else f"Opening {printable(loader.opening.path.name)}"
        )
    corner = ImVec2((size.x - width) / 2, size.y * 0.75)
    _plate(text, "#e6e9ee", corner, width, above=True)
    imgui.set_cursor_pos(corner)
    imgui.progress_bar(loader.progress if is_compiling else -imgui.get_time(), ImVec2(width, 0))
