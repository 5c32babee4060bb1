"""What a test for a mistake is given, and what it returns."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from pathviz.analysis.findings.bodies import Bodies, smallest_radius
from pathviz.analysis.ground.surface import Obstacle
from pathviz.analysis.stages.losses import Loss, Shares, loss_of, path_of
from pathviz.analysis.stages.motion import Motion
from pathviz.timeline.frames import Frame
from pathviz.timeline.settings import Role, settings_of


class Mistake(NamedTuple):
    name: str  # such as "overshoot"
    text: str  # whole sentences: what is wrong, and what to change
    setting: str = ""  # the engine's own name for what to change, if the trace gives it
    is_inferred: bool = False
    obstacle: Obstacle | None = None


class Suspect:
    """One unit in one frame, with the facts that several tests need. Each is worked out when it is first needed."""

    def __init__(self, bodies: Bodies, frame: Frame, row: int, is_in_storm: bool = False) -> None:
        self.bodies, self.timeline, self.frame, self.row = bodies, bodies.timeline, frame, row
        self.is_in_storm = is_in_storm  # its many searches are themselves the symptom to explain
        self.unit = frame.units[row]
        self.point = np.array([self.unit.x, self.unit.y, self.unit.z], float)
        self.radius = max(float(self.unit.radius), smallest_radius(frame))
        self.walls = int(bodies.table["walls"][self.unit.id])
        self.settings = settings_of(self.timeline, int(self.unit.settings))
        self.path = path_of(self.timeline, frame, row)

    @cached_property
    def shares(self) -> Shares:
        return Shares(self.bodies, Motion(self.timeline, self.frame, np.array([self.row])))

    @cached_property
    def loss(self) -> Loss | None:
        return loss_of(self.shares)

    def length(self, tiles: float) -> str:
        space = self.timeline.space
        return space.length(tiles, 2 if abs(tiles) * space.tile_size < 9.995 else 1)

    def setting(self, role: Role) -> str:
        """Returns the engine's name for a setting, or "" if the trace does not have one."""
        name = self.settings.name(role)
        return name if role in self.timeline.setting_names or name in self.settings.values else ""

    def stated(self, role: Role) -> str:
        """Returns a length among the settings with its name, such as "radius (0.5 m)"."""
        return f"{self.settings.name(role)} ({self.settings.number(role):.4g} {self.timeline.space.unit})"
