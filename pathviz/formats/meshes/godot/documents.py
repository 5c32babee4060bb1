"""The content of a Godot file, whether it is saved as text or as binary."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pathviz.errors import InputError, error_at, quoted
from pathviz.records import Floats

MESH_TYPES = {"NavigationPolygon": 2, "NavigationMesh": 3}  # with their numbers of axes


class ResourceReference(NamedTuple):
    is_external: bool
    key: str  # among the document's `external` or `internal` resources


@dataclass(frozen=True)
class GodotProperty:
    """A value of a node or a resource. It is decoded only when it is needed, since most never are."""

    document: "GodotDocument"
    name: str
    decode: Callable[[], object]  # gives a float, a bool, text, an array, a list of arrays, a reference or None
    offset: int = 0  # in the document's text

    def error(self, cause: str) -> InputError:
        return self.document.error(self.offset, f"{quoted(self.name)} {cause}")

    def number(self, low: float = -math.inf) -> float:
        if not (isinstance(value := self.decode(), float) and math.isfinite(value) and value >= low):
            raise self.error("should be a number" + (f" of at least {low:g}" if low > -math.inf else ""))
        return value

    def flag(self) -> bool:
        if not isinstance(value := self.decode(), bool):
            raise self.error("should be true or false")
        return value

    def numbers(self, count: int) -> Floats:
        values = self.decode()
        if not (isinstance(values, np.ndarray) and len(values) == count and np.isfinite(values).all()):
            raise self.error(f"should be {count} numbers")
        return values.astype(np.float64)

    def points(self, axes: int) -> Floats:
        if not (isinstance(values := self.decode(), np.ndarray) and len(values) % axes == 0):
            raise self.error(f"should be a list of points with {axes} axes")
        with np.errstate(invalid="ignore"):  # a NaN is refused later, with its value
            return values.astype(np.float64).reshape(-1, axes)

    def lists(self) -> list[Floats]:
        if not (isinstance(lists := self.decode(), list) and all(isinstance(one, np.ndarray) for one in lists)):
            raise self.error("should be a list of lists of numbers")
        return lists

    def reference(self) -> ResourceReference | None:
        if not isinstance(value := self.decode(), ResourceReference | None):
            raise self.error("should be a resource")
        return value


@dataclass(frozen=True)
class GodotObject:
    """A node or a resource. Godot leaves out the properties that have their default values."""

    type: str
    properties: Mapping[str, GodotProperty]
    header: Mapping[str, GodotProperty] = field(default_factory=dict)  # a node's name, parent and instance

    def find(self, *names: str) -> GodotProperty | None:
        """Returns a property, which has had these names in different versions of Godot."""
        return next((self.properties[name] for name in names if name in self.properties), None)

    def number(self, name: str, default: float, low: float = -math.inf) -> float:
        return found.number(low) if (found := self.find(name)) else default

    def flag(self, name: str, default: bool) -> bool:
        return found.flag() if (found := self.find(name)) else default


@dataclass(eq=False)
class GodotDocument:
    """A scene, which has `nodes`, or a resource, which has a `main` object."""

    path: Path
    text: str = ""  # empty for a binary file
    is_godot_3: bool = False
    external: dict[str, str] = field(default_factory=dict)  # the paths of other files
    internal: dict[str, GodotObject] = field(default_factory=dict)
    nodes: list[GodotObject] = field(default_factory=list)
    main: GodotObject | None = None

    def error(self, offset: int, cause: str) -> InputError:
        return error_at(self.path, self.text.count("\n", 0, offset) + 1 if self.text else None, cause)
