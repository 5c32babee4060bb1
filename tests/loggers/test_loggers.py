import json
import math
import random
import struct
import sys
from copy import deepcopy

import pytest
from jsonschema import Draft202012Validator

from pathviz import resources
from pathviz.formats.trace.reader import read_trace

HEADER = {"pathviz_trace": 1, "engine": "puppet", "tick_rate": 10, "columns": ["id", "x", "y", "hp"]}
LONGEST_ID = 2**63 - 1
NETWORK = ("turn", "ping", "stall")
VALIDATOR = Draft202012Validator(json.loads((resources.shipped("schemas") / "trace.json").read_bytes()))


def scenes(lines):
    """What a reader knows at the end of each tick. It fails on anything that a reader would refuse."""
    known, by_tick, tick = {}, {}, None
    for line in lines[1:]:
        event = {key: value for key, value in line.items() if key != "tick"}
        if line.get("tick", tick) != tick:
            assert tick is None or line["tick"] > tick
            tick, known = line["tick"], deepcopy(known)
            known.pop(("hash", "state"), None)
        if event["e"] == "gap":
            known = {}
            continue
        take(known, event)
        by_tick[tick] = known
    return by_tick


def take(known, event):
    kind, name = event["e"], event.get("id", event.get("name"))
    if kind in ("map", "navmesh"):
        known["ground"] = deepcopy(event)
    elif kind == "tiles":
        (x, y), rows = event["at"], known["ground"]["rows"]
        for j, row in enumerate(event["rows"], y):
            rows[j] = rows[j][:x] + row + rows[j][x + len(row) :]
    elif kind == "spawn":
        assert name not in known
        known[name] = {"spawn": event, **dict(enumerate(event["at"]))}
    elif kind in ("remove", "demolish"):
        del known[name if kind == "remove" else ("build", name)]
    elif kind == "frame":
        for unit, *values in event["units"]:
            known[unit] |= {column: value for column, value in enumerate(values) if value is not None}
    elif kind in ("order", "state", "path", "waypoint"):
        known[name] |= {kind: event} | ({"waypoint": None} if kind == "path" else {})
    elif kind not in ("note", *NETWORK):
        known[kind, name] = event


def busy_ticks(ticks, seed=1):
    """Every kind of call, at random, on units and buildings that may or may not be there."""
    dice = random.Random(seed)

    def any_call():
        unit, name, place = dice.randrange(8), dice.choice(["gate", "mill"]), (dice.random() * 4, dice.random() * 4)
        return dice.choice(
            [
                *[("spawn", unit, *place), ("remove", unit), ("move", unit, *place), ("move", unit, math.nan, 1.0)],
                *[("row", unit, *place, dice.random()), ("order", unit, *place), ("chase", unit, dice.randrange(8))],
                *[("state", unit, "waiting", name), ("path", unit, dice.randint(2, 4)), ("waypoint", unit, 1)],
                *[
                    ("build", name, *place),
                    ("demolish", name),
                    ("tiles", 2, dice.choice(["#.", ".T~#"]), unit, unit % 5),
                ],
                *[("value", name, unit), ("slider", name, place[0]), ("note", name)],
            ]
        )

    return [
        call
        for tick in ticks
        for call in (*(any_call() for _ in range(dice.randrange(12))), ("checksum", tick), ("frame", float(tick)))
    ]


def test_every_call_writes_its_event(start):
    game = start()
    game.many(
        [
            *[("navmesh",), ("hills",), ("tiles", 1, "#~", 1, 0), ("build", "gate", 1.0, 2.5), ("demolish", "gate")],
            *[("spawn", LONGEST_ID, 1.5, -2.5), ("spawn", -(2**63), 0.0, 0.0), ("order", LONGEST_ID, 3.0, 4.0)],
            *[("chase", LONGEST_ID, -(2**63)), ("state", LONGEST_ID, "waiting", "it's 100%"), ("path", LONGEST_ID, 2)],
            *[("waypoint", LONGEST_ID, 1), ("checksum", 2**64 - 1), ("value", "dice", 2**64 - 3)],
            *[("slider", "pace", 0.1), ("counter", "lives", 3), ("switch", "fog", 1)],
            *[("row", LONGEST_ID, 1.75, -2.5, 30.0), ("frame", 7.0)],
        ]
    )
    assert game.lines() == [
        HEADER,
        {"tick": 7, "e": "navmesh", "polygons": [[[0, 0], [4, 0], [0, 4]], [[4, 0], [8, 0], [8, 4], [4, 4]]]},
        {"e": "map", "rows": ["..", ".."], "heights": [[0, 0.5], [1, 1.5]]},
        {"e": "tiles", "at": [1, 0], "rows": ["#", "~"]},
        {"e": "build", "id": "gate", "rect": [1, 2.5, 1, 1], "passable_by": [1]},
        {"e": "demolish", "id": "gate"},
        {"e": "spawn", "id": LONGEST_ID, "at": [1.5, -2.5], "radius": 0.25, "type": "scout"},
        {"e": "spawn", "id": -(2**63), "at": [0, 0], "radius": 0.25, "type": "scout"},
        {"e": "order", "id": LONGEST_ID, "goal": [3, 4]},
        {"e": "order", "id": LONGEST_ID, "target": -(2**63)},
        {"e": "state", "id": LONGEST_ID, "state": "waiting", "why": "it's 100%"},
        {"e": "path", "id": LONGEST_ID, "waypoints": [[0, 0], [4, 0]]},
        {"e": "waypoint", "id": LONGEST_ID, "index": 1},
        {"e": "hash", "name": "state", "value": 2**64 - 1},
        {"e": "value", "name": "dice", "value": 2**64 - 3},
        {"e": "parameter", "name": "pace", "value": 0.1, "min": -4, "max": 4, "integer": False},
        {"e": "parameter", "name": "lives", "value": 3, "min": 0, "max": 9, "integer": True},
        {"e": "parameter", "name": "fog", "value": True},
        {"e": "frame", "units": [[LONGEST_ID, 1.75, -2.5, 30]]},
    ]


def test_every_line_fits_the_schema(start):
    game = start()
    game.many([("navmesh",), ("hills",), ("map", 6, "." * 30), ("switch", "fog", 1), *busy_ticks(range(40))])
    assert [error.message for line in game.lines() for error in VALIDATOR.iter_errors(line)] == []


def test_the_network_calls_write_their_events(start):
    turn, stall = ({"e": kind, "peer": 1, "turn": 41} for kind in ("turn", "stall"))
    ping, word = {"e": "ping", "from": 0, "to": LONGEST_ID}, 'it\'s "100%s"\\\n城'
    cases = [
        (("turn", 1, 41, 200.0, 430.5, 2**40), turn | {"ms": 200, "delay_ms": 430.5, "bytes": 2**40}),
        (("turn", 1, 41, 0.0, 0.0, 0), turn | {"ms": 0, "delay_ms": 0, "bytes": 0}),
        (("turn", 1, 41, 0.1, -1.0, 812), turn | {"ms": 0.1, "bytes": 812}),
        (("ping", 0, LONGEST_ID, 118.25, 1), ping | {"ms": 118.25, "relayed": True}),
        *[(("ping", 0, LONGEST_ID, 0.0, 0), ping | {"ms": 0})] * 2,
        (("stall", 1, 41, 180.5, 0, "resend"), stall | {"ms": 180.5, "culprit": 0, "cause": "resend"}),
        (("stall", 1, 41, 180.0, -1, word), stall | {"ms": 180, "cause": word}),
    ]
    for bad in (-0.5, math.nan, math.inf):
        cases += [
            (("turn", 1, 41, bad, bad, -1), turn | {"ms": None}),
            (("ping", 0, LONGEST_ID, bad, 0), ping | {"ms": None}),
            (("stall", 1, 41, bad, -1, ""), stall | {"ms": None}),
        ]
    game = start()
    game.many([("bare",), *(call for call, _ in cases), ("frame", 7.0)])
    assert game.lines()[1:-1] == [
        {"tick": 7, "e": "turn", "peer": 1, "turn": 2, "ms": 3},
        {"e": "ping", "from": 1, "to": 2, "ms": None},
        {"e": "stall", "peer": 1, "turn": 2, "ms": 3},
        *(line for _, line in cases),
    ]
    assert [error.message for line in game.lines() for error in VALIDATOR.iter_errors(line)] == []


@pytest.mark.parametrize(
    ("required", "optional"),
    [
        ({"e": "turn", "peer": "ann", "turn": 41, "ms": 200}, {"delay_ms": 430, "bytes": 812, "clock": 12.31}),
        ({"e": "ping", "from": 1, "to": "ann", "ms": None}, {"relayed": True}),
        ({"e": "stall", "peer": 1, "turn": 41, "ms": 180}, {"culprit": 3, "cause": "gc", "why": "a b", "clock": 12.3}),
        ({"e": "packet", "from": 1, "to": 2, "clock": 12.1, "arrived": None}, {"kind": "copy", "turn": 4, "bytes": 60}),
        ({"e": "peer", "peer": 1, "status": "away"}, {"why": "a b"}),
    ],
)
def test_the_schema_knows_a_network_events_keys(required, optional):
    whole = required | optional
    assert VALIDATOR.is_valid(required)
    assert VALIDATOR.is_valid(whole)
    for key in whole.keys() - {"e"}:
        assert not VALIDATOR.is_valid(whole | {key: []})
        assert VALIDATOR.is_valid({name: whole[name] for name in whole if name != key}) == (key in optional)


def test_numbers_read_back_to_the_bit(start):
    dice = random.Random(2)
    edges = [
        math.nextafter(base**power, to) for base in (2.0, 10.0) for power in range(-12, 60) for to in (0, math.inf)
    ]
    numbers = [0.0, 0.1, 5e-324, sys.float_info.max, *(2.0**power for power in range(-12, 66)), *edges]
    numbers += [dice.random() * 2 ** dice.randint(-10, 56) for _ in range(3000)]
    numbers += [x for x in struct.unpack("500d", dice.randbytes(4000)) if math.isfinite(x)]
    game = start()
    game.many([("spawn", 1, 0.0, 0.0), *(("move", 1, number, -number) for number in numbers), ("frame", 1.0)])
    written = [(float(x).hex(), float(y).hex()) for _, x, y in game.lines()[-1]["units"]]
    assert written == [(number.hex(), (-number).hex()) for number in numbers]


def test_what_is_no_number_is_null(start):
    game = start()
    game.many([("spawn", 1, math.nan, 0.0), ("row", 1, math.inf, 2.0, -math.inf), ("frame", 1.0)])
    assert (game.lines()[1]["at"], game.lines()[2]["units"]) == ([None, 0], [[1, None, 2, None]])


def test_any_text_stays_text(start):
    text = "".join(map(chr, range(1, 200))) + '\\"}%s%n\u2028 Ελλάς 城 🏰'
    game = start()
    game.many([("note", text), ("note", b"caf\xe9 \xff \xe2\x82"), ("frame", 1.0)])
    assert [line["text"] for line in game.lines()[1:3]] == [text, "caf\ufffd \ufffd \ufffd"]


def test_only_news_is_written(start):
    game = start(tick_rate=0.0)
    again = [("move", 1, 2.0, 3.0), ("state", 1, "idle", ""), ("order", 1, 5.0, 5.0), ("slider", "pace", 1.0)]
    game.many([("spawn", 1, 0.0, 0.0), *again, ("frame", 0.25), *again, ("frame", 0.3)])
    assert game.lines()[-1] == {"t": 0.3, "e": "frame", "units": []}


def test_mistakes_leave_the_trace_whole(start):
    game = start()
    game.many([("map", 2, "...."), ("spawn", 1, 0.0, 0.0), ("frame", 5.0)])
    game.many([("move", 2, 1.0, 1.0), ("state", 2, "idle", ""), ("remove", 2), ("demolish", "mill")])
    game.many([("tiles", 2, "##", 1, 0), ("tiles", 1, "##", 0, 1), ("tiles", 1, "#", -1, 0), ("frame", 4.0)])
    game.many([("move", 1, 1.0, 1.0), ("spawn", 1, 2.0, 2.0), ("frame", math.nan)])
    assert [(line["e"], line.get("tick")) for line in game.lines()[4:]] == [
        *[("frame", 5), ("frame", 5), ("remove", None), ("spawn", None), ("frame", None)]
    ]


def test_a_dump_starts_with_the_whole_scene(start):
    game = start(ring_seconds=4.0)
    game("map", 6, "." * 30)
    for last in range(29, 240, 30):
        game.many(busy_ticks(range(last - 29, last + 1), seed=last))
        assert game("dump", "last.jsonl") == ["1"]
        whole, dumped = scenes(game.lines()), scenes(game.lines("last.jsonl"))
        assert game.lines("last.jsonl")[0] == HEADER
        assert max(last - 50, 0) <= min(dumped) <= max(last - 40, 0)
        assert dumped == {tick: scene for tick, scene in whole.items() if tick >= min(dumped)}


def test_pathviz_finds_a_dump_the_same_as_its_run(start, pathviz):
    game = start(ring_seconds=4.0)
    game.many([("map", 6, "." * 30), *busy_ticks(range(200)), ("dump", "last.jsonl")])
    status, result = pathviz("diff", game.folder / "run.jsonl", game.folder / "last.jsonl", "--json")
    assert (status, result.get("first"), result.get("compared")) == (0, None, 50)


def test_the_ring_keeps_to_its_size(start):
    game = start(file="", ring_seconds=1000.0, ring_bytes=50_000)
    game.many([call for tick in range(309) for call in (("note", "x" * 1000), ("frame", float(tick)))])
    game("dump", "last.jsonl")
    assert 39_000 < (game.folder / "last.jsonl").stat().st_size < 56_000
    assert max(scenes(game.lines("last.jsonl"))) == 308


def test_a_dump_that_fails_says_so(start):
    assert start(file="", ring_seconds=1.0)("dump", "no/such/folder.jsonl") == ["0"]
    assert start(file="")("dump", "last.jsonl") == ["0"]


@pytest.mark.skipif(sys.platform != "linux", reason="it needs /dev/full")
def test_a_full_disk_does_not_stop_the_game_or_its_ring(start):
    game = start(file="/dev/full", ring_seconds=10.0)
    game.many([*busy_ticks(range(5)), ("dump", "last.jsonl")])
    assert list(scenes(game.lines("last.jsonl"))) == [0, 1, 2, 3, 4]


def test_threads_lose_and_tear_nothing(start, viewer):
    viewer.open()
    game = start(port=viewer.port, ring_seconds=2.0)
    game.many([("crowd",), ("frame", 200.0), ("dump", "last.jsonl")])
    for name in ("run.jsonl", "last.jsonl"):
        last = {}
        for line in game.lines(name)[1:]:
            take(last, line)
        places = {unit: (facts[0], facts["state"]["state"]) for unit, facts in last.items()}
        assert places == {unit: (unit, "moving") for unit in range(0, 4000, 2) if unit % 1000 < 200}
    said = [(line["e"], line.get("turn", line.get("to"))) for line in game.lines()[1:] if line["e"] in NETWORK]
    assert sorted(said) == sorted((kind, unit) for kind in NETWORK for unit in range(4000) if unit % 1000 < 200)


def attached(start, viewer, **options):
    viewer.open()
    game = start(port=viewer.port, **options)
    game.until(lambda _: viewer.has(b"pathviz_trace"))
    return game


def obeyed(game, viewer, *commands):
    """The words that the game heard. A restart that it is not passed marks the end."""
    viewer.say(*commands, {"do": "restart"})
    return game.until(lambda heard: heard[-1:] == ["restart"])[:-1]


def test_a_viewer_gets_what_the_file_gets(start, viewer):
    game = attached(start, viewer)
    game.many([("map", 6, "." * 30), *busy_ticks(range(50)), ("note", "the end"), ("frame", 50.0)])
    game.until(lambda _: viewer.has(b"the end"))
    assert viewer.lines() == game.lines()


@pytest.mark.slow
def test_each_late_viewer_starts_with_the_whole_scene(start, viewer):
    game = start(port=viewer.port)
    game("map", 6, "." * 30)
    for last in (50, 100):
        game.many([*busy_ticks(range(last - 49, last)), ("frame", float(last))])
        viewer.open()
        game.until(lambda _, last=last: viewer.has(b'"tick":%d' % last))
        assert viewer.lines()[0] == HEADER
        assert scenes(viewer.lines())[last] == scenes(game.lines())[last]
        viewer.hang_up()


@pytest.mark.slow
def test_a_viewer_that_stops_reading_gets_a_gap_and_the_scene(start, viewer, write):
    game = attached(start, viewer)
    game("map", 500, "." * 250_000)
    for tick in range(60):
        game.many([("map", 500, "#" * tick + "." * (250_000 - tick)), *busy_ticks([tick], seed=tick)])
    game("frame", 60.0)
    game.until(lambda _: viewer.has(b'"gap"') and viewer.has(b'"tick":60'))
    game.many([("note", "the end"), ("frame", 61.0)])
    game.until(lambda _: viewer.has(b"the end"))
    seen, whole = scenes(viewer.lines()), scenes(game.lines())
    assert {"e": "gap", "reset": True} in viewer.lines()
    assert {0, 60, 61} <= set(seen)
    assert 59 not in seen
    assert seen == {tick: whole[tick] for tick in seen}
    timeline = read_trace(write("seen.jsonl", bytes(viewer.received))).timeline
    assert len(timeline.at(6.1).units) == sum(isinstance(name, int) for name in whole[61])


def test_pausing_and_stepping(start, viewer):
    game = attached(start, viewer)
    for commands, ticks in [
        (["pause"], "0000"),
        (["step"] * 2, "1100"),
        (["step", "resume"], "1111"),
        (["step"], "1000"),
    ]:
        obeyed(game, viewer, *({"do": command} for command in commands))
        assert [game("may_tick")[0] for _ in ticks] == list(ticks)
    game("note", "said while paused")
    game.until(lambda _: viewer.has(b"said while paused"))
    viewer.hang_up()
    game.until(lambda _: game("may_tick") == ["1"])


def test_sliders_and_orders_reach_the_game(start, viewer):
    game, name = attached(start, viewer), 'Größe "🏰"'
    game.many([("spawn", LONGEST_ID, 0.0, 0.0), ("slider", name, 1.0), ("counter", "lives", 3), ("switch", "fog", 1)])
    wishes = {name: -1.1e-05, "lives": 99, "fog": False, "unheard of": 1}
    heard = obeyed(
        *(game, viewer, *({"do": "set", "name": name, "value": value} for name, value in wishes.items())),
        *({"do": "order", "id": unit, "goal": [0.1, -4]} for unit in (LONGEST_ID, LONGEST_ID - 1)),
    )
    assert heard == ["order", str(LONGEST_ID), game.word(0.1), game.word(-4.0)]
    assert game("slider", name, 1.0) == [game.word(-1.1e-05)]
    assert game("counter", "lives", 3) + game("switch", "fog", 1) + game("counter", "lives", 2) == ["9", "0", "2"]
    game("frame", 1.0)
    assert scenes(game.lines())[1]["parameter", name]["value"] == -1.1e-05


def test_what_the_game_does_not_understand_is_passed_over(start, viewer):
    game = attached(start, viewer)
    game.many([("spawn", 1, 0.0, 0.0), ("slider", "pace", 1.0)])
    for _ in range(8):
        viewer.say(b"x" * 20_000)
        game("poll")
    orders = [b'{"do":"order","id":1,"goal":%s}\n' % goal for goal in (b"[1]", b"[1e999,0]", b"null", b'["a",-]')]
    orders.append(b'{"do":"order","id":1,"goal":[1,2],"height":1e999}\n')
    wishes = [b'{"do":"set","name":"pace","value":%s}\n' % value for value in (b"NaN", b'"3"', b"1e999", b"")]
    assert obeyed(game, viewer, b"\n\n\xff\0\n[]\n", {"do": "dance"}, {"do": "order"}, *orders, *wishes) == []
    assert game("slider", "pace", 1.0) + game("may_tick") == [game.word(1.0), "1"]


def test_a_command_may_come_in_pieces(start, viewer):
    game = attached(start, viewer)
    game("counter", "éé", 3)
    viewer.say(b'{"do":"restart"}\n{"do":"set","name":"\\u00e9\xc3')
    game.until(bool)
    obeyed(game, viewer, b'\xa9","value":5}\n')
    assert game("counter", "éé", 3) == ["5"]


def test_a_restart_keeps_only_the_parameters(start, viewer):
    game = attached(start, viewer, ring_seconds=5.0)
    game.many([("map", 2, "...."), ("spawn", 1, 0.0, 0.0), ("counter", "lives", 3), ("frame", 90.0), ("restart",)])
    game.many([("spawn", 2, 0.0, 0.0), ("frame", 0.0), ("dump", "last.jsonl")])
    game.until(lambda _: viewer.has(b'"tick":0'))
    assert [line.get("e") for line in game.lines()] == [None, "parameter", "spawn", "frame"]
    assert game.lines() == game.lines("last.jsonl") == viewer.lines()[-4:]
