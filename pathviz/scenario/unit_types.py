"""Unit types: their size, speed and other properties, and the built-in ones."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from pathviz import limits
from pathviz.world.ground import Domain


class TypeProperty(NamedTuple):
    """The unit of measure, range and help of a number that every unit type has."""

    unit: str
    low: float
    high: float
    help: str
    is_optional: bool = False  # it may also be 0, which means "not set"


TYPE_PROPERTIES = {
    "radius": TypeProperty(
        "tiles", limits.SMALLEST_RADIUS, limits.RADIUS, "A unit on the map takes a larger one as soon as it has room."
    ),
    "speed": TypeProperty("tiles/s", limits.SLOWEST, limits.SPEED, "On level ground."),
    "small_radius": TypeProperty(
        "tiles", limits.SMALLEST_RADIUS, limits.RADIUS, "Taken on bumping a friend that has one. 0 is none.", True
    ),
    "turn_rate": TypeProperty(
        "degrees/s", 5, 3600, "It steps only within 45° of its facing. At 0 it turns at once.", True
    ),
    "work_time": TypeProperty("s", 0, 3600, "At the source, when it gathers."),
    "unload_time": TypeProperty("s", 0, 3600, "At the depot, when it gathers."),
    "attack_range": TypeProperty(
        "tiles", 0.1, limits.ATTACK_RANGE, "It stops to fight with this gap to its target. At 0 it must touch.", True
    ),
}


@dataclass(frozen=True)
class UnitType:
    name: str
    radius: float
    speed: float  # tiles a second
    domain: Domain = Domain.LAND
    small_radius: float | None = None
    turn_rate: float | None = None  # degrees a second; with None, it turns at once
    work_time: float = 1
    unload_time: float = 0
    attack_range: float | None = None  # the gap to a target within which it fights; with None, it must touch

    @property
    def figures(self) -> dict[str, float]:
        """The properties that can be tuned, by name. An optional one that is not set is 0."""
        return {name: float(getattr(self, name) or 0) for name in TYPE_PROPERTIES}

    @property
    def stored_figures(self) -> dict[str, float]:
        """The figures without an `attack_range` that is not set, so that such a type is stored as it always was."""
        return {name: value for name, value in self.figures.items() if value or name != "attack_range"}

    @property
    def digest(self) -> bytes:
        return ascii((self.name, self.stored_figures)).encode()

    def tuned(self, figures: Mapping[str, float]) -> "UnitType":
        """Returns a copy with these properties changed. The small radius is never above the radius."""
        new: dict[str, Any] = self.figures | dict(figures)
        new["small_radius"] = min(new["small_radius"], new["radius"])
        new |= {name: new[name] or None for name, figure in TYPE_PROPERTIES.items() if figure.is_optional}
        return replace(self, **new)


BUILT_IN = {
    kind.name: kind
    for kind in (
        UnitType("villager", radius=0.3, speed=1.1, small_radius=0.15),
        UnitType("swordsman", radius=0.3, speed=1.2),
        UnitType("cavalry", radius=0.4, speed=2.0),
        UnitType("elephant", radius=0.45, speed=0.9),
        UnitType("catapult", radius=0.48, speed=0.8),
        UnitType("boat", radius=0.45, speed=1.75, domain=Domain.WATER),
    )
}
