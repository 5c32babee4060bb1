"""An append-only list whose older entries are kept in a file.

    chunk 0    chunk 1    chunk 2    loose
    [........] [........] [........] ...

A chunk is read from the file when it is needed. The *loose* entries are the newest, which are still in memory. To
*seal* them is to replace them by the chunk that they were written to.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from typing import Generic, Protocol, Self, TypeVar

from pathviz.records import Array
from pathviz.timeline.frames import EventLog, Frame
from pathviz.timeline.paths import PathRecord, SearchRecord

SAME_TIME = 1e-9


class Chunk(Protocol):
    """A finished span of a timeline. Its frames, events, searches and paths can each be read alone."""

    @property
    def start(self) -> float: ...
    @property
    def end(self) -> float: ...
    def frames(self) -> Sequence[Frame]: ...
    def log(self) -> EventLog: ...
    def steady_units(self) -> Array | None: ...
    def searches(self) -> Sequence[SearchRecord]: ...
    def paths(self) -> Sequence[PathRecord]: ...


class Timed(Protocol):
    @property
    def time(self) -> float: ...


TimedEntry = TypeVar("TimedEntry", bound=Timed)


class ChunkedList(Generic[TimedEntry]):
    """A list of entries in order of time.

    One thread appends while others read, with no lock. That is safe because an entry's index never changes, and the
    loose entries are replaced in one assignment together with the index of their first.
    """

    def __init__(self, read: Callable[[Chunk], Sequence[TimedEntry]]) -> None:
        self._read = read
        self._chunks: list[Chunk] = []  # only the chunks that have entries
        self._firsts: list[int] = []  # the index of each chunk's first entry
        self._loose: tuple[int, list[TimedEntry]] = (0, [])
        self.oldest = 0  # the index of the first entry that `forget` has not dropped

    def __len__(self) -> int:
        first, loose = self._loose
        return first + len(loose)

    def __getitem__(self, index: int) -> TimedEntry:
        index = index + len(self) if index < 0 else index
        first, entries = self._page_with(index)
        return entries[index - first]

    def __iter__(self) -> Iterator[TimedEntry]:
        return self.span(self.oldest, len(self))

    @property
    def loose(self) -> list[TimedEntry]:
        return self._loose[1][:]

    def parts(self) -> tuple[list[Chunk], list[TimedEntry]]:
        """Returns the chunks and the loose entries as one consistent snapshot."""
        first, loose = self._loose
        return self._chunks[: bisect_left(self._firsts, first)], loose[:]

    def span(self, start: int, end: int) -> Iterator[TimedEntry]:
        start = max(start, self.oldest)
        while start < end:
            first, entries = self._page_with(start)
            part = entries[start - first : end - first]
            if not part:
                return
            yield from part
            start += len(part)

    def chunk_from(self, index: int) -> tuple[Chunk, int] | None:
        """Returns the chunk that starts with this entry and its count of entries, or None if no chunk starts there."""
        first_loose = self._loose[0]
        page, pages = bisect_left(self._firsts, index), bisect_left(self._firsts, first_loose)
        if page >= pages or self._firsts[page] != index:
            return None
        return self._chunks[page], (self._firsts[page + 1] if page + 1 < pages else first_loose) - index

    def rest_of_page(self, index: int) -> Sequence[TimedEntry]:
        """Returns the entries from this one to the end of its chunk, or of the loose ones."""
        first, entries = self._page_with(index)
        return entries[index - first :]

    def backwards(self, start: int, end: int) -> Iterator[tuple[int, TimedEntry]]:
        """Yields the entries from `end - 1` down to `start`, each with its index."""
        while end > max(start, self.oldest):
            first, entries = self._page_with(end - 1)
            for index in range(end - 1, max(first, start) - 1, -1):
                yield index, entries[index - first]
            end = first

    def count_until(self, time: float) -> int:
        """Returns the number of entries at or before this time."""
        time += SAME_TIME
        entries: Sequence[TimedEntry]
        first, entries = self._loose
        if not entries or entries[0].time > time:
            page = bisect_right(self._chunks, time, hi=len(self._firsts), key=lambda chunk: chunk.start) - 1
            if page < 0:
                return self.oldest
            first, entries = self._firsts[page], self._read(self._chunks[page])
        return min(max(first + bisect_right(entries, time, key=lambda entry: entry.time), self.oldest), len(self))

    def part(self, start: int, end: int) -> Self:
        """Returns a list, for reading only, of the entries from `start` to `end - 1`. They keep their indexes."""
        part, (first, loose) = copy(self), self._loose
        part.oldest, part._loose = start, (min(first, end), loose[: max(end - first, 0)])
        part._firsts = self._firsts[: bisect_left(self._firsts, end)]
        return part

    def append(self, entry: TimedEntry) -> None:
        self._loose[1].append(entry)

    def seal(self, chunk: Chunk, count: int) -> None:
        """Adds a chunk that holds the next `count` entries, which include all the loose ones."""
        if count:
            first = self._loose[0]
            self._chunks.append(chunk)
            self._firsts.append(first)
            self._loose = (first + count, [])

    def forget(self, count: int) -> None:
        """Drops all but the last `count` entries. The list must have no chunks, and no other thread may be reading."""
        first, loose = self._loose
        self.oldest = first + max(len(loose) - count, 0)
        self._loose = (self.oldest, loose[self.oldest - first :])

    def _page_with(self, index: int) -> tuple[int, Sequence[TimedEntry]]:
        if index >= (loose := self._loose)[0]:
            return loose
        if (page := bisect_right(self._firsts, index) - 1) < 0:
            raise IndexError(index)
        return self._firsts[page], self._read(self._chunks[page])
