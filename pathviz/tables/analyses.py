"""The tables of what pathviz works out: findings, the delay account and the score."""

import json
from collections.abc import Sequence

import numpy as np

from pathviz.analysis.delay.account import Account, Ending
from pathviz.analysis.delay.causes import Cause
from pathviz.analysis.score.figures import SCORE_FIGURES
from pathviz.analysis.score.score import Score
from pathviz.records import NONE, Floats
from pathviz.tables.columns import Columns, GameTerms, texts, typed
from pathviz.tables.selection import Selection
from pathviz.timeline.findings import Finding

_ENDINGS = texts(ending.name.lower() for ending in Ending)
_CAUSES = texts(cause.key for cause in Cause)


def finding_table(findings: Sequence[Finding], terms: GameTerms, selection: Selection) -> Columns:
    starts, ends = _floats([one.time for one in findings]), _floats([max(one.time, one.end) for one in findings])
    found = [
        one
        for one, is_in_span in zip(findings, selection.overlaps(starts, ends), strict=True)
        if is_in_span and selection.has_units(np.array([*one.units, NONE])).any()
    ]
    x, y, height = _floats([(*one.at, one.height) for one in found]).reshape(-1, 3).T
    columns = {
        "kind": texts(one.kind for one in found),
        "time": _floats([one.time for one in found]),
        "end": _floats([max(one.time, one.end) for one in found]),
        "id": terms.id_of[np.array([(*one.units, NONE)[0] for one in found], int)],
        "units": texts(json.dumps(terms.id_of[np.array(one.units, int)].tolist()) for one in found),
        **terms.places(x, y, height),
        "harm": _floats([one.harm for one in found]),
        "text": texts(one.full_text for one in found),
        **{name: texts(getattr(one, name) for one in found) for name in ("cause", "stage", "mistake", "setting")},
    }
    return typed(columns)


def order_table(account: Account, terms: GameTerms, selection: Selection) -> Columns:
    orders = account.orders
    chosen = np.flatnonzero(selection.overlaps(orders["start"], orders["end"]) & selection.has_units(orders["unit"]))
    orders = orders[chosen]
    columns = {
        "order": chosen,
        "id": terms.id_of[orders["unit"]],
        "group": terms.facts_of["group"][orders["unit"]],
        "start": orders["start"].copy(),
        "end": orders["end"].copy(),
        "ending": _ENDINGS[orders["ending"]],
        **{name: getattr(account, name)[chosen] for name in ("took", "ideal", "late")},
        **{f"lost_{cause.key}": account.lost[chosen, cause] for cause in Cause},
        **terms.places(orders["start_x"], orders["start_y"], orders["start_z"], "start_"),
        **terms.places(orders["goal_x"], orders["goal_y"], orders["goal_z"], "goal_"),
        "target": terms.id_of[orders["target"]],
        **{name: terms.lengths(orders[name]) for name in ("best", "walked", "left")},
        "is_speed_assumed": orders["is_speed_assumed"] != 0,
    }
    return typed(columns)


def stretch_table(account: Account, terms: GameTerms, selection: Selection) -> Columns:
    rows = account.stretches
    rows = rows[selection.overlaps(rows["start"], rows["end"]) & selection.has_units(rows["unit"])]
    columns = {
        "order": rows["order"].astype(np.int64),
        "id": terms.id_of[rows["unit"]],
        "group": terms.facts_of["group"][rows["unit"]],
        **{name: rows[name].copy() for name in ("start", "end", "seconds")},
        "cause": _CAUSES[rows["cause"]],
        **terms.places(rows["x"], rows["y"], rows["z"]),
        "other": terms.id_of[rows["other"]],
        "head": terms.id_of[rows["head"]],
        "chokepoint": texts([*(line.name for line in account.chokepoints), ""])[rows["chokepoint"]],
    }
    return typed(columns)


def score_table(score: Score | None) -> Columns:
    names = [] if score is None else list(score.figures)
    figures = [SCORE_FIGURES[name] for name in names]
    columns = {
        "figure": texts(names),
        "value": _floats([*score.figures.values()] if score else []),
        "title": texts(figure.title for figure in figures),
        "text": texts(score.text(name) for name in names if score),
    }
    return typed(columns)


def chokepoint_table(score: Score | None, terms: GameTerms) -> Columns:
    flows = score.flows if score else ()
    x, y, height = _floats([(*one.line.centre, one.line.height) for one in flows]).reshape(-1, 3).T
    columns = {
        "chokepoint": texts(one.line.name for one in flows),
        **terms.places(x, y, height),
        "width": _floats([one.width for one in flows]),
        "crossings": np.array([one.crossings for one in flows], np.int64),
        **{name: _floats([getattr(one, name) for one in flows]) for name in ("seconds", "flow", "capacity", "share")},
    }
    return typed(columns)


def _floats(values: Sequence[object]) -> Floats:
    """Returns a column of numbers, in which None is NaN."""
    return np.array(values, float)
