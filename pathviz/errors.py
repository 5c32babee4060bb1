"""The errors that are the user's to mend, and so are shown without a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path


class InputError(ValueError):
    """Bad input. The message names the file, the place and the cause."""


class GraphicsError(RuntimeError):
    """OpenGL or a display is missing. The message says which."""


def error_at(path: Path, line: int | None, cause: str) -> InputError:
    return InputError(f"{printable(str(path))}{'' if line is None else f':{line}'}: {cause}")


@contextmanager
def file_errors(path: Path) -> Iterator[None]:
    """Turns an OSError into an InputError that names this file."""
    try:
        yield
    except OSError as error:
        raise error_at(path, None, (error.strerror or str(error)).lower()) from error


@contextmanager
def naming_files() -> Iterator[None]:
    """Turns any OSError about a file into an InputError. Even `exists` fails on a name that is too long."""
    try:
        yield
    except OSError as error:
        if error.filename is None or not error.strerror:
            raise
        raise InputError(f"{printable(str(error.filename)[:200])}: {error.strerror.lower()}") from error


def quoted(text: object, longest: int = 60) -> str:
    """Returns a user's text in quotes, cut short and with nothing in it that a terminal would obey."""
    whole = str(text)
    return f'"{printable(whole[:longest])}..."' if len(whole) > longest else f'"{printable(whole)}"'


def printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(
        letter if letter.isprintable() or "\ue000" <= letter <= "\uf8ff" else ascii(letter)[1:-1] for letter in text
    )


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def suggestion(word: str, known: Iterable[str]) -> str:
    """Returns a sentence that offers the nearest known word, or else lists them."""
    choices = list(known)
    if close := get_close_matches(word[:80].lower(), choices, n=1):
        return f"Did you mean {quoted(close[0])}?"
    if not choices:
        return "There are none."
    listed = [*choices[:24], "..."] if len(choices) > 24 else choices
    return f"Choose from: {printable(', '.join(listed))}."
