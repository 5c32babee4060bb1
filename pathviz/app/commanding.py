"""Giving commands. One that is given anywhere but at the front of a live run forks it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import count

from pathviz.app.listening import send_order
from pathviz.app.workspace import Workspace
from pathviz.errors import InputError
from pathviz.formats.recording.recording import Recording
from pathviz.multiplayer.lab.source import LabSource, given_by
from pathviz.multiplayer.rooms.orders import Do
from pathviz.multiplayer.rooms.source import RoomSource
from pathviz.scenario import commands
from pathviz.scenario.commands import Action, words_for
from pathviz.scenario.network.section import Deed
from pathviz.scenario.parameters import objection_to
from pathviz.sources.live import LiveSource, NoChangeError
from pathviz.sources.rewinding import OtherEngineError
from pathviz.world.ground import Rect


def can_command(work: Workspace) -> bool:
    return work.source.recording is not None


def command(work: Workspace, *actions: Action) -> None:
    if not actions:
        return
    if work.game is not None:
        is_sent = [send_order(work.game, work.timeline, action) for action in actions]
        work.tell("The order was sent to the game." if all(is_sent) else "A game takes only orders to move.")
    elif not can_command(work):
        work.tell("Wait for the kernels." if work.loader.jobs else "A trace can be played, but takes no commands.")
    elif objection := _objection_to(work, actions):
        work.tell(f"Refused: {objection}.")
    elif isinstance(work.source, RoomSource) and work.source.is_shared:
        work.source.give(Do.of(actions))
    elif (recording := work.source.recording) is not None and (network := recording.scenario.network) is not None:
        peer = work.network.peer_among(network.peers)
        lab = work.live if isinstance(work.live, LabSource) and work.playhead.is_at_front else None
        if lab is not None and not lab.has_ended and not lab.match.peers[peer].is_running:
            work.tell(f"Peer {peer} is out of the game. Click another's number in the matrix, to play as that one.")
            return
        work.tell(f"Peer {peer} sends it, and it runs two turns later.")
        do_on_network(work, words_for(actions[0]), given_by(peer, actions))
    elif work.fork_commands is not None:
        work.fork_commands += actions
    elif work.live is not None and work.playhead.is_at_front:
        work.live.submit(*actions)
    else:
        _fork(work, words_for(actions[0]), list(actions), partial(LiveSource.branch, actions=actions))


def do_on_network(work: Workspace, what: str, deeds: Sequence[Deed]) -> None:
    lab = work.live if isinstance(work.live, LabSource) and work.playhead.is_at_front else None
    if work.fork_commands is not None:
        work.tell("Wait for the fork.")
    elif lab is None:
        _fork(work, what, [], partial(LabSource.fork, deeds=deeds))
    elif lab.has_ended:
        work.tell("The game has ended. Go back in time to change it, or press R.")
    else:
        lab.do(*deeds)


def _objection_to(work: Workspace, actions: tuple[Action, ...]) -> str:
    values = dict(pair for action in actions if isinstance(action, commands.SetParameters) for pair in action.values)
    return "" if (terrain := work.scene.frame.terrain) is None else objection_to(values, terrain)


def _fork(work: Workspace, what: str, actions: list[Action], begin: Callable[[Recording, float], LiveSource]) -> None:
    """Any that are added to `actions` meanwhile are given to the branch."""
    work.futures.check_room()
    parent, was_playing = work.future, work.playhead.is_playing and not work.playhead.is_backwards
    work.playhead.pause()
    time, recording, first = work.playhead.time, parent.source.recording, actions[:]

    def branch() -> LiveSource:
        assert recording is not None
        work.loader.wait_for_kernels()
        parent.source.flush()
        return begin(recording, time)

    def deliver(live: LiveSource) -> None:
        work.fork_commands = None
        live.name, live.saved_bookmarks = (
            parent.source.name,
            tuple(b for b in parent.source.bookmarks if b.time <= time),
        )
        live.set_bookmarks(live.saved_bookmarks)
        future = replace(parent, source=live, title=f"{parent.letter} until {time:g} s, then {what}", forked_at=time)
        work.futures.add(future)
        work.playhead.seek(time)
        work.futures.show(future, parent if parent in work.futures.all else None)
        live.submit(*actions[len(first) :])
        if was_playing:
            work.playhead.play()
        work.panel_to_show = "Futures"
        work.tell(f"The run forked at {time:g} s. {future.letter} has the change, and {parent.letter} is kept.")

    def fail(error: InputError) -> None:
        work.fork_commands, work.group_to_select = None, ""
        if isinstance(error, OtherEngineError):
            work.dialog = "other engine"
        elif isinstance(error, NoChangeError):
            work.tell(str(error))
        else:
            work.complain(error)

    work.fork_commands = actions
    work.loader.do(f"Going back to {time:g} s", branch, deliver, fail, abandon=LiveSource.close)


def order(work: Workspace, task: commands.Task) -> None:
    if len(work.viewer.selected):
        command(work, commands.GiveOrder(tuple(work.viewer.selected.tolist()), task))
    else:
        work.tell("Select some units first: click one, or drag a box.")


def drop(work: Workspace, area: Rect) -> None:
    taken, options = (
        {info.group for future in work.futures.all for info in future.source.timeline.roster[:]},
        work.options,
    )
    name = next(name for n in count(1) if (name := f"dropped {n}") not in {*taken, work.group_to_select})
    work.group_to_select = name
    command(work, commands.Spawn(name, work.unit_type, options.count, (), area, options.player, options.player))
