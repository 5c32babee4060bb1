"""A trace as an archive, together with what the trace says about its engine."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from msgspec import Meta, Struct, ValidationError, convert

from pathviz import limits
from pathviz.formats.recording.archive import Archive, as_json, header_for
from pathviz.formats.recording.bundles import require
from pathviz.formats.recording.container import Payload
from pathviz.formats.recording.documents import to_document
from pathviz.formats.recording.meshes import TerrainWithPolygons
from pathviz.timeline.frames import Frame, unknown_rows
from pathviz.timeline.space import TILES, WORLD_UNITS, Space
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Ground, Rect
from pathviz.world.mesh.navmesh import Navmesh

PARAMETER = "parameter "  # the prefix of a parameter's name in a `GameValue`
_FAR = 1e20


ANOTHER_RUN = "Another run starts at line"  # the start of that notice
ENDS_EARLY = "ends early ("  # a part of the notice for a file that was cut off


class GameParameter(NamedTuple):
    """A parameter that a traced game declares."""

    value: float  # the latest; a bool for a switch
    low: float | None = None
    high: float | None = None
    is_whole: bool = False
    help: str = ""


class RunName(Struct, frozen=True):
    """What a trace's header says that it is a run of. `pathviz score` groups runs by it."""

    scenario: str = ""
    seed: int | None = None
    preset: str = ""
    params: dict[str, float] = {}

    @staticmethod
    def in_header(header: Mapping[str, Any]) -> "RunName":
        """Ignores a key of the wrong type, because an older trace may use it for something else."""
        given = {}
        for key in RunName.__struct_fields__:
            with suppress(KeyError, ValidationError):
                given[key] = getattr(convert({key: header[key]}, RunName), key)
        params = {name: value for name, value in given.pop("params", {}).items() if abs(value) <= _FAR}
        return RunName(**given, params=params)


class _TraceFacts(Struct):
    """The topic "trace" of a recording."""

    space: Space
    notices: tuple[str, ...]
    visited: Rect | None
    parameters: dict[str, tuple[float | bool, float | None, float | None, bool, str]]  # as `GameParameter`
    collision: str = ""
    agent_radius: Annotated[float, Meta(ge=0, le=_FAR)] = 0
    setting_names: dict[str, str] = {}
    run_name: RunName = RunName()


@dataclass(eq=False, kw_only=True)
class Trace(Archive):
    about: str = ""
    is_converted: bool = False  # it was read from a recording
    notices: tuple[str, ...] = ()
    visited: Rect | None = None  # the bounding box of all its units' positions
    parameters: dict[str, GameParameter] = field(default_factory=dict)  # it is replaced, and never changed
    run_name: RunName = field(default_factory=RunName)

    @staticmethod
    def empty(path: Path, timeline: Timeline, about: str = "") -> "Trace":
        header = header_for(timeline) | {"tick_rate": timeline.tick_rate, "about": about}
        return Trace(path, timeline, header, about=about)

    @staticmethod
    def blank(path: Path, about: str) -> "Trace":
        """Returns a trace with one empty frame, to show while waiting for a run."""
        timeline = Timeline("none yet")
        timeline.append(Frame(0, unknown_rows(0)))
        return Trace.empty(path, timeline, about)

    @property
    def name(self) -> str:
        return Path(self.path.name.removesuffix(".gz")).stem.removesuffix(".trace")

    @property
    def first_ground(self) -> Ground | None:
        return self.grounds[0] if self.grounds and self.first_mesh is None else None

    @property
    def first_mesh(self) -> Navmesh | None:
        """The navmesh that the run starts on, if it does not start on tiles."""
        if self.terrains and isinstance(terrain := self.terrains[0], TerrainWithPolygons):
            return terrain.mesh
        return self.meshes[0] if self.meshes and not (self.grounds and self.timeline.first.ground) else None

    @property
    def has_more_runs(self) -> bool:
        """True if the file goes on with a second header, after which nothing was read."""
        return any(notice.startswith(ANOTHER_RUN) for notice in self.notices)

    @property
    def is_whole(self) -> bool:
        return super().is_whole and not self.has_more_runs and not any(ENDS_EARLY in one for one in self.notices)

    @property
    def notice(self) -> str:
        return " ".join(filter(None, [super().notice, *self.notices]))

    def closing(self) -> list[Payload]:
        return [*super().closing(), as_json("trace", self.facts)]

    @property
    def facts(self) -> dict[str, Any]:
        timeline = self.timeline
        facts = _TraceFacts(timeline.space, self.notices, self.visited, {**self.parameters})
        facts.collision, facts.agent_radius = timeline.collision, timeline.agent_radius
        facts.setting_names, facts.run_name = {**timeline.setting_names}, self.run_name
        return dict(to_document(facts))

    def take_facts(self, document: dict[str, Any]) -> None:
        facts = convert(document, _TraceFacts)
        space = facts.space
        require([abs(value) <= _FAR for value in (*space.origin, space.floor, *(facts.visited or ()))], "a place")
        require(space.plane in ("xy", "xz") and 1 / _FAR <= space.tile_size <= _FAR, "the map's plane or tile size")
        require(0 <= space.rows <= limits.MESH_COORDINATE, "the number of rows")
        if space.unit == TILES and space.tile_size != 1:  # formats 1 and 2 name no unit
            space = replace(space, unit=WORLD_UNITS)
        self.timeline.collision, self.timeline.agent_radius = facts.collision, facts.agent_radius
        self.timeline.setting_names, self.run_name = facts.setting_names, facts.run_name
        self.timeline.space, self.notices, self.visited = space, facts.notices, facts.visited
        self.parameters = {name: GameParameter(*stored) for name, stored in facts.parameters.items()}
