"""Tells a run's scenario and seed from its path, for a trace that does not state them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from pathviz.testing.scoring.runs import ScoredRun

_NAMED_SEED = re.compile(r"(?<![a-z])seed[-_= ]?(\d{1,18})(?!\d)", re.IGNORECASE)
_LAST_NUMBER = re.compile(r"(?<!\d)(\d{1,18})\)?(?=/\D*$|$)")
_SUFFIXES = re.compile(r"(\.trace)?\.[a-z]+(\.gz)?$", re.IGNORECASE)


def named_by_path(files: Sequence[tuple[Path, ScoredRun]]) -> list[ScoredRun]:
    """Names each run that has no scenario after its path within the folder.

    `gate-1.jsonl` and `gate-2.jsonl` become two seeds of `gate`. If their maps differ, they are taken for two
    scenarios, unless the names have the word "seed".
    """
    runs = [run for _, run in files if run.label.scenario]
    namesakes: defaultdict[str, list[tuple[str, int | None, ScoredRun]]] = defaultdict(list)
    for path, run in files:
        if not run.label.scenario:
            whole = _SUFFIXES.sub("", path.as_posix())
            name, seed = split_seed(whole)
            namesakes[name].append((whole, seed, run))
    for name, group in namesakes.items():
        has_one_map = len({run.setup.map for _, _, run in group}) == 1
        for whole, seed, run in group:
            if has_one_map or _NAMED_SEED.search(whole):
                label = replace(run.label, scenario=name, seed=seed if run.label.seed is None else run.label.seed)
            else:
                label = replace(run.label, scenario=whole)
            runs.append(replace(run, label=label))
    return runs


def split_seed(name: str) -> tuple[str, int | None]:
    """Splits a name such as "gate-3", "gate/3" or "seed3/gate" into the scenario and the seed."""
    if (found := _NAMED_SEED.search(name) or _LAST_NUMBER.search(name)) is None:
        return name, None
    start, end = name[: found.start()].rstrip("-_. (/"), name[found.end() :]
    return (start + end).strip("-_. /") or "runs", int(found[1])
