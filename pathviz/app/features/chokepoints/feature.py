"""Measures chokepoints and drawn lines in the background, and saves their figures."""

from dataclasses import dataclass, field
from itertools import count

from pathviz.analysis.chokepoints.finder import CrossingLine
from pathviz.analysis.chokepoints.usage import Usage
from pathviz.app.shell.actions import panel_action, tool_action
from pathviz.app.shell.feature import Feature
from pathviz.app.shell.parts import SELECT_TOOL, Dock, Gesture, Panel, Tool
from pathviz.app.shell.request import OpenRequest
from pathviz.app.shell.workspace import Workspace
from pathviz.draw.colors import WHITE
from pathviz.draw.primitives import Draw
from pathviz.errors import InputError
from pathviz.formats.output import Output, unused_name
from pathviz.reports.chokepoints import chokepoint_meter_for, sizes_of, write_figures, write_series
from pathviz.world.ground import Point

CHOKEPOINTS = Panel("Chokepoints", Dock.UNDER_THE_MAP, overlay="chokepoints")
LINE_TOOL = Tool("tools.line", "Drag a line across the map, to measure the traffic over it.")
_MOST_LINES = 20


@dataclass
class ChokepointsState:
    lines: list[CrossingLine] = field(default_factory=list)  # that the user has drawn
    picked: str = ""  # the name of the line or chokepoint that is plotted


def usages_in(work: Workspace) -> list[Usage] | None:
    """Returns the traffic at each chokepoint and line so far, or None until the first result."""
    source, lines = work.source, tuple(work.state(ChokepointsState).lines)
    return work.analysis.follow("chokepoints", lambda: chokepoint_meter_for(source, lines), inputs=lines).result


def save_tables(work: Workspace, path: Output) -> None:
    series, usages = unused_name(path.with_stem(f"{path.stem}-series")), usages_in(work) or []
    write_figures(path, usages, sizes_of(work.source))
    write_series(series, usages)
    work.notify(f"Wrote {path.name} and {series.name}, in {path.absolute().parent}.")


def _add_line(work: Workspace, start: Point, end: Point) -> None:
    lines = work.state(ChokepointsState).lines
    if len(lines) >= _MOST_LINES:
        raise InputError(f"{_MOST_LINES} lines are drawn, which is the limit. Remove one in the Chokepoints panel.")
    name = next(name for n in count(1) if (name := f"L{n}") not in {line.name for line in lines})
    lines.append(CrossingLine(name, start, end))
    work.state(ChokepointsState).picked, work.tool = name, SELECT_TOOL
    work.show_panel(CHOKEPOINTS)


def _drag_line(work: Workspace, draw: Draw, gesture: Gesture) -> None:
    if gesture.origin is not None and gesture.origin != gesture.place:
        draw.line(gesture.origin, gesture.place, WHITE, width=3)
        if gesture.is_released:
            _add_line(work, gesture.origin, gesture.place)


def _update(work: Workspace) -> None:
    is_shown = "chokepoints" in work.viewer.overlays and work.kernels.are_ready
    work.viewer.lines = [usage.line for usage in usages_in(work) or ()] if is_shown else ()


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
