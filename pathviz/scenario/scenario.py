"""A scenario: the ground, the commands, and what is expected of the run."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pathviz.scenario.commands import Command, SetParameters, Spawn
from pathviz.scenario.field_types import Amount, Duration, Seed, TickRate
from pathviz.scenario.network.section import Network
from pathviz.scenario.parameters import DEFAULT_PRESET
from pathviz.scenario.unit_types import BUILT_IN, UnitType
from pathviz.world.ground import Ground, Rect

DEFAULT_DURATION = 60.0
DEFAULT_TICK_RATE = 20
DEFAULT_SEED = 1
AREA_EXPECTATIONS = ("reach", "settle", "avoid")  # the kinds that have a rectangle
DEADLINE_EXPECTATIONS = ("reach", "settle", "catch")  # the kinds that have a time `by`


@dataclass(frozen=True)
class Expectation:
    """A condition that a run must meet to pass."""

    kind: str  # its key in the file: reach, settle, avoid, travel_at_most ...
    group: str
    origin: str
    rect: Rect = field(default=Rect(0, 0))
    limit: Amount = 0  # the time `by`, or the number after the key
    since: Amount = 0
    finding: str = ""
    target: str = ""  # the group to catch
    name: str = ""  # the user's own, which its verdict starts with


@dataclass(frozen=True)
class Scenario:
    name: str
    ground: Ground
    about: str = ""
    unit_types: Mapping[str, UnitType] = field(default_factory=lambda: BUILT_IN)
    commands: tuple[Command, ...] = ()
    expectations: tuple[Expectation, ...] = ()
    duration: Duration = DEFAULT_DURATION
    tick_rate: TickRate = DEFAULT_TICK_RATE
    preset: str = DEFAULT_PRESET
    seed: Seed = DEFAULT_SEED
    params: Mapping[str, float] = field(default_factory=dict)  # values that override the preset
    overlays: tuple[str, ...] = ()  # switched on besides the default ones
    network: Network | None = None
    tags: tuple[str, ...] = ()  # words by which `pathviz torture --tag` picks it

    @property
    def own_commands(self) -> tuple[Command, ...]:
        """The commands that a simulation runs by itself. On a network, the host sends all but the first spawns."""
        if self.network is None:
            return self.commands
        return tuple(one for one in self.commands if isinstance(one.action, Spawn) and not one.time)

    @property
    def spawns(self) -> list[Spawn]:
        return [command.action for command in self.commands if isinstance(command.action, Spawn)]

    @property
    def has_soft_collision(self) -> bool:
        """True if friends may overlap at some time: from the start, or after an entry of the script."""
        later = (dict(one.action.values) for one in self.commands if isinstance(one.action, SetParameters))
        return any(values.get("soft_collision") for values in (self.params, *later))

    @property
    def is_only_a_map(self) -> bool:
        return not self.commands and not self.expectations
