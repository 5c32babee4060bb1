"""Reading a long trace: its time beside parsing the same lines with `json`, and its memory beside a tenth of it.

python dev.py bench traces [--megabytes 1000]
"""

import argparse
import json
import resource
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from time import process_time

import numpy as np

from pathviz.formats.output import private_file
from pathviz.formats.recording.chunk_writer import save_recording
from pathviz.formats.trace.reader import read_trace

UNITS, RATE = 1000, 20


def write_trace(path: Path, size: int) -> None:
    """Units wander, and ten of them get a state, an order and a path in each tick."""
    random = np.random.default_rng(1)
    places, headings = random.uniform(100, 400, (UNITS, 2)), random.uniform(0, 7, UNITS)
    with path.open("w") as file:
        file.write(json.dumps({"pathviz_trace": 1, "tick_rate": RATE}) + "\n")
        file.writelines(json.dumps({"e": "spawn", "id": i, "at": at}) + "\n" for i, at in enumerate(places.tolist()))
        tick = 0
        while file.tell() < size:
            tick, headings = tick + 1, headings + random.normal(0, 0.1, UNITS)
            places += np.column_stack([np.cos(headings), np.sin(headings)]) / RATE
            rows = ",".join(f"[{i},{x:.4f},{y:.4f}]" for i, (x, y) in enumerate(places.tolist()))
            file.write(f'{{"e":"frame","tick":{tick},"units":[{rows}]}}\n')
            for unit in random.integers(UNITS, size=10).tolist():
                path_points = random.uniform(100, 400, (4, 2)).round(2).tolist()
                events = [{"e": "state", "state": "moving"}, {"e": "order", "goal": path_points[-1]}]
                events += [{"e": "path", "waypoints": path_points}]
                file.writelines(json.dumps({**event, "id": unit}) + "\n" for event in events)


def read(path: Path) -> tuple[float, float, int, float]:
    """Seconds, peak megabytes, frames, and the megabytes of its recording."""
    started = process_time()
    trace = read_trace(path)
    seconds = process_time() - started
    save_recording(trace, saved := private_file(path.with_suffix(".mcap")))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    return seconds, peak, len(trace.timeline), saved.stat().st_size / 1e6


def parse(path: Path) -> float:
    started = process_time()
    with path.open() as file:
        for line in file:
            json.loads(line)
    return process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--megabytes", type=int, default=1000)
    whole = parser.parse_args().megabytes
    print("| trace, MB | frames | read, s | json alone, s | ratio | peak memory, MB | recording, MB |")
    print("| --- " * 7 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for size in (whole // 10, whole):
            write_trace(path := Path(folder, "long.jsonl"), size * 10**6)
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                (seconds, peak, frames, saved), peer = pool.submit(read, path).result(), parse(path)
            times = f"{seconds:.1f} | {peer:.1f} | {seconds / peer:.1f}×"
            print(f"| {size:,} | {frames:,} | {times} | {peak:.0f} | {saved:.0f} |")


if __name__ == "__main__":
    main()
