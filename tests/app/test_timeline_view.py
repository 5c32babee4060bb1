"""The span that the timeline shows, and its ruler."""

import numpy as np
import pytest

from pathviz.app.features.timeline.ruler import length_text, ruler_marks
from pathviz.app.features.timeline.view import TimeAxis, TimeView
from pathviz.timeline.frames import Frame, unknown_rows
from pathviz.timeline.timeline import Timeline

HOURS = (0, 10_800)


def timeline_of(times, tick_rate=None):
    timeline = Timeline("test", tick_rate)
    for time in times:
        timeline.append(Frame(time, unknown_rows(0)))
    return timeline


def labels(timeline, start, end):
    return [mark.label for mark in ruler_marks(timeline, TimeAxis(start, end, 800)) if mark.label]


def play(view, times, direction=1):
    for time in times:
        view.update(HOURS, time, direction, seconds=1)


def test_a_zoom_keeps_the_time_under_the_cursor_from_hours_down_to_the_limit():
    view = TimeView(HOURS)
    for _ in range(60):
        view.zoom(1.4, at=2700, shortest=0.1)
        assert view.axis(800).x_of(2700) == pytest.approx(200, abs=0.01)
    assert view.seconds == pytest.approx(0.1)
    for _ in range(60):
        view.zoom(1 / 1.4, at=2700, shortest=0.1)
    assert view.zoomed is None


def test_the_view_stays_inside_the_run_when_it_pans_and_when_the_run_is_replaced():
    view = TimeView(HOURS, (10, 20))
    view.pan(-100)
    assert view.span == (0, 10)
    view.pan(1e9)
    assert view.span == (10_790, 10_800)
    view.update((0, 30), 0, 0, 1)
    assert view.span == (20, 30)
    view.update((0, 5), 0, 0, 1)
    assert (view.zoomed, view.span) == (None, (0, 5))


@pytest.mark.parametrize(("direction", "span"), [(1, (110, 120)), (-1, (90, 100))])
def test_the_view_turns_a_page_when_the_playhead_leaves_it(direction, span):
    view = TimeView(HOURS, (100, 110))
    play(view, [105 + direction * step for step in range(6)], direction)
    assert view.span == (100, 110)
    play(view, [105 + direction * 6], direction)
    assert view.span == span


def test_a_view_that_the_user_moved_away_stays_until_the_playhead_is_sent_somewhere():
    view = TimeView(HOURS, (100, 110))
    play(view, [101, 102])
    view.pan(20)
    play(view, range(103, 140))  # through the view, and out of it
    play(view, [139, 139], direction=0)
    assert view.span == (120, 130)
    play(view, [500], direction=0)
    assert view.span == (495, 505)


def test_the_view_waits_for_a_zoom_or_a_drag_to_end():
    view = TimeView(HOURS, (100, 110))
    play(view, [101, 102])
    view.zoom(5, at=102, shortest=0.1)
    view.update(HOURS, 104, 1, seconds=0.1)
    view.update((0, 20_000), 104, 1, seconds=5, is_held=True)
    assert (view.span, view.whole) == (pytest.approx((101.6, 103.6)), HOURS)
    play(view, [105])
    assert view.axis(1).shows(105)


def test_the_rulers_steps_suit_the_zoom():
    timeline = timeline_of(HOURS, tick_rate=20)
    assert labels(timeline, *HOURS)[:4] == ["0:00", "30:00", "1:00:00", "1:30:00"]
    assert labels(timeline, 0, 40)[:3] == ["0 s", "5 s", "10 s"]
    assert labels(timeline, 99.99, 100.11) == ["tick 2000, 100.00 s", "tick 2001, 100.05 s", "tick 2002, 100.10 s"]
    assert length_text(timeline, 1, 5.5) == "4.50 s, 90 ticks"


def test_frames_at_uneven_times_are_marked_where_they_are():
    timeline = timeline_of([86_400, 86_400.1, 86_400.13, 86_400.5, 86_401])
    marks = ruler_marks(timeline, TimeAxis(86_400.05, 86_400.6, 800))
    assert marks == [(86_400.1, "frame 1, 86400.10 s"), (86_400.13, ""), (86_400.5, "frame 3, 86400.50 s")]
    assert labels(timeline, 86_400.6, 86_400.9)[:2] == ["86400.60 s", "86400.65 s"]  # there is no frame to mark


@pytest.mark.parametrize("start", [0, -50, 86_400, 1.7e9])
@pytest.mark.parametrize("tick_rate", [None, 1, 60])
def test_at_any_zoom_there_are_labels_and_they_differ_and_do_not_touch(start, tick_rate):
    timeline = timeline_of(start + np.arange(300) / 60, tick_rate)
    for seconds in np.geomspace(0.03, 1e6, 40).tolist():
        axis = TimeAxis(start + 1.234, start + 1.234 + seconds, 800)
        marks = [mark for mark in ruler_marks(timeline, axis) if mark.label]
        assert 1 <= len({mark.label for mark in marks}) == len(marks)
        assert (np.diff([axis.x_of(mark.time) for mark in marks]) > [5.5 * len(one.label) for one in marks[1:]]).all()
