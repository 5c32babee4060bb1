"""`pathviz.open(file).table()` gives back what the game logged."""

import math

import numpy as np
import pandas
import polars
import pytest
from tracing import event, jsonl

import pathviz

TABLES = ("table", "events", "findings", "orders", "stretches", "score", "chokepoints")
MAP = event("map", t=0, rows=["." * 9] * 7)
pytestmark = pytest.mark.usefixtures("kernels")


@pytest.fixture
def opened(write):
    return lambda *lines, **header: pathviz.open(write("run.jsonl", jsonl(*lines, **header)))


def walking(*ids):
    """Each unit walks east for 2 s, and then says that the next one is in its way."""
    for row, unit in enumerate(ids):
        yield event("spawn", t=0, id=unit, at=[1, 1 + row], speed=2, group="scouts")
        yield event("order", id=unit, goal=[8, 1 + row])
    for time in (0, 0.5, 1, 1.5, 2):
        yield event("frame", t=time, units=[[unit, 1 + time, 1 + row] for row, unit in enumerate(ids)])
    yield event("state", id=ids[0], state="waiting", why="gate \ud800", blocked_by=ids[-1])


def as_lists(table):
    """Returns the columns as pandas and polars both read them, with None for NaN."""
    by_polars = polars.DataFrame(table)
    assert polars.Object not in by_polars.dtypes
    by_pandas = pandas.DataFrame(table).astype(object)
    lists = by_polars.fill_nan(None).to_dict(as_series=False)
    assert by_pandas.where(by_pandas.notna(), None).to_dict("list") == lists
    return lists


@pytest.mark.parametrize("plane", ["xy", "xz"])
@pytest.mark.parametrize("space", [{}, {"flip": True}, {"flip": True, "tile_size": 0.7, "origin": [-1.3, 0.9]}])
def test_positions_sizes_and_angles_are_those_that_were_logged(opened, plane, space):
    ground, up = plane[1], "z" if plane == "xy" else "y"
    at = {"x": 1.1, ground: 2.3, up: 0.3}
    goal = {"x": 4.1, ground: 3.7, up: 1.9}
    lines = [
        event("spawn", id=5, at=[at[axis] for axis in "xyz"], radius=0.3, speed=1.7),
        event("order", id=5, goal=[goal[axis] for axis in "xyz"]),
        event("frame", t=0, units=[[5, 1.1, 2.3, 0.3, 0.6]]),
        event("frame", t=0.5, units=[[5, 1.4, 2.7, 1.3]]),
    ]
    run = opened(MAP, *lines, plane=plane, columns=["id", "x", ground, up, "facing"], **space)
    table = as_lists(run.table())
    assert (table["time"], table["id"], run.plane) == ([0, 0.5], [5, 5], plane)
    assert (table["x"], table[ground], table[up]) == ([1.1, 1.4], [2.3, 2.7], [0.3, 1.3])
    assert (table["radius"], table["top_speed"], table["facing"]) == ([0.3] * 2, [1.7] * 2, [0.6] * 2)
    assert {axis: table[f"goal_{axis}"][0] for axis in "xyz"} == goal
    assert table["speed"] == [None, pytest.approx(1)]
    events, orders = as_lists(run.events()), as_lists(run.orders())
    assert (events["kind"], events["x"], events[ground]) == (["order"], [1.1], [2.3])
    assert (orders["start_x"], orders[f"start_{ground}"], orders[f"goal_{ground}"]) == ([1.1], [2.3], [3.7])
    assert orders["walked"] == [pytest.approx(0.5)]


@pytest.mark.parametrize(
    ("ids", "expected", "no_unit"),
    [
        ((7, "3"), [7, 3], -1),
        ((2**63 - 1, -(2**53) - 1), [2**63 - 1, -(2**53) - 1], -1),
        ((2**64 - 1, 0), [2**64 - 1, 0], 2**64 - 2),
        ((0, -1), [0, -1], -2),
        ((2**63, -1), [str(2**63), "-1"], ""),
        ((7, "007", "Ünit #2"), ["7", "007", "Ünit #2"], ""),
    ],
)
def test_ids_are_kept_exactly_in_every_table(opened, ids, expected, no_unit):
    run = opened(*walking(*ids))
    last = as_lists(run.table(start=2))
    assert (last["id"], run.no_unit) == (expected, no_unit)
    assert last["blocked_by"] == [expected[-1], *[no_unit] * (len(ids) - 1)]
    assert (last["state"][:2], last["why"][0]) == (["waiting", ""], "gate \\ud800")
    for name in ("table", "events", "orders", "stretches"):
        assert set(as_lists(getattr(run, name)())["id"]) == set(expected)
        assert set(as_lists(getattr(run, name)(units=ids[0]))["id"]) == {expected[0]}
    assert len(run.table(units=pandas.DataFrame(run.table()).id.unique())["id"]) == 5 * len(ids)


@pytest.mark.parametrize("name", TABLES)
def test_an_empty_table_has_the_columns_and_types_of_a_full_one(opened, name):
    run = opened(MAP, *walking("a", "b"))
    schema = polars.DataFrame(getattr(run, name)()).schema
    empties = [getattr(run, name)(start=1000), getattr(run, name)(end=-1000)]
    for table in empties + ([] if name == "chokepoints" else [getattr(run, name)(units=[])]):
        assert (polars.DataFrame(table).schema, any(as_lists(table).values())) == (schema, False)
    assert not any(as_lists(getattr(opened(MAP), name)()).values())


def test_a_traces_own_columns_keep_their_names_and_hide_nothing(opened):
    columns = ["id", "x", "y", "speed", "pathviz_speed", "time", "trace_time", "state"]
    frames = (event("frame", t=time, units=[[1, 2 * time, 0, 10, 20, 30, 40, 50]]) for time in (0, 1))
    table = as_lists(opened(event("spawn", id=1, at=[0, 0]), *frames, columns=columns).table(start=1))
    wanted = {"speed": 10, "pathviz_speed": 20, "trace_trace_time": 30, "trace_time": 40, "state": 50}
    wanted |= {"time": 1, "pathviz_pathviz_speed": 2, "pathviz_state": ""}
    assert {name: table[name][0] for name in wanted} == wanted


def test_speed_is_unknown_after_a_gap_and_for_an_id_that_is_used_again(opened):
    def frame(time):
        return event("frame", t=time, units=[[1, time, 0]])

    again = event("remove", id=1), event("spawn", t=6, id=1, at=[6, 0]), frame(6), frame(7)
    run = opened(event("spawn", id=1, at=[0, 0]), frame(0), frame(1), event("gap"), frame(4), frame(5), *again)
    table = as_lists(run.table(units=1, columns=["time", "speed"]))
    assert table == {"time": [0, 1, 4, 5, 6, 7], "speed": [None, 1, None, 1, None, 1]}


def test_a_csv_file_is_read_with_the_options_that_it_needs(write):
    rows = "".join(f"{tick},orc,{tick / 4},0,7,{90 - tick}\n" for tick in range(3))
    path = write("log.csv", f"frame,unit,x,y,z,health\n{rows}")
    with pytest.raises(pathviz.InputError, match=r"log\.csv.*tick"):
        pathviz.open(path)
    table = as_lists(pathviz.open(path, tick_rate=10, plane="xz").table(end=0.1, columns=["time", *"xyz", "health"]))
    assert table == {"time": [0, 0.1], "x": [0, 0.25], "y": [0, 0], "z": [7, 7], "health": [90, 89]}


def test_on_hills_the_height_is_that_of_the_ground(write):
    text = "map: ['....']\nheights: ['0022']\ngroups: {a: {type: villager, at: [[0.5, 0.5], [3.5, 0.5]]}}\nduration: 1"
    table = pathviz.open(write("hill.yaml", text)).table(end=0)
    assert (table["z"].tolist(), table["group"].tolist()) == ([0, 1], ["a", "a"])


@pytest.mark.parametrize(
    ("limits", "cause"),
    [
        ({"units": [1, 9]}, 'there is no unit "9"'),
        ({"units": [1.5]}, "a whole number or a text"),
        ({"units": True}, "a whole number or a text"),
        ({"start": "soon"}, 'start should be a number of seconds, not "soon"'),
        ({"end": math.nan}, "end should be a number"),
        ({"start": 2, "end": np.float32(1)}, "the start, 2 s, is after the end, 1 s"),
        ({"columns": ["sped"]}, 'there is no column "sped". Did you mean "speed"?'),
        ({"columns": 3}, "columns should be a list of names"),
    ],
)
def test_a_bad_limit_names_the_file_and_the_cause(opened, limits, cause):
    with pytest.raises(pathviz.InputError, match=f"^[^ ]*run.jsonl: [^/]*{cause}"):
        opened(*walking(1)).table(**limits)
