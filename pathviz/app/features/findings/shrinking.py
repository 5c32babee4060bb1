"""Saves a finding as a scenario: by shrinking the run, or by extracting a part of it."""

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
from pathviz.testing.extraction.extractor import excerpt_around, extract
from pathviz.testing.extraction.unit_histories import Excerpt
from pathviz.testing.shrinking.shrinker import StopShrinkingError, shrink
from pathviz.timeline.findings import Finding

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


def ask_to_shrink(work: Workspace, finding: Finding) -> None:
    start = partial(_shrink, finding=finding)
    ask_where_to_save(work, "Save the small scenario", "-shrunk.yaml", file_kinds.SCENARIO, start, "Shrink")


def ask_to_extract(work: Workspace, finding: Finding | None = None) -> None:
    start = partial(_extract, finding=finding)
    ask_where_to_save(work, "Save the scenario", "-extract.yaml", file_kinds.SCENARIO, start, "Extract")


def stop_shrinking(work: Workspace) -> None:
    work.state(ShrinkingState).is_stopped = True


def _shrink(work: Workspace, path: Output, finding: Finding) -> None:
    source, state = work.source, work.reset_state(ShrinkingState)
    state.path = path

    def report(text: str, share: float) -> None:
        state.text, state.share = text, share
        if state.is_stopped:
            raise StopShrinkingError

    def run() -> Scenario:
        assert source.recording is not None
        source.flush()
        small, is_finished = shrink(source.recording, finding, source.rules, report=report)
        write_scenario(path, small)
        state.was_cut_short = not is_finished
        return small

    def fail(error: InputError) -> None:
        work.close_dialog(SHRINKING)
        work.show_error(error)

    work.playhead.pause()
    work.open_dialog(SHRINKING)
    work.jobs.start("", run, lambda small: setattr(state, "result", small), fail)


def _extract(work: Workspace, path: Output, finding: Finding | None) -> None:
    """Saves a scenario of what is around a finding. With none, it takes what is in view, over the loop or the run.

    Of a navmesh it takes the floor of the finding's units, or else of the selected units.
    """
    source, timeline, units = work.source, work.timeline, () if finding else tuple(map(int, work.viewer.selected))
    in_view = Excerpt(*(work.playhead.loop or (timeline.start, timeline.end)), work.scene.visible)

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
