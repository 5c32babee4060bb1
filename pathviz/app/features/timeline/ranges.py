"""Marks the range, and loops it."""

from pathviz.app.shell.workspace import Workspace
from pathviz.timeline.timeline import Timeline

_USUAL_SECONDS = 5  # of a range that has been given only one end


def nearest_frame_time(timeline: Timeline, time: float) -> float:
    before, after = timeline.at(time).time, timeline.at(time, +1).time
    return before if time - before <= after - time else after


def reachable_time(work: Workspace, time: float) -> float:
    """Returns the time of the nearest frame. Beyond the end of a live run, that is a tick still to be simulated."""
    timeline = work.timeline
    if work.live is not None and timeline.tick_rate and time > timeline.end:
        return timeline.tick_at(time) / timeline.tick_rate
    return nearest_frame_time(timeline, time)


def set_range(work: Workspace, one_end: float, other_end: float) -> None:
    """Marks the frames between two times. Ends at the same frame mark nothing."""
    start, end = sorted(reachable_time(work, time) for time in (one_end, other_end))
    work.playhead.range = (start, end) if end > start else None


def clear_range(work: Workspace) -> None:
    work.playhead.range, work.playhead.is_looping = None, False


def start_range_here(work: Workspace) -> None:
    now, span = work.timeline.at(work.playhead.time).time, work.range
    set_range(work, now, span[1] if span and span[1] > now else now + _USUAL_SECONDS)


def end_range_here(work: Workspace) -> None:
    now, span = work.timeline.at(work.playhead.time).time, work.range
    set_range(work, span[0] if span and span[0] < now else now - _USUAL_SECONDS, now)


def toggle_loop(work: Workspace) -> None:
    """Ends the looping, or loops the range. With no range, it first marks the seconds before the playhead."""
    playhead = work.playhead
    if playhead.loop:
        playhead.is_looping = False
        return
    if work.range is None:
        (start_range_here if playhead.time - work.timeline.start < 1 else end_range_here)(work)
    playhead.loop = work.range
