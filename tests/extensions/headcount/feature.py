"""The logic: a panel's name, some state, an update and an action. It needs no GL."""

from dataclasses import dataclass

from pathviz.app.shell.actions import panel_action
from pathviz.app.shell.feature import Feature
from pathviz.app.shell.parts import Dock, Panel
from pathviz.app.shell.workspace import Workspace

HEADCOUNT = Panel("Headcount", Dock.UPPER_RIGHT)


@dataclass
class HeadcountState:
    most: int = 0


def _update(work: Workspace) -> None:
    state = work.state(HeadcountState)
    state.most = max(state.most, len(work.scene.units))


FEATURE = Feature(actions=(panel_action("headcount.panel", HEADCOUNT),), late_update=_update)
