"""Finds where each value of a YAML document is in its text, with ruamel.yaml's round-trip parser.

Only the parser is used. It leaves `no` and `010` as text, so it does not matter that ruamel reads YAML 1.2.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from ruamel.yaml import YAML, events

MERGE_KEY = "<<"
_ANCHORS_AND_TAGS = re.compile(r"(?:[&!]\S*\s+)*")
_NEXT_DASH = re.compile(r"^ *(-)", re.MULTILINE)
_NUMBER = re.compile(r"0|-?[1-9]\d{0,14}|-?(0|[1-9]\d{0,8})\.\d{1,5}")  # 007 is none: it may be a row of heights
_WORDS = {"": None, "~": None, "null": None, "Null": None, "NULL": None, "true": True, "false": False}


@dataclass
class YamlNode:
    """A value. Its span leaves out its anchor and its tag."""

    kind: Literal["scalar", "alias", "mapping", "list"]
    start: int
    end: int
    data: Any  # as Python values, with aliases and merges resolved
    anchor: str | None = None  # the anchor that it defines, or that an alias refers to
    style: str = ""  # a scalar's quote, | or >; for a mapping or a list, "flow" or "block"
    entries: list["YamlEntry"] = field(default_factory=list)


@dataclass
class YamlEntry:
    """An item of a list, or a key of a mapping with its value."""

    start: int  # the position of its key or its dash
    end: int  # in block style, the end of its last line, with any comment on that line
    key: YamlNode | None
    value: YamlNode

    @property
    def name(self) -> str:
        return "" if self.key is None else str(self.key.data)


def read_layout(text: str) -> YamlNode:
    """Returns the root of the first document that is not empty. It raises ruamel's YAMLError if the text is bad."""
    stream = YAML(typ="rt").parse(text)
    reader = _LayoutReader(text, stream)
    roots = (reader.node(next(stream), 0) for event in stream if isinstance(event, events.DocumentStartEvent))
    return next(root for root in roots if root.data is not None)


def scalar_value(text: str) -> Any:
    """Returns the number, flag or null that an unquoted scalar spells, or else its text."""
    if _NUMBER.fullmatch(text):
        return float(text) if "." in text else int(text)
    return _WORDS.get(text, text)


def merged(sources: Any) -> dict[str, Any]:
    """Returns what a merge key gives, from one mapping or a list of them. An earlier one wins."""
    mappings = sources if isinstance(sources, list) else [sources]
    return {key: value for mapping in reversed(mappings) for key, value in mapping.items()}


class _LayoutReader:
    def __init__(self, text: str, stream: Iterator[Any]) -> None:
        self._text, self._stream = text, stream
        self._anchors: dict[str, Any] = {}

    def node(self, event: Any, earliest: int) -> YamlNode:
        """Reads the value that starts with this event. If it is left empty, it is placed at `earliest`."""
        start, end = event.start_mark.index, event.end_mark.index
        if isinstance(event, events.AliasEvent):
            return YamlNode("alias", start, end, self._anchors[event.anchor], event.anchor)
        if not isinstance(event, events.ScalarEvent):
            node = self._collection(event)
        elif not event.style and not event.value:
            node = YamlNode("scalar", earliest, earliest, None)
        else:
            start = _skip(_ANCHORS_AND_TAGS, self._text, start)
            end = start + len(self._text[start:end].rstrip())
            value = event.value.replace("\a", "")  # ruamel marks where a folded scalar was folded
            node = YamlNode(
                "scalar", start, end, value if event.style else scalar_value(value), style=event.style or ""
            )
        if event.anchor and node.data is not None:
            node.anchor = event.anchor
        if event.anchor:
            self._anchors[event.anchor] = node.data
        return node

    def _collection(self, opening: Any) -> YamlNode:
        text, is_mapping, is_flow = self._text, isinstance(opening, events.MappingStartEvent), opening.flow_style
        entries: list[YamlEntry] = []
        while not isinstance(event := next(self._stream), events.CollectionEndEvent):
            key, start = None, event.start_mark.index
            if is_mapping:
                key = self.node(event, start)
                key.data = getattr(event, "value", key.data)
                event = next(self._stream)
            elif not is_flow and entries:
                start = _skip(_NEXT_DASH, text, entries[-1].end) - 1
            elif not is_flow:
                start = text.rindex("-", 0, opening.end_mark.index + 1)
            value = self.node(event, start + 1 if key is None else text.find(":", key.end) + 1)
            entries.append(YamlEntry(start, value.end if is_flow else _line_end(text, value.end), key, value))
        start = opening.end_mark.index - 1 if is_flow else entries[0].start
        end = event.end_mark.index if is_flow else entries[-1].end
        style = "flow" if is_flow else "block"
        if not is_mapping:
            return YamlNode("list", start, end, [entry.value.data for entry in entries], None, style, entries)
        own = {entry.name: entry.value.data for entry in entries}
        return YamlNode("mapping", start, end, merged(own.pop(MERGE_KEY, {})) | own, None, style, entries)


def _skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    """Returns the end of the pattern's next match."""
    found = pattern.search(text, position)
    return position if found is None else found.end()


def _line_end(text: str, position: int) -> int:
    end = text.find("\n", position)
    return len(text) if end < 0 else end
