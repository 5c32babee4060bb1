"""Every overlay must draw a colour of its legend where the run says that it belongs, and leave other places alone.

The places come from the scenario's map, the timeline and the search's nodes, and never from an overlay's own code.
"""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from recorded import STORED

from pathviz.draw.colors import rgba
from pathviz.overlays.algorithms import OF_ALGORITHM
from pathviz.overlays.catalogue import OVERLAYS
from pathviz.overlays.unit_coloring import GROUP_COLORS
from pathviz.render.legend import legend_of
from pathviz.render.mesh_colors import EDGE
from pathviz.render.panes import panes_of
from pathviz.render.picture import hidden_renderers
from pathviz.reports.pictures import shot_of, viewer_for
from pathviz.sources.opening import Settings, open_with_choices
from pathviz.timeline.frames import Mark, State

pytestmark = pytest.mark.usefixtures("kernels")
SIZE = (400, 400)
SLACK = 2  # pixels


class Expected(NamedTuple):
    meaning: str | None  # of the legend entry whose colour should show; None for an overlay that has no such entry
    places: object  # in tiles, with an optional height
    untouched: object = None  # by default, every tile that is well clear of the places
    radius: float = 0  # in tiles; if given, the colour must surround each place at about this distance
    share: float | None = None  # how far along a ramp the colour is; by default, anywhere
    color: str | None = None  # in place of the legend's
    least: float = 1  # the share of the places that must show it, where an overlay's other marks may cover some


class Moment:
    """What the tests know about the moment that is drawn."""

    def __init__(self, shot, time):
        self.timeline, self.time, self.is_3d = shot.timeline, time, shot.viewer.camera.is_3d
        self.frame = self.timeline.at(time)
        self.units, self.positions = self.frame.units, self.frame.positions
        self._viewer = shot.viewer

    def tops(self, chosen, positions=None):
        """Returns the places of some units, which in 3D are on top of their cylinders."""
        heights = self.units["radius"] * 1.2 + 0.35 if self.is_3d else np.zeros(len(self.units))
        return np.column_stack([self.positions if positions is None else positions, heights])[chosen]

    def rings(self, meaning, mark, factor=1):
        is_marked = self.units["marks"] & mark != 0
        return Expected(meaning, self.tops(is_marked), radius=factor * self.units["radius"][is_marked].max())

    def earlier(self, seconds):
        return self.timeline.at(self.time - seconds)

    def path(self):
        """Returns the last unit's path, and the index of its next waypoint."""
        return self.timeline.paths[self.units[-1].path], self.units[-1].waypoint

    @property
    def search(self):
        return self._viewer.scene(self.timeline, self.time).player.state


CASES = {}
TESTED_ELSEWHERE = ("corridor", "funnel", "shortest-path", "ids", "waiting")
GAP, CORNER = ("enemy-in-the-gap", 12), ("round-the-corner", 0.3)
GUARD, WALL, FAR_CORNER = (12.5, 3.5), (12.5, 8.5), (22.5, 14.5)  # in GAP
CORNER_WALL = (5.5, 10.5)


def case(name, file, time, selected=None):
    def add(expected):
        CASES[name] = file, time, selected, expected

    return add


def middles(points):
    return (points[1:] + points[:-1]) / 2


case("costs", "road-round-the-marsh", 1)(lambda _: Expected("road, 1", [(16.5, 2.5), (3.5, 8.5)], [(6.5, 8.5)]))
case("regions", *GAP)(lambda _: Expected("one colour a region", [(3.5, 13.5), FAR_CORNER], [WALL], share=0))
case("clearance", *GAP)(lambda _: Expected("0 to 4 tiles", [(2, 8), (14, 8), (6, 2)], [WALL], share=1 / 4))
case("heat", *GAP)(lambda at: Expected("less to more", at.earlier(6).positions[1:], [FAR_CORNER, (20.5, 3.5)]))
case("grid", *GAP)(lambda _: Expected("grid lines", [(4, 8.5), (16.5, 12)], [(4.5, 8.5), (16.5, 12.5)]))
case("obstructions", *GAP)(lambda _: Expected("blocked squares", [(1, 8), (6, 1), (13, 8)], [(3, 13), (18, 8)]))
case("chokepoints", *GAP)(lambda _: Expected("chokepoint", [GUARD, (12.5, 13.5)]))
case("goals", *GAP)(lambda _: Expected("goal of an order", [(20.5, 3.5)], radius=0.3))
case("units", *GAP)(lambda at: Expected(None, at.tops(slice(None)), color=GROUP_COLORS))
case("state", *GAP)(lambda at: Expected("holding", at.tops([0]), at.tops(at.units["state"] == State.MOVING)))
case("trails", *GAP)(lambda at: Expected("where it was", at.earlier(1).positions[1:], [GUARD, FAR_CORNER]))
case("raw-path", *GAP)(lambda at: Expected("as the search found it", at.path()[0].raw, [(3, 13), FAR_CORNER]))
case("requests", "demo-lanes", 20)(lambda at: at.rings("cache hit", Mark.CACHED))
case("pace", "downhill-run", 4)(lambda at: at.rings("downhill", Mark.DOWNHILL))
case("radius", "demo-radius-switching", 5)(lambda at: at.rings("the room that it needs", Mark.SMALL))
case("watchdog", "demo-watchdog", 7)(lambda at: at.rings("detour", Mark.DETOURING, 1.6))


@case("range", "demo-attack-range", 15, "1")
def _(at):
    return Expected("its range", at.positions[[1]], at.positions[[1]] + [(3, 0), (-3, 0)], radius=6.75)


@case("passages", *GAP)
def _(at):
    """In 3D the walls hide the floor of a gap, so the test looks at the squad, which has right of way."""
    expected = at.rings("admitted", Mark.ADMITTED) if at.is_3d else Expected("passage", [GUARD])
    return expected._replace(untouched=[(3.5, 13.5), FAR_CORNER])


@case("path", *GAP)
def _(at):
    path, waypoint = at.path()
    return Expected("still to walk", middles(path.waypoints[waypoint:])[-1:], [(3, 13), FAR_CORNER, GUARD])


@case("waypoints", *GAP)
def _(at):
    path, waypoint = at.path()
    return Expected("waypoint", path.waypoints[waypoint:], [middles(path.waypoints)[-1], GUARD])


@case("motion", *GAP)
def _(at):
    near_tips = at.positions + (at.positions - at.earlier(0.05).positions) / 0.05 * 0.8
    return Expected("velocity", at.tops(at.units["state"] == State.MOVING, near_tips), [FAR_CORNER, (20.5, 3.5)])


@case("lanes", "demo-lanes", 20)
def _(at):
    then = at.earlier(1)
    return Expected("to the depot", then.positions[then.units["marks"] & Mark.HOMEBOUND != 0], [(1.5, 1.5)], least=0.8)


@case("waits", "wait-at-the-gate", 15)
def _(at):
    """The column's queue ends at the guard, who waits for nobody."""
    return Expected("root of a queue", at.tops([0]), [(17.5, 5.5), (2.5, 7.5)], radius=1.25 * at.units[0].radius)


@case("headings", "road-round-the-marsh", 3, selected="0")
def _(at):
    """The step that the unit took was free."""
    step = at.positions[0] - at.earlier(0.05).positions[0]
    ahead, behind = (at.positions[0] + tiles * step / np.hypot(*step) for tiles in (2, -2))
    return Expected("free", [ahead], [behind])


@case("relevance", "net-remote-view", 4)
def _(at):
    """A unit's centre shows something else, so the colour is a ring."""
    return Expected("disc: 0.1 to 4 updates a second", at.tops(slice(None)), radius=at.units["radius"].max())


@case("remote", "net-remote-view", 4)
def _(at):
    """The legend has the colours of the first two groups, which are the first four units."""
    seen = np.column_stack([at.frame.values["seen_x"], at.frame.values["seen_y"]])
    untouched = away_from(at, np.vstack([seen, at.positions]))
    return Expected("as the client sees it", seen[:4], untouched, radius=at.units["radius"].max())


@case("markers", STORED / "room-1.mcap", 1)
def _(at):
    places = [remark.at for remark in at.timeline.remarks if remark.at]
    return Expected("marker", places, np.add(places, (0, 2)), radius=0.1)


@case("drawings", STORED / "trace-1-game.jsonl", 10.1)
def _(at):
    """The trace draws a red line from -9, 101 to -5, 103, in its own coordinates."""
    line, beside = ([(at.timeline.space.across(x), at.timeline.space.down(z))] for x, z in ((-5.6, 102.7), (3, 105)))
    return Expected(None, line, beside, color="red")


MESH = STORED / "trace-1-navmesh.jsonl"


@case("navmesh", MESH, 1)
def _(at):
    edges = at.frame.mesh.cells.edges
    starts, ends = at.frame.mesh.cells.segments(np.flatnonzero(edges["twin"] >= 0))
    return Expected(None, (starts + ends) / 2, at.frame.mesh.cells.centres, color=EDGE)


@case("findings", MESH, 1)
def _(at):
    """The one unit has fallen into a hole."""
    return Expected("finding", at.positions, at.positions, radius=1.3)


@case("search", "gap-one-way", 0.3)
def _(at):
    return Expected("open, by f", at.search.at[at.search.is_open], [(40.5, 20.5), (2.5, 2.5)], least=0.8)


@case("heuristic", "gap-one-way", 0.3)
def _(at):
    """Nothing stands between the east half of the map and the goal, so h is exact there."""
    return Expected("exact to most misleading", [(25.5, 3.5), (40.5, 20.5)], [(21.5, 5.5)], share=0)


@case("contours", *CORNER)
def _(at):
    """A contour runs between neighbouring nodes whose g lie either side of 16."""
    closed = ~at.search.is_open
    g = {tuple(place): g for place, g in zip(at.search.at[closed].tolist(), at.search.g[closed], strict=True)}
    crossings = [(x, y + 0.5) for x, y in g if g[x, y] < 16 <= g.get((x, y + 1), 0)]
    return Expected("equal g", crossings, [CORNER_WALL])


@case("passed-over", *CORNER)
def _(at):
    """The weight is 1.5, and the goal has the least h. A dot is in its node's top right corner."""
    search = at.search
    is_cheaper = search.is_open & (search.g + search.h / 1.5 < search.g[search.h.argmin()] - 0.1)
    return Expected("A* would go here first", search.at[is_cheaper] + (0.3, -0.3), [CORNER_WALL], least=0.8)


@case("jumps", *CORNER)
def _(at):
    return Expected("expanded", at.search.at[~at.search.is_open], [CORNER_WALL, (22.5, 18.5)], least=0.8)


@case("any-angle", *CORNER)
def _(at):
    halfway = (at.search.at + at.search.parent)[at.search.is_open] / 2
    return Expected("to its parent", halfway, [CORNER_WALL], least=0.8)


@case("flow", *CORNER)
def _(at):
    """However far the arrows are thinned at this size, every sixth node has one."""
    return Expected("the way to go", [(6.5, 6.5), (12.5, 6.5), (18.5, 12.5), (12.5, 18.5)], [CORNER_WALL])


@case("steering", Path(__file__).with_name("steering.jsonl"), 1, "1")
def _(at):
    """With `flip`, the wanted velocity of 4 north is up the screen. The other unit is only a neighbour."""
    return Expected("wanted", at.tops([0]) - (0, 1.4, 0), [(2.5, 7.5), (8.5, 1.5)])


def away_from(at, places):
    """Returns the centres of the tiles that are more than 3 tiles from all of these places."""
    centres = np.argwhere(np.ones(at.frame.terrain.tiles.shape))[:, ::-1] + 0.5
    return centres[np.linalg.norm(centres[:, None] - np.asarray(places)[:, :2], axis=2).min(axis=1) > 3]


def colors_for(overlay, expected):
    """Returns the colours, from 0 to 255, of which one should show."""
    if expected.meaning is None:
        return rgba(expected.color)[:, :3] * 255
    [entry] = (entry for entry in overlay.legend if entry.meaning == expected.meaning)
    stops = rgba(entry.swatches)[:, :3] * 255
    if entry.mark != "ramp" and expected.share is None:
        return stops
    shares = np.linspace(0, 1, 33) if expected.share is None else [expected.share]
    return np.column_stack([np.interp(shares, np.linspace(0, 1, len(stops)), channel) for channel in stops.T])


def is_painted(bare, shown, colors):
    """True for the pixels that are the bare picture's with one of these colours laid over them, at any opacity."""
    change, full = (shown - bare)[:, None], colors - bare[:, None]
    opacity = ((change * full).sum(axis=2) / np.maximum((full**2).sum(axis=2), 1)).clip(0, 1)
    size, error = np.linalg.norm(change, axis=2), np.linalg.norm(change - opacity[..., None] * full, axis=2)
    return ((size > 15) & (error < 2 + 0.1 * size)).any(axis=1)


def pixels_near(x, y, reach):
    """Returns the rows and columns of the pixels within reach of a point of the screen."""
    rows, columns = np.ogrid[: SIZE[1], : SIZE[0]]
    return np.nonzero((columns + 0.5 - x) ** 2 + (rows + 0.5 - y) ** 2 <= reach**2)


def shows_color(bare, shown, colors, point, radius):
    x, y, scale = point
    rows, columns = near = pixels_near(x, y, max(radius * scale, 5) + 2 * SLACK if radius else SLACK)
    painted = is_painted(bare[near], shown[near], colors)
    quadrants = set(zip(rows[painted] < y, columns[painted] < x, strict=True))
    return len(quadrants) >= (4 if radius else 1)


def content_for(name, file):
    """Opens the file. For the overlay of an algorithm, the scenario is set to search with that algorithm."""
    algorithm = {overlay.name: algorithm for algorithm, overlay in OF_ALGORITHM.items()}.get(name)
    params = {} if algorithm is None else {"algorithm": int(algorithm)}
    return open_with_choices(file, Settings(None, None, params), accept_guesses=True)[0]


def picture_of(shot, time):
    """It has no labels, since they go wherever there is room."""
    [pane] = panes_of(shot.viewer, shot.viewer.scene(shot.timeline, time))
    panes = [replace(pane, batches=[batch for batch in pane.batches if batch.labelling is None])]
    return np.asarray(hidden_renderers().paint(panes, SIZE)).astype(float)


@pytest.mark.parametrize("view", ["2d", "3d"])
@pytest.mark.parametrize("name", [name for name in OVERLAYS if name not in TESTED_ELSEWHERE])
def test_each_overlay_draws_its_legends_colour_in_the_right_place(name, view):
    file, time, selected, work_out = CASES[name]
    shot = shot_of(content_for(name, file), viewer_for(view, SIZE, [name]), time, time, unit=selected)
    at = Moment(shot, shot.timeline.at(time).time)
    expected, camera, shown = work_out(at), shot.viewer.camera, picture_of(shot, at.time)
    listed = [entry.meaning for entry in legend_of([hidden_renderers().renderer(0).drawn])]
    shot.viewer.overlays = set()
    bare, colors = picture_of(shot, at.time), colors_for(OVERLAYS[name], expected)

    found = [shows_color(bare, shown, colors, point, expected.radius) for point in camera.to_screen(expected.places)]
    assert found
    assert np.mean(found) >= expected.least

    untouched = away_from(at, expected.places) if expected.untouched is None else expected.untouched
    columns, rows = camera.to_screen(untouched)[:, :2].astype(int).T
    assert len(rows)
    assert (bare[rows, columns] == shown[rows, columns]).all()
    assert OVERLAYS[name].legend or name == "drawings"
    assert expected.meaning in {None, "less to more", *listed}
