"""Analysing the recording benchmark's run: 1,000 units that patrol both ways through chokepoints.

    python dev.py bench analysis [--minutes M] [--keep F.mcap]

The peer is unpacking every frame and doing nothing with it. It exits with 1 if the target is missed.
"""

import argparse
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from time import perf_counter

from recording import crossings, record

from pathviz.formats.recording.reader import read_recording
from pathviz.formats.rules import Rules
from pathviz.reports.chokepoints import chokepoint_meter_for
from pathviz.reports.findings import find_faults
from pathviz.sources.compiling import warm_up
from pathviz.sources.source import source_of

TARGET = 1.0  # seconds for each minute of the run


def measure(path: Path) -> bool:
    timeline, started = read_recording(path).timeline, perf_counter()
    positions = sum(len(frame.units) for frame in timeline)
    unpacking, started = perf_counter() - started, perf_counter()
    findings = find_faults(read_recording(path).timeline, Rules())[0]
    analysing, started = perf_counter() - started, perf_counter()
    subprocess.run([sys.executable, "-m", "pathviz", "analyze", path], capture_output=True, check=False)
    command, started = perf_counter() - started, perf_counter()
    census = chokepoint_meter_for(source := source_of(read_recording(path)), [])
    for frame in source.timeline:
        census.observe(frame)
    lines, measuring = len(census.result()), perf_counter() - started
    print(f"| {timeline.end / 60:g} minutes, {positions:,} positions | seconds | over unpacking |\n| --- | --- | --- |")
    rows = {"unpacking alone": unpacking, "finding faults": analysing, "the whole of `pathviz analyze`": command}
    for name, seconds in (rows | {f"measuring {lines} chokepoints": measuring}).items():
        print(f"| {name} | {seconds:.1f} | {seconds / unpacking:.1f}× |")
    print(f"\nFindings: {dict(Counter(finding.kind for finding in findings))}")
    return command < TARGET * timeline.end / 60


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--keep", type=Path, help="the recording, which is made only if it is not there")
    arguments = parser.parse_args()
    warm_up()
    with tempfile.TemporaryDirectory() as folder:
        if not (path := arguments.keep or Path(folder, "crossings.mcap")).exists():
            record(path, crossings, 1000, arguments.minutes)
        return int(not measure(path))


if __name__ == "__main__":
    sys.exit(main())
