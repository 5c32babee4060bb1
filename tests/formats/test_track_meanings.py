"""What a table's numbers mean: which axes are the ground, and what its times and lengths count."""

import math
import random

import pytest

from pathviz.errors import InputError
from pathviz.formats.files import read_file, read_with_choices
from pathviz.formats.maps.options import MapOptions


def table(titles, row, steps=100, units=4, separator=","):
    rows = (separator.join(map(str, row(step, unit))) for step in range(steps) for unit in range(units))
    return "\n".join([titles, *rows]).lstrip() + "\n"


def hills(x, z):
    return 3 * math.sin(x / 6) + 2 * math.cos(z / 5)


def circling(t, unit):
    return 20 + (5 + 3 * unit) * math.cos(t / 3 + unit), 20 + (5 + 3 * unit) * math.sin(t / 3 + unit)


# Each gives a unit's place at a time: across, along, and up.
WALKS = {
    "in lanes on flat ground": lambda t, unit: (t, 4 * unit, 0),
    "along the second axis only": lambda t, unit: (4 * unit, t, 0.5),
    "in one file along the second axis": lambda t, unit: (0, t + 2 * unit, 1),
    "in lanes over hills": lambda t, unit: (3 * t, 2 * unit, hills(3 * t, 2 * unit)),
    "in narrow lanes up a long slope": lambda t, unit: (3 * t, unit, 1.5 * t),
    "along the second axis over hills": lambda t, unit: (2 * unit, 3 * t, hills(2 * unit, 3 * t)),
    "in circles over hills": lambda t, unit: (*circling(t, unit), hills(*circling(t, unit))),
    "on two floors": lambda t, unit: (*circling(t, unit), 3 * (unit % 2)),
    "with pivots at different heights": lambda t, unit: (t, 2 * unit, 0.5 + unit / 5),
    "standing still": lambda t, unit: (3, 2 * unit, 0),
    "standing still on hills": lambda t, unit: (unit % 2 * 6, unit // 2 * 6, hills(unit % 2 * 6, unit // 2 * 6)),
    "standing and bobbing": lambda t, unit: (3, 2 * unit, 1 + math.sin(9 * t) / 20),
    "jumping along lanes": lambda t, unit: (t, 3 * unit, abs(math.sin(3 * t))),
}


@pytest.mark.parametrize("titles", ["time,id,x,y,z", "time,id,x,z,y"])
@pytest.mark.parametrize("how", WALKS)
def test_the_positions_say_which_axis_is_up(write, how, titles):
    text = table(titles, lambda step, unit: (step / 10, unit, *WALKS[how](step / 10, unit)))
    trace, choices = read_with_choices(write("a.csv", text))
    assert trace.timeline.last.positions.tolist() == [list(WALKS[how](9.9, unit)[:2]) for unit in range(4)]
    assert f"x and {titles.split(',')[3]} as the ground" in choices.summary


def test_a_unity_log_has_no_false_overlaps(write, pathviz):
    path = write("a.csv", table("time,id,x,y,z", lambda step, unit: (step / 10, unit, 1 + step / 10, 0, 2 + 4 * unit)))
    status, result = pathviz("analyze", path, "--json")
    assert (status, result["findings"]) == (0, [])


def test_axes_that_cannot_be_told_are_refused_until_the_user_says(write, pathviz):
    text = table("time,id,x,y,z", lambda step, unit: (step / 10, unit, step + unit, step, step + 1))
    path = write("a.csv", text)
    status, message = pathviz("analyze", path)
    assert (status, "--plane xz" in message, '# {"plane": "xz"}' in message) == (2, True, True)
    assert "--plane xz" in pathviz("info", path, "--json")[1]["guessed"]
    assert read_file(path, options=MapOptions(plane="xz")).timeline.space.plane == "xz"
    assert read_file(write("b.csv", '# {"plane": "xz"}\n' + text)).timeline.space.plane == "xz"


def test_diff_gives_an_option_to_the_files_that_take_it(write, pathviz):
    ticks = write("a.csv", table("frame,id,x,y", lambda step, unit: (step, unit, step / 10, unit)))
    trace = ticks.with_name("a.mcap")
    assert pathviz("convert", ticks, trace, "--tick-rate", "10")[0] == 0
    assert pathviz("diff", ticks, trace)[0] == 2
    assert pathviz("diff", ticks, trace, "--tick-rate", "10")[0] == 0
    assert pathviz("diff", trace, trace, "--tick-rate", "10")[0] == 2


def span_of(path, **options):
    timeline = read_file(path, options=MapOptions(**options)).timeline
    return timeline.start, timeline.end


def timed(title, start, step, pace=0.1):
    return table(f"{title},id,x,y", lambda count, unit: (start + count * step, unit, count * pace, unit))


@pytest.mark.parametrize(
    ("titles", "step"),
    [
        ("time|Time (s)|seconds|t [sec]|elapsed_s|GameTime|ts", 0.1),
        ("time (milliseconds)|time_ms|TIMEMS|timeMillis|t/ms|Timestamp [msec]|elapsed_ms|ticks_msec|ms", 100),
        ("Time in ms|millisSinceStart|time (in milli-seconds)", 100),
        ("time (us)|time (µs)|time_μs|micros|timestamp_usec", 100_000),
        ("time (ns)|timeNanos|t_ns", 100_000_000),
    ],
)
def test_a_title_gives_the_unit_of_time_however_it_is_spelt(write, titles, step):
    for title in titles.split("|"):
        assert span_of(write("a.csv", timed(title, 0, step, pace=1e4))) == pytest.approx((0, 9.9)), title


@pytest.mark.parametrize(
    ("start", "step", "seconds"),
    [
        *((0, 100 * scale, 9.9) for scale in (1, 10**3, 10**6)),
        *((1_700_000_000_000 * scale, 100 * scale, 9.9) for scale in (1, 10**3, 10**6)),
        (1_700_000_000, 0.1, 9.9),
        (1_700_000_000, 1, 99),
        (638_400_000_000_000_000, 1_000_000, 9.9),
        (0, 1000 / 60, 1.65),
        (0, 1000, 99),
        (0, 1, 99),
    ],
)
def test_the_numbers_give_the_unit_of_time_if_the_title_does_not(write, start, step, seconds):
    assert span_of(write("a.csv", timed("timestamp", start, step))) == pytest.approx((0, seconds), abs=1e-4)


def test_steps_of_one_frame_are_milliseconds_at_any_speed(write):
    assert span_of(write("a.csv", timed("time", 0, 17, pace=10))) == (0, 1.683)


def test_an_empty_axis_does_not_hide_the_unit_of_time(write):
    text = table("time,id,x,y,z", lambda step, unit: (100 * step, unit, step / 10, unit, ""))
    assert span_of(write("a.csv", text)) == (0, 9.9)


def test_rows_in_any_order_give_the_same_unit_of_time(write):
    titles, *rows = timed("time", 0, 100).splitlines()
    random.Random(1).shuffle(rows)
    assert span_of(write("a.csv", "\n".join([titles, *rows]))) == (0, 9.9)


@pytest.mark.parametrize(("first", "start"), [("2024-05-01T12:00:", 0), ("2024-05-01 12:00:", 0), ("0:01:", 60)])
def test_times_may_be_dates_or_times_of_day(write, first, start):
    text = table("time,id,x,y", lambda step, unit: (f"{first}{step / 10:06.3f}", unit, step / 10, unit))
    assert span_of(write("a.csv", text)) == pytest.approx((start, start + 9.9))


@pytest.mark.parametrize(
    ("text", "flag", "options", "line", "end"),
    [
        (timed("time", 0, 20, pace=10), "--time-unit s", {"time_unit": "s"}, '{"time_unit": "s"}', 1980),
        (timed("time", 0, 20, pace=10), "--time-unit ms", {"time_unit": "ms"}, '{"time_unit": "ms"}', 1.98),
        (timed("frame", 0, 1), "--tick-rate 60", {"tick_rate": 60}, '{"tick_rate": 60}', 1.65),
        (timed("time (frames)", 0, 1), "--tick-rate 60", {"tick_rate": 60}, '{"tick_rate": 60}', 1.65),
        (timed("time (turns)", 0, 1), "--tick-rate 60", {"tick_rate": 60}, '{"tick_rate": 60}', 1.65),
        (timed("time", 0, 1, pace=0.03), "--tick-rate 60", {"tick_rate": 60}, '{"tick_rate": 60}', 1.65),
    ],
    ids=range(6),
)
def test_times_that_cannot_be_told_are_refused_until_the_user_says(write, text, flag, options, line, end):
    with pytest.raises(InputError, match=flag):
        read_file(write("a.csv", text))
    assert span_of(write("a.csv", text), **options) == span_of(write("a.csv", f"# {line}\n{text}")) == (0, end)


@pytest.mark.parametrize(
    "titles",
    [
        "t,id,x,y,radius,facing\nms,,cm,cm,m,deg",
        '"t","id","x","y","radius","facing"\n"[ms]","-","[cm]","[cm]","[m]","°"',
        "t_ms,id,pos_x_cm,Position.Y (cm),radius/m,facing (degrees)",
    ],
)
def test_units_of_measure_are_used_wherever_they_are_written(write, titles):
    timeline = read_file(write("a.csv", f"{titles}\n0,1,150,200,0.4,90\n2,1,250,200,0.4,90\n")).timeline
    row = timeline.last.units[0]
    assert (timeline.end, row.x, row.y, row.radius, row.facing) == pytest.approx((0.002, 2.5, 2, 0.4, math.pi / 2))


def walker(step, unit):
    return unit + 1, step, 100 * unit + step * 4.5, 200, 170 + unit


@pytest.mark.parametrize("separator", [" ", "\t", "  \t"])
@pytest.mark.parametrize(
    "comments",
    [
        "# framerate: 25 fps\n# z: the height of a person\n# id frame x/cm y/cm z/cm",
        "#description: the id and x y coordinates\n#framerate: 25.00\n#X,Y,Z: coordinates (in cm)\n\n#ID\tFR\tX\tY\tZ",
        "# recorded at 25 fps\n" + "# more\n" * 40 + "# unit: cm",
        "# frame rate [fps] = 25\n# columns: PersID, Frame, x [cm], y [cm], z [cm]",
    ],
)
def test_a_trajectory_file_is_a_trace(write, comments, separator):
    text = table(comments, walker, 51, 2, separator) + "# the end of the run, with 2 people in it\n"
    timeline = read_file(write("a.txt", text)).timeline
    assert (timeline.end, timeline.last.positions.tolist()) == (2, [[2.25, 2], [3.25, 2]])


@pytest.mark.parametrize("order", [(0, 1, 2, 3, 4), (1, 0, 2, 3), (1, 0, 2, 3, 4)])
def test_a_trajectory_with_no_comments_needs_only_its_rate(write, order):
    path = write("a.txt", table("", lambda *at: [walker(*at)[column] for column in order], 51, 3, " "))
    with pytest.raises(InputError, match="--tick-rate"):
        read_file(path)
    assert span_of(path, tick_rate=25) == (0, 2)


def test_a_missing_value_never_shifts_a_trajectorys_columns(write):
    text = "# 25 fps\n# id frame x y z\n1\t0\t1\t5\t1.7\n1\t1\t\t6\t1.7\n1\t2\t3\t7\t1.7\n"
    assert [frame.positions.tolist() for frame in read_file(write("a.txt", text)).timeline][1] == [[1, 6]]
    with pytest.raises(InputError, match=r"a\.txt:4: this row has 4 values, and the titles 5"):
        read_file(write("a.txt", text.replace("\t", " ")))


def test_a_comment_in_a_scenario_is_not_taken_for_titles(write):
    assert read_file(write("a.yaml", "# each id has an x and a y\nmap: ...\n")).ground.width == 3


def test_real_trajectories(data):
    people = read_file(data / "trajectories" / "040_c_56_h-.txt").timeline
    assert (len(people.roster), people.tick_rate, people.space.plane) == (75, 25, "xy")
    crossings = {}
    for frame in people:
        for unit in frame.units["id"][frame.units["y"] < 0].tolist():
            crossings.setdefault(unit, frame.time)
    assert (min(crossings.values()), max(crossings.values())) == pytest.approx((0.52, 65), abs=0.05)
    simulated = read_file(data / "trajectories" / "pathfinder-first-rows.csv").timeline
    assert (len(simulated.roster), simulated.end, simulated.space.plane) == (150, 2, "xy")


def test_rows_that_hide_each_other_are_refused_but_a_second_row_at_the_start_is_not(write):
    def rows(y):
        return "".join(f"{tick / 10},1,{tick / 10},{y}\n" for tick in range(30))

    with pytest.raises(InputError, match="In 30 rows, from line 32, a unit has a second, different position"):
        read_file(write("two.csv", f"time,id,x,y\n{rows(1)}{rows(5)}"))
    assert "In 1 row, from line 3" in read_file(write("one.csv", f"time,id,x,y\n0,1,9,9\n{rows(1)}")).notice
