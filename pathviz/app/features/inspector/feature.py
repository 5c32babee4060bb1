"""The actions that select units."""

import numpy as np

from pathviz.app.features.search.probing import SearchToolState
from pathviz.app.shell.actions import UiAction, tool_action
from pathviz.app.shell.colors import LINK
from pathviz.app.shell.feature import Feature
from pathviz.app.shell.parts import SELECT_TOOL, Dock, Panel
from pathviz.app.shell.workspace import Workspace
from pathviz.draw.primitives import Draw
from pathviz.records import NONE

UNIT = Panel("Unit", Dock.UPPER_RIGHT, is_on_demand=False)


def _clear_selection(work: Workspace) -> None:
    work.viewer.picked_finding = None
    work.select(np.zeros(0, np.int64))
    work.tool, work.state(SearchToolState).variant = SELECT_TOOL, ""


def _ring_pointed_unit(work: Workspace, draw: Draw) -> None:
    if work.pointed is not None and work.pointed.scene.timeline is work.scene.timeline:
        scene, rows = work.scene, work.scene.frame.rows_of(np.array([work.pointed.unit]))
        rows = rows[rows != NONE]
        draw.circle(
            scene.tops(rows), scene.units["radius"][rows] + 5 / scene.pixels_per_tile, LINK, width=2, min_pixels=7
        )


FEATURE = Feature(
    actions=(
        tool_action(SELECT_TOOL, "Select units"),
        UiAction("selection.all", "Select all", lambda work: work.select(work.scene.units["id"].astype(np.int64))),
        UiAction("selection.clear", "Clear selection and probe", _clear_selection),
    ),
    draw_on_map=_ring_pointed_unit,
)
