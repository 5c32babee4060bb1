"""The three presets and ORCA side by side: the torture suite, the rate of gathering, and how many fit round a target.

python dev.py bench presets [--seeds N] [--jobs N] [--only COLUMN]
"""

import argparse
import sys
from importlib.util import find_spec
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import numpy as np
from tabling import heading, row

from pathviz.formats.rules import Rules
from pathviz.scenario.parameters import PRESETS
from pathviz.sources.compiling import warm_up
from pathviz.sources.opening import Settings, open_scenario
from pathviz.testing.engine_under_test import EngineUnderTest
from pathviz.testing.engines.program import Engine
from pathviz.testing.shrinking.reproduction import units_in_group
from pathviz.testing.shrinking.trial_runs import trial_run_of
from pathviz.testing.suite.runner import Case, command_line, plan, run_cases, scenario_files
from pathviz.timeline.frames import State

ORCA = "ORCA"
Column = dict[str, Case]  # by the scenario's name


def loads_a_minute(case: Case) -> float:
    minutes = open_scenario(case.path, case.settings).duration / 60
    return mean(result.verdicts[0].figure or 0 for result in case.results) / minutes


def round_the_target(case: Case, group: str, seed: int) -> int:
    with trial_run_of(open_scenario(case.path, case.settings_for(seed)), case.under_test, Rules()) as run:
        assert run is not None
        *_, last = run.frames()
        is_member = np.isin(last.units["id"], units_in_group(run.timeline, group))
    return int(np.count_nonzero(last.units["state"][is_member] == State.WORKING))


def column_of(preset: str | None, rig: EngineUnderTest, seeds: int, jobs: int | None) -> Column:
    cases = plan(
        [path for path in scenario_files([]) if not path.stem.startswith("net-")], [preset], seeds, Settings(), rig
    )
    run_cases(cases, jobs, lambda done, runs: None)
    return {case.name: case for case in cases}


def print_table(titles: list[str], columns: list[Column], seeds: int) -> None:
    heading("|".join(["", *(title if title == ORCA else f"`{title}`" for title in titles)]))
    passes = (sum(not case.failed for case in column.values()) for column in columns)
    row(f"**scenarios that pass on every seed, of {len(columns[0])}**", *passes)
    for name in ("gathering-lanes", "demo-lanes"):
        row(f"**loads a minute in {name}**", *(f"{loads_a_minute(column[name]):.1f}" for column in columns))
    for group in ("villagers", "swordsmen"):
        sieges = (column["demo-radius-switching"] for column in columns)
        counts = (mean(round_the_target(case, group, seed + 1) for seed in range(seeds)) for case in sieges)
        row(f"**{group} that fit round an elephant**", *(f"{count:.1f}" for count in counts))
    runs = [[result for case in column.values() for result in case.results] for column in columns]
    row(f"**runs with a breach, of {len(runs[0])}**", *(sum(bool(one.breaches) for one in each) for each in runs))
    for name in columns[0]:
        if len(columns) == 1 or any(column[name].failed for column in columns):
            row(name, *(f"{seeds - len(column[name].failed)} of {seeds}" for column in columns))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--only", choices=[*PRESETS, ORCA], help="one column, with a row for every scenario")
    arguments = parser.parse_args()
    titles, seeds, jobs = [arguments.only] if arguments.only else [*PRESETS, ORCA], arguments.seeds, arguments.jobs
    if ORCA in titles and find_spec("pyrvo") is None:
        parser.error("ORCA's column needs the orca extra. --only runs any other")
    warm_up()
    command = command_line([sys.executable, "-m", "pathviz.adapters.orca"])
    with TemporaryDirectory() as folder, Engine(command, timeout=3600, stays_up=True, keep=Path(folder)) as engine:
        rigs = [
            (None, EngineUnderTest(engine=engine)) if title == ORCA else (title, EngineUnderTest()) for title in titles
        ]
        print_table(titles, [column_of(preset, rig, seeds, jobs) for preset, rig in rigs], seeds)


if __name__ == "__main__":
    main()
