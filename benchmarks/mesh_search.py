"""Our exact search on a navmesh against Detour's approximate one, on the same mesh and queries in the same run.

    python dev.py bench mesh_search MESH [--queries N]

The queries are those of MESH.scen if there is one, and else between random polygons that are connected. Detour gets
the mesh's cells as one tile. It needs g++ and Debian's librecast-dev. Times are the CPU's, on one thread, and the best
of rounds in which the two take turns. Loading the mesh and locating the points is timed for neither. It exits with 1 if
a path of Detour's is shorter than ours, or the target is missed.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from time import process_time

import numpy as np

from pathviz.formats.files import read_file
from pathviz.formats.meshes.mesh_file import MeshFile
from pathviz.records import NONE, Floats, Table
from pathviz.search.mesh.layout import are_connected
from pathviz.search.mesh.shortest import shortest_lengths, shortest_path
from pathviz.world.mesh.navmesh import Navmesh, points_of
from pathviz.world.mesh.queries import MeshPlace

TARGET, ROUNDS = 5, 5
MOST_SIDES, MOST_VERTICES = 6, 65_000  # of a polygon and of a tile in Detour
SAME = 1e-4  # of a length, as Detour works in 32 bits

DETOUR = r"""
#include <DetourNavMesh.h>
#include <DetourNavMeshBuilder.h>
#include <DetourNavMeshQuery.h>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <iostream>
#include <vector>
struct Query { int from, to; float start[3], goal[3]; };
const int SIDES = 6, LONGEST = 8192;

// The builder takes vertices on a grid of 16 bits, so the true ones are written into the tile afterwards.
void load(dtNavMesh &mesh) {
    int vertices, polygons;
    std::cin >> vertices >> polygons;
    std::vector<float> points(3 * vertices);
    std::vector<unsigned short> grid(3 * vertices), table(2 * SIDES * polygons), flags(polygons, 1);
    std::vector<unsigned char> areas(polygons);
    for (float &value : points) std::cin >> value;
    for (unsigned short &value : table) std::cin >> value;
    dtNavMeshCreateParams tile = {};
    tile.verts = grid.data(), tile.vertCount = vertices, tile.polys = table.data(), tile.polyCount = polygons;
    tile.polyFlags = flags.data(), tile.polyAreas = areas.data(), tile.nvp = SIDES;
    tile.cs = tile.ch = tile.bmax[0] = tile.bmax[1] = tile.bmax[2] = 1;
    unsigned char *data;
    int size;
    if (!dtCreateNavMeshData(&tile, &data, &size) || dtStatusFailed(mesh.init(data, size, DT_TILE_FREE_DATA))) exit(1);
    std::copy(points.begin(), points.end(), mesh.getTileAt(0, 0, 0)->verts);
}

int main() {
    dtNavMesh mesh;
    load(mesh);
    size_t count;
    std::cin >> count;
    std::vector<Query> queries(count);
    for (Query &query : queries) {
        std::cin >> query.from >> query.to;
        for (float &value : query.start) std::cin >> value;
        for (float &value : query.goal) std::cin >> value;
    }
    dtNavMeshQuery search;
    dtQueryFilter filter;
    search.init(&mesh, 65535);
    dtPolyRef first = mesh.getPolyRefBase(mesh.getTileAt(0, 0, 0)), corridor[LONGEST];
    static float corners[3 * LONGEST];
    std::vector<double> lengths;
    clock_t started = clock();
    for (Query &query : queries) {
        int polygons, turns;
        dtPolyRef from = first | query.from, to = first | query.to;
        dtStatus status = search.findPath(from, to, query.start, query.goal, &filter, corridor, &polygons, LONGEST);
        search.findStraightPath(query.start, query.goal, corridor, polygons, corners, 0, 0, &turns, LONGEST);
        double length = status == DT_SUCCESS ? 0 : NAN;
        for (float *at = corners; at < corners + 3 * (turns - 1); at += 3)
            length += hypot(at[3] - at[0], at[5] - at[2]);
        lengths.push_back(length);
    }
    printf("%.9g\n", double(clock() - started) / CLOCKS_PER_SEC);
    for (double length : lengths) printf("%.9g\n", length);
}
"""


def ends_for(mesh: Navmesh, scen: Path, count: int) -> tuple[Table[MeshPlace], Table[MeshPlace]]:
    if scen.exists():
        points = np.loadtxt(scen, skiprows=1, usecols=(-5, -4, -3, -2), ndmin=2)
        starts, goals = mesh.locate(points[:, :2]), mesh.locate(points[:, 2:])
    else:
        random, centres = np.random.default_rng(0), mesh.cells.centres
        starts, goals = (mesh.locate(random.choice(centres, 10 * count)) for _ in range(2))
    chosen = np.flatnonzero(are_connected(mesh, starts["cell"], goals["cell"]))
    chosen = chosen[np.linspace(0, len(chosen) - 1, min(count, len(chosen))).astype(int)]
    return starts[chosen], goals[chosen]


def detours_input(mesh: Navmesh, starts: Table[MeshPlace], goals: Table[MeshPlace]) -> str:
    """Returns the mesh and the queries as numbers. Detour has y up, and its polygons turn the other way."""
    edges, cells = mesh.cells.edges, mesh.cells.cells
    if cells["sides"].max() > MOST_SIDES or max(edges["vertex"].max(), 2 * len(cells)) > MOST_VERTICES:
        sys.exit(f"A tile of Detour's takes cells of up to {MOST_SIDES} sides, and up to {MOST_VERTICES:,} vertices.")
    vertices = np.zeros((edges["vertex"].max() + 1, 3))
    vertices[edges["vertex"]] = mesh.cells.corners[:, [0, 2, 1]]
    table = np.full((len(cells), 2, MOST_SIDES), 0xFFFF)
    places = (cells["first"] + cells["sides"] - 1)[edges["cell"]] - np.arange(len(edges))
    table[edges["cell"], 0, places] = edges["vertex"][edges["following"]]
    table[edges["cell"], 1, places] = np.where(edges["twin"] == NONE, 0xFFFF, edges["cell"][edges["twin"]])
    numbers: list[float] = [len(vertices), len(cells), *vertices.ravel().tolist(), *table.ravel().tolist(), len(starts)]
    points = np.hstack([points_of(ends)[:, [0, 2, 1]] for ends in (starts, goals)]).tolist()
    for start, goal, row in zip(starts["cell"].tolist(), goals["cell"].tolist(), points, strict=True):
        numbers += [start, goal, *row]
    return " ".join(map(str, numbers))


def race(mesh: Navmesh, starts: Table[MeshPlace], goals: Table[MeshPlace]) -> tuple[Floats, Floats]:
    """Returns the least seconds of Detour, of our search and of our search with paths made; and Detour's lengths."""
    text, rounds = detours_input(mesh, starts, goals), []
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "detour")
        command = ["g++", "-O2", "-I/usr/include/recastnavigation", "-xc++", "-", "-o", str(program), "-lDetour"]
        subprocess.run(command, input=DETOUR, text=True, check=True)
        for _ in range(ROUNDS):
            printed = subprocess.run([program], input=text, text=True, check=True, capture_output=True).stdout
            seconds, *lengths = map(float, printed.split())
            started = process_time()
            shortest_lengths(mesh, starts, goals)
            between = process_time()
            for start, goal in zip(starts, goals, strict=True):
                shortest_path(mesh, start, goal)
            rounds.append((seconds, between - started, process_time() - between))
    return np.min(rounds, axis=0), np.array(lengths)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mesh", type=Path)
    parser.add_argument("--queries", type=int, default=2000, help="at most this many, spread evenly through the file")
    arguments = parser.parse_args()
    if not isinstance(opened := read_file(arguments.mesh), MeshFile) or len(opened.mesh.polygons.links):
        parser.error(f"{arguments.mesh} must be a navmesh with no links")
    mesh = opened.mesh
    starts, goals = ends_for(mesh, Path(f"{arguments.mesh}.scen"), arguments.queries)
    exact = shortest_lengths(mesh, starts, goals)
    seconds, lengths = race(mesh, starts, goals)
    print(f"\n{arguments.mesh.name}: {len(mesh.cells.cells):,} cells, {len(starts):,} queries\n")
    print("| search | µs a query | over Detour |\n| --- | --- | --- |")
    names = "Detour's findPath and findStraightPath", "exact, many at once", "exact, each from Python, with its heights"
    for name, one in zip(names, seconds, strict=True):
        print(f"| {name} | {one / len(starts) * 1e6:.0f} | {one / seconds[0]:.1f}× |")
    excess = lengths[exact.lengths > 0] / exact.lengths[exact.lengths > 0] - 1
    print(f"\nThe exact search expands {exact.expansions.mean():,.0f} nodes a query.")
    print(
        f"{np.mean(excess > SAME):.0%} of Detour's paths are longer than the shortest. On average its paths are "
        f"{excess.mean():.1%} longer; one in twenty is over {np.quantile(excess, 0.95):.1%} longer, and the worst is "
        f"{excess.max():.0%} longer."
    )
    if not (is_sound := bool((excess > -SAME).all())):
        print("A PATH OF DETOUR'S IS MISSING, OR SHORTER THAN OURS")
    if not (is_quick := seconds[1] <= TARGET * seconds[0]):
        print(f"MISSED the target of {TARGET}×")
    return 0 if is_sound and is_quick else 1


if __name__ == "__main__":
    sys.exit(main())
