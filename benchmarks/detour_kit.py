"""What the Detour kit costs a game in each tick, beside the update of the crowd that it watches.

    python dev.py bench detour_kit [--ticks N]

The agents cross a field of pillars from both sides at 60 ticks a second, and the kit writes to a file. Times are
processor time, and the least of five runs. The first tick, which logs the whole mesh, is given by itself.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

from pathviz import resources

LOGGERS = resources.shipped("loggers")
LEVELS = Path(__file__).parents[1] / "tests" / "detour" / "program"
SIZES = ((30, 120), (300, 120), (30, 400))  # agents, and the side of the field in metres

GAME = r"""
#define PATHVIZ_IMPLEMENTATION
#include "game.h"
double now() {
    timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}
int main(int, char** words) {
    const int agents = atoi(words[1]), ticks = atoi(words[3]);
    const float half = atof(words[2]) / 2;
    Game game(to_file("/dev/null"));
    game.level.tile_cells = 64;
    game.level.floor({-half, -half, half, half});
    for (float x = 4 - half; x < half; x += 8)
        for (float z = 4 - half; z < half; z += 8) game.level.wall({x, z, x + 1, z + 1});
    game.level.bake();
    int polygons = 0;
    for (const dtMeshTile* tile : game.level.tiles()) polygons += tile->header->polyCount;
    for (int run = 0; run < 5; run++) {
        require(game.crowd.init(agents, RADIUS, &game.level.mesh), "make a crowd");
        for (int i = 0; i < agents; i++) {
            const float side = i % 2 ? 1 : -1, x = side * (8 + i / 60 * 8), z = i / 2 % 30 * 1.5f - 22;
            game.send({x, 0, z}, {-side * 48, 0, z});
        }
        pathviz::CrowdWatcher watcher(to_file("out.jsonl"));
        double first = now(), crowd = 0;
        watcher.before_update(game.crowd);
        const double started = now();
        for (int tick = 0; tick < ticks; tick++) {
            watcher.before_update(game.crowd);
            crowd -= now();
            game.crowd.update(1 / 60.0f, nullptr);
            crowd += now();
            watcher.after_update(game.crowd, 1 / 60.0f);
        }
        printf("%d %g %g %g\n", polygons, crowd / ticks, (now() - started - crowd) / ticks, started - first);
    }
}
"""


def run(folder: Path, *command: str | Path) -> str:
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--ticks", type=int, default=600)
    ticks = parser.parse_args().ticks
    print("| agents | polygons | `dtCrowd::update` | the kit | its first tick | bytes a tick |")
    print("| --- | --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as name:
        (source := Path(name, "bench.cpp")).write_text(GAME)
        folder, includes = source.parent, ("/usr/include/recastnavigation", LOGGERS, LOGGERS / "detour", LEVELS)
        libraries = ("-pthread", "-lRecast", "-lDetour", "-lDetourCrowd")
        run(folder, "g++", "-O2", *(f"-I{one}" for one in includes), source, "-o", "bench", *libraries)
        for agents, side in SIZES:
            lines = run(folder, "./bench", str(agents), str(side), str(ticks)).splitlines()
            polygons, crowd, kit, first = map(min, zip(*(map(float, line.split()) for line in lines), strict=True))
            trace = (folder / "out.jsonl").read_bytes()
            size = (len(trace) - trace.index(b'"frame"')) / ticks
            costs = f"{crowd * 1e6:,.0f} µs | {kit * 1e6:,.0f} µs, {kit / crowd:.2f}× | {first * 1e3:,.0f} ms"
            print(f"| {agents} | {polygons:,.0f} | {costs} | {size:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
