"""Reading rotated rectangles and polygons from a trace."""

import math

import pytest
from tracing import event, jsonl

from pathviz.errors import InputError
from pathviz.formats.files import read_file
from pathviz.world.outlines.outline import BuildingOutline, corners_of
from pathviz.world.rect import Rect

ELL = [[2, 2], [8, 2], [8, 4], [4, 4], [4, 9], [2, 9]]


@pytest.fixture
def built(write):
    def read(header=None, **keys):
        lines = event("map", t=0, rows=["." * 12] * 12), event("build", id="b", **keys), event("frame", units=[])
        timeline = read_file(write("t.jsonl", jsonl(*lines, **(header or {})))).timeline
        return timeline.last.buildings["b"], timeline.space

    return read


def in_the_game(building, space):
    return sorted(tuple(round(value, 6) for value in space.to_world(*corner)) for corner in corners_of(building))


@pytest.mark.parametrize(
    "header", [{}, {"flip": True}, {"plane": "xz", "flip": True, "tile_size": 2, "origin": [-3, 1]}]
)
def test_an_angle_turns_from_the_first_axis_towards_the_second(built, header):
    corners = in_the_game(*built(header, rect=[0, 2.5, 10, 5], angle=math.atan2(3, 4)))
    assert corners == [(-0.5, 4), (2.5, 0), (7.5, 10), (10.5, 6)]


def test_a_quarter_turn_leaves_a_plain_rectangle(built):
    assert built(rect=[2, 3, 4, 2], angle=-1.570796)[0] == Rect(3, 2, 2, 4)
    assert built(rect=[2, 3, 4, 2], angle=3.141593)[0] == Rect(2, 3, 4, 2)
    assert built(polygon=[[2, 3], [2, 5], [6, 5], [6, 3]])[0] == Rect(2, 3, 4, 2)


@pytest.mark.parametrize("polygon", [ELL, ELL[::-1], ELL[2:] + ELL[:3]])
def test_a_polygon_may_turn_either_way_and_outranks_the_rectangle(built, polygon):
    building, _ = built(polygon=polygon, rect=[0, 0, 0, 0], angle=1)
    assert (building, tuple(building)) == (BuildingOutline(ELL), (2, 2, 6, 7))
    assert Rect(2, 2, 6, 7) != building != Rect(2, 2, 6, 7)


def test_a_polygon_with_heights_stands_at_the_lowest(built):
    building, space = built({"plane": "xz"}, polygon=[[x, 3 + x, z] for x, z in ELL])
    assert (in_the_game(building, space), building.floor) == (sorted(map(tuple, ELL)), 5)


@pytest.mark.parametrize(
    "keys", [{"angle": "north"}, {"angle": None}, {"angle": [1]}, {"polygon": 17}, {"polygon": []}]
)
def test_a_games_own_key_of_that_name_is_ignored(built, keys):
    assert built(rect=[2, 3, 4, 2], **keys)[0] == Rect(2, 3, 4, 2)


@pytest.mark.parametrize(
    ("polygon", "cause"),
    [
        ([[0, 0], [4, 4], [4, 0], [0, 4]], 'building "b" crosses or touches itself: its side 1 meets its side 3'),
        ([[0, 0], [2, 2], [4, 4], [4, 0], [2, 2], [0, 5]], "crosses or touches itself"),
        ([[0, 0], [1, 1], [3, 3]], "has no area"),
        ([[0, 0], [1, 1], [0, 0]], "from 3 to 256 different corners, not 2"),
        ([], "from 3 to 256 different corners, not 0"),
        ([[math.cos(i / 50), math.sin(i / 50)] for i in range(257)], "from 3 to 256 different corners, not 257"),
        ([[0, 0], [1, 1, 1], [3, 0]], "should be a list of lists of 2 or 3 numbers"),
        ([[0, 0], [1e12, 1], [3, 5]], "tiles away"),
    ],
)
def test_a_bad_polygon_is_refused_with_its_line(built, polygon, cause):
    with pytest.raises(InputError, match=f"t.jsonl:3: .*{cause}"):
        built(polygon=polygon)


def test_diff_tells_outlines_apart_that_have_one_bounding_box(write, pathviz):
    def trace(name, angle, **header):
        lines = event("navmesh", t=0, polygons=[ELL]), event("build", id="b", rect=[0, 2.5, 10, 5], angle=angle)
        return write(name, jsonl(*lines, event("spawn", id=1, at=[3, 3]), event("frame", units=[]), **header))

    angle = math.atan2(3, 4)
    one = trace("one.jsonl", angle)
    assert pathviz("diff", one, trace("same.jsonl", angle, flip=True, origin=[0.1, 7]))[0] == 0
    status, text = pathviz("diff", one, trace("other.jsonl", -angle))
    assert (status, "buildings.b" in text, "[10.5, 6" in text) == (1, True, True), text
