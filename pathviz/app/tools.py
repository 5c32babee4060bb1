"""What the mouse does on the map."""

import numpy as np
from imgui_bundle import ImVec2, imgui

from pathviz.analysis.breakpoints import AREA
from pathviz.app import sharing, sleuthing
from pathviz.app.editor import edits
from pathviz.app.editor.gestures import GESTURES, Gesture, finish_patrol
from pathviz.app.editor.marks import draw_marks
from pathviz.app.search_tools import options_of, probe
from pathviz.app.toolbox import EDITORS_OWN, Tool
from pathviz.app.widgets import packed
from pathviz.app.workspace import Workspace
from pathviz.draw.batches import Batch
from pathviz.draw.colors import RED, WHITE, rgba
from pathviz.draw.primitives import Draw, batches_of
from pathviz.records import NONE
from pathviz.scenario import commands
from pathviz.timeline.paths import Query
from pathviz.world.ground import Point, Rect

_LEFT, _RIGHT, _MIDDLE = 0, 1, 2
_CLICK_SLACK = 5  # points that the mouse may move in a click
_ZOOM_A_NOTCH = 1.2

HINTS = {
    Tool.SELECT: "Click or drag to select.{order} Right-drag to {drag}, wheel to zoom.",
    Tool.DROP: "Click to drop a group, or drag out its area.",
    Tool.PROBE: "Click a start, then a goal.",
    Tool.WALL: "Click or drag to lay tiles. With Shift they are cleared to land, buildings too.",
    Tool.HEIGHT: "Click or drag to change the ground's height. Shift lowers it.",
    Tool.BUILD: "Click a tile, or drag out the building.",
    Tool.EXPECT: "Drag out the rectangle, for the selected group. With Shift it does not snap to tiles.",
    Tool.ERASE: "Click a unit, a building or an expectation, or drag a box round units.",
    Tool.MOVE: "Click where they are to go.",
    Tool.PATROL: "Click each point, then right-click or press Enter.",
    Tool.GATHER: "Click the source building, then the depot.",
    Tool.ATTACK: "Click a unit of the group to attack.",
    Tool.MARK: "Click to put a marker there for everyone. What is typed in the chat box is its label.",
    Tool.LINE: "Drag a line across the map, to measure the traffic over it.",
    Tool.AREA: "Drag out the area. Playing will pause when a unit enters it.",
}


def use_mouse(work: Workspace, corner: ImVec2) -> list[Batch]:
    """Acts on the item just made, which covers the map. Returns what the tool shows at the cursor."""
    io, camera, draw = imgui.get_io(), work.viewer.camera, Draw()
    corner = corner + ImVec2(*pane_corner(work, corner))
    cursor = (io.mouse_pos.x - corner.x, io.mouse_pos.y - corner.y)
    if imgui.is_item_hovered() and io.mouse_wheel:
        camera.zoom(_ZOOM_A_NOTCH**io.mouse_wheel, *cursor)
    if imgui.is_item_active() and not imgui.is_item_activated():
        if imgui.is_mouse_down(_RIGHT) and _has_dragged(_RIGHT) and camera.is_3d and not io.key_shift:
            camera.orbit(io.mouse_delta.x, io.mouse_delta.y)
        elif imgui.is_mouse_down(_MIDDLE) or (imgui.is_mouse_down(_RIGHT) and _has_dragged(_RIGHT)):
            camera.pan(io.mouse_delta.x, io.mouse_delta.y)
    if imgui.is_item_deactivated() and imgui.is_mouse_released(_RIGHT) and not _has_dragged(_RIGHT):
        _give_order(work, cursor, io.key_shift)

    is_released = imgui.is_item_deactivated() and imgui.is_mouse_released(_LEFT)
    is_dragging = (is_released or (imgui.is_item_active() and imgui.is_mouse_down(_LEFT))) and _has_dragged(_LEFT)
    moved = imgui.get_mouse_drag_delta(_LEFT, 0)
    pressed = (cursor[0] - moved.x, cursor[1] - moved.y) if is_dragging else None
    draw_marks(work, draw)
    sharing.draw_others(work, draw)
    work.room.cursor = _on_map(work, cursor) if imgui.is_item_hovered() else None
    if is_released or is_dragging or imgui.is_item_hovered():
        tools = {Tool.SELECT: _select, Tool.PROBE: _probe, Tool.LINE: _line, Tool.AREA: _area, Tool.MARK: _mark}
        (_pick_node if io.key_ctrl else tools.get(work.tool, _edit))(work, draw, cursor, pressed, is_released)
    if not imgui.is_mouse_down(_LEFT):
        work.options.editor.stroke = None
    _draw_breakpoints(work, draw)
    if work.tool is Tool.SELECT and pressed is not None:
        low, high = (ImVec2(*pick(pressed, cursor)) + corner for pick in (np.minimum, np.maximum))
        imgui.get_window_draw_list().add_rect_filled(low, high, packed("#ffffff20"))
        imgui.get_window_draw_list().add_rect(low, high, packed(WHITE))
    return batches_of(draw)


def pane_corner(work: Workspace, corner: ImVec2) -> Point:
    """Of the pane that the mouse is in, or in which it was pressed."""
    io, second = imgui.get_io(), work.second
    button = next((b for b in (_LEFT, _RIGHT, _MIDDLE) if imgui.is_mouse_down(b) or imgui.is_mouse_released(b)), None)
    place = io.mouse_pos - corner - (ImVec2(0, 0) if button is None else imgui.get_mouse_drag_delta(button, 0))
    if second is not None and second.is_side_by_side and place.x >= second.corner[0] and place.y >= second.corner[1]:
        return second.corner
    return 0, 0


def _has_dragged(button: int) -> bool:
    return imgui.internal.is_mouse_drag_past_threshold(button, _CLICK_SLACK)


def _on_map(work: Workspace, cursor: Point) -> Point:
    (x, y), bounds = work.viewer.camera.to_world(*cursor), work.source.bounds
    return round(min(max(x, bounds.x), bounds.x + bounds.width), 2), round(
        min(max(y, bounds.y), bounds.y + bounds.height), 2
    )


def _select(work: Workspace, draw: Draw, cursor: Point, pressed: Point | None, is_released: bool) -> None:
    if not is_released:
        return
    viewer, scene, second = work.viewer, work.scene, work.second
    if second is not None and pane_corner(work, imgui.get_window_pos()) != (0, 0):
        viewer, scene = second.viewer, second.scene(viewer, scene.time)
    ids = np.array([viewer.unit_at(scene, *cursor)]) if pressed is None else viewer.units_in(scene, pressed, cursor)
    ids = ids if second is None or viewer is work.viewer else second.pairing.ours(ids)
    ids = ids[ids != NONE]
    work.select(np.union1d(work.viewer.selected, ids) if imgui.get_io().key_shift else ids)


def _edit(work: Workspace, draw: Draw, cursor: Point, pressed: Point | None, is_released: bool) -> None:
    is_down = imgui.is_item_active() and imgui.is_mouse_down(_LEFT)
    places = _on_map(work, cursor), pressed and _on_map(work, pressed)
    unit = work.viewer.unit_at(work.scene, *cursor) if work.tool in (Tool.ERASE, Tool.ATTACK) else NONE
    if edits.can_edit(work) or work.tool not in EDITORS_OWN:
        GESTURES[work.tool](work, draw, Gesture(*places, is_down, is_released, imgui.get_io().key_shift, unit))


def _probe(work: Workspace, draw: Draw, cursor: Point, pressed: Point | None, is_released: bool) -> None:
    place, kind, frame = _on_map(work, cursor), work.unit_type, work.scene.frame
    draw.circle(place, kind.radius, WHITE, min_pixels=3)
    if work.probe_start is not None:
        draw.circle(work.probe_start, kind.radius, WHITE, fill=True, min_pixels=4)
        draw.line(work.probe_start, place, "#ffffff60")
    if not is_released or frame.ground is None:
        return
    if work.probe_start is None:
        work.viewer.probe, work.probe_start = None, place
        return
    traveller = kind.radius, kind.domain, str(work.options.player)
    probe(work, Query(frame.ground, work.probe_start, Rect(*place), *traveller, options=options_of(work)))
    work.inquiry.search_tab = "Open list" * (work.inquiry.queries is not None)  # or the .scen tab would hide it


def _line(work: Workspace, draw: Draw, cursor: Point, pressed: Point | None, is_released: bool) -> None:
    if pressed is not None and (start := _on_map(work, pressed)) != (end := _on_map(work, cursor)):
        draw.line(start, end, WHITE, width=3)
        if is_released:
            sleuthing.add_line(work, start, end)


def _area(work: Workspace, draw: Draw, cursor: Point, pressed: Point | None, is_released: bool) -> None:
    if pressed is not None:
        draw.rectangle(area := _between(work, pressed, cursor), RED, width=2)
        if is_released:
            sleuthing.add_breakpoint(work, AREA, area=area)


def _between(work: Workspace, one: Point, other: Point) -> Rect:
    corners = np.array([_on_map(work, one), _on_map(work, other)])
    return Rect(*corners.min(axis=0).tolist(), *np.ptp(corners, axis=0).round(2).tolist())


def _pick_node(work: Workspace, draw: Draw, cursor: Point, pressed: Point | None, is_released: bool) -> None:
    if is_released and work.scene.player is not None:
        work.scene.player.picked = _on_map(work, cursor)
        work.panel_to_show, work.inquiry.search_tab = "Search", "Node"


def _mark(work: Workspace, draw: Draw, cursor: Point, pressed: Point | None, is_released: bool) -> None:
    if is_released:
        sharing.say(work, _on_map(work, cursor))
        work.tool = Tool.SELECT


def _draw_breakpoints(work: Workspace, draw: Draw) -> None:
    areas = [one.area for one in work.inquiry.breakpoints if one.is_on and one.area]
    tiles = [Rect(x, y, 1, 1) for x, y in work.inquiry.break_tiles if work.scene.player is not None]
    if rects := areas + tiles:
        draw.rectangle(rects, rgba(RED, 0.25), fill=True)
        draw.rectangle(rects, RED, width=1)


def _give_order(work: Workspace, cursor: Point, is_patrol: bool) -> None:
    scene, roster, place = work.scene, work.timeline.roster, _on_map(work, cursor)
    target = work.viewer.unit_at(scene, *cursor)
    if work.tool is Tool.PATROL and work.options.editor.points:
        finish_patrol(work)
    elif is_patrol and len(scene.selected_rows):
        x, y = scene.positions[scene.selected_rows].mean(axis=0).round(2).tolist()
        edits.order(work, commands.Patrol((place, (x, y))))
    elif target != NONE and len(scene.selected) and roster[target].team != roster[scene.selected[0]].team:
        edits.order(work, commands.Attack(roster[target].group))
    else:
        edits.order(work, commands.Move(place))
