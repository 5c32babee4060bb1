"""Comparing two futures in the background, as they grow."""

import threading

from pathviz.analysis.diff.divergence import Divergence, TimelineComparer, moments
from pathviz.analysis.expectations.judge import Judge, Verdict
from pathviz.analysis.statistics.totals import RunTotals
from pathviz.sources.background import message_for
from pathviz.sources.desync import behind_the_hash
from pathviz.sources.live import LiveSource
from pathviz.sources.source import Source

_STRIDE = 2  # seconds of the timelines that are worked through between looks at whether to stop


class Comparison:
    def __init__(self, a: Source, b: Source, has_kernels: threading.Event) -> None:
        shared_from = max(a.timeline.start, b.timeline.start)
        self.sources, self.tallies = (a, b), (RunTotals(a.timeline, shared_from), RunTotals(b.timeline, shared_from))
        self.first: Divergence | None = None  # of anything
        self.parting: Divergence | None = None  # of who is where
        self.compared_to, self.error = min(a.timeline.start, b.timeline.start), ""
        self._differs = TimelineComparer(a.timeline, b.timeline), TimelineComparer(a.timeline, b.timeline, tolerance=0)
        self._judges = [
            source.recording and Judge(source.recording.scenario, source.timeline, source.rules) for source in (a, b)
        ]
        self._verdicts: list[list[Verdict] | None] = [None, None]
        self._has_kernels, self._stop, self._is_looked_into = has_kernels, threading.Event(), False
        self._thread = threading.Thread(target=self._work, name="comparison", daemon=True)
        self._thread.start()

    @property
    def verdicts(self) -> list[list[Verdict] | None]:
        """For each that has reached its scenario's end."""
        pairs = zip(self.sources, self._verdicts, strict=True)
        return [source.verdicts if isinstance(source, LiveSource) else own for source, own in pairs]

    def stop(self) -> None:
        self._stop.set()
        self._thread.join()

    def _work(self) -> None:
        try:
            while not self._stop.is_set():
                if not any([self._compare_on(), self._tally_on(0), self._tally_on(1)]):
                    self._stop.wait(0.2)
        except Exception as error:
            self.error = message_for(error)

    def _compare_on(self) -> bool:
        a, b = self.sources
        before = self.compared_to
        until = min(_settled(a), _settled(b), max(before + _STRIDE, a.timeline.at(before, +1).time))
        first, self.parting = (differ.advance(until) for differ in self._differs)
        if until == before and self.first is None:
            first = self._difference_at_front()
        self.first, self.compared_to = self.first or first, max(until, before)
        if first is not None and not self._is_looked_into and self._has_kernels.is_set():
            a.flush()
            b.flush()
            self.first, self._is_looked_into = behind_the_hash(first, a.recording, b.recording), True
        return until > before

    def _difference_at_front(self) -> Divergence | None:
        """So that a change shows as soon as it is made, although the run is paused."""
        ends = [source.timeline.end for source in self.sources]
        is_still = all(source.is_idle for source in self.sources if isinstance(source, LiveSource))
        found = self._differs[0].peek(min(ends)) if is_still else None
        return found if ends == [source.timeline.end for source in self.sources] else None

    def _tally_on(self, side: int) -> bool:
        source, tally, judge = self.sources[side], self.tallies[side], self._judges[side]
        before, timeline = tally.time, source.timeline
        until = min(timeline.end, timeline.at(before, +1).time + _STRIDE)
        for frame in moments(timeline, before, until):
            tally.observe(frame)
            if judge and source.recording and not isinstance(source, LiveSource) and self._verdicts[side] is None:
                judge.observe(frame)
                is_empty_end = frame.time == timeline.end and frame.units["is_leaving"].all()
                if frame.time >= source.recording.scenario.duration or is_empty_end:
                    self._verdicts[side] = judge.verdicts()
        return tally.time > before


def _settled(source: Source) -> float:
    """A live run may yet be given commands at its latest tick."""
    return source.timeline.end - (0.5 / source.scenario.tick_rate if isinstance(source, LiveSource) else 0)
