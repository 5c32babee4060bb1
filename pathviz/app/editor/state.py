"""All that the editor's panel, tools and actions share."""

from dataclasses import dataclass, field
from pathlib import Path

from pathviz.app.editor.backups import left_behind
from pathviz.app.editor.history import Draft
from pathviz.app.loader import Job
from pathviz.app.request import Branch
from pathviz.records import Array
from pathviz.sources.background import Latest
from pathviz.testing.result import Result
from pathviz.world.ground import Point


@dataclass(eq=False)
class Editor:
    is_open: bool = False
    drafts: dict[Branch, Draft] = field(default_factory=dict)
    shown: Branch | None = None  # when it last looked
    staging: Job | None = None
    plays_when_staged: bool = False
    judge: Latest[Result | str] = field(default_factory=Latest)
    outcome: Result | str | None = None  # of running the scenario to its end, or why it cannot be run
    judged_to: float = 0  # seconds
    offers: list[Path] = field(default_factory=left_behind)
    blank: Path | None = None  # a new map that is being opened
    quits_when_saved: bool = False
    stroke: Array | None = None  # the tiles that the brush has touched since it was pressed
    points: list[Point] = field(default_factory=list)  # of that stroke, or of a patrol
    source: str = ""  # of an order to gather, until its depot is picked
    group_to_select: str = ""
