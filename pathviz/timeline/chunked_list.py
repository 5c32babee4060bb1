"""Lists that only grow, and whose older parts live in a file.

chunk 0    chunk 1    chunk 2    loose
[........] [........] [........] ...      read on demand, and then in memory
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from typing import Generic, Protocol, TypeVar

from pathviz.timeline.frames import EventLog, Frame
from pathviz.timeline.paths import PathRecord, SearchRecord

SAME_TIME = 1e-9


class Chunk(Protocol):
    """A stretch of a timeline that is complete. Each part can be read without the others."""

    @property
    def start(self) -> float: ...
    @property
    def end(self) -> float: ...
    def frames(self) -> Sequence[Frame]: ...
    def log(self) -> EventLog: ...
    def searches(self) -> Sequence[SearchRecord]: ...
    def paths(self) -> Sequence[PathRecord]: ...


class Timed(Protocol):
    @property
    def time(self) -> float: ...


Entry = TypeVar("Entry", bound=Timed)


class ChunkedList(Generic[Entry]):
    """Entries are in order of time. One thread adds while others read, with no lock: an entry's number never changes,
    and the loose entries are swapped together with the number of the first of them."""

    def __init__(self, read: Callable[[Chunk], Sequence[Entry]]) -> None:
        self._read = read
        self._chunks: list[Chunk] = []  # those that have any entries
        self._firsts: list[int] = []
        self._loose: tuple[int, list[Entry]] = (0, [])
        self.oldest = 0  # the first entry that has not been forgotten

    def __len__(self) -> int:
        first, loose = self._loose
        return first + len(loose)

    def __getitem__(self, number: int) -> Entry:
        number = number + len(self) if number < 0 else number
        first, entries = self._page_with(number)
        return entries[number - first]

    def __iter__(self) -> Iterator[Entry]:
        return self.span(self.oldest, len(self))

    @property
    def loose(self) -> list[Entry]:
        return self._loose[1][:]

    def parts(self) -> tuple[list[Chunk], list[Entry]]:
        """The chunks and the loose entries, as they were at one moment."""
        first, loose = self._loose
        return self._chunks[: bisect_left(self._firsts, first)], loose[:]

    def span(self, start: int, end: int) -> Iterator[Entry]:
        while start < end:
            first, entries = self._page_with(start)
            part = entries[start - first : end - first]
            if not part:
                return
            yield from part
            start += len(part)

    def backwards(self, start: int, end: int) -> Iterator[tuple[int, Entry]]:
        """The entries of a span with their numbers, last first."""
        while end > max(start, self.oldest):
            first, entries = self._page_with(end - 1)
            for number in range(end - 1, max(first, start) - 1, -1):
                yield number, entries[number - first]
            end = first

    def count_until(self, time: float) -> int:
        """How many entries are no later than this."""
        time += SAME_TIME
        entries: Sequence[Entry]
        first, entries = self._loose
        if not entries or entries[0].time > time:
            page = bisect_right(self._chunks, time, hi=len(self._firsts), key=lambda chunk: chunk.start) - 1
            if page < 0:
                return self.oldest
            first, entries = self._firsts[page], self._read(self._chunks[page])
        return first + bisect_right(entries, time, key=lambda entry: entry.time)

    def append(self, entry: Entry) -> None:
        self._loose[1].append(entry)

    def seal(self, chunk: Chunk, count: int) -> None:
        """The chunk has the next `count` entries, among them any that were loose."""
        if count:
            first = self._loose[0]
            self._chunks.append(chunk)
            self._firsts.append(first)
            self._loose = (first + count, [])

    def forget(self, count: int) -> None:
        """Drops all but the last `count`. It is for a ledger that has no chunks, and no other thread."""
        first, loose = self._loose
        self.oldest = first + max(len(loose) - count, 0)
        self._loose = (self.oldest, loose[self.oldest - first :])

    def _page_with(self, number: int) -> tuple[int, Sequence[Entry]]:
        if number >= (loose := self._loose)[0]:
            return loose
        if (page := bisect_right(self._firsts, number) - 1) < 0:
            raise IndexError(number)
        return self._firsts[page], self._read(self._chunks[page])
