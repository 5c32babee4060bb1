"""Finding a desync in the traces that players send back."""

import pytest
from tracing import event, jsonl, marching


@pytest.fixture
def dump(write):
    def dump(name, start, end, *more, **game):
        lines = list(marching(range(start, end), **game))
        return write(f"{name}.jsonl", jsonl(*lines[:2], *more, *lines[2:], tick_rate=10))

    return dump


def drifting(tick):
    return 1 + tick / 16 + 2**-40 * (tick >= 50)


def drawing_twice(tick):
    return tick * 7 + (tick >= 50)


def test_dumps_that_start_and_end_apart_are_the_same_where_they_meet(dump, pathviz):
    told = event("order", id=0, goal=[30, 1]), event("state", id=0, state="moving")
    status, text = pathviz("diff", dump("a", 0, 60, *told), dump("b", 30, 90))
    assert (status, "at all 30 moments that both have, from 3 to 5.9 s" in text) == (0, True)


def test_an_id_that_was_used_before_a_dump_began_still_pairs(dump, write, pathviz):
    earlier = event("spawn", tick=0, id=1, at=[9, 9]), event("remove", tick=5, id=1)
    whole = write("a.jsonl", jsonl(*earlier, *marching(range(10, 60)), tick_rate=10))
    assert pathviz("diff", whole, dump("b", 30, 60), "--json")[1]["same"]


@pytest.mark.parametrize(
    ("fault", "has_units", "unit", "field"),
    [
        ({"x": drifting}, (True, True), 1, "x"),
        ({"rng": drawing_twice}, (True, True), None, "rng"),
        ({"x": drifting}, (False, False), None, "state"),
        ({"x": drifting}, (True, False), None, "state"),
    ],
)
def test_the_first_divergence_is_found_at_its_tick(dump, pathviz, fault, has_units, unit, field):
    a, b = dump("a", 10, 80, with_units=has_units[0]), dump("b", 35, 70, with_units=has_units[1], **fault)
    status, result = pathviz("diff", a, b, "--json")
    assert (status, *(result["first"][key] for key in ("tick", "unit", "field", "already"))) == (
        1,
        50,
        unit,
        field,
        False,
    )


def test_a_hash_between_frames_keeps_its_own_tick(write, pathviz):
    def game(name, **fault):
        lines = (one for one in marching(range(80), **fault) if one["e"] != "value")
        return write(name, jsonl(*(one for one in lines if one["e"] != "frame" or one["tick"] % 8 == 0), tick_rate=10))

    assert pathviz("diff", game("a.jsonl"), game("b.jsonl", x=drifting), "--json")[1]["first"]["tick"] == 50


def test_it_says_when_they_already_differ(dump, pathviz):
    status, text = pathviz("diff", dump("a", 0, 80), dump("b", 60, 80, rng=drawing_twice))
    assert (status, "already differ at the first tick that they share, tick 60" in text) == (1, True)


def test_dumps_with_no_moment_in_common_are_not_called_the_same(dump, pathviz):
    status, text = pathviz("diff", dump("a", 0, 20), dump("b", 30, 40))
    assert (status, "have no moment in common" in text) == (1, True)


@pytest.mark.parametrize("odd", range(3))
def test_the_odd_one_of_three_is_named(dump, pathviz, odd):
    files = [dump(f"p{i}", 10 * i, 80 - i, with_units=False, **({"x": drifting} if i == odd else {})) for i in range(3)]
    result = pathviz("diff", *files, "--json")[1]
    assert (result["odd_one_out"], result["first"]["tick"]) == (str(files[odd]), 50)
    assert f"The odd one out is {files[odd]}" in pathviz("diff", *files)[1]


def test_an_even_split_has_no_odd_one(dump, pathviz):
    files = [dump(f"p{i}", 0, 60, **({"x": drifting} if i % 2 else {})) for i in range(4)]
    result = pathviz("diff", *files, "--json")[1]
    assert (result["odd_one_out"], result["camps"]) == (None, [[*map(str, files[::2])], [*map(str, files[1::2])]])
