"""What the page needs to draw a finding: its units at fault, or the edges or the search nodes that it is about."""

from itertools import groupby
from typing import Any

import numpy as np

from pathviz.overlays.findings import color_of
from pathviz.records import NONE, Floats
from pathviz.sharing.clip_data import PageTables
from pathviz.sharing.packing import PageSpace
from pathviz.sharing.runs import ExaminedRun
from pathviz.sharing.views import View
from pathviz.timeline.findings import Finding
from pathviz.timeline.nodes import NodeAction
from pathviz.timeline.timeline import Timeline

_MOST_MARKS = 1_500  # lines of a navmesh's fault, or nodes of a search, for each finding
_MOST_AFFECTED = 500  # units of one finding that stand out
_MOST_CULPRITS, _MOST_CHANGES = 50, 200


def finding_data(run: ExaminedRun, view: View, space: PageSpace, tables: PageTables) -> dict[str, Any]:
    finding = view.finding
    assert finding is not None
    start, end = finding.noticed if finding.is_widespread else finding.time, max(finding.end, finding.noticed)
    changes = culprits_over(view).items()
    return {
        "kind": finding.kind,
        "color": color_of(finding),
        "isOfMesh": bool(finding.spots),
        "from": start - run.shift,
        "to": (start if finding.is_widespread else end) - run.shift,
        "culprits": [{"from": time - run.shift, "units": [*map(tables.unit, units)]} for time, units in changes],
        "units": [*map(tables.unit, finding.units[:_MOST_AFFECTED])],
        "lines": space.points(_lines_of(run.timeline, finding)),
        "nodes": space.points(_nodes_of(run.timeline, finding)),
    }


def culprits_over(view: View) -> dict[float, tuple[int, ...]]:
    """Returns the units at fault in a view's finding, by the time from which they are. In a long jam they change."""
    if (finding := view.finding) is None:
        return {}
    times = [state.time for state in finding.states if view.start < state.time <= view.end]
    times = sorted({view.start, view.time, *times[:: len(times) // _MOST_CHANGES + 1]})
    changes = groupby(times, lambda time: finding.culprits_at(time)[:_MOST_CULPRITS])
    return {next(own): culprits for culprits, own in changes}


def _lines_of(timeline: Timeline, finding: Finding) -> Floats:
    """Returns the ends of the lines that mark the faults of a navmesh: the edges at fault, or else the polygons'."""
    if not finding.spots or (mesh := timeline.at(finding.time).mesh) is None:
        return np.zeros((0, 2))
    polygons, lines = mesh.polygons, list[Floats]()
    for spot in finding.spots:
        lines += [*spot.lines[:_MOST_MARKS, :, :2]]
        for polygon in [] if len(spot.lines) else spot.polygons[: _MOST_MARKS // 3].tolist():
            corners = polygons.corners[polygons.firsts[polygon] :][: polygons.counts[polygon], :2]
            lines += [*np.stack([corners, np.roll(corners, -1, axis=0)], axis=1)]
        if len(lines) > _MOST_MARKS:
            break
    return np.array(lines[:_MOST_MARKS]).reshape(-1, 2)


def _nodes_of(timeline: Timeline, finding: Finding) -> Floats:
    """Returns the places of the last nodes that a faulty search expanded, up to its fault."""
    search = None if finding.search == NONE else timeline.searches[finding.search]
    if search is not None and search.graph is not None:
        return search.graph.expanded_places[search.graph.expansions <= finding.event][-_MOST_MARKS:, :2]
    if search is None or search.nodes is None:
        return np.zeros((0, 2))
    events = search.nodes.events[: finding.event + 1]
    events = events[events["act"] == NodeAction.EXPAND][-_MOST_MARKS:]
    return np.asarray(np.column_stack([events["x"], events["y"]]) + 0.5)
