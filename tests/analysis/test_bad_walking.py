"""tailgating, stop_and_go and costly_route: each in its scenes and their healthy twins, however they are logged."""

import json
import math

import pytest
from scripted_traces import along, findings
from walking_scenes import MARSH, SCENES, Logging, Scene, Walker, any_logging, trace_of

from pathviz.formats.rules import Rules
from pathviz.timeline.findings import BAD_MOVEMENT_KINDS

pytestmark = pytest.mark.usefixtures("kernels")
QUICK = (
    *("a file tailgates", "follows in a corridor", "a block keeps its ram's pace", "halts at each click"),
    *("a queue moves up", "an archer stops in range", "an army crosses a marsh", "takes the road"),
)


@pytest.fixture
def found_in(write):
    def found_in(scene, log=None, rules=None):
        return findings(write("t.jsonl", trace_of(SCENES.get(scene, scene), log or Logging(rate=5))), rules)

    return found_in


def assert_right(found, scene, log):
    found = [one for one in found if one.kind in BAD_MOVEMENT_KINDS]
    assert [(one.kind, tuple(sorted(one.units))) for one in found] == [(scene.kind, scene.named)] * bool(scene.kind), (
        log
    )
    assert sum(one.harm for one in found) * log.haste == pytest.approx(scene.lost, rel=0.25, abs=1.5), log


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * (name not in QUICK)) for name in SCENES]
)
def test_each_scene_gets_its_verdict(found_in, name):
    log = Logging(rate=5, has_states="states" in SCENES[name].needs)
    assert_right(found_in(name, log), SCENES[name], log)


@pytest.mark.slow
@pytest.mark.parametrize("name", SCENES)
def test_the_verdict_does_not_depend_on_how_a_game_is_laid_out_or_logged(found_in, name):
    for log in filter(lambda log: log.shows(SCENES[name]), map(any_logging, range(1, 8))):
        assert_right(found_in(name, log), SCENES[name], log)


@pytest.mark.parametrize(
    ("name", "cause", "words"),
    [
        ("tailgates", "", "#1 stays behind the slower #0, although it has room to pass: in 30 s at 80.0 of its 200"),
        ("halts at each rare click", "orders", "#0 halts at each new order: 14 halts in 28 s cost it 14 s"),
        ("a chaser stutters", "chase", "#1 stops and starts, and does not get within range of #0"),
        ("crosses a marsh", "", "#0 takes a route that costs 2.5 times the best: 2600 world units over"),
    ],
)
def test_the_text_gives_the_cost_in_the_games_own_units(found_in, name, cause, words):
    [found] = found_in(name, Logging(length=100, rate=5))
    assert (found.cause, found.text[: len(words)]) == (cause, words)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "seed"),
    [("a chaser stutters", 14), ("a chaser stutters just out of range", 21), ("the prey is faster", 16)],
)
def test_a_chase_is_judged_rightly_from_few_uneven_frames(write, name, seed):
    found = findings(write("t.jsonl", trace_of(SCENES[name], any_logging(seed), seed)))
    assert [one.kind for one in found] == [SCENES[name].kind] * bool(SCENES[name].kind)


def test_halts_between_frames_are_inferred_from_the_orders(found_in):
    [found] = found_in("halts at each click", Logging(rate=2))
    assert (found.cause, found.is_inferred) == ("orders", True)


@pytest.mark.slow
@pytest.mark.parametrize("has_speeds", [True, False])
@pytest.mark.parametrize("ticks", [2, 5])
def test_an_engine_that_moves_less_often_than_it_logs_does_not_stop_and_go(found_in, ticks, has_speeds):
    found = found_in("walks slowly", Logging(rate=20, ticks=ticks, has_speeds=has_speeds))
    assert "stop_and_go" not in [one.kind for one in found]


@pytest.mark.slow
def test_jitter_in_the_positions_of_a_slow_unit_is_no_halt(found_in):
    assert not found_in("walks slowly", Logging(angle=math.pi / 5, haste=0.6, rate=20, is_uneven=True, noise=0.01))


@pytest.mark.parametrize(("cost", "kinds"), [(1, []), (6, ["costly_route"])])
def test_a_unit_with_costs_of_its_own_is_judged_by_those(write, cost, kinds):
    text = trace_of(SCENES["crosses a marsh"], Logging(ground="mesh", rate=5))
    if kinds:
        text = text.replace('"4": 4', '"4": 1')
    own = {"e": "settings", "t": 0, "id": 0, "area_rules": f"4:{cost}"}
    text = text.replace('{"e": "order"', f'{json.dumps(own)}\n{{"e": "order"', 1)
    assert [one.kind for one in findings(write("t.jsonl", text))] == kinds


def test_a_route_that_is_both_long_and_costly_is_one_detour(found_in):
    winding = Walker(along((3, 2), (24, 2), (24, 5), (8, 5), (8, 7), (29, 7), (29, 2), speed=4), (29, 2), speed=4)
    assert [one.kind for one in found_in(Scene((winding,), ground=MARSH))] == ["detour"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "threshold", "value"),
    [
        ("tailgates", "tailgating", 31),
        ("tailgates", "lost_share", 0.65),
        ("a chaser stutters", "halts", 16),
        ("a chaser stutters", "lost_seconds", 15),
        ("crosses a marsh", "costly_route", 2.7),
    ],
)
def test_a_threshold_allows_it(found_in, name, threshold, value):
    assert not found_in(name, rules=Rules({threshold: value}))
