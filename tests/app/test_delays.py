"""What the window says of lost time, with no GL."""

import threading

import numpy as np
import pytest
from app.held_up import BLOCKER, BYSTANDER, WALKER, at_a_door, under_a_bridge
from app.test_features import until
from PIL import ImageColor

from pathviz import resources
from pathviz.analysis.delay.account import Account
from pathviz.analysis.delay.causes import Cause
from pathviz.analysis.score.meter import score_of
from pathviz.analysis.statistics.heat import LOST, heat_of
from pathviz.app.features.branches.feature import compare
from pathviz.app.features.branches.scores import branches_behind, catch_up, score_columns
from pathviz.app.features.inspector.delay import delays_at_playhead, go_to_part
from pathviz.app.features.overlays.feature import toggle_heat
from pathviz.app.features.score.cause_colors import CAUSE_COLORS, IDEAL_COLOR
from pathviz.app.features.score.feature import blame_in
from pathviz.app.features.score.scoring import score_job
from pathviz.app.features.score.spots import marked_spot
from pathviz.app.launch import new_workspace
from pathviz.app.shell.request import OpenRequest, read_request
from pathviz.sources.compiling import MESH_ANALYSIS, warm_up_meshes, warm_up_searches
from pathviz.sources.opening import Settings, open_file
from pathviz.sources.source import played


@pytest.fixture
def opened(monkeypatch, tmp_path, kernels):
    warm_up_searches(threading.Event())
    warm_up_meshes(MESH_ANALYSIS, threading.Event())
    monkeypatch.setattr("pathviz.sources.unsaved.folder", lambda: tmp_path / "unsaved")
    monkeypatch.setattr("pathviz.sources.jobs._REFRESH_SECONDS", 0.02)
    works = []

    def opened(file, time=0):
        works.append(
            work := new_workspace(request := OpenRequest(resources.find(file), time=time), read_request(request))
        )
        work.kernels.start_loading()
        until(work, lambda: work.playhead.time == time and work.can_analyse and not work.jobs.awaited)
        return work

    yield opened
    for work in works:
        work.close()


def delays_at(work, unit, time):
    work.playhead.run_to(time)

    def is_current():
        found = delays_at_playhead(work, unit)
        return found and found.scored.end == work.timeline.end >= time and found.since <= time < found.until

    until(work, is_current)
    return delays_at_playhead(work, unit)


def test_the_delay_is_that_of_the_order_at_the_playhead(opened, write):
    work = opened(write("door.jsonl", at_a_door()))
    assert delays_at(work, WALKER, 0.5)[-2:] == (None, "Its first order to move comes at 1.0 s.")
    for time in (2, 29):  # before the delay, and after the order has ended
        order, total = delays_at(work, WALKER, time)[-2:]
        assert order.summary.sentence == "10 s late: 10 s queueing at C1 behind #11"
        assert (order.ideal, total) == (pytest.approx(13, abs=0.5), "All 2 orders: 10 s late")
        assert order.extent.startswith("All of order 1 of 2, from 1.0 to 2")
    assert delays_at(work, WALKER, 31).order.summary.sentence == "On time"
    assert delays_at(work, BYSTANDER, 31)[-2:] == (None, "It has had no order to move.")


@pytest.mark.slow
def test_an_order_of_a_live_run_is_unfinished_until_it_arrives(opened):
    work = opened("head-on", 2)
    order = delays_at(work, 0, 2).order
    assert ("so far" in order.summary.opening, order.extent) == (
        True,
        'Its order is unfinished. "So far" is 0.0 to 2.0 s',
    )
    work.playhead.run_to(work.live.scenario.duration)
    until(work, lambda: work.source.is_over)
    order = delays_at(work, 0, 2).order
    assert ("so far" in order.summary.opening, order.extent.startswith("All of its order")) == (False, True)


def test_going_to_a_part_marks_the_unit_to_blame_until_the_selection_changes(opened, write):
    work = opened(write("door.jsonl", at_a_door()))
    go_to_part(work, WALKER, delays_at(work, WALKER, 25).order.summary.parts[0])
    work.update(0)
    assert (7 < work.playhead.time < 17, work.viewer.unit, marked_spot(work).blamed) == (True, WALKER, BLOCKER)
    assert work.viewer.camera.focus == pytest.approx((7.9, 2.5), abs=0.3)
    work.select(np.array([BYSTANDER]))
    assert marked_spot(work) is None


def test_one_job_serves_everything_and_starts_only_when_asked(opened, write, monkeypatch):
    from pathviz.app.features.score import scoring

    meters, make = [], scoring.ScoreMeter
    monkeypatch.setattr(scoring, "ScoreMeter", lambda timeline: (meters.append(timeline), make(timeline))[1])
    work = opened(write("door.jsonl", at_a_door()), 20)
    assert meters == []
    toggle_heat(work, LOST)
    scored = delays_at(work, WALKER, 20).scored
    until(work, lambda: blame_in(work, scored) and work.viewer.heat and work.viewer.heat.end == 36)
    assert meters == [work.timeline]
    assert scored.score.figures == score_of(work.timeline).figures


def test_frames_read_no_account_while_nothing_changes(opened, write, monkeypatch):
    work = opened(write("door.jsonl", at_a_door()))
    toggle_heat(work, LOST)
    until(work, lambda: score_job(work).result and score_job(work).result.is_whole)
    scored = delays_at(work, WALKER, 2).scored
    until(work, lambda: blame_in(work, scored) and work.viewer.heat and work.viewer.heat.end == 36)
    reads = []
    monkeypatch.setattr(Account, "__getattribute__", lambda one, name: reads.append(name) or vars(one)[name])
    for time in range(3, 30):
        work.playhead.seek(time)
        work.update(0)
        assert delays_at_playhead(work, WALKER).order
        assert blame_in(work, scored).blame.units[0].name == "#11"
    assert reads == []


def test_blame_and_heat_cover_the_loop(opened, write):
    work = opened(write("door.jsonl", at_a_door()))
    scored, work.playhead.loop = delays_at(work, WALKER, 0).scored, (10, 14)
    toggle_heat(work, LOST)
    until(work, lambda: blame_in(work, scored) and work.viewer.heat)
    assert blame_in(work, scored).blame.places[0][:2] == ("C1", pytest.approx(4, abs=0.2))
    assert np.nansum(work.viewer.heat.values) == work.viewer.heat.values[2, 7] == pytest.approx(4, abs=0.2)


@pytest.mark.slow
def test_the_heat_of_lost_time_adds_up_to_the_account(monkeypatch):
    source = played(open_file("gap-two-way", Settings()), 20)
    account = score_of(source.timeline).account
    shown = heat_of(source.timeline, LOST, 0, 20, source.bounds, account=account).values
    monkeypatch.setattr("pathviz.analysis.statistics.heat._LEAST_LOST", 0)
    whole, early, late = (
        heat_of(source.timeline, LOST, *times, source.bounds, account=account) for times in ((0, 20), (0, 7), (7, 20))
    )
    assert np.nanmin(whole.values) < 0.1 < np.nanmin(shown)
    assert np.nansum(whole.values) == pytest.approx(account.late.sum(), rel=1e-4)
    assert np.nansum(early.values) + np.nansum(late.values) == pytest.approx(account.late.sum(), rel=1e-4)


def test_time_that_is_lost_under_a_bridge_does_not_colour_the_bridge(write):
    source = played(open_file(str(write("bridge.jsonl", under_a_bridge())), Settings()))
    heat = heat_of(source.timeline, LOST, 0, 14, source.bounds, account=score_of(source.timeline).account)
    assert (heat.values.sum(), heat.squares[..., 2].max()) == (pytest.approx(6, abs=0.3), 0)


@pytest.mark.slow
def test_futures_are_marked_only_when_they_have_got_equally_far(opened):
    work = opened("friend-in-the-door", 12)
    work.playhead.seek(3)
    compare(work, "age1")

    def columns_at(*ends):
        until(work, lambda: [column.scored and column.scored.end for column in score_columns(work)] == [*ends])
        return score_columns(work)

    short = columns_at(12, 3)[1]
    assert (short.is_comparable, short.gains, branches_behind(work)) == (False, {}, [short.branch])
    catch_up(work)
    base, worse = columns_at(12, 12)
    assert ({*base.gains.values()}, worse.gains["late_p95"], branches_behind(work)) == ({0}, -1, [])
    work.perform("branches.swap")
    assert [column.branch.letter for column in score_columns(work)] == ["A", "B"]


# Machado, Oliveira and Fernandes's models of full colour blindness, for linear RGB.
VISIONS = {
    "usual": np.eye(3),
    "protan": [[0.152286, 1.052583, -0.204868], [0.114503, 0.786281, 0.099216], [-0.003882, -0.048116, 1.051998]],
    "deutan": [[0.367322, 0.860646, -0.227968], [0.280085, 0.672501, 0.047413], [-0.011820, 0.042940, 0.968881]],
    "tritan": [[1.255528, -0.076749, -0.178779], [-0.078411, 0.930809, 0.147602], [0.004733, 0.691367, 0.303900]],
}


@pytest.mark.parametrize("vision", VISIONS)
def test_any_two_causes_differ_in_colour_for_colour_blind_users(vision):
    colors = (
        np.array([ImageColor.getrgb(color) for color in (IDEAL_COLOR, *map(CAUSE_COLORS.__getitem__, Cause))]) / 255
    )
    linear = np.where(colors > 0.04045, ((colors + 0.055) / 1.055) ** 2.4, colors / 12.92)
    seen = (linear @ np.transpose(VISIONS[vision])).clip(0, 1)
    xyz = seen @ np.transpose([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
    lab = np.cbrt(xyz / (0.9505, 1, 1.089)) @ [[0, 500, 0], [116, -500, 200], [0, 0, -200]]
    distances = np.linalg.norm(lab[:, None] - lab, axis=2)[np.triu_indices(len(lab), 1)]
    assert distances.min() > 15  # about 2 can just be seen
