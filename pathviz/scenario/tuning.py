"""The parameters and unit types that are in force at some moment."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from pathviz.scenario.commands import Action, Command, SetParameters, SetUnitType, Spawn
from pathviz.scenario.parameters import preset_values
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.unit_types import UnitType


@dataclass(frozen=True)
class Tuning:
    """A preset's name, the value of every parameter, and every unit type."""

    preset: str
    values: Mapping[str, float]
    types: Mapping[str, UnitType]

    @staticmethod
    def of(scenario: Scenario) -> "Tuning":
        return Tuning(scenario.preset, preset_values(scenario.preset) | dict(scenario.params), scenario.unit_types)

    def after(self, *actions: Action) -> "Tuning":
        """Returns the tuning after these actions. Most kinds of action do not change it."""
        tuning = self
        for action in actions:
            if isinstance(action, SetParameters):
                values = {**tuning.values, **dict(action.values)}
                tuning = replace(tuning, preset=action.preset or tuning.preset, values=values)
            elif isinstance(action, SetUnitType):
                tuning = replace(tuning, types={**tuning.types, action.type.name: action.type})
        return tuning

    def changes_to(self, other: "Tuning") -> list[Action]:
        """Returns the actions that turn this tuning into the other."""
        base, changes = self, list[Action]()
        if other.preset != self.preset:
            changes.append(SetParameters(tuple(preset_values(other.preset).items()), other.preset))
            base = self.after(*changes)
        if values := tuple((name, value) for name, value in other.values.items() if value != base.values[name]):
            changes.append(SetParameters(values))
        return changes + [SetUnitType(kind) for name, kind in other.types.items() if kind != self.types.get(name)]


def with_types(scenario: Scenario, types: Mapping[str, UnitType]) -> Scenario:
    """Returns the scenario with these unit types, which replace any of the same name from the start."""

    def retyped(command: Command) -> Command:
        if isinstance(spawn := command.action, Spawn) and spawn.type.name in types:
            return replace(command, action=replace(spawn, type=types[spawn.type.name]))
        return command

    return replace(scenario, unit_types={**scenario.unit_types, **types}, commands=(*map(retyped, scenario.commands),))
