"""Takes each run from the listener, and shows it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from time import strftime

from pathviz.app.shell.branches import Branch
from pathviz.app.shell.feature import Feature
from pathviz.app.shell.opening import show_received_run
from pathviz.app.shell.request import OpenedFile
from pathviz.app.shell.workspace import Workspace
from pathviz.formats.rules import Rules
from pathviz.sources.game.listener import Listener
from pathviz.sources.opening import Settings
from pathviz.sources.source import Source, overlays_of

_STREAM = "game"


@dataclass
class ListeningState:
    listener: Listener | None = None
    rules: Rules = field(default_factory=Rules)


def _new_runs(listener: Listener, rules: Rules) -> Iterator[Branch]:
    while listener.arrivals:
        source = listener.arrivals.popleft()
        source.overlays = overlays_of(source.trace)
        opened = OpenedFile(source.trace, rules=rules)
        yield Branch(source, listener.link.name, Settings(), opened, title=f"the run of {strftime('%H:%M:%S')}")


def _receive(work: Workspace) -> None:
    state = work.state(ListeningState)
    if (listener := state.listener) is None:
        return
    if (branch := next(_new_runs(listener, state.rules), None)) is not None:
        is_same_game = work.branch.stream == _STREAM and work.source.bounds == branch.source.bounds
        show_received_run(work, branch, _STREAM, is_new_file=not is_same_game)
    if listener.refusals:
        work.notify(listener.refusals.popleft())
    if work.branch.stream == _STREAM and work.source.trace is not None:
        work.source.about = f"{work.source.trace.about} {_status(work.source, listener)}".strip()


def _status(source: Source, listener: Listener) -> str:
    if not source.is_over:
        return "Live. Pausing, stepping, orders and sliders go to the game." if source.controls else "Live."
    return "This run has ended." if listener.is_connected else f"This run has ended. {listener.link.waiting_notice}"


def _close(work: Workspace) -> None:
    state = work.state(ListeningState)
    if state.listener is not None:
        state.listener.close()
        work.branches.retired += _new_runs(state.listener, state.rules)


FEATURE = Feature(receive=_receive, on_close=_close)
