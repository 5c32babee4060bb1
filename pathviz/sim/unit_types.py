"""The kinds of unit."""

from dataclasses import dataclass

from pathviz.world.ground import Domain


@dataclass(frozen=True)
class UnitType:
    name: str
    radius: float
    speed: float  # tiles a second
    domain: Domain = Domain.LAND
    small_radius: float | None = None
    turn_rate: float | None = None  # degrees a second; with none, facing never holds it up
    work_time: float = 1
    unload_time: float = 0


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
