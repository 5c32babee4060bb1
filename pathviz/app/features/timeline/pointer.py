"""The left button on the timeline: it scrubs on the ruler, marks the range on the tracks, and clicks on things."""

from collections.abc import Callable
from dataclasses import dataclass

from pathviz.app.features.timeline.ranges import reachable_time, set_range
from pathviz.app.features.timeline.shapes import REACH
from pathviz.app.features.timeline.state import TimelineState
from pathviz.app.features.timeline.view import TimeAxis
from pathviz.app.shell.workspace import Workspace

_CLICK_SLACK = 4  # points that the mouse may move in a click
_EDGE_SPEED = 10  # points a second by which the view pans, for each point that a drag is beyond its end


def fixed_end(work: Workspace, axis: TimeAxis, x: float, marks_range: bool) -> float | None:
    """If one end of the range is at a place, returns the time of the other. Where a drag scrubs, the playhead wins."""
    if work.range is None or (not marks_range and abs(axis.x_of(work.playhead.time) - x) <= REACH):
        return None
    near, far = sorted(work.range, key=lambda time: abs(axis.x_of(time) - x))
    return far if abs(axis.x_of(near) - x) <= REACH else None


@dataclass
class TimelineDrag:
    """One press of the button, until it is let go."""

    x: float  # where it was pressed
    anchor: float | None  # the end of the range that stays while the other is dragged; None if it scrubs
    click: Callable[[], object] | None  # is called if it is let go where it was pressed
    has_moved: bool = False

    @staticmethod
    def begin(
        work: Workspace, axis: TimeAxis, x: float, marks_range: bool, click: Callable[[], object] | None
    ) -> "TimelineDrag":
        anchor = fixed_end(work, axis, x, marks_range)
        return TimelineDrag(x, axis.time_at(x) if anchor is None and marks_range else anchor, click)

    def move(self, work: Workspace, axis: TimeAxis, x: float) -> None:
        """Call it in each frame while the button is down."""
        self.has_moved |= abs(x - self.x) > _CLICK_SLACK
        view = work.state(TimelineState).view
        if self.has_moved and view.zoomed and (beyond := x - min(max(x, 0), axis.width)):
            view.pan(beyond * _EDGE_SPEED * work.seconds * axis.seconds_a_point)
            axis = view.axis(axis.width)
        if self.anchor is not None:
            if self.has_moved:
                set_range(work, self.anchor, axis.time_at(x))
        elif self.has_moved or self.click is None:
            work.playhead.run_to(reachable_time(work, axis.time_at(x)))

    def release(self, work: Workspace, axis: TimeAxis) -> None:
        if self.has_moved:
            return
        if self.click is not None:
            self.click()
        else:
            work.playhead.run_to(reachable_time(work, axis.time_at(self.x)))
