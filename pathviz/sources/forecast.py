"""Simulates a little way ahead in the background, to show what a change would do before it is made."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pathviz.scenario.commands import Action, Command
from pathviz.sim.snapshot import Snapshot, take_snapshot
from pathviz.sources.jobs import ErrorHandler, JobRunner, LatestAnswer
from pathviz.sources.plugins.loading import PluginError
from pathviz.sources.plugins.reloading import WINDOW_PLUGIN
from pathviz.sources.plugins.versions import plugins_in
from pathviz.sources.rewinding import rewind, without_overrides
from pathviz.sources.run import Run
from pathviz.sources.source import Source
from pathviz.timeline.tracks import Tracks, places_in

SECONDS = 30
_STEP = 0.25  # seconds between the points of a track


@dataclass(frozen=True)
class ForecastRequest:
    source: Source
    time: float
    commands: int  # how many the run had been given, so that a new one makes a new question
    changes: Sequence[Action]


class Forecaster:
    """Runs one forecast at a time, and drops it as soon as there is a newer request. Its tracks grow as it runs."""

    def __init__(self) -> None:
        self.question: ForecastRequest | None = None
        self._answered: tuple[ForecastRequest, Tracks] | None = None
        self.seconds = 0.0  # how far ahead the tracks go
        self._worker, self._number = LatestAnswer[None](), 0
        self._start: tuple[tuple[Source, float, int], Snapshot] | None = None

    @property
    def is_busy(self) -> bool:
        return self.question is not None and self.seconds < SECONDS

    @property
    def tracks(self) -> Tracks | None:
        """The forecast so far. While a slider moves, the tracks of its previous value are shown."""
        if (question := self.question) is None or (answered := self._answered) is None:
            return None
        return answered[1] if (question.source, question.time) == (answered[0].source, answered[0].time) else None

    def ask(self, jobs: JobRunner, question: ForecastRequest, fail: ErrorHandler) -> None:
        """Starts or continues a forecast. Call it once a frame."""
        if question != self.question:
            self.question, self.seconds, self._number = question, 0, self._number + 1
        current = self.question or question
        self._worker.ask(jobs, self._number, lambda _: self._answer(current), fail)

    def stop(self) -> None:
        self.question, self._answered, self.seconds = None, None, 0
        self._worker.cancel()

    def _answer(self, question: ForecastRequest) -> None:
        recording, key = question.source.recording, (question.source, question.time, question.commands)
        assert recording is not None
        if self._start is None or self._start[0] != key:
            question.source.flush()
            self._start = key, take_snapshot(rewind(recording, question.time).sim)
        tick = recording.timeline.tick_at(question.time)
        needed = (one for one in recording.interventions[:] if one.tick > tick or plugins_in([one]))
        run = Run(
            recording.scenario, start=self._start[1], agenda=without_overrides(needed, question.changes), forgets=True
        )
        run.use_plugin(WINDOW_PLUGIN.plugin)
        if question.changes:
            run.apply(map(Command, question.changes))
        ids = run.timeline.last.units["id"]
        places = np.full((round(SECONDS / _STEP) + 1, len(ids), 2), np.nan)
        for moment in range(len(places)):
            try:
                run.advance_to(question.time + moment * _STEP)
            except PluginError:  # the run itself will say so, when it gets there
                self.seconds = SECONDS if self.question is question else self.seconds
                return
            places[moment] = places_in(run.timeline.last, ids)
            if self.question is not question:
                return
            self._answered, self.seconds = (question, Tracks(ids, places[: moment + 1])), moment * _STEP
