"""Two futures side by side: their order, their own results, and how they are compared."""

import numpy as np
import pytest
from app.test_features import until
from PIL import Image
from scripted_traces import along, unit, write_trace
from tracing import event, jsonl

from pathviz import resources
from pathviz.app.features.branches.commands import give_commands
from pathviz.app.features.branches.feature import close_branch, compare, sameness_text
from pathviz.app.features.export.feature import ExportState, _export
from pathviz.app.launch import new_workspace
from pathviz.app.shell.request import OpenRequest, read_request
from pathviz.formats.output import check_outputs
from pathviz.formats.video import picture_targets
from pathviz.overlays.findings import COLOR
from pathviz.render.panes import panes_of
from pathviz.render.picture import hidden_renderers
from pathviz.scenario.commands import Spawn
from pathviz.scenario.unit_types import BUILT_IN
from pathviz.world.rect import Rect

PINK = tuple(bytes.fromhex(COLOR[1:]))


@pytest.fixture
def opened(monkeypatch, tmp_path, kernels):
    """Opens a workspace with no window."""
    monkeypatch.setattr("pathviz.sources.unsaved.folder", lambda: tmp_path / "unsaved")
    works = []

    def opened(file, **options):
        request = OpenRequest(resources.find(str(file)), **options)
        works.append(work := new_workspace(request, read_request(request)))
        work.kernels.ready.set()
        return work

    yield opened
    for work in works:
        work.close()


@pytest.fixture
def stuck_and_fixed(write, tmp_path):
    """Two traces of one order. In the first, the unit stops for good on its way."""
    paths = []
    for name, end in (("stuck", 6), ("fixed", 30)):
        path = write_trace(write, unit(along((2, 5), (end, 5)), goal=(30, 5)), unit(along((8, 8))), seconds=30, rate=4)
        paths.append(path.rename(tmp_path / f"{name}.jsonl"))
    return paths


def halves_with_pink(path):
    is_pink = (np.abs(np.asarray(Image.open(path).convert("RGB"), int) - PINK) < 12).all(axis=2)
    return [bool(half.any()) for half in np.array_split(is_pink, 2, axis=1)]


def panes_in(work):
    """Returns, from left to right, whether each pane draws a finding and whether it dims units."""
    work.second.is_side_by_side = True
    work.second.fit(work.viewer.camera, 800, 200, work.source.stage)
    scenes = work.scene, work.second.scene(work.viewer, work.scene.time)
    panes = sorted(zip(panes_of(work.viewer, work.scene, work.second), scenes, strict=True), key=lambda p: p[0].corner)
    return [(any(b.overlay == "findings" for b in pane.batches), scene.emphasis is not None) for pane, scene in panes]


def test_each_pane_keeps_its_place_its_findings_and_its_dimming_over_a_swap(opened, stuck_and_fixed, tmp_path):
    work = opened(stuck_and_fixed[0], compare=str(stuck_and_fixed[1]), side_by_side=True)
    until(work, lambda: work.second and work.viewer.findings)
    work.perform("findings.next")
    for shown in "ABAB":
        work.update(0)
        assert (work.branch.letter, panes_in(work)) == (shown, [(True, True), (False, False)])
        work.perform("branches.swap")
    work.perform("branches.swap")
    work.update(0)

    options = work.state(ExportState)
    options.format, options.size, options.has_legend = "PNG of this moment", (800, 200), False
    _export(work, *check_outputs(picture_targets(tmp_path / "both.png", options.size, 1), []))
    until(work, lambda: options.awaited is None)
    options.running.draw_some(hidden_renderers())
    until(work, lambda: options.running is None)
    assert (work.branch.letter, halves_with_pink(tmp_path / "both.png")) == ("B", [True, False])

    work.perform("selection.clear")
    work.update(0)
    assert panes_in(work) == [(True, False), (False, False)]


@pytest.mark.slow
def test_a_fault_that_both_futures_have_stands_out_in_both(opened, stuck_and_fixed):
    work = opened(stuck_and_fixed[0], compare=str(stuck_and_fixed[0]), side_by_side=True)
    until(work, lambda: work.second and work.viewer.findings and work.second.viewer.findings)
    work.perform("findings.next")
    work.update(0)
    assert panes_in(work) == [(True, True)] * 2


@pytest.mark.slow
def test_each_pane_has_its_own_heat_map_on_one_scale(opened, stuck_and_fixed):
    work = opened(stuck_and_fixed[0], compare=str(stuck_and_fixed[1]), side_by_side=True)
    work.viewer.overlays.add("heat")
    until(work, lambda: work.second and work.viewer.heat and work.second.viewer.heat)
    walked = [np.nansum(viewer.heat.values) for viewer in (work.viewer, work.second.viewer)]
    assert walked == pytest.approx([4, 28], abs=0.3)
    work.second.is_side_by_side = True
    grids = [b for pane in panes_of(work.viewer, work.scene, work.second) for b in pane.batches if b.overlay == "heat"]
    assert grids[0].instances[0, 5] == grids[1].instances[0, 5] > 0  # the top of each ramp


@pytest.mark.parametrize("is_stuck_first", [pytest.param(True, marks=pytest.mark.slow), False])
def test_render_gives_each_run_its_own_findings(pathviz, kernels, stuck_and_fixed, tmp_path, is_stuck_first):
    first, second = stuck_and_fixed[:: 1 if is_stuck_first else -1]
    options = "--side-by-side", "--show", "findings", "--time", 20, "--size", "800x200", "--no-legend"
    assert pathviz("render", first, "--compare", second, "-o", tmp_path / "a.png", *options)[0] == 0
    assert halves_with_pink(tmp_path / "a.png") == [is_stuck_first, not is_stuck_first]


@pytest.mark.slow
def test_render_goes_to_a_finding_by_its_number(pathviz, kernels, stuck_and_fixed, tmp_path):
    options = "-o", tmp_path / "a.png", "--size", "400x200", "--no-legend"
    status, text = pathviz("render", stuck_and_fixed[0], "--finding", 2, *options)
    assert (status, "there is no finding 2, as it has 1" in text) == (2, True)
    status, result = pathviz("render", stuck_and_fixed[0], "--finding", 1, "--json", *options)
    assert (status, result["time"] > 4, halves_with_pink(tmp_path / "a.png")) == (0, True, [True, True])  # centred


def test_a_new_future_has_a_later_letter_than_those_before_it(opened, stuck_and_fixed):
    work = opened(stuck_and_fixed[0], compare=str(stuck_and_fixed[1]))
    until(work, lambda: work.second)
    close_branch(work, work.branch)
    compare(work, str(stuck_and_fixed[0]))
    until(work, lambda: work.second)
    assert [branch.letter for branch in work.branches.pair] == ["B", "C"]


@pytest.mark.parametrize("fork_time", [0, 1])
def test_units_that_are_added_at_a_fork_are_a_difference_while_it_is_paused(opened, write, fork_time):
    work = opened(write("empty.yaml", "map: |\n" + f"  {'.' * 20}\n" * 20), time=0)
    until(work, lambda: work.live)
    until(work, lambda: work.playhead.run_to(2) or work.playhead.time == 2)
    work.playhead.seek(fork_time)
    give_commands(work, Spawn("army", BUILT_IN["swordsman"], 48, (), Rect(2, 2, 12, 12)))
    until(work, lambda: work.branches.comparison and work.branches.comparison.parting)
    parting = work.branches.comparison.parting
    assert (parting.time, parting.what, parting.difference.values) == (fork_time, "presence of #0", (False, True))


def standing(times, ids=lambda time: (1,)):
    lines, before = [], ()
    for time in times:
        lines += [event("spawn", t=time, id=i, at=[i, 1]) for i in ids(time) if i not in before]
        lines.append(event("frame", t=time, units=[[i, i, 1] for i in ids(time)]))
        before = ids(time)
    return jsonl(*lines)


def compared(opened, write, a, b):
    work = opened(write("a.jsonl", a), compare=str(write("b.jsonl", b)))
    until(work, lambda: work.branches.comparison)
    comparison = work.branches.comparison
    until(work, lambda: comparison.compared_to >= min(one.timeline.end for one in comparison.sources))
    return work, comparison


@pytest.mark.parametrize("is_first_larger", [True, False])
def test_a_unit_that_one_run_lacks_is_found_though_no_frames_are_at_the_same_time(opened, write, is_first_larger):
    runs = standing(range(9), lambda time: (1, 2) if time >= 3 else (1,)), standing(np.arange(0.4, 9).tolist())
    parting = compared(opened, write, *runs[:: 1 if is_first_larger else -1])[1].parting
    assert (parting.what, parting.difference.values[0]) == ("presence of #2", is_first_larger)
    assert 3 <= parting.time <= 4


@pytest.mark.parametrize(
    ("times", "text"),
    [
        (range(9), "They are the same so far, up to 8.0 s."),
        (range(5), "They are the same so far, up to 4.0 s. B ends there, and A goes on."),
        (range(2, 9), "They are the same so far, from 2.0 to 8.0 s."),
        ([0.5, 3.5, 7.5], "They have had no frame at the same time, so no positions have been compared."),
    ],
)
def test_runs_are_called_the_same_only_for_the_time_that_was_compared(opened, write, times, text):
    def ids(time):  # a unit that appears between two frames of either run is no difference
        return (1, 2) if time >= 3.2 else (1,)

    work, comparison = compared(opened, write, standing(range(9), ids), standing(times, ids))
    assert (comparison.parting, sameness_text(work, comparison)) == (None, text)


@pytest.mark.slow
def test_lateness_is_chosen_in_the_window_and_each_pane_has_its_own(window, stuck_and_fixed):
    app = window(stuck_and_fixed[0], compare=str(stuck_and_fixed[1]), side_by_side=True, time=20).start()
    app.show_tab("Overlays")
    app.click("color by")
    app.click("lateness")
    work = app.work

    def lateness():
        return [scene.color_values[0] for scene in (work.scene, work.second.scene(work.viewer, 20))]

    app.until(lambda: lateness() == pytest.approx([26, 0], abs=0.5) and "lateness: 0 to 30 s" in app.text)
    assert "lateness unknown" in app.text  # of the unit that was given no order
    app.key("X")
    assert (work.branch.letter, lateness()) == ("B", pytest.approx([0, 26], abs=0.5))
    app.click(work.scene.positions[0])  # in B's pane, which is the second; in A's, no unit is there
    assert (work.viewer.unit, work.second.shown_corner != (0, 0)) == (0, True)
