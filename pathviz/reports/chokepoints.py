"""The figures of chokepoints, as text and as rows for JSON and CSV."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from pathviz.analysis.chokepoints.finder import CrossingLine
from pathviz.analysis.chokepoints.meter import ChokepointMeter
from pathviz.analysis.chokepoints.usage import Usage
from pathviz.analysis.statistics.unit_size import UnitSize, typical_size
from pathviz.formats.output import Output
from pathviz.formats.tables import write_csv
from pathviz.scenario.unit_types import BUILT_IN
from pathviz.sources.source import Source
from pathviz.timeline.place_text import point_text
from pathviz.timeline.space import TILES, Space

Sizes = dict[str, tuple[float, str]]  # each type's radius and domain
_MOST_NAMED = 6
_BASES = {
    "stated": "as you stated",
    "units": "the median of the units'",
    "agent_radius": "the ground's agent_radius",
    "assumed": "assumed, since there are no units",
}


def sizes_of(source: Source) -> Sizes:
    """Returns the sizes of a scenario's unit types or a trace's. A type with no name is named by its radius."""
    timeline = source.timeline
    if source.recording is None and timeline.roster:
        scale, roster = timeline.space.tile_size, timeline.roster[:]
        return {info.type or f"radius {info.radius * scale:g}": (info.radius, info.domain) for info in roster}
    if source.trace is not None:
        return {}
    types = BUILT_IN if source.recording is None else source.recording.scenario.unit_types
    return {name: (kind.radius, kind.domain.name.lower()) for name, kind in types.items()}


def chokepoint_meter_for(source: Source, drawn: Sequence[CrossingLine], radius: float | None = None) -> ChokepointMeter:
    """Returns a meter for units of this radius, or else of the run's typical one."""
    return ChokepointMeter(source.timeline, typical_size(source.timeline, radius), drawn)


def _length_text(length: float, space: Space) -> str:
    return f"{length:.3g}" if space.unit == TILES else space.length(length)


def size_text(size: UnitSize, space: Space) -> str:
    return f"Judged for a radius of {space.length(size.radius)}: {_BASES[size.basis]}."


def place_text(line: CrossingLine, space: Space) -> str:
    """Returns where a line's middle is, in the game's own coordinates."""
    if space.is_ours and space.unit == TILES:
        return "{:g}, {:g}".format(*line.centre)
    return point_text(space, *line.centre, line.height)


def shape_texts(line: CrossingLine, sizes: Sizes, space: Space) -> tuple[str, str]:
    """Returns a line's width, length and times as text, and also which types fit, which may be no text."""
    parts = ["a link" if line.link else f"{_length_text(line.width, space)} wide"]
    if line.length and line.length > line.width / 100:
        parts.append(f"{_length_text(line.length, space)} long")
    words = zip(("from", "until"), line.times, strict=True)
    if times := " ".join(f"{word} {time:.1f} s" for word, time in words if math.isfinite(time)):
        parts.append(times)
    if line.length is None or line.link or not sizes:
        return ", ".join(parts), ""
    too_wide = [name for name, (radius, domain) in sizes.items() if _is_too_wide(line, radius, domain)]
    more = f" and {len(too_wide) - _MOST_NAMED:,} more" if len(too_wide) > _MOST_NAMED else ""
    fit = f"too narrow for {', '.join(too_wide[:_MOST_NAMED])}{more}" if too_wide else "all types fit"
    return ", ".join(parts), fit


def _is_too_wide(line: CrossingLine, radius: float, domain: str) -> bool:
    return line.fits(0, domain) and not line.fits(radius, domain)


def row_of(usage: Usage, sizes: Sizes, space: Space) -> dict[str, Any]:
    line = usage.line
    width, is_gap = None if line.link else line.width, line.length is not None and not line.link
    facts = {"name": line.name, "x": line.centre[0], "y": line.centre[1], "width": width, "length": line.length}
    fitting = [name for name, size in sizes.items() if line.fits(*size)] if is_gap and sizes else None
    row: dict[str, Any] = facts | {"fits": fitting, "forwards_is": line.directions[0], **usage.figures}
    row["kind"] = "gap" if is_gap else "link" if line.link else "line"
    row |= {key: time if math.isfinite(time) else None for key, time in zip(("from", "until"), line.times, strict=True)}
    row["world_x"], row["world_y"] = space.to_world(*line.centre)
    row["world_height"] = space.up_of(line.height) if line.heights else None
    row |= {f"world_{key}": row[key] and row[key] * space.tile_size for key in ("width", "length")}
    return {name: round(value, 3) + 0.0 if isinstance(value, float) else value for name, value in row.items()}


def write_figures(path: Output, usages: Sequence[Usage], source: Source) -> None:
    sizes = sizes_of(source)
    rows = [row_of(usage, sizes, source.timeline.space) for usage in usages]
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
