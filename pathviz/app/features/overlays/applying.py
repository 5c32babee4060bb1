"""Which overlays can apply to the open source. The others are not offered."""

from dataclasses import dataclass, field
from functools import partial
from weakref import WeakKeyDictionary

from pathviz.app.shell.workspace import Workspace
from pathviz.overlays.algorithms import OF_ALGORITHM
from pathviz.overlays.catalogue import OVERLAYS
from pathviz.overlays.logged import Logged, logged_in
from pathviz.overlays.search import algorithm_of
from pathviz.timeline.frames import Frame
from pathviz.timeline.timeline import REFERENCE_ENGINE, Timeline


@dataclass
class _Known:
    logged: WeakKeyDictionary[Timeline, Logged] = field(default_factory=WeakKeyDictionary)  # it only ever grows


class _LoggedObserver:
    """Reads every frame of a trace, since what an overlay needs may be in only a few of them."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._logged = timeline, Logged.NOTHING

    def observe(self, frame: Frame) -> None:
        self._logged = logged_in(self._timeline, frame, self._logged)

    def result(self, is_over: bool) -> Logged:
        return self._logged


def applying_overlays(work: Workspace) -> set[str]:
    """Returns the names of the overlays that have something to draw in the source, at any time.

    A second run that is shown counts too. An algorithm's own overlay applies while a search by it is shown.
    """
    frame, logged = work.scene.frame, _logged_by(work, work.scene.timeline, work.scene.frame)
    if work.timeline.engine != REFERENCE_ENGINE:
        job = work.analysis.follow("logged", partial(_LoggedObserver, work.timeline), needs_kernels=False)
        logged |= job.result or Logged.NOTHING
    algorithms = {algorithm_of(work.scene.player)}
    if (second := work.second) is not None and len(second.timeline):
        logged |= _logged_by(work, second.timeline, second.timeline.at(frame.time))
        if (versus := second.viewer.probe) is not None and versus.query is not None:
            algorithms.add(versus.query.algorithm)
    idle = {overlay.name for algorithm, overlay in OF_ALGORITHM.items() if algorithm not in algorithms}
    return {name for name, overlay in OVERLAYS.items() if overlay.applies(frame, logged)} - idle


def _logged_by(work: Workspace, timeline: Timeline, frame: Frame) -> Logged:
    known = work.state(_Known).logged
    known[timeline] = logged_in(timeline, frame, known.get(timeline, Logged.NOTHING))
    return known[timeline]
