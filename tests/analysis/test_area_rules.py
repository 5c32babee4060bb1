"""A unit's own rules for the areas of a navmesh: those that it may not enter, and its own costs."""

import json
import math

import numpy as np
import pytest

from pathviz.analysis.ground.best_routes import RouteFinder
from pathviz.analysis.ground.distance_fields import DistanceFields, surface_of
from pathviz.analysis.ground.surface import Destination
from pathviz.formats.files import read_file
from pathviz.timeline.settings import area_rules_of
from pathviz.world.ground import Domain

FORD, JUMP = 3, 2
ROUND_THE_RIVER, BY_THE_LINK = 2 * math.hypot(3, 15) + 2, 2 * math.hypot(3, 8) + 2


def box(left, top, right, bottom):
    return [[left, top], [right, top], [right, bottom], [left, bottom]]


def river(folder, rules, link_area=JUMP):
    """Two banks, with a ford at the top, a link in the middle and a bridge at the bottom."""
    polygons = [box(0, 0, 4, 20), box(6, 0, 10, 20), box(4, 0, 6, 2), box(4, 16, 6, 20)]
    link = {"from": [4, 9], "to": [6, 9], "area": link_area}
    lines = [
        {"pathviz_trace": 1},
        {"e": "navmesh", "t": 0, "polygons": polygons, "areas": [0, 0, FORD, 0], "links": [link]},
        {"e": "spawn", "id": 1, "at": [1, 1], "radius": 0.4},
        {"e": "settings", "id": 1, "area_rules": rules},
    ]
    (path := folder / "river.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def best_costs(path):
    """Gives the cost of the way across, by a distance field and by a single search."""
    timeline = read_file(path).timeline
    rules = area_rules_of(timeline, int(timeline.last.units[0].settings))
    to = Destination(9, 1, 0, 0.4, Domain.LAND, counts_costs=True, area_rules=rules)
    surface, start = surface_of(timeline.last), np.array([1, 1, 0.0])
    return [DistanceFields().field(surface, to).distances(start[None])[0], RouteFinder().route(surface, start, to).cost]


@pytest.mark.parametrize(
    ("rules", "cost"),
    [
        ("", 8),
        ("3:barred", BY_THE_LINK),
        ("3:barred 2:barred", ROUND_THE_RIVER),
        ("3:2.5", 11),
        ("2:barred, 3:1e3", ROUND_THE_RIVER),
        ("7:barred 8:5", 8),
        ("0:barred 3:barred", 8),
        ("3:shut 3:-1 :2 3: 3:nan", 8),
        (3, 8),
    ],
)
def test_the_best_route_keeps_to_the_units_own_rules(tmp_path, rules, cost):
    assert best_costs(river(tmp_path, rules)) == pytest.approx([cost] * 2, rel=0.02)


@pytest.mark.parametrize("area", ["jump", 2.5, None, 2**70])
def test_a_link_whose_area_is_no_integer_has_area_0(tmp_path, area):
    assert read_file(river(tmp_path, "", area)).timeline.last.mesh.polygons.links["area"].tolist() == [0]


def test_a_recording_keeps_the_rules_and_the_areas_of_links(tmp_path, pathviz):
    pathviz("convert", river(tmp_path, "3:barred 2:barred"), tmp_path / "river.mcap")
    assert best_costs(tmp_path / "river.mcap") == pytest.approx([ROUND_THE_RIVER] * 2, rel=0.02)
