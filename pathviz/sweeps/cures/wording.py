"""Puts the result of a search for cures into words, for the command line and the window, and into JSON."""

import shlex
from typing import Any

from pathviz.analysis.score.figures import SCORE_FIGURES
from pathviz.errors import counted
from pathviz.sweeps.cures.answer import CureAnswer, Objection, TriedChange
from pathviz.testing.parameter_values import as_flags

_OBJECTIONS = {
    Objection.STAYS: "the fault stays",
    Objection.GIVES_UP: "units give up instead",
    Objection.RENAMED: "the fault comes back as {fault}",
    Objection.SOME_SEEDS: "it helps on this seed, but seed {seed} has {fault}",
    Objection.NO_GAIN: "the finding is gone, but the units are no sooner",
    Objection.BREAKS: "the engine fails on seed {seed}",
}


def set_line(tried: TriedChange) -> str:
    return shlex.join(as_flags(tried.change))


def seeds_text(answer: CureAnswer) -> str:
    """Returns how often the fault comes with no change, and what follows from that."""
    faulty, seeds = answer.faulty_seeds, len(answer.unchanged)
    if faulty == seeds:
        return f"With no change, the fault comes on all {seeds} seeds."
    text = f"With no change, the fault comes on {faulty} of {seeds} seeds"
    return f"{text}." if answer.is_sure else f"{text}. That is too seldom to tell a cure from luck."


def span_text(answer: CureAnswer) -> str:
    start, end = answer.case.watch.start, answer.case.scored_until
    return f"The search went back to {start:g} s, and measured up to {end:g} s."


def stand_in_text(answer: CureAnswer) -> str:
    return f"The reference engine played that part of the trace, with the preset {answer.case.scenario.preset}."


def count_text(answer: CureAnswer) -> str:
    cures, tried = len(answer.cures), counted(len(answer.tried), "change")
    if not cures:
        return f"No cure among {tried}."
    return f"{counted(cures, 'cure' if answer.is_sure else 'possible cure')} among {tried}."


def saving_text(tried: TriedChange) -> str:
    size = abs(tried.saved)
    if size < 0.05:
        return "saves no time"
    return f"{'saves' if tried.saved > 0 else 'costs'} {size:,.{0 if size >= 10 else 1}f} unit-seconds"


def drawbacks(tried: TriedChange) -> list[str]:
    """Returns a phrase for each thing that a cure makes worse."""
    figures = ((SCORE_FIGURES[name], before, after) for name, before, after in tried.worse)
    return [
        *(f"new finding: {kind}" for kind in tried.new_kinds),
        *(f"{figure.title}: {figure.text(before)} to {figure.text(after)}" for figure, before, after in figures),
    ]


def objection_text(tried: TriedChange) -> str:
    return _OBJECTIONS[tried.objection].format(fault=tried.fault, seed=tried.seed)


def as_json(answer: CureAnswer) -> dict[str, Any]:
    case, finding = answer.case, answer.case.finding
    return {
        "finding": {"kind": finding.kind, "time": round(finding.time, 6), "at": [round(one, 3) for one in finding.at]},
        "preset": case.scenario.preset,
        "from": case.watch.start,
        "to": case.scored_until,
        "seeds": [case.seed_of(round) for round in range(len(answer.unchanged))],
        "faulty_seeds": [case.seed_of(round) for round, run in enumerate(answer.unchanged) if run.fault],
        "sure": answer.is_sure,
        "cures": [_cure_as_json(one) for one in answer.cures],
        "rejected": [
            {"values": dict(one.change), "reason": one.objection.value, "text": objection_text(one)}
            for one in answer.tried
            if one.objection
        ],
        "runs": answer.runs,
    }


def _cure_as_json(cure: TriedChange) -> dict[str, Any]:
    worse = {name: {"before": round(before, 6), "after": round(after, 6)} for name, before, after in cure.worse}
    facts = {"values": dict(cure.change), "set": set_line(cure), "saved": round(cure.saved, 1)}
    return facts | {"worse": worse, "new_findings": list(cure.new_kinds)}
