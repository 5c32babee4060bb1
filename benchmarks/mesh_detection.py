"""Finding faults on a navmesh, beside the same frames on tiles.

    python dev.py bench mesh_detection [--units N] [--seconds S]

Each run is of the reference engine. Its mesh has a square for each open tile, on a slight slope so that heights count.
It exits with 1 if the target is missed.
"""

import argparse
import sys
from collections import Counter
from dataclasses import replace
from time import process_time

import numpy as np
from recording import crossings
from scenes import clashes, open_field
from tabling import heading, row

from pathviz.analysis.findings.detector_runner import DetectorRunner
from pathviz.sources.compiling import warm_up
from pathviz.sources.run import Run
from pathviz.timeline.frames import Frame
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Domain, Ground
from pathviz.world.mesh.navmesh import Navmesh
from pathviz.world.mesh.polygons import Polygons

TARGET = 2.0  # times the cost on tiles
SLOPE = 0.01
REPEATS = 3


def mesh_of(ground: Ground) -> Navmesh:
    corners = np.argwhere(ground.open_to(Domain.LAND))[:, None, ::-1] + np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    return Navmesh((Polygons.of(np.dstack([corners, corners[..., 0] * SLOPE]), np.full(len(corners), 4)),))


def on_mesh(frame: Frame, mesh: Navmesh) -> Frame:
    units = frame.units.copy()
    units["z"], units["goal_z"] = units["x"] * SLOPE, units["goal_x"] * SLOPE
    return replace(frame, units=units, ground=None, mesh=mesh)


def detect(timeline: Timeline, frames: list[Frame]) -> tuple[float, Counter[str]]:
    started, runner = process_time(), DetectorRunner(timeline)
    for frame in frames:
        runner.observe(frame)
    kinds = Counter(finding.kind for finding in runner.finish())
    return process_time() - started, kinds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--units", type=int, default=1000)
    parser.add_argument("--seconds", type=float, default=60)
    arguments, ratios = parser.parse_args(), []
    warm_up()
    heading("scene|polygons|tiles, s|mesh, s|mesh over tiles|findings on tiles|on the mesh")
    for make in (open_field, crossings, clashes):
        run = Run(scenario := make(arguments.units))
        run.advance_to(arguments.seconds)
        frames, mesh = list(run.timeline), mesh_of(scenario.ground)
        both = frames, [on_mesh(frame, mesh) for frame in frames]
        tiles, meshed = (min((detect(run.timeline, one) for _ in range(REPEATS)), key=lambda r: r[0]) for one in both)
        ratios.append(meshed[0] / tiles[0])
        times = f"{tiles[0]:.2f}", f"{meshed[0]:.2f}", f"{ratios[-1]:.1f}×"
        row(scenario.name, f"{len(mesh.polygons):,}", *times, tiles[1].total(), meshed[1].total())
    return int(max(ratios) > TARGET)


if __name__ == "__main__":
    sys.exit(main())
