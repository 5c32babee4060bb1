"""A sweep's journal: the file that stores each run as it ends, to resume from and to show in the window."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from pathviz import limits
from pathviz.errors import error_at, file_errors
from pathviz.formats.inputs import open_input
from pathviz.formats.output import Output, write_bytes
from pathviz.formats.text import ANY_ENCODING
from pathviz.sweeps import journal_lines
from pathviz.sweeps.design import RunKey, RunOutcome, Sweep
from pathviz.sweeps.journal_lines import KEY, Document
from pathviz.testing.parameter_values import Values

NAME = "sweep.jsonl"
MOST_BYTES = 256 * limits.MEGABYTE
_START_BYTES = 4096


def journal_at(path: Path) -> Path | None:
    """Returns the journal's path if `path` is a journal or a sweep's folder, or else None."""
    file = path / NAME if os.path.isdir(path) else path  # noqa: PTH112 (Path.is_dir can raise)
    with suppress(OSError, ValueError):
        if file.is_file():
            with file.open("rb") as stream:
                start = stream.read(_START_BYTES)
            first = start.decode(ANY_ENCODING).lstrip().partition("\n")[0]
            is_ours = first.startswith("{") and (f'"{KEY}":' in first.replace(" ", ""))
            return file if is_ours or file != path else None
    return None


def read_journal(path: Path) -> Sweep:
    """Reads a journal. An unfinished last line is ignored."""
    with open_input(path) as file:
        data = file.read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise error_at(path, None, f"the file is over the limit of {MOST_BYTES // limits.MEGABYTE} MB")
    lines = data.decode(ANY_ENCODING).replace("\r\n", "\n").replace("\r", "\n").split("\n")
    folder, sweep = path.resolve().parent, None
    for number, text in enumerate(lines, 1):
        try:
            if not text.strip():
                continue
            if not isinstance(line := json.loads(text), dict) or (sweep is None and KEY not in line):
                raise ValueError("this is no line of a sweep's journal")
            if sweep is None:
                sweep = Sweep(journal_lines.design_from(line, folder))
            elif "run" in line:
                journal_lines.read_run(sweep, line, folder)
            else:
                journal_lines.read_point(sweep, line)
        except json.JSONDecodeError as error:
            if sweep is None or number < len(lines):
                raise error_at(path, number, f"this is not valid JSON: {error.msg.removesuffix(' at')}") from None
        except (ValueError, RecursionError) as error:
            raise error_at(path, number, str(error)) from None
    if sweep is None:
        raise error_at(path, None, "this is empty, and no sweep's journal")
    return sweep


class Journal:
    """A sweep with its open journal file. Every point and run is written to the file before it is added."""

    def __init__(self, sweep: Sweep, path: Path, file: IO[bytes]) -> None:
        self.sweep, self.path, self._file = sweep, path, file

    def add_point(self, point: int, values: Values) -> None:
        if point not in self.sweep.points:
            self._write(journal_lines.line_of_point(point, values))
            self.sweep.points[point] = values
        elif self.sweep.points[point] != values:
            cause = f"point {point} has other values than it would be given now, so this cannot be resumed. Use --fresh"
            raise error_at(self.path, None, cause)

    def add_run(self, key: RunKey, outcome: RunOutcome) -> None:
        self._write(journal_lines.line_of_run(key, outcome, self.path.parent))
        self.sweep.outcomes[key] = outcome

    def _write(self, line: Document) -> None:
        left = memoryview(_encoded([line]))
        with file_errors(self.path):
            while left:
                left = left[self._file.write(left) :]


@contextmanager
def open_journal(sweep: Sweep, path: Output) -> Iterator[Journal]:
    """Opens the journal for appending. The file is first rewritten from the sweep, which drops an unfinished line."""
    lines = [journal_lines.header_of(sweep.design, path.parent)]
    lines += [journal_lines.line_of_point(*point) for point in sweep.points.items()]
    lines += [journal_lines.line_of_run(key, outcome, path.parent) for key, outcome in sweep.outcomes.items()]
    write_bytes(path, _encoded(lines))
    with file_errors(path):
        file = path.open("ab", buffering=0)
    with file:
        yield Journal(sweep, path, file)


def _encoded(lines: Iterable[Document]) -> bytes:
    return "".join(f"{json.dumps(line)}\n" for line in lines).encode()
