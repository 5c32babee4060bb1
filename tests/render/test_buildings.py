"""Pictures of buildings that are not upright rectangles."""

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
