"""A sweep's output folder: locking it, and resuming from the runs that are already there."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from pathviz.errors import InputError, error_at, file_errors
from pathviz.formats import file_kinds
from pathviz.formats.output import Output, Target
from pathviz.sweeps.design import Design, Sweep
from pathviz.sweeps.inputs import changed_inputs
from pathviz.sweeps.journal import NAME, Journal, open_journal, read_journal

RUNS, POINTS, REPORT, BEST, BEST_OWN = "runs.csv", "points.csv", "report.html", "best.yaml", "best-engine.json"
OUTPUTS = {
    RUNS: file_kinds.SWEEP_TABLE,
    POINTS: file_kinds.SWEEP_TABLE,
    REPORT: file_kinds.REPORT,
    BEST: file_kinds.PARAMETERS,
    BEST_OWN: file_kinds.ENGINE_PARAMETERS,
}
TRACES = "engine-runs"

Files = Mapping[str, Output]  # the journal and each of OUTPUTS, by name


def targets_in(folder: Path) -> list[Target]:
    """Returns the files that a sweep writes. Those that are there are its own only if a journal is there too."""
    has_journal = (folder / NAME).exists()
    results = [Target(folder / name, kind if has_journal else None) for name, kind in OUTPUTS.items()]
    return [Target(folder / NAME, file_kinds.SWEEP_JOURNAL), *results]


@contextmanager
def lock_folder(folder: Path) -> Iterator[None]:
    """Makes the folder, and locks it against other sweeps."""
    with file_errors(folder):
        if folder.exists() and not folder.is_dir():
            raise error_at(folder, None, "this is a file, and -o names a folder")
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / NAME).exists() and (folder / TRACES).is_dir() and any((folder / TRACES).iterdir()):
            raise error_at(folder / TRACES, None, "this is from no sweep, and would be emptied. Give -o another folder")
        try:
            held = FileLock(folder / ".lock", timeout=0).acquire()
        except Timeout:
            raise error_at(folder, None, "another sweep is running in this folder") from None
    with held:
        yield


@contextmanager
def resume_journal(files: Files, design: Design, is_fresh: bool) -> Iterator[Journal]:
    """Opens the journal. Its runs are kept if their inputs have not changed, unless `is_fresh` discards them."""
    path, sweep = files[NAME], Sweep(design)
    if is_fresh:
        for stale in path.with_name(TRACES).glob("*"):
            shutil.rmtree(stale, ignore_errors=True)
    elif path.exists():
        advice = "Give -o another folder, or --fresh to discard these runs and start again."
        try:
            sweep = read_journal(path)
        except InputError as error:
            raise InputError(f"{error}\n{advice}") from None
        if not sweep.outcomes:
            sweep = Sweep(design)
        elif changed := changed_inputs(sweep.design.inputs, design.inputs):
            lines = "".join(f"\n  {change}" for change in changed[:10])
            raise error_at(path, None, f"its {len(sweep.outcomes):,} runs had other inputs.{lines}\n{advice}")
    with open_journal(replace(sweep, design=design), path) as journal:
        for name in OUTPUTS if is_fresh else ():
            with file_errors(files[name]):
                files[name].unlink(missing_ok=True)
        yield journal
