"""The tools of the mouse, and their settings."""

from dataclasses import dataclass, field
from enum import Enum

from pathviz.app.editor.state import Editor
from pathviz.formats.rows import DIGITS
from pathviz.timeline.algorithms import Algorithm
from pathviz.world.ground import Tile


class Tool(Enum):
    SELECT = "Select"
    DROP = "Drop"
    PROBE = "Probe"
    WALL = "Wall"
    LINE = "Line"
    AREA = "Area"  # for a breakpoint
    HEIGHT = "Height"
    BUILD = "Build"
    EXPECT = "Expect"
    ERASE = "Erase"
    MOVE = "Move"
    PATROL = "Patrol"
    GATHER = "Gather"
    ATTACK = "Attack"
    MARK = "Mark"  # in a room


EDITORS_OWN = (Tool.HEIGHT, Tool.BUILD, Tool.EXPECT, Tool.ERASE)  # their settings are in its panel
OF_AN_AREA = ("reach", "settle", "avoid")  # the expectations that are drawn
HIGHEST = len(DIGITS) - 1  # level
_LIMITS = {"reach": 30.0, "settle": 30.0, "travel_at_most": 50.0, "searches_at_most": 5.0, "trips_at_least": 5.0}


@dataclass
class ToolOptions:
    unit_type: str = "swordsman"
    algorithm: Algorithm | None = None  # of the probe; None for the units' own
    count: int = 20
    player: int = 1
    tile: Tile = Tile.ROCK
    is_brush: bool = False  # or else tiles are dragged out as a block
    brush_size: int = 1
    raises: bool = True  # by a level, or else heights are set to `level`
    level: int = 1
    building_name: str = ""
    is_gate: bool = False
    gate_teams: str = "1"
    expectation: str = "reach"
    limits: dict[str, float] = field(default_factory=_LIMITS.copy)  # for each kind of expectation that has one
    finding: str = "stuck"
    editor: Editor = field(default_factory=Editor)
