"""Scores as JSON. What `pathviz score --json` prints can be read back as one side of a comparison."""

from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import msgspec

from pathviz.errors import error_at, printable
from pathviz.formats.file_kinds import SCORES, TRACE
from pathviz.formats.text import read_start, read_text
from pathviz.testing.scoring.runs import RunSet, ScoredRun

VERSION = 1
MOST_RUNS = 10_000  # on one side of a comparison


class _SavedVersion(msgspec.Struct):
    pathviz_score: int


class _SavedScores(_SavedVersion):
    runs: Annotated[list[ScoredRun], msgspec.Meta(max_length=MOST_RUNS)]
    failures: list[str] = []
    release: str = ""


def as_json(runs: RunSet) -> dict[str, Any]:
    return dict(msgspec.to_builtins(_SavedScores(VERSION, runs.runs, runs.failures, version("pathviz"))))


def is_saved_scores(path: Path) -> bool:
    """True if the file is a saved result. Only a file that starts like one is read further than its start."""
    return path.is_file() and b"{" in read_start(path) and not TRACE.recognises(path) and SCORES.recognises(path)


def read_scores(path: Path) -> RunSet:
    text = read_text(path)
    try:
        if (found := msgspec.json.decode(text, type=_SavedVersion).pathviz_score) > VERSION:
            raise error_at(
                path, None, f"this is version {found}, from a newer pathviz; this one reads version {VERSION}"
            )
        saved = msgspec.json.decode(text, type=_SavedScores)
    except (msgspec.DecodeError, RecursionError) as error:
        raise error_at(path, None, f"these saved scores cannot be read: {printable(str(error))}") from None
    runs = RunSet(str(path), len({run.label.scenario for run in saved.runs}) > 1, saved.runs, saved.failures)
    if saved.release != (now := version("pathviz")):
        runs.notes.append(f"{path} was scored by pathviz {saved.release}, which may measure differently from {now}.")
    return runs
