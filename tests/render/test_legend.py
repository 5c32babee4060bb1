"""A legend lists what is in the picture, and an overlay is offered only if the source can feed it."""

import numpy as np
import pytest
from meshes import rectangle
from tracing import event, jsonl

from pathviz.draw.batches import LegendEntry
from pathviz.overlays.algorithms import OF_ALGORITHM
from pathviz.overlays.catalogue import DEFAULTS, OVERLAYS
from pathviz.overlays.logged import Logged, logged_in
from pathviz.overlays.overlay import Overlay
from pathviz.render.legend import SteadyLegend, legend_of, terrain_legend
from pathviz.reports.pictures import shot_of, viewer_for
from pathviz.sources.opening import open_file
from pathviz.world.ground import Rect

WEST, EAST = Rect(0, 0, 10, 10), Rect(70, 0, 10, 10)
SPAWNS = event("spawn", t=0, id=1, at=[5, 5], radius=0.3), event("spawn", id=2, at=[75, 5], radius=0.3)
FRAME = event("frame", units=[[1, 5, 5], [2, 75, 5]])
MAP = event("map", t=0, rows=["~" + "." * 79] * 10)


@pytest.fixture
def legend(write):
    def legend(*lines, area, view="2d", overlays=DEFAULTS, selected=()):
        viewer = viewer_for(view, (400, 400), overlays)
        timeline = shot_of(open_file(write("t.jsonl", jsonl(*lines))), viewer, 0, 0, area).timeline
        viewer.selected = np.array(selected, np.int64)
        drawn = legend_of([(viewer.camera, viewer.batches(viewer.scene(timeline, 0)))])
        return {entry.meaning for entry in (*drawn, *terrain_legend(viewer.camera))}

    return legend


@pytest.mark.parametrize("view", ["2d", "3d"])
def test_only_what_is_in_view_is_listed(legend, view):
    gate, wait = event("build", id="g", rect=[72, 2, 1, 2], passable_by=[1]), event("state", id=1, state="waiting")
    path = event("path", id=1, waypoints=[[5, 5], [6, 5], [79, 9]])
    west, east = (legend(MAP, *SPAWNS, gate, wait, path, FRAME, area=area, view=view) for area in (WEST, EAST))

    assert (west - east, east - west) == ({"waiting", "water", "still to walk", "waypoint"}, {"gate"})
    assert "land" in west
    assert west.isdisjoint({"building", "selected", "idle", "open, by f", "goal of an order", "rock"})


def test_a_new_overlay_needs_only_to_declare_its_colours(legend, monkeypatch):
    def draw_marks(draw, scene):
        draw.circle([(5, 5), (75, 5)], 1, ["red", "blue"], fill=True)
        draw.line((-90, 60), (60, -90), "lime")  # its box holds the view, and it passes by
        draw.line((-90, 5), (60, 5), "yellow")
        draw.grid(np.where(np.arange(80) > 60, 1, np.nan)[None], (0, 0, 80, 10), ("black", "white"))

    entries = [("dot", "red"), ("ring", "red"), ("dot", "blue"), ("line", "lime"), ("line", "yellow")]
    declared = (*(LegendEntry(*one, " ".join(one)) for one in entries), LegendEntry("ramp", ("black", "white"), "ramp"))
    monkeypatch.setitem(OVERLAYS, "new", Overlay("new", "New", "", declared, draw_marks))

    assert legend(*SPAWNS, FRAME, area=WEST, overlays=["new"]) == {"dot red", "line yellow"}
    assert legend(*SPAWNS, FRAME, area=EAST, overlays=["new"]) == {"dot blue", "ramp"}


def test_a_navmesh_lists_the_areas_in_view(legend):
    polygons = [np.asarray(rectangle(x, -20, x + 60, 30))[:, :2].tolist() for x in (-20, 40)]
    mesh = event("navmesh", t=0, polygons=polygons, areas=[3, 8])
    assert legend(mesh, *SPAWNS, FRAME, area=EAST, overlays=["navmesh"]) == {"area 8", "polygon edge"}
    assert legend(mesh, *SPAWNS, FRAME, area=Rect(0, -30, 80, 70), overlays=[]) == {"area 3", "area 8", "boundary"}


def test_an_entry_stays_for_a_while_only_in_a_moving_picture():
    steady, entry = SteadyLegend(2), LegendEntry("dot", "red", "waiting")
    assert [entry in steady.update(seen, True) for seen in ({entry: "state"}, {}, {}, {})] == [True, True, True, False]
    assert [entry in steady.update(seen, False) for seen in ({entry: "state"}, {})] == [True, False]


OF_ALGORITHMS = {overlay.name for overlay in OF_ALGORITHM.values()}
BARE = {"units", "ids", "motion", "trails", "findings", "waits", "headings", "chokepoints", "heat", "grid"}


@pytest.mark.parametrize(
    ("line", "more"),
    [
        (event("state", id=1, state="moving"), {"state", "waiting"}),
        (event("order", id=1, goal=[9, 9]), {"goals"}),
        (event("path", id=1, waypoints=[[5, 5], [9, 9]]), {"path", "waypoints"}),
        (event("path", id=1, waypoints=[[5, 5], [9, 9]], raw=[[5, 5], [9, 9]]), {"path", "waypoints", "raw-path"}),
        (event("marks", id=1, marks=["queued"]), {"requests"}),
        (event("draw", shape="circle", at=[1, 1], radius=1), {"drawings"}),
        (MAP, {"obstructions", "regions", "clearance", "passages", "search", "heuristic"}),
    ],
)
def test_a_trace_is_offered_the_overlays_that_it_logs_the_data_for(write, line, more):
    timeline = open_file(write("t.jsonl", jsonl(*SPAWNS, line, FRAME))).timeline
    logged = logged_in(timeline, timeline.last, Logged.NOTHING)
    assert {name for name, one in OVERLAYS.items() if one.applies(timeline.last, logged)} - OF_ALGORITHMS == BARE | more
