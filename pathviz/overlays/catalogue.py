"""All overlays, in the order in which they are drawn."""

from collections.abc import Collection

from pathviz import overlays
from pathviz.draw.batches import Batch
from pathviz.draw.primitives import Draw, batches_of, tagged
from pathviz.overlays.algorithms import OF_ALGORITHM
from pathviz.overlays.costs import COSTS
from pathviz.overlays.ids import draw_chosen_ids
from pathviz.overlays.logged import has_steering
from pathviz.overlays.markers import MARKERS
from pathviz.overlays.overlay import Overlay
from pathviz.overlays.scene import Scene
from pathviz.overlays.search_caption import draw_caption
from pathviz.overlays.steering import STEERING
from pathviz.timeline.algorithms import Algorithm
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Terrain

_BOTTOM_TO_TOP: tuple[Overlay, ...] = (
    overlays.costs.COSTS,
    overlays.regions.REGIONS,
    overlays.clearance.CLEARANCE,
    overlays.chokepoints.HEAT,
    overlays.heuristic.HEURISTIC_ERROR,
    overlays.passages.PASSAGES,
    overlays.grid.GRID,
    overlays.corridors.CORRIDOR,
    overlays.navmesh.NAVMESH,
    overlays.search.SEARCH,
    *overlays.algorithms.OF_ALGORITHM.values(),
    overlays.corridors.FUNNEL,
    overlays.shortest_path.SHORTEST_PATH,
    overlays.paths.RAW_PATH,
    overlays.paths.SMOOTHED_PATH,
    overlays.paths.WAYPOINTS,
    overlays.paths.GOALS,
    overlays.lanes.LANES,
    overlays.trails.TRAILS,
    overlays.units.UNITS,
    overlays.obstructions.OBSTRUCTIONS,
    overlays.state.STATE,
    overlays.motion.MOTION,
    overlays.steering.STEERING,
    overlays.requests.REQUESTS,
    overlays.radius.RADIUS,
    overlays.ranges.RANGES,
    overlays.pace.PACE,
    overlays.stalls.WAITING,
    overlays.stalls.WATCHDOG,
    overlays.remote.RELEVANCE,
    overlays.remote.REMOTE,
    overlays.chokepoints.CHOKEPOINTS,
    overlays.waits.WAITS,
    overlays.waits.HEADINGS,
    overlays.drawings.DRAWINGS,
    overlays.findings.FINDINGS,
    overlays.markers.MARKERS,
    overlays.ids.IDS,
)
OVERLAYS = {overlay.name: overlay for overlay in _BOTTOM_TO_TOP}
DEFAULTS = frozenset(name for name, overlay in OVERLAYS.items() if overlay.is_default)
OF_SEARCHES = frozenset(("search", "heuristic", *(one.name for one in OF_ALGORITHM.values())))
OCCASIONAL = frozenset(one.name for one in (COSTS, MARKERS, STEERING, *OF_ALGORITHM.values()))  # few runs have these


def relevant_overlays(
    terrain: Terrain | None, algorithm: Algorithm | None, timeline: Timeline | None = None
) -> set[str]:
    """Returns the names in OCCASIONAL that have something to draw in this run."""
    names = {overlay.name for its_algorithm, overlay in OF_ALGORITHM.items() if its_algorithm is algorithm}
    if timeline is not None and any(remark.at is not None for remark in timeline.remarks):
        names.add(MARKERS.name)
    if timeline is not None and len(timeline) and has_steering(timeline.last, timeline.space):
        names.add(STEERING.name)
    return names if terrain is None or terrain.costs is None else {*names, COSTS.name}


def draw_overlays(scene: Scene, names: Collection[str]) -> list[Batch]:
    draw = Draw(scene.mesh)
    for name, overlay in OVERLAYS.items():
        if name in names and overlay.suits(scene.frame):
            with tagged(draw, overlay=name):
                overlay.draw(draw, scene)
    if any(batch.overlay in OF_SEARCHES for batch in batches_of(draw)):
        draw_caption(draw, scene)
    draw_chosen_ids(draw, scene)
    return batches_of(draw)
