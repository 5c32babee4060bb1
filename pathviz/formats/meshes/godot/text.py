"""Reads Godot's text format, of `.tscn` and `.tres` files: [sections], each with lines of `name = value`."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

import numpy as np

from pathviz.errors import error_at
from pathviz.formats.meshes.checks import check_size
from pathviz.formats.meshes.godot.documents import GodotDocument, GodotObject, GodotProperty, ResourceReference
from pathviz.formats.text import read_text
from pathviz.records import Floats

START = re.compile(r"(?:\s*+;.*+)*+\s*+\[gd_(scene|resource)\b")
MOST_STATEMENTS = 1_000_000  # sections and properties

_STRING = r'"(?:[^"\\]++|\\[\s\S])*+"'
_SECTIONS = "gd_scene|gd_resource|ext_resource|sub_resource|resource|node|connection|editable"
# Strings and comments are matched so that nothing in them is taken for a statement. A script may be such a string.
_STATEMENT = re.compile(
    rf'^[ \t]*+(?:\[(?P<section>{_SECTIONS})\b|(?P<name>[^\s"=;\[]++|{_STRING})[ \t]*+=)|{_STRING}|;.*+|(?P<quote>")',
    re.MULTILINE,
)
_ATTRIBUTE = re.compile(
    rf'\s*+(\w++)\s*+=\s*+({_STRING}|[\w.-]*+\s*+\((?:{_STRING}|[^")])*+\)|\[(?:{_STRING}|[^"\]])*+\]|[\w.-]++)'
)
_END_OF_HEADER = re.compile(r"\s*\]")
_REFERENCE = re.compile(r'(Ext|Sub)Resource\s*+\(\s*+"?([^"()\s]++)"?\s*+\)')
_NUMBERS = re.compile(r"\b\w++\s*+\(([^()\[]*+)\)")
_LISTS = re.compile(rf"(?:Array\[\w++\]\()?\[(?:\s*+{_NUMBERS.pattern}\s*+,?)*+\s*+\]\)?")
_WORDS = {"true": True, "false": False, "null": None}


def read_text_document(path: Path) -> GodotDocument:
    document = GodotDocument(path, read_text(path))
    if not START.match(document.text):
        raise error_at(path, 1, 'this is not a Godot file, which starts with "[gd_scene" or "[gd_resource"')
    properties: dict[str, GodotProperty] = {}
    main_type = ""
    for statement, end in _statements(document):
        if name := statement["name"]:
            properties[name] = _property(document, name, statement.end(), end)
            continue
        header, properties = _header(document, statement.end(), end), {}
        kind, key = text_in(header, "type"), text_in(header, "id")
        match statement["section"]:
            case "gd_scene" | "gd_resource":
                document.is_godot_3, main_type = text_in(header, "format") in ("1", "2"), kind
            case "ext_resource":
                document.external[key] = text_in(header, "path")
            case "sub_resource":
                document.internal[key] = GodotObject(kind, properties)
            case "resource":
                document.main = GodotObject(main_type, properties)
            case "node":
                document.nodes.append(GodotObject(kind, properties, header))
    return document


def text_in(header: Mapping[str, GodotProperty], name: str) -> str:
    """Returns a name, a path or an id from a section's header, or "" if it has none."""
    value = header[name].decode() if name in header else ""
    return f"{value:.0f}" if isinstance(value, float) else str(value)


def _statements(document: GodotDocument) -> Iterator[tuple[re.Match[str], int]]:
    """Yields the start of each section and property, and where its header or its value ends."""
    statement, end, count = None, None, 0
    for found in _STATEMENT.finditer(document.text):
        if found["quote"]:
            raise document.error(found.start(), "a string starts here and never ends")
        if found.lastgroup:
            if statement:
                yield statement, end or found.start()
            statement, end, count = found, None, count + 1
            if count > MOST_STATEMENTS:
                raise document.error(found.start(), f"the file is over the limit of {MOST_STATEMENTS:,} values")
        elif document.text[found.start()] == ";":
            end = end or found.start()
    if statement:
        yield statement, end or len(document.text)


def _header(document: GodotDocument, start: int, end: int) -> dict[str, GodotProperty]:
    header = {}
    while found := _ATTRIBUTE.match(document.text, start, end):
        header[found[1]], start = _property(document, found[1], *found.span(2)), found.end()
    if not _END_OF_HEADER.match(document.text, start, end):
        raise document.error(start, 'a section\'s header should be pairs of name=value, and end with "]"')
    return header


def _property(document: GodotDocument, name: str, start: int, end: int) -> GodotProperty:
    return GodotProperty(document, name, partial(_decode, document, start, end), start)


def _decode(document: GodotDocument, start: int, end: int) -> object:
    """Returns a value. One that is damaged, or of a kind that navigation never needs, stays text."""
    text = document.text[start:end].strip()
    if text in _WORDS:
        return _WORDS[text]
    if text.startswith('"'):
        return re.sub(r"\\(.)", r"\1", text[1:-1])
    if found := _REFERENCE.fullmatch(text):
        return ResourceReference(found[1] == "Ext", found[2])
    check_size(partial(document.error, start), polygons=text.count("(") - 1)  # one list may hold all the others
    try:
        if found := _NUMBERS.fullmatch(text):
            return _numbers([found[1]])[0]
        return _numbers(_NUMBERS.findall(text)) if _LISTS.fullmatch(text) else float(text)
    except ValueError:
        return text


def _numbers(lists: list[str]) -> list[Floats]:
    """Returns the numbers of each list. They are converted in one call, since there may be a million lists."""
    texts = [text.strip().rstrip(",") for text in lists]
    ends = np.cumsum([text.count(",") + 1 if text else 0 for text in texts], dtype=np.int64).tolist()
    values = np.fromstring(",".join(filter(None, texts)), sep=",")
    if ends and len(values) != ends[-1]:
        raise ValueError
    return [values[start:end] for start, end in zip([0, *ends], ends, strict=False)]
