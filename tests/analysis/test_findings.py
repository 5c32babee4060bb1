"""Each kind of finding, and the healthy runs that look like one."""

import json
import math
from functools import partial
from xml.etree import ElementTree

import pytest
from playing import play
from recorded import STORED
from scripted_traces import along, at, findings, then, unit, write_trace

from pathviz.analysis.findings.detector_runner import DetectorRunner
from pathviz.formats.rules import Rules, read_rules
from pathviz.sources.opening import Settings, open_file
from pathviz.sources.run import Run

pytestmark = pytest.mark.usefixtures("kernels")
WALL = ["." * 20 + "#" + "." * 19] * 17 + ["." * 40] * 3
GAP = ["." * 20 + "#" + "." * 19] * 10 + ["." * 40] + ["." * 20 + "#" + "." * 19] * 9


@pytest.fixture
def trace(write):
    return partial(write_trace, write)


def circle(time):
    return 12 + 1.5 * math.sin(time / 1.5), 6.5 - 1.5 * math.cos(time / 1.5)


WALKER, GOAL = along((2, 5), (12, 5)), (35, 5)
SEARCHES = [at(10 + n / 4, "search", id=0) for n in range(1, 24)]
FAULTS = {  # the units, what else is in the trace, and the time and place at which it begins
    "overlap": ([unit(along((2, 5), (30, 5))), unit(along((12.5, 5)))], {}, 10, (12.3, 5)),
    "in_wall": ([unit(along((10, 5), (30, 5)))], {"rows": WALL}, 9.8, (19.8, 5)),
    "in_wall building": (
        [unit(along((10, 5), (30, 5)))],
        {"rows": None, "events": [at(0, "build", id="b", rect=[15.5, 4, 2, 2])]},
        5.3,
        (15.3, 5),
    ),
    "in_wall gate": (
        [unit(along((10, 5), (30, 5)), team=2)],
        {"events": [at(0, "build", id="g", rect=[15, 4, 1, 2], passable_by=[1])]},
        4.8,
        (14.8, 5),
    ),
    "in_wall boat": ([unit(along((2, 1), (9, 1)), domain="water")], {"rows": ["~~~~~,,....."] * 2}, 4.8, (6.8, 1)),
    "teleport": ([unit(then(WALKER, 7, along((12, 5))))], {}, 7, (8.9, 5)),
    "teleport by haste": ([unit(then(WALKER, 5, along((7, 5), (11, 5), speed=2)))], {}, 5.1, (7.2, 5)),
    "teleport with no speed": ([unit(then(WALKER, 7, along((12, 5))), speed=None)], {}, 7, (8.9, 5)),
    "stuck": ([unit(WALKER, GOAL)], {}, 10, (12, 5)),
    "stuck at a wall": ([unit(along((10, 5), (19.7, 5)), GOAL)], {"rows": WALL}, 9.7, (19.7, 5)),
    "stuck behind a friend": ([unit(WALKER, GOAL), unit(along((12.6, 5)))], {}, 10, (12, 5)),
    "stuck at the end": ([unit(WALKER, GOAL), unit(along((12.6, 5)), team=2)], {}, 10, (12, 5)),
    "stuck while others pass": (
        [unit(WALKER, GOAL), *(unit(along((10 - 3 * n, 5.7), (60, 5.7)), (60, 5.7)) for n in range(9))],
        {"rows": None},
        10,
        (12, 5),
    ),
    "deadlock": ([unit(WALKER, GOAL), unit(along((22.6, 5), (12.6, 5)), (2, 5))], {}, 10, (12.3, 5)),
    "deadlock of fifty": (
        [
            unit(
                along(
                    (9.7 + side * 20.6 - way * (n // 5) * 0.7, 3 + n % 5 * 0.7),
                    (19.7 + side * 0.6 - way * (n // 5) * 0.7, 3 + n % 5 * 0.7),
                ),
                (38 - side * 36, 4.4),
            )
            for side, way in ((0, 1), (1, -1))
            for n in range(25)
        ],
        {},
        10,
        (20, 4.4),
    ),
    "oscillation": ([unit(then(WALKER, 10, along(*[(12, 5), (12, 7)] * 20)), GOAL)], {}, 10, (12, 6)),
    "oscillation in circles": ([unit(then(WALKER, 10, circle), GOAL)], {"seconds": 60}, 10, (12, 6.5)),
    "oscillation on the spot": (
        [unit(then(WALKER, 10, lambda t: (12 + round(t * 10) % 2 * 0.03, 5)), (12, 5))],
        {},
        10,
        (12, 5),
    ),
    "oscillation past its goal": ([unit(then(WALKER, 10, along(*[(12, 5), (16, 5)] * 20)), (14, 5))], {}, 10, (14, 5)),
    "repath_storm": ([unit(then(WALKER, 16, along((12, 5), GOAL)), GOAL)], {"events": SEARCHES}, 10, (12, 5)),
    "detour": ([unit(along((2, 2), (2, 18), (10, 18), (10, 2)), (10, 2))], {}, 0, (2, 2)),
    "gave_up": ([unit(WALKER, GOAL)], {"events": [at(11, "order", id=0, goal=None)]}, 11, (12, 5)),
    "gave_up by failing": ([unit(WALKER, GOAL)], {"events": [at(11, "state", id=0, state="failed")]}, 11, (12, 5)),
}


@pytest.mark.parametrize("name", FAULTS)
def test_each_fault_is_one_finding_at_its_place_and_time(trace, name):
    units, more, time, place = FAULTS[name]
    [found] = findings(trace(*units, **more))
    assert (found.kind, found.time) == (
        name.split()[0],
        pytest.approx(time, abs=2.1 if found.end > found.time + 5 else 0.6),
    )
    assert math.dist(found.at, place) < 1.5
    assert len(found.units) == (50 if "fifty" in name else 1 + (found.kind in ("overlap", "deadlock")))


@pytest.mark.parametrize("name", ["overlap", "teleport", "stuck", "deadlock", "oscillation", "detour"])
@pytest.mark.parametrize(("scale", "slowness", "rate"), [(10, 1, 10), (1, 5, 10), (1, 1, 2)])
@pytest.mark.slow
def test_thresholds_follow_size_and_speed_at_any_frame_rate(trace, name, scale, slowness, rate):
    units, _, time, _ = FAULTS[name]
    [found] = findings(
        trace(
            *units,
            rows=["." * 40 * scale] * 20 * scale if name == "detour" else None,
            scale=scale,
            slowness=slowness,
            rate=rate,
        )
    )
    assert (found.kind, found.time / slowness) == (name, pytest.approx(time, abs=2.1))


def queuer(number):
    """One goes through the gap every 6 s, and the rest step up."""

    def place(time):
        served, since = divmod(time, 6)
        if served > number:
            return along((19.5, 10.5), (38, 10.5))(time - 6 * (number + 1))
        return 19.5 - 0.7 * (number - served) - max(0.7 - max(since - 0.2, 0), 0) * (served > 0), 10.5

    return unit(place, (38, 10.5))


HEALTHY = {
    "arrived": ([unit(WALKER, (12, 5))], {}),
    "arrived in a crowd": ([unit(along((10 + n % 6 * 0.65, 5 + n // 6 * 0.65)), (10, 5)) for n in range(36)], {}),
    "arrived in a file, in a corridor": (
        [unit(along((30 - n * 0.65, 1.5)), (30, 1.5)) for n in range(20)],
        {"rows": ["#" * 40, "." * 40, "#" * 40]},
    ),
    "in range": ([unit(WALKER)], {"events": [at(0, "order", id=0, goal=[17, 5], range=5)]}),
    "beside its goal's building": (
        [unit(along((10, 5), (14.7, 5)), (18, 5))],
        {"events": [at(0, "build", id="b", rect=[15, 2, 6, 6])]},
    ),
    "working": ([unit(WALKER, GOAL)], {"events": [at(10, "state", id=0, state="working")]}),
    "holding": ([unit(WALKER, GOAL)], {"events": [at(10, "state", id=0, state="holding")]}),
    "a queue that advances": ([queuer(n) for n in range(6)], {"rows": GAP, "seconds": 24}),
    "a wait for an enemy to go": (
        [unit(then(WALKER, 32, along((12, 5), (20, 5))), (20, 5)), unit(along((12.6, 5), (12.6, 9), start=30), team=2)],
        {},
    ),
    "the long way round": ([unit(along((18, 2), (19.5, 17.5), (21.5, 17.5), (23, 2)), (23, 2))], {"rows": WALL}),
    "a patrol": (
        [unit(along(*[(2, 5), (8, 5)] * 9))],
        {"events": [at(n * 6, "order", id=0, goal=[8 - n % 2 * 6, 5]) for n in range(7)]},
    ),
    "two layers": ([unit(along((2, 5), (30, 5)), layer="air"), unit(along((12.5, 5)))], {"rows": WALL}),
    "no layer": ([unit(WALKER, layer=None), unit(WALKER, layer=None)], {}),
    "its own gate": (
        [unit(along((10, 5), (30, 5)))],
        {"events": [at(0, "build", id="g", rect=[15, 4, 1, 2], passable_by=[1])]},
    ),
    "beside a building off the grid": (
        [unit(along((10, 5), (30, 5)))],
        {"events": [at(0, "build", id="b", rect=[15, 5.31, 2, 2])]},
    ),
    "a gap in the data": ([unit(then(WALKER, 30, along((33, 15), (33, 5), GOAL)), GOAL)], {"hole": (11, 30)}),
    "an order that ends at the goal": ([unit(WALKER, (12.5, 5))], {"events": [at(11, "order", id=0, goal=None)]}),
    "giving up the impossible": (
        [unit(WALKER, GOAL)],
        {"rows": WALL[:17], "events": [at(11, "order", id=0, goal=None)]},
    ),
    "searching as it goes": ([unit(along((2, 5), GOAL), GOAL)], {"events": [at(n, "search", id=0) for n in range(30)]}),
}


@pytest.mark.parametrize("name", HEALTHY)
def test_these_are_no_faults(trace, name):
    units, more = HEALTHY[name]
    assert findings(trace(*units, **more)) == []


def test_another_engines_runs_agree_with_their_truth(pathviz, data):
    for name, truth in json.loads((data / "traces" / "truth.json").read_text()).items():
        status, result = pathviz("analyze", data / "traces" / name, "--json")
        assert (status, [one["kind"] for one in result["findings"]]) == (int(bool(truth["must"])), truth["must"])
        if truth["at"]:
            [one] = result["findings"]
            assert (math.dist(one["at"], truth["at"]) < 1, abs(one["time"] - truth["from"]) < 2, one["inferred"]) == (
                True,
            ) * 3


def test_our_own_jam_is_one_deadlock():
    run = Run(open_file("narrow-street", Settings("de")), forgets=True)
    detector = DetectorRunner(run.timeline)
    while run.sim.time < 50:
        detector.observe(run.advance())
    [jam] = detector.findings
    assert (jam.kind, jam.cause, len(jam.units) > 70, 10 < jam.time < 18) == ("deadlock", "head on", True, True)


def test_no_finding_is_an_expectation():
    expect = [{"no_finding": "stuck"}, {"no_finding": "overlap"}, {"no_finding": "stuck", "group": "c"}]
    picture = """
        #########
        B..a.b..A
        #########
        c........
    """
    big = dict.fromkeys("ab", "catapult")
    jammed = play(picture, types=big, enemies="b", preset="de", duration=40, expect=expect)
    assert [verdict.holds for verdict in jammed.verdicts] == [False, True, True]


@pytest.mark.parametrize(
    ("rules", "kinds"),
    [
        ("suppress: [{kind: stuck}]", ["teleport"]),
        ("suppress: [{type: ghost}]", ["stuck"]),
        ("suppress: [{area: [0, 0, 20, 8]}]", ["teleport"]),
        ("suppress: [{kind: [stuck, teleport], type: ghost, area: [0, 0, 20, 8]}]", ["stuck", "teleport"]),
        ("thresholds: {patience: 100}", ["teleport"]),
    ],
)
def test_rules_beside_a_file_suppress_and_set_thresholds(trace, write, pathviz, rules, kinds):
    path = trace(unit(WALKER, GOAL), unit(then(along((2, 15)), 3, along((9, 15))), type="ghost"))
    write("pathviz-rules.yaml", rules)
    assert [one["kind"] for one in pathviz("analyze", path, "--json")[1]["findings"]] == kinds


def test_format_1_of_rules_opens_whole():
    rules = read_rules(STORED / "rules-1.yaml")
    assert (rules["patience"], rules["detour"], rules["overlap"]) == (30, 2.5, Rules()["overlap"])
    assert [(one.kinds, one.types, one.area) for one in rules.suppressions] == [
        ({"overlap"}, {"villager"}, None),
        ({"stuck", "deadlock"}, set(), (10, 4, 6, 3)),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("thresholds:\n  patence: 3", 'r.yaml:2: thresholds has the unknown key "patence". Did you mean "patience"?'),
        ("suppress:\n  - {kind: stuk}", 'Did you mean "stuck"?'),
        ("suppress:\n  - {why: all}", 'r.yaml:2: a suppression needs "kind"'),
    ],
)
def test_bad_rules_name_their_line(pathviz, write, text, message):
    status, output = pathviz("analyze", "head-on", "--rules", write("r.yaml", text))
    assert (status, message in output) == (2, True), output


def test_reports_keep_a_users_text_as_text(pathviz, write, tmp_path):
    name = "<b>&\x1b"
    spawns = ({"e": "spawn", "id": unit, "at": [1, 1]} for unit in (name, 2))
    path = write("t.jsonl", "\n".join(map(json.dumps, [{"pathviz_trace": 1}, *spawns])))
    status, text = pathviz("analyze", path, "--junit", tmp_path / "r.xml", "--html", tmp_path / "r.html")
    suite, page = ElementTree.parse(tmp_path / "r.xml").getroot(), (tmp_path / "r.html").read_text()
    assert (status, "\x1b" in text, suite.get("tests"), suite.get("failures")) == (1, False, "16", "1")
    assert ("<b>&" in page, "#&lt;b&gt;&amp;\\x1b</a>" in page) == (False, True)


def test_an_overlap_is_told_at_its_deepest(trace):
    [found] = findings(trace(unit(along((2, 5), (12, 5)), (12, 5)), unit(along((6, 5), (6, 5.001)))))
    assert (found.kind, found.text) == ("overlap", "#0 and #1 overlap by 0.60 tiles")


def test_a_suppressed_deadlock_takes_its_queue_with_it(trace, write):
    west, east = (along((x, 10.5), (end, 10.5)) for x, end in ((12, 20.15), (29, 20.85)))
    late = unit(along((2, 10.5), (19.5, 10.5)), (38, 10.5))
    path = trace(unit(west, (38, 10.5)), unit(east, (2, 10.5)), late, rows=GAP, seconds=60)
    assert [(one.kind, len(one.units)) for one in findings(path)] == [("deadlock", 3)]
    assert findings(path, read_rules(write("rules.yaml", "suppress: [{kind: deadlock}]"))) == []


def test_a_wait_is_dated_from_its_last_step(trace):
    walker, guard = unit(along((2.5, 10.5), (19.9, 10.5)), (36.5, 10.5)), unit(along((20.5, 10.5), (20.5, 10.501)))
    [found] = findings(trace(walker, guard, rows=GAP, seconds=30, events=[at(0, "state", id=1, state="holding")]))
    assert (found.kind, found.time) == ("stuck", pytest.approx(17.4, abs=0.5))


def test_what_cannot_be_told_is_skipped_and_not_passed(trace, pathviz, tmp_path):
    round_a_wall = unit(along((18, 2), (18, 18), (22, 18), (22, 2)), (22, 2))
    assert pathviz("analyze", trace(round_a_wall, rows=None), "--junit", tmp_path / "j.xml")[0] == 0
    tests = ElementTree.parse(tmp_path / "j.xml").iter("testcase")
    assert [test.get("name") for test in tests if test.find("skipped") is not None] == [
        "no detour",
        "no costly_route",
        "no idle_gap",
    ]
