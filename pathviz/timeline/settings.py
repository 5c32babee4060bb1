"""A unit's settings in its own engine, and the ones among them that pathviz understands."""

import json
import math
import re
from collections.abc import Mapping
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pathviz.records import NONE, Array, Ints
from pathviz.timeline.timeline import Timeline
from pathviz.world.mesh.areas import BARRED, AreaRules

SettingValue = bool | float | str
_AREA_RULE = re.compile(r"(-?[0-9]{1,18}):(barred|[0-9]{1,20}(?:\.[0-9]*)?(?:[eE][-+]?[0-9]{1,2})?)")
_LEAST_COST, _HIGHEST_COST = 1e-6, 1e20


class Role(StrEnum):
    """What a setting does. A trace's header gives the engine's own name for each, in `setting_names`."""

    RADIUS = "radius"
    SPEED = "speed"
    ACCELERATION = "acceleration"
    WAYPOINT_RANGE = "waypoint_range"  # a waypoint counts as reached at this distance
    GOAL_RANGE = "goal_range"
    HEIGHT_OFFSET = "height_offset"  # the engine takes this off the height of each waypoint
    AVOIDANCE = "avoidance"  # true if the unit steers round others
    AREA_RULES = "area_rules"  # a text such as "3:barred 4:2.5", for areas of the navmesh
    AGENT_RADIUS = "agent_radius"  # only a name: the radius that the ground was baked for
    TARGET = "target"  # only a name: the property or call that gives a unit its goal

    def name_in(self, setting_names: Mapping[str, str]) -> str:
        return setting_names.get(self, self.value)


class UnitSettings(NamedTuple):
    """The settings of one unit at one moment, by the engine's own names and in its own units."""

    values: Mapping[str, SettingValue]
    timeline: Timeline

    def name(self, role: Role) -> str:
        return role.name_in(self.timeline.setting_names)

    def number(self, role: Role) -> float:
        """Returns a setting as a number, or NaN if the unit has none."""
        value = self.values.get(self.name(role))
        return float(value) if isinstance(value, int | float) else math.nan

    def length(self, role: Role) -> float:
        """Returns a length in tiles, or a speed in tiles a second, or NaN if the unit has none."""
        return self.number(role) / self.timeline.space.tile_size


def settings_of(timeline: Timeline, settings: int) -> UnitSettings:
    """Returns the settings that a `UnitRow.settings` refers to."""
    return UnitSettings({} if settings == NONE else _parsed(timeline.text(settings)), timeline)


def area_rules_of(timeline: Timeline, settings: int) -> AreaRules:
    """Returns the rules in the settings that a `UnitRow.settings` refers to. A word that is no rule is ignored."""
    own = settings_of(timeline, settings)
    text = own.values.get(own.name(Role.AREA_RULES))
    return _area_rules_in(text) if isinstance(text, str) else ()


def rows_by_area_rules(timeline: Timeline, settings: Array) -> dict[AreaRules, Ints]:
    """Groups the indexes of a column of `UnitRow.settings` by their rules. Those with no rules are left out."""
    numbers: dict[AreaRules, list[int]] = {}
    for number in np.unique(settings).tolist():
        if rules := area_rules_of(timeline, number):
            numbers.setdefault(rules, []).append(number)
    return {rules: np.flatnonzero(np.isin(settings, own)) for rules, own in numbers.items()}


@lru_cache(maxsize=1024)
def _area_rules_in(text: str) -> AreaRules:
    rules = filter(None, map(_AREA_RULE.fullmatch, text.replace(",", " ").split()))
    costs = {
        int(area): BARRED if cost == "barred" else min(max(float(cost), _LEAST_COST), _HIGHEST_COST)
        for area, cost in (rule.groups() for rule in rules)
    }
    return tuple(sorted(costs.items()))


@lru_cache(maxsize=1024)
def _parsed(text: str) -> Mapping[str, SettingValue]:
    try:
        values = json.loads(text)
    except (ValueError, RecursionError):  # a trace with too much text keeps a placeholder
        return {}
    return values if isinstance(values, dict) else {}
