"""The editor's panel, tools and dialogs, and the state that they share."""

from dataclasses import dataclass, field
from pathlib import Path

from pathviz.app.features.editor.backups import abandoned_backups
from pathviz.app.features.editor.history import Draft
from pathviz.app.features.editor.members import Members
from pathviz.app.features.editor.things import ScenarioThings, Thing
from pathviz.app.shell.branches import Branch
from pathviz.app.shell.parts import Dialog, Dock, Panel, Tool
from pathviz.app.shell.workspace import Workspace
from pathviz.formats.rows import DIGITS
from pathviz.records import Array
from pathviz.sources.jobs import BackgroundJob, LatestAnswer
from pathviz.testing.result import Result
from pathviz.world.ground import Point, Tile

EDITOR = Panel("Editor", Dock.LEFT, is_on_demand=False)
PROPERTIES = Panel("Properties", Dock.LOWER_RIGHT, is_on_demand=False)
NEW_MAP = Dialog("New map", size=(330, 0))
UNSAVED_EDITS = Dialog("Unsaved edits", size=(420, 0))
CHANGED_ON_DISK = Dialog("The file has changed", size=(460, 0))

UNITS_TOOL = Tool("tools.units", "Click to place a group, or drag out its area.")
TERRAIN_TOOL = Tool("tools.terrain", "Click or drag to lay tiles. With Shift they are cleared to land, buildings too.")
HEIGHTS_TOOL = Tool("tools.heights", "Click or drag to change the ground's height. Shift lowers it.")
COSTS_TOOL = Tool("tools.costs", "Click or drag to set what a search pays for the tiles. Shift sets the usual cost.")
BUILDING_TOOL = Tool("tools.building", "Click a tile, or drag out the building.")
EXPECT_TOOL = Tool(
    "tools.expect", "Drag out the rectangle, for the selected group. With Shift it does not snap to tiles."
)
ERASE_TOOL = Tool(
    "tools.erase", "Click a unit, a building or an expectation, or drag a box round units.", picks_units=True
)
MOVE_TOOL = Tool("orders.move", "Click where they are to go.")
PATROL_TOOL = Tool("orders.patrol", "Click each point, then right-click.")
GATHER_TOOL = Tool("orders.gather", "Click the source building, then the depot.")
ATTACK_TOOL = Tool("orders.attack", "Click a unit of the group to attack.", picks_units=True)
EDITOR_ONLY_TOOLS = (HEIGHTS_TOOL, COSTS_TOOL, BUILDING_TOOL, EXPECT_TOOL, ERASE_TOOL)  # set up in the editor's panel
REFUSED = "Refused: "
HIGHEST_LEVEL = len(DIGITS) - 1  # level
_LIMITS = {
    "reach": 30.0,
    "settle": 30.0,
    "catch": 30.0,
    "late_at_most": 5.0,
    "travel_at_most": 50.0,
    "searches_at_most": 5.0,
    "trips_at_least": 5.0,
}


@dataclass
class ToolOptions:
    count: int = 20
    tile: Tile = Tile.ROCK
    is_brush: bool = False  # or else tiles are dragged out as a block
    brush_size: int = 1
    raises: bool = True  # by a level, or else heights are set to `level`
    level: int = 1
    cost: int = 5
    building_name: str = ""  # of the next one only
    is_gate: bool = False
    gate_teams: str = "1"
    expectation: str = "reach"
    limits: dict[str, float] = field(default_factory=_LIMITS.copy)  # for each kind of expectation that has one
    finding: str = "stuck"
    target: str = ""  # the group to catch, once the user has chosen one


@dataclass(eq=False)
class EditorState:
    is_open: bool = False
    drafts: dict[Branch, Draft] = field(default_factory=dict)
    shown: Branch | None = None  # in the last frame
    rerun_job: BackgroundJob | None = None
    plays_after_rerun: bool = False
    judge: LatestAnswer[Result | str] = field(default_factory=LatestAnswer)
    outcome: Result | str | None = None  # of running the scenario to its end, or why it cannot be run
    judged_to: float = 0  # seconds
    offers: list[Path] = field(default_factory=abandoned_backups)  # backups of edits that were left unsaved
    blank: Path | None = None  # a new map that is being opened
    quits_when_saved: bool = False
    stroke: Array | None = None  # the tiles that the brush has touched since it was pressed
    points: list[Point] = field(default_factory=list)  # of that stroke, or of a patrol
    gather_source: str = ""  # of an order to gather, until its depot is picked
    group_to_select: str = ""  # it has been placed in the scenario, and is yet to appear
    dropped_group: str = ""  # the same, for a group that was placed while the editor was not in use
    renamed_group: str = ""  # its units stay selected when the run catches up
    picked: tuple[Thing, ScenarioThings] | None = None  # with the version of the scenario that it is in
    selection: tuple[object, Array, Members] | None = None  # a roster, the selected ids, and those as members
    refusal: str = ""  # why the last change to the selected thing was not made


def refuse(work: Workspace, reason: str) -> None:
    """Says why an edit was not made."""
    text = work.state(EditorState).refusal = f"{REFUSED}{reason.removesuffix('.')}."
    work.notify(text)
