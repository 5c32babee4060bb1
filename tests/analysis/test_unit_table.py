"""The table of units: its columns, its order and its filter."""

import random

import numpy as np
import pytest
from tracing import event, jsonl

from pathviz.analysis.units.figures import UnitFigures
from pathviz.analysis.units.history import history_of
from pathviz.analysis.units.table import listing as listing_module
from pathviz.analysis.units.table.columns import UnitColumns
from pathviz.analysis.units.table.id_search import ids_like
from pathviz.analysis.units.table.listing import TableQuery, list_units, rows_as_text
from pathviz.analysis.units.table.vocabulary import natural_key
from pathviz.formats.files import read_file


def spawn(name, kind, team, **extras):
    return event("spawn", id=name, at=[0, 0], type=kind, team=team, radius=0.3, speed=4, **extras)


LINES = [
    event("spawn", t=0, id=1, at=[0, 0], type="scout", team="1", radius=0.5),
    spawn(10, "Archer", "2", level=3, state="veteran"),
    spawn(2, "archer", "10", level=12, handle=2**63 + 1),
    spawn("squad:3", "war elephant", "2", handle=2**63 + 2, route=[1, "a\tb"]),
    event("frame", units=[[10, 0, 0, 100, 1], [2, 0, 0, 25.5, 2]]),
    event("remove", t=1, id=1),
    event("frame", units=[]),
    event("state", t=2, id=10, state="waiting", why="is blocked", blocked_by=2),
    event("state", id=2, state="moving"),
    event("frame", units=[[2, 3, 0]]),
    event("spawn", t=3, id=1, at=[5, 5], type="scout", team="1", radius=0.5),
    event("frame", units=[]),
]


@pytest.fixture(scope="module")
def columns(tmp_path_factory):
    path = tmp_path_factory.mktemp("table") / "run.jsonl"
    path.write_text(jsonl(*LINES, columns=["id", "x", "y", "Hit points", "speed"], length_unit="m"))
    timeline = read_file(path).timeline
    return UnitColumns(UnitFigures(timeline, history=history_of(timeline)), timeline.at(2), [3], np.array([1, 2]))


def listed(columns, *query):
    listing = list_units(columns, TableQuery(*query))
    assert listing.mistake == ""
    return " ".join(columns.timeline.roster[unit].name for unit in listing.rows)


def test_ids_sort_as_people_count():
    ids = ["-20", "-3", "0", "2", "007", "10", "@Node@9", "@Node@11", "unit", "unit2", "Unit10", "unit10b"]
    assert sorted(random.Random(1).sample(ids, len(ids)), key=natural_key) == ids


def test_every_unit_has_a_row_and_the_games_own_names_do_not_hide_ours(columns):
    listing = list_units(columns, TableQuery(), {"type": False, "radius": True, "logged.Hit points": False})
    text, count = rows_as_text(listing.shown, listing.rows.tolist())
    assert [line.replace("\t", "|") for line in text.splitlines()] == [
        "id|team|state|speed (m/s)|radius (m)|logged.speed|level|spawn.state|handle|route|why",
        "#2|10|moving|3.00|0.30|2|12||9223372036854775809||",
        "#10|2|waiting|0.00|0.30|1|3|veteran|||is blocked by #2",
        '#squad:3|2||0.00|0.30||||9223372036854775810|[1, "a\\tb"]|',
        "#1|1|left||||||||",
        "#1|1|later||||||||",
    ]
    assert (count, listing.off_the_map) == (5, 2)


def test_a_column_that_the_filter_names_is_shown_where_it_can_be_seen(columns):
    shown = list_units(columns, TableQuery("radius>0 handle=*"), {"radius": False}).shown
    assert [column.name for column in shown[:7]] == ["id", "handle", "type", "team", "state", "speed", "radius"]


def test_copied_rows_stop_at_the_limit(columns, monkeypatch):
    monkeypatch.setattr(listing_module, "MOST_COPIED_LETTERS", 10)
    assert rows_as_text([columns.all["id"]], range(5)) == ("id\n#1\n#10\n", 2)


@pytest.mark.parametrize(
    ("key", "ascending", "descending"),
    [
        ("id", "2 10 squad:3 1 1", "squad:3 10 2 1 1"),
        ("team", "1 1 10 squad:3 2", "2 10 squad:3 1 1"),
        ("spawn.level", "10 2 squad:3 1 1", "2 10 squad:3 1 1"),
        ("pinned", "2 10 1 1 squad:3", "squad:3 2 10 1 1"),
    ],
)
def test_empty_cells_and_units_off_the_map_come_last_in_both_directions(columns, key, ascending, descending):
    assert (listed(columns, "", key, False), listed(columns, "", key, True)) == (ascending, descending)


FILTERS = {
    "ARCH": "2 10",
    "archer blocked": "10",
    "-archer !scout": "squad:3",
    "not archer and not scout": "squad:3",
    '"war ele': "squad:3",
    "squad:3": "squad:3",
    "#squad:3": "squad:3",
    '#"squad:3"': "squad:3",
    "#1": "1 1",
    "#2,#10": "2 10",
    "id=#2": "2",
    "id>2 id<100": "10",
    "id=sq*": "squad:3",
    "state=waiting speed<1 team=2": "10",
    "state == waiting, moving && team >= 3": "2",
    "state!=left,later": "2 10 squad:3",
    "state=left or level>5": "2 1",
    "type='war elephant'": "squad:3",
    "type:ele": "squad:3",
    'why~"is block"': "10",
    "blocked_by=2": "10",
    "speed>2m/s": "2",
    "speed!=0": "2",
    "-speed=0": "2 1 1",
    "logged.speed=1": "10",
    "spawn.state=veteran": "10",
    "hit_points=25.5": "2",
    '"Hit points">-1': "2 10",
    "share_of_top_speed=75%": "2",
    "radius=0.3": "2 10 squad:3",
    "radius>0.3": "",
    'level=""': "squad:3 1 1",
    "handle=9223372036854775810": "squad:3",
    "pinned": "squad:3",
    "selected": "2 10",
}


def test_filters(columns):
    assert {text: listed(columns, text) for text in FILTERS} == FILTERS


MISTAKES = {
    "sped>5": 'This run has no column "sped". Did you mean "speed"?',
    "state=wait": 'There is no state "wait". Did you mean "waiting"?',
    "speed>fast": '"speed" holds numbers, and "fast" is not one. For example: speed>5',
    "speed>nan": '"speed" holds numbers, and "nan" is not one. For example: speed>5',
    "type= ": '"type=" needs a value after it. For example: type=scout',
    ">5": '">5" needs the name of a column before it, as in late>5.',
    "(team=1": 'A filter has no brackets. For a choice, write state=waiting,failed or use "or".',
}
HINTS = {
    "arhcer": 'No unit matches "arhcer". Did you mean "Archer"?',
    "type=scuot": 'No unit has type=scuot. Did you mean "scout"?',
    "team=7": "No unit has team=7. Choose from: 1, 2, 10.",
    "speed>9": "No unit has speed>9. It is from 0.00 to 3.00 m/s.",
    "radius": '"radius" is a column. For example: radius>5',
    "failed": 'No unit matches "failed" at this time.',
    "#7": 'No unit has the id "7".',
    "scout archer": "",
}


def test_a_wrong_term_is_explained_and_the_others_still_apply(columns):
    for text, message in MISTAKES.items():
        listing = list_units(columns, TableQuery(f"{text} state=moving"))
        assert (listing.mistake, listing.rows.tolist()) == (message, [2])


def test_a_filter_that_matches_nothing_says_why(columns):
    assert {text: list_units(columns, TableQuery(text)).hint for text in HINTS} == HINTS


def test_a_run_with_no_states_says_so_and_keeps_its_columns_as_units_come(write):
    lines = [event("spawn", t=0, id=1, at=[0, 0]), event("frame", units=[]), event("spawn", t=1, id=2, at=[1, 1])]
    timeline = read_file(write("run.jsonl", jsonl(*lines, event("frame", units=[])))).timeline
    figures = UnitFigures(timeline, history=history_of(timeline))
    for frame in timeline:
        listing = list_units(UnitColumns(figures, frame), TableQuery())
        assert [column.name for column in listing.shown] == ["id", "state", "speed"]
    assert list_units(listing.columns, TableQuery("state=idle")).hint.endswith("This run logs no states.")


def test_no_text_breaks_the_filter(columns):
    pieces = ["id", "speed", "state", "why", "or", "not", "1e999", "é", "\ud800", "%s", *"=<>!~:-#*,\"'[]()\\  012"]
    choose = random.Random(0).choices
    listings = [list_units(columns, TableQuery("".join(choose(pieces, k=6)))) for _ in range(400)]
    assert all((one.mistake + one.hint).isprintable() for one in listings)
    assert any(one.mistake for one in listings)


def test_the_typed_id_comes_before_those_that_are_like_it(columns):
    def like(typed):
        return [(match.name, match.units.tolist()) for match in ids_like(columns.timeline, typed, 9).best]

    assert like("#1") == like(" 1") == [("1", [0, 4]), ("10", [1])]
    assert like("QUAD") == [("squad:3", [3])]
    assert (len(like("")), like("7")) == (4, [])
