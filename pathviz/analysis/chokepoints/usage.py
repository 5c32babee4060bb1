"""What each line cost, from the traffic that was measured across it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pathviz.analysis.chokepoints.finder import CrossingLine
from pathviz.analysis.chokepoints.traffic import LineVisit, Traffic, TrafficSamples
from pathviz.records import Array, Floats, Table

_LULL = 3  # seconds with no crossing and no queue, which do not count as busy


@dataclass(frozen=True, eq=False)
class Usage:
    line: CrossingLine
    visits: Table[LineVisit]  # those that count
    sightings: TrafficSamples  # of those; `visits` are rows of the above
    start: float
    end: float
    is_inferred: bool

    @cached_property
    def _crossings(self) -> Table[LineVisit]:
        rows = np.flatnonzero(self.visits["direction"])
        crossed: Table[LineVisit] = self.visits[rows[np.argsort(self.visits["crossed_at"][rows])]]
        return crossed

    @cached_property
    def _queue(self) -> tuple[Floats, Array]:
        """The moments at which there was one, and its length."""
        return np.unique(self.sightings.times[self.sightings.is_held], return_counts=True)

    @cached_property
    def busy_seconds(self) -> float:
        """While units crossed or queued. Each spell also has the time that its first unit takes up."""
        gaps = np.diff(np.sort(np.concatenate([self._crossings["crossed_at"], self._queue[0]])))
        each = self._crossings["file_seconds"].mean() if len(self._crossings) else 0
        return float(gaps[gaps <= _LULL].sum() + each * (1 + (gaps > _LULL).sum()))

    @cached_property
    def figures(self) -> dict[str, float]:
        directions, waits, busy = self._crossings["direction"], self.visits["waited"], self.busy_seconds or np.inf
        return {
            "lost": float(self.visits["lost"].sum()),
            "forwards": int((directions > 0).sum()),
            "back": int((directions < 0).sum()),
            "flow_forwards": float((directions > 0).sum() / busy),
            "flow_back": float((directions < 0).sum() / busy),
            "share_of_single_file": float(self._crossings["file_seconds"].sum() / busy),
            "longest_queue": int(self._queue[1].max(initial=0)),
            "median_wait": float(np.median(waits)) if len(waits) else 0.0,
            "worst_wait": float(waits.max(initial=0)),
            "changes_of_direction": int(np.count_nonzero(np.diff(directions))),
            "never_crossed": len(self.visits) - len(directions),
        }

    @cached_property
    def series(self) -> dict[str, Floats]:
        """For each second from its `time` on: the crossings each way, and the longest queue."""
        seconds, crossings = int(self.end - self.start) + 1, self._crossings
        when = (crossings["crossed_at"] - self.start).astype(int)
        forwards, back = (np.bincount(when[crossings["direction"] == way], minlength=seconds) for way in (1, -1))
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
        """The space-time diagram: times and offsets for each direction, and 0 for none, with NaN between units."""
        times, visits, _, offsets, _ = (
            column[np.argsort(self.sightings.visits, kind="stable")] for column in self.sightings
        )
        tracks = {}
        for way in (1, -1, 0):
            own = np.flatnonzero(self.visits["direction"][visits] == way)
            breaks = np.flatnonzero(np.diff(visits[own])) + 1
            tracks[way] = (
                np.insert(times[own], breaks, times[own][breaks]),
                np.insert(offsets[own].astype(float), breaks, np.nan),
            )
        return tracks


def usages_of(traffic: Traffic, end: float) -> list[Usage]:
    visits, seen = traffic.visits, traffic.sightings
    counts = (visits["direction"] != 0) | (visits["is_trying"] != 0)
    lines = np.where(counts, visits["line"], len(traffic.lines))
    seen, usages = seen._replace(offsets=np.where(seen.lines == lines[seen.visits], seen.offsets, np.nan)), []
    for line, own, sighted in zip(
        traffic.lines, _split(lines, len(traffic.lines)), _split(lines[seen.visits], len(traffic.lines)), strict=True
    ):
        sightings = TrafficSamples(*(column[sighted] for column in seen))._replace(
            visits=np.searchsorted(own, seen.visits[sighted])
        )
        usages.append(Usage(line, visits[own], sightings, traffic.timeline.start, end, traffic.is_inferred))
    return usages


def ranked(usages: list[Usage]) -> list[Usage]:
    """By unit-seconds lost, and then by traffic."""
    return sorted(usages, key=lambda usage: (-usage.visits["lost"].sum().round(1), -len(usage.visits)))


def _split(keys: Array, count: int) -> list[Array]:
    """The indices that have each key below the count."""
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.searchsorted(keys[order], np.arange(1, count + 1)))[:count]
