"""A sweep's journal, and requests that open its runs. Nothing that a journal names is ever executed."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from pathviz import resources
from pathviz.app.shell.request import OpenRequest, read_request
from pathviz.errors import InputError, error_at, quoted
from pathviz.sources.file_watcher import FileWatcher
from pathviz.sources.opening import Settings
from pathviz.sources.plugins.reloading import WINDOW_PLUGIN
from pathviz.sweeps.design import RunKey
from pathviz.sweeps.inputs import BUILD_INPUT, PLUGIN_INPUT, digest_of, files_of
from pathviz.sweeps.journal import read_journal
from pathviz.sweeps.scores import Scores
from pathviz.testing.build_id import build_id
from pathviz.testing.engines.program import TRACE


@dataclass(frozen=True, eq=False)
class ShownSweep:
    path: Path
    scores: Scores
    watcher: FileWatcher = field(default_factory=FileWatcher)

    @staticmethod
    def read(path: Path) -> "ShownSweep":
        watcher, scores = FileWatcher([path]), Scores(read_journal(path))
        _ = scores.ranking, scores.tried, scores.measures  # here, and not on the window's thread
        return ShownSweep(path, scores, watcher)

    def first_run(self, point: int) -> RunKey:
        """Returns a point's first failed run, or else its first run."""
        runs = self.scores.sweep.runs_of(point, self.scores.design.tuning_rounds)
        return max(runs, key=lambda key: bool(runs[key].failure))

    def request_for(self, key: RunKey) -> OpenRequest:
        """Returns the request that opens a run. Our engine simulates it again; another engine's trace is played."""
        sweep, design = self.scores.sweep, self.scores.design
        outcome, stage = sweep.outcomes[key], design.scenarios[key.scenario]
        if design.engine:
            if outcome.folder is None:
                raise InputError("This run's trace was not kept. Give the sweep --keep FOLDER to keep them all.")
            return OpenRequest(outcome.folder / TRACE, Settings(), outcome.failed_at, sweep_run=key)
        if design.inputs.get(PLUGIN_INPUT, "") != (WINDOW_PLUGIN.plugin.version if WINDOW_PLUGIN.plugin else ""):
            had = f"the plug-in {quoted(design.plugin)}. Give --plugin that file as it was then"
            raise InputError(f"This sweep's runs had {had if design.plugin else 'no plug-in. Leave out --plugin'}.")
        settings = design.settings_for(sweep.points[key.point], key.seed)
        if digest_of(files_of(stage.path, settings)) != stage.digest:
            caveat = "The scenario's files have changed since the sweep, so this run may differ."
        elif design.inputs.get(BUILD_INPUT) != build_id():
            caveat = "The sweep was made by another version, so this run may differ."
        else:
            caveat = ""
        return OpenRequest(stage.path, settings, outcome.failed_at, sweep_run=key, notice=caveat)


def request_for_sweep(request: OpenRequest, sweep: ShownSweep) -> OpenRequest:
    """Returns the request for a sweep's best run.

    If that cannot be opened, the demo is, so that the plot still shows.
    """
    if request.settings != Settings():
        raise error_at(sweep.path, None, "a sweep's runs open as they were, so it takes no preset, seed or parameters")
    notice = ""
    for row in sweep.scores.ranking[:1]:
        try:
            run = sweep.request_for(sweep.first_run(row.point))
            read_request(run)
            return replace(
                run,
                time=run.time if request.time is None else request.time,
                record=request.record,
                compare=request.compare,
                side_by_side=request.side_by_side,
                rules=request.rules,
            )
        except InputError as error:
            notice = str(error)
    return OpenRequest(resources.demo(), notice=notice)
