"""Comparing a suite's results with saved ones. Only a change beyond the spread between seeds is a regression."""

import json
import math
from collections.abc import Iterator
from pathlib import Path

from pathviz.errors import error_at
from pathviz.formats.text import read_text
from pathviz.testing.suite.summary import VERSION, Summary, more_is_better

_LEAST_CHANGE = 0.02  # as a share of the figure; a scenario with no randomness has no spread at all


def read_baseline(path: Path) -> Summary:
    try:
        saved = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise error_at(path, error.lineno, f"this is not valid JSON: {error.msg}") from None
    except RecursionError:
        raise error_at(path, None, "this is nested too deep") from None
    try:
        if saved["pathviz_torture"] > VERSION:
            raise error_at(path, None, f"this is version {saved['pathviz_torture']}, from a newer pathviz")
        regressions(saved, saved)  # which reads all that a comparison will
    except (TypeError, KeyError, AttributeError, ZeroDivisionError, OverflowError):
        raise error_at(path, None, "this is not a result saved by `pathviz torture --save` or `--json`") from None
    return dict(saved)


def regressions(baseline: Summary, summary: Summary) -> list[Summary]:
    """Each has the `name` and `preset` of its scenario, and a `text`."""
    saved = {(case["name"], case["preset"]): case for case in baseline["scenarios"]}
    return [
        {"name": case["name"], "preset": case["preset"], "text": change}
        for case in summary["scenarios"]
        for change in _changes(saved.get((case["name"], case["preset"])), case)
    ]


def _changes(before: Summary | None, now: Summary) -> Iterator[str]:
    score = f"{now['seeds_passed']} of {now['seeds']} seeds passed"
    if before is None:
        yield from [f"{score}, and it is not in the baseline"] * (now["seeds_passed"] < now["seeds"])
        return
    share = before["seeds_passed"] / before["seeds"]
    chance = math.sqrt(abs(share * (1 - share)) / now["seeds"])
    if now["seeds_passed"] / now["seeds"] < share - 2 * chance or (share and not now["seeds_passed"]):
        yield f"{score}, where {before['seeds_passed']} of {before['seeds']} did"
    for name in sorted(before["figures"].keys() & now["figures"].keys()):
        old, new = before["figures"][name], now["figures"][name]["median"]
        if old["worst"] is None:
            continue
        allowed = max(abs(old["worst"] - old["best"]), _LEAST_CHANGE * abs(old["median"]))
        if new is None or (old["median"] - new if more_is_better(name) else new - old["median"]) > allowed:
            worse = "never" if new is None else f"{new:g}"
            yield f"{name} went from {old['median']:g} to {worse}; a change of {allowed:.3g} is allowed"
