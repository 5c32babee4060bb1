"""The three presets, ORCA and DetourCrowd side by side: the torture suite, gathering, and how many fit round a target.

python dev.py bench presets [--seeds N] [--jobs N] [--only COLUMN]
"""

import argparse
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import numpy as np
from tabling import heading, row

from pathviz import resources
from pathviz.formats.rules import Rules
from pathviz.scenario.parameters import PRESETS
from pathviz.sources.compiling import warm_up
from pathviz.sources.opening import Settings, open_scenario
from pathviz.testing.engine_under_test import EngineUnderTest
from pathviz.testing.engines.program import Engine
from pathviz.testing.outcome import JAMMED, RESOLVED
from pathviz.testing.shrinking.reproduction import units_in_group
from pathviz.testing.shrinking.trial_runs import trial_run_of
from pathviz.testing.suite.runner import Case, command_line, plan, run_cases, scenario_files
from pathviz.testing.suite.summary import summarise
from pathviz.timeline.frames import State

OTHERS = ORCA, DETOUR = "ORCA", "DetourCrowd"
SKIPPED = "skipped"
Column = dict[str, Case]  # by the scenario's name


def loads_a_minute(case: Case) -> str:
    if case.is_skipped:
        return SKIPPED
    minutes = open_scenario(case.path, case.settings).duration / 60
    return f"{mean(result.verdicts[0].figure or 0 for result in case.results) / minutes:.1f}"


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


def state_of(case: Case) -> str:
    return SKIPPED if case.is_skipped else summarise([case]).scenarios[0].outcome.state


def cell_of(case: Case) -> str:
    """Returns a case's outcome in a word or two, with a mark if it passed and one if it has a breach."""
    if case.is_skipped:
        return SKIPPED
    outcome = summarise([case]).scenarios[0].outcome
    text = outcome.state
    if outcome.state == RESOLVED:
        text = outcome.text.removeprefix(f"{RESOLVED}: ") if outcome.seconds is None else f"{outcome.seconds:.0f} s"
    return f"{text}{'' if case.failed else ' ✓'}{' †' if outcome.breaches else ''}".strip() or "fails"


def print_table(columns: dict[str, Column]) -> None:
    heading("|".join(["", *(title if title in OTHERS else f"`{title}`" for title in columns)]))
    suites, names = [*columns.values()], [*next(iter(columns.values()))]
    cores = [[case for case in suite.values() if "core" in case.tags] for suite in suites]
    resolved = ([*map(state_of, cases)].count(RESOLVED) for cases in cores)
    row(f"**core scenarios that resolve, of {len(cores[0])}**", *resolved)
    for state, verb in ((RESOLVED, "resolve"), (JAMMED, "jam"), (SKIPPED, "are skipped")):
        counts = ([*map(state_of, suite.values())].count(state) for suite in suites)
        row(f"**scenarios that {verb}, of {len(names)}**", *counts)
    passes = (sum(all(one.passed for one in case.results) for case in suite.values()) for suite in suites)
    row("**scenarios that pass (✓)**", *passes)
    breached = (sum(any(one.breaches for one in case.results) for case in suite.values()) for suite in suites)
    row("**scenarios with a breach (†)**", *breached)
    for name in ("gathering-lanes", "demo-lanes"):
        row(f"**loads a minute in {name}**", *(loads_a_minute(suite[name]) for suite in suites))
    for group in ("villagers", "swordsmen"):
        fits = (
            SKIPPED if case.is_skipped else f"{mean(round_the_target(case, group, seed) for seed in case.seeds):.1f}"
            for case in (suite["demo-radius-switching"] for suite in suites)
        )
        row(f"**{group} that fit round an elephant**", *fits)
    for name in sorted(names, key=lambda name: "core" not in suites[0][name].tags):
        row(f"{name} (core)" if "core" in suites[0][name].tags else name, *(cell_of(suite[name]) for suite in suites))


def command_of(title: str, folder: Path) -> str:
    """Returns the command of one of the other engines. DetourCrowd's is built in the folder."""
    if title == ORCA:
        return command_line([sys.executable, "-m", "pathviz.adapters.orca"])
    loggers, program = resources.shipped("loggers"), str(folder / "detour-engine")
    build = ["g++", "-std=c++17", "-O2", "-I/usr/include/recastnavigation", f"-I{loggers}", "-o", program]
    libraries = ["-pthread", "-lRecast", "-lDetour", "-lDetourCrowd"]
    subprocess.run([*build, str(loggers / "detour" / "pathviz_detour_engine.cpp"), *libraries], check=True)
    return command_line([program])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--only", choices=[*PRESETS, *OTHERS], help="one column")
    arguments = parser.parse_args()
    titles, seeds, jobs = [arguments.only] if arguments.only else [*PRESETS, *OTHERS], arguments.seeds, arguments.jobs
    if ORCA in titles and find_spec("pyrvo") is None:
        parser.error("ORCA's column needs the orca extra. --only runs any other")
    warm_up()
    columns = {}
    with TemporaryDirectory() as folder:
        commands = {title: command_of(title, Path(folder)) for title in titles if title in OTHERS}
        for title in titles:
            if title in commands:
                with Engine(commands[title], timeout=3600, stays_up=True, keep=Path(folder)) as engine:
                    columns[title] = column_of(None, EngineUnderTest(engine=engine), seeds, jobs)
            else:
                columns[title] = column_of(title, EngineUnderTest(), seeds, jobs)
            print(f"{title} is done", file=sys.stderr)
    print_table(columns)


if __name__ == "__main__":
    main()
