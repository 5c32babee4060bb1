"""What is worked out from one source in the background. Each part starts when it is first asked for."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from pathviz.analysis.chokepoints.finder import CrossingLine
from pathviz.analysis.chokepoints.usage import Usage
from pathviz.analysis.findings.analyzer import Analyzer
from pathviz.analysis.statistics.heat import Heat, heat_of
from pathviz.analysis.statistics.profile import Profile, ProfileTable
from pathviz.analysis.statistics.series import Series, series_of
from pathviz.multiplayer.statistics import NetworkLog, NetworkTable
from pathviz.reports.chokepoints import census_of
from pathviz.sources.background import Follower, Latest
from pathviz.sources.rewinding import OtherEngineError, replayed_tries
from pathviz.sources.source import Source
from pathviz.timeline.findings import Finding
from pathviz.timeline.tried_headings import TriedHeadings


class BackgroundAnalysis:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._inquest: Follower[tuple[list[Finding], list[str]]] | None = None
        self._census: Follower[list[Usage]] | None = None
        self._profile: Follower[ProfileTable] | None = None
        self._network: Follower[NetworkTable] | None = None
        self._drawn: tuple[CrossingLine, ...] = ()
        self._heat, self._tries = Latest[Heat](), Latest[TriedHeadings | None]()
        self._series = Latest[tuple[int, Series]]()

    @property
    def workers(self) -> list[Follower[Any] | Latest[Any]]:
        followers: list[Follower[Any] | None] = [self._inquest, self._census, self._profile, self._network]
        return [*filter(None, followers), self._heat, self._tries, self._series]

    def inquest(self, kernels: threading.Event) -> Follower[tuple[list[Finding], list[str]]]:
        source = self._source
        self._inquest = self._inquest or Follower(source, lambda: Analyzer(source.timeline, source.rules), kernels)
        return self._inquest

    def census(self, drawn: Sequence[CrossingLine], kernels: threading.Event) -> Follower[list[Usage]]:
        """It starts again when the lines change."""
        if self._census is None or (*drawn,) != self._drawn:
            if self._census is not None:
                self._census.stop()
            lines = self._drawn = (*drawn,)
            self._census = Follower(self._source, lambda: census_of(self._source, lines), kernels)
        return self._census

    def profile(self, kernels: threading.Event) -> Follower[ProfileTable]:
        self._profile = self._profile or Follower(self._source, lambda: Profile(self._source.timeline), kernels)
        return self._profile

    def network(self) -> Follower[NetworkTable]:
        (needs_no_kernels := threading.Event()).set()
        self._network = self._network or Follower(self._source, NetworkLog, needs_no_kernels)
        return self._network

    def heat(self, kind: str, start: float, end: float) -> Heat | None:
        """While a longer range is being worked out, the last is shown."""
        timeline, bounds, last = self._source.timeline, self._source.bounds, self._heat.answered
        is_longer = last is not None and (last[1].kind, last[1].start) == (kind, start) and last[1].end <= end
        if not (is_longer and self._heat.is_busy):
            self._heat.ask((kind, start, end), lambda is_stale: heat_of(timeline, kind, start, end, bounds, is_stale))
        return last[1] if last is not None and last[1].kind == kind else None

    def series(self, unit: int, start: float, end: float) -> Series:
        """Until those of this range are known, the unit's last are shown."""
        timeline, last = self._source.timeline, self._series.answered
        if not self._series.is_busy:
            self._series.ask((unit, start, end), lambda stale: (unit, series_of(timeline, unit, start, end, stale)))
        return last[1][1] if last is not None and last[1][0] == unit else {}

    def tries(self, time: float, unit: int) -> TriedHeadings | None:
        source, recording = self._source, self._source.recording

        def replay(_: object) -> TriedHeadings | None:
            source.flush()
            with suppress(OtherEngineError):
                return replayed_tries(recording, time, unit) if recording else None
            return None

        return self._tries.ask((time, unit), replay)

    def stop(self) -> None:
        for worker in self.workers:
            worker.stop()
