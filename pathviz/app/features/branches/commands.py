"""Gives commands to the run that is shown. A command anywhere but at the front of a live run forks it."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from pathviz.app.features.network.state import NetworkState
from pathviz.app.shell.parts import Dialog, Dock, Panel
from pathviz.app.shell.workspace import Workspace
from pathviz.errors import InputError
from pathviz.formats.recording.recording import Recording
from pathviz.multiplayer.lab.source import fork_with
from pathviz.scenario import commands
from pathviz.scenario.commands import Action, describe_action
from pathviz.scenario.parameters import objection_to
from pathviz.sources.controllable import CommandSender
from pathviz.sources.live import LiveSource, NoChangeError
from pathviz.sources.rewinding import OtherEngineError

OTHER_ENGINE_DIALOG = Dialog("This recording cannot be continued", size=(520, 0))
FUTURES = Panel("Futures", Dock.LEFT)
STILL_FORKING = "The run is still being forked. Try again in a moment."


def can_command(work: Workspace) -> bool:
    """True if the run is of our engine, and so takes every kind of command."""
    return work.source.recording is not None


def give_commands(work: Workspace, *actions: Action, height: float = math.nan) -> None:
    """Gives commands. On a navmesh, `height` is that of the floor that the user pointed at."""
    if not actions:
        return
    controls, network, pending = work.source.controls, work.source.network, work.branches.fork_commands
    if controls is None:
        work.notify(
            "The engine is still compiling." if work.jobs.awaited else "A trace can be played, but takes no commands."
        )
    elif objection := _objection_to(work, actions):
        work.notify(f"Refused: {objection}.")
    elif pending is not None and network is not None:
        work.notify(STILL_FORKING)
    elif pending is not None:
        pending += actions
    else:
        peer = work.state(NetworkState).peer_among(network.peers) if network else 1
        sender = CommandSender(work.playhead.time, work.playhead.is_at_front, peer, height)
        reply = controls.give(actions, sender)
        work.notify(reply.notice)
        if reply.needs_fork:
            start = partial(fork_with, actions=actions, peer=peer)
            fork(work, describe_action(actions[0]), [] if network else list(actions), start)


def _objection_to(work: Workspace, actions: tuple[Action, ...]) -> str:
    values = dict(pair for action in actions if isinstance(action, commands.SetParameters) for pair in action.values)
    terrain = work.scene.frame.terrain
    return "" if terrain is None or not can_command(work) else objection_to(values, terrain)


def fork(work: Workspace, what: str, actions: list[Action], begin: Callable[[Recording, float], LiveSource]) -> None:
    """Starts a branch at the playhead, in a job. Commands added to `actions` meanwhile are given to that branch."""
    work.branches.check_limit()
    parent, was_playing = work.branch, work.playhead.is_playing and not work.playhead.is_backwards
    work.playhead.pause()
    time, recording, first = work.playhead.time, parent.source.recording, actions[:]

    def start() -> LiveSource:
        assert recording is not None
        work.kernels.wait()
        parent.source.flush()
        return begin(recording, time)

    def deliver(live: LiveSource) -> None:
        work.branches.fork_commands = None
        live.name = parent.source.name
        live.saved_bookmarks = tuple(mark for mark in parent.source.bookmarks if mark.time <= time)
        live.set_bookmarks(live.saved_bookmarks)
        branch = replace(parent, source=live, title=f"{parent.letter} until {time:g} s, then {what}", forked_at=time)
        work.branches.add(branch)
        work.playhead.seek(time)
        work.branches.show(branch, parent if parent in work.branches.all else None)
        live.submit(*actions[len(first) :])
        if was_playing:
            work.playhead.play()
        work.show_panel(FUTURES)
        work.notify(f"The run forked at {time:g} s. {branch.letter} has the change, and {parent.letter} is kept.")

    def fail(error: InputError) -> None:
        work.branches.fork_commands = None
        if isinstance(error, OtherEngineError):
            work.open_dialog(OTHER_ENGINE_DIALOG)
        elif isinstance(error, NoChangeError):
            work.notify(str(error))
        else:
            work.show_error(error)

    work.branches.fork_commands = actions
    work.jobs.start(f"Going back to {time:g} s", start, deliver, fail, discard=LiveSource.close)
