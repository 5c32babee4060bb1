"""Extracting a part of a game whose buildings are rotated: gaps stay open, and walls stay shut."""

import math

import numpy as np
import pytest
from polygons import turned
from tracing import event, jsonl

from pathviz.analysis.ground.distance_fields import DistanceFields
from pathviz.analysis.ground.surface import Destination
from pathviz.analysis.ground.tile_surface import TileSurface
from pathviz.formats.files import read_file
from pathviz.scenario.commands import GiveOrder, Paint
from pathviz.world.ground import Domain, Tile

GROUNDS = {
    "tiles": [event("map", t=0, rows=["." * 12] * 12)],
    "no map": [],
    "navmesh": [event("navmesh", t=0, polygons=[[[0, 0], [12, 0], [12, 12], [0, 12]]], agent_radius=0.3)],
}


@pytest.fixture
def extracted(write, pathviz, tmp_path):
    def extract(ground, angle, thickness, gap, *more, **keys):
        way = np.array([math.cos(angle), math.sin(angle)])
        start, goal = ((6 + side * 3.5 * way[::-1] * (-1, 1)).tolist() for side in (1, -1))
        lines = [*GROUNDS[ground], event("spawn", t=0, id=1, at=start, radius=0.3, speed=2, team=1)]
        for side in (1, -1):
            polygon = turned(*(6 + side * way * (6 + gap / 2)), 12, thickness, angle)
            lines.append(event("build", id=f"wall{side}", polygon=polygon, **keys))
        lines += [event("order", id=1, goal=goal), event("frame", t=1, units=[]), *more, event("frame", t=3, units=[])]
        path, out = write("game.jsonl", jsonl(*lines)), tmp_path / "part.yaml"
        out.unlink(missing_ok=True)
        assert pathviz("extract", path, "--area=0,0,12,12", "-o", out)[0] == 0
        return read_file(out)

    return extract


def can_arrive(scenario):
    [spawn], [goal] = (
        scenario.spawns,
        [one.action.task.to for one in scenario.commands if isinstance(one.action, GiveOrder)],
    )
    to = Destination(*goal, 0, spawn.type.radius, scenario.ground.walls_for(Domain.LAND, str(spawn.team)))
    return bool(DistanceFields().field(TileSurface(scenario.ground), to).distances(np.array(spawn.at))[0] < np.inf)


@pytest.mark.parametrize("ground", GROUNDS)
@pytest.mark.parametrize("thickness", [0.01, *(pytest.param(one, marks=pytest.mark.slow) for one in (0.25, 3))])
def test_a_gap_stays_open_and_a_wall_stays_shut(extracted, ground, thickness):
    for angle in (0.2, math.pi / 4, 2.1):
        assert [can_arrive(extracted(ground, angle, thickness, gap)) for gap in (0, 0.3, 0.8)] == [False, False, True]


@pytest.mark.parametrize("ground", GROUNDS)
def test_a_rotated_gate_is_still_a_gate(extracted, ground):
    assert [can_arrive(extracted(ground, 0.6, 0.5, 0, passable_by=[team])) for team in (1, 2)] == [True, False]


def test_a_demolition_paints_land(extracted):
    scenario = extracted("tiles", 0.6, 1, 0, event("demolish", t=2, id="wall1"), event("frame", units=[]))
    paints = [one.action for one in scenario.commands if isinstance(one.action, Paint)]
    rock = (scenario.ground.terrain.tiles == Tile.ROCK).sum()
    assert ({one.tile for one in paints}, sum(one.rect.width for one in paints)) == (
        {Tile.LAND},
        pytest.approx(rock / 2, rel=0.02),
    )


def test_a_unit_that_is_split_from_its_group_is_named_by_its_id(extracted):
    others = [event("spawn", id=name, at=[x, 11], radius=0.3, speed=2, team=1) for name, x in (("ann", 3), ("bob", 4))]
    scenario = extracted("tiles", 0, 1, 1, *others)
    assert [spawn.group for spawn in scenario.spawns] == ["unit (id 1)", "unit"]
    assert scenario.about.endswith("By the run's ids, unit is ann, bob.")
