"""Measures chokepoints and drawn lines in the background, and saves their figures."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field
from itertools import count
from statistics import fmean
from weakref import WeakKeyDictionary

import numpy as np

from pathviz.analysis.chokepoints.finder import CrossingLine, drawn_line
from pathviz.analysis.chokepoints.meter import ChokepointMeter
from pathviz.analysis.chokepoints.usage import Usage
from pathviz.analysis.statistics.unit_size import UNITS_CONSIDERED, UnitSize, typical_size
from pathviz.app.shell.actions import panel_action, tool_action
from pathviz.app.shell.branches import Branch
from pathviz.app.shell.feature import Feature
from pathviz.app.shell.parts import SELECT_TOOL, Dock, Gesture, Panel, Tool
from pathviz.app.shell.request import OpenRequest
from pathviz.app.shell.workspace import Workspace
from pathviz.draw.colors import WHITE
from pathviz.draw.primitives import Draw
from pathviz.errors import InputError
from pathviz.formats.output import Output, unused_name
from pathviz.overlays.scene import Scene
from pathviz.reports.chokepoints import write_figures, write_series
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Point

CHOKEPOINTS = Panel("Chokepoints", Dock.UNDER_THE_MAP, overlay="chokepoints")
LINE_TOOL = Tool("tools.line", "Drag a line across the map, to measure the traffic over it.")
_MOST_LINES = 20


@dataclass
class ChokepointsState:
    lines: list[CrossingLine] = field(default_factory=list)  # that the user has drawn
    picked: str = ""  # the name of the line or chokepoint that is plotted
    radius: float | None = None  # that the user has stated
    # Each run's own size, and what it was worked out from.
    typical: WeakKeyDictionary[Timeline, tuple[Hashable, UnitSize]] = field(default_factory=WeakKeyDictionary)


def size_in(work: Workspace, branch: Branch | None = None) -> UnitSize:
    """Returns the size of unit for which gaps are judged."""
    state, timeline = work.state(ChokepointsState), (branch or work.branch).source.timeline
    inputs = min(len(timeline.roster), UNITS_CONSIDERED), state.radius
    if timeline not in state.typical or state.typical[timeline][0] != inputs:
        state.typical[timeline] = inputs, typical_size(timeline, state.radius)
    return state.typical[timeline][1]


def usages_in(work: Workspace, branch: Branch | None = None) -> list[Usage] | None:
    """Returns the traffic at each chokepoint and line so far, or None until the first result."""
    branch = branch or work.branch
    timeline, size, lines = branch.source.timeline, size_in(work, branch), tuple(work.state(ChokepointsState).lines)
    analysis = work.branches.analysis_of(branch)
    return analysis.follow("chokepoints", lambda: ChokepointMeter(timeline, size, lines), (size, lines)).result


def lines_to_show(work: Workspace, branch: Branch) -> list[CrossingLine]:
    is_shown = "chokepoints" in work.viewer.overlays and work.can_analyse
    return [usage.line for usage in usages_in(work, branch) or ()] if is_shown else []


def save_tables(work: Workspace, path: Output) -> None:
    series, usages = unused_name(path.with_stem(f"{path.stem}-series")), usages_in(work) or []
    write_figures(path, usages, work.source)
    write_series(series, usages)
    work.notify(f"Wrote {path.name} and {series.name}, in {path.absolute().parent}.")


def _add_line(work: Workspace, start: Point, gesture: Gesture) -> None:
    lines = work.state(ChokepointsState).lines
    if len(lines) >= _MOST_LINES:
        raise InputError(f"{_MOST_LINES} lines are drawn, which is the limit. Remove one in the Chokepoints panel.")
    name = next(name for n in count(1) if (name := f"L{n}") not in {line.name for line in lines})
    lines.append(drawn_line(name, start, gesture.place, work.scene.mesh, _height_for(work.scene, start, gesture)))
    work.state(ChokepointsState).picked, work.tool = name, SELECT_TOOL
    work.show_panel(CHOKEPOINTS)


def _height_for(scene: Scene, start: Point, gesture: Gesture) -> float:
    """Returns the height of the floor that a line is meant for. From above, that is the floor seen at its middle.

    A line that is dragged across a bridge usually begins and ends on the ground beside it.
    """
    ends = [height for height in (gesture.origin_height, gesture.height) if not math.isnan(height)]
    if scene.mesh is not None and not scene.is_3d:
        floors = scene.mesh.places_near(np.add(start, gesture.place) / 2)[1]["z"]
        if len(seen := floors[floors <= scene.cut]):
            return float(seen.max())
    return fmean(ends) if ends else math.nan


def _drag_line(work: Workspace, draw: Draw, gesture: Gesture) -> None:
    if gesture.origin is not None and gesture.origin != gesture.place:
        draw.line((*gesture.origin, gesture.origin_height), gesture.point, WHITE, width=3)
        if gesture.is_released:
            _add_line(work, gesture.origin, gesture)


def _update(work: Workspace) -> None:
    work.viewer.lines = lines_to_show(work, work.branch)


def _on_open(work: Workspace, request: OpenRequest, is_new_file: bool) -> None:
    if is_new_file:
        work.reset_state(ChokepointsState)


FEATURE = Feature(
    actions=(
        panel_action("chokepoints.panel", CHOKEPOINTS, "Chokepoints"),
        tool_action(LINE_TOOL, "Measure across a line"),
    ),
    tools={LINE_TOOL: _drag_line},
    update=_update,
    on_open=_on_open,
)
