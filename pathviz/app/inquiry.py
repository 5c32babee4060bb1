"""What the user has set up to look into a run. It outlasts a restart, and goes with the file."""

from dataclasses import dataclass, field
from pathlib import Path

from pathviz.analysis.breakpoints import Breakpoint
from pathviz.analysis.chokepoints.finder import CrossingLine
from pathviz.scenario.scenario import Scenario
from pathviz.timeline.findings import Finding


@dataclass
class Shrinking:
    path: Path
    text: str = "Running it again"
    share: float = 0
    is_stopped: bool = False
    result: Scenario | None = None
    title: str = "Shrinking"
    was_cut_short: bool = False


@dataclass
class AnalysisSettings:
    finding: Finding | None = None  # that was last picked
    finding_to_extract: Finding | None = None
    shrinking: Shrinking | None = None
    lines: list[CrossingLine] = field(default_factory=list)
    line: str = ""  # the name of the one that is plotted
    heat: str = "traffic"
    breakpoints: list[Breakpoint] = field(default_factory=list)
    breaks_for_selection: bool = False
    break_tiles: set[tuple[int, int]] = field(default_factory=set)  # in a search
    search_tab: str = ""  # to bring to the front
    rival_search: str = ""  # the settings of a second search, which is shown beside the first
    queries: Path | None = None
