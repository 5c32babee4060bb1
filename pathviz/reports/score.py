"""The score of one run, as a card for the terminal and as JSON."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np

from pathviz.analysis.delay.account import Account, Ending
from pathviz.analysis.delay.blame import BlameRow, blame_of
from pathviz.analysis.delay.causes import Cause
from pathviz.analysis.delay.summary import summarize
from pathviz.analysis.score.figures import SCORE_FIGURES
from pathviz.analysis.score.score import ChokepointFlow, Score
from pathviz.analysis.statistics.unit_size import typical_size
from pathviz.errors import counted, printable
from pathviz.reports.chokepoints import place_text
from pathviz.timeline.event_text import plain_id
from pathviz.timeline.space import Space
from pathviz.timeline.timeline import Timeline

_MOST_ROWS, _MOST_ROWS_IN_JSON = 5, 50
_LEAST_BLAME = 0.5  # seconds
_ALIKE_RADII = 30  # two orders are alike if they lost most time to one cause, and their goals are this near
_STEPS_A_SECOND = 1_000_000  # times in JSON are whole numbers of these, so that they add up
_WIDTH, _BAR_WIDTH = 110, 20  # characters


def as_text(title: str, timeline: Timeline, score: Score) -> str:
    account, blame = score.account, blame_of(timeline, score.account)
    counts = counted(len(timeline.roster), "unit"), counted(len(account.orders), "order")
    took, late = account.took.sum(), account.late.sum()
    total = f"Where the time went: orders took {took:,.1f} s, which is {took - late:,.1f} s ideal + {late:,.1f} s lost"
    sections = {
        f"{title}: {', '.join(counts)}, {timeline.end - timeline.start:,.1f} s": _figure_lines(score),
        "Chokepoints": _flow_lines(score.flows, timeline.space),
        total: _cause_lines(blame.causes),
        "Places that cost the most": _blame_lines(blame.places),
        "Units that cost others the most": _blame_lines(blame.units),
        "Orders that lost the most": _order_lines(timeline, account),
        "Notes": [*score.notes],
    }
    shown = ([printable(head), *map(_indented, lines)] for head, lines in sections.items() if lines)
    return "\n\n".join("\n".join(lines) for lines in shown)


def _indented(line: str) -> str:
    return textwrap.fill(
        printable(line), _WIDTH, initial_indent="  ", subsequent_indent="      ", break_on_hyphens=False
    )


def _columns(rows: Sequence[Sequence[str]], alignments: str) -> list[str]:
    """Lines up rows of cells. A column is "<" or ">"."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    cells = (zip(row, alignments, widths, strict=True) for row in rows)
    return ["  ".join(f"{cell:{side}{width}}" for cell, side, width in row).rstrip() for row in cells]


def _figure_lines(score: Score) -> list[str]:
    rows = [(SCORE_FIGURES[name].title, score.text(name)) for name in score.figures]
    return _columns(rows, "<<") or ["No figure could be measured."]


def _flow_lines(flows: Sequence[ChokepointFlow], space: Space) -> list[str]:
    rows = []
    for one in flows[:_MOST_ROWS]:
        use = "no lasting queue" if one.share is None else f"{one.share:.0%} of the {one.capacity:.2f}/s that it allows"
        shape = "a link" if one.line.link else f"{space.length(one.line.width)} wide"
        place = f"{one.line.name} at {place_text(one.line, space)}"
        rows.append((place, shape, f"{one.crossings:,} crossed", "" if one.share is None else f"{one.flow:.2f}/s", use))
    more = [f"and {len(flows) - _MOST_ROWS:,} more, which --json lists"] if len(flows) > _MOST_ROWS else []
    return _columns(rows, "<>>><") + more


def _cause_lines(causes: Sequence[BlameRow]) -> list[str]:
    rows = [
        (f"{row.seconds:,.1f} s", f"{row.share:.0%}", "#" * round(_BAR_WIDTH * min(row.share, 1)), row.name)
        for row in causes
    ]
    return _columns(rows, ">><<")


def _blame_lines(blamed: Sequence[BlameRow]) -> list[str]:
    rows = []
    for row in (row for row in blamed[:_MOST_ROWS] if row.seconds >= _LEAST_BLAME):
        how = f"{counted(row.victims, 'unit')}, mostly {row.cause.phrase}"
        rows.append((f"{row.seconds:,.1f} s", f"{row.share:.0%}", row.name, how))
    return _columns(rows, ">><<")


def _most_late(timeline: Timeline, account: Account, count: int) -> dict[int, str]:
    """Returns the sentences of the orders that lost the most, by order. One that is on time is left out."""
    orders = np.argsort(-account.late, kind="stable")[:count].tolist()
    summaries = {order: summarize(timeline, account, order) for order in orders}
    return {order: summary.sentence for order, summary in summaries.items() if summary.parts}


def _order_lines(timeline: Timeline, account: Account) -> list[str]:
    """Returns a line for each of the latest orders. Alike ones share a line, so that one jam does not hide the rest."""
    orders, causes, lines = account.orders, account.lost.argmax(axis=1), list[str]()
    reach, rest = _ALIKE_RADII * typical_size(timeline).radius, np.argsort(-account.late, kind="stable")
    rest = rest[account.late[rest] >= _LEAST_BLAME]
    while len(rest) and len(lines) < _MOST_ROWS:
        row, sentence = orders[int(rest[0])], summarize(timeline, account, int(rest[0])).sentence
        apart = np.hypot(orders["goal_x"][rest] - row.goal_x, orders["goal_y"][rest] - row.goal_y)
        is_alike = (causes[rest] == causes[rest[0]]) & (apart <= reach)
        more = f" ({is_alike.sum() - 1:,} more like it)" if is_alike.sum() > 1 else ""
        lines.append(f"{timeline.label(row.unit)}, from {row.start:,.1f} s: {sentence}{more}")
        rest = rest[~is_alike]
    return lines


def as_json(timeline: Timeline, score: Score) -> dict[str, Any]:
    """Returns the score with the game's own ids and coordinates. A number that is not finite becomes None."""
    account, blame = score.account, blame_of(timeline, score.account)
    totals = zip(*(column.tolist() for column in account.by_unit), strict=True)
    late = _most_late(timeline, account, _MOST_ROWS_IN_JSON)
    blamed = {"causes": blame.causes, "places": blame.places, "units": blame.units}
    facts = {
        "figures": {**score.figures},
        "units": [{"id": _id_of(timeline, unit), **_times(took, lost)} for unit, took, _, lost in totals],
        "chokepoints": [_flow_as_json(flow, timeline.space) for flow in score.flows],
        "blame": {key: [_blame_as_json(timeline, row) for row in rows] for key, rows in blamed.items()},
        "late_orders": [{**_order_as_json(timeline, account, order), "text": text} for order, text in late.items()],
        "length_unit": score.length_unit,
        "notes": [*score.notes],
    }
    return dict(_finite(facts))


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [*map(_finite, value)]
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _id_of(timeline: Timeline, unit: int) -> int | str:
    return plain_id(timeline.roster[unit].name)


def _times(took: float, lost: Sequence[float]) -> dict[str, Any]:
    """Rounds an account's times. `ideal` takes up the rounding, so that the parts still add up to `took`."""
    whole, parts = round(took * _STEPS_A_SECOND), [round(seconds * _STEPS_A_SECOND) for seconds in lost]
    if sum(parts) > whole:  # by rounding alone
        parts[parts.index(max(parts))] -= sum(parts) - whole
    causes = {cause.key: parts[cause] / _STEPS_A_SECOND for cause in Cause if parts[cause]}
    return {"ideal": (whole - sum(parts)) / _STEPS_A_SECOND, "took": whole / _STEPS_A_SECOND, "lost": causes}


def _place_as_json(space: Space, x: float, y: float, height: float) -> dict[str, Any]:
    *world, up = (float(f"{part:.7g}") for part in (*space.to_world(x, y), space.up_of(height)))
    return {"at": [round(x, 3), round(y, 3)], "world": world, "height": up}


def _flow_as_json(flow: ChokepointFlow, space: Space) -> dict[str, Any]:
    numbers = {key: value and round(value, 4) for key, value in flow._asdict().items() if key != "line"}
    return {"name": flow.line.name, **_place_as_json(space, *flow.line.centre, flow.line.height), **numbers}


def _blame_as_json(timeline: Timeline, row: BlameRow) -> dict[str, Any]:
    facts = {"name": row.name, "seconds": round(row.seconds, 3), "share": round(row.share, 4)}
    facts |= {"cause": row.cause.key, "victims": row.victims, "time": round(row.time, 3)}
    return {**facts, "id": _id_of(timeline, row.unit), **_place_as_json(timeline.space, *row.at, row.height)}


def _order_as_json(timeline: Timeline, account: Account, order: int) -> dict[str, Any]:
    row, times = account.orders[order], _times(float(account.took[order]), account.lost[order].tolist())
    facts = {"id": _id_of(timeline, row.unit), "start": round(row.start, 6), "ending": Ending(row.ending).name.lower()}
    return {**facts, **times}
