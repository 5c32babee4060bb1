"""The time to find one best route, as the delay account does for each order.

python dev.py bench routes
"""

import sys
from time import process_time

import numpy as np
from recording import BAND, WIDTH, crossings
from tabling import heading, row

from pathviz.analysis.ground.best_routes import RouteFinder
from pathviz.analysis.ground.surface import Destination
from pathviz.analysis.ground.tile_surface import TileSurface
from pathviz.records import Floats
from pathviz.world.ground import Domain, Ground, Terrain, Tile

SIDE, ROCKS, RADIUS = 1024, 4000, 0.3


def time_routes(title: str, terrain: Terrain, starts: Floats, goals: Floats) -> None:
    surface, finder = TileSurface(Ground(terrain)), RouteFinder()
    points = np.column_stack([starts, np.zeros(len(starts))])
    destinations = [Destination(x, y, 0, RADIUS, Domain.LAND) for x, y in np.broadcast_to(goals, starts.shape).tolist()]
    for point, to in zip(points[:10], destinations, strict=False):  # loads the kernels
        RouteFinder().route(surface, point, to)
    started = process_time()
    for point, to in zip(points, destinations, strict=True):
        finder.route(surface, point, to)
    row(title, f"{len(points):,}", f"{(process_time() - started) / len(points) * 1000:.3f}")


def main() -> int:
    random, walled = np.random.default_rng(1), crossings(1000).ground.terrain
    heading("routes|how many|ms each")
    middles = random.integers(0, len(walled.tiles) // BAND, 7000) * BAND + BAND // 2
    homes = np.column_stack([np.full(len(middles), 8), middles]) + random.uniform(-4, 4, (len(middles), 2))
    aways = np.column_stack([np.full(len(middles), WIDTH - 8), middles + 3]) + random.uniform(-3, 3, homes.shape)
    time_routes("in plain sight", walled, homes, homes + np.array([30, 0]))
    time_routes("114 tiles, through a gap in a wall", walled, homes, aways)
    costs = np.full_like(walled.tiles, 2)
    costs[:, 30:40], costs[::BAND] = 5, 1
    time_routes("the same with roads and a swamp", Terrain(walled.tiles, costs=costs), homes[:200], aways[:200])
    tiles, places = np.zeros((SIDE, SIDE), np.uint8), random.uniform(20, SIDE - 20, (10_000, 2))
    for x, y, width, height in random.integers((0, 0, 1, 1), (SIDE, SIDE, 9, 9), (ROCKS, 4)).tolist():
        tiles[y : y + height, x : x + width] = Tile.ROCK
    rocky, nearby = Terrain(tiles), places + random.uniform(-20, 20, places.shape)
    time_routes(f"{SIDE}×{SIDE} with {ROCKS:,} rocks: about 15 tiles", rocky, places, nearby)
    time_routes("about 500 tiles", rocky, places[:200], places[200:400])
    time_routes("1,000 tiles, an army to one goal", rocky, random.uniform(100, 140, (1000, 2)), np.array([900, 800]))
    parted = tiles.copy()
    parted[:, SIDE // 2] = Tile.WATER
    west = places[:1000] * (0.45, 1)
    time_routes("no route", Terrain(parted), west[:500], SIDE - west[500:])
    return 0


if __name__ == "__main__":
    sys.exit(main())
