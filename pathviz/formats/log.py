"""The text log of decisions."""

from pathlib import Path

from pathviz.formats.output import replacing
from pathviz.timeline.timeline import Timeline
from pathviz.timeline.words import LogFilter, log_lines


def write_log(path: Path, timeline: Timeline, wanted: LogFilter) -> int:
    """Returns the number of lines."""
    with replacing(path) as partial, partial.open("w", encoding="utf-8") as file:
        return sum(bool(file.write(f"{line}\n")) for line in log_lines(timeline, wanted))
