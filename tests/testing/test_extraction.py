import pytest
from tracing import event, jsonl

import pathviz as api
from pathviz import resources
from pathviz.formats.files import read_file
from pathviz.scenario.commands import Build, GiveOrder, Hold, Move

pytestmark = pytest.mark.usefixtures("kernels")
WALL = ["." * 20 + "#" + "." * 19] * 10 + ["." * 40] + ["." * 20 + "#" + "." * 19] * 9


def orders_of(scenario):
    return [
        (one.time, one.action.units, one.action.task) for one in scenario.commands if isinstance(one.action, GiveOrder)
    ]


def test_a_part_of_another_engines_run_becomes_a_scenario_that_runs(write, pathviz, tmp_path):
    lines = [
        event("map", t=0, rows=WALL),
        event("spawn", id="a", at=[4, 21], radius=0.8, speed=2, type="cart", team="red", group="carts"),
        event("spawn", id="b", at=[34, 16], radius=0.6, speed=2, group="guards"),
        event("spawn", id="c", at=[34.4, 16], radius=0.6, speed=2, group="guards"),
        event("spawn", id="bird", at=[36, 20], layer=None),
        event("order", id="a", goal=[76, 21]),
        *(event("state", id=name, state="holding") for name in "bc"),
    ]
    for time in range(1, 18):
        lines += [event("frame", t=time, units=[["a", 4 + 2 * time, 21]])]
        if time == 9:
            lines.append(event("build", id="hut", rect=[44.5, 26, 3, 2]))
    path, out = write("game.jsonl", jsonl(*lines, tile_size=2)), tmp_path / "part.yaml"
    status, result = pathviz("extract", path, "--from=5", "--to=17", "--area=12,5,16,11", "-o", out, "--json")
    assert (status, result["notes"]) == (0, ["2 of 3 units are moved a little, to have room."])
    scenario = read_file(out)
    assert (scenario.ground.width, scenario.ground.height, scenario.ground.terrain.tiles[:, 8].tolist().count(0)) == (
        16,
        11,
        1,
    )
    guards, carts = scenario.spawns
    assert (guards.count, carts.at, carts.type.radius, carts.type.speed, carts.team != guards.team) == (
        2,
        ((0.4, 5.5),),
        0.4,
        1,
        True,
    )
    assert scenario.about.endswith("By the run's ids, guards is b, c; carts is a.")
    assert orders_of(scenario) == [(0, "guards", Hold()), (5, "carts", Move((15.5, 5.5)))]
    assert [(one.time, one.action.rect) for one in scenario.commands if isinstance(one.action, Build)] == [
        (4, (10, 8, 2, 1))
    ]
    assert api.check(out).passed


@pytest.mark.slow
def test_a_jam_is_extracted_as_a_test_that_fails_until_it_is_mended(pathviz, write, tmp_path):
    corridor = (
        resources.find("corridor-two-way")
        .read_text()
        .replace("duration: 300", "duration: 45")
        .replace("by: 75", "by: 45")
    )
    pathviz("run", write("corridor.yaml", corridor), "--preset=de", "--trace", tmp_path / "jam.jsonl")
    assert pathviz("extract", tmp_path / "jam.jsonl", "--finding=1", "-o", tmp_path / "jam.yaml")[0] == 0
    assert "deadlock" in " ".join(api.check(tmp_path / "jam.yaml", preset="de").failures)
    assert api.check(tmp_path / "jam.yaml").failures == []


def test_another_engines_jam_is_one_that_ours_clears(data, pathviz, tmp_path):
    trace = data / "traces" / "orca-corridor-jam.jsonl.gz"
    assert pathviz("extract", trace, "--finding=1", "-o", tmp_path / "jam.yaml", "--json")[1]["units"] == 8
    assert api.check(tmp_path / "jam.yaml").failures == []


@pytest.mark.parametrize(
    ("option", "message"),
    [("--area=90,90,5,5", "should be on the map"), ("--from=999", "the run is from 0"), ("--finding=1", "it has 0")],
)
def test_an_excerpt_of_nothing_is_refused(pathviz, tmp_path, option, message):
    status, text = pathviz("extract", "head-on", option, "-o", tmp_path / "x.yaml")
    assert (status, message in text, (tmp_path / "x.yaml").exists()) == (2, True, False)
