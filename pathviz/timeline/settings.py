"""A unit's settings in its own engine, and the ones among them that pathviz understands."""

import json
import math
from collections.abc import Mapping
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from pathviz.records import NONE
from pathviz.timeline.timeline import Timeline

SettingValue = bool | float | str


class Role(StrEnum):
    """What a setting does. A trace's header gives the engine's own name for each, in `setting_names`."""

    RADIUS = "radius"
    SPEED = "speed"
    ACCELERATION = "acceleration"
    WAYPOINT_RANGE = "waypoint_range"  # a waypoint counts as reached at this distance
    GOAL_RANGE = "goal_range"
    HEIGHT_OFFSET = "height_offset"  # the engine takes this off the height of each waypoint
    AVOIDANCE = "avoidance"  # true if the unit steers round others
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


@lru_cache(maxsize=1024)
def _parsed(text: str) -> Mapping[str, SettingValue]:
    try:
        values = json.loads(text)
    except (ValueError, RecursionError):  # a trace with too much text keeps a placeholder
        return {}
    return values if isinstance(values, dict) else {}
