import csv
import json

import numpy as np
import pytest
from playing import ground_of, play

from pathviz.analysis.chokepoints.finder import find_chokepoints
from pathviz.analysis.statistics.heat import heat_of
from pathviz.search.grids import label_regions
from pathviz.sources.opening import Settings, open_file
from pathviz.sources.source import played
from pathviz.world.ground import Domain, Ground, Rect, Terrain, Tile

pytestmark = pytest.mark.usefixtures("kernels")


def field(*walls, size=(40, 30)):
    tiles = np.full(size[::-1], ".")
    for x, y, width, height in walls:
        tiles[y : y + height, x : x + width] = "#"
    return ["".join(row) for row in tiles]


@pytest.mark.parametrize(
    ("walls", "expected"),
    [
        ([], []),
        ([(20, 0, 1, 10), (20, 11, 1, 19)], [((20.5, 10.5), 1, 1)]),
        ([(16, 0, 7, 10), (16, 13, 7, 17)], [((19.5, 11.5), 3, 7)]),
        ([(20, 2, 1, 14), (20, 20, 1, 10)], [((20.5, 1), 2, 1), ((20.5, 18), 4, 1)]),
        ([(0, 9, 19, 1), (20, 11, 20, 1)], [((19.5, 10.5), 2**0.5, 0)]),
        ([(10, 10, 2, 2), (13, 10, 2, 2)], []),  # two rocks, which are walked round
        ([(20, 0, 1, 10), (20, 18, 1, 12)], []),  # too wide
        ([(0, 0, 40, 12), (0, 15, 40, 15)], []),  # a corridor that leads nowhere
        ([(0, 0, 10, 6), (15, 0, 25, 6), (10, 5, 2, 1)], []),  # a niche
        (
            [(20, 0, 1, 10), (20, 13, 1, 17), (23, 10, 1, 1), (23, 12, 1, 1)],
            [((20.5, 11.5), 3, 1)],
        ),  # pebbles
        (  # pillars from wall to wall
            [(20, 0, 1, 10), (20, 12, 1, 1), (20, 15, 1, 1), (20, 18, 1, 12)],
            [((20.5, y), 2, 1) for y in (11, 14, 17)],
        ),
        ([(20, 10, 1, 1), (20, 13, 1, 1), (20, 16, 1, 1), (20, 19, 1, 1)], []),  # pillars in the open
    ],
)
def test_they_are_found_with_their_width_and_length_however_the_map_is_turned(walls, expected):
    rows = field(*walls)
    for turned in (rows, ["".join(column) for column in zip(*rows, strict=True)]):
        found = find_chokepoints(ground_of("\n".join(turned)))
        figures = sorted((line.centre[:: 1 if turned is rows else -1], line.width, line.length) for line in found)
        assert figures == expected


def test_figures_are_those_of_a_run_that_we_wrote(pathviz, write, tmp_path):
    """Three go east through the gap, 2 s apart, having waited 4, 6 and 8 s. Then one goes west, and one never stirs."""
    lines = [{"pathviz_trace": 1}, {"e": "map", "rows": field((20, 0, 1, 10), (20, 11, 1, 19))}]
    lines += [
        {
            "e": "spawn",
            "id": n,
            "at": [18, 10.5],
            "radius": 0.25 + 0.5 * (n == 4),
            "speed": 1,
            "type": "=big" if n == 4 else "man",
        }
        for n in range(5)
    ]
    lines += [{"e": "order", "id": n, "goal": [8 if n == 3 else 33, 10.5]} for n in range(4)]
    for time in np.arange(0, 30, 0.125):
        places = [min(18 + max(time - 4 - 2 * n, 0), 33) for n in range(3)] + [max(35 - time, 8), 18]
        lines.append({"e": "frame", "t": time, "units": [[n, x, 10.5] for n, x in enumerate(places)]})
    path = write("t.jsonl", "\n".join(map(json.dumps, lines)))
    flags = ("--line", "30,5,30,15", "--csv", tmp_path / "a.csv", "--series", tmp_path / "b.csv", "--json")
    gap, line = sorted(pathviz("chokepoints", path, *flags)[1]["chokepoints"], key=lambda row: row["name"])
    assert {
        key: gap[key] for key in ("fits", "forwards", "back", "changes_of_direction", "longest_queue", "never_crossed")
    } == {"fits": ["man"], "forwards": 3, "back": 1, "changes_of_direction": 1, "longest_queue": 3, "never_crossed": 0}
    assert [gap[key] for key in ("lost", "median_wait", "worst_wait")] == [18, 5, 8]
    busy = (10.5 - 0.25) + 2 * 0.5  # from the first wait to the third crossing, and a body's time for each spell
    assert [gap["flow_forwards"], gap["share_of_single_file"]] == pytest.approx([3 / busy, 2 / busy], abs=0.001)
    assert (line["forwards"], line["back"], line["length"]) == (3, 1, None)
    with (tmp_path / "b.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["name"] == "C1"]
    assert [float(row["time"]) for row in rows if row["forwards"] == "1"] == [6, 8, 10]
    assert (tmp_path / "a.csv").read_text().startswith("name,x,y,width,length,fits,")


def test_the_costliest_comes_first_and_a_bare_map_has_them_too(pathviz):
    rows = pathviz("chokepoints", "corridor-two-way", "--line", "5,1,5,22", "--json")[1]["chokepoints"]
    assert (rows[0]["name"], rows[0]["forwards"], rows[0]["back"]) == ("C1", 25, 25)
    text = pathviz("chokepoints", "river-town")[1]
    assert "C1 at 71.5, 0.5: 1 wide, 1 long; all types fit" in text
    assert "Judged for a radius of 0.30 tiles: assumed" in text


@pytest.mark.parametrize("kind", ["waiting", "bumps"])
def test_a_jam_is_hottest_at_its_gap(kind):
    source = played(open_file("gap-two-way", Settings("de")), 25)
    heat = heat_of(source.timeline, kind, 10, 25, source.bounds)
    rows, columns = np.nonzero(heat.values > heat.high / 2)
    assert (np.abs(columns / 2 - 21.5).max() < 5, np.abs(rows / 2 - 11.5).max() < 4, heat.is_inferred) == (
        True,
        True,
        False,
    )


def test_traffic_and_searching_add_up():
    timeline, whole = play("a...#....A\n..........").run.timeline, Rect(0, 0, 10, 2)
    assert np.nansum(heat_of(timeline, "traffic", 1, 3, whole).values) == pytest.approx(2.4, abs=0.02)
    assert np.nansum(heat_of(timeline, "searching", 0, 9, whole).values) == timeline.searches[0].expansions
    assert np.isnan(heat_of(timeline, "searching", 1, 9, whole).values).all()


def test_on_a_large_map_a_ramp_is_one_too(kernels):
    rows = ["." * 100 + ("." if 20 <= y < 29 else "#") * 3 + "." * 153 for y in range(60)]
    assert [(line.centre, line.width) for line in find_chokepoints(ground_of("\n".join(rows)))] == [((101.5, 24.5), 9)]


def test_every_gap_is_found_however_many_there_are():
    """Each room has one door that lies askew between two corners, and there are 1,600 rooms."""
    room = np.zeros((16, 16), np.uint8)
    room[:, 0] = room[0, :] = room[:7, 7] = room[9:, 10] = Tile.ROCK
    assert len(find_chokepoints(Ground(Terrain(np.tile(room, (20, 80)))))) == 1600


@pytest.mark.parametrize("density", [0.05, 0.1, 0.2, 0.3])
def test_a_forest_does_not_drown_the_door(density):
    tiles = np.zeros((100, 160), np.uint8)
    tiles[:, 130] = tiles[15:85, 20:110] = Tile.TREES
    tiles[15:85, 20:110] *= np.random.default_rng(1).random((70, 90)) < density
    tiles[50:52, 130] = Tile.LAND
    centres = [line.centre for line in find_chokepoints(Ground(Terrain(tiles)))]
    assert ((130.5, 51) in centres, len(centres) <= 3) == (True, True)


def test_a_stated_radius_decides_what_is_narrow(pathviz, write):
    rows = ["".join(row).replace("#", "@") for row in field((60, 0, 4, 30), (60, 54, 4, 46), size=(120, 100))]
    path = write("wide.map", "\n".join(["type octile", "height 100", "width 120", "map", *rows]))
    assumed, stated = (pathviz("chokepoints", path, *flags, "--json")[1] for flags in ((), ("--radius", 2)))
    assert (assumed["chokepoints"], assumed["radius"], assumed["radius_from"]) == ([], 0.3, "assumed")
    assert ([row["width"] for row in stated["chokepoints"]], stated["radius_from"]) == ([24], "stated")


def test_each_base_of_big_game_hunters_is_closed_off_by_a_chokepoint(pathviz, data):
    path = data / "movingai/sc1/BigGameHunters.map"
    report, ground = pathviz("chokepoints", path, "--json")[1], open_file(str(path), Settings()).ground
    is_open = ground.open_to(Domain.LAND)
    for line in find_chokepoints(ground, report["radius"]):
        x, y = line.points(200)[:, :2].astype(int).T
        is_open[y, x] = False
    regions = label_regions(is_open)
    bases = [(50, 40), (270, 40), (450, 50), (470, 280), (450, 460), (250, 460), (50, 460), (40, 250), (260, 250)]
    assert (len({regions[y, x] for x, y in bases}), report["radius"], len(report["chokepoints"])) == (9, 2, 18)


def test_a_gap_is_measured_from_when_its_wall_is_built(pathviz, write):
    """One unit goes east before there is a wall, and west through its gap. The wall is then knocked down."""
    lines = [{"pathviz_trace": 1}, {"e": "map", "rows": field()}, {"e": "spawn", "id": 1, "at": [15, 10.5], "speed": 1}]
    changes = {10: field((20, 0, 1, 10), (20, 11, 1, 19)), 18: field()}
    for time in np.arange(0, 20, 0.25).tolist():
        lines += [{"e": "map", "t": time, "rows": changes[time]}] if time in changes else []
        lines.append({"e": "frame", "t": time, "units": [[1, 25 - abs(10 - time), 10.5]]})
    path = write("t.jsonl", "\n".join(map(json.dumps, lines)))
    [row] = pathviz("chokepoints", path, "--json")[1]["chokepoints"]
    assert [row[key] for key in ("x", "forwards", "back", "from", "until")] == [20.5, 0, 1, 10, 18]
    assert "1 wide, 1 long, from 10.0 s until 18.0 s" in pathviz("chokepoints", path)[1]
