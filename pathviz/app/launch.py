"""Opens the window, from the command line or from Python."""

from pathlib import Path

from pathviz.app.feature_list import load_features, load_uis
from pathviz.app.features.game.feature import ListeningState
from pathviz.app.features.rooms.feature import RoomState
from pathviz.app.features.sweeps.feature import show_sweep
from pathviz.app.features.sweeps.runs import ShownSweep, request_for_sweep
from pathviz.app.shell.branches import preview_branch
from pathviz.app.shell.opening import open_first_file
from pathviz.app.shell.overlay_choices import restore_overlays
from pathviz.app.shell.preferences import config_folder, load_preferences
from pathviz.app.shell.request import OpenedFile, OpenRequest, read_request
from pathviz.app.shell.workspace import Workspace
from pathviz.errors import GraphicsError, error_at
from pathviz.formats.rules import Rules
from pathviz.formats.trace.trace import Trace
from pathviz.multiplayer.rooms.options import RoomOptions
from pathviz.overlays.custom import CustomOverlay, DrawFunction
from pathviz.render.context import has_display, load_gl
from pathviz.reports.pictures import default_overlays
from pathviz.scenario.scenario import Scenario
from pathviz.sources.game.listener import Listener
from pathviz.sources.opening import kind_of
from pathviz.sources.plugins.reloading import WINDOW_PLUGIN
from pathviz.sweeps.journal import journal_at


def show_with(request: OpenRequest, draw: DrawFunction | None = None, plugin: Path | None = None) -> None:
    sweep = None
    if (journal := journal_at(request.path)) is not None:
        with WINDOW_PLUGIN.watching(plugin):
            request = request_for_sweep(request, sweep := ShownSweep.read(journal))
    opened = read_request(request)
    default_overlays(opened.content)  # refuses one that it names wrongly
    if request.record is not None and not isinstance(opened.content, Scenario):
        raise error_at(request.path, None, f"this is a {kind_of(opened.content)}, and only a live run can be recorded")
    if plugin is not None and kind_of(opened.content) == "trace":
        raise error_at(request.path, None, "a trace is played as it is, so it takes no plug-in")
    with WINDOW_PLUGIN.watching(plugin):
        if not has_display():
            raise GraphicsError("there is no display for the window. `pathviz render` draws a picture without one.")
        work = new_workspace(request, opened, draw and CustomOverlay(draw), config_folder())
        if sweep is not None:
            show_sweep(work, sweep, request.sweep_run)
        _run_window(work)


def show_game(listener: Listener, rules: Rules) -> None:
    """Opens the window on an empty run, and shows each run that a game sends to the listener."""
    _run_window(game_workspace(listener, rules, config_folder()))


def show_room(room_options: RoomOptions) -> None:
    """Opens the window on an empty run, and hosts or joins a room."""
    blank = OpenedFile(Trace.blank(Path("room"), ""))
    work = new_workspace(OpenRequest(Path("room")), blank, config=config_folder())
    work.state(RoomState).options = room_options
    _run_window(work)


def new_workspace(
    request: OpenRequest, opened: OpenedFile, custom: CustomOverlay | None = None, config: Path | None = None
) -> Workspace:
    """Returns a workspace with every feature, on a file that has been read. It needs no GL.

    `config` is the folder of the user's settings. With none, no settings are read or written.
    """
    work = Workspace(load_features(), preview_branch(request, opened), custom)
    load_preferences(work, config)
    restore_overlays(work)
    open_first_file(work, request, opened)
    return work


def game_workspace(listener: Listener, rules: Rules, config: Path | None = None) -> Workspace:
    about = f"{listener.link.waiting_notice} To get a logger for it, run: pathviz logger"
    blank = OpenedFile(Trace.blank(listener.link.name, about), rules=rules)
    work = new_workspace(OpenRequest(listener.link.name), blank, config=config)
    state = work.state(ListeningState)
    state.listener, state.rules = listener, rules
    return work


def _run_window(work: Workspace) -> None:
    load_gl()
    from pathviz.app.shell.window import Window  # here, because importing it needs a display

    Window(work, load_uis()).run()
