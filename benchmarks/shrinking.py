"""Shrinking a jam of 100 units, beside running it once.

    python dev.py bench shrinking

It is `corridor-two-way` with twice the units, under `de`. Both are timed as whole commands, by the clock. It exits
with 1 if that takes a minute, or leaves more than a handful.
"""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import yaml
from tabling import heading, row

from pathviz import resources
from pathviz.sources.compiling import warm_up

UNITS, HANDFUL = 100, 6


def timed(*command: str | Path) -> tuple[Any, float]:
    started = perf_counter()
    done = subprocess.run([sys.executable, "-m", "pathviz", *command, "--json"], stdout=subprocess.PIPE, check=False)
    return json.loads(done.stdout), perf_counter() - started


def main() -> int:
    warm_up()
    scenario = yaml.safe_load(resources.find("corridor-two-way").read_text(encoding="utf-8"))
    for group in scenario["groups"].values():
        group["count"] = UNITS // 2
    with TemporaryDirectory() as folder:
        (path := Path(folder, "jam.yaml")).write_text(yaml.safe_dump(scenario), encoding="utf-8")
        _, once = timed("run", path, "--preset", "de")
        small, seconds = timed("shrink", path, "--preset", "de", "-o", path.with_stem("small"))
    if "units" not in small:
        return 1
    heading("finding|units|map|duration, s|shrinking, s|over one run")
    sizes = f"{UNITS} to {small['units']}", f"50×23 to {small['width']}×{small['height']}"
    lengths = f"{scenario['duration']} to {small['duration']:g}"
    row(small["kind"], *sizes, lengths, f"{seconds:.1f}", f"{seconds / once:.1f}×")
    return int(seconds > 60 or small["units"] > HANDFUL)


if __name__ == "__main__":
    sys.exit(main())
