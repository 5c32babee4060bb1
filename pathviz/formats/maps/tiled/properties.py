"""The properties of tiles, objects and layers. Case is ignored, and a class is the property "class"."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from pathviz.formats.maps.tiled.nodes import TiledNode

Properties = Mapping[str, str]

_NO, _YES = ("false", "0", "no"), ("true", "1", "yes", "")  # old maps mark a tile with a property that has no value


def properties_of(node: TiledNode, class_keys: tuple[str, ...] = ("class", "type")) -> Properties:
    """Returns a node's properties. A member of a property is named `name.member`."""
    found = {"class": name} if (name := next(filter(None, map(node.word, class_keys)), "")) else {}
    for name, value in _pairs(node, "properties"):
        if not isinstance(value, dict | list):
            found[name] = _plain(value)
        elif isinstance(value, dict) or all(isinstance(part, dict) for part in value):
            members = _pairs(TiledNode(node.path, {"members": value}, node.place), "members")
            found |= {f"{name}.{key}": _plain(part) for key, part in members if not isinstance(part, dict | list)}
    return found


def _pairs(node: TiledNode, key: str) -> Iterator[tuple[str, Any]]:
    if isinstance(given := node.fields.get(key), dict):  # as JSON had them before Tiled 1.2
        return ((str(name).strip(), value) for name, value in given.items())
    return ((one.word("name"), one.fields.get("value", "")) for one in node.children(key))


def _plain(value: object) -> str:
    text = str(value).strip().lower()
    with suppress(ValueError):
        return f"{float(text):.15g}"
    return text


def split_property(wanted: str) -> tuple[str, str | None]:
    """Returns the name and the value, if any, of "NAME[=VALUE]"."""
    name, equals, value = wanted.partition("=")
    return name.strip().lower(), _plain(value) if equals else None


def matches(properties: Properties, name: str, wanted: str | None) -> bool:
    if (value := properties.get(name)) is None:
        return False
    if wanted is None:
        return value not in _NO
    return value == wanted or (wanted == "false" and value in _NO) or (wanted == "true" and value in _YES)


def property_text(name: str, value: str) -> str:
    """Returns a property as the user would type it after --property."""
    return name if value in ("true", "") else f"{name}={value}"
