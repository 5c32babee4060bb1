"""`extract` from a run on a navmesh, or on a map that is already narrowed."""

import math
import re

import numpy as np
import pytest
from meshes import BRIDGE, rectangle
from tracing import event, jsonl

import pathviz as api
from pathviz.formats.files import read_file
from pathviz.scenario.commands import GiveOrder, Paint
from pathviz.search.grid import regions_of
from pathviz.search.pather import Pather
from pathviz.world.ground import Domain, Tile

pytestmark = pytest.mark.usefixtures("kernels")
RADIUS = 0.4


def rooms(way, wall=1.6):
    """Returns the mesh of two rooms that are `wall` apart, and of a way between them that is `way` wide."""
    west, east = rectangle(-8, -5, -wall / 2, 5), rectangle(wall / 2, -5, 8, 5)
    return [west, east, rectangle(-wall / 2, 0.13, wall / 2, 0.13 + way)] if way else [west, east]


def turned(points, degrees):
    cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return (np.array(points, float) @ [[cosine, sine, 0], [-sine, cosine, 0], [0, 0, 1]]).tolist()


def sent(name, start, goal, **keys):
    return [
        event("spawn", id=name, at=start, **{"radius": RADIUS, "speed": 3} | keys),
        event("order", id=name, goal=goal),
    ]


def run(polygons, *lines, agent_radius=RADIUS, links=(), **header):
    known = {"agent_radius": agent_radius} if agent_radius else {}
    mesh = event("navmesh", t=0, polygons=polygons, links=links, **known)
    start, end = (event("frame", t=time, units=[]) for time in (0, 9))
    spawns, later = ([line for line in lines if ("t" in line) == is_later] for is_later in (False, True))
    return jsonl(mesh, *spawns, start, *later, end, columns=["id", "x", "y", "z"], length_unit="m", **header)


@pytest.fixture
def extract(write, pathviz, tmp_path):
    """Gives the scenario and the notes, or the refusal."""

    def extract(trace, *options):
        path, out = write("game.jsonl", trace), tmp_path / "part.yaml"
        status, result = pathviz("extract", path, "-o", out, "--force", "--json", *options)
        return (read_file(out), result["notes"]) if status == 0 else result["error"]

    return extract


def tile_of(scenario):
    return float(re.search(r"A tile is ([\d.]+)", scenario.about)[1])


def goals_of(scenario):
    return [one.action.task.to for one in scenario.commands if isinstance(one.action, GiveOrder)]


def connects(scenario, radius, start, goal):
    grid = Pather().grid(scenario.ground, Domain.LAND, radius, fine=True)
    nodes = np.argwhere(regions := regions_of(grid))
    ends = [regions[*nodes[np.hypot(*(nodes[:, ::-1] / 2 - point).T).argmin()]] for point in (start, goal)]
    return ends[0] == ends[1]


def arrives(scenario):
    [spawn] = scenario.spawns
    return connects(scenario, spawn.type.radius, spawn.at[0], goals_of(scenario)[0])


def widest_way(scenario):
    """Returns the width, in the game's units, of the widest disc that can go from the first unit to its goal."""
    ends = scenario.spawns[0].at[0], goals_of(scenario)[0]
    return 2 * tile_of(scenario) * max(r for r in np.arange(0.49, 4, 0.05) if connects(scenario, r, *ends))


@pytest.mark.parametrize("degrees", [0, 17, 45])
@pytest.mark.parametrize("way", [0.01, 0.1, 0.25, 0.4, 0.55])
def test_a_door_is_as_wide_as_it_was_before_the_mesh_was_eroded(extract, way, degrees):
    start, goal = turned([[-5, 0, 0], [5, 0, 0]], degrees)
    scenario, _ = extract(run([turned(one, degrees) for one in rooms(way)], *sent("a", start, goal)))
    assert arrives(scenario)
    assert widest_way(scenario) == pytest.approx(way + 2 * RADIUS, abs=math.sqrt(2) * tile_of(scenario))
    kind = scenario.spawns[0].type
    assert np.multiply((kind.radius, kind.speed), tile_of(scenario)) == pytest.approx((RADIUS, 3), rel=0.002)


def test_a_mesh_that_states_no_radius_is_widened_by_that_of_the_units(extract):
    scenario, _ = extract(run(rooms(0.4), *sent("a", [-5, 0, 0], [5, 0, 0], radius=0.3), agent_radius=None))
    assert widest_way(scenario) == pytest.approx(0.4 + 2 * 0.3, abs=tile_of(scenario))


@pytest.mark.parametrize("degrees", [0, 17, 45])
@pytest.mark.parametrize("wall", [0.05, 0.5, 2 * RADIUS, 2 * RADIUS + 0.02])
def test_a_wall_thinner_than_a_tile_still_parts_two_rooms(extract, wall, degrees):
    start, goal = turned([[-5, 0, 0], [5, 0, 0]], degrees)
    scenario, _ = extract(run([turned(one, degrees) for one in rooms(0, wall)], *sent("a", start, goal)))
    assert not connects(scenario, 0.01, scenario.spawns[0].at[0], goals_of(scenario)[0])


@pytest.mark.parametrize("wall", [0.05, 0.5, 2 * RADIUS + 0.02])
def test_a_door_in_a_thin_wall_keeps_its_width(extract, wall):
    scenario, _ = extract(run(rooms(0.4, wall), *sent("a", [-5, 0, 0], [5, 0, 0])))
    assert widest_way(scenario) == pytest.approx(0.4 + 2 * RADIUS, abs=1.6 * tile_of(scenario))


def test_open_ground_has_no_rock_however_it_is_cut_into_polygons(extract):
    fan = [[[0, 0, 0], *turned([[6, 0, 0]], angle), *turned([[6, 0, 0]], angle + 5)] for angle in range(0, 360, 5)]
    scenario, _ = extract(run(fan, *sent("a", [-5, 0, 0], [5, 0, 0])))
    area = (scenario.ground.terrain.tiles == Tile.LAND).sum() * tile_of(scenario) ** 2
    assert area == pytest.approx(math.pi * (6 + RADIUS) ** 2, rel=0.01)


def test_a_unit_wider_than_the_mesh_was_made_for_is_narrowed_only_if_it_would_not_fit(extract):
    for way, radius, note_count in [(0.2, RADIUS, 2), (2, 0.7, 1)]:
        lines = [*sent("big", [-5, 0, 0], [5, 0, 0], radius=0.7, type="ogre"), *sent("a", [-5, 3, 0], [5, 3, 0])]
        scenario, notes = extract(run(rooms(way), *lines))
        assert scenario.spawns[0].type.radius * tile_of(scenario) == pytest.approx(radius, rel=0.002)
        assert len(notes) == note_count


def test_a_heap_of_units_is_spread_out_on_its_own_side_of_a_thin_wall(extract, tmp_path):
    heap = [event("spawn", id=number, at=[-0.5, -4, 0], radius=RADIUS) for number in range(40)]
    scenario, notes = extract(run(rooms(0, wall=0.82), *heap, collision="soft"))
    [spawn] = scenario.spawns
    assert (spawn.count, max(x for x, _ in spawn.at) < scenario.ground.width / 2) == (40, True)
    overlap = "Friends overlap in the run, so soft_collision is set to 70 percent."
    assert notes == ["A tile is 0.2 m.", overlap, "40 of 40 units are moved a little, to have room."]
    assert api.check(tmp_path / "part.yaml").passed


def walk(name, start, goal):
    """Returns the frames in which a unit goes straight to its goal."""
    return [event("frame", t=t / 4, units=[[name, *at]]) for t, at in enumerate(np.linspace(start, goal, 33).tolist())]


OVER, UNDER = ("over", [2, 10, 3], [14, 10, 3]), ("under", [8, 2, 0], [8, 18, 0])
CROSSING = run(BRIDGE, *sent(*OVER), *sent(*UNDER), *sorted(walk(*OVER) + walk(*UNDER), key=lambda line: line["t"]))


def test_units_on_two_floors_that_cross_are_refused_with_what_to_try(extract):
    assert re.search("needs a floor at x .* that overlaps another in use.*--unit", extract(CROSSING))


@pytest.mark.parametrize(("unit", "width"), [("over", 4), ("under", 20)])
def test_the_floor_is_that_of_the_chosen_unit(extract, unit, width):
    scenario, notes = extract(CROSSING, "--unit", unit)
    spawn, tiles = scenario.spawns[0], scenario.ground.terrain.tiles
    assert ("1 of 2 units are left out" in " ".join(notes)) == (unit == "under")
    x, y = map(int, spawn.at[0])
    rocks = np.flatnonzero(tiles[:, x] == Tile.ROCK)
    across = rocks[rocks > y].min() - rocks[rocks < y].max() - 1
    assert across * tile_of(scenario) == pytest.approx(width + 2 * RADIUS, abs=tile_of(scenario))


def test_a_ramp_is_followed_up_to_a_bridge_over_the_floor_that_it_came_from(extract, tmp_path):
    scenario, _ = extract(run(BRIDGE, *sent("a", [4, 2, 0], [14, 10, 3])))
    assert arrives(scenario)
    assert scenario.spawns[0].leave is None
    assert api.check(tmp_path / "part.yaml").passed


def test_a_unit_that_stands_under_its_goal_is_sent_as_far_as_one_floor_goes(extract):
    scenario, notes = extract(run(BRIDGE, *sent("a", [8, 10, 0], [14, 10, 3])))
    assert (arrives(scenario), scenario.spawns[0].leave is not None) == (True, True)
    assert notes[1] == "1 of 1 units are sent only to where their way leaves the floor, or takes a link."


def test_another_unit_leaves_where_it_would_go_under_the_chosen_floor(extract):
    scenario, _ = extract(CROSSING, "--unit=over")
    over, under = scenario.spawns
    goal = goals_of(scenario)[1]
    assert (over.leave, under.leave.distance_to(*np.array(goal)), goal[1] < over.at[0][1]) == (None, 0, True)
    assert connects(scenario, under.type.radius, under.at[0], goal)


def test_a_link_is_refused_if_it_is_needed_and_left_out_if_there_is_a_way_round(extract):
    lines, link = sent("a", [-5, -4, 0], [5, -4, 0]), {"from": [-1, -4, 0], "to": [1, -4, 0]}
    jump = walk("a", [-5, -4, 0], [5, -4, 0])
    assert "#a needs an off-mesh link near x" in extract(run(rooms(0), *lines, *jump, links=[link]))
    scenario, notes = extract(run(rooms(1), *lines, links=[link]))
    assert (arrives(scenario), notes[1]) == (True, "Off-mesh links are left out.")


def test_a_unit_whose_way_goes_out_of_the_area_leaves_there_although_its_goal_is_inside(extract):
    scenario, _ = extract(run(rooms(1), *sent("a", [-3, -4, 0], [3, -4, 0])), "--world-area=-8,-5,16,3")
    assert arrives(scenario)
    assert scenario.spawns[0].leave.distance_to(*np.array(goals_of(scenario)[0])) == 0


def test_a_unit_that_is_within_range_of_a_goal_across_a_wall_is_not_sent_there(extract):
    lines = event("spawn", id=1, at=[-1, 0, 0], radius=RADIUS), event("order", id=1, goal=[1, 0, 0], range=2.5)
    assert arrives(extract(run(rooms(0), *lines))[0])


def test_a_part_that_is_replaced_becomes_a_change_of_the_map(extract):
    *halls, door = rooms(1)
    changes = [event("navmesh", t=t, part="door", polygons=polygons) for t, polygons in [(2, [door]), (6, [])]]
    lines = [line for change in changes for line in (change, event("frame", t=change["t"], units=[]))]
    scenario, _ = extract(run(halls, *sent("a", [-5, 0, 0], [5, 0, 0]), *lines))
    painted = {(2, Tile.LAND): 0, (6, Tile.ROCK): 0}
    for command in scenario.commands:
        if isinstance(command.action, Paint):
            painted[command.time, command.action.tile] += command.action.rect.width * tile_of(scenario) ** 2
    assert not arrives(scenario)
    assert [*painted.values()] == pytest.approx([(1 + 2 * RADIUS) * (1.6 - 2 * RADIUS)] * 2, rel=0.2)


def test_a_run_starts_when_it_has_a_mesh_and_goes_on_when_the_mesh_is_gone(extract):
    changes = [event("navmesh", t=t, part="all", polygons=polygons) for t, polygons in [(2, rooms(1)), (4, [])]]
    lines = [line for change in changes for line in (change, event("frame", t=change["t"], units=[]))]
    scenario, _ = extract(jsonl(*sent("a", [-5, 0], [5, 0]), event("frame", t=0, units=[]), *lines, origin=[-9, -9]))
    assert (arrives(scenario), "2 to 4 s" in scenario.about) == (True, True)
    painted = sum(one.action.rect.width for one in scenario.commands if isinstance(one.action, Paint))
    assert painted == (scenario.ground.terrain.tiles == Tile.LAND).sum()


def test_a_narrowed_map_is_laid_out_for_boats_or_for_land_units(extract):
    narrowed = event("map", t=0, rows=["." * 9] * 3 + ["#" * 9] * 2 + ["~" * 9] * 3, agent_radius=RADIUS)
    units = [*sent("cart", [1, 1], [8, 1]), *sent("boat", [1, 6], [8, 6], domain="water")]
    trace = jsonl(narrowed, *units, event("frame", t=5, units=[]))
    assert "for land units or for boats, but not both" in extract(trace)
    scenario, _ = extract(trace, "--unit=boat")
    [boat] = scenario.spawns
    afloat = scenario.ground.open_to(Domain.WATER).sum() * tile_of(scenario) ** 2
    assert (boat.type.domain, afloat) == (Domain.WATER, pytest.approx(9.8 * 3.8, rel=0.02))


def test_areas_become_costs(extract):
    mesh = event("navmesh", t=0, polygons=rooms(1), areas=[0, 3, 0], area_costs={"3": 2.5})
    scenario, _ = extract(jsonl(mesh, *sent("a", [-5, 0], [5, 0]), event("frame", t=1, units=[])))
    costs, ends = scenario.ground.terrain.costs, (scenario.spawns[0].at[0], goals_of(scenario)[0])
    assert [costs[int(y), int(x)] for x, y in ends] == [2, 5]


def test_a_narrowed_map_is_widened_back(extract):
    rows = ["." * 6 + "##" + "." * 6] * 4
    narrowed = event("map", t=0, rows=[*rows, "." * 14, *rows], agent_radius=0.8)
    trace = jsonl(narrowed, *sent("a", [2, 2], [12, 2], radius=0.8), event("frame", t=5, units=[]))
    scenario, _ = extract(trace)
    assert arrives(scenario)
    assert widest_way(scenario) == pytest.approx(1 + 2 * 0.8, abs=tile_of(scenario))
    assert not arrives(extract(trace.replace("." * 14, rows[0]))[0])


@pytest.mark.parametrize(("speed", "tile"), [(8, 0.2), (15, 0.4), (30, 0.8)])
def test_a_fast_unit_gets_larger_tiles_and_keeps_its_speed(extract, speed, tile):
    scenario, _ = extract(run(rooms(0.1), *sent("a", [-5, 0, 0], [5, 0, 0], speed=speed)))
    assert (tile_of(scenario), scenario.spawns[0].type.speed * tile) == pytest.approx((tile, speed))
    assert arrives(scenario)


@pytest.mark.parametrize(
    ("side", "speed", "option", "message"),
    [
        (5000, 3, "--from=0", "5000 m by 5000 m, which is too large for units of this size. Try a finding, or an area"),
        (20, 100, "--from=0", "go at up to 100 m a second"),
        (20, 3, "--world-area=50,50,5,5", "no unit is in that area"),
        (20, 3, "--unit=b", 'there is no unit "b"'),
    ],
)
def test_what_does_not_fit_is_refused(extract, side, speed, option, message):
    assert message in extract(run([rectangle(0, 0, side, side)], *sent("a", [1, 1, 0], [9, 9, 0], speed=speed)), option)


def test_a_small_area_of_a_huge_mesh_is_extracted(extract):
    trace = run([rectangle(0, 0, 5000, 5000)], *sent("a", [3001, 3001, 0], [9, 3001, 0]), flip=True, tile_size=3)
    scenario, _ = extract(trace, "--world-area=2990,2995,20,10")
    assert (scenario.ground.width, scenario.ground.height, arrives(scenario)) == (106, 56, True)
