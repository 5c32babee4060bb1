"""Working the network lab from the window."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from pathviz.app import commanding, comparing, opening
from pathviz.app.editor.history import is_tuning
from pathviz.app.editor.members import by_group
from pathviz.app.editor.tracking import draft_of
from pathviz.app.panel_titles import OF_THE_NETWORK
from pathviz.app.request import Branch
from pathviz.app.workspace import Workspace
from pathviz.errors import InputError, counted, printable
from pathviz.formats.output import Output
from pathviz.formats.recording.recording import Recording
from pathviz.formats.scenario.writer import write_scenario
from pathviz.multiplayer.lab.post_mortem import Desync, desync_of
from pathviz.multiplayer.lab.source import LabSource
from pathviz.multiplayer.lockstep.conditions import Conditions
from pathviz.multiplayer.statistics import NetworkTable
from pathviz.scenario.commands import Spawn
from pathviz.scenario.network.changes import Partition, Tune
from pathviz.scenario.network.section import Deed, Give, Network, ScheduledEvent, highest_in
from pathviz.sources.live import LiveSource
from pathviz.sources.source import recorded_source
from pathviz.timeline.network import Stalled


def network_of(work: Workspace) -> Network | None:
    return None if (recording := work.source.recording) is None else recording.scenario.network


def table_of(work: Workspace) -> NetworkTable | None:
    return work.future.study.network().result


def can_play(work: Workspace) -> bool:
    return (scenario := work.future.scenario) is not None and bool(scenario.spawns)


def play_on(work: Workspace, network: Network) -> None:
    """From the start. What names a peer that it no longer has is left out."""
    if (draft := draft_of(work)) is not None and draft.is_guarded and draft.is_unsaved:
        raise InputError("The network plays the file as it is saved. Save your edits first, with Ctrl+Alt+S.")
    setup = tuple(one for one in network.setup if highest_in(one) <= network.peers)
    events = tuple(one for one in network.events if highest_in(one.what) <= network.peers)
    remote = network.remote and replace(network.remote, client=min(network.remote.client, network.peers))
    opening.restart(work, network=replace(network, setup=setup, events=events, remote=remote))


def switch(work: Workspace) -> None:
    """Puts the scenario on a network, or shows and hides the panels of the one that it has."""
    if network_of(work) is None and can_play(work):
        play_on(work, Network(peers=3))
    elif work.open_panels & {*OF_THE_NETWORK}:
        work.open_panels -= {*OF_THE_NETWORK}
    else:
        work.open_network()


def conditions_now(work: Workspace, network: Network, table: NetworkTable) -> Conditions:
    """At the playhead."""
    recording, conditions = work.source.recording, Conditions(network.peers)
    assert recording is not None
    coming = work.live.coming if isinstance(work.live, LabSource) and work.playhead.is_at_front else []
    tick, clock = work.timeline.tick_at(work.scene.frame.time), table.clock_at(work.scene.frame.time)
    past = [one for one in network.events if one.time <= clock]
    past += [one.happening for one in recording.inputs[:] if one.tick <= tick]
    for deed in (*network.setup, *(one.what for one in sorted(past, key=lambda one: one.time)), *coming):
        if isinstance(deed, Tune | Partition):
            conditions.apply(deed)
    return conditions


def do(work: Workspace, what: str, *deeds: Deed) -> None:
    commanding.do_on_network(work, what, deeds)


def fork_privately(work: Workspace, lab: LabSource, peer: int) -> None:
    work.futures.check_room()
    shown, stopped_at = work.future, lab.match.peers[peer].game.run.sim.time

    def deliver(live: LiveSource) -> None:
        future = replace(shown, source=live, title=f"peer {peer} alone, from {stopped_at:g} s", forked_at=stopped_at)
        work.futures.add(future)
        work.playhead.seek(stopped_at)
        work.futures.show(future, shown if shown in work.futures.all else None)
        work.playhead.run_to(stopped_at)
        work.panel_to_show = "Futures"

    def fork() -> LiveSource:
        return LiveSource.rerun(*lab.match.private_fork(peer))

    work.loader.do(f"Forking peer {peer}'s game", fork, deliver, work.complain, abandon=LiveSource.close)


def save_case(work: Workspace, path: Output) -> None:
    """The scenario, with all that has been done to its network among the events."""
    work.source.flush()
    recording = work.source.recording
    if recording is None or (network := recording.scenario.network) is None:
        return
    parts = [list(_storable(recording, one.happening)) for one in recording.inputs[:]]
    done = [one for part in parts for one in part]
    setup = network.setup + tuple(one.what for one in done if one.time < 0 and isinstance(one.what, Tune))
    events = sorted((*network.events, *(one for one in done if one.what not in setup or one.time >= 0)), key=_time)
    write_scenario(path, replace(recording.scenario, network=replace(network, setup=setup, events=tuple(events))))
    lost = sum(not part for part in parts)
    without = f", without {counted(lost, 'command')} that added units or changed parameters" * bool(lost)
    work.tell(f"Saved {printable(path.name)}{without}.")


def _time(happening: ScheduledEvent) -> float:
    return happening.time


def _storable(recording: Recording, happening: ScheduledEvent) -> Iterator[ScheduledEvent]:
    if not isinstance(give := happening.what, Give):
        yield happening
    elif not (is_tuning(give.command) or isinstance(give.command.action, Spawn)):
        for part in by_group(recording.timeline.roster, give.command):
            yield replace(happening, what=replace(give, command=part))


def update(work: Workspace, seconds: float) -> float:
    """Returns how far the playhead is to move, which is not at all while a stall is being felt."""
    state, lab = work.network, work.live
    if isinstance(lab, LabSource) and lab.has_ended and lab not in state.looked_into:
        state.looked_into.add(lab)
        if lab.match.is_out_of_sync:
            look, deliver = partial(desync_of, lab.match), partial(_show_desync, work, work.future)
            work.loader.do("Finding the desync", look, deliver, work.complain)
    before, state.felt_to = state.felt_to, work.playhead.time
    if not (state.feels_stalls and work.playhead.is_playing):
        state.stall_left = 0
        return seconds
    for frame in work.timeline.between(before, work.playhead.time) if work.playhead.time - before < 1 else ():
        for event in frame.network:
            if isinstance(event, Stalled) and event.peer == state.peer:
                state.stall_left += event.ms / 1000
                work.tell(f"{str(event).capitalize()}.")
    state.stall_left = max(state.stall_left - seconds * min(work.playhead.speed, 64), 0)
    return 0 if state.stall_left else seconds


def _show_desync(work: Workspace, lab: Branch, desync: Desync | None) -> None:
    if desync is None or lab is not work.future:
        return
    sides = [
        replace(lab, source=recorded_source(recording), title=f"peer {peer}", forked_at=None)
        for peer, recording in zip(desync.peers, desync.recordings, strict=True)
    ]
    comparing.show_desync(work, sides, desync.first)
