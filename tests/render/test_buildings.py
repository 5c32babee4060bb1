"""Pictures of buildings and gates."""

import numpy as np
import pytest
from tracing import event, jsonl

from pathviz.render.panes import panes_of
from pathviz.render.picture import hidden_renderers
from pathviz.reports.pictures import shot_of, viewer_for
from pathviz.sources.opening import open_file

SIZE = (400, 300)
GROUNDS = [
    event("map", t=0, rows=["." * 20] * 20),
    event("navmesh", t=0, polygons=[[[0, 0], [20, 0], [20, 20], [0, 20]]]),
]


@pytest.mark.parametrize("view", ["2d", "3d"])
@pytest.mark.parametrize("ground", GROUNDS, ids=["tiles", "navmesh"])
def test_a_concave_building_covers_its_outline_and_not_its_yard(write, ground, view):
    keep = event("build", id="k", polygon=[[2, 2], [18, 2], [18, 18], [14, 18], [13, 6], [7, 6], [6, 18], [2, 18]])
    viewer, content = (
        viewer_for(view, SIZE, ["units"], None),
        open_file(write("t.jsonl", jsonl(ground, keep, event("frame", units=[])))),
    )
    scene = viewer.scene(shot_of(content, viewer, 0, 0).timeline, 0)
    pixels = np.asarray(hidden_renderers().paint(panes_of(viewer, scene, None), SIZE)).astype(int)

    def is_brown(*point):
        x, y = viewer.camera.to_screen((*point, 0))[0, :2].astype(int)
        return pixels[y, x, 0] > pixels[y, x, 1] + 8

    assert [is_brown(4, 16), is_brown(16, 16), is_brown(10, 13)] == [True, True, False]


@pytest.mark.parametrize("view", ["2d", "3d"])
@pytest.mark.parametrize("ground", GROUNDS, ids=["tiles", "navmesh"])
@pytest.mark.parametrize("gate", [{}, {"passable_by": [1]}], ids=["building", "gate"])
def test_a_path_shows_where_a_building_or_a_gate_is(write, ground, view, gate):
    walker = event("spawn", id=1, at=[2, 8]), event("path", id=1, waypoints=[[2, 8], [3, 8], [18, 8]])
    lines = ground, event("build", id="k", rect=[6, 7, 8, 6], **gate), *walker, event("frame", units=[[1, 2, 8]])
    content, pictures = open_file(write("t.jsonl", jsonl(*lines))), []
    for overlays in (["units"], ["units", "path"]):
        viewer = viewer_for(view, SIZE, overlays)
        scene = viewer.scene(shot_of(content, viewer, 0, 0).timeline, 0)
        pictures.append(np.asarray(hidden_renderers().paint(panes_of(viewer, scene), SIZE)).astype(int))
    for along in (7.5, 12.5):
        x, y = viewer.camera.to_screen((along, 8, 0))[0, :2].astype(int)
        assert (pictures[1] - pictures[0])[y - 2 : y + 3, x, 2].max() > 15
