"""Saves a finding as a scenario: by shrinking the run, or by extracting a part of it."""

from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pathviz.app.shell.files import ask_where_to_save
from pathviz.app.shell.parts import Dialog
from pathviz.app.shell.workspace import Workspace
from pathviz.errors import InputError
from pathviz.formats import file_kinds
from pathviz.formats.output import Output
from pathviz.formats.scenario.writer import write_scenario
from pathviz.scenario.scenario import Scenario
from pathviz.sources.opening import Settings
from pathviz.sources.source import Source
from pathviz.testing.engine_under_test import EngineUnderTest
from pathviz.testing.engines.program import Engine, EngineClosedError, check_program
from pathviz.testing.extraction.extractor import excerpt_around, extract
from pathviz.testing.extraction.unit_histories import Excerpt
from pathviz.testing.shrinking.from_trace import failing_run_from_trace
from pathviz.testing.shrinking.original_run import shrink_failing_run
from pathviz.testing.shrinking.shrinker import ProgressCallback, Shrunk, StopShrinkingError, shrink
from pathviz.timeline.findings import Finding

CHOOSE_ENGINE = Dialog("Shrink with your engine", size=(520, 0))
SHRINKING = Dialog("Shrinking", size=(480, 0), is_closable=False)
EXTRACTED = Dialog("The scenario is saved", size=(480, 0), is_closable=False)


@dataclass
class ShrinkingState:
    path: Path = Path()
    text: str = "Running it again"
    share: float = 0
    is_stopped: bool = False
    result: Scenario | None = None
    was_cut_short: bool = False
    engine: Engine | None = None  # the user's own

    @property
    def engine_options(self) -> list[str]:
        return self.engine.options if self.engine else []


@dataclass
class EngineChoice:
    """The engine that is to shrink a trace. Only the user types its command: it is never taken from a file."""

    command: str = ""  # empty for the reference engine
    stays_up: bool = False
    error: str = ""
    finding: Finding | None = None


def ask_to_shrink(work: Workspace, finding: Finding) -> None:
    choice = work.state(EngineChoice)
    choice.finding, choice.error = finding, ""
    if work.source.recording is None:
        work.open_dialog(CHOOSE_ENGINE)
    else:
        ask_where_to_shrink(work)


def ask_where_to_shrink(work: Workspace) -> bool:
    """Opens the file picker. Returns False, with the reason in `EngineChoice.error`, if the engine cannot be run."""
    choice = work.state(EngineChoice)
    command = choice.command.strip() if work.source.recording is None else ""
    try:
        if command:
            check_program(command)
    except InputError as error:
        choice.error = str(error).removeprefix("--engine: ")
        return False
    assert choice.finding is not None
    start = partial(_shrink, finding=choice.finding, command=command, stays_up=choice.stays_up)
    ask_where_to_save(work, "Save the small scenario", "-shrunk.yaml", file_kinds.SCENARIO, start, "Shrink")
    return True


def ask_to_extract(work: Workspace, finding: Finding | None = None) -> None:
    start = partial(_extract, finding=finding)
    ask_where_to_save(work, "Save the scenario", "-extract.yaml", file_kinds.SCENARIO, start, "Extract")


def stop_shrinking(work: Workspace) -> None:
    state = work.state(ShrinkingState)
    state.is_stopped = True
    if state.engine is not None:
        state.engine.close()  # ends the run in progress, which may have hung


def _shrink(work: Workspace, path: Output, finding: Finding, command: str, stays_up: bool) -> None:
    source, state = work.source, work.reset_state(ShrinkingState)
    state.path, state.engine = path, Engine(command, stays_up=stays_up) if command else None

    def report(text: str, share: float) -> None:
        state.text, state.share = text, share
        if state.is_stopped:
            raise StopShrinkingError

    def run() -> Scenario | None:
        work.kernels.wait()
        with state.engine or nullcontext(), suppress(StopShrinkingError, EngineClosedError):
            shrunk = _shrink_source(source, finding, state.engine, report)
            write_scenario(path, shrunk.scenario)
            state.was_cut_short = not shrunk.is_finished
            return shrunk.scenario
        return None  # it was stopped before the fault had come back

    def deliver(small: Scenario | None) -> None:
        state.result = small
        if small is None:
            work.close_dialog(SHRINKING)

    def fail(error: InputError) -> None:
        work.close_dialog(SHRINKING)
        work.show_error(error)

    work.playhead.pause()
    work.open_dialog(SHRINKING)
    work.jobs.start("", run, deliver, fail)


def _shrink_source(source: Source, finding: Finding, engine: Engine | None, report: ProgressCallback) -> Shrunk:
    if source.recording is not None:
        source.flush()
        return shrink(source.recording, finding, source.rules, report=report)
    under_test = EngineUnderTest(engine=engine)
    failing = failing_run_from_trace(source, finding, under_test, source.rules, Settings(), report)
    return shrink_failing_run(failing, under_test, source.rules, None, report)


def _extract(work: Workspace, path: Output, finding: Finding | None) -> None:
    """Saves a scenario of what is around a finding. With none, it takes what is in view, over the range or the run.

    Of a navmesh it takes the floor of the finding's units, or else of the selected units.
    """
    source, timeline, units = work.source, work.timeline, () if finding else tuple(map(int, work.viewer.selected))
    in_view = Excerpt(*(work.range or (timeline.start, timeline.end)), work.scene.visible)

    def run() -> tuple[Scenario, list[str]]:
        work.kernels.wait()
        scenario, notes = extract(source, excerpt_around(timeline, finding) if finding else in_view, finding, units)
        write_scenario(path, scenario)
        return scenario, notes

    def deliver(result: tuple[Scenario, list[str]]) -> None:
        state = work.reset_state(ShrinkingState)
        state.path, state.result, state.text = path, result[0], " ".join(result[1])
        work.open_dialog(EXTRACTED)

    work.jobs.start("Extracting", run, deliver)
