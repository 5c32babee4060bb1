"""A Tiled file as a tree whose parts know their place. XML is given the shape that Tiled's JSON has."""

import json
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.parsers import expat

from pathviz.errors import InputError, error_at, quoted

DEEPEST = 64
MOST_PARTS = 500_000  # XML elements, or JSON objects and lists
MOST_CELL_ELEMENTS = 2_000_000  # in the old encoding, with an element for each cell
FAR = 10**8  # pixels
_START = re.compile(r"^[ \t]*(?=[<{])|\A\s*(?=\[)", re.MULTILINE)  # skips any title
_LONGEST_TITLE = 2000  # letters
_LINE = 0  # a key that no file can spell
_LAYERS = {"layer": "tilelayer", "objectgroup": "objectgroup", "group": "group", "imagelayer": "imagelayer"}
_LISTS = {
    ("map", "tileset"): "tilesets",
    ("tileset", "tile"): "tiles",
    ("objectgroup", "object"): "objects",
    ("data", "chunk"): "chunks",
    ("properties", "property"): "properties",
    ("terraintypes", "terrain"): "terrains",
    ("wangsets", "wangset"): "wangsets",
    ("wangset", "wangcolor"): "colors",
    ("wangset", "wangedgecolor"): "edgecolors",
    ("wangset", "wangcornercolor"): "cornercolors",
    ("wangset", "wangtile"): "wangtiles",
}

Fields = dict[Any, Any]


@dataclass(frozen=True, slots=True)
class TiledNode:
    path: Path
    fields: Fields
    place: str = ""  # the path of keys, for errors in JSON, where lines are unknown

    def error(self, cause: str) -> InputError:
        line = self.fields.get(_LINE)
        return error_at(self.path, line, f"in {self.place}, {cause}" if self.place and line is None else cause)

    def has(self, key: str) -> bool:
        return self.fields.get(key) is not None

    def text(self, key: str) -> str:
        if isinstance(value := self.fields.get(key), dict | list):
            raise self.error(f"{quoted(key)} should be text")
        return "" if value is None else str(value)

    def word(self, key: str) -> str:
        return self.text(key).strip().lower()

    def flag(self, key: str) -> bool:
        return self.has(key) and self.word(key) not in ("0", "false")

    def number(self, key: str, default: float | None = 0, low: float = -FAR, high: float = FAR) -> float:
        if not self.has(key):
            if default is None:
                raise self.error(f"{quoted(key)} is missing")
            return default
        try:
            number = float(self.text(key))
        except ValueError:
            number = math.nan
        if not low <= number <= high:
            raise self.error(f"{quoted(key)} should be a number from {low:,} to {high:,}, not {quoted(self.text(key))}")
        return number

    def whole(self, key: str, default: int | None = None, low: int = 0, high: int = FAR) -> int:
        if (number := self.number(key, default, low, high)) % 1:
            raise self.error(f"{quoted(key)} should be a whole number, not {number:g}")
        return int(number)

    def child(self, key: str) -> "TiledNode":
        """Returns the object under a key, or an empty one if there is none."""
        return self._below(key, self.fields[key] if self.has(key) else {})

    def children(self, key: str) -> list["TiledNode"]:
        if not isinstance(listed := self.fields[key] if self.has(key) else [], list):
            raise self.error(f"{quoted(key)} should be a list")
        return [self._below(f"{key}[{index}]", fields) for index, fields in enumerate(listed)]

    def _below(self, key: str, fields: Any) -> "TiledNode":
        if not isinstance(fields, dict):
            raise self.error(f"{quoted(key)} should be an object")
        return TiledNode(self.path, fields, f"{self.place}.{key[:40]}".lstrip("."))


def parse_tiled(path: Path, text: str, kind: str) -> TiledNode:
    """Parses XML or JSON, and checks that it is of this `kind`: "map", "tileset" or "template"."""
    start = _START.search(text, 0, _LONGEST_TITLE)
    above, body = (text.count("\n", 0, start.start()), text[start.end() :]) if start else (0, text)
    is_json = body.startswith(("{", "[")) or (not start and path.suffix.lower().endswith(("j", "json")))
    root = TiledNode(path, _json(path, "\n" * above + body) if is_json else _XmlParser(path, above).parse(body))
    found = root.word("type") or ("tileset" if root.has("tilecount") else kind)
    if found != kind:
        hint = ". Open a map that uses it" if kind == "map" and found in ("tileset", "template") else ""
        raise root.error(f"this should be a Tiled {kind}, but it is a {quoted(found)}{hint}")
    return root


def _json(path: Path, text: str) -> Fields:
    if text.count("{") + text.count("[") > MOST_PARTS:
        raise error_at(path, None, f"the file has more than {MOST_PARTS:,} objects and lists")
    try:
        root = json.loads(text, object_pairs_hook=lambda pairs: {key.lower(): value for key, value in pairs})
    except json.JSONDecodeError as error:
        raise error_at(path, error.lineno, f"this is not valid JSON: {error.msg} at column {error.colno}") from None
    except (ValueError, RecursionError):
        raise error_at(path, None, "this JSON is nested too deep, or has a number that is too long") from None
    if not isinstance(root, dict):
        raise error_at(path, None, "a Tiled file in JSON is one object")
    return root


class _XmlParser:
    def __init__(self, path: Path, lines_above: int) -> None:
        self._path, self._lines_above, self._parser = path, lines_above, expat.ParserCreate()
        self._open: list[tuple[str, Fields, list[str]]] = []  # each element's tag, fields and text
        self._root: Fields = {}
        self._count = 0

    def parse(self, text: str) -> Fields:
        if text.count("<") > MOST_CELL_ELEMENTS:
            cause = f"the file has more than {MOST_CELL_ELEMENTS:,} tags. Save its layers as CSV or Base64"
            raise error_at(self._path, None, cause)
        parser = self._parser
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = lambda text: self._open[-1][2].append(text)
        parser.StartDoctypeDeclHandler = self._doctype
        try:
            parser.Parse(text, True)
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code) if text.startswith("<") else "it should start with a tag"
            raise error_at(self._path, error.lineno + self._lines_above, f"this is not valid XML: {cause}") from None
        return self._root

    @property
    def _line(self) -> int:
        return self._parser.CurrentLineNumber + self._lines_above

    def _doctype(self, name: str, system: str | None, public: str | None, has_declarations: bool) -> None:
        if has_declarations:
            raise error_at(self._path, self._line, "this XML declares entities or defaults, which Tiled never does")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        fields: Fields = {key.lower(): value for key, value in attributes.items()}
        tag, fields[_LINE] = tag.lower(), self._line
        self._count += not (tag == "tile" and self._open and self._open[-1][0] in ("data", "chunk"))
        self._count += fields.get("points", "").count(",")  # as in JSON, where each is an object
        if len(self._open) > DEEPEST:
            raise error_at(self._path, self._line, f"this is nested more than {DEEPEST} deep")
        if self._count > MOST_PARTS:
            raise error_at(self._path, self._line, f"the file has more than {MOST_PARTS:,} elements and points")
        self._open.append((tag, fields, []))

    def _end(self, _: str) -> None:
        tag, fields, parts = self._open.pop()
        if tag in ("data", "chunk"):
            fields.setdefault("data", "".join(parts))
        elif tag == "property":
            fields.setdefault("value", fields.get("properties", "".join(parts)))
        if self._open:
            _attach(*self._open[-1][:2], tag, fields)
        else:
            self._root = fields | {"type": tag}


def _attach(parent_tag: str, parent: Fields, tag: str, fields: Fields) -> None:
    if tag == "tile" and parent_tag in ("data", "chunk"):
        _append(parent, "data", fields.get("gid", "0"))
    elif tag in _LAYERS and parent_tag in ("map", "group"):
        _append(parent, "layers", fields | {"type": _LAYERS[tag]})
    elif (parent_tag, tag) in _LISTS:
        _append(parent, _LISTS[parent_tag, tag], fields)
    elif tag in ("data", "properties"):
        parent.update({key: fields[key] for key in (tag, "chunks", "encoding", "compression") if key in fields})
    elif tag in ("terraintypes", "wangsets"):
        parent.update({key: fields[key] for key in ("terrains", "wangsets") if key in fields})
    elif tag == "image":
        parent.update(imagewidth=fields.get("width"), imageheight=fields.get("height"))
    elif tag in ("polygon", "polyline"):
        parent[tag] = fields.get("points", "")
    else:
        parent[tag] = True if tag in ("ellipse", "capsule", "point") else fields


def _append(fields: Fields, key: str, item: Any) -> None:
    if not isinstance(fields.get(key), list):
        fields[key] = []
    fields[key].append(item)
