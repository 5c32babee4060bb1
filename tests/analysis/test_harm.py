"""The harm of each kind of finding, the order that it gives, and what findings say that they assume."""

import json
from functools import partial

import pytest
from scripted_traces import along, at, findings, then, unit, write_trace

pytestmark = pytest.mark.usefixtures("kernels")
WALKER, GOAL = along((2, 5), (12, 5)), (35, 5)
WALL = ["." * 20 + "#" + "." * 19] * 17 + ["." * 40] * 3


@pytest.fixture
def trace(write):
    return partial(write_trace, write)


LOSSES = {  # the units, what else is in the trace, and the seconds that they lose
    "stuck": ([unit(WALKER, GOAL)], {}, 30),
    "stuck, and then free": ([unit(then(WALKER, 25, along((12, 5), GOAL)), GOAL)], {}, 15),
    "stuck, with one that joins late": (
        [unit(WALKER, GOAL), unit(along((1.3, 5), (11.3, 5), start=0), GOAL), unit(along((-14, 5), (10.6, 5)), GOAL)],
        {"rows": None},
        30 + 30 + 15.4,
    ),
    "oscillation": ([unit(then(WALKER, 10, along(*[(12, 5), (12, 7)] * 20)), GOAL)], {}, 30 - 4),
    "detour": ([unit(along((2, 2), (2, 10), (10, 10), (10, 2)), (10, 2))], {}, 16),
    "gave_up": ([unit(WALKER, GOAL)], {"events": [at(11, "order", id=0, goal=None)]}, 23),
    "overlap in passing": ([unit(along((2, 5), (30, 5)), (30, 5)), unit(along((12.5, 5)))], {}, 0),
    "overlap at rest": ([unit(along((12.4, 5))), unit(along((12.5, 5)))], {}, 0),
    "in_wall for 6 s": (
        [unit(then(along((14, 5), (19.9, 5)), 12, along((19.9, 5), (10, 5))), (35, 5))],
        {"rows": WALL, "seconds": 14},
        6,
    ),
    "teleport": ([unit(then(WALKER, 7, along((12, 5))))], {}, 0),
}


@pytest.mark.parametrize("name", LOSSES)
def test_harm_is_the_time_that_each_unit_lost(trace, name):
    units, more, seconds = LOSSES[name]
    [found] = findings(trace(*units, **more))
    assert found.kind == name.split()[0].strip(",")
    assert found.harm == pytest.approx(seconds, rel=0.08, abs=2.1 if seconds else 0)


def test_the_most_harmful_finding_is_first_in_every_report(trace, pathviz, tmp_path):
    jumper = unit(then(along((2, 15)), 1, along((9, 15))))
    briefly = unit(then(along((2, 10), (4, 10)), 14, along((4, 10), (35, 10))), (35, 10))
    path, junit = trace(jumper, briefly, unit(WALKER, GOAL)), tmp_path / "f.xml"
    found = pathviz("analyze", path, "--json", "--junit", junit)[1]["findings"]
    assert [one["units"] for one in found] == [[2], [1], [0]]
    assert [one["harm"] for one in found] == pytest.approx([30, 12, 0], abs=2.1)
    assert f"{found[0]['harm']:.0f} unit-seconds lost" in junit.read_text()
    assert "no time lost" in junit.read_text()
    pathviz("extract", path, "--finding", "2", "-o", tmp_path / "second.yaml")
    assert "#1 gets no nearer" in (tmp_path / "second.yaml").read_text()


def assumed(pathviz, path):
    answer = pathviz("analyze", path, "--json")[1]
    [found] = answer["findings"]
    assert all(phrase in found["text"] for phrase in found.get("assumed", []))
    return found.get("assumed", []), [note.split()[1] for note in answer["notes"] if "assumed" in note]


def test_an_assumed_radius_and_speed_are_said_to_be_even_in_a_recording(trace, pathviz, tmp_path):
    path = trace(unit(WALKER, GOAL, radius=None, speed=None))
    expected = ["a radius of 0.30 tiles", "a top speed of 1.05 tiles a second"], ['"radius"', '"speed"']
    assert assumed(pathviz, path) == expected
    pathviz("convert", path, tmp_path / "t.mcap")
    assert assumed(pathviz, tmp_path / "t.mcap") == expected


def test_what_a_spawn_or_the_settings_give_is_not_assumed(trace, pathviz):
    assert assumed(pathviz, trace(unit(WALKER, GOAL))) == ([], [])
    settings = [at(0, "settings", id=0, radius=0.3, speed=1)]
    assert assumed(pathviz, trace(unit(WALKER, GOAL, radius=None, speed=None), events=settings)) == ([], [])


@pytest.mark.parametrize("has_radius", [False, True])
def test_a_table_with_no_radius_column_has_an_assumed_radius(write, pathviz, has_radius):
    rows = [f"{time},{name},{x},5" + ",0.3" * has_radius for time in range(3) for name, x in (("a", 1), ("b", 1.2))]
    path = write("t.csv", "\n".join(["time,id,x,y" + ",radius" * has_radius, *rows]))
    assert ("radius of 0.30" in json.dumps(assumed(pathviz, path))) != has_radius
