"""Searches for the cures of a finding, in the background."""

from contextlib import nullcontext
from dataclasses import dataclass, field

from pathviz.app.features.findings.feature import findings_of
from pathviz.app.features.findings.shrinking import EngineChoice
from pathviz.app.shell.branches import Branch
from pathviz.app.shell.parts import Dock, Panel
from pathviz.app.shell.workspace import Workspace
from pathviz.errors import InputError
from pathviz.sources.jobs import BackgroundJob
from pathviz.sources.opening import Settings
from pathviz.sources.plugins.reloading import WINDOW_PLUGIN
from pathviz.sources.source import Source
from pathviz.sweeps.axes import parse_axes
from pathviz.sweeps.cures.answer import CureAnswer
from pathviz.sweeps.cures.candidates import Candidates, declared_candidates, given_candidates
from pathviz.sweeps.cures.case import FaultyCase, case_of, case_of_failing_run
from pathviz.sweeps.cures.search import CureSearch, most_runs_at_once
from pathviz.testing.engine_under_test import EngineUnderTest
from pathviz.testing.engines.program import Engine, check_program
from pathviz.testing.executors.choice import executor_for
from pathviz.testing.parameter_values import Values
from pathviz.testing.shrinking.from_trace import failing_run_from_trace
from pathviz.testing.shrinking.original_run import OriginalRun
from pathviz.testing.shrinking.shrinker import ProgressCallback
from pathviz.timeline.findings import Finding

CURES = Panel("Cures", Dock.UNDER_THE_MAP)


@dataclass
class CuresState:
    """The latest question. Its job writes `text`, `share` and `answer`, and the window only reads them."""

    finding: Finding | None = None
    branch: Branch | None = None
    job: BackgroundJob | None = None  # None while a trace waits for the choice of an engine
    engine: Engine | None = None  # the user's own
    text: str = "Starting"
    share: float = 0
    answer: CureAnswer | None = None
    error: str = ""
    shown: Values | None = None  # the change that is open beside the run
    opened: list[Branch] = field(default_factory=list)  # for that

    @property
    def is_searching(self) -> bool:
        return self.job is not None and self.job.is_running and not self.job.is_cancelled()


@dataclass
class OwnValues:
    """The values that the user wants tried on their own engine, as `--vary` takes them, with spaces between."""

    text: str = ""


def ask_for_cures(work: Workspace, finding: Finding) -> None:
    """Starts the search. For a trace, the panel first asks which engine is to play it."""
    stop_search(work)
    state = work.reset_state(CuresState)
    state.finding, state.branch = finding, work.branch
    work.show_panel(CURES)
    if work.source.recording is not None:
        start_search(work)


def start_search(work: Workspace) -> None:
    state, finding = work.state(CuresState), work.state(CuresState).finding
    assert state.branch is not None
    assert finding is not None
    source, findings = state.branch.source, findings_of(work, state.branch)
    try:
        state.engine, own_candidates = _own_engine(work) if source.recording is None else (None, None)
    except InputError as error:
        state.error = str(error).removeprefix("--engine: ").removeprefix("--vary")
        return
    under_test = EngineUnderTest(None if state.engine else WINDOW_PLUGIN.plugin, state.engine)

    def run(job: BackgroundJob) -> None:
        search: CureSearch | None = None

        def report(text: str, share: float) -> None:
            state.text, state.share, state.answer = text, share, search.answer() if search else None
            job.sleep(0)

        with under_test.engine or nullcontext():
            work.kernels.wait_for_searches()
            case = _case_of(source, finding, findings, under_test, report)
            candidates = own_candidates or declared_candidates(case)
            with executor_for(under_test, most_runs_at_once(candidates), None) as executor:
                search = CureSearch(case, executor, under_test.engine is not None, report)
                state.answer = search.run(candidates)

    def fail(error: InputError) -> None:
        state.error, state.answer, state.job = str(error), None, None

    work.playhead.pause()
    state.error, state.job = "", work.jobs.start_unseen(run, fail)


def stop_search(work: Workspace) -> None:
    state = work.state(CuresState)
    if state.job is not None and state.is_searching:
        state.job.cancel()
        if state.engine is not None:
            state.engine.close()  # ends the runs in progress, which may have hung


def _own_engine(work: Workspace) -> tuple[Engine | None, Candidates | None]:
    choice = work.state(EngineChoice)
    if not (command := choice.command.strip()):
        return None, None
    check_program(command)
    if not (words := work.state(OwnValues).text.split()):
        raise InputError("Give the values of your engine's parameters to try, such as patience=2,4,8.")
    candidates = given_candidates(parse_axes(words, has_engine=True), {})
    return Engine(command, stays_up=choice.stays_up), candidates


def _case_of(
    source: Source, finding: Finding, findings: list[Finding], under_test: EngineUnderTest, report: ProgressCallback
) -> FaultyCase:
    if (recording := source.recording) is None:
        failing = failing_run_from_trace(source, finding, under_test, source.rules, Settings(), report, "Try")
        return case_of_failing_run(failing, source.rules)
    source.flush()
    return case_of(OriginalRun(recording.scenario, source.timeline, recording), finding, findings, source.rules)
