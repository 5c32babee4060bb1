"""The state of a view: its camera, overlays and selection. With a timeline and a time, it makes a `Scene`."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from pathviz import limits
from pathviz.analysis.chokepoints.finder import CrossingLine
from pathviz.analysis.searches.trace_player import Player, player_of
from pathviz.analysis.statistics.heat import Heat
from pathviz.analysis.units.figures import UnitFigures
from pathviz.draw.batches import Batch
from pathviz.draw.primitives import Draw, batches_of
from pathviz.overlays.catalogue import DEFAULTS, OVERLAYS, draw_overlays
from pathviz.overlays.custom import CustomOverlay
from pathviz.overlays.navmesh import NAVMESH
from pathviz.overlays.scene import Scene
from pathviz.overlays.trails import draw_forecast
from pathviz.overlays.unit_coloring import UnitColoring
from pathviz.records import NONE, Array
from pathviz.render.camera import Camera
from pathviz.render.floor_cut import FloorCut
from pathviz.render.mesh_colors import COLORINGS, PALETTE
from pathviz.render.mesh_model import MeshLook, MeshModel, model_of
from pathviz.render.scenery import TILE_COLORS
from pathviz.render.search_choice import search_to_show
from pathviz.search.pather import Pather
from pathviz.timeline.findings import Finding
from pathviz.timeline.frames import Frame
from pathviz.timeline.paths import SearchRecord
from pathviz.timeline.timeline import Timeline
from pathviz.timeline.tracks import Tracks
from pathviz.timeline.tried_headings import TriedHeadings
from pathviz.world.ground import Domain, Rect, Tile
from pathviz.world.mesh.navmesh import Navmesh

_PICK_SLACK = 5  # points


class Viewer:
    def __init__(self, custom: CustomOverlay | None = None) -> None:
        self.camera = Camera()
        self.overlays = set(DEFAULTS)
        self.custom, self.hidden_layers = custom, set[str]()
        self.selected: Array = np.zeros(0, np.int64)
        self.probe: SearchRecord | None = None  # a search to show, instead of the latest
        self.search_number = NONE  # of the search shown, if it is the timeline's
        self.is_search_asked_for = False  # the selected unit's search is shown however old it is
        self.forecast: Tracks | None = None
        self.findings: Sequence[Finding] = ()
        self.picked_finding: Finding | None = None  # the one that the user went to, with F3 or a click
        self.lines: Sequence[CrossingLine] = ()
        self.heat: Heat | None = None
        self.figures: UnitFigures | None = None  # with the analyses that colouring by a figure needs
        self.unit_coloring = UnitColoring()
        self.tries_of: Callable[[float, int], TriedHeadings | None] = lambda time, unit: None
        self.domain, self.radius = Domain.LAND, 0.3  # whose view of the ground is shown when nobody is selected
        self.is_paused = True  # as it was for the last scene
        self.has_kernels = self.shows_latest_search = True
        self.coloring, self.floor_cut = COLORINGS[0], FloorCut()
        # Gives the model to draw for a navmesh. It is also told the model that was last drawn for this timeline.
        self.model_for: Callable[[Navmesh, MeshModel | None], MeshModel] = lambda mesh, shown: model_of(mesh)
        self._timeline: Timeline | None = None
        self._pather = Pather()
        self._pinned: tuple[Timeline, float, int] | None = None
        self._player: Player | None = None
        self._played: object = None

    @property
    def unit(self) -> int:
        """The first selected unit, or NONE."""
        return int(self.selected[0]) if len(self.selected) else NONE

    @property
    def ground_color(self) -> str:
        """The usual colour of the ground, on which a legend shows its marks."""
        return TILE_COLORS[Tile.LAND] if self.camera.mesh is None else PALETTE[0]

    def look_at(self, timeline: Timeline, time: float, rect: Rect, height: float = math.nan) -> None:
        """Moves the camera to show a rectangle. With a height, it also cuts away any floor that covers its centre."""
        frame = timeline.at(time)
        self._set_ground(timeline, frame)
        if (look := self.camera.mesh) is not None and math.isfinite(height) and not len(self.selected):
            self.floor_cut.height = self.floor_cut.showing(look.model, (*rect.centre, height))
            self._set_ground(timeline, frame)
        self.camera.frame(rect, height)

    def _set_ground(self, timeline: Timeline, frame: Frame) -> None:
        """Gives the camera the frame's terrain or navmesh."""
        camera, look = self.camera, None
        if frame.mesh is not None:
            model = self.model_for(
                frame.mesh, camera.mesh.model if camera.mesh and timeline is self._timeline else None
            )
            cut = self.floor_cut.height_for(model, frame.unit(self.unit))
            look = MeshLook(model, self.coloring, NAVMESH.name in self.overlays, cut)
        camera.terrain, camera.mesh, self._timeline = frame.terrain, look, timeline

    def scene(self, timeline: Timeline, time: float, is_paused: bool = True) -> Scene:
        camera, frame, self.is_paused = self.camera, timeline.at(time), is_paused
        self._set_ground(timeline, frame)
        chosen = frame.unit(int(self.selected[0])) if len(self.selected) else None
        domain, team, radius = self.domain, None, self.radius
        if chosen is not None:
            info = timeline.roster[chosen.id]
            domain, team = Domain.WATER if info.domain == "water" else Domain.LAND, info.team
            radius = min(info.radius, limits.RADIUS)
        search = self.probe
        if search is None and self._pinned != (timeline, frame.time, self.unit):
            self._pinned = None
            self.search_number = search_to_show(
                timeline,
                frame,
                self.unit,
                is_asked_for=self.is_search_asked_for,
                shows_anyones=is_paused and self.shows_latest_search and not self.forecast,
                has_finding=self.picked_finding is not None,
            )
        if search is None and self.search_number != NONE:
            search = timeline.searches[self.search_number]
        walls = domain if frame.ground is None else frame.ground.walls_for(domain, team)
        wants_tries = "headings" in self.overlays and len(self.selected) == 1 and is_paused
        look = camera.mesh
        figures = self.figures if self.figures and self.figures.timeline is timeline else None
        return Scene(
            timeline,
            time,
            visible=camera.visible(),
            focus=camera.focus,
            pixels_per_tile=camera.scale,
            is_3d=camera.is_3d,
            selected=self.selected,
            search=search,
            is_probe=self.probe is not None,
            player=self._player_of(search),
            walls=walls,
            radius=radius,
            findings=self.findings,
            lines=self.lines,
            heat=self.heat,
            tries=self.tries_of(frame.time, self.unit) if wants_tries else None,
            hidden_layers=self.hidden_layers,
            mesh=look.model.mesh if look is not None and look.model.has_cells else None,
            cut=math.inf if look is None else look.cut,
            picked_finding=self.picked_finding,
            overlays={name for name in self.overlays if self.has_kernels or not OVERLAYS[name].needs_kernels},
            unit_coloring=self.unit_coloring,
            figures=figures,
        )

    def pin_search(self, timeline: Timeline, number: int) -> None:
        """Shows this search instead of the latest, until the time or the selection changes."""
        self._pinned = timeline, timeline.at(timeline.searches[number].time).time, self.unit
        self.search_number, self.probe = number, None

    def copy_results_of(self, other: "Viewer") -> None:
        """Shows what another view of the same run has from analysing it."""
        self.findings, self.picked_finding, self.lines = other.findings, other.picked_finding, other.lines
        self.heat, self.figures, self.tries_of = other.heat, other.figures, other.tries_of

    def copy_search_of(self, other: "Viewer") -> None:
        """Shows the same search as another view."""
        self.probe, self.search_number, self._pinned = other.probe, other.search_number, other._pinned
        self.shows_latest_search, self.is_search_asked_for = other.shows_latest_search, other.is_search_asked_for

    def _player_of(self, search: SearchRecord | None) -> Player | None:
        if search is None or not self.has_kernels:
            return None
        if (played := search.query or search.nodes or search.graph) is not self._played:
            self._played, self._player = played, player_of(search, self._pather)
        return self._player

    def batches(self, scene: Scene) -> list[Batch]:
        custom_batches = (
            [] if self.custom is None else self.custom.batches(scene.timeline, scene.frame.time, scene.mesh)
        )
        forecast_draw = Draw()
        if self.forecast is not None:
            draw_forecast(forecast_draw, scene, self.forecast)
        return batches_of(forecast_draw) + draw_overlays(scene, scene.overlays) + custom_batches

    def unit_at(self, scene: Scene, x: float, y: float) -> int:
        """Returns the unit under a point of the screen, or NONE. In 3D a unit is hit anywhere from foot to top."""
        rows = scene.in_view
        if not len(rows):
            return NONE
        foot, top = (self.camera.to_screen(points) for points in (scene.feet(rows), scene.tops(rows)))
        axis, offset = (top - foot)[:, :2], np.array([x, y]) - foot[:, :2]
        share = np.clip((offset * axis).sum(axis=1) / np.maximum((axis**2).sum(axis=1), 1e-9), 0, 1)
        outside = np.hypot(*(offset - axis * share[:, None]).T) - scene.units["radius"][rows] * foot[:, 2]
        outside = np.nan_to_num(outside, nan=np.inf)
        if self.camera.mesh is not None and (is_near := outside <= _PICK_SLACK).sum() > 1:
            heights = scene.altitudes(rows)  # where floors overlap on the screen, the upper one is in front
            outside[heights < heights[is_near].max() - self.camera.mesh.model.mesh.headroom] = np.inf
        hits = np.flatnonzero(outside <= 0)
        best = hits[foot[hits, 2].argmax()] if self.camera.is_3d and len(hits) else outside.argmin()
        return int(scene.units["id"][rows[best]]) if outside[best] <= _PICK_SLACK else NONE

    def units_in(self, scene: Scene, corner: tuple[float, float], other: tuple[float, float]) -> Array:
        """Returns the units within a box on the screen, but for those above the cut."""
        feet = scene.feet(np.arange(len(scene.units)))
        places = self.camera.to_screen(feet)[:, :2]
        inside = (places >= np.minimum(corner, other)) & (places <= np.maximum(corner, other))
        return np.asarray(scene.units["id"][inside.all(axis=1) & (feet[:, 2] <= scene.cut)], np.int64)
