"""`Scene`, the input of every overlay."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np

from pathviz.analysis.chokepoints.finder import CrossingLine
from pathviz.analysis.searches.trace_player import Player
from pathviz.analysis.statistics.heat import Heat
from pathviz.analysis.units.figures import UnitFigure, UnitFigures
from pathviz.analysis.units.history import Given, UnitHistories
from pathviz.draw.colors import Color, rgba
from pathviz.draw.floor_paths import raised_to_floor
from pathviz.draw.primitives import Draw
from pathviz.overlays.emphasis import Emphasis, emphasis_in, is_current
from pathviz.overlays.unit_coloring import UnitColoring
from pathviz.records import NONE, Array, Floats, Table
from pathviz.timeline.findings import Finding
from pathviz.timeline.frames import Frame, Mark, UnitRow
from pathviz.timeline.paths import SearchRecord
from pathviz.timeline.timeline import Timeline
from pathviz.timeline.tried_headings import TriedHeadings
from pathviz.world.ground import Domain, Point, Rect
from pathviz.world.mesh.navmesh import Navmesh

CROWD = 400  # with more units than this in view, detail is kept for the selected ones
_TALLEST = 1e12  # of a logged body, so that it fits in a float32
_MOST_RAISED = 5 * CROWD  # units in view for which a navmesh is asked whether they are sunk in it


@dataclass(frozen=True, eq=False)
class Scene:
    """The input of the overlays: a moment of a timeline, the view of it, and the selection."""

    timeline: Timeline
    time: float
    visible: Rect
    focus: Point  # the point that the camera looks at
    pixels_per_tile: float  # at the focus
    is_3d: bool = False
    selected: Array = field(default_factory=lambda: np.zeros(0, np.int64))
    search: SearchRecord | None = None
    is_probe: bool = False  # that search is the user's own, and not one of the run
    player: Player | None = None  # of that search, if it can be stepped
    walls: int = Domain.LAND  # the bits of Ground.blocked that stop the selected unit
    radius: float = 0.3  # of the selected unit
    # Results of analysing the whole timeline, which are empty until they are computed.
    findings: Sequence[Finding] = ()
    lines: Sequence[CrossingLine] = ()
    heat: Heat | None = None
    tries: TriedHeadings | None = None  # of the selected unit
    hidden_layers: Collection[str] = ()  # of the engine's drawings
    mesh: Navmesh | None = None  # the frame's, or an earlier version or None while that is being prepared
    cut: float = math.inf  # everything above this height is hidden
    picked_finding: Finding | None = None  # the one that the user went to, with F3 or a click
    overlays: Collection[str] = ()  # the names of those that are drawn, so that one can leave out what another shows
    unit_coloring: UnitColoring = field(default_factory=UnitColoring)
    figures: UnitFigures | None = None  # of the timeline, if it has been analysed for them

    @property
    def metre(self) -> float:
        """The length by which sizes are judged: about a metre on a navmesh, and otherwise a tile."""
        return 1 if self.frame.mesh is None else self.frame.mesh.metre

    @property
    def pixels_per_metre(self) -> float:
        return self.pixels_per_tile * self.metre

    @cached_property
    def frame(self) -> Frame:
        """The frame to draw. Between two frames it is the later one, which has the step that is being taken."""
        before = self.timeline.at(self.time)
        after = self.timeline.at(self.time, +1)
        return before if self.time <= before.time + 1e-9 or after.follows_gap else after

    @property
    def units(self) -> Table[UnitRow]:
        return self.frame.units

    @cached_property
    def velocities(self) -> Floats:
        """The units' velocities in tiles a second, over the step that ended in this frame."""
        frame = self.frame
        before = self.timeline.before(frame.time)
        if before.time >= frame.time or frame.follows_gap:
            return np.zeros((len(frame.units), 2))
        places = before.positions
        if not np.array_equal(before.units["id"], frame.units["id"]):
            places = np.vstack([places, [np.nan, np.nan]]).take(before.rows_of(frame.units["id"]), axis=0)
        steps = self._places - places
        steps[~np.isfinite(steps)] = 0
        return np.asarray(steps / (frame.time - before.time))

    @cached_property
    def _places(self) -> Floats:
        return self.frame.positions

    @cached_property
    def positions(self) -> Floats:
        """The units' positions at `time`, interpolated between frames."""
        early = self.frame.time - self.time
        return self._places - self.velocities * early if early > 0 else self._places

    @cached_property
    def _logged_heights(self) -> Floats:
        """The units' heights at `time`, interpolated between frames."""
        frame, heights = self.frame, self.units["z"].astype(np.float64)
        before = self.timeline.before(frame.time)
        if not before.time <= self.time < frame.time:
            return heights
        rises = heights - np.append(before.units["z"], np.nan)[before.rows_of(frame.units["id"])]
        return np.asarray(heights - np.nan_to_num(rises) * (frame.time - self.time) / (frame.time - before.time))

    @cached_property
    def _heights_on_mesh(self) -> Floats:
        heights, rows, mesh = self._logged_heights.copy(), np.union1d(self.in_view, self.selected_rows), self.frame.mesh
        if self.mesh is not None and not self.mesh.is_flat and len(rows) <= _MOST_RAISED:
            heights[rows] = raised_to_floor(self.mesh, np.column_stack([self.positions[rows], heights[rows]]))
        return np.nan_to_num(heights, nan=0 if mesh is None else mesh.extremes[0, 2])

    @cached_property
    def in_view(self) -> Array:
        """The rows of the units in view, which are not above the cut."""
        (x, y), reach = self.visible.centre, self.units["radius"] + self.metre
        across, down = np.abs(self.positions[:, 0] - x), np.abs(self.positions[:, 1] - y)
        is_within = (across <= reach + self.visible.width / 2) & (down <= reach + self.visible.height / 2)
        return np.flatnonzero(is_within if math.isinf(self.cut) else is_within & ~(self._logged_heights > self.cut))

    @cached_property
    def selected_rows(self) -> Array:
        rows = self.frame.rows_of(self.selected) if len(self.selected) else self.selected
        return np.asarray(rows[rows != NONE])

    @cached_property
    def detailed(self) -> Array:
        """The rows of the units that get a line each: the selected, or else all in view if they are few."""
        if len(self.selected_rows):
            return self.selected_rows[: 5 * CROWD]
        return self.foreground if len(self.foreground) <= CROWD else self.in_view[:0]

    @cached_property
    def foreground(self) -> Array:
        """The rows of the units in view, but for those that recede behind a finding. These get marks and paths."""
        return self.in_view if self.emphasis is None else self.in_view[self.emphasis.is_involved[self.in_view]]

    @property
    def shows_search(self) -> bool:
        return self.search is not None and "search" in self.overlays

    @cached_property
    def emphasis(self) -> Emphasis | None:
        """The units' parts in the picked finding, or None unless that finding is current."""
        if (finding := self.picked_finding) is None or not is_current(finding, self.time):
            return None
        return emphasis_in(self.frame, finding, self.selected_rows)

    def faded(self, color: Color, rows: Array) -> Array:
        """Returns the colour of a mark on each of these units. It is faint on those that recede behind a finding."""
        colors = rgba(color)
        if self.emphasis is None:
            return colors
        colors = np.broadcast_to(colors, (len(rows), 4)).copy()
        colors[:, 3] *= self.emphasis.strengths(rows)
        return colors

    @cached_property
    def color_values(self) -> Array:
        """What each unit is coloured by, as `UnitColoring.values` gives it."""
        return self.unit_coloring.values(self.figures or UnitFigures(self.timeline), self.frame)

    @cached_property
    def color_figure(self) -> UnitFigure | None:
        """The figure that units are coloured by, whether or not any unit has a value for it now."""
        if not self.unit_coloring.is_figure:
            return None
        account = None if self.figures is None else self.figures.account
        figures = UnitFigures(self.timeline, account, UnitHistories(given=~Given.NOTHING))
        return figures.offered(self.frame).get(self.unit_coloring.by)

    def colors(self, rows: Array) -> Array:
        """Returns these units' own colours. The row NONE, of a unit that is not on the map, is grey."""
        return self.unit_coloring.colors(self.color_values, rows)

    def body_colors(self, rows: Array) -> Array:
        colors = self.colors(rows)
        return colors if self.emphasis is None else self.emphasis.dimmed(colors, rows, self.unit_coloring.is_figure)

    def marked(self, mark: Mark) -> Array:
        """Returns the rows of the units in the foreground that have this mark."""
        return np.asarray(self.foreground[self.units["marks"][self.foreground] & mark != 0])

    def ring(self, draw: Draw, mark: Mark, color: str) -> None:
        rows = self.marked(mark)
        reach = self.units["radius"][rows] + 2 / self.pixels_per_tile
        draw.circle(self.tops(rows), reach, self.faded(color, rows), width=2, min_pixels=4)

    def feet(self, rows: Array) -> Floats:
        """Returns the points at which these units stand, with their heights as `Draw` takes them."""
        feet = np.empty((len(rows), 3))
        feet[:, :2], feet[:, 2] = self.positions.take(rows, axis=0), self.altitudes(rows)
        return feet

    def tops(self, rows: Array) -> Floats:
        """Returns the points at which to draw on these units. In 3D they are on top of the units."""
        tops = self.feet(rows)
        if self.is_3d:
            tops[:, 2] += self.heights(rows)
        return tops

    def heights(self, rows: Array) -> Array:
        """Returns the heights of these units' bodies, as far as the cut. One that logs none gets one by its radius."""
        logged = _logged_body_heights(self.timeline, len(self.timeline.roster))[self.units["id"][rows]]
        heights = np.where(logged > 0, logged, self.units["radius"][rows] * 1.2 + 0.35 * self.metre)
        return heights if math.isinf(self.cut) else np.clip(self.cut - self.altitudes(rows), 0, heights)

    def altitudes(self, rows: Array) -> Array:
        """Returns these units' heights above the terrain, from a trace's `z`. On a navmesh they are that `z`."""
        if self.frame.mesh is not None:
            return self._heights_on_mesh[rows]
        ground, z = self.frame.ground, self.units["z"][rows]
        if np.isnan(z).all():
            return np.zeros(len(z))
        return np.asarray(
            np.nan_to_num(z - (0 if ground is None else ground.terrain.height_at(*self.positions[rows].T)))
        )

    def on_ground(self, points: Floats) -> Floats:
        """Returns points with logged heights as `Draw` takes them. On tiles they lie on the terrain."""
        return points if self.frame.mesh is not None else points[..., :2]


@lru_cache(2)
def _logged_body_heights(timeline: Timeline, count: int) -> Floats:
    """Returns the height of each of the first `count` units of the roster, or 0 if its spawn gave none."""
    given = (unit.extras.get("height") for unit in timeline.roster[:count])
    heights = np.array([one if isinstance(one, int | float) and 0 < one < _TALLEST else 0 for one in given])
    return np.asarray(heights / timeline.space.tile_size)
