"""The span of a run that the timeline shows, and how it zooms, pans and follows the playhead."""

from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from pathviz.records import Floats

TimeSpan = tuple[float, float]
Times = TypeVar("Times", float, Floats)

_LEAD = 0.1  # of the view, which is left behind the playhead when the view turns a page
_PATIENCE = 1.5  # seconds after a zoom or a pan in which playing does not move the view


class TimeAxis(NamedTuple):
    """Converts between times and points from the left end of the ruler."""

    start: float
    end: float
    width: float

    @property
    def seconds_a_point(self) -> float:
        return (self.end - self.start) / self.width

    def x_of(self, time: Times) -> Times:
        return (time - self.start) / self.seconds_a_point

    def time_at(self, x: float) -> float:
        """Returns the time at a place, which is that of the nearer end for a place beyond the ruler."""
        return self.start + min(max(x, 0), self.width) * self.seconds_a_point

    def shows(self, time: float) -> bool:
        return self.start <= time <= self.end


@dataclass
class TimeView:
    """The shown span. It follows the playhead, unless the user has zoomed or panned to somewhere else."""

    whole: TimeSpan = (0, 1)  # all that can be shown
    zoomed: TimeSpan | None = None
    is_following: bool = True
    _playhead: float = 0
    _was_playing: bool = False
    _still_for: float = 0  # seconds

    @property
    def span(self) -> TimeSpan:
        return self.zoomed or self.whole

    @property
    def seconds(self) -> float:
        return self.span[1] - self.span[0]

    def axis(self, width: float) -> TimeAxis:
        return TimeAxis(*self.span, width)

    def show(self, start: float, end: float) -> None:
        """Shows a span that the user chose. One that reaches beyond the run is moved into it."""
        self._place(start, end - start)
        self.is_following, self._still_for = self._has_playhead(), _PATIENCE

    def zoom(self, factor: float, at: float, shortest: float) -> None:
        """Magnifies the view, down to `shortest` seconds. The time `at` keeps its place."""
        seconds = max(self.seconds / factor, min(shortest, self.seconds))
        start = at - (at - self.span[0]) * seconds / self.seconds
        self.show(start, start + seconds)

    def pan(self, seconds: float) -> None:
        self.show(self.span[0] + seconds, self.span[1] + seconds)

    def centre_on(self, time: float) -> None:
        self.pan(time - sum(self.span) / 2)

    def update(self, whole: TimeSpan, playhead: float, direction: int, seconds: float, is_held: bool = False) -> None:
        """Brings the playhead into view if that is due. Call it once a frame, with the seconds since the last frame.

        `direction` is 1 or -1 while the run plays, and 0 while it is paused. The user `is_held` while dragging.
        """
        has_jumped = not direction and not self._was_playing and playhead != self._playhead
        has_started = bool(direction) and not self._was_playing
        is_moving = bool(direction) or self._was_playing
        self._playhead, self._was_playing, self._still_for = playhead, bool(direction), self._still_for - seconds
        if is_held:
            return
        if whole != self.whole:
            self.whole = whole
            if self.zoomed:
                self._place(self.zoomed[0], self.seconds)
        if has_jumped or has_started:
            self.is_following, self._still_for = True, 0
        if self.is_following and self._still_for <= 0 and (has_jumped or is_moving) and not self._has_playhead():
            behind = 0.5 - direction * (0.5 - _LEAD)
            self._place(playhead - behind * self.seconds, self.seconds)

    def _has_playhead(self) -> bool:
        return self.span[0] <= self._playhead <= self.span[1]

    def _place(self, start: float, seconds: float) -> None:
        first, last = self.whole
        if seconds >= (last - first) * (1 - 1e-6):
            self.zoomed = None
        elif start + seconds >= last:
            self.zoomed = last - seconds, last
        else:
            self.zoomed = max(start, first), max(start, first) + seconds
