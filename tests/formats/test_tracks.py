import gzip

import pytest

from pathviz.errors import InputError
from pathviz.formats.files import read_file

CLEAN = "time,id,x,y\n0,7,1.5,2\n0,b,3,2.25\n0.5,7,2,2\n0.5,b,3,2.5\n1,7,2.5,2\n"
HEAD, *ROWS = CLEAN.splitlines(keepends=True)
SEEN = [(0, {"7": [1.5, 2], "b": [3, 2.25]}), (0.5, {"7": [2, 2], "b": [3, 2.5]}), (1, {"7": [2.5, 2]})]
SAVED = {
    "clean": CLEAN,
    "by Windows": b"\xef\xbb\xbf" + CLEAN.replace("\n", " \r\n").encode() + b"\r\n,,,\r\n",
    "as UTF-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "with decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "with a title": "Run 12, the gate\n\n" + CLEAN,
    "with other titles": '"Time (s)","Unit ID",Pos X,POS_Y\n' + "".join(ROWS),
    "with placeholders for units": HEAD + "-,,-,-\n----\n" + "".join(ROWS),
    "with no titles": "".join(ROWS),
    "unit by unit": HEAD + "".join(sorted(ROWS, key=lambda row: row.split(",")[1])),
    "in milliseconds, on x and z": "z,x,id,ms\n2,1.5,7.0,0\n2.25,3,b,0\n2,2,7,500\n2.5,3,b,500\n2,2.5,7,1e3",
    "in ticks and pixels": '# {"tick_rate": 2, "tile_size": 4}\n'
    "tick id x y\n0 7 6 8\n0 b 12 9\n1 7 8 8\n1 b 12 10\n2 7 10 8",
    "gzipped": gzip.compress(CLEAN.encode()),
    "cut off": CLEAN + "1.5,7,2",
}


@pytest.mark.parametrize("how", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(write, how):
    timeline = (trace := read_file(write("run.csv", SAVED[how]))).timeline
    names = [info.name for info in timeline.roster]
    seen = [(f.time, dict(zip((names[i] for i in f.units["id"]), f.positions.tolist(), strict=True))) for f in timeline]
    assert (seen, bool(trace.notice)) == (SEEN, how == "cut off")


def test_other_columns_are_goals_states_facts_and_values(write):
    text = "t,id,x,y,radius,team,goal_x,goal_y,state,fuel,remark\n"
    text += "0,1,1,1,0.4,red,9,1,moving,5,a\n1,1,2,1,,red,9,1,waiting,4,b\n"
    timeline = read_file(write("run.csv", text)).timeline
    row, info = timeline.last.units[0], timeline.roster[0]
    assert (info.radius, info.team, row.goal_x, row.state) == (0.4, "red", 9, 3)
    assert {name: column.tolist() for name, column in timeline.last.values.items()} == {"fuel": [4]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("3,2.5", "3,far"), 'run.csv:5: the y should be a number, not "far"'),
        (CLEAN.replace("0.5,7,2,2", "0,5,7,2,2"), "run.csv:4: this row has 5 values, and the titles 4"),
        (CLEAN.replace("time", "when"), 'has no column "time"'),
        (CLEAN.replace("0.5,7", "#REF!,7"), 'run.csv:4: the time should be a number, not "#REF!"'),
        (CLEAN.replace("2.25", '"2,250"'), "run.csv:3: .* decimals or thousands"),
        (HEAD, "has no rows"),
    ],
)
def test_a_bad_table_says_where(write, text, message):
    with pytest.raises(InputError, match=message):
        read_file(write("run.csv", text))


@pytest.mark.parametrize(("leap", "times"), [(0, []), (90, [3.0])])
def test_a_steady_pace_in_pixels_is_no_teleport_but_a_leap_is(pathviz, write, leap, times):
    rows = "".join(f"{tick / 10},1,{3 * max(tick, 5) + leap * (tick >= 30)},200\n" for tick in range(50))
    findings = pathviz("analyze", write("a.csv", f"time,id,x,y\n{rows}"), "--json")[1]["findings"]
    assert [one["time"] for one in findings if one["kind"] == "teleport"] == times
