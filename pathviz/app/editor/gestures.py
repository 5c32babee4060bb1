"""What the mouse does with the tools that edit."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pathviz.app import commanding
from pathviz.app.editor import edits
from pathviz.app.editor.strokes import rectangles, sweep
from pathviz.app.toolbox import HIGHEST, OF_AN_AREA, Tool
from pathviz.app.workspace import Workspace
from pathviz.draw.colors import RED, WHITE, YELLOW, Color, rgba
from pathviz.draw.primitives import Draw
from pathviz.overlays.units import BUILDING, GATE
from pathviz.records import NONE, Array
from pathviz.render.scenery import TILE_COLORS
from pathviz.scenario import commands
from pathviz.world.ground import Point, Rect, Tile

_LOOSE = 3.2  # radii between the units of a dropped group


class Gesture(NamedTuple):
    """Its places are on the map."""

    place: Point
    origin: Point | None  # where it was pressed, if it has been dragged
    is_down: bool
    is_released: bool
    has_shift: bool
    unit: int  # under the cursor

    @property
    def area(self) -> Rect:
        corners = np.array([self.place, self.origin or self.place])
        return Rect(*corners.min(axis=0).tolist(), *np.ptp(corners, axis=0).round(2).tolist())


def _tiles(work: Workspace, gesture: Gesture) -> Rect:
    corners = np.floor([gesture.place, gesture.origin or gesture.place])
    corners = np.minimum(corners, np.subtract(work.source.bounds[2:], 1))
    return Rect(*map(int, corners.min(axis=0)), *map(int, np.ptp(corners, axis=0) + 1))


def _show(draw: Draw, rect: Rect, color: Color, outline: Color = WHITE) -> None:
    draw.rectangle(rect, color, fill=True)
    draw.rectangle(rect, outline, width=1)


def _touched(work: Workspace, draw: Draw, gesture: Gesture, color: Color) -> Array | None:
    """Shows the block or the stroke so far. Returns its tiles when the button is let go."""
    options, editor, shape = work.options, work.options.editor, (*map(int, work.source.bounds[:1:-1]),)
    if not (options.is_brush and editor.is_open):
        x, y, width, height = map(int, block := _tiles(work, gesture))
        _show(draw, block, color)
        touched = np.zeros(shape, bool)
        touched[y : y + height, x : x + width] = gesture.is_released
    else:
        touched = np.zeros(shape, bool) if editor.stroke is None else editor.stroke
        sweep(touched, editor.points[-1] if editor.points else gesture.place, gesture.place, options.brush_size)
        editor.stroke, editor.points = (touched, [gesture.place]) if gesture.is_down else (None, [])
        draw.rectangle(np.array(rectangles(touched)).reshape(-1, 4), color, fill=True)
        draw.circle(gesture.place, options.brush_size / 2, WHITE, width=1)
    return touched if gesture.is_released else None


def _terrain(work: Workspace, draw: Draw, gesture: Gesture) -> None:
    tile = Tile.LAND if gesture.has_shift else work.options.tile
    if (touched := _touched(work, draw, gesture, rgba(TILE_COLORS[tile], 0.75))) is not None:
        edits.paint(work, touched, tile)


def _heights(work: Workspace, draw: Draw, gesture: Gesture) -> None:
    options = work.options

    def change(levels: Array) -> Array:
        if options.raises:
            return np.asarray(np.clip(levels + (-1 if gesture.has_shift else 1), 0, HIGHEST))
        return np.full_like(levels, 0 if gesture.has_shift else options.level)

    if (touched := _touched(work, draw, gesture, "#00000060" if gesture.has_shift else "#ffffff50")) is not None:
        edits.paint_heights(work, touched, change)


def _building(work: Workspace, draw: Draw, gesture: Gesture) -> None:
    _show(draw, tiles := _tiles(work, gesture), rgba(GATE if work.options.is_gate else BUILDING, 0.75))
    if gesture.is_released:
        edits.build(work, tiles)


def _units(work: Workspace, draw: Draw, gesture: Gesture) -> None:
    (x, y), options, radius = gesture.place, work.options, work.unit_type.radius
    is_editing = edits.is_in_use(work)
    if is_editing and options.count == 1:
        draw.circle(gesture.place, radius, WHITE, min_pixels=3)
        if gesture.is_released:
            edits.place(work, gesture.place)
        return
    side = round(_LOOSE * radius * (math.sqrt(options.count) - 0.6), 1)
    area = gesture.area if gesture.origin else Rect(round(x - side / 2, 1), round(y - side / 2, 1), side, side)
    _show(draw, area, "#ffffff18")
    if gesture.is_released:
        edits.place(work, area) if is_editing else commanding.drop(work, area)


def _building_at(work: Workspace, place: Point) -> str:
    x, y = np.array(place)
    return next((name for name, rect in work.scene.frame.buildings.items() if rect.distance_to(x, y) == 0), "")


def _erase(work: Workspace, draw: Draw, gesture: Gesture) -> None:
    scene, (x, y), rules = work.scene, np.array(gesture.place), edits.document(work).expectations
    areas = [n for n, rule in enumerate(rules) if rule.kind in OF_AN_AREA and rule.rect.distance_to(x, y) == 0]
    if gesture.origin is not None or gesture.unit != NONE:
        is_inside = gesture.area.distance_to(*scene.positions.T) == 0
        is_meant = is_inside if gesture.origin else scene.units["id"] == gesture.unit
        _show(draw, gesture.area, rgba(RED, 0.15), RED)
        draw.circle(scene.positions[is_meant], scene.units["radius"][is_meant], RED, width=3, min_pixels=4)
        if gesture.is_released:
            edits.remove(work, scene.units["id"][is_meant])
    elif name := _building_at(work, gesture.place):
        _show(draw, scene.frame.buildings[name], rgba(RED, 0.4), RED)
        if gesture.is_released:
            edits.edit(work, commands.Demolish(name))
    elif areas:
        _show(draw, rules[areas[-1]].rect, rgba(RED, 0.4), RED)
        if gesture.is_released:
            edits.change_expectation(work, areas[-1])


def _expectation(work: Workspace, draw: Draw, gesture: Gesture) -> None:
    if work.options.expectation in OF_AN_AREA:
        area = gesture.area if gesture.has_shift and gesture.origin else _tiles(work, gesture)
        _show(draw, area, rgba(YELLOW, 0.15), YELLOW)
        if gesture.is_released:
            edits.expect(work, area)


def _finish(work: Workspace, task: commands.Task) -> None:
    edits.order(work, task)
    work.tool = Tool.SELECT


def _move(work: Workspace, draw: Draw, gesture: Gesture) -> None:
    draw.circle(gesture.place, 0.2, WHITE, min_pixels=5)
    if gesture.is_released:
        _finish(work, commands.Move(gesture.place))


def _patrol(work: Workspace, draw: Draw, gesture: Gesture) -> None:
    points = work.options.editor.points
    draw.polyline([*points, gesture.place], WHITE, closed=True)
    draw.circle([*points, gesture.place], 0.15, WHITE, fill=True, min_pixels=4)
    if gesture.is_released and gesture.place not in points[-1:]:
        points.append(gesture.place)


def finish_patrol(work: Workspace) -> None:
    """With one point it is to there and back."""
    points, scene = work.options.editor.points, work.scene
    if len(points) == 1 and len(scene.selected_rows):
        x, y = scene.positions[scene.selected_rows].mean(axis=0).round(2).tolist()
        points.append((x, y))
    _finish(work, commands.Patrol(tuple(points)) if len({*points}) > 1 else commands.Move(points[0]))


def _gather(work: Workspace, draw: Draw, gesture: Gesture) -> None:
    editor, standing, name = work.options.editor, work.scene.frame.buildings, _building_at(work, gesture.place)
    for chosen in {editor.source, name} & standing.keys():
        draw.rectangle(standing[chosen], WHITE, width=3)
    if editor.source in standing:
        draw.arrow(standing[editor.source].centre, gesture.place, WHITE)
    if gesture.is_released and name in ("", editor.source):
        work.tell("Click a building." if not name else "The depot must be another building.")
    elif gesture.is_released and editor.source:
        _finish(work, commands.Gather(editor.source, name))
    elif gesture.is_released:
        editor.source = name


def _attack(work: Workspace, draw: Draw, gesture: Gesture) -> None:
    if (row := work.scene.frame.unit(gesture.unit)) is not None:
        draw.circle((row.x, row.y), row.radius, RED, width=3, min_pixels=5)
    if gesture.is_released and row is None:
        work.tell("Click a unit of the group to attack.")
    elif gesture.is_released:
        _finish(work, commands.Attack(work.timeline.roster[gesture.unit].group))


GESTURES: dict[Tool, Callable[[Workspace, Draw, Gesture], None]] = {
    Tool.WALL: _terrain,
    Tool.HEIGHT: _heights,
    Tool.BUILD: _building,
    Tool.DROP: _units,
    Tool.ERASE: _erase,
    Tool.EXPECT: _expectation,
    Tool.MOVE: _move,
    Tool.PATROL: _patrol,
    Tool.GATHER: _gather,
    Tool.ATTACK: _attack,
}
