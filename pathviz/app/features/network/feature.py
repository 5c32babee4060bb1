"""Runs a scenario on a simulated network, changes that network, and shows a desync."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from pathviz.analysis.diff.divergence import Divergence
from pathviz.app.features.branches.commands import FUTURES, STILL_FORKING, fork
from pathviz.app.features.branches.feature import show_desync
from pathviz.app.features.editor.history import is_tuning
from pathviz.app.features.editor.members import by_group
from pathviz.app.features.editor.tracking import draft_of
from pathviz.app.features.network.state import NetworkState
from pathviz.app.shell.actions import UiAction
from pathviz.app.shell.feature import Feature
from pathviz.app.shell.files import ask_where_to_save
from pathviz.app.shell.keys import key_of
from pathviz.app.shell.opening import restart_run
from pathviz.app.shell.parts import Dock, Panel, TimelineMark
from pathviz.app.shell.request import OpenRequest
from pathviz.app.shell.workspace import Workspace
from pathviz.draw.colors import ORANGE, SKY
from pathviz.errors import InputError, counted, printable
from pathviz.formats import file_kinds
from pathviz.formats.output import Output
from pathviz.formats.recording.recording import Recording
from pathviz.formats.scenario.writer import write_scenario
from pathviz.multiplayer.lab.source import LabSource
from pathviz.multiplayer.lockstep.conditions import Conditions
from pathviz.multiplayer.statistics import Hitch, NetworkLog, NetworkTable
from pathviz.scenario.commands import Spawn
from pathviz.scenario.network.changes import Partition, Tune
from pathviz.scenario.network.section import Network, NetworkAction, PlayerCommand, ScheduledEvent, highest_peer_in
from pathviz.sources.controllable import NetworkControls
from pathviz.sources.jobs import FrameFollower
from pathviz.sources.live import LiveSource
from pathviz.sources.source import Source
from pathviz.timeline.network import Stalled

NETWORK, HITCHES, TRAFFIC = (Panel(title, Dock.UNDER_THE_MAP) for title in ("Network", "Hitches", "Traffic"))
_PANELS = {NETWORK, HITCHES, TRAFFIC}
_MOST_MARKS = 300


def network_log(work: Workspace) -> FrameFollower[NetworkTable]:
    return work.analysis.follow("network", NetworkLog, needs_kernels=False)


def restart_on_network(work: Workspace, network: Network) -> None:
    """Restarts the run on this network. Settings and events for peers that it lacks are left out."""
    if (draft := draft_of(work)) is not None and draft.is_protected and draft.is_unsaved:
        save = key_of(work, "editor.save")
        raise InputError(f"The network plays the file as it is saved. Save your edits first, with {save}.")
    setup = tuple(one for one in network.setup if highest_peer_in(one) <= network.peers)
    events = tuple(one for one in network.events if highest_peer_in(one.what) <= network.peers)
    remote = network.remote and replace(network.remote, client=min(network.remote.client, network.peers))
    restart_run(work, network=replace(network, setup=setup, events=events, remote=remote))


def _toggle_lab(work: Workspace) -> None:
    """Puts the scenario on a network, or shows and hides the panels of the one that it has."""
    scenario = work.branch.scenario
    if work.source.network is None and scenario is not None and scenario.spawns:
        restart_on_network(work, Network(peers=3))
    elif work.open_panels & _PANELS:
        work.open_panels -= _PANELS
    else:
        _open_panels(work)


def _open_panels(work: Workspace) -> None:
    work.open_panels |= _PANELS
    work.show_panel(NETWORK)


def change_network(work: Workspace, what: str, *changes: NetworkAction) -> None:
    """Changes the network at the playhead. Anywhere but at the front of a live run, that forks it."""
    lab = work.source.network_controls
    if work.branches.fork_commands is not None:
        work.notify(STILL_FORKING)
    elif lab is not None and work.playhead.is_at_front:
        work.notify(lab.change(changes))
    else:
        fork(work, what, [], lambda recording, time: LabSource.fork(recording, time, changes))


def conditions_now(work: Workspace, network: Network, table: NetworkTable) -> Conditions:
    """Returns the network's conditions at the playhead."""
    recording, conditions = work.source.recording, Conditions(network.peers)
    assert recording is not None
    lab = work.source.network_controls
    coming = lab.pending_changes if lab is not None and work.playhead.is_at_front else []
    tick, clock = work.timeline.tick_at(work.scene.frame.time), table.clock_at(work.scene.frame.time)
    past = [one for one in network.events if one.time <= clock]
    past += [one.scheduled_event for one in recording.inputs[:] if one.tick <= tick]
    for change in (*network.setup, *(one.what for one in sorted(past, key=lambda one: one.time)), *coming):
        if isinstance(change, Tune | Partition):
            conditions.apply(change)
    return conditions


def fork_privately(work: Workspace, lab: NetworkControls, peer: int) -> None:
    work.branches.check_limit()
    shown, stopped_at = work.branch, lab.stop_time_of(peer)

    def deliver(live: LiveSource) -> None:
        branch = replace(shown, source=live, title=f"peer {peer} alone, from {stopped_at:g} s", forked_at=stopped_at)
        work.branches.add(branch)
        work.playhead.seek(stopped_at)
        work.branches.show(branch, shown if shown in work.branches.all else None)
        work.playhead.run_to(stopped_at)
        work.show_panel(FUTURES)

    def start() -> LiveSource:
        return LiveSource.rerun(*lab.private_fork(peer))

    work.jobs.start(f"Forking peer {peer}'s game", start, deliver, discard=LiveSource.close)


def save_case(work: Workspace, path: Output) -> None:
    """Saves the scenario, with every change that was made to its network as an event."""
    work.source.flush()
    recording = work.source.recording
    if recording is None or (network := recording.scenario.network) is None:
        return
    parts = [list(_storable(recording, one.scheduled_event)) for one in recording.inputs[:]]
    done = [one for part in parts for one in part]
    setup = network.setup + tuple(one.what for one in done if one.time < 0 and isinstance(one.what, Tune))
    events = sorted(
        (*network.events, *(one for one in done if one.what not in setup or one.time >= 0)), key=lambda one: one.time
    )
    write_scenario(path, replace(recording.scenario, network=replace(network, setup=setup, events=tuple(events))))
    lost = sum(not part for part in parts)
    without = f", without {counted(lost, 'command')} that added units or changed parameters" if lost else ""
    work.notify(f"Saved {printable(path.name)}{without}.")


def _storable(recording: Recording, scheduled_event: ScheduledEvent) -> Iterator[ScheduledEvent]:
    if not isinstance(give := scheduled_event.what, PlayerCommand):
        yield scheduled_event
    elif not (is_tuning(give.command) or isinstance(give.command.action, Spawn)):
        for part in by_group(recording.timeline.roster, give.command):
            yield replace(scheduled_event, what=replace(give, command=part))


def _update(work: Workspace) -> None:
    _check_for_desync(work)
    _feel_stalls(work)


def _check_for_desync(work: Workspace) -> None:
    branch, lab, checked = work.branch, work.source.network_controls, work.state(NetworkState).checked

    def deliver(desync: tuple[list[tuple[str, Recording]], Divergence | None]) -> None:
        if desync[0] and branch is work.branch:
            show_desync(work, branch, *desync)

    if lab is not None and lab.has_ended and branch.source not in checked:
        checked.add(branch.source)
        if lab.is_out_of_sync:
            work.jobs.start("Finding the desync", lab.find_desync, deliver)


def _feel_stalls(work: Workspace) -> None:
    """Holds the playhead still for as long as the user's peer stalled, if the user asked for that."""
    state = work.state(NetworkState)
    before, state.felt_to = state.felt_to, work.playhead.time
    if not (state.feels_stalls and work.playhead.is_playing):
        state.stall_left = 0
        return
    for frame in work.timeline.between(before, work.playhead.time) if work.playhead.time - before < 1 else ():
        for event in frame.network:
            if isinstance(event, Stalled) and event.peer == state.peer:
                state.stall_left += event.ms / 1000
                work.notify(f"{str(event).capitalize()}.")
    state.stall_left = max(state.stall_left - work.seconds * min(work.playhead.speed, 64), 0)
    if state.stall_left:
        work.seconds = 0


def go_to_hitch(work: Workspace, hitch: Hitch) -> None:
    work.playhead.seek(hitch.time)
    work.state(NetworkState).hitch = hitch
    work.show_panel(HITCHES)


def _timeline_marks(work: Workspace) -> Iterator[TimelineMark]:
    may_have_events = work.source.trace is not None or work.source.network is not None
    if not may_have_events or (table := network_log(work).result) is None:
        return
    for hitch in table.worst_hitches:
        yield TimelineMark(hitch.time, ORANGE, str(hitch.stall), partial(go_to_hitch, work, hitch), 4)
    for time, change in table.changes[:_MOST_MARKS]:
        if time > 0.1 and change.status != "finished":
            yield TimelineMark(time, SKY, str(change), partial(work.playhead.seek, time), 4)


def _on_open(work: Workspace, request: OpenRequest, is_new_file: bool) -> None:
    if _is_about_a_network(work.source) and not work.open_panels & _PANELS:
        _open_panels(work)


def _is_about_a_network(source: Source) -> bool:
    if source.recording is not None:
        return source.recording.scenario.network is not None
    return not source.timeline.roster and any(frame.network for frame in islice(source.timeline, 100))


def _ask_to_save_case(work: Workspace) -> None:
    ask_where_to_save(work, "Save the case", "-case.yaml", file_kinds.SCENARIO, save_case)


FEATURE = Feature(
    actions=(
        UiAction("network.lab", "The network lab", _toggle_lab, is_on=lambda work: bool(work.open_panels & _PANELS)),
        UiAction(
            "network.save_case",
            "Save the case as a scenario...",
            _ask_to_save_case,
            lambda work: bool(work.source.network),
        ),
    ),
    update=_update,
    timeline_marks=_timeline_marks,
    on_open=_on_open,
)
