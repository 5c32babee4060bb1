"""The mouse handlers of the tools that edit and give orders."""

import math

import numpy as np

from pathviz.app.features.editor import changes, edits, expectations
from pathviz.app.features.editor.dragging import select_or_drag
from pathviz.app.features.editor.state import (
    ATTACK_TOOL,
    BUILDING_TOOL,
    COSTS_TOOL,
    ERASE_TOOL,
    EXPECT_TOOL,
    GATHER_TOOL,
    HEIGHTS_TOOL,
    HIGHEST_LEVEL,
    MOVE_TOOL,
    PATROL_TOOL,
    TERRAIN_TOOL,
    UNITS_TOOL,
    EditorState,
    ToolOptions,
)
from pathviz.app.features.editor.strokes import paint_stroke
from pathviz.app.shell.feature import ToolHandler
from pathviz.app.shell.parts import RIGHT_CLICK, SELECT_TOOL, Gesture
from pathviz.app.shell.workspace import Workspace
from pathviz.draw.colors import RED, WHITE, YELLOW, Color, rgba
from pathviz.draw.primitives import Draw
from pathviz.formats.scenario.rectangles import rectangles
from pathviz.overlays.buildings import BUILDING, GATE
from pathviz.records import NONE, Array
from pathviz.render.scenery import TILE_COLORS
from pathviz.scenario import commands
from pathviz.scenario.scenario import AREA_EXPECTATIONS
from pathviz.world.ground import USUAL_COST, Point, Rect, Tile

_SPACING = 3.2  # radii between the units of a dropped group


def _tiles(work: Workspace, gesture: Gesture) -> Rect:
    corners = np.floor([gesture.place, gesture.origin or gesture.place])
    corners = np.minimum(corners, np.subtract(work.source.bounds[2:], 1))
    return Rect(*map(int, corners.min(axis=0)), *map(int, np.ptp(corners, axis=0) + 1))


def _show(draw: Draw, rect: Rect, color: Color, outline: Color = WHITE) -> None:
    draw.rectangle(rect, color, fill=True)
    draw.rectangle(rect, outline, width=1)


def _touched(work: Workspace, draw: Draw, gesture: Gesture, color: Color) -> Array | None:
    """Shows the block or the stroke so far. Returns its tiles when the button is let go."""
    options, editor, shape = work.state(ToolOptions), work.state(EditorState), (*map(int, work.source.bounds[:1:-1]),)
    if not (options.is_brush and editor.is_open):
        x, y, width, height = map(int, block := _tiles(work, gesture))
        _show(draw, block, color)
        touched = np.zeros(shape, bool)
        touched[y : y + height, x : x + width] = gesture.is_released
    else:
        touched = np.zeros(shape, bool) if editor.stroke is None else editor.stroke
        paint_stroke(touched, editor.points[-1] if editor.points else gesture.place, gesture.place, options.brush_size)
        editor.stroke, editor.points = (touched, [gesture.place]) if gesture.is_down else (None, [])
        draw.rectangle(np.array(rectangles(touched)).reshape(-1, 4), color, fill=True)
        draw.circle(gesture.place, options.brush_size / 2, WHITE, width=1)
    return touched if gesture.is_released else None


def _terrain(work: Workspace, draw: Draw, gesture: Gesture) -> None:
    tile = Tile.LAND if gesture.has_shift else work.state(ToolOptions).tile
    if (touched := _touched(work, draw, gesture, rgba(TILE_COLORS[tile], 0.75))) is not None:
        edits.paint(work, touched, tile)


def _heights(work: Workspace, draw: Draw, gesture: Gesture) -> None:
    options = work.state(ToolOptions)

    def change(levels: Array) -> Array:
        if options.raises:
            return np.asarray(np.clip(levels + (-1 if gesture.has_shift else 1), 0, HIGHEST_LEVEL))
        return np.full_like(levels, 0 if gesture.has_shift else options.level)

    if (touched := _touched(work, draw, gesture, "#00000060" if gesture.has_shift else "#ffffff50")) is not None:
        edits.paint_heights(work, touched, change)


def _costs(work: Workspace, draw: Draw, gesture: Gesture) -> None:
    if (touched := _touched(work, draw, gesture, "#ffffff50")) is not None:
        changes.paint_costs(work, touched, USUAL_COST if gesture.has_shift else work.state(ToolOptions).cost)


def _building(work: Workspace, draw: Draw, gesture: Gesture) -> None:
    _show(draw, tiles := _tiles(work, gesture), rgba(GATE if work.state(ToolOptions).is_gate else BUILDING, 0.75))
    if gesture.is_released:
        edits.build(work, tiles)


def _units(work: Workspace, draw: Draw, gesture: Gesture) -> None:
    (x, y), options, radius = gesture.place, work.state(ToolOptions), work.unit_type.radius
    is_editing = edits.is_in_use(work)
    if is_editing and options.count == 1:
        draw.circle(gesture.place, radius, WHITE, min_pixels=3)
        if gesture.is_released:
            edits.place(work, gesture.place)
        return
    side = round(_SPACING * radius * (math.sqrt(options.count) - 0.6), 1)
    area = gesture.area if gesture.origin else Rect(round(x - side / 2, 1), round(y - side / 2, 1), side, side)
    if is_editing and gesture.origin and not gesture.has_shift:
        low, high = np.round([area[:2], np.add(area[:2], area[2:])])
        area = Rect(*low.tolist(), *(high - low).tolist()) if (low < high).all() else area
    _show(draw, area, "#ffffff18")
    if gesture.is_released:
        if is_editing:
            edits.place(work, area)
        else:
            edits.drop_group(work, area)


def _building_at(work: Workspace, place: Point) -> str:
    x, y = np.array(place)
    return next((name for name, rect in work.scene.frame.buildings.items() if rect.distance_to(x, y) == 0), "")


def _erase(work: Workspace, draw: Draw, gesture: Gesture) -> None:
    scene, (x, y), rules = work.scene, np.array(gesture.place), edits.document(work).expectations
    areas = [n for n, rule in enumerate(rules) if rule.kind in AREA_EXPECTATIONS and rule.rect.distance_to(x, y) == 0]
    if gesture.origin is not None or gesture.unit != NONE:
        is_inside = gesture.area.distance_to(*scene.positions.T) == 0
        is_chosen = is_inside if gesture.origin else scene.units["id"] == gesture.unit
        _show(draw, gesture.area, rgba(RED, 0.15), RED)
        draw.circle(scene.positions[is_chosen], scene.units["radius"][is_chosen], RED, width=3, min_pixels=4)
        if gesture.is_released:
            edits.remove(work, scene.units["id"][is_chosen])
    elif name := _building_at(work, gesture.place):
        _show(draw, scene.frame.buildings[name], rgba(RED, 0.4), RED)
        if gesture.is_released:
            edits.edit(work, commands.Demolish(name))
    elif areas:
        _show(draw, rules[areas[-1]].rect, rgba(RED, 0.4), RED)
        if gesture.is_released:
            expectations.change_expectation(work, areas[-1])


def _expectation(work: Workspace, draw: Draw, gesture: Gesture) -> None:
    if work.state(ToolOptions).expectation in AREA_EXPECTATIONS:
        area = gesture.area if gesture.has_shift and gesture.origin else _tiles(work, gesture)
        _show(draw, area, rgba(YELLOW, 0.15), YELLOW)
        if gesture.is_released:
            expectations.expect(work, area)


def _finish(work: Workspace, task: commands.Task, height: float = math.nan) -> None:
    edits.order(work, task, height)
    work.tool = SELECT_TOOL


def _move(work: Workspace, draw: Draw, gesture: Gesture) -> None:
    draw.circle(gesture.place, 0.2, WHITE, min_pixels=5)
    if gesture.is_released:
        _finish(work, commands.Move(gesture.place), gesture.height)


def _patrol(work: Workspace, draw: Draw, gesture: Gesture) -> None:
    points = work.state(EditorState).points
    draw.polyline([*points, gesture.place], WHITE, closed=True)
    draw.circle([*points, gesture.place], 0.15, WHITE, fill=True, min_pixels=4)
    if gesture.is_released and gesture.place not in points[-1:]:
        points.append(gesture.place)


def finish_patrol(work: Workspace) -> None:
    """Gives the patrol whose points were clicked. With one point, the units go there and back."""
    points, scene = work.state(EditorState).points, work.scene
    if len(points) == 1 and len(scene.selected_rows):
        x, y = scene.positions[scene.selected_rows].mean(axis=0).round(2).tolist()
        points.append((x, y))
    _finish(work, commands.Patrol(tuple(points)) if len({*points}) > 1 else commands.Move(points[0]))


def _gather(work: Workspace, draw: Draw, gesture: Gesture) -> None:
    editor, standing, name = work.state(EditorState), work.scene.frame.buildings, _building_at(work, gesture.place)
    for chosen in {editor.gather_source, name} & standing.keys():
        draw.rectangle(standing[chosen], WHITE, width=3)
    if editor.gather_source in standing:
        draw.arrow(standing[editor.gather_source].centre, gesture.place, WHITE)
    if gesture.is_released and name in ("", editor.gather_source):
        work.notify("Click a building." if not name else "The depot must be another building.")
    elif gesture.is_released and editor.gather_source:
        _finish(work, commands.Gather(editor.gather_source, name))
    elif gesture.is_released:
        editor.gather_source = name


def _attack(work: Workspace, draw: Draw, gesture: Gesture) -> None:
    if (row := work.scene.frame.unit(gesture.unit)) is not None:
        draw.circle((row.x, row.y), row.radius, RED, width=3, min_pixels=5)
    if gesture.is_released and row is None:
        work.notify("Click a unit of the group to attack.")
    elif gesture.is_released:
        _finish(work, commands.Attack(work.timeline.roster[gesture.unit].group))


def _right_click(work: Workspace, draw: Draw, gesture: Gesture) -> None:
    scene, roster, target = work.scene, work.timeline.roster, gesture.unit
    if work.tool is PATROL_TOOL and work.state(EditorState).points:
        finish_patrol(work)
    elif gesture.has_shift and len(scene.selected_rows):
        x, y = scene.positions[scene.selected_rows].mean(axis=0).round(2).tolist()
        edits.order(work, commands.Patrol((gesture.place, (x, y))))
    elif target != NONE and len(scene.selected) and roster[target].team != roster[scene.selected[0]].team:
        edits.order(work, commands.Attack(roster[target].group))
    else:
        edits.order(work, commands.Move(gesture.place), gesture.height)


def _if_editable(handler: ToolHandler) -> ToolHandler:
    return lambda work, draw, gesture: handler(work, draw, gesture) if edits.can_edit(work) else None


TOOL_HANDLERS = {
    RIGHT_CLICK: _right_click,
    SELECT_TOOL: select_or_drag,
    TERRAIN_TOOL: _terrain,
    UNITS_TOOL: _units,
    HEIGHTS_TOOL: _if_editable(_heights),
    COSTS_TOOL: _if_editable(_costs),
    BUILDING_TOOL: _if_editable(_building),
    ERASE_TOOL: _if_editable(_erase),
    EXPECT_TOOL: _if_editable(_expectation),
    MOVE_TOOL: _move,
    PATROL_TOOL: _patrol,
    GATHER_TOOL: _gather,
    ATTACK_TOOL: _attack,
}
