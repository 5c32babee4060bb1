"""The features that a scenario needs of an engine. They are derived from the scenario, so no file lists them."""

from collections.abc import Callable

from pathviz.scenario.commands import VERBS, Build, Spawn, script_form
from pathviz.scenario.scenario import Scenario
from pathviz.world.ground import Domain


def _has_gates(scenario: Scenario) -> bool:
    built = (one.action.passable_by for one in scenario.commands if isinstance(one.action, Build))
    return any((*scenario.ground.gates.values(), *built))


def _packs_shrinking_units(scenario: Scenario) -> bool:
    """True if units that can shrink must settle together. Elsewhere, not shrinking only costs time."""
    settling = {rule.group for rule in scenario.expectations if rule.kind == "settle"}
    return sum(spawn.count for spawn in scenario.spawns if spawn.type.small_radius and spawn.group in settling) > 1


def _has_late_units(scenario: Scenario) -> bool:
    return any(one.time > 0 for one in scenario.commands if isinstance(one.action, Spawn))


def _domains(scenario: Scenario) -> set[Domain]:
    return {spawn.type.domain for spawn in scenario.spawns}


# Whether a scenario needs each feature. Every verb of a script is a feature too, under its own name.
_IS_NEEDED: dict[str, Callable[[Scenario], bool]] = {
    "buildings": lambda scenario: bool(scenario.ground.buildings),
    "gates": _has_gates,
    "heights": lambda scenario: not scenario.ground.terrain.is_flat,
    "costs": lambda scenario: scenario.ground.terrain.costs is not None,
    "water": lambda scenario: Domain.WATER in _domains(scenario),
    "mixed_domains": lambda scenario: len(_domains(scenario)) > 1,
    "mixed_sizes": lambda scenario: len({spawn.type.radius for spawn in scenario.spawns}) > 1,
    "small_radius": _packs_shrinking_units,
    "turn_rate": lambda scenario: any(spawn.type.turn_rate for spawn in scenario.spawns),
    "attack_range": lambda scenario: any(spawn.type.attack_range for spawn in scenario.spawns),
    "late_units": _has_late_units,
    "leave": lambda scenario: any(spawn.leave for spawn in scenario.spawns),
    "search_events": lambda scenario: any(rule.kind == "searches_at_most" for rule in scenario.expectations),
    "network": lambda scenario: scenario.network is not None,
}
FEATURE_NAMES = (*VERBS, *_IS_NEEDED)


def needs_of(scenario: Scenario) -> tuple[str, ...]:
    """Returns the names of the features that a scenario needs, in the order of FEATURE_NAMES."""
    script = (one for one in scenario.commands if one.time <= scenario.duration and not isinstance(one.action, Spawn))
    needed = {script_form(command.action).verb.name for command in script}
    needed |= {name for name, is_needed in _IS_NEEDED.items() if is_needed(scenario)}
    return tuple(name for name in FEATURE_NAMES if name in needed)
