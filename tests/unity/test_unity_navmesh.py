"""What the Unity package logs of the navmesh and its links."""

import numpy as np
import pytest
from stage_traces import Run, rewritten, without_key


def area_of(polygons):
    corners = np.array(polygons)
    return np.abs(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 1]).sum() / 2


def parts(game):
    """Gives the time, the name and the area of each part that was sent with polygons."""
    events = [event for event in game.events("navmesh") if "polygons" in event]
    return [(event["t"], event["part"], area_of(event["polygons"])) for event in events]


def test_the_navmesh_has_its_areas_costs_and_baked_radius(play):
    mesh = play("RoundAWall").timeline.first.mesh
    assert (mesh.agent_radius, mesh.area_costs, set(mesh.polygons.areas.tolist())) == (0.5, {0: 1, 3: 4}, {0, 3})


def test_the_way_round_an_area_that_is_barred_or_dear_to_one_agent_is_no_detour(play, tmp_path):
    game = play("RoundMud")
    rules = {name: game.events("settings", of=name)[-1].get("area_rules") for name in ("barred", "fussy", "plain")}
    assert rules == {"barred": "3:barred", "fussy": "3:62.5", "plain": None}
    assert not Run(game.trace).findings
    untold = Run(rewritten(game.trace, tmp_path, without_key("area_rules")))
    assert len({unit for one in untold.findings if one.kind == "detour" for unit in one.units}) == 2


def test_carving_sends_only_the_part_that_changed_and_no_later_than_the_new_path(play):
    game, whole, hut = play("Carving"), 31.5 * 11, 5 * 5
    assert parts(game) == [(0, "0,0", whole), (0, "1,0", 7.5 * 11), (1.6, "0,0", whole - hut), (12.1, "0,0", whole)]
    assert game.events("path")[1]["t"] == 1.6


def test_a_rebake_is_noticed_by_its_surface_by_an_agent_or_in_time(play):
    game = play("Rebaking")
    by_surface, by_agent, in_time = sorted({time for time, _, _ in parts(game)})
    assert (by_surface, by_agent) == (1, 2.4)
    assert 5 < in_time <= 7
    assert game.timeline.last.mesh.area_costs[3] == 9


def test_a_new_scene_replaces_the_navmesh(play):
    timeline = play("ComingAndGoing").timeline
    assert len(timeline.last.mesh.polygons) == len(play("RoundAWall").timeline.last.mesh.polygons)


def test_a_huge_scene_is_searched_and_triangulated_less_often(play):
    """For 20 s an obstacle moves. A search of the scene takes 15 ms, and a triangulation 100 ms."""
    report = play("HugeScene").report
    assert 0.5 < report["triangulations"] * 0.1 <= 0.05 * 20 + 0.1
    assert 0.1 < report["scene_searches"] * 0.015 <= 0.01 * 22 + 0.015


@pytest.mark.parametrize(
    ("words", "radius", "area", "domains"),
    [
        ((), 0.5, 23 * 15 - 3 * 2 - 3 * 7, ["land", "land", "Tank navmesh"]),
        (("agentType=Tank",), 1.5, 21 * 13 - 5 * 10, ["Humanoid navmesh", "Humanoid navmesh", "land"]),
        (("agentType=Unused",), 1, 22 * 14 - 4 * 10, ["Humanoid navmesh", "Humanoid navmesh", "Tank navmesh"]),
    ],
)
def test_only_one_agent_types_navmesh_is_sent(play, words, radius, area, domains):
    game = play("TwoTypes", *words)
    assert (game.timeline.last.mesh.agent_radius, parts(game)) == (radius, [(0, "0,0", area)])
    assert [spawn["domain"] for spawn in game.events("spawn")] == domains


def test_an_unknown_agent_type_is_a_warning_that_lists_the_types(play):
    game = play("TwoTypes", "agentType=tnak")
    [warning] = game.report["log"]
    assert "are Humanoid, Tank, Unused, Worker" in warning
    assert parts(game) == parts(play("TwoTypes"))


def links(game):
    events = [event for event in game.events("navmesh") if event["part"].startswith("links")]
    return [
        (int(event["t"]), [(*link["from"][::2], *link["to"][::2], link["two_way"]) for link in event.get("links", [])])
        for event in events
    ]


BRIDGE, JUMP = [(7, 4.5, 11, 4.5, True), (7, 3.5, 11, 3.5, True)], [(7.25, 1.25, 10.75, 1.25, False)]


def test_a_link_is_listed_if_it_is_a_component_and_learnt_if_it_is_not(play):
    game = play("Links")
    assert links(game) == [(0, BRIDGE), (1, JUMP), (7, []), (7, [])]
    assert any("CompleteOffMeshLink" in event.get("why", "") for event in game.events("state"))
    assert len(game.events("spawn")) == 1  # the jump to the link's end is no warp


@pytest.mark.slow
def test_the_links_of_unity_2022(play):
    game = play("Links", defines="UNITY_EDITOR PATHVIZ_NAVIGATION")
    assert links(game) == [(0, [*BRIDGE, (11, 5, 7, 5, False)]), (1, JUMP), (7, []), (7, [])]
