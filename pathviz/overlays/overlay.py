"""`Overlay`, a layer of debug drawing, and its legend."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from pathviz.draw.primitives import Draw
from pathviz.overlays.scene import Scene
from pathviz.timeline.frames import Frame


@dataclass(frozen=True)
class LegendEntry:
    """A line of an overlay's legend."""

    mark: Literal["fill", "dot", "ring", "line", "dashes", "ramp"]
    colors: str | tuple[str, ...]
    meaning: str

    @property
    def swatches(self) -> tuple[str, ...]:
        return (self.colors,) if isinstance(self.colors, str) else self.colors


@dataclass(frozen=True)
class Overlay:
    name: str  # as on the command line
    title: str
    help: str
    legend: tuple[LegendEntry, ...]
    draw: Callable[[Draw, Scene], None]
    is_default: bool = False
    needs_kernels: bool = False
    needs: Literal["", "tiles", "navmesh"] = ""  # the kind of ground without which it draws nothing

    def suits(self, frame: Frame) -> bool:
        return self.needs != ("navmesh" if frame.mesh is None else "tiles")
