"""The sweep that the window shows, and opening its runs. Nothing that a journal names is ever executed."""

from dataclasses import dataclass, field
from pathlib import Path

from pathviz.errors import InputError, quoted
from pathviz.sources.file_watcher import Watcher
from pathviz.sources.opening import Settings
from pathviz.sources.plugins.reloading import WINDOW
from pathviz.sweeps.design import RunKey
from pathviz.sweeps.inputs import EDITION, PLUGIN, digest_of, files_of
from pathviz.sweeps.journal import read_journal
from pathviz.sweeps.scores import Scores
from pathviz.testing.build_id import build_id
from pathviz.testing.engines.program import TRACE


@dataclass(frozen=True)
class Opening:
    path: Path
    settings: Settings
    time: float | None
    caveat: str = ""


@dataclass(frozen=True, eq=False)
class ShownSweep:
    path: Path
    scores: Scores
    watcher: Watcher = field(default_factory=Watcher)

    @staticmethod
    def read(path: Path) -> "ShownSweep":
        watcher, scores = Watcher([path]), Scores(read_journal(path))
        _ = scores.ranking, scores.tried, scores.measures  # here, and not on the window's thread
        return ShownSweep(path, scores, watcher)

    def first_run(self, point: int) -> RunKey:
        """The first that failed, if any did."""
        runs = self.scores.sweep.runs_of(point, self.scores.design.tuning_rounds)
        return max(runs, key=lambda key: bool(runs[key].failure))

    def opening(self, key: RunKey) -> Opening:
        """Our engine simulates it again, and another's trace is played."""
        sweep, design = self.scores.sweep, self.scores.design
        outcome, stage = sweep.outcomes[key], design.stages[key.stage]
        if design.engine:
            if outcome.folder is None:
                raise InputError("This run's trace was not kept. Give the sweep --keep FOLDER to keep them all.")
            return Opening(outcome.folder / TRACE, Settings(), outcome.failed_at)
        if design.inputs.get(PLUGIN, "") != (WINDOW.plugin.version if WINDOW.plugin else ""):
            had = f"the plug-in {quoted(design.plugin)}. Give --plugin that file as it was then"
            raise InputError(f"This sweep's runs had {had if design.plugin else 'no plug-in. Leave out --plugin'}.")
        settings = design.settings_for(sweep.points[key.point], key.seed)
        if digest_of(files_of(stage.path, settings)) != stage.digest:
            caveat = "The scenario's files have changed since the sweep, so this run may differ."
        else:
            caveat = "The sweep was made by another version, so this run may differ." * (
                design.inputs.get(EDITION) != build_id()
            )
        return Opening(stage.path, settings, outcome.failed_at, caveat)
