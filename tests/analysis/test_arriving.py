"""The findings not_surrounding, stopped_short and idle_gap, each with its healthy twins."""

import pytest
from arrival_scenes import (
    APART,
    HALF,
    Logging,
    Scene,
    army,
    attack,
    disc,
    door,
    file_of,
    queue,
    ring,
    siege,
    through,
    trace_of,
    walk,
)
from scripted_traces import findings

from pathviz.formats.rules import Rules

pytestmark = pytest.mark.usefixtures("kernels")
KINDS = ("not_surrounding", "stopped_short", "idle_gap")


def behind(places, count):
    """Adds a file behind the first of some places, which is to the west."""
    return [*places, *file_of(count, APART - places[0][0], y=places[0][1])]


def shifted(scene, x, y):
    scene.units = [
        (
            lambda time, place=place: (place(time)[0] + x, place(time)[1] + y),
            order | ({"goal": (x, y)} if "goal" in order else {}),
        )
        for place, order in scene.units
    ]
    return scene


def with_bystanders(scene, places):
    for place in places:
        scene.add(walk(place))
    return scene


def corridor(width):
    return [(-HALF, -3, HALF, 0), (-HALF, width, HALF, width + 3)]


def round_building(count):
    side = [-1.9 + step * 3.8 / 6 for step in range(7)]
    return [place for y in sorted(side, key=abs) for place in ((-2.32, y), (2.32, y), (y, 2.32), (y, -2.32))][:count]


def waiting_for_oncoming():
    scene = through(Scene(40, door(2)), [28 + number * 0.52 for number in range(8)], lane=1.6)
    for number in range(9):
        scene.add(walk((3 + 3.3 * number, 0.5), (-4, 0.5), (-12, -2 - number)), goal=(-12, -2 - number))
    return scene


def taking_turns():
    scene = Scene(56, door(2, 6))
    for way, lane in ((1, 1.6), (-1, 0.4)):
        starts = [1 + 7 * (2 * (number // 3) + (way < 0)) + number % 3 * 0.52 for number in range(12)]
        through(scene, starts, lane, way, length=6)
    return scene


def with_gate(scene, shut):
    """The door is built up for each of some spans of time."""
    for start, end in shut:
        scene.events += [
            lambda placed, t=start: {
                "e": "build",
                "t": t,
                "id": "gate",
                "polygon": [placed(x, y) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))],
            },
            lambda placed, t=end: {"e": "demolish", "t": t, "id": "gate"},
        ]
    return scene


def in_bursts(pause, size=3):
    return through(
        Scene(4 * pause + 6, door()), [3 + number // size * pause + number % size * 0.52 for number in range(5 * size)]
    )


FAULTS = {  # each has its kind, units that must be named, and units that must not be
    "a file behind one attacker": (attack(file_of(6)), "not_surrounding", range(2, 7), [0, 1]),
    "a range between centres": (attack(file_of(6), 0.7), "not_surrounding", range(2, 7), [0, 1]),
    "a reach between edges": (attack(file_of(6, 1.4), 0.8), "not_surrounding", range(2, 7), [0, 1]),
    "one behind another": (attack(file_of(2)), "not_surrounding", [2], [0, 1]),
    "a loose file": (attack(file_of(5, apart=1.1)), "not_surrounding", range(2, 6), [0, 1]),
    "archers out of range": (attack(file_of(6, 5), 5), "not_surrounding", range(2, 7), [0, 1]),
    "a heap on one side": (attack(disc(13, keeps=lambda x, y: x < 0.01)[1:]), "not_surrounding", range(4, 13), [0]),
    "a target at a wall": (
        shifted(attack(file_of(5), walls=[(1, -9, 3, 9)]), 0.65, 0),
        "not_surrounding",
        range(2, 6),
        [1],
    ),
    "a building": (siege(file_of(8, 3), 3), "not_surrounding", range(1, 8), [0]),
    "a long line": (army(file_of(35, 0)), "stopped_short", range(8, 35), range(3)),
    "a line of ten": (army(file_of(10, 0)), "stopped_short", range(5, 10), range(2)),
    "a loose line": (army(file_of(20, 0, 1)), "stopped_short", range(6, 20), range(2)),
    "a line behind a range": (army(file_of(30, 2), reach=2), "stopped_short", range(8, 30), [0]),
    "a column of three": (
        army([one for y in (0, -APART, APART) for one in file_of(20, 0, y=y)]),
        "stopped_short",
        [19, 39, 59],
        [0],
    ),
    "a crowd to one side": (army(disc(60, centre=(-3.2, 0))), "stopped_short", [], []),
    "a crowd with the goal on its rim": (army(disc(120, centre=(-3.3, 0))), "stopped_short", [], []),
    "a line in a wide street": (
        shifted(army(file_of(35, 0), walls=corridor(6)), 0, 3),
        "stopped_short",
        range(12, 35),
        [0],
    ),
    "one every 3 s": (queue(3), "idle_gap", range(4, 12), []),
    "one every 2 s": (queue(2, 16), "idle_gap", range(6, 16), []),
    "one every 6 s": (queue(6, 8), "idle_gap", range(4, 8), []),
    "a loose queue": (queue(3, apart=1), "idle_gap", range(4, 12), []),
    "a wide door": (queue(1.5, 20, width=3), "idle_gap", range(8, 20), []),
    "one at a time in a corridor": (queue(5, 9, length=5), "idle_gap", range(4, 9), []),
    "bursts": (in_bursts(8, 2), "idle_gap", range(6, 10), []),
}
HEALTHY = {
    "a ring": attack(ring(6)),
    "a ring with a queue": attack(behind(ring(6), 5)),
    "a ring of five": attack(behind(ring(5), 5)),
    "four sides": attack(behind(ring(4), 5)),
    "two rings": attack(disc(19)[1:]),
    "a doorway": shifted(attack(file_of(6), walls=door()), 0.5, 0.5),
    "a corridor": shifted(attack(file_of(6), walls=corridor(1)), 0, 0.5),
    "a corner": shifted(
        attack(behind([(-APART, 0), (0, -APART)], 4), walls=[(1, -9, 3, 3), (-9, 1, 3, 3)]), 0.65, 0.65
    ),
    "bodyguards": with_bystanders(attack(file_of(5)), ring(6)[1:]),
    "archers in range": attack(file_of(6, 2), 6),
    "archers in range of its edge": attack(file_of(3, 4.3), 5),
    "a building with no side free": siege(behind(round_building(28), 5), 0.1),
    "a building with all in range": siege(file_of(5, 2.4), 5),
    "a crowd": army(disc(35)),
    "a large crowd": army(disc(120)),
    "a loose crowd": army(disc(35, 1.1)),
    "a square": army([(x - 2.5, y - 2.5) for x in range(6) for y in range(6)]),
    "half a disc": army(disc(50, keeps=lambda x, y: x < 0.01)),
    "a crowd at a wall": shifted(army(disc(50, keeps=lambda x, y: x < 0.01), walls=[(1, -9, 3, 9)]), 0.6, 0),
    "a crowd in a corner": shifted(
        army(disc(50, keeps=lambda x, y: max(x, y) < 0.01), walls=[(1, -9, 3, 3), (-20, 1, 3, 3)]), 0.6, 0.6
    ),
    "a line of five": army(file_of(5, 0)),
    "a line in a corridor": shifted(army(file_of(35, 0), walls=corridor(1)), 0, 0.5),
    "two files in a corridor": shifted(
        army([one for y in (-0.4, 0.4) for one in file_of(18, 0, y=y)], walls=corridor(2)), 0, 1
    ),
    "a formation": army(file_of(35, 0), file_of(35, 0)),
    "a rank": army([(0, (number - 10) * APART) for number in range(21)]),
    "a line in range": army(file_of(12, 0), reach=8),
    "a goal that others have taken": with_bystanders(army(disc(91)[61:]), disc(61)),
    "a busy door": queue(0.52, 30),
    "an orderly door": queue(1, 24),
    "a busy corridor": queue(0.6, 30, length=6),
    "oncoming traffic": waiting_for_oncoming(),
    "taking turns": taking_turns(),
    "one long pause": through(Scene(24, door()), [1 + number * 0.6 + 7 * (number > 9) for number in range(24)]),
    "a gate that shuts": with_gate(in_bursts(9, 2), [(5.5 + 9 * number, 11.8 + 9 * number) for number in range(4)]),
    "a slow column": Scene(
        50, door(3), units=[(walk((-1 - n, 1.5), (30 - n, 1.5), speed=0.3), {"goal": (30 - n, 1.5)}) for n in range(16)]
    ),
}
LOGGINGS = {
    "centimetres": Logging(degrees=90, length=100, rate=2),
    "small tiles": Logging(degrees=200, size=3, length=0.5, states="idle"),
    "slow": Logging(degrees=300, slowness=3, rate=2, states="ended"),
    "fast": Logging(degrees=37, slowness=0.6, rate=60, has_speeds=False),
    "noisy": Logging(degrees=160, rate=20, is_uneven=True, noise=0.02, collision="soft"),
    "noisy and bare": Logging(rate=10, is_uneven=True, noise=0.04, collision="soft", has_speeds=False),
    "mesh": Logging("mesh", degrees=25, length=1.5, collision="soft", states="ended"),
    "floors": Logging("floors", degrees=130, length=130, rate=3, is_uneven=True, noise=0.03, collision="soft"),
}


@pytest.fixture
def found(write):
    return lambda scene, how, rules=None: findings(write("t.jsonl", trace_of(scene, how)), rules)


def variants(scenes, quick):
    """Each scene plainly logged, and in one other way. Only some are in the quick tests."""
    ways = [*LOGGINGS]
    for number, name in enumerate(scenes):
        yield pytest.param(name, Logging(rate=2), id=name, marks=[pytest.mark.slow] * (name not in quick))
        way = ways[number % len(ways)]
        yield pytest.param(name, LOGGINGS[way], id=f"{name}, {way}", marks=pytest.mark.slow)


QUICK_FAULTS = ("a range between centres", "archers out of range", "a building", "a crowd to one side", "a wide door")
QUICK_HEALTHY = (
    *("four sides", "a doorway", "a corner", "archers in range of its edge", "half a disc", "a line in a corridor"),
    *("a formation", "a rank", "an orderly door", "oncoming traffic", "a gate that shuts"),
)


@pytest.mark.parametrize(("name", "how"), [*variants(FAULTS, QUICK_FAULTS)])
def test_a_fault_is_one_finding_that_names_its_units(found, name, how):
    scene, kind, named, innocent = FAULTS[name]
    [finding] = [one for one in found(scene, how) if one.kind != "overlap"]  # scripted units do not dodge each other
    assert finding.kind == kind
    assert {*named} <= {*finding.units} <= {*range(len(scene.units))} - {*innocent}


@pytest.mark.parametrize(("name", "how"), [*variants(HEALTHY, QUICK_HEALTHY)])
def test_a_healthy_twin_is_quiet(found, name, how):
    assert [one.text for one in found(HEALTHY[name], how) if one.kind in KINDS or "; " in one.text] == []


def test_a_queue_for_a_target_says_where_the_room_is_and_what_it_cost(found):
    [finding] = found(attack(file_of(6)), Logging("mesh", length=100, rate=2))
    assert finding.text.startswith("5 units queue behind #1 to reach #0, which has 5 free places in range")
    assert 90 < float(finding.text.split("the nearest ")[1].split()[0]) < 110
    assert (finding.time, finding.harm) == pytest.approx((3, 5 * 21), rel=0.1, abs=1)


def test_a_line_says_how_near_it_could_be_and_what_it_cost(found):
    [finding] = found(army(file_of(35, 0)), Logging("none", rate=2))
    assert "29 of 35 units stopped short of their goal, #34 by 21.1 tiles" in finding.text
    assert "all would fit within 2.1 of it" in finding.text
    assert finding.harm == pytest.approx(sum(APART * number - 2.07 for number in range(6, 35)) / 1.2, rel=0.02)


def test_an_idle_gap_gives_its_flow_and_what_it_cost(found):
    [finding] = found(queue(3), Logging("floors", rate=2))
    assert "one goes through every 3.0 s, and there is room for one every 0.28 s" in finding.text
    assert (finding.height, *finding.at) == pytest.approx((3, HALF + 0.5, HALF + 0.5))
    assert finding.harm == pytest.approx(sum(3 + number * (3 - APART / 1.2) for number in range(12)), rel=0.15)


@pytest.mark.parametrize(
    ("scene", "states", "kind", "reason"),
    [
        (attack(file_of(6, apart=1.5)), "moving", "stuck", "they queue for #0, which has free sides"),
        (siege(file_of(8, 2.32), 0.1), "", "stuck", 'they queue for the building "b0"'),
        (army(file_of(14, 0, 1.5)), "ended", "gave_up", "its army has stopped short"),
    ],
)
def test_a_stuck_or_gave_up_keeps_its_kind_and_gains_the_reason(found, scene, states, kind, reason):
    [finding] = found(scene, Logging(rate=2, states=states))
    assert (finding.kind, finding.text.count(reason)) == (kind, 1)
    assert {5, 6} <= {*finding.units}


def test_a_line_that_was_told_to_hold_has_not_stopped_short(found):
    scene = army(file_of(20, 0))
    scene.events += [
        lambda placed, unit=unit: {"e": "state", "t": 4, "id": unit, "state": "holding"} for unit in range(20)
    ]
    assert found(scene, Logging(rate=2)) == []


@pytest.mark.parametrize(
    ("scene", "threshold"),
    [
        (attack(file_of(6)), {"free_places": 6}),
        (army(file_of(12, 0)), {"stopped_short": 30}),
        (queue(3, 8), {"idle_gap": 0.05}),
    ],
)
def test_the_rules_can_allow_it(found, scene, threshold):
    assert len(found(scene, Logging(rate=2))) == 1
    assert found(scene, Logging(rate=2), Rules(threshold)) == []


def test_chokepoints_are_not_looked_for_without_a_queue(found, monkeypatch):
    monkeypatch.delattr("pathviz.analysis.chokepoints.history.find_chokepoints")
    assert found(through(Scene(12, door()), [0] * 8, apart=1), Logging(rate=2)) == []
