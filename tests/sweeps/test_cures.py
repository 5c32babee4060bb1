"""The search for cures: its candidates, its judgement, and `pathviz cure`."""

import shlex
import sys
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path

import pytest

from pathviz.formats.rules import Rules
from pathviz.reports.findings import find_faults
from pathviz.scenario.commands import Command, GiveOrder, Intervention, Move, SetParameters
from pathviz.scenario.parameters import PARAMETERS, Parameter, preset_values
from pathviz.scenario.scenario import Scenario
from pathviz.sources.opening import Settings, open_scenario
from pathviz.sources.source import played
from pathviz.sweeps.cures import wording
from pathviz.sweeps.cures.candidates import Candidates, declared_candidates, given_candidates
from pathviz.sweeps.cures.case import FaultyCase, case_of
from pathviz.sweeps.cures.reduction import fewest
from pathviz.sweeps.cures.search import CureSearch
from pathviz.testing.engine_under_test import EngineUnderTest
from pathviz.testing.executors.local import LocalExecutor
from pathviz.testing.fault_watch import FaultWatch, WatchedRun
from pathviz.testing.result import Result
from pathviz.testing.shrinking.original_run import OriginalRun
from pathviz.timeline.findings import JAMS, Finding

CORRIDOR = """
map: |
  .....######.....
  ................
  .....######.....
unit_types: {walker: {radius: 0.38, speed: 2}}
groups:
  a: {type: walker, at: [[2.5, 1.5]]}
  b: {type: walker, at: [[13.5, 1.5]]}
script: [{group: a, move: [15.5, 0.5]}, {group: b, move: [0.5, 2.5]}]
preset: de
params: {watchdog: 0}
duration: 20
"""
MEETING = """
map: [............, ............, ............]
groups:
  a: {type: swordsman, at: [[3.5, 1.5]]}
  b: {type: swordsman, at: [[8.5, 1.5]]}
script: [{group: a, move: [10.5, 1.5]}, {group: b, move: [1.5, 1.5]}]
duration: 16
"""
BUMPER = shlex.join([sys.executable, "-S", str(Path(__file__).parents[1] / "testing" / "bumper.py")])
FEW = ("--seeds", "2", "--jobs", "1")


@pytest.fixture
def case(write):
    scenario: Scenario = open_scenario(write("corridor.yaml", CORRIDOR), Settings())
    finding = Finding("deadlock", 3, (8, 1.5), (0, 1), "they meet", "head on")
    watch = FaultWatch(frozenset(JAMS), frozenset((0, 1)), finding.at, 0, 60, 0)
    return FaultyCase(scenario, (), Rules(), finding, frozenset({"deadlock"}), preset_values("de"), watch, 50)


class ScriptedExecutor:
    """In place of an engine, a function of the change and the seed gives each run's fault, and may give more."""

    def __init__(self, play):
        self.play, self.runs = play, []

    def capacity(self):
        return 2

    def submit(self, task):
        self.runs.append((task.own, task.scenario.seed))
        seen, future = self.play(task.own, task.scenario.seed), Future()
        if isinstance(seen, str):
            seen = WatchedRun(seen, frozenset(), {"late_total": 100 if seen else 10})
        future.set_result(Result("de", task.scenario.seed, 0, "", [], [], 0, 0, 0, watched=seen))
        return future

    def result_of(self, future, task):
        return future.result()


def search(case, play, candidates):
    executor = ScriptedExecutor(play)
    return CureSearch(case, executor, True, lambda text, share: None).run(candidates), executor.runs


def switches(*names):
    return Candidates(dict.fromkeys(names, (True,)))


@pytest.mark.parametrize("needed", ["a", "p", "bo", "cdk", "abcdefghijklmnop"])
def test_a_bundle_is_reduced_to_what_is_needed(needed):
    assert fewest("abcdefghijklmnop", lambda some: {*needed} <= {*some}) == [*needed]


def test_candidates_follow_from_the_declarations(case, monkeypatch):
    off = dict.fromkeys(("age1", "de", "improved"), 0)
    monkeypatch.setitem(PARAMETERS, "give", Parameter("Steering", "percent", off, 0, 80, ""))
    found = declared_candidates(replace(case, values=preset_values("de")))
    assert (found.values["give"], found.values["pushing"], found.values["smooth_paths"]) == (
        (20, 40, 80),
        (True,),
        (False,),
    )
    assert found.values["wait_limit"][-2:] == (22.5, 90)
    assert [bundle.get("give") for bundle in found.bundles] == [None, 40]
    assert "algorithm" not in found.values


def test_values_near_those_of_an_engines_own_parameters():
    found = given_candidates((), {"lanes": 4, "pace": 0.5, "shove": False, "mood": "calm"})
    assert found.values == {"lanes": (2, 8), "pace": (0.25, 1.0), "shove": (True,)}
    assert len(found.pairs) == 8


def test_cures_are_ranked_and_false_ones_are_told_apart(case):
    def play(change, seed):
        faults = {"quit": "gave_up", "dance": "oscillation", "lucky": "stuck" if seed == 3 else "", "same": "stuck"}
        figures = {"good": (10, 5), "better": (5, 50), "slow": (120, 5)}
        if (name := next(iter(change), "")) in faults:
            return faults[name]
        late, stops = figures.get(name, (100, 5))
        kinds = {"overlap"} if name == "better" else set()
        return WatchedRun("" if name else "deadlock", frozenset(kinds), {"late_total": late, "hard_stops": stops})

    answer, runs = search(case, play, switches("quit", "dance", "lucky", "same", "good", "better", "slow"))
    assert [(wording.set_line(one), one.saved, wording.drawbacks(one)) for one in answer.cures] == [
        ("--set better=on", 95, ["new finding: overlap", "hard stops: 5 to 50"]),
        ("--set good=on", 90, []),
    ]
    reasons = {next(iter(one.change)): one.objection for one in answer.false_cures}
    assert reasons == {"quit": "gives_up", "dance": "renamed", "lucky": "some_seeds", "slow": "no_gain"}
    assert [seed for change, seed in runs if "same" in change] == [1]


@pytest.mark.parametrize(
    ("faulty", "seeds", "is_sure"), [(range(99), 4, True), (range(1, 99, 2), 12, True), ([1], 20, False)]
)
def test_a_fault_that_comes_seldom_needs_more_seeds(case, faulty, seeds, is_sure):
    answer, _ = search(case, lambda change, seed: "deadlock" if seed in faulty and not change else "", switches("a"))
    assert (len(answer.unchanged), answer.is_sure, len(answer.cures)) == (seeds, is_sure, 1)
    assert ("from luck" in wording.seeds_text(answer)) != is_sure


def test_a_bundle_keeps_a_change_that_only_another_seed_needs(case):
    def play(change, seed):
        return "" if {*("bdf" if seed == 4 else "bf")} <= change.keys() else "deadlock"

    answer, _ = search(case, play, Candidates({}, (dict.fromkeys("abcdefg", True),)))
    assert [[*one.change] for one in answer.cures] == [["b", "d", "f"]]


def test_a_change_comes_at_the_time_gone_back_to_and_later_tuning_does_not_undo_it(case):
    later = Intervention(900, (Command(SetParameters((("pushing", 0), ("lanes", 1)))),))
    case = replace(case, agenda=(later,), watch=replace(case.watch, start=30))
    own, other = (case.task({"pushing": True}, round) for round in (0, 1))
    assert [(one.tick, one.commands[0].action.values) for one in own.agenda] == [
        (600, (("pushing", 1),)),
        (900, (("lanes", 1),)),
    ]
    assert ("pushing" in own.scenario.params, other.scenario.params["pushing"], other.scenario.seed) == (False, 1, 2)
    delays = {one.time for one in other.scenario.commands if isinstance(one.action, GiveOrder)}
    assert len(delays) == 2
    assert all(0 < delay < 0.5 for delay in delays)


@pytest.mark.slow
def test_the_command_prints_a_line_that_cures_and_rejects_giving_up(pathviz, write):
    path = write("corridor.yaml", CORRIDOR)
    varied = ("--vary", "right_of_way", "--vary", "wait_limit=2", "--vary", "facings=8")
    status, facts = pathviz("cure", path, *varied, "--seeds", 2, "--jobs", 2, "--json")
    assert (status, facts["finding"]["kind"], facts["faulty_seeds"], facts["sure"]) == (0, "deadlock", [1, 2], True)
    [cure] = facts["cures"]
    assert (cure["set"], cure["saved"] > 40) == ("--set right_of_way=on", True)
    assert [(one["values"], one["reason"]) for one in facts["rejected"]] == [
        ({"facings": 8}, "stays"),
        ({"wait_limit": 2}, "gives_up"),
    ]
    assert (pathviz("analyze", path)[0], pathviz("analyze", path, *cure["set"].split())[0]) == (1, 0)


@pytest.mark.slow
def test_a_change_that_delays_the_fault_past_the_scenarios_end_is_no_cure(pathviz, write):
    engine = ("--engine", BUMPER, "--stay-up")
    path = write("meeting.yaml", MEETING)
    status, facts = pathviz("cure", path, *engine, "--vary", "dawdle=15", *FEW, "--json")
    assert (status, facts["cures"], facts["rejected"][0]["reason"]) == (1, [], "stays")


@pytest.mark.slow
def test_a_recording_goes_back_to_the_orders_that_led_to_the_fault(write, kernels):
    scenario = open_scenario(write("corridor.yaml", CORRIDOR), Settings())
    scenario = replace(scenario, commands=scenario.commands[:2], duration=50)
    orders = Command(GiveOrder((0,), Move((15.5, 0.5)))), Command(GiveOrder((1,), Move((0.5, 2.5))))
    source = played(scenario, agenda=[Intervention(600, orders)])
    findings = find_faults(source.timeline, Rules())[0]
    case = case_of(OriginalRun(scenario, source.timeline, source.recording), findings[0], findings, Rules())
    with LocalExecutor(EngineUnderTest(), 1, 1) as executor:
        answer = CureSearch(case, executor, False, lambda *_: None).run(switches("right_of_way", "finish_searches"), 2)
    assert 20 <= case.watch.start < 30
    assert [one.change for one in answer.cures] == [{"right_of_way": True}]


@pytest.mark.slow
def test_a_trace_is_cured_by_a_pair_of_its_own_engines_parameters(pathviz, write, tmp_path):
    trace, engine = tmp_path / "game.jsonl", ("--engine", BUMPER, "--stay-up")
    pathviz("run", write("meeting.yaml", MEETING), *engine, "--trace", trace)
    status, text = pathviz("cure", trace, *engine, "--set", "ghosts=off", "--set", "polite=off", *FEW)
    assert (status, "1 cure among 3 changes." in text) == (0, True), text
    assert "   worse: new finding: overlap\n" in text
    assert text.endswith("   --set ghosts=on --set polite=on\n")


@pytest.mark.slow
def test_bad_input(pathviz, write):
    meeting = write("meeting.yaml", MEETING)
    for words, message in (
        (["maze"], "this is only a map, with no run to cure"),
        ([meeting], "meeting.yaml: there is nothing to cure: this run has no finding"),
        ([meeting, "--vary", "pushng"], 'Did you mean "pushing"?'),
        ([meeting, "--engine", BUMPER], "there is no value to try"),
    ):
        status, text = pathviz("cure", *words)
        assert (status, message in text) == (2, True), text
