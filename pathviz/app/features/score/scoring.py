"""Scores a branch in the background. The card, the blame, the heat map and each unit's delay all read that result."""

from dataclasses import dataclass

from pathviz.analysis.delay.account import Ending
from pathviz.analysis.score.meter import ScoreMeter
from pathviz.analysis.score.score import Score
from pathviz.app.shell.branches import Branch
from pathviz.app.shell.workspace import Workspace
from pathviz.sources.jobs import FrameFollower
from pathviz.timeline.frames import Frame
from pathviz.timeline.timeline import Timeline

LAG = 2  # seconds of a run by which its score may be behind before the window says so


@dataclass(frozen=True, eq=False)
class ScoreSoFar:
    """The score of a run from its start up to some time."""

    score: Score
    start: float
    end: float
    is_whole: bool  # the run was over by then
    is_done: bool  # it was over, and no order was still under way, so a longer run would have lost no more

    @property
    def seconds(self) -> float:
        return self.end - self.start


class _Scorer:
    def __init__(self, timeline: Timeline) -> None:
        self._meter, self._start, self._end = ScoreMeter(timeline), timeline.start, timeline.start

    def observe(self, frame: Frame) -> None:
        self._meter.observe(frame)
        self._end = frame.time

    def result(self, is_over: bool) -> ScoreSoFar:
        score = self._meter.result(is_over)
        is_done = is_over and not (score.account.orders["ending"] == Ending.UNDER_WAY).any()
        return ScoreSoFar(score, self._start, self._end, is_over, is_done)


def score_job(work: Workspace, branch: Branch | None = None) -> FrameFollower[ScoreSoFar]:
    """Returns the job that scores a branch, by default the shown one. The first call starts it."""
    branch = branch or work.branch
    timeline, kernels = branch.source.timeline, work.kernels

    def begin() -> _Scorer:
        # Chokepoints and best routes use the kernels that are loaded last. Compiling those here would stall the window.
        kernels.wait_for_searches()
        kernels.wait_for_meshes()
        return _Scorer(timeline)

    return work.branches.analysis_of(branch).follow("score", begin)


def progress_text(work: Workspace) -> str:
    """Returns a line that says how far the shown branch has been scored."""
    timeline, kernels = work.timeline, work.kernels
    if not (kernels.are_searches_ready and kernels.are_meshes_ready):
        return "Adding up lost time starts when the engine has loaded."
    return f"Adding up lost time: {max(score_job(work).time, timeline.start):,.0f} of {timeline.end:,.0f} s"
