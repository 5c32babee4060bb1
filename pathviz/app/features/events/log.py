"""The state of the Events panel: what the user asked for, and the rows that answer it."""

from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np

from pathviz.analysis.event_log.changes import ChangeFinder
from pathviz.analysis.event_log.listing import LogListing, LogRow
from pathviz.analysis.event_log.matching import EventMatcher
from pathviz.analysis.event_log.query import LogQuery, terms_of
from pathviz.app.features.events.other_rows import other_rows
from pathviz.app.features.findings.feature import findings_job
from pathviz.app.shell.workspace import Workspace
from pathviz.sources.jobs import BackgroundJob, LatestAnswer
from pathviz.timeline.event_kinds import MINOR_KINDS


@dataclass
class EventsState:
    """The user's choices. They outlast a restart and a change of branch, and are reset when another file opens."""

    search: str = ""
    hidden_kinds: frozenset[str] = field(default_factory=lambda: frozenset(kind.name.lower() for kind in MINOR_KINDS))
    is_only_selection: bool = False
    is_only_range: bool = False
    is_waiting: bool = False  # for a listing that answers these choices, for all of the run so far
    _growth: Hashable = None  # how far the run had come when the listing was last asked for

    def query(self, work: Workspace) -> LogQuery:
        units = np.sort(work.viewer.selected).astype(np.int64).tobytes() if self.is_only_selection else None
        span = work.range if self.is_only_range and work.range else LogQuery.span
        return LogQuery(terms_of(work.timeline, self.search), self.hidden_kinds, units, span)

    def listing(self, work: Workspace) -> LogListing | None:
        """Returns the latest listing of the shown branch, and starts a job for a newer one if need be."""
        worker: LatestAnswer[LogListing] = work.analysis.latest_answer("events")
        timeline, index, query = work.timeline, work.analysis.events, self.query(work)
        found, marks = findings_job(work).result, work.source.bookmarks
        changes, has_all_changes = _changes(work)
        growth = index.version, id(found), len(changes), marks, len(timeline.remarks)
        if not worker.is_busy:  # or a run that grows quickly would cancel each job before it ends
            self._growth = growth
        latest = None if (answered := worker.answered) is None else answered[1]

        def list_rows(job: BackgroundJob) -> LogListing:
            is_same = latest is not None and latest.matcher.query == query
            matcher = latest.matcher if latest is not None and is_same else EventMatcher(timeline, query)
            others = [*changes, *other_rows(found[0] if found else (), marks, timeline.remarks[:])]
            return LogListing(matcher, index.blocks, others, lambda: job.sleep(0))

        answer = worker.ask(work.jobs, (query, self._growth), list_rows)
        self.is_waiting = answer is None or self._growth != growth or not (index.is_up_to_date and has_all_changes)
        return latest if answer is None else answer


def _changes(work: Workspace) -> tuple[list[LogRow], bool]:
    """Returns the rows for the changes that no event tells, and whether they cover all of the run so far."""
    source = work.source
    if source.trace is None and source.network is None and source.network_controls is None:
        return [], True  # our engine logs all of its own, so its frames need not be read
    follower = work.analysis.follow("changes", lambda: ChangeFinder(source.timeline), needs_kernels=False)
    return follower.result or [], follower.time >= source.timeline.end
