import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pathviz.render.camera import Camera
from pathviz.world.ground import Rect, Terrain

HILL = Terrain(
    np.zeros((40, 40), np.uint8), np.clip(9 - np.hypot(*np.mgrid[-20:20, -20:20]) / 2, 0, 9).astype(np.uint8)
)
cameras = st.builds(
    Camera,
    focus=st.just((20, 20)),
    scale=st.floats(12, 60),
    is_3d=st.booleans(),
    yaw=st.floats(0, 6),
    terrain=st.just(HILL),
)
cursors = st.tuples(st.floats(0, 1280), st.floats(0, 720))


@given(cameras, cursors)
def test_the_place_under_the_cursor_is_drawn_at_the_cursor(camera, cursor):
    assert camera.to_screen(camera.to_world(*cursor))[0, :2] == pytest.approx(cursor, abs=0.5)


@given(cameras, cursors, st.sampled_from([0.7, 1.2]))
def test_zooming_keeps_that_place_there(camera, cursor, factor):
    place = camera.to_world(*cursor)
    camera.zoom(factor, *cursor)
    assert camera.to_screen(place)[0, :2] == pytest.approx(cursor, abs=0.6)


@given(cameras)
def test_framing_shows_all_of_a_rectangle(camera):
    camera.frame(Rect(0, 0, 40, 40))
    corners = camera.to_screen([(0, 0), (40, 0), (0, 40), (40, 40)])[:, :2]
    assert ((corners >= 0) & (corners <= (1280, 720))).all()
