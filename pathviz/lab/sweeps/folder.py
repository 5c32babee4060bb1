"""A sweep's folder: taking it over, with whatever an earlier sitting left there."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from pathviz.errors import InputError, error_at, file_errors
from pathviz.formats.output import refuse_to_overwrite
from pathviz.lab.sweeps.design import Design, Sweep
from pathviz.lab.sweeps.inputs import changes
from pathviz.lab.sweeps.journal import NAME, Journal, keeping, read_journal

RUNS, POINTS, REPORT, BEST, BEST_OWN = "runs.csv", "points.csv", "report.html", "best.yaml", "best-engine.json"
OUTPUTS = (RUNS, POINTS, REPORT, BEST, BEST_OWN)
TRACES = "engine-runs"


@contextmanager
def holding(folder: Path, sources: list[Path]) -> Iterator[None]:
    """Nothing is overwritten but what a sweep wrote."""
    for source in sources:
        refuse_to_overwrite(source, *(folder / name for name in (NAME, *OUTPUTS)))
    with file_errors(folder):
        if folder.exists() and not folder.is_dir():
            raise error_at(folder, None, "this is a file, and -o names a folder")
        folder.mkdir(parents=True, exist_ok=True)
        for name in () if (folder / NAME).exists() else (*OUTPUTS, TRACES):
            if (path := folder / name).is_file() or (path.is_dir() and any(path.iterdir())):
                raise error_at(path, None, "this is from no sweep, and would be overwritten. Give -o another folder")
        try:
            held = FileLock(folder / ".lock", timeout=0).acquire()
        except Timeout:
            raise error_at(folder, None, "another sweep is running in this folder") from None
    with held:
        yield


@contextmanager
def resuming(folder: Path, design: Design, is_fresh: bool) -> Iterator[Journal]:
    path, sweep = folder / NAME, Sweep(design)
    if is_fresh:
        for stale in (folder / TRACES).glob("*"):
            shutil.rmtree(stale, ignore_errors=True)
    elif path.exists():
        advice = "Give -o another folder, or --fresh to discard these runs and start again."
        try:
            sweep = read_journal(path)
        except InputError as error:
            raise InputError(f"{error}\n{advice}") from None
        if not sweep.outcomes:
            sweep = Sweep(design)
        elif changed := changes(sweep.design.inputs, design.inputs):
            lines = "".join(f"\n  {change}" for change in changed[:10])
            raise error_at(path, None, f"its {len(sweep.outcomes):,} runs had other inputs.{lines}\n{advice}")
    with keeping(replace(sweep, design=design), path) as journal:
        for name in OUTPUTS if is_fresh else ():
            with file_errors(folder / name):
                (folder / name).unlink(missing_ok=True)
        yield journal
