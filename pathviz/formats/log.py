"""The text log of decisions."""

from pathviz.formats.output import Output, replacing
from pathviz.timeline.event_text import LogFilter, log_lines
from pathviz.timeline.timeline import Timeline


def write_log(path: Output, timeline: Timeline, wanted: LogFilter) -> int:
    """Returns the number of lines."""
    with replacing(path) as partial, partial.open("w", encoding="utf-8") as file:
        return sum(bool(file.write(f"{line}\n")) for line in log_lines(timeline, wanted))
