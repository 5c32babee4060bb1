"""The mouse on the map: it moves the camera, selects units, and drives the features' tools."""

import math

import numpy as np
from imgui_bundle import ImVec2, imgui

from pathviz.app.shell.parts import CTRL_CLICK, RIGHT_CLICK, SELECT_TOOL, Gesture, Tool
from pathviz.app.shell.unit_links import link_under_mouse
from pathviz.app.shell.widgets import packed_color
from pathviz.app.shell.workspace import PointedUnit, Workspace
from pathviz.draw.batches import Batch
from pathviz.draw.colors import WHITE
from pathviz.draw.primitives import Draw, batches_of
from pathviz.overlays.scene import Scene
from pathviz.records import NONE
from pathviz.render.viewer import Viewer
from pathviz.world.ground import Point

_LEFT, _RIGHT, _MIDDLE = 0, 1, 2
_CLICK_SLACK = 5  # points that the mouse may move in a click
_ZOOM_A_NOTCH = 1.2
_MOST_POINTED_AT = 2000  # units in view; with more, a run must be paused before the mouse finds one


def use_mouse(work: Workspace, corner: ImVec2) -> list[Batch]:
    """Handles the mouse for imgui's last item, which covers the map. Returns what the tools and features draw."""
    io, camera, draw = imgui.get_io(), work.viewer.camera, Draw(work.scene.mesh)
    corner = corner + ImVec2(*pane_corner(work, corner))
    cursor = (io.mouse_pos.x - corner.x, io.mouse_pos.y - corner.y)
    if imgui.is_item_hovered() and io.mouse_wheel:
        camera.zoom(
            _ZOOM_A_NOTCH**io.mouse_wheel, *((camera.width / 2, camera.height / 2) if work.is_following else cursor)
        )
    if imgui.is_item_active() and not imgui.is_item_activated():
        if imgui.is_mouse_down(_RIGHT) and _has_dragged(_RIGHT) and camera.is_3d and not io.key_shift:
            camera.orbit(io.mouse_delta.x, io.mouse_delta.y)
        elif imgui.is_mouse_down(_MIDDLE) or (imgui.is_mouse_down(_RIGHT) and _has_dragged(_RIGHT)):
            camera.pan(io.mouse_delta.x, io.mouse_delta.y)
            work.is_following &= not (io.mouse_delta.x or io.mouse_delta.y)
    if imgui.is_item_deactivated() and imgui.is_mouse_released(_RIGHT) and not _has_dragged(_RIGHT):
        _use_tool(work, RIGHT_CLICK, draw, cursor, None, is_released=True)

    is_released = imgui.is_item_deactivated() and imgui.is_mouse_released(_LEFT)
    is_dragging = (is_released or (imgui.is_item_active() and imgui.is_mouse_down(_LEFT))) and _has_dragged(_LEFT)
    moved = imgui.get_mouse_drag_delta(_LEFT, 0)
    pressed = (cursor[0] - moved.x, cursor[1] - moved.y) if is_dragging else None
    work.cursor = _on_map(work, cursor) if imgui.is_item_hovered() else None
    link = link_under_mouse(work)
    work.pointed = link or _unit_under_mouse(work, cursor)
    for feature in work.features:
        feature.draw_on_map(work, draw)
    if link is not None:  # in a banner
        return batches_of(draw)
    tool = CTRL_CLICK if io.key_ctrl else work.tool
    work.is_mouse_taken = False
    if is_released or is_dragging or imgui.is_item_hovered():
        _use_tool(work, tool, draw, cursor, pressed, is_released)
    if tool is SELECT_TOOL and is_released and not work.is_mouse_taken:
        _select(work, cursor, pressed)
    if work.tool is SELECT_TOOL and pressed is not None and not work.is_mouse_taken:
        low, high = (ImVec2(*pick(pressed, cursor)) + corner for pick in (np.minimum, np.maximum))
        imgui.get_window_draw_list().add_rect_filled(low, high, packed_color("#ffffff20"))
        imgui.get_window_draw_list().add_rect(low, high, packed_color(WHITE))
    return batches_of(draw)


def pane_corner(work: Workspace, corner: ImVec2) -> Point:
    """Returns the corner of the pane that the mouse is in, or was pressed in."""
    io, second = imgui.get_io(), work.second
    button = next((b for b in (_LEFT, _RIGHT, _MIDDLE) if imgui.is_mouse_down(b) or imgui.is_mouse_released(b)), None)
    place = io.mouse_pos - corner - (ImVec2(0, 0) if button is None else imgui.get_mouse_drag_delta(button, 0))
    return (0, 0) if second is None else second.corner_at(place.x, place.y)


def _has_dragged(button: int) -> bool:
    return imgui.internal.is_mouse_drag_past_threshold(button, _CLICK_SLACK)


def _on_map(work: Workspace, cursor: Point) -> Point:
    (x, y), bounds = work.viewer.camera.to_world(*cursor), work.source.bounds
    if work.viewer.camera.mesh is not None:  # a place off the mesh is a fair goal, and it has no tiles to round to
        return x, y
    x, y = min(max(x, bounds.x), bounds.x + bounds.width), min(max(y, bounds.y), bounds.y + bounds.height)
    return round(x, 2), round(y, 2)


def _floor_height(work: Workspace, cursor: Point | None) -> float:
    picked = cursor and work.viewer.camera.pick(*cursor)
    return picked.point[2] if picked else math.nan


def _view_under_mouse(work: Workspace) -> tuple[Viewer, Scene]:
    if (second := work.second) is not None and second.has_pane_at(pane_corner(work, imgui.get_window_pos())):
        return second.viewer, second.scene(work.viewer, work.scene.time)
    return work.viewer, work.scene


def _unit_under_mouse(work: Workspace, cursor: Point) -> PointedUnit | None:
    if work.tool is not SELECT_TOOL or imgui.is_any_mouse_down() or not imgui.is_item_hovered():
        return None
    if work.playhead.is_playing and len(work.scene.in_view) > _MOST_POINTED_AT:
        return None
    viewer, scene = _view_under_mouse(work)
    return None if (unit := viewer.unit_at(scene, *cursor)) == NONE else PointedUnit(scene, unit)


def _select(work: Workspace, cursor: Point, pressed: Point | None) -> None:
    (viewer, scene), second = _view_under_mouse(work), work.second
    ids = np.array([viewer.unit_at(scene, *cursor)]) if pressed is None else viewer.units_in(scene, pressed, cursor)
    ids = ids if second is None or viewer is work.viewer else second.pairing.ours(ids)
    ids = ids[ids != NONE]
    work.select(np.union1d(work.viewer.selected, ids) if imgui.get_io().key_shift else ids)


def _use_tool(work: Workspace, tool: Tool, draw: Draw, cursor: Point, pressed: Point | None, is_released: bool) -> None:
    is_down = imgui.is_item_active() and imgui.is_mouse_down(_LEFT)
    places = _on_map(work, cursor), pressed and _on_map(work, pressed)
    unit = work.viewer.unit_at(work.scene, *cursor) if tool.picks_units else NONE
    heights = _floor_height(work, cursor), _floor_height(work, pressed)
    gesture = Gesture(*places, is_down, is_released, imgui.get_io().key_shift, unit, *heights)
    for feature in work.features:
        if tool in feature.tools:
            feature.tools[tool](work, draw, gesture)
