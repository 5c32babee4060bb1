"""Plain descriptions of what is on screen. A feature's logic uses them to ask for things without importing imgui."""

import math
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from pathviz.app.shell.colors import NOTICE
from pathviz.world.ground import Point, Rect


class Dock(Enum):
    LEFT = auto()
    UPPER_RIGHT = auto()
    LOWER_RIGHT = auto()
    UNDER_THE_MAP = auto()


@dataclass(frozen=True)
class Panel:
    title: str
    dock: Dock
    is_on_demand: bool = True  # it is closed until it is asked for
    overlay: str = ""  # to switch on when the panel is asked for
    dock_if_short: Dock | None = None  # in place of `dock`, in a window that is short of height
    is_beside: bool = False  # in a wide window, it is beside the other panels under the map and not a tab among them


@dataclass
class PanelList:
    """The panels of the window."""

    all: list[Panel] = field(default_factory=list)
    unavailable: set[Panel] = field(default_factory=set)  # their features hide them, open or not


@dataclass(frozen=True, eq=False)
class Dialog:
    title: str
    _: KW_ONLY
    size: tuple[int, int] = (620, 0)  # in points; a height of 0 fits the content
    position: tuple[float, float] | None = None  # as shares of the window, for a dialog that must not hide the map
    is_closable: bool = True  # by Esc
    is_one_field: bool = False  # then Esc closes it at once, and does not first cancel the typing


@dataclass(frozen=True)
class Tool:
    """A mode of the mouse on the map."""

    id: str  # of the action that picks it
    hint: str = ""  # shown under the map
    picks_units: bool = False  # it needs `Gesture.unit`, which is slow to find


SELECT_TOOL = Tool("tools.select", "Click or drag to select.{order} Right-drag to {drag}, wheel to zoom.")
# These two are never picked: they act whatever the tool is.
RIGHT_CLICK, CTRL_CLICK = Tool("right click", picks_units=True), Tool("ctrl click")


class Gesture(NamedTuple):
    """The state of the mouse, in map coordinates."""

    place: Point
    origin: Point | None  # where it was pressed, if it has been dragged
    is_down: bool
    is_released: bool
    has_shift: bool
    unit: int  # under the cursor, if the tool picks units
    height: float = math.nan  # of the navmesh's visible floor at `place`, if there is one
    origin_height: float = math.nan

    @property
    def point(self) -> tuple[float, float, float]:
        return *self.place, self.height

    @property
    def origin_point(self) -> tuple[float, float, float] | None:
        return None if self.origin is None else (*self.origin, self.origin_height)

    @property
    def area(self) -> Rect:
        corners = np.array([self.place, self.origin or self.place])
        return Rect(*corners.min(axis=0).tolist(), *np.ptp(corners, axis=0).round(2).tolist())


class Banner(NamedTuple):
    """A message at the top of the map, with any buttons under it."""

    text: str
    color: str = NOTICE
    buttons: Mapping[str, Callable[[], object]] = {}


class TimelineMark(NamedTuple):
    time: float
    color: str
    text: str
    go: Callable[[], None]  # is called on a click
    size: float = 5
    is_on_top: bool = False
