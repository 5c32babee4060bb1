"""The figures of chokepoints, as rows for JSON and CSV."""

from collections.abc import Iterator, Sequence
from typing import Any

from pathviz.analysis.chokepoints.finder import CrossingLine
from pathviz.analysis.chokepoints.meter import ChokepointMeter
from pathviz.analysis.chokepoints.usage import Usage
from pathviz.formats.output import Output
from pathviz.formats.tables import write_csv
from pathviz.scenario.unit_types import BUILT_IN
from pathviz.sources.source import Source

Sizes = dict[str, tuple[float, str]]  # each type's radius and domain


def sizes_of(source: Source) -> Sizes:
    """Returns the sizes of a scenario's unit types or a trace's. A type with no name is named by its radius."""
    if source.recording is None and source.timeline.roster:
        roster = source.timeline.roster[:]
        return {info.type or f"radius {info.radius:g}": (info.radius, info.domain) for info in roster}
    types = BUILT_IN if source.recording is None else source.recording.scenario.unit_types
    return {name: (kind.radius, kind.domain.name.lower()) for name, kind in types.items()}


def chokepoint_meter_for(source: Source, drawn: Sequence[CrossingLine]) -> ChokepointMeter:
    """Returns a meter for the chokepoints of the map at the start. Water is included if there are boats."""
    timeline = source.timeline
    ground = timeline.first.ground or timeline.last.ground
    return ChokepointMeter(timeline, ground, drawn, any(info.domain == "water" for info in timeline.roster[:]))


def row_of(usage: Usage, sizes: Sizes) -> dict[str, Any]:
    line = usage.line
    facts = {"name": line.name, "x": line.centre[0], "y": line.centre[1], "width": line.width, "length": line.length}
    fitting = [name for name, size in sizes.items() if line.fits(*size)] if line.length is not None else None
    row: dict[str, Any] = facts | {"fits": fitting, "forwards_is": line.directions[0], **usage.figures}
    return {name: round(value, 3) if isinstance(value, float) else value for name, value in row.items()}


def write_figures(path: Output, usages: Sequence[Usage], sizes: Sizes) -> None:
    rows = [row_of(usage, sizes) for usage in usages]
    write_csv(path, rows[0] if rows else ["name"], rows)


def write_series(path: Output, usages: Sequence[Usage]) -> None:
    """Writes a CSV with a row for each second of each line that units crossed."""

    def rows() -> Iterator[dict[str, Any]]:
        for usage in (usage for usage in usages if len(usage.visits)):
            for values in zip(*(column.tolist() for column in usage.series.values()), strict=True):
                row = dict(zip(usage.series, values, strict=True))
                texts = {key: f"{value:g}" for key, value in row.items()}
                yield texts | {"name": usage.line.name, "time": row["time"]}

    write_csv(path, ("name", "time", "forwards", "back", "queue"), rows())
