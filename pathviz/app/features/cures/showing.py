"""Opens the future with a change beside the one without it."""

from dataclasses import replace

from pathviz.app.features.branches.feature import close_branch, show_branch
from pathviz.app.features.cures.searching import CuresState
from pathviz.app.shell.branches import Branch, preview_branch
from pathviz.app.shell.request import OpenedFile, OpenRequest
from pathviz.app.shell.workspace import Workspace
from pathviz.formats.recording.recording import Recording
from pathviz.formats.trace.reader import read_trace
from pathviz.formats.trace.trace import Trace
from pathviz.sources.live import ORIGIN, LiveSource
from pathviz.sources.plugins.reloading import WINDOW_PLUGIN
from pathviz.sources.plugins.versions import agenda_with_plugin
from pathviz.sources.source import played
from pathviz.sweeps.cures.case import FaultyCase
from pathviz.testing.engines.job import job_of
from pathviz.testing.engines.program import TRACE, Engine, Invocation
from pathviz.testing.executors.tasks import RunTask
from pathviz.testing.parameter_values import Values, values_text


def show_change(work: Workspace, change: Values) -> None:
    """Shows the two futures at the moment when the fault is clearest. They replace those of the previous change."""
    state, parent = work.state(CuresState), work.state(CuresState).branch
    assert state.answer is not None
    assert parent is not None
    case, engine = state.answer.case, state.engine.invocation if state.engine else None
    is_repeatable = parent in work.branches.all and _is_repeatable(parent)

    def open_futures() -> list[Branch]:
        if is_repeatable:
            return [_fork(parent, case, change)]
        return [_played(parent, case, one, engine) for one in ({}, change)]

    def discard(branches: list[Branch]) -> None:
        for branch in branches:
            branch.source.close()

    def deliver(branches: list[Branch]) -> None:
        if work.state(CuresState) is not state or (is_repeatable and parent not in work.branches.all):
            discard(branches)
            return
        _close_untouched(work, state.opened)
        for branch in branches:
            work.branches.add(branch)
        state.shown, state.opened = change, branches
        _show_side_by_side(work, parent if is_repeatable else branches[0], branches[-1], case)

    _close_untouched(work, state.opened)
    work.branches.check_limit()
    work.jobs.cancel_discardable()
    work.jobs.start("Opening the two futures", open_futures, deliver, discard=discard)


def _is_repeatable(branch: Branch) -> bool:
    """True if the search's run with no change was this very run. Otherwise that run is opened in its place."""
    recording = branch.source.recording
    return recording is not None and recording.is_of_this_engine and branch.source.network is None


def _fork(parent: Branch, case: FaultyCase, change: Values) -> Branch:
    task, start = case.task(change), case.watch.start
    live = LiveSource.rerun(task.scenario, task.agenda)
    live.name, title = parent.source.name, values_text(change)
    if start:
        return replace(parent, source=live, title=f"{parent.letter} until {start:g} s, then {title}", forked_at=start)
    return replace(parent, source=live, title=title, forked_at=None)


def _played(parent: Branch, case: FaultyCase, change: Values, engine: Invocation | None) -> Branch:
    task = case.task(change)
    task = replace(task, scenario=replace(task.scenario, duration=case.watch.end))
    content = _recording_of(task) if engine is None else _trace_of(task, engine)
    branch = preview_branch(OpenRequest(parent.path), OpenedFile(content, rules=case.rules))
    branch.source.name = case.scenario.name
    return replace(branch, title=values_text(change) or "played again, with no change")


def _recording_of(task: RunTask) -> Recording:
    recording = played(task.scenario, agenda=[*agenda_with_plugin(WINDOW_PLUGIN.plugin), *task.agenda]).recording
    assert recording is not None
    return recording


def _trace_of(task: RunTask, invocation: Invocation) -> Trace:
    with Engine(**invocation._asdict()) as engine:
        folder = engine.play(replace(job_of(task.scenario), own=task.own)).folder
        try:
            return read_trace(folder / TRACE)
        finally:
            engine.discard(folder)


def _close_untouched(work: Workspace, branches: list[Branch]) -> None:
    """Closes those of the branches that are open, and that the user has given no command and no bookmark."""
    for branch in reversed(branches):
        if branch in work.branches.all and len(work.branches.all) > 1 and not _is_touched(work, branch):
            close_branch(work, branch)


def _is_touched(work: Workspace, branch: Branch) -> bool:
    def commands_in(one: Branch | None) -> int:
        given = one.source.recording.interventions[:] if one and one.source.recording else []
        return sum(command.origin == ORIGIN for intervention in given for command in intervention.commands)

    return branch.source.would_lose_bookmarks or commands_in(branch) > commands_in(work.state(CuresState).branch)


def _show_side_by_side(work: Workspace, unchanged: Branch, changed: Branch, case: FaultyCase) -> None:
    work.branches.is_side_by_side = True
    show_branch(work, unchanged)
    work.branches.compare_with(changed)
    work.playhead.run_to(case.finding.clearest_time)
    work.look_at(unchanged.source.stage)
    work.notify(f"{changed.letter} has the change, and {unchanged.letter} does not.")
