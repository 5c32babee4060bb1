"""Compiles every kernel before it is needed.

Compiling holds the GIL for half a minute, which would freeze a window. So child processes do it, into the cache, and
this one only loads the result. Run as a module, this file is such a child.

Most runs use only A*. So the other searches are left until their first use, or in a window, until it has started.
Those of navmeshes come last in a window, unless it shows one.
"""

import inspect
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from filelock import FileLock, Timeout
from numba.core import event

from pathviz import jit, kernel_cache
from pathviz.analysis.chokepoints.crossings import LineSet
from pathviz.analysis.chokepoints.finder import drawn_line, find_chokepoints
from pathviz.analysis.chokepoints.zones import zones_of
from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.findings.detector_runner import DetectorRunner
from pathviz.analysis.ground.best_routes import RouteFinder
from pathviz.analysis.ground.distance_fields import DistanceFields
from pathviz.analysis.ground.mesh_surface import MeshSurface
from pathviz.analysis.ground.surface import Destination, Surface
from pathviz.analysis.ground.tile_surface import TileSurface
from pathviz.analysis.mesh_faults.finder import find_mesh_faults
from pathviz.analysis.score.density import DensityMeter
from pathviz.analysis.score.motion import MotionMeter
from pathviz.analysis.searches.audit import audit_query
from pathviz.draw.floor_paths import along_floor
from pathviz.formats.rules import Rules
from pathviz.resources import PACKAGE
from pathviz.scenario import commands
from pathviz.scenario.commands import Command
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.unit_types import BUILT_IN, UnitType
from pathviz.search.grids import label_regions
from pathviz.search.mesh.field import MeshField
from pathviz.search.mesh.shortest import MeshSearch
from pathviz.search.pather import Pather
from pathviz.search.way_round import has_way_round
from pathviz.sim.simulation import Simulation
from pathviz.sim.step import MOVEMENT
from pathviz.sources.run import Run
from pathviz.timeline.algorithms import Algorithm
from pathviz.timeline.frames import Frame, unknown_rows
from pathviz.timeline.paths import Query, SearchOptions
from pathviz.timeline.timeline import Timeline, UnitInfo
from pathviz.world.ground import Domain, Ground, Rect, Terrain, Tile
from pathviz.world.mesh.navmesh import Navmesh
from pathviz.world.mesh.polygons import Polygons
from pathviz.world.outlines.outline import rotated

COMPILED_LATER = (Algorithm.WEIGHTED, Algorithm.JPS, Algorithm.THETA, Algorithm.FLOW)
_DONE, _SEARCHES_DONE = "compiled", "searches compiled"  # files in the cache
MESH_DRAWING, MESH_ANALYSIS = "mesh-drawing", "mesh-analysis"
_LATER_MODULES = [f"pathviz.search.{name}" for name in ("weighted", "heap", "jps", "jump_board", "theta", "flow")]
_LATER_MODULES += [f"pathviz.analysis.chokepoints.{name}" for name in ("discs", "judging")]
_LATER_MODULES += [f"pathviz.analysis.ground.routing.{name}" for name in ("cost_search", "tightening")]


def is_compiled() -> bool:
    return jit.is_interpreted() or _marker_file(_DONE).exists()


def compiling_notice() -> str:
    if kernel_cache.folder().parent.parent == Path(tempfile.gettempdir()) and not os.environ.get(kernel_cache.VARIABLE):
        return f"Compiling the engine, as on every start, since its cache is not writable. See {kernel_cache.VARIABLE}."
    return "Compiling the engine. This happens only once."


def warm_up(report: Callable[[float], None] = lambda share: None, stop: threading.Event | None = None) -> None:
    """Compiles or loads the engine's kernels, and reports the share that is done."""
    stop = stop or threading.Event()
    parts = ("all", "stages") if (os.cpu_count() or 1) > 1 else ("all",)
    _compile_once(_DONE, parts, _use_every_kernel, report, stop)


def warm_up_searches(stop: threading.Event) -> None:
    _compile_once(_SEARCHES_DONE, ("searches",), _use_other_searches, lambda share: None, stop)


def warm_up_meshes(part: str, stop: threading.Event) -> None:
    """Compiles or loads the kernels of `MESH_DRAWING` or of `MESH_ANALYSIS`. Neither needs the engine's."""
    _compile_once(part, (part,), _PARTS[part], lambda share: None, stop)


def _marker_file(name: str) -> Path:
    """Returns the file that says that some kernels are compiled. Its name changes with any kernel's source."""
    packages = sorted({Path(inspect.getfile(getattr(one, "py_func", one))).parent for one in _OWN_KERNELS})
    version = xxhash.xxh3_64_hexdigest(" ".join(map(kernel_cache.subfolder, packages)).encode())
    return kernel_cache.folder() / f"{name} {version}"


def _compile_once(
    marker: str,
    parts: tuple[str, ...],
    load: Callable[[], None],
    report: Callable[[float], None],
    stop: threading.Event,
) -> None:
    """Loads kernels, compiling them first unless the marker file exists. A second process waits for the first."""
    done = _marker_file(marker)
    lock = FileLock(done.with_suffix(".lock"))
    while not (jit.is_interpreted() or done.exists() or stop.is_set()):
        with suppress(Timeout), lock.acquire(timeout=0.2):
            if not done.exists():
                _compile_in_children(parts, report, stop)
            if not stop.is_set():
                load()
                with suppress(OSError):
                    done.touch()
                kernel_cache.remove_old_folders()
            return
    if not stop.is_set():
        load()


def _compile_in_children(parts: tuple[str, ...], report: Callable[[float], None], stop: threading.Event) -> None:
    """Compiles in child processes. If one fails, only time is lost: the rest compiles here on first use."""
    search_path = os.pathsep.join(filter(None, [str(PACKAGE.parent), os.environ.get("PYTHONPATH")]))
    environment = os.environ | {kernel_cache.VARIABLE: str(kernel_cache.folder().parent), "PYTHONPATH": search_path}
    compiled: set[bytes] = set()
    expected = sum(
        function.__module__ not in _LATER_MODULES and ".mesh" not in function.__module__ for function in jit.functions
    )

    children: list[subprocess.Popen[bytes]] = []

    def run_child(part: str) -> None:
        command = [sys.executable, "-P", "-m", __name__, part]
        with (
            suppress(OSError),
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment) as child,
        ):
            children.append(child)
            for name in child.stdout or ():
                compiled.add(name)
                report(min(len(compiled) / expected, 0.99))

    with ThreadPoolExecutor() as pool:
        running = [pool.submit(run_child, part) for part in parts]
        while wait(running, 0.1).not_done:
            for child in children if stop.is_set() else ():
                child.terminate()
        for one in running:
            one.result()


def _sample_scenario() -> Scenario:
    """Returns a tiny scenario that needs every kernel: a walker, a guard, a building, a tuned type and a wide unit."""
    soldier = BUILT_IN["swordsman"]
    actions: list[tuple[commands.Action, float]] = [
        (commands.Spawn("guard", soldier, 1, at=((2.5, 1.5),), team=2), 0),
        (commands.Spawn("walker", soldier, 1, area=Rect(1.5, 1.5)), 0),
        (commands.GiveOrder("walker", commands.Move((6.5, 1.5))), 0),
        (commands.Spawn("giant", UnitType("giant", 1.5, 1), 1, at=((10.5, 1.5),)), 0),
        (commands.GiveOrder("giant", commands.Move((8, 0))), 0),
        (commands.SetUnitType(soldier), 1),
        (commands.Build("gate", Rect(4, 1, 1, 1)), 0.1),
        (commands.Demolish("gate"), 1.2),
    ]
    ground = Ground(Terrain(np.zeros((3, 12), np.uint8)))
    return Scenario("rehearsal", ground, commands=tuple(Command(*action) for action in actions), duration=1.5)


def _crowd_scenario() -> Scenario:
    """Returns one for the kernels of crowds: a queue at a gap, a pair that is sent twice, and a unit on a site."""
    soldier, tiles = BUILT_IN["swordsman"], np.zeros((7, 12), np.uint8)
    tiles[1:, 6] = Tile.ROCK
    script = (
        Command(commands.Spawn("queue", soldier, 12, area=Rect(0, 0, 4, 4))),
        Command(commands.GiveOrder("queue", commands.Move((11, 0.5)))),
        Command(commands.Spawn("pair", soldier, 2, at=((8.5, 5), (8.5, 6)))),
        *(Command(commands.GiveOrder("pair", commands.Move((9, 5.5))), time) for time in (0, 1.5)),
        Command(commands.Spawn("idler", soldier, 1, at=((2.5, 5.5),))),
        Command(commands.Build("hut", Rect(2, 5, 1, 1)), when_clear=True),
    )
    return Scenario("crowds", Ground(Terrain(tiles)), commands=script, duration=2, params={"avoid_congestion": 0.1})


def _use_every_kernel() -> None:
    for run in map(Run, (_sample_scenario(), _crowd_scenario())):
        while not run.is_over:
            run.advance()
    _use_analysis()


def _use_analysis() -> None:
    ground, timeline = _sample_scenario().ground, Timeline("")
    label_regions(ground.open_to(Domain.LAND))
    has_way_round(np.zeros((0, 4)), (0, 0), (1, 1), 2)
    units = unknown_rows(1)
    units["id"], units["x"], units["y"], units["radius"], units["goal_x"], units["goal_y"] = 0, 0.5, 0.5, 0.3, 2, 1
    timeline.roster.append(UnitInfo("walker", radius=0.3))
    runner, motion, density = DetectorRunner(timeline), MotionMeter(Bodies(timeline)), DensityMeter(Bodies(timeline))
    for time, one in enumerate((ground, ground.with_building("rock", Rect(4, 1, 1, 1)))):
        timeline.append(Frame(time, units, one))
        for observer in (runner, motion, density):
            observer.observe(timeline.last)
    audit_query(Pather(), Query(ground, (0.5, 0.5), Rect(2, 1), 0.3))
    _use_best_route(TileSurface(ground))


def _use_best_route(surface: Surface) -> None:
    RouteFinder().route(surface, np.array([0.5, 0.5, 0]), Destination(7, 1, 0, 0.3, Domain.LAND))


def _use_other_searches() -> None:
    ground = _sample_scenario().ground
    for algorithm in COMPILED_LATER:
        Pather().route(Query(ground, (0.5, 0.5), Rect(2, 1), 0.3, options=SearchOptions(algorithm=algorithm)))
    find_chokepoints(ground.with_building("rock", Rect(4, 1, 1, 1)))
    shaped = TileSurface(ground.with_building("mill", rotated(Rect(4, 1, 1, 1), 1)))
    DistanceFields().field(shaped, Destination(0.5, 0.5, 0, 0.3, Domain.LAND)).distances(np.ones((1, 2)))
    find_chokepoints(shaped.ground)
    _use_best_route(TileSurface(Ground(Terrain(ground.terrain.tiles, costs=2 - np.eye(3, 12, dtype=np.uint8)))))


def _sample_mesh() -> Navmesh:
    """Returns a floor and a ramp, joined by a seam and by a link."""
    corners = [(0, 0, 0), (4, 0, 0), (4, 4, 0), (0, 4, 0), (4, 0, 0), (8, 0, 2), (8, 2, 2), (4, 2, 0)]
    return Navmesh((Polygons.of(corners, [4, 4], links=[(1, 1, 0, 7, 1, 1.5, True)]),))


def _use_mesh_drawing() -> None:
    mesh = _sample_mesh()
    mesh.cells_that_reach(mesh.islands + mesh.floors)
    along_floor(mesh, np.array([(1.0, 1.0), (7.0, 1.0)]))


def _use_mesh_analysis() -> None:
    mesh, timeline, units = _sample_mesh(), Timeline(""), unknown_rows(1)
    places = mesh.locate([(1, 3), (7, 1)])
    mesh.walk(places, np.zeros((2, 2)))
    MeshField(mesh, places[:1]).routes_from(places)
    search = MeshSearch(mesh, *places)
    search.advance()
    search.path()
    search.nodes()
    _use_best_route(MeshSurface(mesh, {}))
    units["id"], units["x"], units["y"], units["radius"] = 0, 1, 1, 0.3
    timeline.roster.append(UnitInfo("walker", radius=0.3))
    timeline.append(Frame(0, units, mesh=mesh))
    DetectorRunner(timeline).observe(timeline.last)
    find_mesh_faults(timeline, 0, Rules(), radius=1.5)
    find_chokepoints(mesh)
    ground = _sample_scenario().ground
    zones_of(LineSet([drawn_line("", (2, 0), (2, 3), None)], [0], ground, 0.3), ground, 0.3)


def _compile_stages() -> None:
    """Compiles a tick's stages in reverse, so that this child and the one that runs the sample meet in the middle."""
    world = Simulation(_sample_scenario()).world
    for stage in reversed(MOVEMENT):
        stage(world)
    _use_best_route(TileSurface(_sample_scenario().ground))


class _CompileReporter(event.Listener):  # type: ignore[misc]
    def on_start(self, compiling: Any) -> None:
        pass

    def on_end(self, compiling: Any) -> None:
        function = compiling.data["dispatcher"].py_func
        if function.__module__.startswith("pathviz"):
            print(function.__module__, function.__qualname__, flush=True)


_PARTS = {
    "all": _use_every_kernel,
    "stages": _compile_stages,
    "searches": _use_other_searches,
    MESH_DRAWING: _use_mesh_drawing,
    MESH_ANALYSIS: _use_mesh_analysis,
}
_OWN_KERNELS = tuple(jit.functions)  # those that this file's imports declare

if __name__ == "__main__":
    with event.install_listener("numba:compile", _CompileReporter()):
        _PARTS[sys.argv[1]]()
