"""A jam has one account: its finding, the wait graph and each unit's explanation name the same units."""

from functools import cache

import numpy as np
import pytest
from scripted_traces import along, at, findings, then, unit, write_trace

from pathviz.analysis.units.explanation import explain
from pathviz.analysis.units.jam_graph import lines_of_waiting
from pathviz.analysis.units.wait_graph import waits_in
from pathviz.formats.files import read_file
from pathviz.formats.rules import Rules
from pathviz.reports.findings import find_faults
from pathviz.sources.opening import Settings, open_scenario
from pathviz.sources.run import Run
from pathviz.timeline.frames import EventKind, State
from pathviz.timeline.jam_states import JamState
from pathviz.timeline.mentions import mentions_in

CORRIDOR = ["#" * 40] * 5 + ["." * 40] + ["#" * 40] * 5


@cache
def jammed(name):
    run = Run(open_scenario(name, Settings("de")))
    for _ in run.frames():
        pass
    return run.timeline, find_faults(run.timeline, Rules())[0]


def named(timeline, text):
    return {mention.unit for mention in mentions_in(timeline, text)}


def explanation(timeline, found, time, one):
    frame = timeline.at(time)
    return explain(timeline, waits_in(timeline, frame, found), int(frame.rows_of(np.array([one]))[0]))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["corridor-two-way", "enemies-in-a-corridor", "gap-two-way"])
def test_the_units_that_a_deadlock_blames_wait_for_each_other_whenever_it_says_so(kernels, name):
    timeline, found = jammed(name)
    deadlocks = [one for one in found if one.kind == "deadlock"]
    assert deadlocks
    for deadlock in deadlocks:
        assert named(timeline, deadlock.text) == set(deadlock.culprits)
        assert deadlock.text_at(deadlock.clearest_time) == deadlock.full_text
        for state in (one for one in deadlock.states if one.is_deadlock):
            first, second = state.culprits
            why = explanation(timeline, found, state.time, first)
            assert second in named(timeline, why.sentence)
            assert state.text in why.jam
            frame = timeline.at(state.time)
            assert waits_in(timeline, frame, found).is_in_cycle[frame.rows_of(np.array(state.culprits))].all()


@pytest.mark.slow
def test_a_deadlock_blames_the_unit_that_the_engine_names_even_if_that_one_may_wait_longer(kernels):
    timeline, (deadlock, *_) = jammed("enemies-in-a-corridor")
    first, second = deadlock.culprits
    assert timeline.at(deadlock.clearest_time).unit(first).blocked_by == second
    assert deadlock.text_at(deadlock.time).startswith(f"At {deadlock.clearest_time:g} s: #")


@pytest.mark.slow
def test_every_unit_that_gave_up_in_a_jam_is_counted(kernels):
    timeline, found = jammed("enemies-in-a-corridor")
    events = np.concatenate([log.events for log in timeline.event_logs(-1, timeline.end)])
    failed = events["unit"][(events["kind"] == EventKind.STATE) & (events["state"] == State.FAILED)]
    listed = [one for finding in found if finding.kind == "gave_up" for one in finding.units]
    assert sorted(listed) == sorted(set(failed.tolist()))
    assert len(listed) > 40


def head_on(write, events=()):
    east, west = (35, 5.5), (2, 5.5)
    units = [unit(along((10 - 0.6 * i, 5.5), (14.7 - 0.6 * i, 5.5)), east) for i in range(3)]
    units += [unit(along((20 + 0.6 * i, 5.5), (15.3 + 0.6 * i, 5.5)), west) for i in range(3)]
    path = write_trace(write, *units, rows=CORRIDOR, events=events)
    return read_file(path).timeline, findings(path)


def test_each_unit_of_a_queue_names_the_pair_that_the_finding_blames(write):
    timeline, (deadlock,) = head_on(write)
    assert set(deadlock.culprits) == {0, 3}
    for one, ahead in {0: 3, 1: 0, 2: 1, 3: 0, 4: 3, 5: 4}.items():
        why = explanation(timeline, [deadlock], deadlock.clearest_time, one)
        assert why.sentence.startswith(f"Held up, behind #{ahead};")
        assert why.jam.endswith("#0 and #3 meet head on, and neither can get past.")
    assert explanation(timeline, [deadlock], 2, 0).jam == ""


def test_a_jam_says_how_many_of_its_units_gave_up(write):
    _, found = head_on(write, [at(30, "state", id=one, state="failed") for one in (1, 2)])
    assert next(one for one in found if one.kind == "deadlock").full_text.endswith("2 of its 6 units gave up")


def test_an_idle_unit_in_the_way_is_at_fault(write):
    walker, idler = unit(along((10, 5.5), (14.7, 5.5)), (35, 5.5)), unit(along((15.3, 5.5)))
    (stuck,) = findings(write_trace(write, walker, idler, rows=CORRIDOR))
    assert (stuck.units, stuck.culprits) == ((0,), (0, 1))


def test_the_head_of_a_queue_is_blamed_although_its_tail_runs_out_of_patience_first(write):
    places = [along((11.45 - 1.05 * i, 5.5), (16.55 - 0.9 * i, 5.5), speed=1.5) for i in range(10)]
    knights = [unit(place, (35, 5.5), radius=0.4, speed=1.5) for place in places]
    cart = unit(along((17.4, 5.5)), radius=0.4, team=2)
    (stuck,) = findings(write_trace(write, cart, *knights, rows=CORRIDOR, seconds=60))
    assert (stuck.text, stuck.culprits) == ("#1 is held up by #0, which stands idle", (1, 0))


def test_a_unit_that_gets_free_and_is_held_up_by_another_further_on_is_in_a_second_jam(write):
    walker = unit(then(along((10, 5.5), (14.7, 5.5)), 50, along((14.7, 5.5), (21, 5.5))), (35, 5.5))
    first = unit(then(along((15.3, 5.5)), 49, along((15.3, 5.5), (15.3, 7.5))))
    rows = [*CORRIDOR[:6], *["#" * 15 + "." + "#" * 24] * 2, *CORRIDOR[8:]]
    found = findings(write_trace(write, walker, first, unit(along((21.6, 5.5))), rows=rows, seconds=75))
    assert [one.culprits for one in sorted(found, key=lambda one: one.time)] == [(0, 1), (0, 2)]


def test_of_several_blockers_the_one_is_taken_that_leads_to_the_culprits():
    edges = np.array([(7, 8), (8, 7), (1, 2), (2, 9), (2, 3), (3, 1), (7, 3), (9, 20)])
    state = JamState(0, "", (1, 2), np.array([1, 2, 3, 7, 8, 9]), edges, np.ones(len(edges), bool), True)
    lines = lines_of_waiting(state)
    assert dict(lines.edges.tolist()) == {1: 2, 2: 3, 3: 1, 7: 3, 8: 7, 9: 20}
    assert set(lines.edges[lines.is_fixed, 0].tolist()) == {1, 2, 3}
