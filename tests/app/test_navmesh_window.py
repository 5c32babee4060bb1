"""A navmesh in the real window."""

import threading
from pathlib import Path

import numpy as np
import pytest
from bridge_level import ON_BRIDGE, UNDER_ANOTHER, UNDER_BRIDGE, bridge_trace
from meshes import mesh_of, rectangle, squares

from pathviz.app.shell.kernels import KernelLoader
from pathviz.app.shell.meshes import MeshLoader
from pathviz.draw.colors import rgba
from pathviz.render.mesh_colors import PALETTE
from pathviz.sources.jobs import JobRunner
from pathviz.world.mesh.navmesh import Navmesh


@pytest.fixture
def app(window, write):
    app = window(write("bridge.jsonl", bridge_trace(scale=100, length_unit="cm"))).start()
    app.until(lambda: app.work.can_analyse and app.work.scene.mesh is not None)
    app.work.playhead.pause()
    return app


def placed(app, point):
    space = app.work.timeline.space
    return space.across(100 * point[0]), space.down(100 * point[1]), space.height(100 * point[2])


def test_floors_are_cut_picked_and_described_in_the_games_units(app):
    app.click(placed(app, UNDER_ANOTHER))
    assert app.work.viewer.unit == 2
    assert ", z 300   polygon 73, area 5, floor 1" in app.text
    assert (
        "position\nx 1200, y 1000, z 300\npolygon\n73\narea\n5\nfloor\n1\nspeed\n0.00 cm/s\n"
        "top speed\nassumed from its steps\nradius\n40.00 cm" in app.text
    )

    app.key("DOWN", shift=True)
    app.click(placed(app, UNDER_ANOTHER))
    assert (app.work.viewer.unit, "Everything above z 252 is hidden." in app.text) == (3, True)
    assert ", z 0   polygon 70, area 0, floor 0" in app.text

    app.key("F", shift=True)
    assert "is hidden" not in app.text
    app.click(placed(app, UNDER_BRIDGE))
    assert "is hidden, to show the selected unit" in app.text
    app.click(placed(app, ON_BRIDGE))  # which is hidden now
    assert (len(app.work.viewer.selected), app.work.scene.cut) == (0, np.inf)

    app.click("floor cut")
    assert 150 < app.work.scene.cut < 270
    app.key("_4")
    assert '"Paint terrain" needs our engine, which runs on tiles' in app.text


def test_a_mesh_file_is_drawn_before_any_kernel_is_ready(window, write, monkeypatch):
    gate = threading.Event()
    monkeypatch.setattr("pathviz.app.shell.kernels.warm_up_meshes", lambda part, stop: gate.wait(60))
    app = window(Path(write("floor.obj", "v 0 0 0\nv 9 0 0\nv 9 0 9\nv 0 0 9\nf 1 4 3 2\n")))
    assert app.color_at((3, 2, 0)) == pytest.approx(rgba(PALETTE[0])[0, :3] * 255, abs=2)
    assert app.work.scene.mesh is None
    gate.set()
    app.until(lambda: app.work.scene.mesh is not None and app.work.can_analyse)
    assert (app.work.kernels.are_ready, "the engine" in app.text) == (False, False)


def test_a_large_mesh_is_prepared_in_the_background_while_its_last_version_is_shown(monkeypatch):
    monkeypatch.setattr("pathviz.app.shell.meshes._SMALL", 10)
    monkeypatch.setattr("pathviz.app.shell.kernels.warm_up_meshes", lambda part, stop: None)
    jobs = JobRunner(pytest.fail)
    loader, first = MeshLoader(jobs, KernelLoader(jobs)), mesh_of(*squares(np.ones((4, 4))))
    second = Navmesh((*first.parts, *mesh_of(rectangle(4, 0, 5, 1)).parts))

    def after_the_job(mesh, shown):
        jobs.awaited[0].join()
        jobs.collect()
        return loader.model_for(mesh, shown)

    rough = loader.model_for(first, None)
    model = after_the_job(first, rough)
    assert (rough.has_cells, model.has_cells, loader.model_for(second, model)) == (False, True, model)
    assert after_the_job(second, model).mesh is second
