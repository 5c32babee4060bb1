"""Runs the torture suite behind the window."""

import os
import threading
from collections.abc import Sequence
from pathlib import Path

from pathviz.errors import InputError
from pathviz.sources.opening import Settings
from pathviz.sources.plugins.reloading import WINDOW
from pathviz.testing.engine_under_test import EngineUnderTest
from pathviz.testing.suite.runner import Case, plan, run_cases

SEEDS = 3


class _StoppedError(Exception):
    pass


class SuiteRunner:
    def __init__(self) -> None:
        self.cases: dict[Path, Case] = {}
        self.progress: float | None = None  # None unless it is running
        self.error = ""
        self._stop = threading.Event()

    def start(self, files: Sequence[Path], settings: Settings) -> None:
        self.progress, self.cases, self._stop = 0, {}, threading.Event()
        threading.Thread(target=self._run, args=(files, settings), name="suite", daemon=True).start()

    @property
    def is_stopping(self) -> bool:
        return self._stop.is_set()

    def stop(self) -> None:
        self._stop.set()

    def _run(self, files: Sequence[Path], settings: Settings) -> None:
        try:
            cases = plan(files, [settings.preset], SEEDS, settings, EngineUnderTest(WINDOW.plugin))
            self.cases = {case.path: case for case in cases}
            run_cases(cases, max((os.cpu_count() or 1) - 1, 1), self._report)  # a core is left for the window
        except InputError as error:
            self.error = str(error)
        except _StoppedError:
            pass
        finally:
            self.progress = None

    def _report(self, done: int, runs: int) -> None:
        self.progress = done / runs
        if self._stop.is_set():
            raise _StoppedError
