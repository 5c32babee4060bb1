"""The parameters and unit types that are in force at some moment."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from pathviz.scenario.commands import Action, Command, SetParameters, SetUnitType, Spawn
from pathviz.scenario.parameters import preset_values
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.unit_types import UnitType


@dataclass(frozen=True)
class Tuning:
    preset: str
    values: Mapping[str, float]
    types: Mapping[str, UnitType]

    @staticmethod
    def of(scenario: Scenario) -> "Tuning":
        return Tuning(scenario.preset, preset_values(scenario.preset) | dict(scenario.params), scenario.unit_types)

    def after(self, *actions: Action) -> "Tuning":
        tuning = self
        for action in actions:
            if isinstance(action, SetParameters):
                values = {**tuning.values, **dict(action.values)}
                tuning = replace(tuning, preset=action.preset or tuning.preset, values=values)
            elif isinstance(action, SetUnitType):
                tuning = replace(tuning, types={**tuning.types, action.type.name: action.type})
        return tuning

    def changes_to(self, other: "Tuning") -> list[Action]:
        """The commands that make this one into the other."""
        base, changes = self, list[Action]()
        if other.preset != self.preset:
            changes.append(SetParameters(tuple(preset_values(other.preset).items()), other.preset))
            base = self.after(*changes)
        if values := tuple((name, value) for name, value in other.values.items() if value != base.values[name]):
            changes.append(SetParameters(values))
        return changes + [SetUnitType(kind) for name, kind in other.types.items() if kind != self.types.get(name)]


def with_types(scenario: Scenario, types: Mapping[str, UnitType]) -> Scenario:
    """These take the place of any of the same name, from the start."""

    def retyped(command: Command) -> Command:
        if isinstance(spawn := command.action, Spawn) and spawn.type.name in types:
            return replace(command, action=replace(spawn, type=types[spawn.type.name]))
        return command

    return replace(scenario, unit_types={**scenario.unit_types, **types}, commands=(*map(retyped, scenario.commands),))
