"""Analysing the recording benchmark's run: 1,000 units that patrol both ways through chokepoints.

    python dev.py bench analysis [--minutes M] [--keep F.mcap]

The peer is unpacking every frame and doing nothing with it. Each task has a process of its own. It exits with 1 if
`analyze` misses its target, or if the delay account takes longer than the rest of finding faults.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter, process_time

from recording import apart, crossings

from pathviz.analysis.delay.account import Account
from pathviz.analysis.delay.meter import DelayMeter
from pathviz.analysis.findings.detector_runner import DetectorRunner
from pathviz.analysis.score.meter import score_of
from pathviz.formats.recording.reader import read_recording
from pathviz.formats.rules import Rules
from pathviz.reports.chokepoints import chokepoint_meter_for
from pathviz.reports.findings import find_faults
from pathviz.sources.compiling import warm_up
from pathviz.sources.source import source_of

TARGET = 1.0  # seconds for each minute of the run


def account_for(path: Path) -> Account:
    meter = DelayMeter(timeline := read_recording(path).timeline)
    for frame in timeline:
        meter.observe(frame)
    return meter.result()


def detect_without_audit(path: Path) -> None:
    runner = DetectorRunner(timeline := read_recording(path).timeline)
    for frame in timeline:
        runner.observe(frame)


def unpack(path: Path) -> int:
    return sum(len(frame.units) for frame in read_recording(path).timeline)


def measure_chokepoints(path: Path) -> None:
    meter = chokepoint_meter_for(source := source_of(read_recording(path)), [])
    for frame in source.timeline:
        meter.observe(frame)
    meter.result()


def analyze(path: Path) -> None:
    print("Findings:", dict(Counter(one.kind for one in find_faults(read_recording(path).timeline, Rules())[0])))


def score(path: Path) -> None:
    score_of(read_recording(path).timeline)


TASKS: dict[str, Callable[[Path], object]] = {
    "unpacking alone": unpack,
    "the delay account": account_for,
    "finding faults, which includes the account": analyze,
    "the same, without auditing the searches": detect_without_audit,
    "measuring chokepoints": measure_chokepoints,
    "the score, which includes the account and the chokepoints": score,
}


def timed(name: str, path: Path) -> tuple[float, float]:
    """Returns a task's processor time, and the peak memory of its process in megabytes."""
    warm_up()
    started = process_time()
    TASKS[name](path)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return process_time() - started, peak / 1e6


def measure(path: Path) -> bool:
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        results = {name: pool.submit(timed, name, path).result() for name in TASKS}
    started = perf_counter()
    subprocess.run([sys.executable, "-m", "pathviz", "analyze", path], capture_output=True, check=False)
    command, minutes = perf_counter() - started, read_recording(path).timeline.end / 60
    (unpacking, _), (account, _), (faults, _) = [*results.values()][:3]
    print(f"| {minutes:g} minutes | seconds | over unpacking | peak memory, MB |\n| --- | --- | --- | --- |")
    for name, (seconds, memory) in results.items():
        print(f"| {name} | {seconds:.1f} | {seconds / unpacking:.1f}× | {memory:.0f} |")
    rest = faults - (account - unpacking)
    print(f"\nThe account takes {account / rest:.2f} times as long as finding faults without it.")
    print(f"The whole of `pathviz analyze` takes {command:.1f} s.")
    return command < TARGET * minutes and account <= rest


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--keep", type=Path, help="the recording, which is made only if it is not there")
    arguments = parser.parse_args()
    warm_up()
    with tempfile.TemporaryDirectory() as folder:
        if not (path := arguments.keep or Path(folder, "crossings.mcap")).exists():
            apart(path, crossings, 1000, arguments.minutes)
        return int(not measure(path))


if __name__ == "__main__":
    sys.exit(main())
