"""Runs the torture suite in the background."""

import os
from collections.abc import Sequence
from pathlib import Path

from pathviz.formats.progress import listening
from pathviz.sources.jobs import BackgroundJob, JobRunner
from pathviz.sources.opening import Settings
from pathviz.sources.plugins.reloading import WINDOW_PLUGIN
from pathviz.testing.engine_under_test import EngineUnderTest
from pathviz.testing.suite.runner import Case, plan, run_cases

SEEDS = 3


class SuiteState:
    def __init__(self) -> None:
        self.cases: dict[Path, Case] = {}
        self.job: BackgroundJob | None = None

    def start(self, jobs: JobRunner, files: Sequence[Path], settings: Settings) -> None:
        def run(job: BackgroundJob) -> None:
            cases = plan(files, [settings.preset], SEEDS, settings, EngineUnderTest(WINDOW_PLUGIN.plugin))
            self.cases = {case.path: case for case in cases}
            workers = max((os.cpu_count() or 1) - 1, 1)  # a core is left for the window
            with listening(lambda *_: None):  # so that reading a file is not taken for the suite's progress
                run_cases(cases, workers, lambda done, runs: job.report(done / runs))

        self.cases = {}
        self.job = jobs.start_unseen(run)
