"""Changes the values of a YAML document, and leaves the rest of its text as it was written.

ruamel.yaml finds where each value is. Its own writer is not used, because that indents the whole file afresh, joins
wrapped lines, and drops unused anchors and some comments. Instead the new text is put together from pieces of the old:

- Only a value that differs is written anew, in the style of the old one.
- A comment at the end of an entry's line moves with the entry, and is removed with it.
- The comment lines above an entry move with it too, but stay if it is removed.
- An alias stays as long as its anchor has the wanted value. Otherwise the value is written in its place.
"""

import json
import re
from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from pathviz.formats.scenario.writer import flow, wrapped_flow
from pathviz.formats.yaml.layout import MERGE_KEY, YamlEntry, YamlNode, merged

_INDENT = 2
_COMMENT = re.compile(r"\s*#.*")


class _NewEntry(NamedTuple):
    """An entry of the new document."""

    old: int | None  # the number of the entry whose text it takes over
    name: str | None  # None in a list
    value: Any


class KnownEdits(NamedTuple):
    """What became of some entries of a section. Without this, an entry that has changed much is taken for a new one."""

    names: Mapping[str, str] = {}  # the new name of each renamed key
    items: Sequence[tuple[int, Any]] = ()  # the number of a list's item, and its value now


def edited(text: str, root: YamlNode, wanted: Any, known: Mapping[str, KnownEdits] | None = None) -> str:
    """Returns the text with these values. Keys keep the text's order, except in an OrderedDict.

    `known` is by the name of a top-level key.
    """
    return text[: root.start] + _YamlEditor(text, root, known or {}).value(root, wanted) + text[root.end :]


def with_new_names(entries: Mapping[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
    """Returns the entries with some keys renamed. An entry whose name has passed to another is dropped."""
    taken = {new for old, new in names.items() if old in entries}
    return {names.get(name, name): value for name, value in entries.items() if name in names or name not in taken}


class _YamlEditor:
    def __init__(self, text: str, root: YamlNode, known: Mapping[str, KnownEdits]) -> None:
        self._text, self._root = text, root
        self._known = {id(entry.value): known[entry.name] for entry in root.entries if entry.name in known}
        self._anchors: dict[str | None, Any] = {}  # the values of those that have been written so far

    def value(self, node: YamlNode, wanted: Any) -> str:
        """Returns the text that takes the place of the node's."""
        old = self._text[node.start : node.end]
        if node.kind == "alias":
            is_still_right = node.anchor in self._anchors and _same(self._anchors[node.anchor], wanted)
            return old if is_still_right else flow(wanted)
        if node.kind == "scalar":
            new = old if _same(node.data, wanted) else _scalar(old, node.style, wanted)
        elif node.entries and _is_filled_like(node, wanted):
            names, items = self._known.get(id(node), KnownEdits())
            entries = self._keys(node, wanted, names) if node.kind == "mapping" else _items(node, wanted, items)
            new = self._flow(node, entries) if node.style == "flow" else self._block(node, entries)
        else:
            new = old if _same(node.data, wanted) else flow(wanted)
        if node.anchor:
            self._anchors[node.anchor] = wanted
        return new

    def _keys(self, node: YamlNode, wanted: dict[str, Any], names: Mapping[str, str]) -> list[_NewEntry]:
        """Matches the wanted keys with the mapping's entries. A new key with a removed key's value is a renaming."""
        numbers = with_new_names({entry.name: number for number, entry in enumerate(node.entries)}, names)
        kept = []
        if (merge := numbers.pop(MERGE_KEY, None)) is not None:
            sources = self._current(node.entries[merge].value)
            if sources is not None and (inherited := merged(sources)).keys() <= wanted.keys():
                kept.append(_NewEntry(merge, MERGE_KEY, sources))
                wanted = {
                    name: value
                    for name, value in wanted.items()
                    if name in numbers or name not in inherited or not _same(inherited[name], value)
                }
        removed = {
            _key(node.entries[number].value.data): number for name, number in numbers.items() if name not in wanted
        }
        for name, value in wanted.items():
            kept.append(_NewEntry(numbers[name] if name in numbers else removed.pop(_key(value), None), name, value))
        return kept if isinstance(wanted, OrderedDict) else _in_old_order(kept)

    def _current(self, node: YamlNode) -> Any:
        """Returns what a merge key's value now stands for, or None if one of its anchors has gone."""
        if node.kind == "list":
            sources = [self._current(entry.value) for entry in node.entries]
            return None if None in sources else sources
        return self._anchors.get(node.anchor) if node.kind == "alias" else node.data

    def _entry(self, entry: YamlEntry, wanted: _NewEntry) -> str:
        """Returns an old entry's text, with the wanted name and value."""
        text, node = self._text, entry.value
        head = text[entry.start : node.start]
        if entry.key is not None and wanted.name != entry.name:
            head = flow(wanted.name) + text[entry.key.end : node.start]
        value = self.value(node, wanted.value)
        if node.start == node.end and value:
            head += " "
        return head + value + text[node.end : entry.end]

    def _block(self, node: YamlNode, entries: list[_NewEntry]) -> str:
        text, column = self._text, self._column(node.start)
        gaps = [text[one.end : text.rindex("\n", 0, next_one.start)] for one, next_one in pairwise(node.entries)]
        above = ["", *gaps, ""]  # the comment lines and blank lines above each entry, and below the last
        kept = {one.old for one in entries}
        for number in range(len(node.entries)):  # comment lines above a removed entry pass to the next
            if number not in kept and above[number].strip():
                above[number + 1] = above[number] + above[number + 1]
        pieces = []
        for one in entries:
            if one.old is None:
                lines = self._new_block_entry(node, one)
            elif self._fits(node, node.entries[one.old].value, one.value):
                lines = self._entry(node.entries[one.old], one)
            else:
                lines = self._restyled(node, node.entries[one.old], one)
            pieces.append(("" if one.old is None else above[one.old]) + "\n" + " " * column + lines)
        return "".join([*pieces, above[-1]]).lstrip()

    def _fits(self, parent: YamlNode, node: YamlNode, wanted: Any) -> bool:
        """True if the wanted value can be written in the node's place, in the node's style."""
        if node.style == "block":
            return _is_filled_like(node, wanted)
        if node.style in ("|", ">"):
            return isinstance(wanted, str)
        if _same(node.data, wanted):
            return True
        is_new_section = parent is self._root and not node.data and isinstance(wanted, dict | list)
        return not is_new_section and not _is_rows(wanted)

    def _restyled(self, parent: YamlNode, entry: YamlEntry, wanted: _NewEntry) -> str:
        """Writes an entry anew, with the comments that were on its first line and between its parts."""
        text, node = self._text, entry.value
        after_key = text[entry.key.end if entry.key else entry.start : node.start]
        between = [text[one.end : next_one.start] for one, next_one in pairwise(node.entries) if node.style == "block"]
        gaps = [after_key, *between, text[node.end : entry.end]]
        comments = "".join(comment for gap in gaps for comment in _COMMENT.findall(gap))
        first, newline, rest = self._new_block_entry(parent, wanted).partition("\n")
        if first.endswith("|"):  # a comment line below this one would be a row
            return first + re.sub(r"\s*\n\s*", "  ", comments) + newline + rest
        return first + comments + newline + rest

    def _new_block_entry(self, parent: YamlNode, wanted: _NewEntry) -> str:
        """Writes an entry in the style of the one before it. A section of the file has a line for each part."""
        lead, value = "-" if wanted.name is None else f"{flow(wanted.name)}:", wanted.value
        is_block = parent is self._root or (parent.entries[-1].value.style == "block" and isinstance(value, dict))
        margin = "\n" + " " * self._column(parent.start)
        if _is_rows(value):
            lead, parts = f"{lead} |", value.splitlines()
        elif is_block and value and isinstance(value, dict):
            parts = [wrapped_flow(f"{flow(name)}: ", part) for name, part in value.items()]
        elif is_block and value and isinstance(value, list):
            parts = [wrapped_flow("- ", part) for part in value]
        else:
            return wrapped_flow(f"{lead} ", value).replace("\n", margin)
        if lead == "-":
            return "- " + "\n".join(parts).replace("\n", margin + "  ")
        return "\n".join([lead, *parts]).replace("\n", margin + " " * self._indent())

    def _flow(self, node: YamlNode, entries: list[_NewEntry]) -> str:
        text, old = self._text, node.entries
        gaps = [text[one.end : next_one.start] for one, next_one in pairwise(old)]
        opening, closing = text[node.start : old[0].start], text[old[-1].end : node.end - 1]
        usual_gap = _COMMENT.sub("", gaps[-1]) if gaps else ", "
        pieces = [opening]
        for number, one in enumerate(entries, 1):
            if one.old is None:
                pieces.append(flow(one.value) if one.name is None else f"{flow(one.name)}: {flow(one.value)}")
            else:
                pieces.append(self._entry(old[one.old], one))
            gap = "" if one.old is None else gaps[one.old] if one.old < len(gaps) else closing
            was_last, is_last = one.old == len(gaps), number == len(entries)
            if is_last:
                pieces.append(gap if was_last or "#" in gap else _COMMENT.sub("", closing))
            elif was_last and "#" in gap:
                comment = gap.removeprefix(",").rstrip()
                pieces.append(f",{comment}\n" + " " * self._column(old[-1].start))
            else:
                pieces.append(usual_gap if was_last or not gap else gap)
        return "".join(pieces) + text[node.end - 1]

    def _column(self, position: int) -> int:
        return position - self._text.rfind("\n", 0, position) - 1

    def _indent(self) -> int:
        """Returns how far the file indents its sections."""
        sections = (entry.value for entry in self._root.entries if entry.value.style == "block")
        steps = (self._column(section.start) - self._column(self._root.start) for section in sections)
        return next(filter(None, steps), _INDENT)


def _items(node: YamlNode, wanted: list[Any], known: Sequence[tuple[int, Any]]) -> list[_NewEntry]:
    """Matches the wanted items with the list's: first those that are equal, and then those that were edited."""
    if len(wanted) == len(node.data) and not any(isinstance(item, dict | list) for item in wanted):
        return [_NewEntry(number, None, item) for number, item in enumerate(wanted)]
    unused: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for number, item in enumerate(node.data):
        unused[_key(item)].append(number)
    for number, item in reversed(known):
        unused[_key(node.data[number])].remove(number)
        unused[_key(item)].appendleft(number)
    matches = [equal.popleft() if (equal := unused[_key(item)]) else None for item in wanted]
    left = sorted(number for numbers in unused.values() for number in numbers)
    for position, item in enumerate(wanted):
        if matches[position] is None:
            matches[position] = _take(left, lambda number, item=item: _is_edit_of(node.data[number], item))
    return [_NewEntry(number, None, item) for number, item in zip(matches, wanted, strict=True)]


def _take(numbers: list[int], is_suitable: Callable[..., bool]) -> int | None:
    found = next(filter(is_suitable, numbers), None)
    if found is not None:
        numbers.remove(found)
    return found


def _is_edit_of(old: Any, new: Any) -> bool:
    if isinstance(old, dict) and isinstance(new, dict):
        return sum(not _same(old.get(name), value) for name, value in new.items()) <= 1
    return type(old) is type(new)


def _in_old_order(entries: list[_NewEntry]) -> list[_NewEntry]:
    """Sorts the entries into the file's order. A new entry stays after the entry that comes before it."""
    places, latest = [], -1
    for entry in entries:
        latest = latest if entry.old is None else entry.old
        places.append(latest)
    return [entry for _, entry in sorted(zip(places, entries, strict=True), key=lambda pair: pair[0])]


def _scalar(old: str, style: str, wanted: Any) -> str:
    """Writes a changed value in the style of the old one."""
    if not isinstance(wanted, str) or not style:
        return flow(wanted)
    if style == '"' or (style == "'" and "\n" in wanted):
        return json.dumps(wanted, ensure_ascii=False)
    if style == "'":
        return "'" + wanted.replace("'", "''") + "'"
    header, *lines = old.split("\n")
    filled, rows = [number for number, line in enumerate(lines) if line.strip()], wanted.splitlines()
    if len(filled) != len(rows):
        margin = lines[filled[0]].removesuffix(lines[filled[0]].lstrip()) if filled else " " * _INDENT
        return "\n".join([header, *(margin + row for row in rows)])
    for number, row in zip(filled, rows, strict=True):
        lines[number] = lines[number].replace(lines[number].strip(), row, 1)
    return "\n".join([header, *lines])


def _is_filled_like(node: YamlNode, wanted: Any) -> bool:
    """True if the wanted value is a mapping or a list as the node is, and is not empty."""
    return bool(wanted) and isinstance(wanted, dict if node.kind == "mapping" else list)


def _is_rows(value: Any) -> bool:
    return isinstance(value, str) and "\n" in value


def _same(old: Any, new: Any) -> bool:
    return old is new or _key(old) == _key(new)


def _key(value: Any) -> Hashable:
    """Returns something that is equal for equal values, and can be a dictionary's key."""
    if isinstance(value, dict):
        return frozenset((name, _key(part)) for name, part in value.items())
    return tuple(map(_key, value)) if isinstance(value, list) else value
