"""The two halves of a feature: its logic (`Feature`) and its panels and dialogs (`FeatureUi`)."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pathviz.app.shell.actions import UiAction
from pathviz.app.shell.parts import Banner, Dialog, Gesture, Panel, TimelineMark, Tool
from pathviz.app.shell.request import OpenRequest
from pathviz.app.shell.workspace import Workspace
from pathviz.draw.primitives import Draw
from pathviz.render.picture import RendererPool

Callback = Callable[[Workspace], None]
ToolHandler = Callable[[Workspace, Draw, Gesture], None]


def _nothing(*_: object) -> None:
    pass


@dataclass(frozen=True)
class Feature:
    """A feature's actions, tools and hooks. All are optional. Its state is a class, kept by `Workspace.state`."""

    actions: Sequence[UiAction] = ()
    tools: Mapping[Tool, ToolHandler] = field(default_factory=dict)

    # Each frame, in this order:
    receive: Callback = _nothing  # may change which branch is shown, so it comes before all that depends on that
    update: Callback = _nothing  # before the playhead moves
    late_update: Callback = _nothing  # after `Workspace.scene` has been made for this frame

    # What it adds to the picture:
    draw_on_map: Callable[[Workspace, Draw], None] = _nothing
    banners: Callable[[Workspace], Iterable[Banner]] = lambda work: ()
    hint: Callable[[Workspace], str] = lambda work: ""  # under the map, in place of the tool's
    timeline_marks: Callable[[Workspace], Iterable[TimelineMark]] = lambda work: ()
    is_busy: Callable[[Workspace], bool] = lambda work: False  # True keeps the window drawing at full rate

    # Events:
    open_file: Callable[[Workspace, Path], bool] = lambda work, path: False  # True if it opened the file itself
    on_open: Callable[[Workspace, OpenRequest, bool], None] = _nothing  # a run is shown; the flag is False on a restart
    on_select: Callback = _nothing
    on_quit: Callback = _nothing  # it may refuse, by clearing `Workspace.wants_to_quit`
    on_close: Callback = _nothing


@dataclass(frozen=True)
class FeatureUi:
    """The parts of a feature that use imgui or GL."""

    panels: Mapping[Panel, Callback] = field(default_factory=dict)
    dialogs: Mapping[Dialog, Callable[[Workspace], bool]] = field(default_factory=dict)  # each returns True to close
    bars: Callback = _nothing  # along the window's edges
    tooltips: Callback = _nothing  # after all the panels
    hidden_panels: Callable[[Workspace], Iterable[Panel]] = lambda work: ()
    render: Callable[[Workspace, RendererPool], None] = _nothing  # off screen, after the map is drawn
