"""The figures for each line, computed from the traffic that was measured across it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pathviz.analysis.chokepoints.capacity import Throughput, throughput_of
from pathviz.analysis.chokepoints.finder import CrossingLine
from pathviz.analysis.chokepoints.traffic import LineVisit, Traffic, TrafficSamples
from pathviz.records import Array, Floats, Table

_LONGEST_BUSY_GAP = 3  # a longer time with no crossing and no queue does not count as busy, in seconds


@dataclass(frozen=True, eq=False)
class Usage:
    line: CrossingLine
    visits: Table[LineVisit]  # only the visits that count
    samples: TrafficSamples  # of those visits; its `visits` are indexes into the table above
    start: float
    end: float
    is_inferred: bool

    @cached_property
    def _crossings(self) -> Table[LineVisit]:
        rows = np.flatnonzero(self.visits["direction"])
        crossed: Table[LineVisit] = self.visits[rows[np.argsort(self.visits["crossed_at"][rows])]]
        return crossed

    @cached_property
    def _file_seconds(self) -> Floats:
        """The time that each crossing needs in a single file at full speed."""
        return np.asarray(self._crossings["diameter"] / self._crossings["speed"])

    @cached_property
    def throughput(self) -> Throughput | None:
        """None for a link, which has no width."""
        return None if self.line.link else throughput_of(self.visits, self.line.width)

    @cached_property
    def _queue(self) -> tuple[Floats, Array]:
        """The times at which there was a queue, and its length at each."""
        return np.unique(self.samples.times[self.samples.is_held], return_counts=True)

    @cached_property
    def busy_seconds(self) -> float:
        """The time in which units crossed or queued, plus one unit's crossing time for each busy period."""
        gaps = np.diff(np.sort(np.concatenate([self._crossings["crossed_at"], self._queue[0]])))
        each = self._file_seconds.mean() if len(self._crossings) else 0
        return float(gaps[gaps <= _LONGEST_BUSY_GAP].sum() + each * (1 + (gaps > _LONGEST_BUSY_GAP).sum()))

    @cached_property
    def figures(self) -> dict[str, float | None]:
        directions, waits, busy = self._crossings["direction"], self.visits["waited"], self.busy_seconds or np.inf
        return {
            "lost": float(self.visits["lost"].sum()),
            "forwards": int((directions > 0).sum()),
            "back": int((directions < 0).sum()),
            "flow_forwards": float((directions > 0).sum() / busy),
            "flow_back": float((directions < 0).sum() / busy),
            "share_of_single_file": float(self._file_seconds.sum() / busy),
            "share_of_capacity": self.throughput and self.throughput.share,
            "longest_queue": int(self._queue[1].max(initial=0)),
            "median_wait": float(np.median(waits)) if len(waits) else 0.0,
            "worst_wait": float(waits.max(initial=0)),
            "changes_of_direction": int(np.count_nonzero(np.diff(directions))),
            "never_crossed": len(self.visits) - len(directions),
        }

    @cached_property
    def series(self) -> dict[str, Floats]:
        """The crossings each way and the longest queue, for each second of the run."""
        seconds, crossings = int(self.end - self.start) + 1, self._crossings
        when = (crossings["crossed_at"] - self.start).astype(int)
        forwards, back = (
            np.bincount(when[crossings["direction"] == direction], minlength=seconds) for direction in (1, -1)
        )
        queue = np.zeros(seconds)
        np.maximum.at(queue, (self._queue[0] - self.start).astype(int), self._queue[1])
        return {
            "time": self.start + np.arange(seconds, dtype=float),
            "forwards": forwards * 1.0,
            "back": back * 1.0,
            "queue": queue,
        }

    @cached_property
    def tracks(self) -> dict[int, tuple[Floats, Floats]]:
        """The lines of the space-time diagram: times and offsets, with NaN between two units.

        The keys are the directions of crossing: 1, -1, and 0 for units that did not cross.
        """
        times, visits, _, offsets, _ = (
            column[np.argsort(self.samples.visits, kind="stable")] for column in self.samples
        )
        tracks = {}
        for direction in (1, -1, 0):
            rows = np.flatnonzero(self.visits["direction"][visits] == direction)
            breaks = np.flatnonzero(np.diff(visits[rows])) + 1
            tracks[direction] = (
                np.insert(times[rows], breaks, times[rows][breaks]),
                np.insert(offsets[rows].astype(float), breaks, np.nan),
            )
        return tracks


def usages_of(traffic: Traffic, end: float) -> list[Usage]:
    visits, samples, line_count = traffic.visits, traffic.samples, len(traffic.lines)
    counts = (visits["direction"] != 0) | (visits["is_trying"] != 0)
    visit_lines = np.where(counts, visits["line"], line_count)  # a visit that does not count gets no line
    sample_lines = visit_lines[samples.visits]
    samples = samples._replace(offsets=np.where(samples.lines == sample_lines, samples.offsets, np.nan))
    visit_rows, sample_rows = _split(visit_lines, line_count), _split(sample_lines, line_count)
    usages = []
    for line, its_visits, its_samples in zip(traffic.lines, visit_rows, sample_rows, strict=True):
        chosen = TrafficSamples(*(column[its_samples] for column in samples))
        chosen = chosen._replace(visits=np.searchsorted(its_visits, chosen.visits))
        usages.append(Usage(line, visits[its_visits], chosen, traffic.timeline.start, end, traffic.is_inferred))
    return usages


def ranked(usages: list[Usage]) -> list[Usage]:
    """Sorts by unit-seconds lost, and then by the number of visits, most first."""
    return sorted(usages, key=lambda usage: (-usage.visits["lost"].sum().round(1), -len(usage.visits)))


def _split(keys: Array, count: int) -> list[Array]:
    """Returns, for each key from 0 to `count - 1`, the indexes at which it occurs."""
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.searchsorted(keys[order], np.arange(1, count + 1)))[:count]
