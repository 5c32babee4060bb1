"""`extract` from real runs of DetourCrowd."""

import re

import pytest

import pathviz as api
from pathviz.formats.files import read_file

pytestmark = pytest.mark.usefixtures("kernels")
slow = pytest.mark.slow


@pytest.fixture
def extract(detour, pathviz, tmp_path):
    """Gives the scenario's file, or the refusal."""

    def extract(words, engine=""):
        (scene, *options), out = words.split(), tmp_path / "part.yaml"
        status, text = pathviz("extract", detour(scene, *engine.split()), *options, "-o", out, "--force")
        return text if status else out

    return extract


@pytest.mark.parametrize(
    ("words", "units"),
    [
        pytest.param("hills", 7, marks=slow),
        pytest.param("door-reopens", 3, marks=slow),
        ("thin-wall-open", 2),
        pytest.param("bridge --unit=1,3,5", 9, marks=slow),
        pytest.param("bridge-tiled --unit=0,2,4,6", 9, marks=slow),
        pytest.param("spiral --unit=2 --to=6", 2, marks=slow),
        pytest.param("mud", 2, marks=slow),
        pytest.param("door-queue", 24, marks=slow),
        pytest.param("door-queue --from=3", 24, marks=slow),
        pytest.param("gather --from=20", 30, marks=slow),
        pytest.param("march --to=5", 300, marks=slow),
    ],
)
def test_a_healthy_run_becomes_a_scenario_with_no_fault(extract, pathviz, words, units):
    path = extract(words)
    assert sum(spawn.count for spawn in read_file(path).spawns) == units
    assert pathviz("analyze", path, "--json")[1]["findings"] == []


@slow
def test_the_jam_at_the_door_keeps_its_width_and_all_its_agents_and_our_engine_clears_it(extract, pathviz):
    """The jam is chaotic. With the kit's exact positions, our engine reports a deadlock in it."""
    path = extract("door-jam --from=20 --to=40", "--millimetres")
    scenario = read_file(path)
    assert sum(spawn.count for spawn in scenario.spawns) == 64
    assert "A tile is 0.2 m." in scenario.about
    assert scenario.ground.open_to(1)[:, 20:-20].sum(axis=0).min() * 0.2 == pytest.approx(1.6)
    assert pathviz("run", path)[0] == 0


@slow
@pytest.mark.parametrize("scene", ["crate", "thin-wall-closed", "door-shuts", "floor-above"])
def test_a_goal_that_cannot_be_reached_stays_so(extract, scene):
    [failure] = api.check(extract(f"{scene} --finding=1")).failures
    assert "reach" in failure


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("bridge", "overlaps another in use"),
        ("spiral --unit=0", "#0 needs a floor"),
        ("drop-climbed --unit=1", "#1 has no way to its goal on another floor"),
        ("jump", "#0 needs an off-mesh link"),
        ("ladder --unit=1", "#1 needs an off-mesh link"),
        ("drop", "#0 needs an off-mesh link"),
    ],
)
def test_what_tiles_cannot_hold_is_refused(extract, words, reason):
    assert reason in extract(words)


@pytest.mark.parametrize("engine", ["--centimetres", "--tile-size 0.13", "--tile-size 7", "--lift 0.9"])
@pytest.mark.parametrize(
    "words",
    [
        "bridge --unit=0",
        "crate --finding=1",
        *(
            pytest.param(words, marks=slow)
            for words in ("door-reopens", "door-jam --from=20 --to=22", "hills --from=4")
        ),
    ],
)
def test_the_scenario_does_not_depend_on_the_games_units(extract, words, engine):
    texts = (extract(words, options).read_text() for options in ("--millimetres", engine))
    usual, other = (re.sub("(?m)^about: .*", "", text) for text in texts)
    assert other == usual
