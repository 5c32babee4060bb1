"""Recording 1,000 units that patrol both ways through chokepoints: size, cost, opening, seeking and memory.

    python dev.py bench recording [--minutes M] [--units N] [--long]

Seeks are to random ticks of a file that has just been opened, and include making every default overlay. The peer is the
same frames as plain rows under zstd. `--long` also records ten times as long, and ten times as many units, for their
memory. It exits with 1 if a target is missed.
"""

import argparse
import resource
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter, process_time

import numpy as np
import zstandard
from scenes import open_field
from tabling import heading, row

from pathviz.formats.output import private_file
from pathviz.formats.recording.reader import read_recording
from pathviz.formats.recording.recorder import recording_to, scratch_recorder
from pathviz.formats.recording.recording import Recording
from pathviz.render.viewer import Viewer
from pathviz.scenario.commands import Command, GiveOrder, Patrol, Spawn
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.unit_types import BUILT_IN
from pathviz.sources.compiling import warm_up
from pathviz.sources.rewinding import rewind
from pathviz.sources.run import Run
from pathviz.timeline.frames import State
from pathviz.world.ground import Ground, Rect, Terrain, Tile

GROUP, BAND, WIDTH = 25, 14, 130
MEGABYTE = 10**6


def crossings(units: int) -> Scenario:
    """In each band of the map, two groups cross a wall in opposite directions by one gap, 1 to 3 tiles wide."""
    bands = units // (2 * GROUP)
    tiles, commands = np.zeros((bands * BAND, WIDTH), np.uint8), []
    tiles[:, 62:68] = Tile.ROCK
    for band in range(bands):
        y = band * BAND + BAND // 2
        tiles[y : y + 1 + band % 3, 62:68] = Tile.LAND
        kind = BUILT_IN[("swordsman", "cavalry", "villager", "swordsman")[band % 4]]
        for side, (home, away) in enumerate(((8, WIDTH - 8), (WIDTH - 8, 8))):
            name = f"{band}-{side}"
            commands.append(Command(Spawn(name, kind, GROUP, area=Rect(home - 4, y - 4, 8, 8))))
            commands.append(Command(GiveOrder(name, Patrol(((away, y + 3), (home, y - 3))))))
    return Scenario("crossings", Ground(Terrain(tiles)), commands=tuple(commands), duration=86_400)


def overhead(scenario: Scenario, seconds: int) -> float:
    """The processor time of a recorded run over that of a plain one. They take turns."""
    runs, costs = (Run(scenario, scratch_recorder(scenario)), Run(scenario, forgets=True)), [0.0, 0.0]
    for second in range(1, seconds + 1):
        for i, run in enumerate(runs):
            started = process_time()
            run.advance_to(second)
            costs[i] += process_time() - started
    return costs[0] / costs[1]


def record(path: Path, make: Callable[[int], Scenario], units: int, minutes: float) -> float:
    """Returns the peak memory in bytes."""
    warm_up()
    with recording_to(private_file(path), scenario := make(units)) as recorder:
        Run(scenario, recorder).advance_to(minutes * 60)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def apart(path: Path, make: Callable[[int], Scenario], units: int, minutes: float) -> float:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(record, path, make, units, minutes).result()


def play_back(path: Path) -> bool:
    started = perf_counter()
    recording = read_recording(path)
    assert isinstance(recording, Recording)
    opening, timeline, viewer = perf_counter() - started, recording.timeline, Viewer()
    viewer.camera.frame(Rect(0, 0, WIDTH, recording.first_ground.height))
    seeks, forks, moving, plain = [], [], [], []
    for time in np.random.default_rng(1).uniform(0, timeline.end, 300):
        started = perf_counter()
        viewer.batches(viewer.scene(timeline, timeline.at(time).time))
        seeks.append(perf_counter() - started)
        moving.append((timeline.at(time).units["state"] == State.MOVING).mean())
    for chunk in recording.chunks[5 :: max(len(recording.chunks) // 10, 1)]:
        rows = b"".join(frame.units.tobytes() for frame in chunk.frames())
        plain.append(len(zstandard.compress(rows)) / len(chunk.frames()) * len(timeline))
        started = perf_counter()
        rewind(recording, recording.chunks_to_keyframe(chunk.end)[-1].end - 0.01)  # the furthest from a keyframe
        forks.append(perf_counter() - started)
    size = path.stat().st_size
    print(f"| units moving, on average | {np.mean(moving):.0%} |")
    print(f"| file | {size / MEGABYTE:.0f} MB, {size / np.mean(plain):.2f}× plain rows under zstd |")
    print(f"| opening | {opening * 1000:.0f} ms |")
    print(f"| seeking: median, worst of 300 | {np.median(seeks) * 1000:.0f} ms, {max(seeks) * 1000:.0f} ms |")
    print(f"| restoring the engine at a past tick, worst of {len(forks)} | {max(forks) * 1000:.0f} ms |", flush=True)
    return size < 100 * MEGABYTE and opening < 1 and max(seeks) < 0.1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--units", type=int, default=1000)
    parser.add_argument("--long", action="store_true")
    arguments = parser.parse_args()
    units, minutes = arguments.units, arguments.minutes
    warm_up()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "crossings.mcap")
        peak = apart(path, crossings, units, minutes)
        heading(f"{minutes:g} minutes of {units:,} units|")
        cost, in_the_open = (overhead(make(units), min(int(minutes * 60), 120)) for make in (crossings, open_field))
        row("processor time, over the same run unrecorded", f"{cost:.2f}×")
        row("the same in the `open` scene", f"{in_the_open:.2f}×")
        is_met = play_back(path) and cost < 1.25
        row("peak memory while recording", f"{peak / MEGABYTE:.0f} MB")
        if arguments.long:
            longer = apart(path, crossings, units, 10 * minutes)
            row("the same for ten times as long", f"{longer / MEGABYTE:.0f} MB, {longer / peak:.2f}×")
            larger = apart(path, partial(open_field, side=1024), 10 * units, minutes)
            row(f"the same for {10 * units:,} units on 1024×1024", f"{larger / MEGABYTE:.0f} MB, {larger / peak:.2f}×")
            is_met = is_met and longer < 1.1 * peak and larger < 1000 * MEGABYTE
    return int(not is_met)


if __name__ == "__main__":
    sys.exit(main())
