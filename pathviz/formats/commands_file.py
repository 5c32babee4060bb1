"""The file of the commands that were given in the window, which a report offers beside its scenario.

A scenario's script cannot hold them all: it has no tuning, and no orders for single units.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct, convert

from pathviz import limits
from pathviz.errors import error_at
from pathviz.formats.recording.archive import MALFORMED
from pathviz.formats.recording.documents import Document, read_fields, write_fields
from pathviz.formats.text import read_text
from pathviz.scenario.commands import Intervention

VERSION = 1


class GivenCommands(NamedTuple):
    """What was done to one run, and for how long it ran."""

    until: float
    interventions: Sequence[Intervention]


class _Version(Struct):
    pathviz_commands: int


class _StoredRun(Struct):
    until: Annotated[float, Meta(ge=0, le=limits.DURATION)]
    interventions: list[Document]


class _StoredFile(Struct):
    runs: list[_StoredRun]


def commands_text(runs: Sequence[GivenCommands]) -> str:
    stored = [{"until": run.until, "interventions": [*map(write_fields, run.interventions)]} for run in runs]
    return json.dumps({"pathviz_commands": VERSION, "runs": stored}) + "\n"


def read_commands(path: Path) -> list[GivenCommands]:
    text = read_text(path)
    try:
        document = json.loads(text)
        if (version := convert(document, _Version).pathviz_commands) <= VERSION:
            return [*map(_read_run, convert(document, _StoredFile).runs)]
    except MALFORMED as error:
        raise error_at(path, None, f"this is not the file of commands that a report offers ({error})") from None
    raise error_at(path, None, f"this is format {version}, from a newer pathviz; this one reads format {VERSION}")


def _read_run(run: _StoredRun) -> GivenCommands:
    interventions = [read_fields(Intervention, document) for document in run.interventions]
    return GivenCommands(run.until, sorted(interventions, key=lambda one: one.tick))
