"""`Overlay`, a layer of debug drawing, and its legend."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from pathviz.draw.batches import LegendEntry as LegendEntry
from pathviz.draw.primitives import Draw
from pathviz.overlays.logged import Logged
from pathviz.overlays.scene import Scene
from pathviz.timeline.frames import Frame


@dataclass(frozen=True)
class Overlay:
    name: str  # as on the command line
    title: str
    help: str
    legend: tuple[LegendEntry, ...]  # all that it may draw. An entry is listed only while its colour is in view
    draw: Callable[[Draw, Scene], None]
    is_default: bool = False
    needs_kernels: bool = False
    needs: Literal["", "tiles", "navmesh"] = ""  # the kind of ground without which it draws nothing
    logs: Logged = Logged.NOTHING  # the data of which a source must have some, for the overlay to be offered

    def suits(self, frame: Frame) -> bool:
        return self.needs != ("navmesh" if frame.mesh is None else "tiles")

    def applies(self, frame: Frame, logged: Logged) -> bool:
        """True if a source with this frame and this data can give the overlay something to draw."""
        has_ground = {"": True, "tiles": frame.ground is not None, "navmesh": frame.mesh is not None}[self.needs]
        return has_ground and (not self.logs or bool(self.logs & logged))
