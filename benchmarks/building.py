"""The ticks on which a building goes up or comes down, each beside the ten ordinary ticks before it.

    python dev.py bench building [--edits N]

The map is 1024×1024, with 1,000 units on patrol, 200 houses, and a wall from top to bottom whose one door is built up
and knocked through. One is a wagon, so a half-tile grid is kept up as well. Each edit
is timed from one frame to the next, by processor time, without the searches that units then ask for. The run is
made three times, and each tick counts at its quickest, since the machine's hiccups are longer than any of them.
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from time import thread_time

import numpy as np
import scenes
from tabling import heading, row

from pathviz.scenario.commands import Build, Command, Demolish, Spawn
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.unit_types import UnitType
from pathviz.search.grid import regions_of
from pathviz.sources.compiling import warm_up
from pathviz.sources.run import Run
from pathviz.world.ground import Domain, Ground, Rect, Terrain, Tile

ROUNDS = 3
SIDE, WALL, HOUSES = 1024, 582, 200
DOOR = Rect(WALL, 500, 1, 2)
WAGON = UnitType("wagon", 0.7, 1)


def walled_field() -> Scenario:
    field, random = scenes.open_field(1000, SIDE), np.random.default_rng(2)
    tiles = np.zeros((SIDE, SIDE), np.uint8)
    tiles[:, WALL] = Tile.ROCK
    tiles[500:502, WALL] = Tile.LAND
    houses = {
        f"house {i}": Rect(x, y, 3, 3) for i, (x, y) in enumerate(random.integers(0, SIDE - 3, (HOUSES, 2)).tolist())
    }
    wagon = Command(Spawn("wagon", WAGON, 1, area=Rect(2, 2, 6, 6)))
    return replace(field, ground=Ground(Terrain(tiles), houses), commands=(*field.commands, wagon))


def count_regions(run: Run) -> int:
    """Asking for each grid also has the pather keep it."""
    grids = [run.sim.pather.grid(run.sim.ground, Domain.LAND, radius) for radius in (0.4, WAGON.radius)]
    return int(regions_of(grids[0]).max())


def timed_tick(run: Run) -> float:
    started = thread_time()
    searches = run.advance().timings["serve_path_requests"]
    return (thread_time() - started) * 1000 - searches


def measure(edits: int) -> dict[str, list[list[float]]]:
    """For each edit, the cost of the ten ticks before it and of its own."""
    run, random, costs = (
        Run(walled_field(), forgets=True),
        np.random.default_rng(3),
        defaultdict[str, list[list[float]]](list),
    )
    run.advance_to(5)
    whole = count_regions(run)
    run.apply([Command(Build("door", DOOR))])
    if count_regions(run) != whole + 1:
        raise SystemExit("The door splits no region.")
    for _ in range(edits):
        x, y = random.integers(0, SIDE - 4, 2).tolist()
        for kind, action in (
            ("demolishing that joins two regions", Demolish("door")),
            ("building", Build("hut", Rect(x, y, 4, 4))),
            ("building that splits a region", Build("door", DOOR)),
            ("demolishing", Demolish("hut")),
        ):
            before = [timed_tick(run) for _ in range(10)]
            run.sim.submit(Command(action, run.sim.time))
            costs[kind].append([*before, timed_tick(run)])
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--edits", type=int, default=25, help="of each kind")
    arguments = parser.parse_args()
    warm_up()
    rounds = [measure(arguments.edits) for _ in range(ROUNDS)]
    heading("edit|ordinary tick, ms|with the edit, ms|ratio|worst ratio")
    for kind in rounds[0]:
        costs = np.min([one[kind] for one in rounds], axis=0)
        usual, edited = np.median(costs[:, :-1], axis=1), costs[:, -1]
        ratios = f"{np.median(edited / usual):.1f}×", f"{(edited / usual).max():.1f}×"
        row(kind, f"{np.median(usual):.2f}", f"{np.median(edited):.2f}", *ratios)


if __name__ == "__main__":
    main()
