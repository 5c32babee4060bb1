"""The named numbers of units: their values, and which of them a source is said to give."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from playing import play
from tracing import event, jsonl

from pathviz.analysis.delay.blame import seconds_between
from pathviz.analysis.score.meter import score_of
from pathviz.analysis.units.figures import UnitFigures
from pathviz.analysis.units.history import history_of
from pathviz.analysis.units.samples import sample_of_frame
from pathviz.formats.files import read_file

NAN, T = np.nan, 86400
HEADER = {"plane": "xz", "flip": True, "tile_size": 50, "length_unit": "cm", "columns": ["id", "x", "y", "z", "speed"]}
LINES = [
    event("spawn", t=T, id="a", at=[0, 20, 0], radius=30, speed=400),
    event("frame", units=[["a", 0, 20, 0, 7]]),
    event("order", t=T + 1, id="a", goal=[1300, 20, 400]),
    event("state", id="a", state="moving"),
    event("search", id="a"),
    event("spawn", id="b", at=[900, 0, 900], radius=30),
    event("frame", units=[["a", 60, 20, 80, 8]]),
    event("search", t=T + 3, id="a"),
    event("remove", id="b"),
    event("frame", units=[["a", 300, 25, 400, 3e38]]),
    event("frame", t=T + 4, units=[]),
]


@pytest.fixture
def figures(write):
    timeline = read_file(write("run.jsonl", jsonl(*LINES, **HEADER))).timeline
    return UnitFigures(timeline, history=history_of(timeline))


def test_values_are_in_the_games_units_by_frame_and_over_time(figures):
    expected = {
        "speed": [NAN, 100, 200, 0],
        "pace": [NAN, 25, 50, 0],
        "top_speed": [400] * 4,
        "in_state": [NAN, 0, 2, 3],
        "to_goal": [NAN, np.hypot(1240, 320), 1000, 1000],
        "radius": [30] * 4,
        "x": [0, 60, 300, 300],
        "z": [0, 80, 400, 400],
        "height": [20, 20, 25, 25],
        "searches": [0, 1, 2, 2],
        "logged.speed": [7, 8, NAN, NAN],
    }
    offered = figures.offered(figures.timeline.first)
    assert list(offered) == list(expected)
    assert (offered["speed"].text(100), offered["logged.speed"].title) == ("100 cm/s", "speed (logged)")
    times, series = figures.over_time(expected, 0, T, T + 4)
    assert times.tolist() == [T, T + 1, T + 3, T + 4]
    for key, values in expected.items():
        assert_allclose(series[key], values, rtol=1e-6, err_msg=key)
        assert_allclose([figures.of_frame(key, frame)[0] for frame in figures.timeline], values, rtol=1e-6)
    assert figures.over_time(["speed"], 0, T + 3, T + 3).values["speed"].tolist() == [200]


def test_a_unit_that_is_off_the_map_keeps_only_its_counts(figures):
    assert_allclose(figures.over_time(["radius"], 1, T, T + 4).values["radius"], [NAN, 30, 30, NAN], rtol=1e-6)
    sample = sample_of_frame(figures.timeline, figures.timeline.last, np.arange(2))
    assert_allclose([figures.of_sample(key, sample) for key in ("x", "searches")], [[300, NAN], [2, 0]])
    assert [figures.history.nearest_time(1, T + time) for time in (0, 2, 4)] == [T + 1, T + 2, T + 3]


def test_a_bare_trace_offers_only_places_and_speed_and_has_no_speed_across_a_gap(write):
    lines = [event("spawn", t=0, id=1, at=[0, 0]), *(event("frame", t=t, units=[[1, t, 0]]) for t in (0, 1))]
    lines += [event("gap", t=5), event("frame", t=5, units=[[1, 9, 0]]), event("frame", t=6, units=[[1, 11, 0]])]
    timeline = read_file(write("run.jsonl", jsonl(*lines))).timeline
    figures = UnitFigures(timeline, history=history_of(timeline))
    assert list(figures.offered(timeline.last)) == ["speed", "x", "y"]
    assert_allclose(figures.over_time(["speed"], 0, 0, 6).values["speed"], [NAN, 1, NAN, NAN, 2])
    assert_allclose([figures.of_frame("speed", frame)[0] for frame in timeline], [NAN, 1, NAN, 2])


def test_lateness_is_that_of_the_delay_account():
    picture = "a.a#...\na.a..A.\na.a#...\n...#..b"
    timeline = play(picture, script=[{"time": 6, "group": "a", "move": [0.5, 1.5]}], duration=12).run.timeline
    account = score_of(timeline).account
    figures, partly_lost = UnitFigures(timeline, account), 0
    for frame in map(timeline.at, np.arange(0.5, 12, 0.7)):
        late, lost, total = (figures.of_frame(key, frame) for key in ("late", "lost", "late_total"))
        for unit in range(6):
            order = account.order_at(unit, frame.time)
            assert late[unit] == account.late[order]
            assert total[unit] == pytest.approx(account.late[account.orders_of(unit)].sum())
            so_far = seconds_between(account.stretches_of(order), -np.inf, frame.time).sum()
            assert lost[unit] == pytest.approx(so_far, abs=1e-3)
            partly_lost += 0 < lost[unit] < late[unit]
        assert np.isnan([late[6], lost[6], total[6]]).all()
    assert partly_lost > 5
