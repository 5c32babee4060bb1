"""Compares two sources in the background, as they grow."""

import threading

from pathviz.analysis.diff.divergence import SAME_MOMENT, Divergence, TimelineComparer, moments
from pathviz.analysis.diff.presence import PresenceComparer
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
        self.parting: Divergence | None = None  # the first difference in which units exist, or in where they are
        self.compared_to = min(a.timeline.start, b.timeline.start)
        self._comparers = (
            TimelineComparer(a.timeline, b.timeline),
            TimelineComparer(a.timeline, b.timeline, tolerance=0),
        )
        self._presence, self._has_compared_front = PresenceComparer(a.timeline, b.timeline), False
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

    @property
    def has_compared(self) -> bool:
        """False until the two have had a frame at the same time. Until then, little can be said to be the same."""
        return self._has_compared_front or any(comparer.compared for comparer in self._comparers)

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
        first, parting = (comparer.advance(until) for comparer in self._comparers)
        missing = self._presence.advance(until if parting is None else parting.time)
        first, parting = _earlier(first, missing), _earlier(parting, missing)
        if until <= before and parting is None:
            at_front = self._differences_at_front()
            first, parting = (first, self.parting) if at_front is None else (first or at_front[0], at_front[1])
        self.first, self.parting, self.compared_to = self.first or first or parting, parting, max(until, before)
        if first is not None and not self._is_hash_explained and self._has_kernels.is_set():
            a.flush()
            b.flush()
            self.first, self._is_hash_explained = explain_hash_difference(first, a.recording, b.recording), True
        return until > before

    def _differences_at_front(self) -> list[Divergence | None] | None:
        """Compares the latest tick, so that a change shows at once while paused. Returns None if a run is moving."""
        lengths = [len(source.timeline) for source in self.sources]
        if not all(source.live.is_idle for source in self.sources if source.live):
            return None
        time = min(source.timeline.end for source in self.sources)
        found = [comparer.peek(time) for comparer in self._comparers]
        if lengths != [len(source.timeline) for source in self.sources]:
            return None
        ours, theirs = (source.timeline.at(time).time for source in self.sources)
        self._has_compared_front |= abs(ours - theirs) <= SAME_MOMENT
        return found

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


def _earlier(one: Divergence | None, other: Divergence | None) -> Divergence | None:
    return min(filter(None, (one, other)), key=lambda found: found.time, default=None)


def _settled(source: Source) -> float:
    """Returns the last time whose frames are final. A live run may still be given commands at its latest tick."""
    return source.timeline.end - (0.5 / source.live.scenario.tick_rate if source.live else 0)
