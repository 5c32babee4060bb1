"""All overlays, in the order in which they are drawn."""

from collections.abc import Collection, Sequence

from pathviz.draw.batches import Batch
from pathviz.draw.primitives import Draw, batches_of
from pathviz.overlays.algorithms import OF_ALGORITHM
from pathviz.overlays.chokepoints import CHOKEPOINTS, HEAT
from pathviz.overlays.clearance import CLEARANCE
from pathviz.overlays.costs import COSTS
from pathviz.overlays.drawings import DRAWINGS
from pathviz.overlays.findings import FINDINGS
from pathviz.overlays.grid import GRID
from pathviz.overlays.heuristic import HEURISTIC_ERROR
from pathviz.overlays.lanes import LANES
from pathviz.overlays.markers import MARKERS
from pathviz.overlays.motion import MOTION
from pathviz.overlays.navmesh import NAVMESH
from pathviz.overlays.obstructions import OBSTRUCTIONS
from pathviz.overlays.overlay import Scene
from pathviz.overlays.pace import PACE
from pathviz.overlays.passages import PASSAGES
from pathviz.overlays.paths import GOALS, RAW_PATH, SMOOTHED_PATH, WAYPOINTS
from pathviz.overlays.radius import RADIUS
from pathviz.overlays.regions import REGIONS
from pathviz.overlays.remote import RELEVANCE, REMOTE
from pathviz.overlays.requests import REQUESTS
from pathviz.overlays.search import SEARCH
from pathviz.overlays.stalls import WAITING, WATCHDOG
from pathviz.overlays.state import STATE
from pathviz.overlays.trails import TRAILS
from pathviz.overlays.units import UNITS
from pathviz.overlays.waits import HEADINGS, WAITS
from pathviz.timeline.algorithms import Algorithm
from pathviz.timeline.remarks import Remark
from pathviz.world.ground import Terrain

_BOTTOM_TO_TOP = (
    COSTS,
    REGIONS,
    CLEARANCE,
    HEAT,
    HEURISTIC_ERROR,
    PASSAGES,
    GRID,
    NAVMESH,
    SEARCH,
    *OF_ALGORITHM.values(),
    RAW_PATH,
    SMOOTHED_PATH,
    WAYPOINTS,
    GOALS,
    LANES,
    TRAILS,
    UNITS,
    OBSTRUCTIONS,
    STATE,
    MOTION,
    REQUESTS,
    RADIUS,
    PACE,
    WAITING,
    WATCHDOG,
    RELEVANCE,
    REMOTE,
    CHOKEPOINTS,
    WAITS,
    HEADINGS,
    DRAWINGS,
    FINDINGS,
    MARKERS,
)
OVERLAYS = {overlay.name: overlay for overlay in _BOTTOM_TO_TOP}
DEFAULTS = frozenset(name for name, overlay in OVERLAYS.items() if overlay.is_default)
OCCASIONAL = frozenset(one.name for one in (COSTS, MARKERS, *OF_ALGORITHM.values()))  # most runs give them nothing


def called_for(terrain: Terrain | None, algorithm: Algorithm | None, remarks: Sequence[Remark] = ()) -> set[str]:
    """Those of the occasional ones that have something to draw."""
    names = {overlay.name for own, overlay in OF_ALGORITHM.items() if own is algorithm}
    names |= {MARKERS.name} if any(remark.at is not None for remark in remarks) else set()
    return names if terrain is None or terrain.costs is None else {*names, COSTS.name}


def draw_overlays(scene: Scene, names: Collection[str]) -> list[Batch]:
    draw = Draw()
    for name, overlay in OVERLAYS.items():
        if name in names:
            overlay.draw(draw, scene)
    return batches_of(draw)
