"""Opens the Score panel, and works out the blame that it lists."""

import math
from typing import NamedTuple

from pathviz.analysis.delay.blame import MOST_ROWS, BlameRow, BlameTables, blame_of
from pathviz.app.features.score.scoring import ScoreSoFar, score_job
from pathviz.app.features.score.spots import DelaySpot, draw_spot, forget_spot, go_to_spot, marked_spot
from pathviz.app.shell.actions import panel_action
from pathviz.app.shell.feature import Feature
from pathviz.app.shell.parts import Dock, Panel
from pathviz.app.shell.workspace import Workspace
from pathviz.draw.primitives import Draw
from pathviz.overlays.chokepoints import draw_lines
from pathviz.records import NONE
from pathviz.sources.jobs import LatestAnswer

SCORE = Panel("Score", Dock.UNDER_THE_MAP)


class BlameOfRange(NamedTuple):
    blame: BlameTables
    start: float
    end: float


def blame_in(work: Workspace, scored: ScoreSoFar) -> BlameOfRange | None:
    """Returns the blame for the range, or for the whole run. The last one is returned until the next is ready."""
    timeline, (start, end) = work.timeline, work.range or (-math.inf, math.inf)

    def measure(_: object) -> BlameOfRange:
        blame = blame_of(timeline, scored.score.account, start, end)
        return BlameOfRange(blame, max(start, timeline.start), max(min(end, scored.end), start))

    worker: LatestAnswer[BlameOfRange] = work.analysis.latest_answer("blame")
    if not worker.is_busy:
        worker.ask(work.jobs, (scored, start, end), measure)
    return worker.answered[1] if worker.answered else None


def go_to_row(work: Workspace, row: BlameRow, is_blamed: bool) -> None:
    """Goes to the longest delay of a row, and selects the row's unit: the one to blame, or else the one delayed."""
    blamed = row.unit if is_blamed else NONE
    go_to_spot(work, DelaySpot(row.name, row.cause, row.time, row.at, row.height, blamed), row.unit)


def _draw(work: Workspace, draw: Draw) -> None:
    """Draws the marked spot. While that or the panel may name a chokepoint, the costly ones get their names."""
    is_named = SCORE in work.open_panels or marked_spot(work) is not None
    if is_named and "chokepoints" not in work.viewer.overlays and (scored := score_job(work).result):
        draw_lines(draw, work.scene, [flow.line for flow in scored.score.flows[:MOST_ROWS]])
    draw_spot(work, draw)


FEATURE = Feature(
    actions=(panel_action("score.panel", SCORE, "Score and blame"),),
    draw_on_map=_draw,
    on_open=lambda work, request, is_new_file: forget_spot(work),
    on_select=forget_spot,
)
