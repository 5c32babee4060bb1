"""Which rows of the log are in view, and which the user has picked.

imgui scrolls by a 32-bit float, which cannot tell a million rows apart. So the log scrolls by whole rows. It remembers
places and not rows' numbers, so that nothing moves when rows are added above or a filter changes.
"""

from dataclasses import dataclass

from pathviz.analysis.event_log.listing import LogListing, LogPlace
from pathviz.analysis.event_log.query import LogQuery

_ROWS_AHEAD = 2  # that show below the playhead, where there are any


@dataclass
class LogScroll:
    is_following: bool = True  # it keeps the playhead in view
    picked: tuple[LogPlace, LogPlace] | None = None  # the row that was clicked, and the other end of those picked
    _top: LogPlace | None = None
    _held_at: float | None = None  # the time that a click went to; the rows stay under the mouse until it changes
    _query: LogQuery | None = None  # of the last listing

    def top_row(self, listing: LogListing, rows_in_view: int, now: float) -> int:
        """Returns the first row to show. Call it once a frame."""
        if self._held_at != now or self._query != listing.matcher.query:
            self._held_at, self._query = None, listing.matcher.query
        if self._top is None or (self.is_following and self._held_at is None):
            ahead = min(_ROWS_AHEAD, rows_in_view // 3)
            return self._put_at_top(listing, listing.rows_until(now) + ahead - rows_in_view, rows_in_view)
        return _within(listing.rows_before(self._top), listing, rows_in_view)

    def scroll_to(self, listing: LogListing, top: int, rows_in_view: int) -> None:
        if len(listing) > rows_in_view:
            self.is_following = False
            self._put_at_top(listing, top, rows_in_view)

    def follow(self) -> None:
        self.is_following, self._held_at = True, None

    def hold(self, now: float) -> None:
        """Leaves the rows where they are until the playhead moves from this time, and then follows it."""
        self.is_following, self._held_at = True, now

    def pick(self, place: LogPlace, extends: bool = False) -> None:
        self.picked = (self.picked[0] if extends and self.picked else place), place

    def picked_rows(self, listing: LogListing) -> range:
        if self.picked is None:
            return range(0)
        first, last = sorted(self.picked)
        end = listing.rows_before(last)
        return range(listing.rows_before(first), end + (end < len(listing) and listing[end].place == last))

    def _put_at_top(self, listing: LogListing, row: int, rows_in_view: int) -> int:
        row = _within(row, listing, rows_in_view)
        self._top = listing[row].place if len(listing) else self._top
        return row


def _within(top: int, listing: LogListing, rows_in_view: int) -> int:
    return max(min(top, len(listing) - rows_in_view), 0)
