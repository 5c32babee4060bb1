import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from playing import played
from trying import tried

import pathviz
from pathviz import resources
from pathviz.formats.scenario.reader import parse_scenario
from pathviz.sources.opening import Settings, open_file
from pathviz.testing.suite.generated import generate

SUITE = sorted(path.stem for path in resources.shipped("torture_tests").glob("*.yaml"))
QUICK = SUITE[::4]  # the rest need --slow


@pytest.mark.parametrize("name", [one if one in QUICK else pytest.param(one, marks=pytest.mark.slow) for one in SUITE])
def test_the_suite_passes_calmly_and_with_no_findings(name, kernels):
    result = tried(name).result
    kinds = {finding.kind for finding in tried(name).findings}
    assert (result.failures, kinds) == ([], set())
    assert result.reversals < 0.01 or result.preset != "improved"


@pytest.mark.parametrize("preset", ["age1", "de"])
@pytest.mark.parametrize(
    "name", ["every-type-one-tile", "faster-than-its-waypoints", "demo-radius-switching", "owners-gate"]
)
@pytest.mark.slow
def test_the_older_presets_keep_the_invariants(name, preset):
    assert played(open_file(name, Settings(preset))).run.is_over


@settings(max_examples=6)
@given(st.integers(0, 10**6))
@example(551)  # a wagon follows an elephant into a dead end
@example(1133)  # smaller gatherers keep a wagon out of one
@example(1122)  # a wagon pushes a catapult back into a gap, just as it gets out
@example(1858)  # a wagon is shoved into a crossroads when its side's turn is over
@pytest.mark.slow
def test_generated_chokepoints_do_not_jam(seed):
    assert played(parse_scenario(resources.PACKAGE / "generated.yaml", generate(seed), read_map=None)).failures == []


@pytest.mark.parametrize("name", ["room-32-32-4", "warehouse-10-20-10-2-1"])
@pytest.mark.slow
def test_a_hundred_units_with_their_own_goals_on_a_real_map(data, name):
    assert pathviz.check(data / "mapf" / f"{name}.yaml").failures == []
