"""Auditing the searches of a run."""

from pathviz.analysis.findings.bodies import walls_of
from pathviz.analysis.findings.store import FindingStore
from pathviz.analysis.searches.audit import audit_on_grid
from pathviz.analysis.searches.faults import SearchFault
from pathviz.analysis.searches.graph_audit import audit_graph
from pathviz.records import NONE
from pathviz.search.pather import Pather
from pathviz.timeline.findings import Finding
from pathviz.timeline.frames import Frame
from pathviz.timeline.paths import SearchRecord
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Domain, Ground


class SearchAuditor:
    """Audits every search of a run that has node events, or that our engine can repeat.

    Each kind of fault is one finding, however many searches have it.
    """

    def __init__(self, timeline: Timeline, store: FindingStore) -> None:
        self._timeline, self._store, self._pather = timeline, store, Pather()
        self._seen, self.audited = timeline.searches.oldest, 0

    def observe(self, frame: Frame) -> None:
        searches = self._timeline.searches
        if self._seen == len(searches):
            return
        first, self._seen = self._seen, searches.count_until(frame.time)
        for number, search in enumerate(searches.span(first, self._seen), first):
            if search.can_be_stepped:
                self._report(number, search, audit_search(self._pather, self._timeline, frame, search))
                self.audited += 1

    def _report(self, number: int, search: SearchRecord, faults: list[SearchFault]) -> None:
        units = () if search.unit == NONE else (search.unit,)
        for fault in faults:
            text = f"in a search{''.join(f' for {self._timeline.label(unit)}' for unit in units)}, {fault.text}"
            finding = Finding(
                fault.kind, search.time, fault.at, units, text, search=number, event=fault.event, height=fault.height
            )
            self._store.report(finding, search.time)


def audit_search(pather: Pather, timeline: Timeline, frame: Frame, search: SearchRecord) -> list[SearchFault]:
    """Returns the first fault of each kind in a search of any engine. `frame` has the ground that it ran on."""
    if search.graph is not None:
        return audit_graph(search, timeline.space, frame.mesh)
    ground = search.query.ground if search.query else frame.ground
    return audit_on_grid(pather, search, ground, walls_for(timeline, search, ground))


def walls_for(timeline: Timeline, search: SearchRecord, ground: Ground | None) -> int:
    return int(Domain.LAND) if search.unit == NONE else walls_of(timeline.roster[search.unit], ground)
