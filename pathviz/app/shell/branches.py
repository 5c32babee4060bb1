"""The branches that are open: the one that is shown, and any other that it is compared with.

A branch is a run, or a fork of one. The window lists them in the panel called Futures.
"""

from dataclasses import dataclass, field, replace
from pathlib import Path
from string import ascii_uppercase

from pathviz.app.shell.analysis import BackgroundAnalysis
from pathviz.app.shell.kernels import KernelLoader
from pathviz.app.shell.request import OpenedFile, OpenRequest
from pathviz.errors import InputError
from pathviz.formats.recording.recording import Recording
from pathviz.multiplayer.lab.source import live_source
from pathviz.render.panes import SecondRun
from pathviz.scenario.commands import Action
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.tuning import Tuning
from pathviz.sources import unsaved
from pathviz.sources.comparison import Comparison
from pathviz.sources.jobs import JobRunner
from pathviz.sources.opening import Settings
from pathviz.sources.playhead import playhead_for
from pathviz.sources.source import Source, source_of

_MOST_OPEN, _RUNS_KEPT = 12, 3
_AGAIN = "started again"


@dataclass(eq=False)
class Branch:
    """A source, with all that is needed to start it again."""

    source: Source
    path: Path
    settings: Settings
    opened: OpenedFile
    baseline: Tuning | None = None  # before anything was tuned in the window
    title: str = "the original"
    letter: str = "A"
    forked_at: float | None = None
    stream: str = field(init=False, default="")  # "game" or "room", if it was received from one

    def __post_init__(self) -> None:
        self.source.rules = self.opened.rules

    @property
    def name(self) -> str:
        return f"{self.letter}: {self.title}"

    @property
    def scenario(self) -> Scenario | None:
        """The scenario as it is in the file, without the request's settings."""
        content = self.opened.content
        return (
            content.scenario if isinstance(content, Recording) else content if isinstance(content, Scenario) else None
        )


def preview_branch(request: OpenRequest, opened: OpenedFile) -> Branch:
    """Returns a branch that needs no kernels. For a scenario, it shows only the map."""
    branch = Branch(source_of(opened.content), request.path, request.settings, opened)
    if branch.scenario is not None:
        branch.baseline = Tuning.of(request.settings.applied_to(branch.scenario))
    return branch


def start_run(request: OpenRequest, opened: OpenedFile) -> Branch:
    """Returns a branch that simulates the file's scenario, even if the file is a recording."""
    branch = preview_branch(request, opened)
    assert branch.scenario is not None
    scenario = request.settings.after(*request.changes).applied_to(branch.scenario)
    return replace(branch, source=live_source(scenario, request.record))


class Branches:
    def __init__(self, first: Branch, jobs: JobRunner, kernels: KernelLoader) -> None:
        self.all, self.shown, self.playhead = [first], first, playhead_for(first.source)
        self.other: Branch | None = None
        self.second: SecondRun | None = None  # the other, as it is drawn
        self.comparison: Comparison | None = None
        self.is_side_by_side = False
        self.retired: list[Branch] = []  # to be closed when nothing reads them
        self.fork_commands: list[Action] | None = None  # for the branch that is being made, if one is
        self._jobs, self._kernels = jobs, kernels
        self._analyses: dict[Branch, BackgroundAnalysis] = {}

    @property
    def pair(self) -> list[Branch]:
        """The shown branch and the one that it is compared with, in the order of the list, the tables and the panes."""
        return [branch for branch in self.all if branch in (self.shown, self.other)]

    @property
    def is_replaceable(self) -> bool:
        """True if a restart replaces the shown branch. Among several, it is kept unless it is an untouched restart."""
        recording = self.shown.source.recording
        return len(self.all) == 1 or (self.shown.title == _AGAIN and not (recording and recording.interventions))

    def analysis_of(self, branch: Branch) -> BackgroundAnalysis:
        if branch not in self._analyses:
            self._analyses[branch] = BackgroundAnalysis(branch.source, self._jobs, self._kernels)
        return self._analyses[branch]

    def check_limit(self) -> None:
        if len(self.all) >= _MOST_OPEN:
            raise InputError(f"{_MOST_OPEN} futures are open, which is the limit. Close one in the Futures panel.")

    def add(self, branch: Branch) -> None:
        """Adds a branch at the end of the list. Its letter follows the last one's, so that the list reads A, B."""
        taken = [one.letter for one in self.all]
        after = ascii_uppercase.index(taken[-1]) + 1 if taken else 0
        branch.letter = next(one for one in ascii_uppercase[after:] + ascii_uppercase if one not in taken)
        self.all.append(branch)

    def start_over(self, branch: Branch, is_playing: bool, is_alone: bool) -> None:
        """Shows a new run. It replaces every branch if `is_alone`, and otherwise the shown one if nothing is lost."""
        replaced = [self.shown] if self.is_replaceable else []
        gone, other = (self.all[:], None) if is_alone else (replaced, self.other)
        self.retired, self.all = self.retired + gone, [one for one in self.all if one not in gone]
        branch.title = _AGAIN if self.all else branch.title
        self.add(branch)
        self.shown, self.playhead = branch, playhead_for(branch.source, self.playhead.speed, is_playing)
        self.compare_with(other)

    def follow(self, branch: Branch, stream: str) -> None:
        """Shows a new run from a game or a room. The last few from the same stream are kept, to compare with."""
        branch.stream = stream
        kept = [one for one in self.all if one.stream or one.source.recording is not None]
        spare = [one for one in kept if one.stream == stream][:-_RUNS_KEPT]
        kept = [one for one in kept if one not in spare][1 - _MOST_OPEN :]
        self.retired, self.all = self.retired + [one for one in self.all if one not in kept], kept
        self.add(branch)
        self.shown, self.playhead = branch, playhead_for(branch.source)
        self.compare_with(None)

    def show(self, branch: Branch, other: Branch | None) -> None:
        if branch is not self.shown:
            self.shown, self.playhead = branch, self.playhead.moved_to(branch.source)
        self.compare_with(other)

    def compare_with(self, other: Branch | None) -> None:
        self.other, self.playhead.other = other, other.source if other else None
        self.second = None
        if other is not None:
            timelines = self.shown.source.timeline, other.source.timeline
            self.second = SecondRun(*timelines, self.is_side_by_side, comes_first=other is self.pair[0])
        sources = tuple(branch.source for branch in self.pair)
        if self.comparison is not None and self.comparison.sources != sources:
            self.comparison.stop()
            self.comparison = None
        if self.comparison is None and other is not None:
            self.comparison = Comparison(self._jobs, sources[0], sources[1], self._kernels.ready)

    def retire(self, branch: Branch) -> None:
        """Removes a branch that is not shown. It is closed later, when no job is reading it."""
        self.all.remove(branch)
        self.retired.append(branch)
        if branch is self.other:
            self.compare_with(None)

    def close_one(self) -> str:
        """Closes one retired branch. Returns a notice for the user, or an empty string."""
        branch = self.retired.pop()
        if (analysis := self._analyses.pop(branch, None)) is not None:
            analysis.cancel()
        source, is_kept = branch.source, branch.source.would_lose_bookmarks
        try:
            if is_kept and source.archive is not None:
                source.flush()
                unsaved.keep(source.archive)
        finally:
            source.close()
        return (
            f"{source.name} has bookmarks that were not saved, so it is kept among the unsaved runs." if is_kept else ""
        )
