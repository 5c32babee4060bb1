"""Reading a trace file, ours or another engine's. Its frames go to a temporary file, so it may be of any length."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pathviz.errors import InputError, error_at
from pathviz.formats.maps.choices import Choices
from pathviz.formats.maps.options import NO_OPTIONS, MapOptions
from pathviz.formats.trace.assembly import HEADER, Assembler, is_header
from pathviz.formats.trace.lines import CutOffTraceError, TraceLine, open_text, parse_line, text_lines
from pathviz.formats.trace.table.layout import layout_of
from pathviz.formats.trace.trace import ANOTHER_RUN, ENDS_EARLY
from pathviz.formats.trace.trace import Trace as Trace
from pathviz.formats.trace.tracks import TrackFile

_START_LENGTH = 1 << 16  # letters, by which a file's kind is told


def _start_of(path: Path) -> str:
    with open_text(path) as (file, _):
        return file.read(_START_LENGTH).lstrip()


def looks_like_trace(path: Path) -> bool:
    try:
        text = _start_of(path)
    except CutOffTraceError:
        return True
    has_header = text.startswith("{") and '"pathviz_trace"' in text.partition("\n")[0]
    return has_header or path.suffix.lower() in (".jsonl", ".gz") or layout_of(path, text) is not None


def read_trace(path: Path) -> Trace:
    return read_trace_with_choices(path, NO_OPTIONS)[0]


def read_trace_with_choices(
    path: Path, options: MapOptions, accept_guesses: bool = False
) -> tuple[Trace, Choices | None]:
    """Reads a trace, and for a CSV table also returns how it was interpreted.

    A table that needs a guess is refused, unless `accept_guesses` is true.
    """
    layout, notices = None, list[str]()
    with suppress(CutOffTraceError):
        layout = layout_of(path, _start_of(path))
    if layout is None:
        options.check(path, "a trace")
        return _assembled(path, (parse_line(path, number, text) for number, text in text_lines(path)), notices), None
    table = TrackFile(path, layout, options, notices)
    if not accept_guesses:
        table.choices.refuse_guesses()
    trace = _assembled(path, table.lines(), notices)
    if not accept_guesses:
        table.refuse_repeated_times()
    return trace, table.choices


def _assembled(path: Path, lines: Iterator[TraceLine], notices: list[str]) -> Trace:
    assembler = None
    try:
        for line in lines:
            if assembler is None:
                assembler = Assembler(line)
            elif is_header(line):
                notices.append(f"{ANOTHER_RUN} {line.number}. Only the first is shown.")
                break
            else:
                assembler.take(line)
    except CutOffTraceError as error:
        notices.append(f"The trace {ENDS_EARLY}{error}). What came before is shown.")
    except InputError:
        if assembler is not None:
            assembler.trace.close()
            assembler.chunk_writer.file.close()
        raise
    if assembler is None:
        raise error_at(path, 1, f"a trace starts with a whole header line: {HEADER}")
    return assembler.finish(*notices)
