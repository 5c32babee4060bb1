"""Simulating a little way ahead in the background, to show what a change would do before it is made."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pathviz.scenario.commands import Action, Command
from pathviz.sim.snapshot import Snapshot, take_snapshot
from pathviz.sources.background import Latest
from pathviz.sources.plugins.loading import PluginError
from pathviz.sources.plugins.reloading import WINDOW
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
    """It drops a question as soon as there is a newer one. Its answer grows as it goes."""

    def __init__(self) -> None:
        self.question: ForecastRequest | None = None
        self._answered: tuple[ForecastRequest, Tracks] | None = None
        self.seconds = 0.0  # how far ahead the tracks go
        self.worker = Latest[None]()
        self._start: tuple[tuple[Source, float, int], Snapshot] | None = None

    @property
    def is_busy(self) -> bool:
        return self.question is not None and self.seconds < SECONDS

    @property
    def tracks(self) -> Tracks | None:
        """While a slider moves, those of its last value are shown."""
        if (question := self.question) is None or (answered := self._answered) is None:
            return None
        return answered[1] if (question.source, question.time) == (answered[0].source, answered[0].time) else None

    def ask(self, question: ForecastRequest | None) -> None:
        if question == self.question:
            return
        self.question, self.seconds = question, 0
        self._answered = None if question is None else self._answered
        self.worker.stop()
        if question is not None:
            self.worker.ask(id(question), lambda _: self._answer(question))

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
        run.go_on_with(WINDOW.plugin)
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
