"""A unit's velocities, neighbours and settings, from a trace and from its recording."""

import math
from pathlib import Path

import numpy as np
import pytest
from tracing import event, jsonl

from pathviz.formats.files import read_file
from pathviz.timeline.settings import Role, settings_of
from pathviz.timeline.velocities import Velocity

SQUARE = [[0, 0], [20, 0], [20, 20], [0, 20]]
HEADER = {
    "plane": "xz",
    "flip": True,
    "tile_size": 50,
    "columns": ["id", "x", "z", "wanted_x", "wanted_z"],
    "setting_names": {"speed": "maxSpeed", "waypoint_range": "reach", "x_own": "ignored"},
}
LINES = [
    event("map", t=0, rows=["........"] * 4),
    *(event("spawn", id=name, at=[100 * i + 50, 100], speed=100) for i, name in enumerate("abc")),
    event("settings", id="a", maxSpeed=200, reach=25, radius=20, mode="fast"),
    event("neighbours", id="a", ids=["c", "b", "a", "nobody", "c"]),
    event("frame", units=[["a", 50, 100, 100, 50]]),
    event("remove", t=1, id="c"),
    event("frame", units=[]),
    event("settings", t=2, id="a", maxSpeed=50),
    event("frame", units=[]),
    event("neighbours", t=3, id="a", ids=[]),
    event("frame", units=[]),
]


@pytest.fixture(params=["trace", "recording"])
def timeline(request, pathviz, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("run.jsonl").write_text(jsonl(*LINES, **HEADER))
    if request.param == "recording":
        assert pathviz("convert", "run.jsonl", "run.mcap")[0] == 0
    return read_file(Path("run.jsonl" if request.param == "trace" else "run.mcap")).timeline


def test_a_velocity_is_in_tiles_with_y_down(timeline):
    wanted = Velocity.WANTED.of(timeline.first, timeline.space)
    np.testing.assert_array_equal(wanted, [[2, -1], [math.nan] * 2, [math.nan] * 2])
    assert np.isnan(Velocity.AVOIDED.of(timeline.first, timeline.space)).all()


def test_neighbours_hold_until_they_change_or_leave(timeline):
    assert [frame.neighbours_of(0).tolist() for frame in timeline] == [[2, 1], [2, 1], [1], []]


def test_settings_go_by_the_engines_own_names(timeline):
    first, last = (settings_of(timeline, frame.units[0].settings) for frame in (timeline.first, timeline.last))
    assert (first.name(Role.WAYPOINT_RANGE), first.length(Role.WAYPOINT_RANGE)) == ("reach", 0.5)
    assert (first.values["mode"], last.values) == ("fast", {"maxSpeed": 50})
    assert [frame.units[0].speed for frame in timeline] == [4, 4, 1, 1]
    assert timeline.last.units[0].radius == pytest.approx(0.4)
    assert (timeline.roster[0].radius, timeline.roster[0].speed, timeline.roster[0].is_radius_assumed) == (
        0.4,
        4,
        False,
    )


@pytest.mark.parametrize("ground", [event("map", rows=["." * 20] * 20), event("navmesh", polygons=[SQUARE])])
def test_extract_takes_the_settings_of_that_time(pathviz, tmp_path, ground):
    lines = [ground, *(event("spawn", id=unit, at=[5, 5 + 5 * unit], radius=0.5, speed=1) for unit in (0, 1))]
    lines += [event("frame", t=0, units=[]), event("settings", t=1, id=1, speed=3, radius=1)]
    (tmp_path / "run.jsonl").write_text(jsonl(*lines, *(event("frame", t=time, units=[]) for time in (1, 2, 3))))
    assert pathviz("extract", tmp_path / "run.jsonl", "--from", 2, "-o", tmp_path / "part.yaml")[0] == 0
    first, second = (spawn.type for spawn in read_file(tmp_path / "part.yaml").spawns)
    assert (second.speed / first.speed, second.radius / first.radius) == pytest.approx((3, 2), rel=0.02)


@pytest.mark.parametrize(
    "line",
    [
        event("settings", quality="high"),
        event("settings", id="a", keys=[1, 2], maxSpeed=10**400),
        event("neighbours", id="a", ids="b"),
        event("neighbours", count=3),
    ],
)
def test_a_games_own_event_of_the_same_name_is_kept_as_a_note(tmp_path, line):
    (tmp_path / "run.jsonl").write_text(jsonl(*LINES[:4], line, **HEADER))
    timeline = read_file(tmp_path / "run.jsonl").timeline
    assert any(text.startswith(f"{line['e']} {{") for text in timeline.texts)
