"""Soft collision and narrowed ground excuse what such engines do by design, and nothing more."""

import json

import numpy as np
import pytest
from playing import scenario_of
from tracks import lines_of

from pathviz.formats.rules import Rules
from pathviz.testing.engines.grading import grade
from pathviz.testing.engines.job import job_of
from pathviz.testing.engines.program import TRACE, EngineRun

pytestmark = pytest.mark.usefixtures("kernels")
FIELD = "a.......\n........\n........"
GAP = "...#...\n...#...\n.......\n...#...\n...#..."


@pytest.fixture
def breaches(tmp_path):
    """Grades tracks, each a list of times and places, of units that start where their tracks do."""

    def breaches(*tracks, collision="soft", narrowed=False, rate=20, picture=FIELD, kinds=(), rules=None, **keys):
        kinds = [*kinds, *["swordsman"] * len(tracks)]
        groups = {f"g{n}": {"type": kinds[n], "at": [list(track[0][1:])]} for n, track in enumerate(tracks)}
        scenario = scenario_of(picture.replace("a", "."), groups=groups, duration=8, **keys)
        lines = [{"pathviz_trace": 1, "collision": collision}]
        lines += [{"e": "map", "t": 0, "rows": ["."], "agent_radius": 0.3}] if narrowed else []
        lines += lines_of(dict(enumerate(tracks)), rate, 8)
        (tmp_path / TRACE).write_text("".join(f"{json.dumps(line)}\n" for line in lines))
        result = grade(job_of(scenario), EngineRun(tmp_path, 0), Rules(rules or {}))
        return [breach.kind for breach in result.breaches]

    return breaches


def test_only_deep_and_lasting_stacking_is_a_breach(breaches):
    def visit(x, seconds):
        return [(0, 1, 1.5), (1.5, x, 1.5), (1.5 + seconds, x, 1.5), (3 + seconds, 1, 1.5)]

    host = [(0, 2.5, 1.5)]
    assert breaches(visit(2.2, 9), host) == breaches(visit(2.45, 2), host) == []
    assert breaches(visit(2.45, 4), host) == ["overlap"]
    assert breaches(visit(2.45, 4), host, rules={"stacked_seconds": 5}) == []
    assert breaches(visit(2.2, 9), host, rules={"stacked": 0.4}) == ["overlap"]
    assert breaches(visit(2.2, 9), host, collision=None) == ["overlap"]


@pytest.mark.parametrize("rate", [60, 20, 1, 0.5])
def test_no_rate_hides_a_walk_through_a_unit(breaches, rate):
    assert breaches([(0, 1, 1.5), (5, 7, 1.5)], [(0, 6.9, 1.55), (5, 0.9, 1.55)], rate=rate) == ["through_unit"]


def test_to_slow_down_a_little_is_no_collision_but_to_brush_past_or_force_a_way_is(breaches):
    still = [(0, 4, 1.5)]
    assert breaches([(0, 1, 1.5), (2, 3.4, 1.5), (4, 4.6, 1.5), (6, 7, 1.5)], still) == ["through_unit"]
    assert breaches([(0, 1, 1.8), (5, 7, 1.8)], still) == []
    assert breaches([(0, 1, 1.5), (2, 3.4, 1.5), (7, 4.6, 1.5)], still) == []


def test_two_crowds_cannot_walk_through_each_other(breaches):
    places = [(x + 0.5, y + 0.5) for x in range(3) for y in range(3)]
    jitter = np.random.default_rng(1).uniform(-0.15, 0.15, (2, len(places))).tolist()
    west = [[(0, x, y + dy), (5, x + 5, y + dy)] for (x, y), dy in zip(places, jitter[0], strict=True)]
    east = [[(0, x + 5, y + dy), (5, x, y + dy)] for (x, y), dy in zip(places, jitter[1], strict=True)]
    assert breaches(*west, *east) == ["through_unit"]


def test_a_push_is_no_teleport_but_a_leap_with_nobody_near_is(breaches):
    pushed = [(0, 2.5, 1.5), (1, 2.5, 1.5), (1.05, 3, 1.5)]
    assert breaches([(0, 1, 1.5), (1, 2.1, 1.5)], pushed) == []
    assert breaches([(0, 1, 1.5)], pushed) == ["teleport"]


def test_a_unit_may_be_pushed_at_the_speed_of_a_faster_one(breaches):
    tracks = [(0, 0.5, 1.5), (3, 6.5, 1.5)], [(0, 1.25, 1.5), (0.05, 1.25, 1.5), (3, 7.15, 1.5)]
    assert breaches(*tracks, kinds=["cavalry"]) == []


def test_units_that_keep_touching_cannot_outrun_their_speed(breaches):
    assert breaches([(0, 0.5, 1.2), (4, 7.5, 1.2)], [(0, 0.5, 1.81), (4, 7.5, 1.81)]) == ["teleport"]


def test_a_unit_that_holds_may_be_pushed_aside_and_return_but_not_leave(breaches):
    def holding(guard, pusher):
        return breaches(guard, pusher, script=[{"group": "g0", "hold": True}])

    shove, aside = [(0, 1, 1.5), (1, 2, 1.5), (2, 2.8, 1.5), (4, 1, 1.5)], [(0, 2.5, 1.5), (1, 2.5, 1.5), (2, 3.3, 1.5)]
    assert holding(aside, shove) == holding([*aside, (4, 3.3, 1.5), (5, 2.5, 1.5)], shove) == []
    assert holding([*aside, (4, 3.3, 1.5), (5, 3.6, 1.5)], shove) == holding(aside, [(0, 1, 1.5)]) == ["hold"]
    assert holding([*aside, (5, 5.7, 1.5)], [*shove[:3], (5, 5.2, 1.5)]) == ["hold"]


def test_on_narrowed_ground_a_unit_may_brush_a_wall_but_not_enter_one(breaches):
    def along(y):
        return [(0, 1, 2.5), (1, 2, y), (5, 6, y)]

    assert breaches(along(2.2), picture=GAP) == ["in_wall"]
    assert breaches(along(2.2), picture=GAP, narrowed=True) == []
    assert breaches(along(2.1), picture=GAP, narrowed=True) == ["in_wall"]
    for rate in (20, 0.5):
        assert breaches([(0, 1, 0.5), (4.2, 6, 0.5)], picture=GAP, narrowed=True, rate=rate) == ["in_wall"]


@pytest.mark.parametrize("is_a_building", [False, True])
def test_nor_pass_a_gap_that_is_too_narrow(breaches, is_a_building):
    keys = {"kinds": ["wagon"], "narrowed": True, "unit_types": {"wagon": {"radius": 0.7, "speed": 1}}}
    keys |= (
        {"picture": GAP.replace("#", ".", 2), "buildings": {"hut": [3, 0, 1, 2]}} if is_a_building else {"picture": GAP}
    )
    assert breaches([(0, 1, 2.5), (6, 6, 2.5)], **keys) == ["in_wall"]
    assert breaches([(0, 1, 1), (2, 2.45, 0.55), (3, 2.45, 1.5)], **keys) == []
