"""The timeline's tracks, plots, pins and range, with no window."""

import math
import time
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from app.held_up import BLOCKER, BYSTANDER, WALKER, at_a_door
from tracing import event, jsonl

from pathviz.analysis.delay.causes import Cause
from pathviz.analysis.units.figures import UnitFigures
from pathviz.app.features.findings.feature import findings_job, findings_of
from pathviz.app.features.score.cause_colors import CAUSE_COLORS
from pathviz.app.features.score.scoring import score_job
from pathviz.app.features.score.spots import marked_spot
from pathviz.app.features.timeline.activity import ActivityMeter, Seen, activity_log
from pathviz.app.features.timeline.crowd_track import CrowdTrack, losses_of
from pathviz.app.features.timeline.curves import Curve, CurveId, CurveReader
from pathviz.app.features.timeline.finding_tracks import FindingsTrack, placed_findings
from pathviz.app.features.timeline.pins import PinKeeper
from pathviz.app.features.timeline.plot_track import reduced
from pathviz.app.features.timeline.plottable import PlotScope, Plottable, plottables
from pathviz.app.features.timeline.pointer import TimelineDrag
from pathviz.app.features.timeline.shapes import visible_spans
from pathviz.app.features.timeline.state import TimelineState, toggle_plot
from pathviz.app.features.timeline.tracks import TracksHeight, tracks_of
from pathviz.app.features.timeline.view import TimeAxis
from pathviz.app.launch import new_workspace
from pathviz.app.shell.branches import preview_branch
from pathviz.app.shell.opening import open_run
from pathviz.app.shell.request import OpenRequest, read_request
from pathviz.timeline.findings import Finding
from pathviz.timeline.frames import Frame, State, unknown_rows
from pathviz.timeline.timeline import REFERENCE_ENGINE, Timeline, UnitInfo

AXIS = TimeAxis(0, 36, 720)  # the whole of `at_a_door`, at 20 points a second
SPEED = Plottable(PlotScope.UNIT, "speed", "speed")


@pytest.fixture
def opened(write, kernels):
    workspaces = []

    def opened(text):
        request = OpenRequest(write("run.jsonl", text), time=0)
        workspaces.append(work := new_workspace(request, read_request(request)))
        work.kernels.start_loading()
        work.update(0)
        return work

    yield opened
    for work in workspaces:
        work.close()


def until(work, condition):
    deadline = time.monotonic() + 180  # only so that a failure ends
    while not condition():
        assert (work.error, time.monotonic() < deadline) == ("", True)
        work.update(0.01)
        time.sleep(0.005)


def scored(work):
    until(work, lambda: (result := score_job(work).result) and result.is_whole)
    until(work, lambda: activity_log(work).end == work.timeline.end and work.analysis.events.is_up_to_date)
    return score_job(work).result.score.account


def timeline_of(frames, roster=("a", "b"), engine="test"):
    """Each frame is a time, the x of each unit that is on the map, and perhaps more of the frame's fields."""
    timeline = Timeline(engine)
    timeline.roster += [UnitInfo(one) if isinstance(one, str) else one for one in roster]
    for when, places, *more in frames:
        rows = unknown_rows(len(places))
        rows["id"], rows["x"], rows["y"], rows["radius"] = list(places), list(places.values()), 0, 0.5
        timeline.append(Frame(when, rows, **dict(*more)))
    return timeline


def spans_of(timeline, unit):
    meter = ActivityMeter()
    for frame in timeline:
        meter.observe(frame)
    own = meter.result().of_unit(unit)
    return [span for span in zip(own.starts, own.ends, own.codes, strict=True) if span[1] > span[0]]


def test_a_unit_with_no_states_is_moving_standing_or_absent():
    frames = [(0, {0: 0}), (1, {0: 1}), (2, {0: 1, 1: 5}), (3, {0: 1.01, 1: 6}), (4, {0: 2})]
    timeline = timeline_of([*frames, (10, {0: 50}, {"follows_gap": True}), (11, {0: 50})])
    moving, standing, absent = Seen
    assert spans_of(timeline, 0) == [
        (0, 1, moving),
        (1, 3, standing),
        (3, 4, moving),
        (4, 10, absent),
        (10, 11, standing),
    ]
    assert spans_of(timeline, 1) == [(2, 3, moving), (3, 11, absent)]


def test_a_logged_state_holds_from_its_own_frame():
    timeline = timeline_of([(when, {0: 0}) for when in range(3000)])
    for frame in timeline:
        frame.units["state"] = State.WAITING if frame.time % 2 else State.MOVING
    spans = spans_of(timeline, 0)
    assert (len(spans), spans[0], spans[-2]) == (2999, (0, 1, State.MOVING), (2997, 2998, State.WAITING))


def test_of_very_many_spans_few_are_drawn_and_the_one_that_matters_is_on_top():
    starts, weights = np.arange(100_000) * 0.00036, np.zeros(100_000)
    weights[54_321] = 1
    rows, lefts, rights = visible_spans(AXIS, starts, starts + 0.00036, weights)
    assert (len(rows) <= AXIS.width + 1, rows[-1], (rights > lefts).all()) == (True, 54_321, True)


def test_a_units_track_tells_what_it_did_and_who_held_it_up_and_a_click_goes_there(opened):
    scored(work := opened(at_a_door()))
    work.select(np.array([WALKER]))
    [track] = tracks_of(work)
    shapes = track.shapes(AXIS)
    [queue] = (box for box in shapes.boxes if box.color == CAUSE_COLORS[Cause.QUEUEING] and box.right - box.left > 20)
    assert (queue.left / 20, queue.right / 20) == pytest.approx((7, 17), abs=0.6)
    assert track.hit(AXIS, 240, 12).lines[0] == "#7 is standing for 10.00 s, 7.00 to 17.00 s"
    assert track.hit(AXIS, 601, 2).lines[0].startswith("30.00 s, order: ")
    hit = track.hit(AXIS, 240, queue.top + 2)
    assert ("queueing" in hit.lines[0], "held up by #11" in hit.lines[0]) == (True, True)
    hit.go()
    assert (work.playhead.time, marked_spot(work).blamed, work.viewer.unit) == (12, BLOCKER, WALKER)


def test_many_selected_units_share_one_track_which_adds_up_their_losses(opened):
    crowd = [[name, 1, name] for name in range(500)]
    spawns = [event("spawn", id=name, at=[1, name]) for name in range(500)]
    work = opened(jsonl(*spawns, *(event("frame", t=when, units=crowd) for when in (0, 1))))
    work.select(np.arange(500))
    work.perform("timeline.pin")
    work.perform("timeline.tracks")
    assert ([track.title for track in tracks_of(work)], work.pinned) == (["Findings", "500 selected units"], [])
    work.pinned.extend(range(20))
    work.update(0)
    assert (work.pinned, "Up to 12" in work.notice) == ([*range(12)], True)
    account = scored(work := opened(at_a_door()))
    rates = losses_of(account, np.array([WALKER, BYSTANDER])).rates(np.array([0, 10, 14, 36]))
    assert rates[Cause.QUEUEING, 1] == pytest.approx(1, abs=0.1)
    assert (rates * (10, 4, 22)).sum() == pytest.approx(account.late[account.orders_of(WALKER)].sum())
    work.select(np.array([WALKER, BYSTANDER]))
    until(work, lambda: CrowdTrack(work).summary())
    assert CrowdTrack(work).hit(AXIS, 240, 10).lines[1] == "1.0 s queueing"


def test_findings_that_overlap_get_lanes_and_the_least_harmful_share_the_last():
    findings = [Finding("stuck", 5 + n, (0, 0), (0,), "", end=20, number=n, harm=n) for n in range(5)]
    findings.append(Finding("overlap", 30, (0, 0), (0,), "", number=5))
    placed = placed_findings(findings, AXIS, lanes=3)
    assert [([one.number for one in box.findings], box.lane, box.left, box.right) for box in placed] == [
        ([4], 0, 180, 400),
        ([3], 1, 160, 400),
        ([5], 0, 600, 605),
        ([2, 1, 0], 2, 100, 400),
    ]


def test_clicks_on_findings_that_share_a_bar_go_to_each_in_turn(opened):
    spawns = [event("spawn", id=n, at=[20 * n, 0], radius=0.5, speed=1) for n in range(2)]
    frames = [event("frame", t=t, units=[[n, 20 * n, 9 * (t > 2)] for n in range(2)]) for t in range(5)]
    work = opened(jsonl(*spawns, *frames))
    until(work, lambda: findings_job(work).time == 4)
    visited, x = [], AXIS.x_of(findings_of(work)[0].time) + 1
    for _ in range(3):
        FindingsTrack(work, strip=5).hit(AXIS, x, 0).go()
        visited.append(work.viewer.unit)
    assert visited in ([0, 1, 0], [1, 0, 1])


def test_a_long_curve_keeps_its_spikes_and_is_exact_close_in():
    times, values = np.arange(216_000) / 20, np.ones(216_000)
    values[[77_777, 150_001]], values[20_000:30_000] = (9, -4), math.nan
    few = reduced(Curve(times, values), TimeAxis(0, 10_800, 800))
    assert (len(few.times) <= 1602, np.nanmax(few.values), np.nanmin(few.values)) == (True, 9, -4)
    assert few.times[np.nanargmax(few.values)] == pytest.approx(77_777 / 20, abs=10_800 / 800)
    assert math.isnan(few.at(1250))
    assert reduced(Curve(times, values), TimeAxis(3888.82, 3888.88, 800)).values.tolist() == [1, 9, 1]


def test_curves_are_read_from_the_view_first_and_equal_a_plain_reading_as_the_run_grows():
    frames = [(n / 10 + 50 * (n >= 512), {0: n * n / 1e4}, {"follows_gap": n in (100, 512)}) for n in range(1000)]
    timeline, speed = timeline_of(frames[:700]), CurveId(SPEED, 0)
    wanted = speed, mean = speed, CurveId(Plottable(PlotScope.RUN, "mean speed", ""))
    reader, figures = CurveReader(timeline), UnitFigures(timeline)
    reader.read(wanted, figures, first=30, has_time=lambda: False)
    assert (reader.share, reader.curves[speed].at(30)) == pytest.approx((1 / 3, 0.599))
    assert np.isnan([reader.curves[speed].at(when) for when in (5, 110)]).all()
    reader.read(wanted, figures, 30, lambda: True)
    for frame in list(timeline_of(frames))[700:]:
        timeline.append(frame)
    reader.read(wanted, figures, 0, lambda: True)
    times, values = figures.over_time(["speed"], 0, 0, 200)
    for one in (speed, mean):
        np.testing.assert_allclose((reader.curves[one].times, reader.curves[one].values), (times, values["speed"]))


def test_any_value_of_a_unit_the_game_or_the_run_is_plotted(opened):
    lines = [event("spawn", id=name, at=[0, 0]) for name in "ab"]
    for n in range(5):
        lines.append(event("frame", t=n, units=[["a", n, 0, 90 - n], ["b", 0, 5, 1]]))
        lines += [event("value", t=n, name="gold", value=n * n), event("value", t=n, name="mood", value="calm")]
    work = opened(jsonl(*lines, columns=["id", "x", "y", "health"]))
    offered = {value.title: value for value in plottables(work)}
    assert not {"mood", "waiting units", "searches a frame"} & set(offered)
    for title in ("health", "gold", "units on the map"):
        toggle_plot(work, offered[title])
    work.select(np.array([0]))

    def plotted():
        return [track.entries[0].curve.at(2) for track in tracks_of(work)[-3:]]

    until(work, lambda: plotted() == [88, 4, 2])
    assert tracks_of(work)[-3].hit(TimeAxis(0, 4, 400), 290, 9).lines == ["health at 3.00 s", "#a: 87"]


def test_a_plot_has_the_lines_of_both_futures(opened, write):
    work, request = opened(at_a_door()), OpenRequest(write("quicker.jsonl", at_a_door(wait=3)))
    work.branches.add(other := preview_branch(request, read_request(request)))
    work.branches.compare_with(other)
    work.select(np.array([WALKER]))
    toggle_plot(work, SPEED)
    until(work, lambda: {one.name: one.curve.at(12) for one in tracks_of(work)[-1].entries} == {"A #7": 0, "B #7": 1})


def test_lost_time_is_plotted_once_the_run_is_scored(opened):
    work = opened(at_a_door())
    work.select(np.array([WALKER]))
    toggle_plot(work, Plottable(PlotScope.UNIT, "lost", "time lost so far"))
    until(work, lambda: tracks_of(work)[-1].entries[0].curve.at(12) == pytest.approx(5, abs=0.6))
    assert tracks_of(work)[-1].entries[0].curve.at(5) == pytest.approx(0, abs=0.2)


def test_a_pin_keeps_its_unit_in_another_run_and_waits_for_one_that_is_not_there_yet():
    first, second = timeline_of([(0, {})], "abc"), timeline_of([(0, {})], "cx")
    work, keeper = SimpleNamespace(timeline=first, pinned=[0, 2]), PinKeeper()
    assert keeper.update(work)
    work.timeline = second
    assert (keeper.update(work), work.pinned) == (False, [0])
    second.roster.append(UnitInfo("a"))
    assert (keeper.update(work), sorted(work.pinned)) == (False, [0, 2])
    work.pinned.remove(0)
    work.timeline = first
    keeper.update(work)
    assert work.pinned == [0]


def test_after_an_edit_a_pin_keeps_its_member_of_a_group_unless_that_group_changed():
    def run_of(groups):
        roster = [replace(UnitInfo(str(number)), group=group) for number, group in enumerate(groups)]
        return timeline_of([(0, dict.fromkeys(range(len(groups)), 0))], roster, REFERENCE_ENGINE)

    work, keeper = SimpleNamespace(timeline=run_of("wwwee"), pinned=[1, 4]), PinKeeper()
    keeper.update(work)
    work.timeline = run_of("wwee")
    keeper.update(work)
    assert work.pinned == [3]


def test_another_file_has_no_pins_plots_zoom_or_range(opened, write):
    work = opened(at_a_door())
    work.pinned.append(BYSTANDER)
    toggle_plot(work, SPEED)
    for action in ("timeline.zoom_in", "timeline.loop"):
        work.perform(action)
    open_run(work, other := write("other.jsonl", at_a_door(wait=3)))
    until(work, lambda: work.path == other)
    state = work.state(TimelineState)
    assert (work.pinned, state.plots, state.view.zoomed, work.range) == ([], [], None, None)


def test_the_height_follows_pins_and_plots_but_never_the_selection(opened):
    work, height = opened(at_a_door()), TracksHeight()

    def heights():
        found = set()
        for units in ([], [WALKER], [WALKER, BLOCKER, BYSTANDER], []):
            work.select(np.array(units, int))
            found.add(height.update(work, tracks_of(work), 720))
        return found

    [folded] = heights()
    work.pinned.append(BLOCKER)
    [pinned] = heights()
    for value in plottables(work)[:8]:
        toggle_plot(work, value)
    [plotted] = heights()
    assert folded < pinned < plotted <= 720 / 4


def test_a_range_is_dragged_out_has_its_ends_moved_and_is_looped_only_when_asked(opened):
    work = opened(at_a_door())

    def drag(start, end, marks_range):
        pressed = TimelineDrag.begin(work, AXIS, start, marks_range, None)
        pressed.move(work, AXIS, end)
        pressed.release(work, AXIS)

    drag(301, 99, marks_range=True)
    assert (work.range, work.playhead.loop, work.playhead.time) == ((5, 15), None, 0)
    drag(302, 9999, marks_range=False)
    drag(200, 400, marks_range=False)
    assert (work.range, work.playhead.time) == ((5, 36), 20)
    work.playhead.seek(5)
    drag(100, 200, marks_range=False)  # the playhead is on the range's start
    assert (work.range, work.playhead.time) == ((5, 36), 10)
    drag(100, 600, marks_range=True)
    work.perform("timeline.zoom_range")
    assert work.state(TimelineState).view.span == pytest.approx((29.4, 36))
    loops = []
    for action in ("loop", "loop", "loop", "clear_range"):
        work.perform(f"timeline.{action}")
        loops.append((work.range, work.playhead.loop))
    assert loops == [((30, 36), (30, 36)), ((30, 36), None), ((30, 36), (30, 36)), (None, None)]
