"""How the time and memory of the real commands grow when their input is ten times as large.

    python dev.py bench growth [--only NAME ...]

Each command runs in a process of its own, first on a tiny input. Its figures are the processor time and the peak memory
that the real input then adds, so that starting Python does not hide the growth. Linear growth gives a ratio near 10.
"""

import argparse
import io
import json
import resource
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stderr, redirect_stdout
from multiprocessing import get_context
from pathlib import Path
from time import process_time
from typing import Any, NamedTuple

import numpy as np
from tabling import heading, row

from pathviz.cli.main import main as pathviz

SIDE, RATE = 512, 20
WORST_RATIO = 15
REPEATS = 3  # the least cost counts, since other work on the machine only ever adds to it
LEAST_SECONDS, LEAST_MEGABYTES = 0.01, 1  # a smaller cost is lost in the noise, and counts as this much
Event = dict[str, Any]


def building(number: int) -> Event:
    return {"e": "build", "id": number, "rect": [2 * (number % 250), 10 + 2 * (number // 250), 1, 1]}


def drawing(number: int) -> Event:
    return {"e": "draw", "shape": "circle", "at": [number % 500, 10 + number // 500], "radius": 0.4, "seconds": 1e6}


def tile_edit(number: int) -> Event:
    return {"e": "tiles", "at": [number % 500, 10 + number // 500], "rows": ["#"]}


def trace_lines(event: Callable[[int], Event], frames: int, has_map: bool) -> Iterator[Event]:
    """A unit patrols the top of the map, and each frame has one event."""
    yield {"pathviz_trace": 1, "tick_rate": RATE}
    if has_map:
        yield {"e": "map", "rows": ["." * SIDE] * SIDE}
    yield {"e": "spawn", "id": 0, "at": [2, 2], "speed": 1}
    for tick in range(frames):
        leg, step = divmod(tick, 10 * RATE)
        if step == 0:
            yield {"e": "order", "tick": tick, "id": 0, "goal": [2 if leg % 2 else 12, 2]}
        yield {"e": "frame", "tick": tick, "units": [[0, 12 - step / RATE if leg % 2 else 2 + step / RATE, 2]]}
        yield event(tick)


def trace_of(event: Callable[[int], Event], has_map: bool = True) -> Callable[[Path, int], Path]:
    def write(folder: Path, frames: int) -> Path:
        path = folder / "run.jsonl"
        path.write_text("".join(json.dumps(line) + "\n" for line in trace_lines(event, frames, has_map)))
        return path

    return write


def noisy_map(folder: Path, tiles: int) -> Path:
    side, path = round(tiles**0.5), folder / "noise.map"
    rows = np.where(np.random.default_rng(1).random((side, side)) < 0.3, "@", ".")
    path.write_text(f"type octile\nheight {side}\nwidth {side}\nmap\n" + "".join("".join(one) + "\n" for one in rows))
    return path


class Case(NamedTuple):
    write: Callable[[Path, int], Path]
    tiny: int
    size: int  # it is also run at ten times this
    commands: tuple[str, ...] = (
        "info FILE",
        "analyze FILE",
        "convert FILE RECORDING",
        "info RECORDING",
        "analyze RECORDING",
    )


CASES = {
    "builds": Case(trace_of(building), 10, 600),
    "builds-with-no-map": Case(trace_of(building, has_map=False), 10, 600),
    "lasting-drawings": Case(trace_of(drawing), 10, 600),
    "tile-edits": Case(trace_of(tile_edit), 10, 500),
    "noisy-map": Case(noisy_map, 40**2, 100**2, ("chokepoints FILE",)),
    "large-noisy-map": Case(noisy_map, 40**2, 320**2, ("chokepoints FILE",)),
}


def run(command: str, file: Path) -> tuple[float, float]:
    """Returns the processor's seconds and the peak megabytes of this process so far."""
    paths = {"FILE": str(file), "RECORDING": str(file.with_suffix(".mcap"))}
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as errors:
        status = pathviz([paths.get(word, word) for word in command.split()])
    if status != 0:
        raise RuntimeError(f"pathviz {command} failed. {errors.getvalue()}")
    return process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000


def least_cost(command: str, tiny: Path, file: Path) -> tuple[float, float]:
    """Returns the seconds of the quickest run, and the megabytes that the first added."""
    seconds, megabytes = np.array([run(command, one) for one in [tiny, *[file] * REPEATS]]).T
    return np.diff(seconds).min(), megabytes[1] - megabytes[0]


def costs_of(case: Case, size: int) -> Any:
    """Returns a row of seconds and megabytes for each command."""
    with (
        tempfile.TemporaryDirectory() as tiny_folder,
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        tiny, file = case.write(Path(tiny_folder), case.tiny), case.write(Path(folder), size)
        return np.array([pool.submit(least_cost, command, tiny, file).result() for command in case.commands])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES), metavar="NAME")
    names, worst = parser.parse_args().only, 0.0
    heading("input|size|command|seconds|at ten times|ratio|MB|at ten times|ratio")
    for name in names:
        case = CASES[name]
        small, large = costs_of(case, case.size), costs_of(case, 10 * case.size)
        ratios = large / np.maximum(small, (LEAST_SECONDS, LEAST_MEGABYTES))
        for command, before, after, ratio in zip(case.commands, small, large, ratios, strict=True):
            times = f"{before[0]:.2f}", f"{after[0]:.2f}", f"{ratio[0]:.1f}×"
            row(
                name,
                f"{case.size:,}",
                f"`{command}`",
                *times,
                f"{before[1]:.0f}",
                f"{after[1]:.0f}",
                f"{ratio[1]:.1f}×",
            )
        worst = max(worst, ratios.max())
    return int(worst > WORST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
