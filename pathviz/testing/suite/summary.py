"""A suite's results as plain data. `--json` prints it, a baseline holds it, and reports are made from it."""

import math
from collections import defaultdict
from collections.abc import Sequence
from statistics import median
from typing import Any

from pathviz.testing.result import Result
from pathviz.testing.suite.runner import Case

VERSION = 1
Summary = dict[str, Any]
_NAMES = {"travel_at_most": "travel", "searches_at_most": "searches", "trips_at_least": "trips", "avoid": "strays"}
_MOST_GROUPS = 5  # with more, a figure is of the worst group


def more_is_better(figure: str) -> bool:
    return figure.rpartition(".")[2].startswith("trips")


def summarise(cases: Sequence[Case]) -> Summary:
    rig = cases[0].rig
    return {
        "pathviz_torture": VERSION,
        **({"engine": rig.engine.command} if rig.engine else {"plugin": str(rig.plugin.path)} if rig.plugin else {}),
        "passed": not any(case.failed for case in cases),
        "scenarios": [_summarise_case(case) for case in cases],
    }


def _summarise_case(case: Case) -> Summary:
    runs = [_figures(result) for result in case.results]
    return {
        "name": case.name,
        "preset": case.preset,
        "seeds": len(case.results),
        "seeds_passed": len(case.results) - len(case.failed),
        "figures": {name: _spread(name, [run[name] for run in runs]) for name in runs[0]},
        "reversals": max(result.reversals for result in case.results),
        "turnbacks": max(result.turnbacks for result in case.results),
        "failures": [
            {
                "seed": result.seed,
                "time": result.failed_at,
                "reasons": result.failures,
                "command": case.command_for(result),
                **({"folder": str(result.folder)} if result.folder else {}),
            }
            for result in case.failed
        ],
    }


def _figures(result: Result) -> dict[str, float]:
    """Infinite where something never happened. Rules of one name count as the worst of them."""
    checked = result.verdicts
    is_crowded = len({verdict.rule.group for verdict in checked}) > _MOST_GROUPS
    found = defaultdict(list)
    for verdict in checked:
        rule = verdict.rule
        whose = "all" if is_crowded or not rule.group else rule.group
        since = f"_from_{int(rule.since)}" * bool(rule.since)
        name = f"{whose}.{rule.finding or _NAMES.get(rule.kind, rule.kind)}{since}"
        found[name].append((0 if more_is_better(name) else math.inf) if verdict.figure is None else verdict.figure)
    return {name: (min if more_is_better(name) else max)(values) for name, values in found.items()}


def _spread(name: str, values: list[float]) -> dict[str, float | None]:
    ordered = sorted(values, reverse=more_is_better(name))
    spread = {"best": ordered[0], "median": median(ordered), "worst": ordered[-1]}
    return {key: round(value, 3) if math.isfinite(value) else None for key, value in spread.items()}


def figures_in_words(case: Summary) -> str:
    """Each figure's median, and its worst if that differs."""

    def shown(value: float | None) -> str:
        return "never" if value is None else f"{round(value, 1):g}"

    return ", ".join(
        f"{name} {shown(spread['median'])}"
        + f" (worst {shown(spread['worst'])})" * (shown(spread["worst"]) != shown(spread["median"]))
        for name, spread in case["figures"].items()
    )
