"""What may excuse a unit: only a change to its own route, or an order. And walls, on the step between two frames."""

import json

import numpy as np
import pytest
from scripted_traces import FIELD, along, at, findings, then, unit, write_trace

from pathviz.search.way_round import has_way_round

pytestmark = pytest.mark.usefixtures("kernels")
GOAL = (35, 5)
PACER = along(*[(5, 5), (9, 5)] * 30)
TWO_DOORS = ["." * 20 + ("." if y in (2, 17) else "#") + "." * 19 for y in range(20)]


@pytest.fixture
def kinds(write):
    def kinds(*units, **more):
        return [found.kind for found in findings(write_trace(write, *units, **more))]

    return kinds


def every(period, event, until=40):
    """`event` makes the facts of each from its number."""
    return [at(time, **event(n)) for n, time in enumerate(np.arange(period, until, period).round(4).tolist())]


def huts(y):
    return lambda n: {"event": "build", "id": n, "rect": [1 + n % 38, y, 1, 1]}


def toggled(rect):
    return lambda n: {"event": "demolish", "id": "b"} if n % 2 else {"event": "build", "id": "b", "rect": rect}


def search(_):
    return {"event": "search", "id": 0}


def click(goal):
    return lambda n: {"event": "order", "id": 0, "goal": goal(n) if callable(goal) else goal}


ELSEWHERE = {
    "nothing": [],
    "huts far off": every(2, huts(18)),
    "huts beside its way": every(2, huts(0)),
    "a hut in every frame": every(0.1, huts(19)),
    "building and demolishing": every(0.5, toggled([30, 12, 2, 2])),
    "a building off the grid": every(0.5, toggled([30.5, 12.5, 2, 2])),
    "map edits": every(1, lambda n: {"event": "tiles", "at": [n % 40, 19], "rows": ["#"]}),
    "new heights": every(1, lambda n: {"event": "tiles", "at": [n % 40, 5], "heights": ["1"]}),
    "a marsh and a road far off": [at(0, "tiles", at=[30, 19], costs=["91"])],
    "the map given again": every(1, lambda n: {"event": "map", "rows": [*FIELD[1:], "#" * n + "." * (40 - n)]}),
    "a gate": every(1, lambda n: {"event": "build", "id": n, "rect": [n % 40, 19, 1, 1], "passable_by": [n % 3]}),
}
FAULTS = {
    "oscillation": (unit(PACER, GOAL), []),
    "detour": (unit(along((2, 2), (2, 17), (10, 17), (10, 2)), (10, 2)), []),
    "repath_storm": (unit(along((2, 5), GOAL), GOAL), every(0.1, search, until=30)),
    "gave_up": (unit(along((2, 5), (12, 5)), GOAL), [at(11, "order", id=0, goal=None)]),
    "gave_up by failing": (unit(along((2, 5), (12, 5)), GOAL), [at(11, "state", id=0, state="failed")]),
    "stuck": (unit(along((2, 5), (12, 5)), GOAL), []),
}


@pytest.mark.parametrize("change", ELSEWHERE)
@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.slow
def test_a_change_elsewhere_excuses_nothing(kinds, fault, change):
    faulty, events = FAULTS[fault]
    assert kinds(faulty, events=[*events, *ELSEWHERE[change]]) == [fault.split()[0]]


@pytest.mark.parametrize(("rate", "scale", "slowness"), [(2, 1, 1), (60, 1, 1), (10, 3, 1), (10, 1, 4)])
def test_pacing_is_found_among_building_at_any_size_and_rate(kinds, rate, scale, slowness):
    rows, events = ["." * 40 * scale] * 20 * scale, every(1, huts(19 * scale))
    assert kinds(unit(PACER, GOAL), rows=rows, events=events, rate=rate, scale=scale, slowness=slowness) == [
        "oscillation"
    ]


def test_building_elsewhere_excuses_nothing_with_no_map(kinds):
    assert kinds(unit(PACER, GOAL), rows=None, events=every(2, huts(18))) == ["oscillation"]


def shut(how, y, is_shut):
    if how == "buildings":
        return {"event": "build", "id": y, "rect": [20, y, 1, 1]} if is_shut else {"event": "demolish", "id": y}
    if how == "tiles":
        return {"event": "tiles", "at": [20, y], "rows": ["#" if is_shut else "."]}
    return {"event": "tiles", "at": [18, y - 1], "costs": [("9" if is_shut else "2") * 5] * 3}


@pytest.mark.parametrize("how", ["buildings", "tiles", "costs"])
def test_a_unit_may_go_to_and_fro_while_its_doors_open_and_shut(kinds, how):
    juggled = unit(along(*[(15, 13), (15, 7)] * 9), (35, 10))
    events = [at(6 * n, **shut(how, y, (y == 2) == (n % 2 == 1))) for n in range(10) for y in (2, 17)]
    assert kinds(juggled, rows=TWO_DOORS, seconds=60, events=events) == []
    assert kinds(juggled, rows=TWO_DOORS, seconds=60) == ["oscillation"]


def test_one_change_to_its_route_does_not_excuse_it_for_ever(kinds):
    events = [at(3, **shut("buildings", 2, True))]
    assert kinds(unit(PACER, GOAL), rows=TWO_DOORS, seconds=60, events=events) == ["oscillation"]


ROUND_BY_THE_FAR_DOOR = unit(along((15, 2.5), (19, 2.5), (19, 17.5), (22, 17.5), (25, 2.5)), (25, 2.5))


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ([], ["detour"]),
        ([at(3, **shut("buildings", 2, True))], []),
        ([at(0, **shut("buildings", 2, True)), at(24, **shut("buildings", 2, False))], []),
        ([at(24, **shut("buildings", 2, True))], ["detour"]),
    ],
    ids=["open", "shut in its face", "opened when it was past", "shut when it was past"],
)
def test_a_detour_is_judged_by_the_ground_that_the_unit_chose_on(kinds, events, expected):
    assert kinds(ROUND_BY_THE_FAR_DOOR, rows=TWO_DOORS, seconds=45, events=events) == expected


@pytest.mark.parametrize(("marsh", "expected"), [("9", []), ("2", ["detour"])])
def test_a_long_way_is_no_detour_if_the_short_way_costs_as_much(kinds, marsh, expected):
    costs = ["9" + "2" * 39] + ["2" * 40] * 19
    costs[:17] = [row[:4] + marsh * 5 + row[9:] for row in costs[:17]]
    events = [at(0, "map", rows=FIELD, costs=costs)]
    assert kinds(FAULTS["detour"][0], events=events) == expected


def test_an_order_may_end_when_its_goal_is_demolished(kinds):
    events = [at(0, "build", id="b", rect=[34, 4, 2, 2]), at(11, "demolish", id="b"), at(11, "order", id=0, goal=None)]
    assert kinds(unit(along((2, 5), (12, 5)), GOAL), events=events) == []


def test_an_order_may_end_while_its_way_is_shut(kinds):
    wall = [at(9, "build", id="b", rect=[20, 0, 1, 20]), at(12, "demolish", id="b")]
    assert kinds(unit(along((2, 5), (12, 5)), GOAL), events=[*wall, at(11, "order", id=0, goal=None)]) == []


def test_it_may_search_as_often_as_its_route_changes(kinds):
    doors = every(0.5, lambda n: shut("buildings", 2, n % 2 == 0), until=15.5)
    walker, searches = unit(along((2, 2.5), (35, 2.5)), (35, 2.5)), every(0.15, search, until=15)
    assert kinds(walker, rows=TWO_DOORS, events=[*doors, *searches]) == []
    assert kinds(walker, rows=TWO_DOORS, events=searches) == ["repath_storm"]


WALKER = unit(along((2, 5), GOAL), GOAL)
CLICKS = {"the same spot": GOAL, "near it": lambda n: (35, 5 + n % 3 * 0.2), "round it": lambda n: (35, 4 + n % 3)}


@pytest.mark.parametrize("where", CLICKS)
@pytest.mark.parametrize(("period", "rate"), [(0.2, 10), (0.1, 10), (0.05, 60), (0.2, 2)])
@pytest.mark.parametrize("delay", [0, 0.3])
@pytest.mark.slow
def test_a_search_for_each_click_is_no_storm(kinds, where, period, rate, delay):
    clicks = every(period, click(CLICKS[where]), until=30)
    searches = [at(one["t"] + delay, "search", id=0) for one in clicks]
    assert kinds(WALKER, events=[*clicks, *searches, at(30, "order", id=0, goal=GOAL)], rate=rate) == []


@pytest.mark.parametrize("where", CLICKS)
@pytest.mark.parametrize("period", [0.2, 1])
@pytest.mark.slow
def test_clicks_do_not_hide_a_real_storm(kinds, where, period):
    events = [*every(period, click(CLICKS[where]), until=30), *every(0.05, search, until=30)]
    assert kinds(WALKER, events=events, rate=20) == ["repath_storm"]


def test_clicking_on_a_stuck_unit_is_no_storm(kinds):
    events = [*every(0.2, click(GOAL)), *every(0.2, search)]
    assert kinds(unit(along((2, 5), (12, 5)), GOAL), events=events) == ["stuck"]


@pytest.mark.parametrize("where", CLICKS)
def test_clicks_on_about_the_same_spot_do_not_hide_pacing(kinds, where):
    assert kinds(unit(PACER, GOAL), events=every(1, click(CLICKS[where]))) == ["oscillation"]


@pytest.mark.parametrize("period", [0.5, 1, 2, 5])
def test_a_player_may_send_a_unit_to_and_fro(kinds, period):
    kiter = unit(along(*[(10, 5), (10 + period, 5)] * 50), GOAL)
    assert kinds(kiter, events=every(period, click(lambda n: GOAL if n % 2 else (1, 5)))) == []


def attack(_):
    return {"event": "order", "id": 0, "target": 1}


def test_a_target_that_stands_still_excuses_nothing(kinds):
    order, target = at(0, **attack(0)), unit(along(GOAL))
    assert kinds(unit(PACER), target, events=[order]) == ["oscillation"]
    storm = every(0.1, search, until=30)
    assert kinds(unit(along((2, 5), (34.3, 5))), target, events=[order, *storm]) == ["repath_storm"]


def test_clicks_on_a_target_and_a_target_that_moves_excuse_searches(kinds):
    chaser, searches = unit(along((2, 5), (34.3, 5))), every(0.15, search, until=24)
    assert kinds(chaser, unit(along(GOAL)), events=[*every(0.15, attack, until=24), *searches]) == []
    assert kinds(chaser, unit(along((10, 5), GOAL)), events=[at(0, **attack(0)), *searches]) == []


def wall_with_a_door(y):
    return ["." * 20 + ("." if row == y else "#") + "." * 19 for row in range(20)]


RUNNER = unit(along((11.5, 5.5), (29.5, 5.5), speed=4), speed=4)
FENCE = [at(0, "build", id="fence", rect=[20.45, 0, 0.1, 20])]
CROSSINGS = {
    "a sealed wall": {"rows": wall_with_a_door(None)},
    "a wall whose door is too far": {"rows": wall_with_a_door(8)},
    "a building": {"events": [at(0, "build", id="b", rect=[20, 2, 1, 8])]},
    "another team's gate": {"events": [at(0, "build", id="b", rect=[20, 2, 1, 8], passable_by=[2])]},
    "a thin fence": {"events": FENCE},
    "a thin fence with no map": {"events": FENCE, "rows": None},
    "a wall, while huts go up beside it": {"rows": wall_with_a_door(None), "events": every(0.1, huts(7))},
}


@pytest.mark.parametrize("name", CROSSINGS)
def test_a_wall_that_is_crossed_between_frames_is_found(kinds, name):
    assert kinds(RUNNER, rate=2, seconds=6, **CROSSINGS[name]) == ["in_wall"]


def test_a_diagonal_wall_has_no_gaps_at_its_corners(kinds):
    rows = ["." * (19 - y) + "#" + "." * (20 + y) for y in range(20)]
    assert kinds(unit(along((5.5, 5.5), (15.5, 15.5), speed=2**0.5), speed=1.5), rows=rows, rate=1) == ["in_wall"]


def test_a_unit_too_wide_for_a_door_did_not_take_it(kinds):
    wide = unit(along((10.5, 5.5), (30.5, 5.5), speed=4), speed=8, radius=1.2)
    assert kinds(wide, rows=wall_with_a_door(6), rate=1, seconds=6) == ["in_wall"]


@pytest.mark.parametrize("speed", [2, None])
@pytest.mark.parametrize("start", [0, 0.25, 0.5, 0.75])
def test_frames_may_cut_the_corners_that_a_unit_walked_round(kinds, speed, start):
    walker = unit(along((19.6, 12), (19.6, 5.5), (21.4, 5.5), (21.4, 12), start=start), speed=speed)
    assert kinds(walker, rows=wall_with_a_door(5), rate=1, seconds=20) == []


@pytest.mark.parametrize(
    "events",
    [
        [at(2.4, "build", id="b", rect=[20, 0, 1, 20])],
        [at(2.4, "build", id="b", rect=[20.4, 0, 0.2, 20])],
        [at(0, "build", id="b", rect=[20, 0, 1, 20]), at(2.1, "demolish", id="b")],
        [at(0, "build", id="b", rect=[20, 0, 1, 20], passable_by=[1])],
        [at(0, "build", id="b", rect=[20, 0, 1, 20]), at(2.2, "gap")],
    ],
    ids=["built behind it", "a fence built behind it", "demolished before it", "its own gate", "a gap in the data"],
)
def test_a_wall_that_may_not_have_been_in_its_way_is_no_fault(kinds, events):
    assert kinds(RUNNER, rate=2, seconds=6, events=events) == []


def test_a_leap_over_a_wall_is_one_finding(kinds):
    assert kinds(unit(then(along((15, 5)), 3, along((25, 5)))), rows=wall_with_a_door(None)) == ["teleport"]


@pytest.mark.parametrize(("longest", "exists"), [(11.99, False), (12.01, True)])
def test_the_way_round_a_box_is_measured_exactly(longest, exists):
    assert has_way_round(np.array([[3.0, -4, 5, 9]]), (0, 0), (8, 0), longest) == exists


def test_the_traces_of_blind_spots_agree_with_their_truth(pathviz, data):
    folder = data / "verdicts" / "blind-spots"
    for name, truth in json.loads((folder / "truth.json").read_text()).items():
        found = {one["kind"] for one in pathviz("analyze", folder / f"{name}.jsonl.gz", "--json")[1]["findings"]}
        assert found <= set(truth.get("kinds", ())), name
        assert bool(found) == ("kinds" in truth), name
