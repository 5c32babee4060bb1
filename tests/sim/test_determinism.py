import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from pathviz.sim.state import HOT
from pathviz.sim.version import REVISION
from pathviz.sources.opening import Settings, open_file
from pathviz.sources.run import Run

PINNED = Path(__file__).with_name("pinned.yaml")
HASHES = {1: "f40047f94620e7aa", 2: "21aa69514db0b604"}  # by revision: one that behaves differently gets a new number
pytestmark = pytest.mark.usefixtures("kernels")


def finished(**settings):
    run = Run(open_file(PINNED, Settings(**settings)))
    list(run.frames())
    return run


@pytest.mark.parametrize("interpreted", ["0", "1"], ids=["compiled", "interpreted"])
def test_the_hash_of_a_whole_run_is_pinned(interpreted):
    command = [sys.executable, "-W", "error::RuntimeWarning", "-m", "pathviz", "run", PINNED, "--json"]
    output = subprocess.check_output(command, env=os.environ | {"NUMBA_DISABLE_JIT": interpreted})
    assert json.loads(output)["hash"] == HASHES[REVISION]


def test_the_seed_changes_the_run():
    assert finished(seed=2).hash == finished(seed=2).hash != finished(seed=3).hash


def test_every_field_of_the_state_is_in_the_hash():
    sim = finished().sim
    for table in (getattr(sim.world, name) for name in HOT):
        for field in table.dtype.names:
            before = sim.digest()
            table[field][-1] += 1
            assert sim.digest() != before, field


def test_dropping_unused_paths_changes_no_step():
    plain, tidied = (Run(open_file(PINNED)) for _ in range(2))
    while not plain.is_over:
        tidied.sim._drop_unused_paths(0)
        assert plain.advance().units.tobytes() == tidied.advance().units.tobytes()
