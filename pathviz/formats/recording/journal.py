"""The journal of a chunk: a JSON document that lists what is new in the chunk, such as units and buildings."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct, convert
from msgspec.structs import asdict

from pathviz import limits
from pathviz.formats.recording.bundles import require
from pathviz.formats.recording.documents import Document, to_document
from pathviz.timeline.timeline import UnitInfo
from pathviz.world.buildings import Buildings, Teams, changed_buildings
from pathviz.world.ground import Ground, Rect, Terrain
from pathviz.world.outlines.corners import fault_of
from pathviz.world.outlines.outline import BuildingOutline

FrameTime = Annotated[float, Meta(ge=-1e20, le=1e20)]
_Count = Annotated[int, Meta(ge=0, le=10**7)]
_FARTHEST = 2 * limits.MESH_COORDINATE  # a building on a navmesh may be much further out than any map reaches
_Coordinate = (
    Annotated[int, Meta(ge=-int(_FARTHEST), le=int(_FARTHEST))] | Annotated[float, Meta(ge=-_FARTHEST, le=_FARTHEST)]
)
_Size = Annotated[int, Meta(ge=0, le=int(_FARTHEST))] | Annotated[float, Meta(ge=0, le=_FARTHEST)]
_StoredBuilding = tuple[_Coordinate, _Coordinate, _Size, _Size]


class UnitBatch(Struct, omit_defaults=True):
    """Consecutive units that differ only in their names. The other fields are those of `UnitInfo`."""

    group: str
    type: str
    player: str
    team: str
    radius: float
    speed: float | None
    domain: str
    origin: str
    names: list[str]
    extras: dict[str, Any] = {}
    is_radius_assumed: bool = False


class _StoredOutline(Struct, omit_defaults=True):
    corners: list[tuple[_Coordinate, _Coordinate]]
    floor: _Coordinate | None = None


class BuildingChanges(Struct, omit_defaults=True):
    """A set of buildings, stored as its changes from the set before it."""

    built: dict[str, _StoredBuilding] = {}
    gates: dict[str, list[str]] = {}  # the teams that may pass, for the gates among those built
    demolished: list[str] = []
    outlines: dict[str, _StoredOutline] = {}  # for those built that are not upright rectangles


class _WholeGround(Struct, omit_defaults=True):
    terrain: int
    buildings: Mapping[str, _StoredBuilding]
    gates: dict[str, list[str]]
    outlines: dict[str, _StoredOutline] = {}


class ChunkJournal(Struct, omit_defaults=True):
    """The keys of a journal, which docs/recording-format.md explains."""

    start: FrameTime
    end: FrameTime
    first: int
    frames: _Count
    searches: _Count
    paths: _Count
    units: list[UnitBatch] = []
    texts: list[str] = []
    kinds: list[str] = []
    grounds: list[Document] = []
    buildings: list[BuildingChanges] = []
    interventions: list[Document] = []
    inputs: list[Document] = []
    drawings_end: float | None = None


def write_units(units: Iterable[UnitInfo]) -> list[UnitBatch]:
    batches = groupby(units, lambda unit: {key: value for key, value in vars(unit).items() if key != "name"})
    return [UnitBatch(**shared, names=[unit.name for unit in batch]) for shared, batch in batches]


def read_units(batch: UnitBatch) -> list[UnitInfo]:
    shared = asdict(batch)
    return [UnitInfo(name, **shared) for name in shared.pop("names")]


def write_ground(ground: Ground, terrain: int, previous: Ground | None = None) -> Document:
    """Returns the ground as its changes from the `previous` one, or else whole. `terrain` is its terrain's number."""
    if previous is None:
        gates = {name: sorted(teams) for name, teams in ground.gates.items()}
        return dict(to_document(_WholeGround(terrain, ground.buildings, gates, _outlines_among(ground.buildings))))
    changes = write_changes(previous.buildings, ground.buildings, previous.gates, ground.gates)
    return {"terrain": terrain, **to_document(changes)}


def read_ground(document: Document, terrains: Sequence[Terrain], earlier: Sequence[Ground] = ()) -> Ground:
    require(0 <= document["terrain"] < len(terrains), "a ground's terrain")
    terrain = terrains[document["terrain"]]
    if "buildings" in document:
        whole = convert(document, _WholeGround)
        gates = {name: frozenset(teams) for name, teams in whole.gates.items()}
        return Ground(terrain, _read_buildings(whole.buildings, whole.outlines), gates)
    buildings = read_changes(convert(document, BuildingChanges), earlier[-1].buildings, earlier[-1].gates)
    return Ground(terrain, buildings, buildings.gates)


def write_changes(
    before: Mapping[str, Rect],
    after: Mapping[str, Rect],
    gates_before: Mapping[str, Teams],
    gates_after: Mapping[str, Teams],
) -> BuildingChanges:
    names = changed_buildings(before, after, gates_before, gates_after)
    built = {name: after[name] for name in names if name in after}
    return BuildingChanges(
        built={**built},
        gates={name: sorted(gates_after[name]) for name in names if name in gates_after},
        demolished=[name for name in names if name not in after],
        outlines=_outlines_among(built),
    )


def read_changes(changes: BuildingChanges, before: Mapping[str, Rect], gates_before: Mapping[str, Teams]) -> Buildings:
    buildings = Buildings.of(before, gates_before)
    for name in changes.demolished:
        buildings = buildings.changed(name, None)
    for name, rect in _read_buildings(changes.built, changes.outlines).items():
        buildings = buildings.changed(name, rect, frozenset(changes.gates.get(name, ())))
    return buildings


def _outlines_among(buildings: Mapping[str, Rect]) -> dict[str, _StoredOutline]:
    return {
        name: _StoredOutline(one.corners.tolist(), one.floor)
        for name, one in buildings.items()
        if isinstance(one, BuildingOutline)
    }


def _read_buildings(rects: Mapping[str, _StoredBuilding], outlines: Mapping[str, _StoredOutline]) -> dict[str, Rect]:
    buildings = {name: Rect(*rect) for name, rect in rects.items()}
    for name, outline in outlines.items():
        corners = np.array(outline.corners, np.float64)
        require(name in buildings and not fault_of(corners), "a building's outline")
        buildings[name] = BuildingOutline(corners, outline.floor)
    return buildings
