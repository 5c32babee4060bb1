"""What the editor does for each picture."""

from collections.abc import Callable
from functools import partial

from pathviz.app.editor import saving
from pathviz.app.editor.history import Draft
from pathviz.app.editor.members import ids_of
from pathviz.app.editor.revisions import tuned
from pathviz.app.editor.staging import is_staging, latest_tuning, stage
from pathviz.app.editor.state import Editor
from pathviz.app.editor.tracking import draft_of, track
from pathviz.app.toolbox import EDITORS_OWN, Tool
from pathviz.app.workspace import Workspace
from pathviz.errors import InputError
from pathviz.formats.rules import Rules
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.tuning import Tuning
from pathviz.sources.plugins.reloading import WINDOW
from pathviz.sources.plugins.versions import from_the_start
from pathviz.sources.run import Run
from pathviz.testing.result import Result, run_and_judge
from pathviz.timeline.frames import Frame


def update(work: Workspace) -> None:
    editor = work.options.editor
    track(work)
    saving.keep_safe(work)
    saving.ask_before_quitting(work)
    draft = draft_of(work)
    if draft is None:
        work.tool = Tool.SELECT if work.tool in EDITORS_OWN else work.tool
    elif draft.is_in_step:
        _select_placed(work)
    elif not (is_staging(work) or work.loader.label):
        stage(work, draft)
    _judge(work, draft)
    editor.points = editor.points if work.tool is Tool.PATROL or editor.stroke is not None else []
    editor.source *= work.tool is Tool.GATHER


def _select_placed(work: Workspace) -> None:
    editor = work.options.editor
    if editor.group_to_select and len(ids := ids_of(work.timeline.roster, {editor.group_to_select: ()})):
        work.select(ids)
        editor.group_to_select = ""


def _judge(work: Workspace, draft: Draft | None) -> None:
    """The scenario is run to its end in the background, just as its file would be."""
    editor = work.options.editor
    is_wanted = editor.is_open and draft is not None and draft.is_in_step and work.loader.has_kernels
    if draft is None or not is_wanted or not _can_fail(draft.version.document):
        editor.judge.stop()
        editor.outcome = None
        return
    tuning, version = latest_tuning(work.future), draft.version
    question = version.identity, WINDOW.plugin, tuning.preset, *tuning.values.values(), *tuning.types.values()
    editor.outcome = editor.judge.ask(question, partial(_outcome, editor, version.document, tuning, work.source.rules))
    work.error, editor.judge.error = work.error or editor.judge.error, ""


def _can_fail(scenario: Scenario) -> bool:
    return bool(scenario.expectations) or any(command.time > 0 for command in scenario.commands)


def _outcome(
    editor: Editor, scenario: Scenario, tuning: Tuning, rules: Rules, is_stale: Callable[[], bool]
) -> Result | str:
    def watch(frame: Frame) -> None:
        editor.judged_to = frame.time
        if is_stale():
            raise InterruptedError

    try:
        return run_and_judge(
            Run(tuned(scenario, tuning), agenda=from_the_start(WINDOW.plugin), forgets=True), watch, rules
        )
    except InputError as error:
        return str(error)
