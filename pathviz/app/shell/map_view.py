"""The see-through panel over the map. It takes the mouse, and shows the banners, the hints and the notices."""

from collections.abc import Callable, Iterator, Mapping

from imgui_bundle import ImVec2, imgui

from pathviz.app.shell.branches import Branch
from pathviz.app.shell.colors import BAD, DIM, GOOD, NOTICE, TEXT
from pathviz.app.shell.mouse import pane_corner, use_mouse
from pathviz.app.shell.parts import SELECT_TOOL, Banner
from pathviz.app.shell.widgets import packed_color, show_text, toggle
from pathviz.app.shell.workspace import Workspace
from pathviz.draw.batches import Batch
from pathviz.errors import printable
from pathviz.records import NONE
from pathviz.render.mesh_model import Picked
from pathviz.sources.compiling import compiling_notice
from pathviz.timeline.place_text import cell_facts, point_text
from pathviz.world.ground import Tile

_PADDING = 7
_CAMERA_HINT = "Point at a polygon for its id and area. Right-drag to {drag}, wheel to zoom."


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
    imgui.set_next_item_allow_overlap()
    imgui.invisible_button(
        "map", size, button.mouse_button_left.value | button.mouse_button_right.value | button.mouse_button_middle.value
    )
    batches = use_mouse(work, corner)
    under_cursor = _under_cursor(work, corner) if imgui.is_item_hovered() else ""

    y = 0.0
    for banner in list(_banners(work)):  # all at once, because a button may change them
        y += _draw_label(banner.text, banner.color, ImVec2(0, y), size.x)
        if banner.buttons:
            y += _buttons(y, banner.buttons)
    _draw_branch_names(work, y)
    height = _draw_label(
        work.notice or _hint(work), NOTICE if work.notice else DIM, ImVec2(0, size.y), size.x, above=True
    )
    work.viewer.camera.covered = y, height
    if under_cursor:
        _draw_label(under_cursor, TEXT, ImVec2(0, size.y - height), size.x, above=True)
    if not work.can_analyse or work.jobs.label:
        _progress(work, size)
    imgui.end()
    return batches


def _banners(work: Workspace) -> Iterator[Banner]:
    if work.source.about:
        yield Banner(printable(work.source.about[:400]), TEXT)
    if work.source.notice:
        yield Banner(work.source.notice)
    if work.reload_error:
        yield Banner(f"{work.reload_error[:600]}\nThe run keeps the file as it was.", BAD)
    for feature in work.features:
        yield from feature.banners(work)


def _hint(work: Workspace) -> str:
    order = "" if work.source.controls is None else " Right-click to order."
    hint = _CAMERA_HINT if work.tool is SELECT_TOOL and not work.needs_engine else work.tool.hint
    of_tool = hint.format(order=order, drag="orbit" if work.viewer.camera.is_3d else "pan")
    return next(filter(None, (feature.hint(work) for feature in work.features)), of_tool)


def _buttons(y: float, choices: Mapping[str, Callable[[], object]]) -> float:
    imgui.set_cursor_pos(ImVec2(_PADDING, y + 3))
    for label, on_press in choices.items():
        if toggle(label, is_on=label == next(iter(choices))):
            on_press()
        imgui.same_line()
    imgui.new_line()
    return imgui.get_frame_height() + 6


def _draw_branch_names(work: Workspace, y: float) -> None:
    branches, width = work.branches, work.viewer.camera.width
    if work.side_view is not None:
        left, top = work.side_view.view.corner
        _draw_label(work.side_view.caption, TEXT, ImVec2(left, max(top, y)), width)
        return
    if branches.other is None or branches.second is None:
        if len(branches.all) > 1:
            _draw_label(branches.shown.name, GOOD, ImVec2(0, y), width)
        return
    names = [_name(branch, work.playhead.time) for branch in (branches.shown, branches.other)]
    left, top = branches.second.shown_corner
    below = y + _draw_label(names[0], GOOD, ImVec2(left, max(top, y)), width)
    if branches.second.is_side_by_side:
        left, top = branches.second.corner
        _draw_label(names[1], TEXT, ImVec2(left, max(top, y)), width)
    else:
        _draw_label(f"Rings are the ghosts of {names[1]}", TEXT, ImVec2(0, below), width)


def _name(branch: Branch, time: float) -> str:
    end = branch.source.timeline.end
    why = "catching up, at" if branch.source.live else "it ended at"
    return branch.name[:90] + (f" ({why} {end:.1f} s)" if time > end + 0.5 else "")


def _under_cursor(work: Workspace, corner: ImVec2) -> str:
    corner = corner + ImVec2(*pane_corner(work, corner))
    mouse, ground, space = imgui.get_io().mouse_pos - corner, work.scene.frame.ground, work.timeline.space
    if (picked := work.viewer.camera.pick(mouse.x, mouse.y)) is not None:
        return _describe_floor(work, picked)
    x, y = work.viewer.camera.to_world(mouse.x, mouse.y)
    if work.scene.frame.mesh is not None:
        return f"{point_text(space, x, y)}   off the mesh"
    place = f"{x:.2f}, {y:.2f}" if space.is_ours else point_text(space, x, y)
    if ground is None or not (0 <= x < ground.width and 0 <= y < ground.height):
        return place
    terrain = ground.terrain
    height = "" if terrain.is_flat else f", height {space.up_of(terrain.heights[int(y), int(x)]):.1f}"
    cost = "" if terrain.costs is None else f", cost {terrain.costs[int(y), int(x)]}"
    return f"{place}   {Tile(terrain.tiles[int(y), int(x)]).name.lower()}{height}{cost}"


def _describe_floor(work: Workspace, picked: Picked) -> str:
    facts = {} if work.scene.mesh is None or picked.cell == NONE else cell_facts(work.scene.mesh, picked.cell)
    named = ", ".join(f"{name} {value}" for name, value in facts.items())
    return f"{point_text(work.timeline.space, *picked.point)}   {named}".strip()


def _awaits_engine(work: Workspace) -> bool:
    return work.needs_engine and not work.kernels.are_ready


def _draw_label(text: str, color: str, at: ImVec2, width: float, above: bool = False) -> float:
    """Draws text on a dark box, so that it can be read over any map. Returns the box's height."""
    extent = imgui.calc_text_size(text, wrap_width=width - 2 * _PADDING)
    height = extent.y + _PADDING
    corner = imgui.get_window_pos() + ImVec2(at.x, at.y - height * above)
    canvas = imgui.get_window_draw_list()
    canvas.add_rect_filled(corner, corner + ImVec2(extent.x + 2 * _PADDING, height), packed_color("#14171cd0"))
    imgui.set_cursor_screen_pos(corner + ImVec2(_PADDING, _PADDING / 2))
    show_text(text, color, width=width - 2 * _PADDING)
    return height


def _progress(work: Workspace, size: ImVec2) -> None:
    kernels, width = work.kernels, min(size.x - 20, 380)
    is_compiling = kernels.is_first_start and _awaits_engine(work)
    if _awaits_engine(work):
        text = compiling_notice() if is_compiling else "Loading the engine"
    else:
        text = work.jobs.label or "Loading the navmesh's checks. This is slow only once."
    corner = ImVec2((size.x - width) / 2, size.y * 0.75)
    _draw_label(text, TEXT, corner, width, above=True)
    imgui.set_cursor_pos(corner)
    imgui.progress_bar(kernels.progress if is_compiling else -imgui.get_time(), ImVec2(width, 0))
