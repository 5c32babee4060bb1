"""The editor's drawings on the map: expectations, routes and heights."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pathviz.app.features.editor import edits
from pathviz.app.features.editor.dragging import draw_footprint, draw_handles
from pathviz.app.features.editor.outcomes import verdict_color, verdict_on
from pathviz.app.features.editor.picking import contents_of, selected_thing
from pathviz.app.features.editor.state import HEIGHTS_TOOL, HIGHEST_LEVEL, EditorState
from pathviz.app.features.editor.things import ScenarioThings, Section, Thing
from pathviz.app.shell.colors import BAD
from pathviz.app.shell.parts import SELECT_TOOL
from pathviz.app.shell.workspace import Workspace
from pathviz.draw import labels
from pathviz.draw.colors import RED, WARM, WHITE, rgba
from pathviz.draw.primitives import Draw
from pathviz.errors import printable
from pathviz.records import Array
from pathviz.scenario.scenario import DEADLINE_EXPECTATIONS, Expectation
from pathviz.testing.result import Result

_LEGIBLE = 16  # pixels a tile, for a digit on each
_LABEL_GAP = 6  # pixels, which leave room for a handle
_RING = 1.3  # radii
_MOST_LABELLED = 12  # expectations
_FIRST_LABEL_KEY = 1 << 40  # apart from the keys of other notes
_FAINT = rgba(WHITE, 0.35)
_MOST_SHADED = 1024**2  # tiles


def words_for_rule(rule: Expectation) -> str:
    if rule.name:
        return printable(rule.name[:60])
    what = f"no {rule.finding}" if rule.finding else rule.kind.replace("_", " ")
    if rule.target:
        what += f" {printable(rule.target[:24])}"
    if rule.kind in DEADLINE_EXPECTATIONS:
        what += f" by {rule.limit:g} s"
    elif rule.kind not in ("avoid", "no_finding"):
        what += f" {rule.limit:g}{' s' if rule.kind == 'late_at_most' else ''}"
    return f"{printable(rule.group[:24]) or 'all'}: {what}"


def draw_marks(work: Workspace, draw: Draw) -> None:
    if not work.playhead.is_playing and edits.can_edit(work):
        _cross_out_removed_units(work, draw)
    if not (work.state(EditorState).is_open and edits.can_edit(work)):
        return
    if work.tool is HEIGHTS_TOOL and not work.scene.is_3d:
        _draw_heights(work, draw)
    contents = contents_of(work)
    draw.rectangle(contents.group_areas[1], _FAINT, width=1)
    draw.line(contents.patrol_legs[:, 0], contents.patrol_legs[:, 1], _FAINT, width=1)
    draw.circle(contents.goals[1], 0, WHITE, width=1.5, min_pixels=6)
    draw.circle(contents.goals[1], 0, WHITE, fill=True, min_pixels=2)
    _draw_expectations(work, draw)
    _ring_failed_units(work, draw)
    if (thing := selected_thing(work)) is not None:
        _draw_selected(work, draw, thing)


def _draw_selected(work: Workspace, draw: Draw, thing: Thing) -> None:
    contents = contents_of(work)
    footprint = contents.footprint(thing)
    draw_footprint(draw, footprint)
    if work.tool is SELECT_TOOL:
        draw_handles(work, draw, footprint)
    if thing.section is Section.GROUPS and (leave := contents[thing].action.leave) is not None:
        draw.rectangle(leave, _FAINT, width=1)
        labels.add(draw, labels.NOTE, leave.centre, "they leave here")
    if thing.section is Section.GROUPS and footprint.points and not edits.is_at_start(work):
        draw.circle(footprint.points, contents[thing].action.type.radius, _FAINT, min_pixels=3)


class _ExpectationMarks(NamedTuple):
    """The arrays that draw the expectations' rectangles. All but the first two have a row for each."""

    contents: ScenarioThings
    outcome: object
    colors: Array
    is_filled: Array  # False if an earlier one has the same rectangle
    texts: Array


@dataclass
class _MarksCache:
    expectations: _ExpectationMarks | None = None


def _expectation_marks(work: Workspace) -> _ExpectationMarks:
    contents, outcome, cache = contents_of(work), work.state(EditorState).outcome, work.state(_MarksCache)
    if (marks := cache.expectations) is None or marks.contents is not contents or marks.outcome is not outcome:
        things, rects = contents.expected_areas
        verdicts = [verdict_on(work, contents[thing]) for thing in things]
        colors = np.array([rgba(verdict_color(verdict))[0] for verdict in verdicts]).reshape(-1, 4)
        is_filled = np.isin(np.arange(len(rects)), np.unique(rects, axis=0, return_index=True)[1])
        endings = ("" if one is None else " (holds)" if one.holds else " (fails)" for one in verdicts)
        texts = [words_for_rule(contents[thing]) + ending for thing, ending in zip(things, endings, strict=True)]
        marks = cache.expectations = _ExpectationMarks(contents, outcome, colors, is_filled, np.array(texts, str))
    return marks


def _draw_expectations(work: Workspace, draw: Draw) -> None:
    contents, _, colors, is_filled, texts = _expectation_marks(work)
    rects = contents.expected_areas[1]
    draw.rectangle(rects[is_filled], colors[is_filled] * (1, 1, 1, 0.12), fill=True)
    draw.rectangle(rects, colors, width=2)
    tops = rects[:, :2] + rects[:, 2:] * (0.5, 0)
    shown = np.flatnonzero(work.scene.visible.distance_to(*tops.T) == 0)[:_MOST_LABELLED]
    labels.add(draw, labels.NOTE, tops[shown], texts[shown], gap=_LABEL_GAP, keys=shown + _FIRST_LABEL_KEY)


def _ring_failed_units(work: Workspace, draw: Draw) -> None:
    """Draws a ring round each unit that fails an expectation when the scenario is run to its end."""
    if isinstance(outcome := work.state(EditorState).outcome, Result):
        scene = work.scene
        has_failed = np.isin(scene.units["id"], [unit for verdict in outcome.verdicts for unit in verdict.units])
        draw.circle(scene.positions[has_failed], _RING * scene.units["radius"][has_failed], BAD, width=2, min_pixels=5)


def _draw_heights(work: Workspace, draw: Draw) -> None:
    terrain, view = work.scene.frame.terrain, work.scene.visible
    if terrain is None or terrain.levels is None:
        return
    left, top = max(int(view.x), 0), max(int(view.y), 0)
    levels = terrain.levels[top : max(int(view.y + view.height) + 1, 0), left : max(int(view.x + view.width) + 1, 0)]
    if levels.size <= _MOST_SHADED:
        shown = np.where(levels > 0, levels, np.nan)
        draw.grid(shown, (left, top, *levels.shape[::-1]), WARM, low=1, high=HIGHEST_LEVEL, alpha=0.3, on_top=False)
    if work.scene.pixels_per_tile >= _LEGIBLE:
        y, x = np.nonzero(levels)
        draw.text(np.column_stack([x + left, y + top]) + 0.5, levels[y, x], size=11)


def _cross_out_removed_units(work: Workspace, draw: Draw) -> None:
    """Draws a cross on each removed unit, which stays on the map for one more frame."""
    scene = work.scene
    is_leaving = scene.units["is_leaving"] != 0
    places, radii = scene.positions[is_leaving], scene.units["radius"][is_leaving, None]
    for slant in ((1, 1), (1, -1)):
        draw.line(places - radii * slant, places + radii * slant, RED, width=2)
