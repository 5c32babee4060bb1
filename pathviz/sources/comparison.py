"""Compares two sources in the background, as they grow."""

import threading

from pathviz.analysis.diff.divergence import Divergence, TimelineComparer, moments
from pathviz.analysis.expectations.judge import Judge, Verdict
from pathviz.analysis.statistics.totals import RunTotals
from pathviz.sources.desync import explain_hash_difference
from pathviz.sources.jobs import BackgroundJob, JobRunner
from pathviz.sources.source import Source

_STRIDE = 2  # seconds of the timelines that are worked through between looks at whether to stop


class Comparison:
    def __init__(self, jobs: JobRunner, a: Source, b: Source, has_kernels: threading.Event) -> None:
        shared_from = max(a.timeline.start, b.timeline.start)
        self.sources, self.totals = (a, b), (RunTotals(a.timeline, shared_from), RunTotals(b.timeline, shared_from))
        self.first: Divergence | None = None  # the first difference of any kind
        self.parting: Divergence | None = None  # the first difference in the units' positions
        self.compared_to = min(a.timeline.start, b.timeline.start)
        self._comparers = (
            TimelineComparer(a.timeline, b.timeline),
            TimelineComparer(a.timeline, b.timeline, tolerance=0),
        )
        self._judges = [
            source.recording and Judge(source.recording.scenario, source.timeline, source.rules) for source in (a, b)
        ]
        self._verdicts: list[list[Verdict] | None] = [None, None]
        self._has_kernels, self._is_hash_explained = has_kernels, False
        self._job = jobs.start_unseen(self._work)

    @property
    def verdicts(self) -> list[list[Verdict] | None]:
        """The verdicts of each source, or None for one that has not reached its scenario's end."""
        pairs = zip(self.sources, self._verdicts, strict=True)
        return [source.live.verdicts if source.live else own for source, own in pairs]

    def stop(self) -> None:
        self._job.cancel()
        self._job.join()

    def _work(self, job: BackgroundJob) -> None:
        while not job.is_cancelled():
            if not any([self._compare_more(), self._add_up_more(0), self._add_up_more(1)]):
                job.sleep(0.2)

    def _compare_more(self) -> bool:
        a, b = self.sources
        before = self.compared_to
        until = min(_settled(a), _settled(b), max(before + _STRIDE, a.timeline.at(before, +1).time))
        first, self.parting = (comparer.advance(until) for comparer in self._comparers)
        if until == before and self.first is None:
            first = self._difference_at_front()
        self.first, self.compared_to = self.first or first, max(until, before)
        if first is not None and not self._is_hash_explained and self._has_kernels.is_set():
            a.flush()
            b.flush()
            self.first, self._is_hash_explained = explain_hash_difference(first, a.recording, b.recording), True
        return until > before

    def _difference_at_front(self) -> Divergence | None:
        """Returns a difference at the latest tick, so that a change shows at once even while the run is paused."""
        ends = [source.timeline.end for source in self.sources]
        is_still = all(source.live.is_idle for source in self.sources if source.live)
        found = self._comparers[0].peek(min(ends)) if is_still else None
        return found if ends == [source.timeline.end for source in self.sources] else None

    def _add_up_more(self, side: int) -> bool:
        source, totals, judge = self.sources[side], self.totals[side], self._judges[side]
        before, timeline = totals.time, source.timeline
        until = min(timeline.end, timeline.at(before, +1).time + _STRIDE)
        for frame in moments(timeline, before, until):
            totals.observe(frame)
            if judge and source.recording and not source.live and self._verdicts[side] is None:
                judge.observe(frame)
                is_empty_end = frame.time == timeline.end and frame.units["is_leaving"].all()
                if frame.time >= source.recording.scenario.duration or is_empty_end:
                    self._verdicts[side] = judge.verdicts()
        return totals.time > before


def _settled(source: Source) -> float:
    """Returns the last time whose frames are final. A live run may still be given commands at its latest tick."""
    return source.timeline.end - (0.5 / source.live.scenario.tick_rate if source.live else 0)
