"""The actions that select units."""

import numpy as np

from pathviz.app.features.search.probing import SearchToolState
from pathviz.app.shell.actions import UiAction, tool_action
from pathviz.app.shell.feature import Feature
from pathviz.app.shell.parts import SELECT_TOOL, Dock, Panel
from pathviz.app.shell.workspace import Workspace

UNIT = Panel("Unit", Dock.UPPER_RIGHT, is_on_demand=False)


def _clear_selection(work: Workspace) -> None:
    work.viewer.picked_finding = None
    work.select(np.zeros(0, np.int64))
    work.tool, work.state(SearchToolState).variant = SELECT_TOOL, ""


FEATURE = Feature(
    actions=(
        tool_action(SELECT_TOOL, "Select units"),
        UiAction("selection.all", "Select all", lambda work: work.select(work.scene.units["id"].astype(np.int64))),
        UiAction("selection.clear", "Clear selection and probe", _clear_selection),
    )
)
