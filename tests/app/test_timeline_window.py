"""The timeline in the real window, driven by the mouse and the keys."""

import pytest
from app.held_up import BLOCKER, WALKER, at_a_door

from pathviz.app.features.score.scoring import score_job
from pathviz.app.features.score.spots import marked_spot
from pathviz.app.features.timeline.state import TimelineState

RIGHT = 4
LEFT_END, WIDTH = 296, 826  # of the ruler, in a window that is 1280 wide


def test_the_timeline_zooms_pans_and_marks_a_range(window, write):
    app = window(write("door.jsonl", at_a_door()), time=0)
    work, view, (x, y) = app.work, app.work.state(TimelineState).view, app.places["time"]
    app.mouse("scroll", (x, y), 0, 40)
    assert view.span == pytest.approx((17.875, 18.125))  # two frames
    app.drag_on_screen((x, y), (x - WIDTH / 2, y), RIGHT)
    assert (view.span, work.playhead.time) == (pytest.approx((18, 18.25)), 0)
    app.click("time")
    assert work.playhead.time == 18.125
    app.key("Z", shift=True)
    app.drag_on_screen(app.places["tracks"], (x + WIDTH / 4, app.places["tracks"][1]))
    assert (work.range, work.playhead.time, view.zoomed) == ((18, 27), 18.125, None)
    app.click("timeline.clear_range")
    assert work.range is None


@pytest.mark.slow
def test_a_click_on_a_unit_leaves_the_map_still_and_its_track_leads_to_the_unit_to_blame(window, write):
    app = window(write("door.jsonl", at_a_door()), time=3).start()
    work, size = app.work, app.work.map_size
    app.click(work.scene.positions[WALKER])
    app.until(lambda: (scored := score_job(work).result) and scored.is_whole)
    delay = LEFT_END + WIDTH * 12 / 36, app.places["tracks"][1] + 12
    app.drag_on_screen(delay, delay)
    assert (work.map_size, work.playhead.time, marked_spot(work).blamed) == (size, pytest.approx(12, abs=0.2), BLOCKER)
    app.click(f"pin {WALKER}")
    app.key("V", shift=True)
    app.enter("speed")
    app.key("ESCAPE")
    app.until(lambda: "#7: 0\n" in app.text)
    width, height = work.map_size
    assert (work.pinned, height < size[1], width * height > 1280 * (size[1] - height + 83)) == ([WALKER], True, True)
    app.drag_on_screen(app.places["timeline height"], (640, 715))
    assert work.map_size == size
