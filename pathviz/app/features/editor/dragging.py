"""The Select tool while the editor is open: a click selects a thing, and a drag moves or resizes it.

A press on nothing, or a click on a unit, is left to the window, which selects units with it.
"""

from typing import NamedTuple

import numpy as np

from pathviz.app.features.editor import changes, edits
from pathviz.app.features.editor.members import members_of
from pathviz.app.features.editor.picking import contents_of, pick, selected_thing, selection
from pathviz.app.features.editor.state import EditorState
from pathviz.app.features.editor.things import ScenarioThings, Section, Thing, ThingPlace, bounds_of
from pathviz.app.shell.parts import Gesture
from pathviz.app.shell.workspace import Workspace
from pathviz.draw.colors import INK, WHITE, rgba
from pathviz.draw.primitives import Draw
from pathviz.records import NONE, Floats, Mask
from pathviz.world.ground import Point, Rect

_REACH = 7  # pixels from a handle, a goal or an edge, within which the mouse takes it
_HANDLE = 9  # pixels across. Handles are square, so that none is taken for a waypoint
_SIDES = np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y])
_THINNEST = 0.1  # tiles, of a rectangle that does not snap


class Grip(NamedTuple):
    """A part of a thing that the mouse is on. With no sides and no points, it is the whole thing."""

    thing: Thing
    sides: tuple[int, int] = (0, 0)  # the edges that it moves: -1 is the left or the top, and 1 the other
    points: tuple[int, ...] = ()  # the numbers of the points that it moves
    unit: int = NONE  # it is held by this unit
    can_drag: bool = True  # False inside an area that is not selected, where a drag selects units


def select_or_drag(work: Workspace, draw: Draw, gesture: Gesture) -> None:
    if not (work.state(EditorState).is_open and edits.can_edit(work)):
        return
    if (grip := _grip_at(work, gesture.origin or gesture.place)) is None:
        return
    footprint = contents_of(work).footprint(grip.thing)
    if gesture.origin is None:
        if grip.unit == NONE:
            work.is_mouse_taken = True
            draw_footprint(draw, footprint, 0.6)
            if gesture.is_released:
                pick(work, grip.thing)
    elif grip.can_drag:
        work.is_mouse_taken = True
        grip = _with_held_units(work, grip) if grip.unit != NONE and footprint.points else grip
        dragged = _dragged(footprint, grip, gesture, work.source.bounds)
        _preview(work, draw, dragged, grip, gesture.place)
        if gesture.is_released:
            if grip.unit != NONE and footprint.points:
                work.select(work.viewer.selected if grip.unit in work.viewer.selected else np.array([grip.unit]))
            elif selected_thing(work) != grip.thing:
                pick(work, grip.thing)
            if dragged != footprint:
                changes.put(work, grip.thing, dragged, "resizing" if any(grip.sides) else "moving")


def draw_footprint(draw: Draw, footprint: ThingPlace, alpha: float = 1) -> None:
    if footprint.rect is not None:
        draw.rectangle(footprint.rect, rgba(WHITE, alpha), width=2)
    elif footprint.points:
        draw.polyline(footprint.points, rgba(WHITE, alpha), closed=True)
        draw.circle(footprint.points, 0, rgba(WHITE, alpha), width=2, min_pixels=_REACH + 2)


def draw_handles(work: Workspace, draw: Draw, footprint: ThingPlace) -> None:
    pixel = 1 / work.scene.pixels_per_tile
    places = _handles(footprint, _REACH * pixel)[1]
    squares = np.column_stack([places - _HANDLE * pixel / 2, np.full_like(places, _HANDLE * pixel)])
    draw.rectangle(squares, WHITE, fill=True)
    draw.rectangle(squares, INK, width=1)


def _handles(footprint: ThingPlace, reach: float) -> tuple[Floats, Floats]:
    """Returns the sides that each handle moves, and its place. A small rectangle has its handles further out."""
    if footprint.rect is None or not footprint.is_resizable:
        return np.zeros((0, 2)), np.zeros((0, 2))
    half = np.maximum(np.divide(footprint.rect[2:], 2), 1.5 * reach)
    return _SIDES, footprint.rect.centre + _SIDES * half


def _nearest(points: Floats, place: Point, reach: float) -> int | None:
    distances = np.hypot(*(points - place).T)
    return int(distances.argmin()) if len(points) and distances.min() <= reach else None


def _inside(rects: Floats, place: Point, margin: float = 0) -> Mask:
    return np.asarray(((rects[:, :2] - margin <= place) & (place <= rects[:, :2] + rects[:, 2:] + margin)).all(axis=1))


def _grip_at(work: Workspace, place: Point) -> Grip | None:
    """Returns what is under the mouse. The selected thing's handles come first, then units, and areas last."""
    contents, chosen, reach = contents_of(work), selected_thing(work), _REACH / work.scene.pixels_per_tile
    footprint = ThingPlace() if chosen is None else contents.footprint(chosen)
    sides, handles = _handles(footprint, reach)
    if chosen and (number := _nearest(handles, place, reach)) is not None:
        return Grip(chosen, (int(sides[number, 0]), int(sides[number, 1])))
    goals = np.array(footprint.points if footprint.rect is None else (), float).reshape(-1, 2)
    if chosen and (number := _nearest(goals, place, 1.5 * reach)) is not None:
        return Grip(chosen, points=(number,))
    if (unit := work.viewer.unit_at(work.scene, *work.viewer.camera.to_screen(place)[0, :2])) != NONE:
        group = Thing(Section.GROUPS, work.timeline.roster[unit].group)
        return Grip(group, unit=unit, can_drag=edits.is_at_start(work)) if group in contents else None
    if (number := _nearest(contents.goals[1], place, reach)) is not None:
        entry, point = contents.goals[0][number]
        return Grip(entry, points=(point,))
    grip = _building_or_area_at(work, contents, place, reach)
    is_in_chosen = footprint.rect is not None and _inside(np.array([footprint.rect]), place)[0]
    is_chosen_first = grip is None or not grip.can_drag or (chosen and contents.building(chosen))
    return Grip(chosen) if chosen and is_in_chosen and is_chosen_first else grip


def _building_or_area_at(work: Workspace, contents: ScenarioThings, place: Point, reach: float) -> Grip | None:
    things, rects = contents.buildings
    for number in np.flatnonzero(_inside(rects, place)).tolist():
        building = contents.building(things[number])
        if building and work.scene.frame.buildings.get(building.name) == building.rect:
            return Grip(things[number])
    things = [*contents.expected_areas[0], *contents.group_areas[0]]
    rects = np.concatenate([contents.expected_areas[1], contents.group_areas[1]])
    near = np.flatnonzero(_inside(rects, place, reach / 2))
    if not len(near):
        return None
    is_on_edge = ~_inside(rects[near], place, -reach / 2)
    first = np.lexsort([rects[near, 2] * rects[near, 3], ~is_on_edge])[0]
    return Grip(things[near[first]], can_drag=bool(is_on_edge[first]))


def _with_held_units(work: Workspace, grip: Grip) -> Grip:
    """Returns the grip on a unit that has a fixed place. A selected unit takes the other selected ones along."""
    is_selected = grip.unit in work.viewer.selected
    members = (selection(work) if is_selected else members_of(work.timeline.roster, [grip.unit]))[grip.thing.key]
    count = len(contents_of(work).footprint(grip.thing).points)
    return grip._replace(points=tuple(number for number in members or range(count) if number < count))


def _dragged(old: ThingPlace, grip: Grip, gesture: Gesture, bounds: Rect) -> ThingPlace:
    """Returns the place that a drag gives. Rectangles snap to tiles unless Shift is held, and stay on the map."""
    assert gesture.origin is not None
    delta, points = np.subtract(gesture.place, gesture.origin), np.array(old.points, float).reshape(-1, 2)
    if grip.points:
        moving = list(grip.points)
        points[moving] += np.clip(delta, -points[moving].min(axis=0), bounds[2:] - points[moving].max(axis=0))
        points[moving] = points[moving].round(2 if gesture.has_shift else 1)
        return old._replace(points=_as_points(points))
    assert old.rect is not None
    snaps = old.is_whole_tiles or not gesture.has_shift
    low, high = np.array(old.rect[:2], float), np.add(old.rect[:2], old.rect[2:], dtype=float)
    if any(grip.sides):
        decimals, least = (0, 1) if snaps and not old.points else (2, _THINNEST)
        new_low = np.maximum(np.minimum((low + delta).round(decimals), high - least), 0)
        new_high = np.minimum(np.maximum((high + delta).round(decimals), low + least), bounds[2:])
        low, high = np.where(np.less(grip.sides, 0), new_low, low), np.where(np.greater(grip.sides, 0), new_high, high)
    else:
        room = np.maximum(low, 0), np.maximum(bounds[2:] - high, 0)
        delta = (
            np.clip(delta.round(), -np.floor(room[0]), np.floor(room[1]))
            if snaps
            else np.clip(delta, -room[0], room[1])
        )
        low, high = low + delta, high + delta
    if np.allclose([*low, *(high - low)], old.rect):
        return old
    if old.points:  # a formation keeps its margin, and its units their shares of the rest
        inner = bounds_of(old.points)
        margin, size = inner.x - old.rect.x, np.array(inner[2:])
        scale = np.divide(np.maximum(high - low - 2 * margin, 0), size, out=np.ones(2), where=size > 0)
        points = (low + margin + (points - inner[:2]) * scale).round(2)
    return old._replace(rect=Rect(*low.round(2).tolist(), *(high - low).round(2).tolist()), points=_as_points(points))


def _as_points(points: Floats) -> tuple[Point, ...]:
    return tuple((x, y) for x, y in points.tolist())


def _preview(work: Workspace, draw: Draw, dragged: ThingPlace, grip: Grip, cursor: Point) -> None:
    if grip.thing.section is Section.GROUPS and dragged.points:
        draw.circle(dragged.points, contents_of(work)[grip.thing].action.type.radius, WHITE, min_pixels=3)
    if dragged.rect is None or not grip.points:
        draw_footprint(draw, dragged)
    if dragged.rect is not None and not grip.points:
        draw.rectangle(dragged.rect, rgba(WHITE, 0.2), fill=True)
        x, y, width, height = dragged.rect
        words = f"{width:g} × {height:g}" if any(grip.sides) else f"{x:g}, {y:g}"
        draw.text(cursor, words, anchor=(0, 1), offset=(14, -8))
