"""The result of importing a file: how it was read, what had to be guessed, and which options the user has."""

import json
import re
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pathviz.errors import error_at, printable, quoted
from pathviz.formats.maps.options import TABLE_KEYS, MapOptions, flag_of
from pathviz.world.ground import Ground
from pathviz.world.mesh.navmesh import Navmesh

_MOST_NAMED = 4


class GuessAnswer(NamedTuple):
    """An option that settles a guess."""

    key: str
    value: str | bool  # as the user would type it
    condition: str  # such as "if nothing blocks"

    @property
    def flag(self) -> str:
        if isinstance(self.value, bool):
            return flag_of(self.key if self.value else f"no_{self.key}")
        return f"{flag_of(self.key)} {shlex.quote(self.value)}"


class Guess(NamedTuple):
    """Something that a file does not say, and on which a verdict could depend."""

    doubt: str  # a sentence, without its capital letter and full stop
    answers: tuple[GuessAnswer, ...]

    def explained(self, path: Path) -> str:
        """Returns the doubt, the flags that settle it, and the way to write the first of them in a file."""
        flags = _either([f"{answer.flag} {answer.condition}" for answer in self.answers])
        first = self.answers[0]
        if first.key in TABLE_KEYS:
            value = int(first.value) if str(first.value).isdecimal() else first.value
            in_a_file = f"or start the file with the line # {json.dumps({first.key: value})}"
        else:
            keys = [f"{answer.key}: {_as_yaml(answer.value)}" for answer in self.answers]
            in_a_file = f"in a scenario, write map: {{file: {_as_yaml(path.name)}, {keys[0]}}}"
            if keys[1:]:
                in_a_file += f". The others are written {' and '.join(map(quoted, keys[1:]))}"
        return printable(sentences(self.doubt, f"give {flags}", in_a_file))


@dataclass(frozen=True)
class Choices:
    """The way in which a file was read, and the other ways that the user can choose."""

    summary: str  # sentences that say how the file was read
    keys: tuple[str, ...]  # the options that apply to this file
    taken: MapOptions  # the user's options, and the reader's own choices for the rest
    layers: tuple[str, ...] = ()
    properties: tuple[str, ...] = ()
    terrains: tuple[str, ...] = ()
    guesses: tuple[Guess, ...] = ()
    path: Path = Path()  # the file that was read, which may be a scenario's map

    def explain_guesses(self) -> str:
        return " ".join(guess.explained(self.path) for guess in self.guesses)

    def refuse_guesses(self) -> None:
        if self.guesses:
            raise error_at(self.path, None, self.explain_guesses())


class Imported(NamedTuple):
    ground: Ground | Navmesh
    choices: Choices


def sentences(*parts: str) -> str:
    """Joins the parts that are not empty as sentences, each with a capital letter and a full stop."""
    return " ".join(f"{part[0].upper()}{part[1:]}." for part in parts if part)


def named(names: Iterable[str]) -> str:
    """Returns the first few names in quotes, and how many more there are."""
    shown = [*map(quoted, names)]
    if len(shown) <= _MOST_NAMED:
        return ", ".join(shown)
    return f"{', '.join(shown[:_MOST_NAMED])} and {len(shown) - _MOST_NAMED:,} more"


def _either(parts: Sequence[str]) -> str:
    return parts[0] if len(parts) == 1 else f"{'; '.join(parts[:-1])}; or {parts[-1]}"


def _as_yaml(value: str | bool) -> str:
    if isinstance(value, str) and re.fullmatch(r"\w[\w ./-]*", value):
        return value
    return json.dumps(value, ensure_ascii=False)
