"""The faults of a navmesh, and the comparison of two runs on one, in the window."""

import numpy as np
import pytest
from analysis.test_mesh_faults import DOORS, moved, navmesh, obj
from cli.test_diff_meshes import run
from meshes import rectangle
from tracing import event, jsonl

from pathviz.app.features.findings.mesh_faults import chosen_spot

CRATES = [rectangle(3 * i, 7, 3 * i + 1, 8, 1) for i in range(6)]
LEVEL = [*DOORS, moved(rectangle(16, 1, 17, 2), 0.02, 0), rectangle(14, -1, 19, 4, 3), *CRATES]


def kinds(app):
    return [finding.kind for finding in app.work.viewer.findings]


@pytest.mark.parametrize("scale", [1, pytest.param(100, marks=pytest.mark.slow)])
def test_a_click_goes_to_a_fault_of_a_mesh_file(window, write, scale):
    app = window(str(write("level.obj", obj(LEVEL, scale))))
    app.until(lambda: "mesh fault 1" in app.places and app.work.scene.mesh)
    assert kinds(app) == ["near_miss", "island"]
    app.click("mesh fault 0")
    assert app.work.viewer.camera.focus == pytest.approx((16.01 * scale, 1.5 * scale))
    assert 0 < app.work.scene.cut < 3 * scale  # the roof over it is cut away
    marked, plain = (app.color_at((x * scale, 1.2 * scale, 0)) for x in (15.2, 14.2))
    assert marked[0] - marked[1] > plain[0] - plain[1] + 10
    app.key("F3")
    app.click("next place")
    assert "2 of the 7" in app.text
    assert app.work.viewer.camera.focus == pytest.approx(chosen_spot(app.work).at)
    app.click("unit radius")
    app.enter(0.6 * scale)
    app.until(lambda: kinds(app).count("narrow_gap") == 2)


@pytest.mark.slow
def test_the_report_lists_each_finding(pathviz, write, tmp_path):
    assert pathviz("analyze", write("level.obj", obj(LEVEL)), "--html", tmp_path / "a.html")[0] == 1
    page = (tmp_path / "a.html").read_text()
    assert (page.count("data-view="), "near_miss</b> <small>at x 16.01, y 0, z 1.5" in page) == (2, True)


@pytest.mark.slow
def test_a_run_lists_the_faults_of_its_mesh_when_asked(window, write):
    trace = jsonl(navmesh(LEVEL), event("spawn", id=1, at=[1, 1, 0], radius=0.4), event("frame", t=1, units=[]))
    app = window(str(write("run.jsonl", trace))).start()
    app.show_tab("Findings")
    assert kinds(app) == []
    app.click("Check the navmesh")
    app.until(lambda: kinds(app) == ["near_miss", "island"])
    app.click("Check the navmesh")
    assert kinds(app) == []


@pytest.mark.slow
def test_a_run_with_another_tile_size_parts_only_where_it_changes_floor(window, write):
    other = write("b.jsonl", run(height=3, tile_size=0.25, origin=[-100, -100]))
    app = window(str(write("a.jsonl", run())), compare=str(other)).start()
    app.until(lambda: app.work.branches.comparison and app.work.branches.comparison.parting)
    parting = app.work.branches.comparison.parting
    assert (parting.time, parting.what) == (2, "height of #1")
    focus = app.work.timeline.space.to_world(*app.work.viewer.camera.focus)
    second = app.work.second
    assert np.allclose(second.timeline.space.to_world(*second.viewer.camera.focus), focus)
