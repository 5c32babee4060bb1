"""The actions that move the playhead."""

import math
from collections.abc import Iterator
from functools import partial

from pathviz.app.features.timeline.bookmarks import A_MOMENT, BOOKMARKS, add_bookmark, go_to_bookmark, to_next_bookmark
from pathviz.app.shell.actions import UiAction, panel_action
from pathviz.app.shell.colors import DIM, NOTICE
from pathviz.app.shell.feature import Feature
from pathviz.app.shell.parts import TimelineMark
from pathviz.app.shell.request import OpenRequest
from pathviz.app.shell.workspace import Workspace
from pathviz.records import NONE
from pathviz.scenario.commands import describe_action
from pathviz.sources.playhead import SPEEDS
from pathviz.timeline.event_text import describe_with_unit

_LOOP_SECONDS = 5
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


def set_loop(work: Workspace, start: float, end: float) -> None:
    timeline = work.timeline
    start, end = (timeline.at(time).time if time <= timeline.end else time for time in sorted((start, end)))
    work.playhead.loop = (start, end) if end > start else None


def _loop_from_here(work: Workspace) -> None:
    now, loop = work.playhead.time, work.playhead.loop
    set_loop(work, now, loop[1] if loop and loop[1] > now else now + _LOOP_SECONDS)


def _loop_to_here(work: Workspace) -> None:
    now, loop = work.playhead.time, work.playhead.loop
    set_loop(work, loop[0] if loop and loop[0] < now else now - _LOOP_SECONDS, now)


def _toggle_loop(work: Workspace) -> None:
    """Ends the loop, or starts one over the seconds before the playhead."""
    if work.playhead.loop:
        work.playhead.loop = None
    elif work.playhead.time - work.timeline.start < 1:
        _loop_from_here(work)
    else:
        _loop_to_here(work)


def _timeline_marks(work: Workspace) -> Iterator[TimelineMark]:
    recording, seek = work.source.recording, work.playhead.seek
    for given in recording.interventions[-_MOST_MARKS:] if recording else ():
        for command in given.commands[:1]:
            yield TimelineMark(command.time, DIM, describe_action(command.action), partial(seek, command.time), 3)
    for mark in work.source.bookmarks:
        yield TimelineMark(mark.time, NOTICE, mark.note or "a bookmark", partial(go_to_bookmark, work, mark))


def _on_open(work: Workspace, request: OpenRequest, is_new_file: bool) -> None:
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
        UiAction("timeline.loop", "Loop, or end the loop", _toggle_loop),
        UiAction("timeline.loop_from_here", "Loop from here", _loop_from_here),
        UiAction("timeline.loop_to_here", "Loop to here", _loop_to_here),
        UiAction("bookmarks.add", "Bookmark this tick...", add_bookmark),
        UiAction("bookmarks.previous", "Previous bookmark", partial(to_next_bookmark, direction=-1)),
        UiAction("bookmarks.next", "Next bookmark", partial(to_next_bookmark, direction=+1)),
        panel_action("bookmarks.panel", BOOKMARKS),
    ),
    timeline_marks=_timeline_marks,
    on_open=_on_open,
)
