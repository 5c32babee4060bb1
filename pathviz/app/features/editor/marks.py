"""The editor's drawings on the map: expectations, routes and heights."""

import numpy as np

from pathviz.analysis.expectations.judge import Verdict
from pathviz.app.features.editor import edits
from pathviz.app.features.editor.state import HEIGHTS_TOOL, HIGHEST_LEVEL, EditorState
from pathviz.app.shell.colors import BAD, GOOD, NOTICE
from pathviz.app.shell.workspace import Workspace
from pathviz.draw.colors import RED, WARM, WHITE, rgba
from pathviz.draw.primitives import Draw
from pathviz.errors import printable
from pathviz.scenario.commands import GiveOrder, Patrol
from pathviz.scenario.scenario import AREA_EXPECTATIONS, DEADLINE_EXPECTATIONS, Expectation
from pathviz.testing.result import Result

_LEGIBLE = 16  # pixels a tile, for a digit on each
_LINE = 15  # pixels from one label to the next
_RING = 1.3  # radii
_MOST_SHADED = 1024**2  # tiles


def verdict_on(work: Workspace, rule: Expectation) -> Verdict | None:
    outcome = work.state(EditorState).outcome
    return next((one for one in outcome.verdicts if one.rule == rule), None) if isinstance(outcome, Result) else None


def verdict_color(verdict: Verdict | None) -> str:
    return NOTICE if verdict is None else GOOD if verdict.holds else BAD


def words_for_rule(rule: Expectation) -> str:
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
    _draw_expectations(work, draw)
    _ring_failed_units(work, draw)
    for command in edits.document(work).commands:
        if isinstance(command.action, GiveOrder) and isinstance(patrol := command.action.task, Patrol):
            draw.polyline(patrol.points, rgba(WHITE, 0.35), width=1, closed=True)


def _draw_expectations(work: Workspace, draw: Draw) -> None:
    rules = [rule for rule in edits.document(work).expectations if rule.kind in AREA_EXPECTATIONS]
    for number, rule in enumerate(rules):
        color = verdict_color(verdict := verdict_on(work, rule))
        if all(other.rect != rule.rect for other in rules[:number]):
            draw.rectangle(rule.rect, rgba(color, 0.12), fill=True)
        draw.rectangle(rule.rect, color, width=2)
        below = sum(other.rect[:2] == rule.rect[:2] for other in rules[:number])
        label = words_for_rule(rule) + ("" if verdict is None else " (holds)" if verdict.holds else " (fails)")
        is_on_right = rule.rect.centre[0] > work.scene.visible.centre[0]  # so that it runs towards the middle
        corner = rule.rect.x + (rule.rect.width if is_on_right else 0), rule.rect.y
        draw.text(corner, label, anchor=(is_on_right, 1), offset=(0, -2 - below * _LINE))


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
