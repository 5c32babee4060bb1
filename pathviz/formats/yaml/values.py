"""YAML as a tree of values that know their line.

Scalars stay text until a reader says what it expects. So a group may be called `no` or `1`, a row of heights keeps its
leading zeros, and every complaint can name its place. Nothing in a file chooses what gets constructed.
"""

import math
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from pathviz import limits
from pathviz.errors import InputError, error_at, quoted, suggestion

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULLS = ("", "~", "null", "Null", "NULL")
_TITLE = re.compile(r"(\s*)\w[^:\n]*\n")
_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclass(slots=True)
class Value:
    """A value of a YAML file. Each method returns it as one type, or raises an error that calls it `what`."""

    path: Path
    line: int
    content: "str | list[Value] | dict[str, Value] | None"
    key_line: int = 0  # the line of its key, if it is in a mapping
    is_block: bool = False  # a text that starts on the line below
    weight: int = 1  # how many values it holds, counting each alias in full

    def error(self, cause: str, below: int = 0) -> InputError:
        return error_at(self.path, self.line + below, cause)

    def _expected(self, what: str, kind: str) -> InputError:
        names: dict[type, str] = {list: "a list", dict: "a mapping", type(None): "nothing"}
        return self.error(f"{what} should be {kind}, not {names.get(type(self.content)) or quoted(self.content)}")

    def text(self, what: str) -> str:
        if not isinstance(self.content, str):
            raise self._expected(what, "text")
        return self.content

    def choice(self, what: str, choices: Collection[str]) -> str:
        if (text := self.text(what)) not in choices:
            raise self.error(f"{what} is {quoted(text)}, which is unknown. {suggestion(text, choices)}")
        return text

    def flag(self, what: str) -> bool:
        if not isinstance(self.content, str) or self.content.lower() not in _FLAGS:
            raise self._expected(what, "true or false")
        return _FLAGS[self.content.lower()]

    def number(self, what: str, low: float, high: float) -> float:
        try:
            number = float(self.content) if isinstance(self.content, str) else math.nan
        except ValueError:
            number = math.nan
        if not low <= number <= high:
            raise self._expected(what, f"a number from {low:,g} to {high:,g}")
        return number

    def integer(self, what: str, low: int, high: int) -> int:
        digits, _, fraction = (
            self.content.replace("_", "").partition(".") if isinstance(self.content, str) else ("", "", "")
        )
        is_whole = digits.removeprefix("+").isdecimal() and len(digits) < 30 and not fraction.strip("0")
        if not is_whole or not low <= int(digits) <= high:
            raise self._expected(what, f"a whole number from {low:,} to {high:,}")
        return int(digits)

    def items(self, what: str, shape: str = "a list", length: int | None = None) -> list["Value"]:
        if not isinstance(self.content, list):
            raise self._expected(what, shape)
        if length not in (None, len(self.content)):
            raise self.error(f"{what} should be {shape}, not a list of {len(self.content)}")
        return self.content

    def entries(self, what: str) -> dict[str, "Value"]:
        if not isinstance(self.content, dict):
            raise self._expected(what, "a mapping of names to values")
        return self.content

    def check_format(self, newest: int) -> None:
        """Refuses a document of a newer format. Call it first, because a newer format may have any keys."""
        version = self.entries("the file").get("format")
        if version is not None and version.integer("format", 1, 10**6) > newest:
            raise version.error(
                f"this is format {version.content}, from a newer pathviz; this one reads format {newest}"
            )

    def fields(self, what: str, known: Collection[str], required: Collection[str] = ()) -> dict[str, "Value"]:
        """Returns the entries of a mapping that may have only the `known` keys. A null counts as left out."""
        for key, value in self.entries(what).items():
            if key not in known and key.endswith(")"):
                raise value.error(f"{what} has round brackets; write a point as [x, y]")
            if key not in known:
                raise error_at(
                    self.path, value.key_line, f"{what} has the unknown key {quoted(key)}. {suggestion(key, known)}"
                )
        given = {key: value for key, value in self.entries(what).items() if value.content is not None}
        if missing := [key for key in required if key not in given]:
            raise self.error(f"{what} needs {quoted(missing[0])}")
        return given


def parse_yaml(path: Path, text: str) -> Value:
    try:
        return _ValueBuilder(path, yaml.parse(without_tabs(text), _LOADER)).document()
    except yaml.MarkedYAMLError as error:
        mark, opened = error.problem_mark or error.context_mark, error.context_mark
        context = f" {error.context} that starts on line {opened.line + 1}" if opened and error.context else ""
        if tabbed := re.search(r"^ *\t", text, re.MULTILINE):
            context += f". Line {text.count(chr(10), 0, tabbed.start()) + 1} is indented with a tab; use spaces"
        elif title := _TITLE.match(text):
            context += f". If line {title[1].count(chr(10)) + 1} is a title, start it with #"
        raise error_at(
            path, mark.line + 1 if mark else None, f"this is not valid YAML: {error.problem}{context}"
        ) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise error_at(path, line, f"this is not valid YAML: {error.reason}") from None


def without_tabs(text: str) -> str:
    """Returns the text with spaces for tabs, which editors write but YAML forbids in indentation."""
    return "\n".join(line.rstrip().expandtabs(4) for line in text.split("\n")) if "\t" in text else text


class _ValueBuilder:
    def __init__(self, path: Path, events: Iterator[Any]) -> None:
        self._path, self._events = path, events
        self._anchors: dict[str, Value] = {}
        self._count = 0

    def document(self) -> Value:
        values = [
            self._value(next(self._events), 0) for event in self._events if isinstance(event, yaml.DocumentStartEvent)
        ]
        values = [value for value in values if value.content is not None]
        if not values:
            raise error_at(self._path, None, "the file is empty")
        if len(values) > 1:
            raise values[1].error("a second YAML document starts here, and a file may hold only one")
        return values[0]

    def _value(self, event: Any, depth: int) -> Value:
        value, before = Value(self._path, event.start_mark.line + 1, None), self._count
        self._count += 1
        if depth > limits.YAML_DEPTH:
            raise value.error(f"this is nested more than {limits.YAML_DEPTH} deep")
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise value.error(f"the alias {quoted(event.anchor)} has no anchor before it")
            original = self._anchors[event.anchor]
            value.content = original.content
            self._count += original.weight
        elif event.tag not in (None, "!") and not event.tag.endswith(
            (":str", ":int", ":float", ":bool", ":map", ":seq")
        ):
            raise value.error(f"the tag {quoted(event.tag)} has no meaning here")
        elif isinstance(event, yaml.ScalarEvent):
            value.content = None if not event.style and event.value in _NULLS else event.value
            value.is_block = event.style in ("|", ">")
        else:
            children = self._children(depth + 1)
            value.content = children if isinstance(event, yaml.SequenceStartEvent) else _pair_up(children)
        if self._count > limits.YAML_VALUES:
            raise value.error(f"the file holds more than {limits.YAML_VALUES:,} values")
        value.weight = self._count - before
        if event.anchor and not isinstance(event, yaml.AliasEvent):
            self._anchors[event.anchor] = value
        return value

    def _children(self, depth: int) -> list[Value]:
        children = []
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            children.append(self._value(event, depth))
        return children


def _pair_up(children: list[Value]) -> dict[str, Value]:
    entries: dict[str, Value] = {}
    merged: dict[str, Value] = {}
    for key, value in zip(children[::2], children[1::2], strict=True):
        name, value.key_line = key.text("a key"), key.line
        if name == "<<":
            for source in value.content if isinstance(value.content, list) else [value]:
                merged = source.entries("what is merged") | merged
        elif name in entries:
            raise key.error(f"{quoted(name)} is given twice; the first is on line {entries[name].key_line}")
        else:
            entries[name] = value
    return merged | entries
