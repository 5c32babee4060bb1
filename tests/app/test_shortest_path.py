import numpy as np
from meshes import rectangle
from tracing import event, jsonl

from pathviz.draw.colors import rgba
from pathviz.overlays.shortest_path import SHORTEST_PATH

RING = [rectangle(0, 0, 4, 20), rectangle(10, 0, 14, 20), rectangle(4, 0, 10, 2), rectangle(4, 18, 10, 20)]
WAYS = {"far": [(1, 6), (4, 18), (10, 18), (13, 6)], "near": [(1, 6), (4, 2), (10, 2), (13, 6)]}


def test_a_selected_unit_shows_the_shortest_path_and_the_portal_where_its_own_leaves_it(window, write):
    lines = [event("navmesh", t=0, polygons=RING), *(event("spawn", id=name, at=way[0]) for name, way in WAYS.items())]
    lines += [event("path", id=name, waypoints=way) for name, way in WAYS.items()]
    driver = window(write("ring.jsonl", jsonl(*lines, event("frame", units=[]), length_unit="m"))).start()
    shortest, portal = (rgba(entry.colors)[0, :3] * 255 for entry in SHORTEST_PATH.legend)

    def shows(color, place):
        return np.abs(driver.color_at(place)[:3] - color).max() < 60

    driver.work.select(np.array([0]))
    driver.until(lambda: "Its path is 14.74 m (92%) longer than the shortest (16.00 m)" in driver.text)
    assert shows(shortest, (2.5, 4))
    assert shows(portal, (4, 19.5))
    driver.work.select(np.array([1]))
    driver.until(lambda: "Its path is the shortest: 16.00 m." in driver.text)
    assert not shows(portal, (4, 19.5))
