"""The actions that move the playhead, mark the range, and zoom and unfold the timeline."""

import math
from collections.abc import Iterator
from functools import partial

from pathviz.app.features.timeline.bookmarks import A_MOMENT, BOOKMARKS, add_bookmark, go_to_bookmark, to_next_bookmark
from pathviz.app.features.timeline.curves import CurveReaders
from pathviz.app.features.timeline.pins import forget_pins, is_selection_pinned, keep_pins, toggle_pins
from pathviz.app.features.timeline.ranges import clear_range, end_range_here, start_range_here, toggle_loop
from pathviz.app.features.timeline.state import (
    PLOT_CHOOSER,
    TimelineState,
    update_view,
    zoom,
    zoom_to_all,
    zoom_to_range,
)
from pathviz.app.shell.actions import UiAction, dialog_action, panel_action
from pathviz.app.shell.colors import DIM, NOTICE
from pathviz.app.shell.feature import Feature
from pathviz.app.shell.parts import TimelineMark
from pathviz.app.shell.request import OpenRequest
from pathviz.app.shell.workspace import Workspace
from pathviz.records import NONE
from pathviz.scenario.commands import describe_action
from pathviz.sources.playhead import SPEEDS
from pathviz.timeline.event_text import describe_with_unit

_ZOOM_A_PRESS = 2
_MOST_MARKS = 300


def _play_or_pause(work: Workspace) -> None:
    if work.playhead.is_playing:
        work.playhead.pause()
    else:
        work.playhead.play()


def _play_backwards(work: Workspace) -> None:
    if work.playhead.is_backwards:
        work.playhead.pause()
    else:
        work.playhead.play(backwards=True)


def _change_speed(work: Workspace, notches: int) -> None:
    work.playhead.set_speed(SPEEDS[min(max(SPEEDS.index(work.playhead.speed) + notches, 0), len(SPEEDS) - 1)])


def _to_event(work: Workspace, direction: int) -> None:
    """Goes to the selected unit's next event.

    With no selection, it goes to a change of the ground or the parameters.
    """
    timeline, now, unit = work.timeline, work.scene.frame.time, work.viewer.unit
    span = (now, math.inf) if direction > 0 else (-math.inf, now - A_MOMENT)
    if found := next(timeline.story(unit, *span, backwards=direction < 0), None):
        work.playhead.seek(found[0])
        work.notify(describe_with_unit(timeline, found[1]))
    elif unit == NONE:
        work.notify("Select a unit, to go through its events.")
    else:
        work.notify(f"{timeline.label(unit)} has no {'later' if direction > 0 else 'earlier'} event that is recorded.")


def _toggle_tracks(work: Workspace) -> None:
    work.state(TimelineState).is_unfolded ^= True


def _has_range(work: Workspace) -> bool:
    return work.range is not None


def _is_zoomed(work: Workspace) -> bool:
    return work.state(TimelineState).view.zoomed is not None


def _timeline_marks(work: Workspace) -> Iterator[TimelineMark]:
    recording, seek = work.source.recording, work.playhead.seek
    for given in recording.interventions[-_MOST_MARKS:] if recording else ():
        for command in given.commands[:1]:
            yield TimelineMark(command.time, DIM, describe_action(command.action), partial(seek, command.time), 3)
    for mark in work.source.bookmarks:
        yield TimelineMark(mark.time, NOTICE, mark.note or "a bookmark", partial(go_to_bookmark, work, mark))


def _on_open(work: Workspace, request: OpenRequest, is_new_file: bool) -> None:
    if is_new_file:
        forget_pins(work)
        work.reset_state(TimelineState)
    work.reset_state(CurveReaders)
    if work.source.bookmarks or work.timeline.remarks:
        work.open_panels.add(BOOKMARKS)


FEATURE = Feature(
    actions=(
        UiAction("timeline.play", "Play or pause", _play_or_pause),
        UiAction("timeline.play_backwards", "Play backwards", _play_backwards),
        UiAction("timeline.step", "Step a tick", lambda work: work.playhead.step(+1), repeats=True),
        UiAction("timeline.step_back", "Step back a tick", lambda work: work.playhead.step(-1), repeats=True),
        UiAction("timeline.faster", "Faster", partial(_change_speed, notches=+1)),
        UiAction("timeline.slower", "Slower", partial(_change_speed, notches=-1)),
        UiAction("timeline.to_start", "To the start", lambda work: work.playhead.seek(-math.inf)),
        UiAction("timeline.to_end", "To the latest tick", lambda work: work.playhead.seek(math.inf)),
        UiAction(
            "timeline.previous_event", "The unit's previous event", partial(_to_event, direction=-1), repeats=True
        ),
        UiAction("timeline.next_event", "The unit's next event", partial(_to_event, direction=+1), repeats=True),
        UiAction("timeline.loop", "Loop the range", toggle_loop, is_on=lambda work: work.playhead.loop is not None),
        UiAction("timeline.loop_from_here", "Start the range here", start_range_here),
        UiAction("timeline.loop_to_here", "End the range here", end_range_here),
        UiAction("timeline.clear_range", "Clear the range", clear_range, _has_range),
        UiAction("timeline.zoom_in", "Zoom the timeline in", partial(zoom, factor=_ZOOM_A_PRESS), repeats=True),
        UiAction("timeline.zoom_out", "Zoom the timeline out", partial(zoom, factor=1 / _ZOOM_A_PRESS), repeats=True),
        UiAction("timeline.zoom_range", "Zoom to the range", zoom_to_range, _has_range),
        UiAction("timeline.zoom_all", "Show the whole run", zoom_to_all, _is_zoomed),
        UiAction(
            "timeline.tracks", "All tracks", _toggle_tracks, is_on=lambda work: work.state(TimelineState).is_unfolded
        ),
        UiAction(
            "timeline.pin",
            "Pin the selected units",
            lambda work: toggle_pins(work, work.viewer.selected.tolist()),
            lambda work: len(work.viewer.selected) > 0,
            is_on=is_selection_pinned,
        ),
        UiAction("timeline.unpin_all", "Unpin all units", forget_pins, lambda work: bool(work.pinned)),
        dialog_action("timeline.plot", "Plot a value...", PLOT_CHOOSER),
        UiAction("bookmarks.add", "Bookmark this tick...", add_bookmark),
        UiAction("bookmarks.previous", "Previous bookmark", partial(to_next_bookmark, direction=-1)),
        UiAction("bookmarks.next", "Next bookmark", partial(to_next_bookmark, direction=+1)),
        panel_action("bookmarks.panel", BOOKMARKS),
    ),
    update=keep_pins,
    late_update=update_view,
    on_select=keep_pins,
    timeline_marks=_timeline_marks,
    on_open=_on_open,
)
