"""The window's side of a shared room."""

from dataclasses import replace
from pathlib import Path
from time import monotonic

import numpy as np

from pathviz.app import comparing, opening
from pathviz.app.editor.tracking import draft_of
from pathviz.app.panel_titles import ROOM
from pathviz.app.request import Branch, OpenedFile
from pathviz.app.room_state import Arriving, RoomState
from pathviz.app.workspace import Workspace
from pathviz.draw.colors import INK, WHITE, YELLOW
from pathviz.draw.primitives import Draw
from pathviz.errors import InputError, printable
from pathviz.extras import require
from pathviz.formats.recording.recording import Recording
from pathviz.formats.trace.trace import Trace
from pathviz.multiplayer.rooms import orders
from pathviz.multiplayer.rooms.desyncs import Evidence
from pathviz.multiplayer.rooms.log import Tone
from pathviz.multiplayer.rooms.notes import MOST_RUNS_SELECTED, Presence
from pathviz.multiplayer.rooms.plan import Plan, room_name_for
from pathviz.multiplayer.rooms.room import Room
from pathviz.multiplayer.rooms.source import RoomSource
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.tuning import Tuning
from pathviz.sources.opening import Settings
from pathviz.sources.source import recorded_source
from pathviz.timeline.remarks import LONGEST_REMARK
from pathviz.world.ground import Point

_COLORS = (YELLOW, "#ff8ad8", "#7ff0e0", WHITE, "#c9a0ff", "#b8f06a", "#ffb59a", "#9ab8ff")  # unlike the units'
_POINTER = np.array([(0, 0), (14, 12), (6, 13), (0, 19)])  # points
_STIR = 1.5  # seconds for which the window draws at full rate after any news


def color_of(peer: int) -> str:
    return _COLORS[(peer - 1) % len(_COLORS)]


def arriving(plan: Plan) -> Arriving:
    return Arriving(Trace.blank(Path("room"), ""), plan=plan)


def room_of(work: Workspace) -> Room | None:
    """While the user is in it."""
    return visit.room if (visit := work.room.visit) is not None and visit.is_in else None


def is_free(work: Workspace) -> bool:
    return work.room.visit is None or work.room.visit.is_over


def is_following(work: Workspace) -> bool:
    return isinstance(work.source, RoomSource) and work.source.is_shared


def scenario_to_share(work: Workspace) -> Scenario | None:
    """The one that is open, with its edits and its tuning."""
    if (recording := work.source.recording) is None:
        return None
    scenario = recording.scenario if (draft := draft_of(work)) is None else draft.version.document
    return replace(Settings().after(*work.changes).applied_to(scenario), network=None)


def run_to_share(work: Workspace) -> Scenario | Recording | None:
    if (recording := work.source.recording) is None or recording.scenario.network or not work.timeline.end:
        return scenario_to_share(work)
    work.source.flush()
    return recording


def begin(work: Workspace, plan: Plan) -> None:
    require("aioquic", "rooms", "A shared room")
    from pathviz.multiplayer.rooms.quic.visit import Visit

    work.room = RoomState(visit=Visit(plan, work.loader.kernels))
    work.show_panel(ROOM)


def leave(work: Workspace) -> None:
    if work.room.visit is not None:
        work.room.visit.leave(waits=False)


def save(work: Workspace) -> None:
    if work.room.visit is not None:
        work.room.visit.save()


def give(work: Workspace, order: orders.RoomOrder) -> None:
    if (room := room_of(work)) is not None:
        room.outbox.append(order)


def say(work: Workspace, at: Point | None = None) -> None:
    """What is typed, as a chat line or a marker's label."""
    text, work.room.draft = work.room.draft.strip()[:LONGEST_REMARK], ""
    if text or at is not None:
        give(work, orders.Say(text, at))


def bring_scenario(work: Workspace) -> None:
    if (scenario := scenario_to_share(work)) is not None:
        give(work, orders.Load.of(scenario))


def switch_company(work: Workspace) -> None:
    """Between the shared position and one's own."""
    if isinstance(source := work.source, RoomSource) and source.is_shared:
        source.is_alone = True
        work.playhead.pause()
    elif (room := room_of(work)) is not None:
        _show(work, room)


def update(work: Workspace) -> None:
    if work.room.plan is not None:
        begin(work, work.room.plan)
    state, visit = work.room, work.room.visit
    if visit is None:
        return
    for line in visit.log.after(state.lines_told):
        state.lines_told = line.number
        if line.tone is not Tone.COMMAND or (visit.room is not None and line.author != visit.room.me):
            work.tell(line.text)
    if (room := room_of(work)) is not None:
        shown = state.future.source if state.future else None
        if not isinstance(shown, RoomSource) or shown.run is not room.game.run:
            is_away = isinstance(shown, RoomSource) and (shown.is_alone or work.future is not state.future)
            if not is_away or (room.is_host and room.game.forked_at is None):
                _show(work, room)
        room.presence = _presence(work)
        if (news := (visit.log.count, room.presences)) != state.news:
            state.news, state.stirs_until = news, monotonic() + _STIR
    elif visit.is_over and not state.has_ended:
        state.has_ended = True
        work.error = f"The room stopped on a fault in pathviz:\n{visit.crash}" if visit.crash else visit.error
        if visit.evidence is not None:
            _show_desync(work, visit.evidence)


def _show(work: Workspace, room: Room) -> None:
    """The run before a fork is kept, to compare with."""
    state, run, before = work.room, room.game.run, work.room.future
    assert state.visit is not None
    if before in work.futures.all and isinstance(source := before.source, RoomSource) and source.run is run:
        work.futures.show(before, None)
        source.is_alone, work.playhead.loop = False, None
        return
    source, forked_at = RoomSource(state.visit, room, run), room.game.forked_at
    assert source.recording is not None
    source.name, title = (
        room_name_for(run.scenario.name),
        f"the room's {room_name_for(run.scenario.name)}"
        + (f", forked at {forked_at:g} s" if forked_at is not None else ""),
    )
    is_same_map = before is not None and before is work.future and before.source.bounds == source.bounds
    state.future = Branch(
        source, Path(source.name), Settings(), OpenedFile(source.recording), Tuning.of(run.scenario), title
    )
    selected = work.viewer.selected
    if before is not None and forked_at is not None:
        source.set_bookmarks(tuple(mark for mark in before.source.bookmarks if mark.time <= forked_at))
    opening.follow(work, state.future, is_new_file=not is_same_map)
    if is_same_map and forked_at is not None:
        work.select(selected[selected < len(source.timeline.roster)])


def _presence(work: Workspace) -> Presence:
    if not isinstance(work.source, RoomSource):
        return Presence(alone_at=max(round(work.playhead.time, 1), 0.0))
    ids = np.unique(work.viewer.selected)
    runs = [
        (int(run[0]), int(run[-1]))
        for run in np.split(ids, np.flatnonzero(np.diff(ids) > 1) + 1)[:MOST_RUNS_SELECTED]
        if len(run)
    ]
    return Presence(work.room.cursor, tuple(runs), None if work.source.is_shared else round(work.playhead.time, 1))


def draw_others(work: Workspace, draw: Draw) -> None:
    """Their cursors, and rings round what they have selected."""
    if (
        (room := room_of(work)) is None
        or not isinstance(work.source, RoomSource)
        or work.scene.timeline is not work.timeline
    ):
        return
    scene, ids, others = work.scene, work.scene.units["id"], room.game.standing.members.keys() - {room.me}
    for order, (peer, presence) in enumerate(item for item in room.presences.items() if item[0] in others):
        color, is_chosen = color_of(peer), np.zeros(len(ids), bool)
        for first, last in presence.selection:
            is_chosen |= (ids >= first) & (ids <= last)
        radii = scene.units["radius"][is_chosen] + (5 + 2 * order) / scene.pixels_per_tile
        draw.circle(scene.positions[is_chosen], radii, color, width=1.5)
        if presence.cursor is not None:
            pointer = presence.cursor + _POINTER / scene.pixels_per_tile
            draw.polygon(pointer, color, on_top=True)
            draw.polyline(pointer, INK, width=1, closed=True, on_top=True)
            draw.text(presence.cursor, room.game.name_of(peer), color, anchor=(0, 0), offset=(10, 14))


def _show_desync(work: Workspace, evidence: Evidence) -> None:
    kept, desync = f"The recordings are in {printable(str(evidence.files[0].parent))}.", evidence.desync
    if desync is None or work.room.future is None:
        raise InputError(f"The room is out of sync, and the other side's recording did not come. {kept}")
    sides = [
        replace(work.room.future, source=recorded_source(recording), title=name, forked_at=None)
        for name, recording in zip(evidence.names, desync.recordings, strict=True)
    ]
    comparing.show_desync(work, sides, desync.first)
    sides[0].source.notice += f" {kept}"
