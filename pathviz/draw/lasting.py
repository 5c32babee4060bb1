"""Debug primitives that stay for more than one frame. Each is stored once, with its start and end time.

A frame does not list them, since a run may have as many as it has frames. They are looked up when the frame is drawn.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from pathviz.draw.batches import Batch, Shape
from pathviz.records import Floats

SAME_TIME = 1e-9


class Lasting(NamedTuple):
    """A batch whose instances each show from a start until an end, in seconds of the run."""

    batch: Batch
    starts: Floats
    ends: Floats

    def at(self, time: float) -> Batch | None:
        """Returns the instances that show at this time, or None if there are none."""
        shows = (self.starts <= time) & (self.ends > time + SAME_TIME)
        if shows.all():
            return self.batch
        if not shows.any():
            return None
        texts = self.batch.texts
        if texts is not None and len(texts) == len(shows):
            texts = texts[shows]
        return replace(self.batch, instances=self.batch.instances[shows], texts=texts)


def merged(drawings: Iterable[Lasting]) -> list[Lasting]:
    """Joins the batches that can be drawn in one call."""
    groups: defaultdict[object, list[Lasting]] = defaultdict(list)
    for drawing in drawings:
        batch = drawing.batch
        groups[batch if batch.shape is Shape.GRID else (batch.shape, batch.layer, batch.on_top)].append(drawing)
    return [group[0] if len(group) == 1 else _joined(group) for group in groups.values()]


def _joined(drawings: list[Lasting]) -> Lasting:
    batches, starts, ends = zip(*drawings, strict=True)
    batch = replace(batches[0], instances=np.concatenate([one.instances for one in batches]))
    if batch.texts is not None:
        texts = [np.broadcast_to(one.texts, len(one.instances)) for one in batches]
        batch = replace(batch, texts=np.concatenate(texts))
    return Lasting(batch, np.concatenate(starts), np.concatenate(ends))


class _StoredDrawings(NamedTuple):
    start: float
    end: float  # the time by which all of the chunk's drawings are gone
    read: Callable[[], Sequence[Lasting]]


class LastingDrawings:
    """The lasting drawings of a run.

    The older ones are in its recording's chunks. One thread adds while others read.
    """

    def __init__(self) -> None:
        self._stored: list[_StoredDrawings] = []
        self._newest: tuple[int, list[Lasting]] = (0, [])  # the length of `_stored`, and the drawings not yet stored

    def __bool__(self) -> bool:
        return any(self._newest)

    @property
    def unstored(self) -> list[Lasting]:
        return self._newest[1][:]

    def add(self, batch: Batch, start: float, end: float) -> None:
        count = len(batch.instances)
        self._newest[1].append(Lasting(batch, np.full(count, start), np.full(count, end)))

    def store(self, start: float, end: float, read: Callable[[], Sequence[Lasting]]) -> None:
        """Adds a chunk that has drawings, which include all the unstored ones."""
        self._stored.append(_StoredDrawings(start, end, read))
        self._newest = (len(self._stored), [])

    def at(self, time: float) -> list[Batch]:
        count, unstored = self._newest
        drawings = [one for part in self._stored[:count] if part.start <= time < part.end for one in part.read()]
        return [batch for one in [*drawings, *merged(unstored[:])] if (batch := one.at(time)) is not None]


class FrameDrawings(Sequence[Batch]):
    """The drawings of one frame: the lasting ones, and then its own on top."""

    __slots__ = ("_lasting", "_time", "own")

    def __init__(self, lasting: LastingDrawings, time: float, own: tuple[Batch, ...]) -> None:
        self._lasting, self._time, self.own = lasting, time, own

    def __iter__(self) -> Iterator[Batch]:
        return iter([*self._lasting.at(self._time), *self.own])

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __getitem__(self, index: Any) -> Any:
        return tuple(iter(self))[index]


def with_lasting(lasting: LastingDrawings, time: float, own: tuple[Batch, ...]) -> Sequence[Batch]:
    """Returns the drawings of a frame."""
    return FrameDrawings(lasting, time, own) if lasting else own


def own_batches(drawings: Sequence[Batch]) -> Sequence[Batch]:
    """Returns those of a frame's drawings that are stored with the frame."""
    return drawings.own if isinstance(drawings, FrameDrawings) else drawings
