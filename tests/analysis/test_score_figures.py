"""Each figure of the score, on traces where its value is known."""

import math

import numpy as np
import pytest
from meshes import rectangle
from playing import play
from scripted_traces import along, at, unit, write_trace
from tracing import jsonl

from pathviz.analysis.score.meter import NO_GOALS, ScoreMeter, score_of
from pathviz.formats.files import read_file

pytestmark = pytest.mark.usefixtures("kernels")


@pytest.fixture
def score(write):
    return lambda *units, **facts: score_of(read_file(write_trace(write, *units, **facts)).timeline)


def walker(row, *pauses, length=10):
    """A unit that walks east. Each pause is the distance after which it stands, and for how long."""

    def place(time):
        for distance, seconds in pauses:
            time -= min(max(time - distance, 0), seconds)
        return 2 + min(time, length), row

    return unit(place, (2 + length, row))


def test_lateness_settling_and_stalls(score):
    found = score(*(walker(2 + 3 * n, (3, seconds)) for n, seconds in enumerate((0, 2, 4, 6, 8))), seconds=22)
    expected = {"arrived": 1, "late_median": 4, "late_p95": 7.6, "settle": 18, "hard_stops": 4, "reversals": 0}
    assert {name: found.figures[name] for name in expected} == pytest.approx(expected, abs=0.11)
    assert [found.figures["stalled"], found.figures["extra_distance"]] == pytest.approx([20 / 70, 0], abs=0.005)
    assert (found.notes, found.flows, found.figures.keys() & {"flow", "loads_a_minute"}) == ((), (), set())


def test_extra_distance_and_a_unit_that_turns_back(score):
    bent = unit(along((2, 2), (6, 5), (10, 2)), (10, 2))
    hesitant = unit(along((2, 12), (7, 12), (5, 12), (14, 12)), (14, 12))
    figures = score(bent, hesitant, seconds=18, rate=4).figures
    assert (figures["extra_distance"], figures["reversals"]) == (pytest.approx((2 + 4) / (8 + 12), abs=0.01), 2)


def test_turning_round_for_a_new_order_or_a_corner_is_no_reversal_but_trembling_is(score):
    recalled = unit(along((2, 2), (7.5, 2), (2, 2), (2, 6)), (12, 2))  # it runs on for half a second
    assert score(recalled, events=[at(5, "order", id=0, goal=[2, 6])], seconds=16).figures["reversals"] == 0
    trembling = unit(lambda time: (5 + 0.1 * (round(time * 10) % 2), 5), (15, 5))
    figures = score(trembling, seconds=5).figures
    assert (figures["reversals"], figures["hard_stops"]) == (49, 0)


def test_a_gentle_stop_is_not_hard(score):
    def eased(time):  # its speed goes from 1 to 0 and back in 8 s
        return 2 + (time + 4 / math.pi * math.sin(math.pi * time / 4)) / 2 if time < 8 else min(time - 2, 12), 2

    figures = score(unit(eased, (12, 2)), seconds=16).figures
    assert (figures["hard_stops"], figures["stalled"] > 0.15) == (0, True)


JAMS = {
    "it stands": [],
    "it gives up": [at(4, "state", id=0, state="failed")],
    "it is sent elsewhere each second": [at(t, "order", id=0, goal=[12, 2 + 8 * (t % 2)]) for t in range(4, 30)],
    "it gives up and tries again": [
        line
        for t in range(4, 30, 2)
        for line in (
            at(t, "state", id=0, state="failed"),
            at(t + 1, "order", id=0, goal=[12, 2]),
            at(t + 1, "state", id=0, state="moving"),
        )
    ],
}


@pytest.mark.parametrize("how", JAMS)
def test_a_jam_is_worse_than_a_slow_success(score, how):
    slow, jam = score(walker(2, (3, 18)), seconds=30), score(walker(2, (3, 99)), seconds=30, events=JAMS[how])
    assert (slow.figures["arrived"], jam.figures["arrived"]) == (1, 0)
    for name in ("late_median", "late_p95", "settle", "stalled"):
        assert jam.figures[name] > slow.figures[name], name
    assert jam.figures["late_median"] == pytest.approx(27, abs=0.3)
    assert "1 order did not arrive" in jam.notes[0]


def test_an_order_that_the_run_cuts_short_counts_only_if_it_is_overdue(score):
    found = score(walker(2, (3, 2)), walker(5, length=30), walker(8, (3, 99)), seconds=15)
    assert [found.figures["arrived"], found.figures["late_median"]] == pytest.approx([0.5, 7], abs=0.1)
    assert "leave out 1 order still under way" in found.notes[1]


def test_walking_off_the_map_is_arriving_and_being_deleted_in_a_jam_is_not(score):
    frames = [at(t / 10, "frame", units=[[0, 2 + t / 10, 2], [1, 2 + min(t / 10, 1), 8]]) for t in range(1, 81)]
    gone = [at(8, "remove", id=0), at(8, "remove", id=1), at(9, "frame", units=[])]
    assert score(walker(2), walker(8), seconds=0, events=frames + gone).figures["arrived"] == 0.5
    exited = score(walker(2), seconds=8, events=[at(8, "remove", id=0)])
    assert (exited.figures["arrived"], exited.notes) == (1, ())


@pytest.mark.parametrize(("rate", "scale"), [(2, 1), (30, 1), (10, 100)])
def test_the_logging_rate_and_the_unit_of_length_hardly_matter(score, rate, scale):
    units = (
        walker(2, (2.2, 1.7), (6.1, 3.3)),
        walker(3, (4.4, 2.1)),
        unit(along((2, 9), (7, 9), (5, 9), (9, 9)), (9, 9)),
    )
    usual = score(*units, rows=None, seconds=17).figures
    other = dict(score(*units, rows=None, seconds=17, rate=rate, scale=scale).figures)
    other["peak_density"] *= scale**2
    assert (usual["hard_stops"], usual["reversals"]) == (3, 2)
    assert other == pytest.approx(usual, rel=0.05, abs=0.02)  # a smaller change does not count as one


@pytest.mark.parametrize("moves", [2, 5])
def test_a_game_that_moves_its_units_less_often_than_it_logs_has_only_its_true_stops(score, moves):
    smooth = walker(2, (3, 2))
    figures = score({**smooth, "place": lambda time: smooth["place"](int(time * moves) / moves)}, seconds=13).figures
    assert (figures["hard_stops"], figures["stalled"]) == (1, pytest.approx(2 / 12, abs=0.03))


def test_a_run_with_no_goals_is_scored_by_where_its_units_end(score):
    sent = [walker(2, (3, 4)), walker(5, (5, 2)), unit(lambda time: (20, 15))]
    inferred = score(*({**one, "goal": None} for one in sent), seconds=16)
    assert inferred.figures == pytest.approx(score(*sent, seconds=16).figures)
    assert (inferred.notes, len(inferred.account.orders)) == ((NO_GOALS,), 2)


def test_some_units_can_be_scored_alone(write):
    timeline = read_file(write_trace(write, walker(2, (3, 4)), walker(3, (5, 2)), seconds=16)).timeline
    found = score_of(timeline, [1])
    assert [found.figures[name] for name in ("late_p95", "settle", "hard_stops")] == pytest.approx([2, 12, 1], abs=0.1)
    assert (found.account.by_unit.units.tolist(), found.account.late.tolist()) == ([1], [pytest.approx(2, abs=0.1)])
    assert found.figures["peak_density"] == pytest.approx(score_of(timeline).figures["peak_density"])


def crowd(write, *heights, spacing=0.8, scale=1, layers=("", ""), slope=0):
    """Returns the score of a square crowd at each height."""
    spots = [(x * spacing, y * spacing) for x in range(11) for y in range(11)]
    lines = [
        at(0, "spawn", id=f"{floor}/{n}", at=[x * scale, y * scale, (z + slope * x) * scale], radius=0.3 * scale)
        | {"layer": layers[floor]}
        for floor, z in enumerate(heights)
        for n, (x, y) in enumerate(spots)
    ]
    return score_of(
        read_file(write("crowd.jsonl", jsonl(*lines, tile_size=scale, columns=["id", "x", "y", "z"]))).timeline
    )


def test_density_is_in_the_games_own_units_and_of_one_floor_and_layer(write):
    crowds = [crowd(write, 0), crowd(write, 0, 2.5), crowd(write, 0, 0, layers=("", "air")), crowd(write, 0, slope=0.7)]
    assert [one.figures["peak_density"] for one in crowds] == pytest.approx([1 / 0.8**2] * 4, rel=0.005)
    assert crowd(write, 0, 0.1).figures["peak_density"] == pytest.approx(2 / 0.8**2, rel=0.005)
    assert crowd(write, 0, scale=100).figures["peak_density"] == pytest.approx(1 / 80**2, rel=0.005)


def gate(write, kinds, headway, width=1.0, inset=0.0, is_queue=True):
    """Returns the score of units that pass a gate at x = 0, one each `headway`. A kind is a radius, speed and way.

    In a queue they all set off at once, and wait just before the gate. Otherwise each sets off in its turn.
    """
    rooms = [rectangle(-9, -8, -0.5 - inset, 8), rectangle(0.5 + inset, -8, 9, 8)]
    door = rectangle(-0.5 - inset, inset - width / 2, 0.5 + inset, width / 2 - inset)
    lines = [at(0, "navmesh", polygons=[[corner[:2] for corner in one] for one in (*rooms, door)], agent_radius=inset)]

    def x(n, time):
        _, speed, way = kinds[n]
        free = time - (3 + n * headway)
        return way * speed * float(np.clip(max(free, min(time - 3, -1)) if is_queue else free, -3, 3))

    for n, (radius, speed, _) in enumerate(kinds):
        lines.append(at(0, "spawn", id=n, at=[x(n, 0), 0], radius=radius, speed=speed))
    timed = [at(0 if is_queue else n * headway, "order", id=n, goal=[x(n, 999), 0]) for n in range(len(kinds))]
    for time in np.arange(0.25, 8 + headway * len(kinds), 0.25).tolist():
        timed.append(at(time, "frame", units=[[n, x(n, time), 0] for n in range(len(kinds))]))
    return score_of(read_file(write("gate.jsonl", jsonl(*lines, *sorted(timed, key=lambda one: one["t"])))).timeline)


def capacity(width, diameter, speed):
    return speed / diameter * (1 + 1.155 * (width - diameter) / diameter)


@pytest.mark.parametrize("inset", [0, 0.25])
def test_flow_is_a_share_of_what_the_true_width_allows(write, inset):
    found = gate(write, [(0.25, 1, 1)] * 12, headway=1, inset=inset)
    [flow], most = found.flows, capacity(1, 0.5, 1)
    seconds = 11 + 1 / most  # from the first crossing to the last, and the time that one needs
    assert flow[1:] == pytest.approx((1, 12, seconds, 12 / seconds, most, 12 / seconds / most), rel=0.01)
    assert found.figures["flow"] == flow.share


def test_a_gate_at_its_capacity_has_all_of_it_whatever_the_mix_and_the_direction(write):
    kinds = [(0.25, 1, 1), (0.4, 2, -1)] * 8
    headway = (1 / capacity(0.9, 0.5, 1) + 1 / capacity(0.9, 0.8, 2)) / 2
    [flow] = gate(write, kinds, headway, width=0.9).flows
    assert (flow.crossings, flow.capacity) == (16, pytest.approx(1 / headway))
    assert flow.share == pytest.approx(1, abs=0.04)


def test_a_gate_that_is_little_used_has_no_share_and_one_that_is_jammed_has_none_of_it(write):
    quiet = gate(write, [(0.25, 1, 1)] * 5, headway=2, is_queue=False)
    assert (quiet.flows[0].crossings, quiet.flows[0].share, "flow" in quiet.figures) == (5, None, False)
    rows = ["....#...."] * 7 + ["........."] + ["....#...."] * 7
    stuck = [unit(along((1, 6 + n), (3, 6.5 + n / 2)), (8, 7.5)) for n in range(4)]
    assert score_of(read_file(write_trace(write, *stuck, rows=rows, seconds=8)).timeline).figures["flow"] == 0


def test_loads_are_those_that_the_expectation_counts_and_a_patrol_has_none():
    def played(order, **keys):
        buildings, groups = {"mine": [0, 1, 1, 1], "mill": [6, 1, 1, 1]}, {"a": {"type": "villager", "at": [[3, 1]]}}
        keys |= {"buildings": buildings, "groups": groups, "script": [{"group": "a", **order}], "duration": 30}
        return play("\n".join(["......."] * 3), expect=[{"group": "a", "trips_at_least": 0}], **keys)

    for types in ({}, {"villager": {"unload_time": 1}}):
        run = played({"gather": ["mine", "mill"]}, unit_types=types)
        assert score_of(run.run.timeline).figures["loads_a_minute"] == 2 * run.verdicts[0].figure > 0
    assert "loads_a_minute" not in score_of(played({"patrol": [[2, 0.5], [5, 2.5]]}).run.timeline).figures


def test_loads_of_a_trace_with_no_states(score):
    def trip(time):  # 4 s to the mine, 1 s of work, and 4 s back
        return along((2, 2), (6, 2))(time % 9) if time % 9 < 5 else along((6, 2), (2, 2))(time % 9 - 5)

    orders = [at(9 * n + t, "order", id=0, goal=[x, 2]) for n in range(3) for t, x in ((5, 2), (9, 6))]
    assert score(unit(trip, (6, 2)), events=orders, seconds=30).figures["loads_a_minute"] == 6


def test_asking_early_changes_nothing_and_no_frame_is_needed_twice(write):
    timeline = read_file(write_trace(write, walker(2, (3, 4)), walker(3, (5, 2)), seconds=16)).timeline
    meter = ScoreMeter(timeline)
    assert meter.result(False).figures == {}
    for number, frame in enumerate(timeline):
        meter.observe(frame)
        if number % 20 == 0:
            meter.result(False)
    assert meter.result().figures == score_of(timeline).figures
