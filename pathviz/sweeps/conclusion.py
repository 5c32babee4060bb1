"""What a sweep comes to, in words and as data."""

from dataclasses import dataclass
from typing import Any

from pathviz.errors import counted, printable
from pathviz.sweeps.confirmation import Confirmation, check_of
from pathviz.sweeps.design import START, Design, Sweep
from pathviz.sweeps.documents import KEY, VERSION
from pathviz.sweeps.importance import importances
from pathviz.sweeps.scores import PointScore, Scores, label_of, rounded
from pathviz.testing.figures import FIGURES
from pathviz.testing.parameter_values import in_words, shown

_ROWS_PRINTED = 10
_NO_EFFECT = "No value changed any figure. If another parameter turns this behaviour on, give it with --set."


@dataclass(frozen=True)
class Conclusion:
    scores: Scores
    check: Confirmation | None
    importances: dict[str, float]
    is_finished: bool

    @staticmethod
    def of(sweep: Sweep, is_finished: bool) -> "Conclusion":
        scores = Scores(sweep)
        return Conclusion(scores, check_of(scores), importances(scores), is_finished)

    @property
    def passed(self) -> bool:
        return self.is_finished and self.scores.best is not None and (self.check is None or self.check.is_confirmed)

    @property
    def sentences(self) -> list[str]:
        scores, best, start = self.scores, self.scores.best, self.scores.start
        if not self.is_finished:
            return [
                f"This is unfinished, at {counted(len(scores.sweep.outcomes), 'run')}. The same command resumes it."
            ]
        if best is None:
            nearest = scores.ranking[0]
            runs = scores.sweep.runs_of(nearest.point, scores.design.tuning_rounds).values()
            return [
                f"Every point breaks an expectation. The one that fails least is {_named(nearest)}, in "
                f"{nearest.failed} of {counted(nearest.runs, 'run')}.",
                printable(next(run.failure for run in runs if run.failure)),
            ]
        if best.point == START:
            is_flat = len(scores.rows) > 1 and all(row.figures == best.figures for row in scores.rows)
            return ["The starting values are the best of those that break no expectation.", *[_NO_EFFECT] * is_flat]
        found = f"The best is {_named(best)}, which breaks no expectation and scores {rounded(best.score)}."
        if start is not None:
            broken = f", and breaks one in {start.failed} of {start.runs} runs" * bool(start.failed)
            found += f" The start {f'scores {rounded(start.score)}' if start.figures else 'has no score'}{broken}."
        unchecked = "It is the best on these seeds only; pathviz tune also checks on others."
        return [found, unchecked if self.check is None else self.check.text]

    def table(self, rows: list[PointScore]) -> list[list[str]]:
        """With its titles."""
        axes, measures = self.scores.design.axes, self.scores.measures
        titles = ["point", *(printable(axis.name) for axis in axes), "passed", *map(label_of, measures)]
        return [titles] + [
            [
                "start" if row.point == START else str(row.point),
                *(shown(axis.name, row.values[axis.name]) if axis.name in row.values else "as it is" for axis in axes),
                f"{row.runs - row.failed} of {row.runs}",
                *(rounded(row.figures.get(name)) for name in measures),
            ]
            for row in rows
        ]

    def leaders(self, count: int) -> list[PointScore]:
        """The start is always among them."""
        rows, start = self.scores.ranking[:count], self.scores.start
        return rows if start is None or start in rows else [*rows, start]

    def as_text(self) -> str:
        table = self.table(self.leaders(_ROWS_PRINTED))
        table[0][-len(self.scores.measures) or len(table[0]) :] = self.scores.measures
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = ["  ".join(cell.rjust(width) for cell, width in zip(row, widths, strict=True)) for row in table]
        shares = ", ".join(f"{printable(name)} {share:.0%}" for name, share in self.importances.items())
        explained = [f"Share of the score's variance: {shares}."] * (len(self.importances) > 1)
        key = f"{meaning_of_score(self.scores.design)}. Times are in seconds."
        return "\n".join([*lines, "", key, *explained, *self.sentences])

    def as_json(self) -> dict[str, Any]:
        scores, check = self.scores, self.check
        return {
            KEY: VERSION,
            **{"passed": self.passed, "runs": len(scores.sweep.outcomes), "text": " ".join(self.sentences)},
            "best": scores.best and scores.best._asdict(),
            "check": check
            and {"confirmed": check.is_confirmed, "start": check.start._asdict(), "best": check.best._asdict()},
            "importances": self.importances,
            "points": [row._asdict() for row in scores.rows],
        }


def aim_of(design: Design) -> str:
    if len(design.weights) == 1:
        return FIGURES[next(iter(design.weights))].title
    total = sum(design.weights.values())
    return ", ".join(f"{weight / total:.0%} {FIGURES[name].title}" for name, weight in design.weights.items())


def meaning_of_score(design: Design) -> str:
    return f"The score is {aim_of(design)}: 100 at the start, and lower is better"


def _named(row: PointScore) -> str:
    return "the start" if row.point == START else in_words(row.values)
