"""What the user has chosen of the timeline: its span, its height and its plots."""

import math
from dataclasses import dataclass, field

from pathviz.app.features.timeline.plottable import Plottable
from pathviz.app.features.timeline.ruler import usual_step
from pathviz.app.features.timeline.view import TimeSpan, TimeView
from pathviz.app.shell.parts import Dialog
from pathviz.app.shell.workspace import Workspace

PLOT_CHOOSER = Dialog("Plot a value", size=(640, 0))
MOST_PLOTS = 8
_SHORTEST_LIVE = 30  # seconds that the ruler of a live run has at first
_CLOSEST = 2  # ticks that fill the ruler at the closest zoom
_RANGE_MARGIN = 0.05  # of the range, which is shown on each side of it


@dataclass
class TimelineState:
    view: TimeView = field(default_factory=TimeView)
    plots: list[Plottable] = field(default_factory=list)
    is_unfolded: bool = False
    height: float | None = None  # of the unfolded tracks in points, once the user has dragged it
    is_dragged: bool = False


def whole_span(work: Workspace) -> TimeSpan:
    """Returns all that the ruler can show. While a run grows, the end moves in steps so that it does not creep."""
    start, source = work.timeline.start, work.source
    branches = work.branches.pair if work.live else [work.branch]
    end = max(start + 1, *(branch.source.timeline.end for branch in branches))
    if source.is_over:
        return start, end
    if source.recording is None:
        step = 2.0 ** math.floor(math.log2(end - start)) / 4
        return start, start + math.ceil((end - start) / step) * step
    doubled = _SHORTEST_LIVE * 2.0 ** max(math.floor(math.log2(end / _SHORTEST_LIVE)) + 1, 0)
    scenario = source.recording.scenario
    return start, doubled if scenario.is_only_a_map or end > scenario.duration else min(doubled, scenario.duration)


def update_view(work: Workspace) -> None:
    state, playhead = work.state(TimelineState), work.playhead
    direction = 0 if not playhead.is_playing else -1 if playhead.is_backwards else 1
    state.view.update(whole_span(work), playhead.time, direction, work.seconds, state.is_dragged)


def zoom(work: Workspace, factor: float, at: float | None = None) -> None:
    """Zooms about a time. By default that is the playhead, or the middle of a view that does not have the playhead."""
    view, timeline = work.state(TimelineState).view, work.timeline
    if at is None:
        at = work.playhead.time if view.axis(1).shows(work.playhead.time) else sum(view.span) / 2
    step = usual_step(timeline)
    if timeline.tick_rate is None and view.seconds / factor < _CLOSEST * step:  # a gap makes the mean step too long
        step = min(step, timeline.at(at, +1).time - timeline.at(at).time or step)
    view.zoom(factor, at, _CLOSEST * step)


def zoom_to_all(work: Workspace) -> None:
    view = work.state(TimelineState).view
    view.show(*view.whole)


def zoom_to_range(work: Workspace) -> None:
    if work.range is not None:
        start, end = work.range
        margin = (end - start) * _RANGE_MARGIN
        work.state(TimelineState).view.show(start - margin, end + margin)


def is_plotted(work: Workspace, value: Plottable) -> bool:
    return value in work.state(TimelineState).plots


def toggle_plot(work: Workspace, value: Plottable) -> None:
    state = work.state(TimelineState)
    if value in state.plots:
        state.plots.remove(value)
    elif len(state.plots) >= MOST_PLOTS:
        work.notify(f"Up to {MOST_PLOTS} values can be plotted. Remove one first.")
    else:
        state.plots.append(value)
        state.is_unfolded = True
