"""Searches for the best parameter values with Optuna.

None of Optuna's state is stored. Its sampler is seeded, is asked for a whole batch at once, and is told the results in
order. So the trials are the same on any executor, and resuming repeats the search with the journal's runs already done.
"""

import json
import math
from collections.abc import Callable
from typing import NamedTuple

import optuna

from pathviz.errors import InputError
from pathviz.sweeps.axes import Axis
from pathviz.sweeps.design import START
from pathviz.sweeps.running import SweepRunner
from pathviz.sweeps.scores import Scores
from pathviz.testing.figures import FIGURES
from pathviz.testing.parameter_values import Plain, read_value

_WIDE = 100  # a range whose high end is this many times its low end is searched on a log scale
_DIGITS = 3
_NO_SCORE = 1e9


class OptunaSearch(NamedTuple):
    trials: int
    batch: int
    seed: int


def run_search(runner: SweepRunner, search: OptunaSearch, note_repeat: Callable[[], None]) -> None:
    """Runs the search, then checks its best point. Trial n is point n, unless an earlier trial had the same values."""
    sweep, design = runner.sweep, runner.sweep.design
    runner.run([(START, {})], design.tuning_rounds)
    _check_figures(Scores(sweep))
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=search.seed, constant_liar=True))
    points: dict[str, int] = {}
    for first in range(START + 1, search.trials + 1, search.batch):
        batch, new = [], {}
        for number in range(first, min(first + search.batch, search.trials + 1)):
            trial = study.ask()
            values = {axis.name: _suggested(trial, axis) for axis in design.axes}
            batch.append((trial, point := points.setdefault(json.dumps(values), number)))
            if point == number:
                new[point] = values
            else:
                note_repeat()
        runner.run(new.items(), design.tuning_rounds)
        scores = Scores(sweep)
        for trial, point in batch:
            row = scores.row(point, design.tuning_rounds)
            assert row is not None
            trial.set_constraint("runs that break an expectation", row.failed)
            study.tell(trial, min(row.score, _NO_SCORE))
    if (best := Scores(sweep).best) is not None and best.point != START:
        runner.run([(START, {}), (best.point, best.values)], design.checking_rounds)


def _check_figures(scores: Scores) -> None:
    """Refuses to tune for search figures if the engine logs no searches, since it would seem to need none."""
    if scores.design.engine and scores.start is not None:
        for name in ("effort", "searches"):
            if name in scores.design.weights and scores.start.figures.get(name) == 0:
                needed = 'search events that give "expansions"' if name == "effort" else "search events"
                raise InputError(f"--figure: for {FIGURES[name].title}, the engine's traces need {needed}")


def _suggested(trial: optuna.Trial, axis: Axis) -> Plain:
    if not axis.is_numeric:
        return axis.values[trial.suggest_categorical(axis.name, range(len(axis.values)))]
    if not axis.is_range:
        return axis.values[trial.suggest_int(axis.name, 0, len(axis.values) - 1)]
    low, high = float(axis.values[0]), float(axis.values[-1])
    is_wide = 0 < low * _WIDE <= high
    if axis.is_whole:
        return trial.suggest_int(axis.name, int(low), int(high), log=is_wide)
    value = trial.suggest_float(axis.name, low, high, log=is_wide)
    places = _DIGITS - 1 - math.floor(math.log10(value if is_wide else high - low))
    return read_value(axis.name, str(min(max(round(value, places), low), high)))
