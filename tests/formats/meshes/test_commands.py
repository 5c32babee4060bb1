"""What the commands make of a mesh file."""

import json

import pytest
from mesh_files import OBJ, detour_level, detour_set


def test_info_describes_a_mesh_in_its_own_coordinates(write, pathviz):
    path = write("level.bin", detour_set(detour_level(step=-2)))
    facts = pathviz("info", path, "--json")[1]
    assert facts.pop("about").startswith("A Detour navmesh of 2 tiles")
    assert facts == {
        **{"kind": "navmesh", "polygons": 4, "islands": 2, "links": 1, "floors": 2, "up": "y"},
        "bounds": {"x": [0, 20], "y": [-2, 3], "z": [0, 8]},
        **{"areas": [0, 5, 63], "area_costs": {}, "agent_radius": 0.6},
    }
    assert "x: 0 to 20, y: -2 to 3, z: 0 to 8" in pathviz("info", path)[1]


def test_info_describes_the_mesh_of_a_trace_and_of_its_recording(write, pathviz):
    lines = [
        {"pathviz_trace": 1, "tick_rate": 10, "plane": "xz", "tile_size": 50},
        {"e": "navmesh", "polygons": [[[-100, 20, 0], [300, 20, 0], [0, 70, 900]]], "agent_radius": 40},
        {"e": "frame", "tick": 0, "units": []},
    ]
    path = write("a.jsonl", "\n".join(map(json.dumps, lines)))
    pathviz("convert", path, path.with_suffix(".mcap"))
    for facts in (pathviz("info", one, "--json")[1] for one in (path, path.with_suffix(".mcap"))):
        assert (facts["polygons"], facts["agent_radius"], facts["frames"]) == (1, 40, 1)
        assert facts["bounds"] == {"x": [-100, 300], "y": [20, 70], "z": [0, 900]}


@pytest.mark.parametrize(
    ("name", "polygons", "islands"),
    [
        *[("arena.mesh", 120, 1), ("arena-merged.mesh", 55, 1), ("scene_mp_2p_01.mesh", 3860, 24)],
        *[("all_tiles_navmesh.bin", 271, 33), ("dungeon_all_tiles_navmesh_32bit.bin", 143, 5)],
        *[("godot3-navmesh.tscn", 138, 1), ("godot4-level.tscn", 31, 1)],
        *[("navmesh.res", 137, 1), ("navigation_polygon.res", 52, 1)],
    ],
)
def test_the_samples_open(data, pathviz, name, polygons, islands):
    facts = pathviz("info", data / "navmesh" / name, "--json")[1]
    assert (facts["kind"], facts["polygons"], facts["islands"]) == ("navmesh", polygons, islands)


@pytest.mark.parametrize(
    "command",
    [
        *("run M", "torture M", "netlab M", "log M", "shrink M", "verify M", "convert M out.mcap", "info M --layer a"),
        *("sweep M --vary wait_limit=1,2", "tune M --vary wait_limit=1:2", "info s.yaml"),
    ],
)
def test_a_command_that_needs_tiles_or_a_run_says_so(write, pathviz, command, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    write("a.obj", OBJ)
    write("s.yaml", "map: a.obj")
    status, text = pathviz(*command.replace("M", "a.obj").split())
    assert (status, "a.obj" in text, "a navmesh" in text or "an OBJ file" in text) == (2, True, True), text
