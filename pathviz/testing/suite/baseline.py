"""Compares a suite's results with saved ones. Only a change beyond the spread between seeds is a regression."""

import json
import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from pathviz.errors import error_at
from pathviz.formats.text import read_text
from pathviz.testing.suite.summary import VERSION, CaseScore, Regression, SkippedCase, SummaryVersion, more_is_better

_LEAST_CHANGE = 0.02  # as a share of the figure; a scenario with no randomness has no spread at all


class _Baseline(msgspec.Struct):
    scenarios: list[CaseScore]


def read_baseline(path: Path) -> list[CaseScore]:
    try:
        saved = json.loads(read_text(path))  # msgspec's parser would not give the line of an error
        if (version := msgspec.convert(saved, SummaryVersion).pathviz_torture) > VERSION:
            raise error_at(path, None, f"this is version {version}, from a newer pathviz")
        return msgspec.convert(saved, _Baseline).scenarios
    except json.JSONDecodeError as error:
        raise error_at(path, error.lineno, f"this is not valid JSON: {error.msg}") from None
    except RecursionError:
        raise error_at(path, None, "this is nested too deep") from None
    except (msgspec.ValidationError, UnicodeError):
        raise error_at(path, None, "this is not a result saved by `pathviz torture --save` or `--json`") from None


def regressions(
    baseline: Sequence[CaseScore], cases: Sequence[CaseScore], skipped: Sequence[SkippedCase] = ()
) -> list[Regression]:
    saved = {(case.name, case.preset): case for case in baseline}
    changed = [
        Regression(case.name, case.preset, change)
        for case in cases
        for change in _changes(saved.get((case.name, case.preset)), case)
    ]
    dropped = [
        Regression(case.name, case.preset, f"it is skipped because {case.reason}, where {before.seeds_text}")
        for case in skipped
        if (before := saved.get((case.name, case.preset))) and before.seeds_passed
    ]
    return changed + dropped


def _changes(before: CaseScore | None, now: CaseScore) -> Iterator[str]:
    if before is None:
        if now.seeds_passed < now.seeds:
            yield f"{now.seeds_text}, and it is not in the baseline, or was skipped there"
        return
    share = before.seeds_passed / before.seeds
    standard_error = math.sqrt(abs(share * (1 - share)) / now.seeds)
    if now.seeds_passed / now.seeds < share - 2 * standard_error or (share and not now.seeds_passed):
        yield f"{now.seeds_text}, where {before.seeds_passed} of {before.seeds} did"
    for name in sorted(before.figures.keys() & now.figures.keys()):
        old, new = before.figures[name], now.figures[name].median
        if old.best is None or old.median is None or old.worst is None:
            continue
        allowed = max(abs(old.worst - old.best), _LEAST_CHANGE * abs(old.median))
        if new is None or (old.median - new if more_is_better(name) else new - old.median) > allowed:
            worse = "never" if new is None else f"{new:g}"
            yield f"{name} went from {old.median:g} to {worse}; a change of {allowed:.3g} is allowed"
