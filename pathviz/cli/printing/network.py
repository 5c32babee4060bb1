"""A timeline's network events, as `pathviz netlab` prints them."""

from collections.abc import Iterator
from typing import Any

from pathviz.errors import counted, printable
from pathviz.multiplayer.statistics import BANDWIDTH, DELAY, MEAN_ERROR, TURN_LENGTH, WORST_ERROR, NetworkTable
from pathviz.timeline.event_text import plain_id

_MOST_LINES = 12
_UNITS = {TURN_LENGTH: "ms", DELAY: "ms", BANDWIDTH: "kB/s", MEAN_ERROR: "tiles", WORST_ERROR: "tiles"}


def report_lines(table: NetworkTable, end: float) -> Iterator[str]:
    yield from map(printable, _matrix(table, end) if table.pings else ())
    changes = [(time, one) for time, one in table.changes if one.status != "finished" and (time > 0.1 or one.why)]
    if changes:
        yield "By the game's time, which stands still in a stall:"
    yield from (printable(f"{time:7.2f} s  {one}") for time, one in changes[: 3 * _MOST_LINES])
    for name, (mean, most) in _figures(table).items():
        digits = 2 if _UNITS[name] == "tiles" else 1 if name == BANDWIDTH else 0
        yield f"{name}: {mean:,.{digits}f} {_UNITS[name]} on average, {most:,.{digits}f} at most"
    yield f"{counted(len(table.hitches), 'stall')}{', summed over the peers:' if table.hitches else ''}"
    for blame, count, seconds in table.blames[:_MOST_LINES]:
        yield printable(f"{seconds:7.2f} s  {blame} ({count:,})")


def _matrix(table: NetworkTable, time: float) -> Iterator[str]:
    def text(sender: str, to: str) -> str:
        if (cell := table.cell(sender, to, time)) is None:
            return ""
        return "-" if cell.ms is None else f"{cell.ms:.0f}{'r' if cell.relayed else ''}"

    yield f"{'ping, ms':9}" + "".join(f"{peer[:7]:>8}" for peer in (*table.peers, "worst"))
    for peer in table.peers:
        worst = "-" if (ms := table.worst_ping(peer, time)) is None else f"{ms:.0f}"
        yield f"{peer[:8]:>8} " + "".join(f"{cell:>8}" for cell in (*(text(peer, to) for to in table.peers), worst))


def _figures(table: NetworkTable) -> dict[str, tuple[float, float]]:
    """Returns the mean and the maximum of each series, over all the peers."""
    figures = {}
    for name in _UNITS:
        if parts := [series.values for (own, _), series in table.series.items() if own == name]:
            mean = sum(part.sum() for part in parts) / sum(map(len, parts))
            figures[name] = float(mean), float(max(part.max() for part in parts))
    return figures


def report_facts(table: NetworkTable, end: float) -> dict[str, Any]:
    cells = (table.cell(a, b, end) for a in table.peers for b in table.peers)
    return {
        "matrix": [
            {"from": plain_id(c.sender), "to": plain_id(c.to), "ms": c.ms, "relayed": c.relayed} for c in cells if c
        ],
        "stalls": [
            {"time": time, "peer": plain_id(one.peer), "turn": one.turn, "ms": one.ms, "cause": one.cause}
            | {"culprit": one.culprit and plain_id(one.culprit)}
            for time, one in table.hitches
        ],
        "changes": [
            {"time": time, "peer": plain_id(one.peer), "status": one.status, "why": one.why}
            for time, one in table.changes
        ],
        "figures": {name.replace(" ", "_"): {"mean": a, "most": b} for name, (a, b) in _figures(table).items()},
    }
