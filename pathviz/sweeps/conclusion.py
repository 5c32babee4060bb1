"""The conclusion of a sweep, as text and as JSON."""

from dataclasses import dataclass
from typing import Any

from pathviz.errors import counted, printable
from pathviz.sweeps.confirmation import Confirmation, confirm_best
from pathviz.sweeps.design import START, Design, Sweep
from pathviz.sweeps.importance import importances
from pathviz.sweeps.journal_lines import KEY, VERSION
from pathviz.sweeps.scores import SCORE, PointScore, Scores, label_of, rounded
from pathviz.testing.figures import FIGURES
from pathviz.testing.parameter_values import display_value, values_text

_ROWS_PRINTED = 10
_NO_EFFECT = "No value changed any figure. If another parameter turns this behaviour on, give it with --set."


@dataclass(frozen=True)
class Conclusion:
    scores: Scores
    confirmation: Confirmation | None
    importances: dict[str, float]
    is_finished: bool

    @staticmethod
    def of(sweep: Sweep, is_finished: bool) -> "Conclusion":
        scores = Scores(sweep)
        return Conclusion(scores, confirm_best(scores), importances(scores), is_finished)

    @property
    def passed(self) -> bool:
        is_confirmed = self.confirmation is None or self.confirmation.is_confirmed
        return self.is_finished and self.scores.best is not None and SCORE in self.scores.measures and is_confirmed

    @property
    def sentences(self) -> list[str]:
        skipped = self.scores.sweep.skipped.items()
        return [*self._findings, *(printable(f"{name} was skipped: {reason}.") for name, reason in skipped)]

    @property
    def _findings(self) -> list[str]:
        scores, best, start = self.scores, self.scores.best, self.scores.start
        if not self.is_finished:
            done = counted(scores.sweep.runs_done, "run")
            return [f"This is unfinished, at {done}. The same command resumes it."]
        if best is None:
            nearest = scores.ranking[0]
            runs = scores.sweep.runs_of(nearest.point, scores.design.tuning_rounds).values()
            return [
                f"Every point breaks an expectation. The one that fails least is {_point_text(nearest)}, in "
                f"{nearest.failed} of {counted(nearest.runs, 'run')}.",
                printable(next(run.failure for run in runs if run.failure)),
            ]
        if SCORE not in scores.measures:
            return [f"No run has a figure for {objective_text(scores.design)}, so no point has a score."]
        if best.point == START:
            is_flat = len(scores.rows) > 1 and all(row.figures == best.figures for row in scores.rows)
            sentence = "The starting values are the best of those that break no expectation."
            return [sentence, _NO_EFFECT] if is_flat else [sentence]
        found = f"The best is {_point_text(best)}, which breaks no expectation and scores {rounded(best.score)}."
        if start is not None:
            broken = f", and breaks one in {start.failed} of {start.runs} runs" if start.failed else ""
            found += f" The start {f'scores {rounded(start.score)}' if start.figures else 'has no score'}{broken}."
        unchecked = "It is the best on these seeds only; pathviz tune also checks on others."
        return [found, unchecked if self.confirmation is None else self.confirmation.text]

    def table(self, rows: list[PointScore], measures: list[str]) -> list[list[str]]:
        """Returns the cells of a table of these points, with a row of titles first."""
        axes = self.scores.design.axes
        titles = ["point", *(printable(axis.name) for axis in axes), "passed", *map(label_of, measures)]
        return [titles] + [
            [
                "start" if row.point == START else str(row.point),
                *(
                    display_value(axis.name, row.values[axis.name]) if axis.name in row.values else "as it is"
                    for axis in axes
                ),
                f"{row.runs - row.failed} of {row.runs}",
                *(rounded(row.figures.get(name)) for name in measures),
            ]
            for row in rows
        ]

    def top_rows(self, count: int) -> list[PointScore]:
        """Returns the best `count` points, and the start if it is not among them."""
        rows, start = self.scores.ranking[:count], self.scores.start
        return rows if start is None or start in rows else [*rows, start]

    def as_text(self) -> str:
        table = self.table(self.top_rows(_ROWS_PRINTED), measures := self.scores.main_measures)
        table[0][-len(measures) or len(table[0]) :] = measures
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = ["  ".join(cell.rjust(width) for cell, width in zip(row, widths, strict=True)) for row in table]
        lines += ["", f"{meaning_of_score(self.scores.design)}. Times are in seconds."]
        if len(self.importances) > 1:
            shares = ", ".join(f"{printable(name)} {share:.0%}" for name, share in self.importances.items())
            lines.append(f"Share of the score's variance: {shares}.")
        return "\n".join([*lines, *self.sentences])

    def as_json(self) -> dict[str, Any]:
        scores, confirmation = self.scores, self.confirmation
        return {
            KEY: VERSION,
            **{"passed": self.passed, "runs": scores.sweep.runs_done, "text": " ".join(self.sentences)},
            "best": scores.best and scores.best._asdict(),
            "check": confirmation
            and {
                "confirmed": confirmation.is_confirmed,
                "start": confirmation.start._asdict(),
                "best": confirmation.best._asdict(),
            },
            "skipped": [{"name": name, "reason": reason} for name, reason in scores.sweep.skipped.items()],
            "importances": self.importances,
            "points": [row._asdict() for row in scores.rows],
        }


def objective_text(design: Design) -> str:
    if len(design.weights) == 1:
        return FIGURES[next(iter(design.weights))].title
    total = sum(design.weights.values())
    return ", ".join(f"{weight / total:.0%} {FIGURES[name].title}" for name, weight in design.weights.items())


def meaning_of_score(design: Design) -> str:
    return f"The score is {objective_text(design)}: 100 at the start, and lower is better"


def _point_text(row: PointScore) -> str:
    return "the start" if row.point == START else values_text(row.values)
