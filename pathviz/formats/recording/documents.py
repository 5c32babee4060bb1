"""Commands and unit types as JSON documents. A reader checks the limits, and raises one of `archive.MALFORMED`.

msgspec converts between objects and documents. The standard `json` module turns documents into text, because unlike
msgspec it keeps NaN, infinity, and file names that are not valid Unicode.
"""

from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from functools import cache
from typing import Annotated, Any, NamedTuple, TypeVar

import msgspec
import numpy as np
from msgspec import Meta, Struct, convert

from pathviz.errors import printable
from pathviz.formats.recording.bundles import require
from pathviz.formats.scenario.script import EXPECTATIONS
from pathviz.scenario.commands import VERBS, Action, Command, GiveOrder, SetParameters, SetUnitType, Spawn, Task
from pathviz.scenario.field_types import Amount, Coordinate, Length, UnitNumbers
from pathviz.scenario.parameters import PARAMETERS, PRESETS
from pathviz.scenario.scenario import Expectation
from pathviz.scenario.unit_types import TYPE_PROPERTIES, UnitType
from pathviz.world.ground import Domain, Rect, Tile

Document = dict[str, Any]
StoredRect = tuple[Coordinate, Coordinate, Length, Length]
Dataclass = TypeVar("Dataclass")
_ParameterValue = Annotated[float, Meta(ge=-1e18, le=1e18)] | bool
_CLASSES = VERBS | {"spawn": Spawn, "set": SetParameters, "retype": SetUnitType}  # by the value of "do"
_NAMES = {kind: name for name, kind in _CLASSES.items()}


class _CommandKeys(Struct, omit_defaults=True, kw_only=True):
    """The keys that every command has."""

    time: Amount
    origin: str
    when_clear: bool = False
    do: str


class _OrderKeys(Struct, omit_defaults=True):
    """The keys that say which units take an order."""

    units: str | UnitNumbers
    members: UnitNumbers = ()


def to_document(value: Any) -> Any:
    """Returns the value as plain dicts, lists, strings and numbers."""
    return msgspec.to_builtins(
        value, enc_hook=lambda other: other.item() if isinstance(other, np.generic) else {**other}
    )


def number(value: Any, low: float, high: float) -> Any:
    """Returns the value, after checking that it is a number in this range."""
    require(type(value) in (int, float) and low <= value <= high, "a number")
    return value


def write_command(command: Command) -> Document:
    action: Action | Task = command.action
    order_keys = {}
    if isinstance(action, GiveOrder):
        order_keys = to_document(_OrderKeys(action.units, tuple(action.members)))
        action = action.task
    keys = _CommandKeys(
        time=command.time, origin=command.origin, when_clear=command.when_clear, do=_NAMES[type(action)]
    )
    return {**to_document(keys), **order_keys, **write_fields(action)}


def read_command(document: Document) -> Command:
    keys = convert(document, _CommandKeys)
    action = read_fields(_CLASSES[keys.do], document)
    if isinstance(action, Task):
        order = convert(document, _OrderKeys)
        action = GiveOrder(order.units, action, order.members)
    elif isinstance(action, Spawn):
        require(action.area is not None or len(action.at) == action.count, "a count")
    elif isinstance(action, SetParameters):
        require(action.preset in ("", *PRESETS), "a preset")
    return Command(action, keys.time, printable(keys.origin), keys.when_clear)


def write_type(kind: UnitType) -> Document:
    return {"name": kind.name, "domain": kind.domain.name.lower(), **kind.stored_figures}


def read_type(document: Document) -> UnitType:
    kind = convert(document | {"domain": Domain[document["domain"].upper()]}, UnitType)
    for name, value in kind.figures.items():
        allowed = TYPE_PROPERTIES[name]
        require(allowed.low <= value <= allowed.high or (allowed.is_optional and not value), f"a unit type's {name}")
    return kind.tuned({})


def read_values(document: Mapping[str, Any]) -> dict[str, float]:
    """Returns the values of today's parameters, clamped to their ranges. An older engine may have had others."""
    known = convert({name: document[name] for name in document if name in PARAMETERS}, dict[str, _ParameterValue])
    return {name: min(max(float(value), PARAMETERS[name].low), PARAMETERS[name].high) for name, value in known.items()}


def _read_expectation(document: Document) -> Expectation:
    rule = read_fields(Expectation, {"target": "", "name": "", **document})  # those keys are optional
    require(rule.kind in EXPECTATIONS, "the kind of an expectation")
    return replace(rule, origin=printable(rule.origin))


def _unchanged(value: Any) -> Any:
    return value


class _FieldCodec(NamedTuple):
    """The stored type of a field, and the functions that convert from it and to it."""

    stored_type: Any
    read: Callable[[Any], Any] = _unchanged
    write: Callable[[Any], Any] = _unchanged


def _list_codec(read: Callable[[Document], Any], write: Callable[[Any], Document]) -> _FieldCodec:
    return _FieldCodec(list[Document], lambda stored: tuple(map(read, stored)), lambda items: [*map(write, items)])


def write_fields(value: Any, *left_out: str) -> Document:
    """Returns a document with a key for each field of a dataclass."""
    kind: type = type(value)
    codecs = _field_codecs(kind, left_out)
    return {name: to_document(codec.write(getattr(value, name))) for name, codec in codecs.items()}


def read_fields(kind: type[Dataclass], document: Document, **known: Any) -> Dataclass:
    """Returns the dataclass that `write_fields` stored. The `known` fields are not read from the document."""
    key: tuple[type, tuple[str, ...]] = kind, tuple(known)
    stored, codecs = convert(document, _stored_struct(*key)), _field_codecs(*key)
    return kind(**{name: codec.read(getattr(stored, name)) for name, codec in codecs.items()}, **known)


# The field types that are stored in another form. msgspec handles every other type as it is declared.
_CODECS: dict[Any, _FieldCodec] = {
    Rect: _FieldCodec(StoredRect, Rect._make),
    Rect | None: _FieldCodec(StoredRect | None, lambda rect: rect and Rect(*rect)),
    Tile: _FieldCodec(str, lambda name: Tile[name.upper()], lambda tile: tile.name.lower()),
    frozenset[str]: _FieldCodec(frozenset[str], write=sorted),
    UnitType: _FieldCodec(Document, read_type, write_type),
    Mapping[str, UnitType]: _FieldCodec(
        list[Document],
        lambda stored: {kind.name: kind for kind in map(read_type, stored)},
        lambda types: [*map(write_type, types.values())],
    ),
    Mapping[str, float]: _FieldCodec(Document, read_values),
    tuple[tuple[str, float], ...]: _FieldCodec(Document, lambda stored: tuple(read_values(stored).items()), dict),
    tuple[Command, ...]: _list_codec(read_command, write_command),
    tuple[Expectation, ...]: _list_codec(_read_expectation, write_fields),
}


@cache
def _field_codecs(kind: Any, left_out: tuple[str, ...]) -> dict[str, _FieldCodec]:
    stored = (field for field in fields(kind) if field.name not in left_out)
    return {field.name: _CODECS.get(field.type, _FieldCodec(field.type)) for field in stored}


@cache
def _stored_struct(kind: Any, left_out: tuple[str, ...]) -> Any:
    codecs = _field_codecs(kind, left_out)
    return msgspec.defstruct(kind.__name__, [(name, codec.stored_type) for name, codec in codecs.items()])
