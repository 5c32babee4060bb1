"""The log lists what searching the text of each row would find, with findings and changes among the events."""

import math
import re

import numpy as np
import pytest
from recorded import STORED
from tracing import event, jsonl

from pathviz.analysis.breakpoints import EVENT, Breakpoint
from pathviz.analysis.event_log.changes import ChangeFinder
from pathviz.analysis.event_log.listing import LogListing
from pathviz.analysis.event_log.matching import EventMatcher
from pathviz.analysis.event_log.query import LogQuery, terms_of
from pathviz.app.features.events.other_rows import other_rows
from pathviz.app.features.events.scrolling import LogScroll
from pathviz.formats.files import read_file
from pathviz.timeline.event_index import BLOCK_EVENTS, EventIndex
from pathviz.timeline.findings import Finding
from pathviz.timeline.frames import Event, EventKind, Frame, unknown_rows
from pathviz.timeline.timeline import Bookmark, Timeline, UnitInfo

GAME = jsonl(
    *(event("spawn", t=86400, id=name, at=[1, 1], type="Archer") for name in (3, 35, "big wolf")),
    event("frame", units=[]),
    event("state", t=86401, id=35, state="waiting", why="is blocked", blocked_by=3),
    event("note", id="big wolf", on="combat", text="bit #35 at -3.5"),
    event("frame", units=[]),
    event("remove", t=86402, id=3),
    event("frame", units=[]),
    event("spawn", t=86403, id=3, at=[1, 1], type="Knight"),
    event("note", text="Straße 35"),
    event("frame", units=[]),
)
JAM = Finding("stuck", 86401, (1, 1), (1, 2), "two wait at a gate", end=86402, number=0)
ROWS = [
    "spawn #3 appeared: Archer, player 1",
    "spawn #35 appeared: Archer, player 1",
    "spawn #big wolf appeared: Archer, player 1",
    "state #35 waiting: is blocked by #3",
    "combat #big wolf bit #35 at -3.5",
    "finding #35 stuck: two wait at a gate",
    "removal #3 left the map",
    "bookmark look here",
    "spawn #3 appeared: Knight, player 1",
    "note Straße 35",
]


def indexed(timeline):
    (index := EventIndex(timeline)).read_on()
    return index


def listed(index, typed="", others=(), **keys):
    query = LogQuery(terms_of(index.timeline, typed), **keys)
    return LogListing(EventMatcher(index.timeline, query), index.blocks, others)


def shown(listing):
    label = listing.matcher.timeline.label
    return [" ".join([row.kind.name, *([label(row.unit)] if row.unit >= 0 else []), row.text]) for row in listing]


@pytest.fixture
def game(write):
    index = indexed(read_file(write("t.jsonl", GAME)).timeline)
    others = [*other_rows([JAM], [Bookmark(86402, "look here")], [])]
    return lambda typed="", **keys: listed(index, typed, others, **keys)


@pytest.mark.parametrize(
    ("typed", "rows"),
    [
        ("", range(10)),
        (" - # ", range(10)),
        ("#3", [0, 3, 6, 8]),  # both units with that id, and as the other unit; not #35
        ("#35", [1, 3, 4, 5]),  # also where a note's own text names it
        ("#big wolf", [2, 4, 5]),  # also a finding of which it is not the first unit
        ("#35 #3", [3]),
        ("#35 -#3 -spawn", [4, 5]),
        ("35", [1, 3, 4, 5, 9]),
        ("waiting: is BLOCKED by #3", [3]),
        ("archer WOLF", [2]),
        ("left map", [6]),
        ("-3.5", [4]),
        ("STRASSE", [9]),
        ("combat", [4]),
        ("#4", []),
        (".*", []),
    ],
)
def test_searching(game, typed, rows):
    assert shown(game(typed)) == [ROWS[row] for row in rows]


def test_kinds_units_and_spans(game):
    listing = game("#35", hidden_kinds=frozenset({"spawn", "finding"}))
    assert shown(listing) == ROWS[3:5]
    counts = {kind.name: count for kind, count in listing.counts.items()}
    assert counts == {"bookmark": 0, "finding": 1, "spawn": 1, "removal": 0, "state": 1, "note": 0, "combat": 1}
    assert shown(game(units=np.array([0]).tobytes())) == [ROWS[0], ROWS[3], ROWS[6]]
    assert shown(game(units=b"")) == []
    assert shown(game(span=(86402, 86403))) == ROWS[5:]  # the finding goes on into it
    assert [game().rows_until(time) for time in (0, 86400, 86401.5, 86402, math.inf)] == [0, 3, 6, 8, 10]


def test_each_word_of_the_engines_log_finds_just_the_rows_that_show_it():
    index = indexed(read_file(STORED / "recording-1.mcap").timeline)
    rows = shown(listed(index))
    words = {word.strip("()").casefold() for row in rows for word in row.split() if "#" not in word}
    assert len(words) > 80
    for word in words:
        assert shown(listed(index, word)) == [row for row in rows if word in row.casefold()], word
    for unit in range(len(index.timeline.roster)):
        assert shown(listed(index, f"#{unit}")) == [row for row in rows if re.search(rf"#{unit}\b", row)]


def add_ticks(timeline, times, count):
    for time in times:
        events = Event.table(count)
        events["unit"], events["other"], events["why"] = np.arange(count) % 2, -1, timeline.intern(f"at {time}")
        timeline.append(Frame(time, unknown_rows(0), events=events))


def test_rows_keep_their_places_over_blocks_while_the_run_grows():
    (timeline := Timeline("game")).roster += [UnitInfo("a"), UnitInfo("b")]
    add_ticks(timeline, range(5), 10_000)
    index, matcher = indexed(timeline), EventMatcher(timeline, LogQuery(terms_of(timeline, "#b")))
    listing, scroll = LogListing(matcher, index.blocks), LogScroll()
    assert scroll.top_row(listing, 9, now=3) == 20_000 + 2 - 9
    scroll.scroll_to(listing, 17_000, 9)
    scroll.pick(place := listing[17_001].place)
    add_ticks(timeline, (4, 5), 10_000)
    index.read_on()
    grown = LogListing(matcher, index.blocks, other_rows([], [Bookmark(time, "", 1) for time in (-1, 3, 9)], []))
    assert (len(index.blocks), len(grown), place.number > BLOCK_EVENTS) == (3, 35_003, True)
    assert (scroll.top_row(grown, 9, now=5), scroll.picked_rows(grown)) == (17_001, range(17_002, 17_003))
    assert [grown[row].kind.name for row in (0, 1, 20_000, 20_001, 20_002, 35_002)] == (
        ["bookmark", "note", "note", "bookmark", "note", "bookmark"]
    )
    for row in (0, 1, 16_384, 16_385, 20_001, 32_770, 35_001, 35_002):
        assert grown.rows_before(grown[row].place) == row
    assert scroll.picked_rows(listed(index, "#a")) == range(0)


def test_a_games_changes_to_its_ground_and_its_gaps_are_rows(write):
    square = [[[0, 0], [9, 0], [9, 9], [0, 9]]]
    lines = [
        *(event("navmesh", t=0, polygons=square), event("build", id="mill", rect=[1, 1, 1, 1])),
        *(event("frame", units=[]), *(event("build", t=1, id=name, rect=[3, 3, 1, 1]) for name in ("b", "a", "mill"))),
        *(event("frame", units=[]), event("frame", t=2, units=[]), event("gap"), event("demolish", t=7, id="a")),
        *(event("navmesh", polygons=[square[0][:3]]), event("peer", peer="2", status="left"), event("frame", units=[])),
    ]
    timeline = read_file(write("t.jsonl", jsonl(*lines))).timeline
    finder = ChangeFinder(timeline)
    for frame in timeline:
        finder.observe(frame)
    assert [(row.time, row.kind.name, row.text) for row in listed(indexed(timeline), "", finder.result(True))] == [
        (1, "ground", "a, b were built"),
        (1, "ground", "mill was changed"),
        (7, "gap", "nothing is known since 2 s"),
        (7, "ground", "the navmesh changed"),
        (7, "ground", "a was demolished"),
        (7, "network", "peer 2 left"),
    ]


@pytest.mark.parametrize(("words", "unit"), [("WAITING: is blocked", 1), ("moving", None)])
def test_a_breakpoint_can_ask_for_words(write, words, unit):
    timeline = read_file(write("t.jsonl", GAME)).timeline
    hit = Breakpoint(EVENT, EventKind.STATE.name.lower(), words=words).in_frame(timeline, *list(timeline)[:2])
    assert (hit and hit.unit) == unit
