"""The action that opens the Events panel."""

from pathviz.app.features.events.log import EventsState
from pathviz.app.shell.actions import panel_action
from pathviz.app.shell.feature import Feature
from pathviz.app.shell.parts import Dock, Panel
from pathviz.app.shell.request import OpenRequest
from pathviz.app.shell.workspace import Workspace

EVENTS = Panel("Events", Dock.UNDER_THE_MAP, is_beside=True)


def _on_open(work: Workspace, request: OpenRequest, is_new_file: bool) -> None:
    if is_new_file:
        work.reset_state(EventsState)


def _update(work: Workspace) -> None:
    """The panel sets this again in each frame that shows it. So a hidden panel does not keep the window busy."""
    work.state(EventsState).is_waiting = False


FEATURE = Feature(
    actions=(panel_action("events.panel", EVENTS, "Log of events"),),
    update=_update,
    is_busy=lambda work: work.state(EventsState).is_waiting,
    on_open=_on_open,
)
