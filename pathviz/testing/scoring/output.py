"""Scores and their comparison as Markdown and as JSON. All of a user's text is printed as code."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from pathviz.analysis.delay.causes import Cause
from pathviz.analysis.score.change import TOLERANCE
from pathviz.analysis.score.figures import PER_AREA, SCORE_FIGURES, SHARE, Figure
from pathviz.errors import counted
from pathviz.records import Floats
from pathviz.reports.markup import code_span, markdown_table
from pathviz.testing.scoring.comparison import (
    WATCHED,
    Evidence,
    FigureChange,
    Judgement,
    ScenarioChange,
    ScoreComparison,
    table_of,
)
from pathviz.testing.scoring.pairing import names_of
from pathviz.testing.scoring.runs import RunSet, ScoredRun
from pathviz.testing.scoring.significance import FALSE_ALARMS

_MOST_ROWS, _MOST_ITEMS, _LONGEST_NAME = 100, 15, 60  # so that it fits in a comment on a pull request
_MOST_CAUSES = 3
_VERDICTS = {
    Judgement.MISSING: "**missing**",
    Judgement.WORSE: "**worse**",
    Judgement.BETTER: "better",
    Judgement.NEW: "new",
    Judgement.NO_QUEUE: "no queue now",
    Judgement.UNCLEAR: "may be luck",
    Judgement.SAME: "",
}


def scores_as_markdown(runs: RunSet) -> str:
    """Returns each scenario's figures, with their spread over its seeds."""
    groups = runs.by_scenario()
    parts = [f"## Movement score\n\n{_description(runs)}", *_list("Runs that failed", runs.failures)]
    for key, name in names_of([*groups]).items():
        rows, unit = [["figure", "mean", "least", "most"]], groups[key][0].setup.length_unit
        for figure, column in zip(SCORE_FIGURES.values(), table_of(groups[key]).T, strict=True):
            if len(values := column[~np.isnan(column)]):
                ends = (_value(figure, end, unit) for end in (values.min(), values.max()))
                rows.append([figure.title, _mean(figure, values, len(column), unit), *ends])
        parts += [f"### {_name(name)}, {counted(len(groups[key]), 'run')}", markdown_table(rows, "<>>>")]
    return "\n\n".join([*parts, *_list("Notes", _notes(runs))])


def as_markdown(comparison: ScoreComparison) -> str:
    before, after, pairing = comparison.before, comparison.after, comparison.pairing
    new = [f"{name} has no runs before, so it was not compared" for name in pairing.new]
    parts = [
        f"## Movement score: {_headline(comparison)}",
        f"- Before: {_description(before)}\n- After: {_description(after)}",
        *_list("**Not compared, so this fails**", comparison.failures),
        *_list("**These runs are not alike, so a change may not be the engine's**", pairing.unlike),
        *_table(comparison.scenarios),
        *_lost_time(comparison.scenarios),
        *_list("Notes", [*new, *_notes(before, after)]),
        " ".join(_method(comparison)),
    ]
    return "\n\n".join(filter(None, parts))


def _headline(comparison: ScoreComparison) -> str:
    counts = Counter(change.judgement for scenario in comparison.scenarios for change in scenario.figures)
    shown = Judgement.MISSING, Judgement.WORSE, Judgement.BETTER
    parts = [f"{counted(counts[one], 'figure')} {one}" for one in shown if counts[one]]
    if comparison.failures:
        parts.insert(0, "some runs are missing or broken")
    changes = ", ".join(parts) or ("no clear change" if counts[Judgement.UNCLEAR] else "no change")
    return f"{'passed' if comparison.passed else 'failed'}, {changes}"


def _name(name: str) -> str:
    return code_span(name, _LONGEST_NAME)


def _description(runs: RunSet) -> str:
    parts = [code_span(runs.name), counted(len(runs.runs), "run")]
    for word, texts in (
        ("on", {one.label.engine for one in runs.runs}),
        ("with", {one.label.settings for one in runs.runs}),
    ):
        if len(texts) == 1 and (text := texts.pop()) not in ("", "unknown"):
            parts[1] += f" {word} {code_span(text, 200)}"
    return ", ".join(parts)


def _notes(*sides: RunSet) -> list[str]:
    unlogged = {name for side in sides for run in side.runs for name in run.setup.unlogged}
    notes = [note for side in sides for note in side.notes]
    notes += [
        f"Some runs log no {name}, so those are assumed. The card of one run says how." for name in sorted(unlogged)
    ]
    return [*dict.fromkeys(notes)]


def _list(title: str, texts: Sequence[str]) -> list[str]:
    items = [f"- {code_span(text)}" for text in texts[:_MOST_ITEMS]]
    if len(texts) > _MOST_ITEMS:
        items.append(f"- and {len(texts) - _MOST_ITEMS:,} more, which `--json` lists")
    return [f"{title}:", "\n".join(items)] if texts else []


def _table(scenarios: Sequence[ScenarioChange]) -> Iterator[str]:
    """Yields all the figures of a single scenario. Of several, it yields only those that changed."""
    head = ["figure", "before", "after", "change", "verdict"]
    if len(scenarios) == 1 and scenarios[0].figures:
        yield markdown_table([head, *(_row(scenarios[0], change) for change in scenarios[0].figures)], "<>>><")
        return
    changes = [(one, change) for one in scenarios for change in one.figures if change.judgement != Judgement.SAME]
    changes.sort(key=lambda pair: [*Judgement].index(pair[1].judgement))
    if rows := [[_name(one.pair.name), *_row(one, change)] for one, change in changes[:_MOST_ROWS]]:
        yield markdown_table([["scenario", *head], *rows], "<<>>><")
    if len(changes) > _MOST_ROWS:
        yield f"`--json` has {len(changes) - _MOST_ROWS:,} more rows."
    if same := sum(len(one.figures) for one in scenarios) - len(changes):
        yield f"In {counted(len(scenarios), 'scenario')}, {counted(same, 'figure')} did not change enough to matter."


def _row(scenario: ScenarioChange, change: FigureChange) -> list[str]:
    figure, pair = SCORE_FIGURES[change.figure], scenario.pair
    sides = (change.before, pair.before), (change.after, pair.after)
    means = [_mean(figure, values, len(runs), runs[0].setup.length_unit) for values, runs in sides]
    verdict = _VERDICTS[change.judgement]
    if change.judgement == Judgement.UNCLEAR and change.p_value is None:
        verdict = "too few runs"
    return [figure.title, *means, _difference(figure, change), verdict]


def _value(figure: Figure, value: float, length_unit: str) -> str:
    """Returns a value as text. The unit of length is the user's text, so only its letters are kept."""
    return figure.text(value, "".join(letter for letter in length_unit[:20] if letter.isalpha() or letter == " "))


def _number(figure: Figure, value: float, like: float, signed: bool = False) -> str:
    """Returns a value with no unit, and with the decimals that the figure has at the value `like`."""
    if figure.unit == PER_AREA and like > 0:
        figure = Figure("", decimals=max(figure.decimals - 1 - math.floor(math.log10(like)), 0))
    return figure.text(value, signed=signed).partition(" ")[0].removesuffix("%")


def _mean(figure: Figure, values: Floats, runs: int, length_unit: str) -> str:
    """Returns a mean and its standard deviation, such as "12.5 ± 0.8 s"."""
    if not len(values):
        return "none"
    figure = _for_means(figure) if runs > 1 else figure
    mean = float(values.mean())
    text = _value(figure, mean, length_unit)
    if np.ptp(values):
        numbers = (_number(figure, value, mean) for value in (mean, float(values.std(ddof=1))))
        text = " ± ".join(numbers) + text.lstrip("-0123456789.,")
    return text if len(values) == runs else f"{text} ({len(values)} of {runs} runs)"


def _for_means(figure: Figure) -> Figure:
    return figure._replace(decimals=max(figure.decimals, 1))


def _difference(figure: Figure, change: FigureChange) -> str:
    if not len(change.before) or not len(change.after):
        return ""
    before, after = float(change.before.mean()), float(change.after.mean())
    figure = _for_means(figure) if len(change.before) + len(change.after) > 2 else figure
    if not (number := _number(figure, after - before, before, signed=True)).strip("+-0."):
        return "0"
    if figure.unit == SHARE:
        return f"{number} points"
    return f"{number} ({after / before - 1:+,.0%})" if before > 0 and before >= figure.small else number


def _lost_change(before: Sequence[ScoredRun], after: Sequence[ScoredRun]) -> dict[Cause, float]:
    """Returns how many more seconds the mean run loses to each cause."""

    def mean(runs: Sequence[ScoredRun], cause: Cause) -> float:
        return sum(run.lost.get(cause.key, 0) for run in runs) / len(runs)

    return {cause: round(mean(after, cause) - mean(before, cause), 3) for cause in Cause}


def _lost_time(scenarios: Iterable[ScenarioChange]) -> list[str]:
    """Explains the scenarios that changed by the causes whose time changed the most."""
    items = []
    for one in scenarios:
        if any(change.judgement in (Judgement.WORSE, Judgement.BETTER) for change in one.figures):
            changes = sorted(_lost_change(one.pair.before, one.pair.after).items(), key=lambda item: -abs(item[1]))
            least = max(abs(changes[0][1]) / 10, 0.1)
            texts = [f"{time:+,.1f} s {cause.phrase}" for cause, time in changes[:_MOST_CAUSES] if abs(time) >= least]
            if texts:
                items.append(f"- {_name(one.pair.name)}: {', '.join(texts)}")
    return ["Change in the time that all units lose in a run:", "\n".join(items[:_MOST_ITEMS])] if items else []


def _method(comparison: ScoreComparison) -> Iterator[str]:
    kinds, given = Counter(one.evidence for one in comparison.scenarios), comparison.tolerance
    tolerance = TOLERANCE if given is None else given
    if kinds[Evidence.TESTED]:
        yield "± is the standard deviation over seeds."
        yield f"A change counts if it is over {100 * tolerance:g}% and passes a permutation test,"
        yield f"with a {FALSE_ALARMS:.0%} chance of any false alarm among all the figures."
    if kinds[Evidence.EXACT]:
        yield f"Where every seed gives the same figures, any change over {100 * tolerance:g}% counts."
    if few := kinds[Evidence.SIZE_ONLY]:
        which = "There are" if len(comparison.scenarios) == 1 else f"In {counted(few, 'scenario')} there are"
        rule = "only a large change counts" if given is None else f"any change over {100 * given:g}% counts"
        yield f"{which} too few runs to tell a change from luck, so {rule}."
        yield "Give each side at least 4 seeds, and 10 if you can."
    if [*comparison.watched] == WATCHED:
        yield "Peak density does not fail the comparison."
    elif {*comparison.watched} != {*SCORE_FIGURES}:
        titles = ", ".join(SCORE_FIGURES[name].title for name in comparison.watched)
        yield f"Only these figures can fail the comparison: {titles}." if titles else "No figure fails the comparison."


def as_json(comparison: ScoreComparison) -> dict[str, Any]:
    regressions = [{"scenario": one.pair.name, "figure": change.figure} for one, change in comparison.regressions]
    return {
        **{"passed": comparison.passed, "regressions": regressions, "failures": comparison.failures},
        **{"unlike": comparison.pairing.unlike, "new": comparison.pairing.new},
        "notes": _notes(comparison.before, comparison.after),
        "scenarios": [*map(_scenario_as_json, comparison.scenarios)],
    }


def _scenario_as_json(scenario: ScenarioChange) -> dict[str, Any]:
    pair, figures = scenario.pair, {}
    for change in scenario.figures:
        sides = {"before": _spread_as_json(change.before), "after": _spread_as_json(change.after)}
        difference = float(change.after.mean() - change.before.mean()) if all(sides.values()) else None
        figures[change.figure] = {**sides, "change": difference, "p": change.p_value, "verdict": change.judgement}
    lost = {cause.key: time for cause, time in _lost_change(pair.before, pair.after).items() if time}
    return {"name": pair.name, "evidence": scenario.evidence, "figures": figures, "lost_change": lost}


def _spread_as_json(values: Floats) -> dict[str, Any] | None:
    if not len(values):
        return None
    deviation = float(values.std(ddof=1)) if len(values) > 1 else None
    return {"mean": float(values.mean()), "deviation": deviation, "values": values.tolist()}
