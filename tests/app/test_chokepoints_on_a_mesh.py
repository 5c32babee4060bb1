"""The Chokepoints panel, the Line tool and the heat map, on a level in centimetres with a bridge."""

import numpy as np
from app.driving import CONTROLS
from meshes import rectangle
from tracing import event, jsonl

from pathviz.app.features.chokepoints.feature import ChokepointsState

GROUND = [rectangle(0, 0, 20, 30), rectangle(-28, 0, -8, 30), rectangle(28, 0, 48, 30)]
BRIDGE = [rectangle(-8, 14, -2, 17, 0, 3), rectangle(-2, 14, 22, 17, 3), rectangle(22, 14, 28, 17, 3, 0)]


def level(write):
    """Unit 0 goes east over the bridge, and units 1 and 2 go west on the ground: under the bridge, and beside it."""
    lines = [event("navmesh", t=0, polygons=(np.array(GROUND + BRIDGE) * 100).tolist(), agent_radius=40)]
    lines += [event("spawn", id=unit, at=[0, 0, 0], radius=40, speed=200) for unit in range(3)]
    for step in range(61):
        x = 300 + 25 * step
        units = [[0, x, 1500, 300], [1, 2000 - x, 1640, 0], [2, 2000 - x, 2200, 0]]
        lines.append(event("frame", t=step / 8, units=units))
    return write("bridge.jsonl", jsonl(*lines, columns=["id", "x", "y", "z"], length_unit="cm"))


def on_map(app, x, y):
    space = app.work.timeline.space
    return space.across(x), space.down(y)


def test_a_line_across_the_bridge_is_on_it_and_the_radius_can_be_stated(window, write, monkeypatch):
    monkeypatch.setattr("app.driving.CONTROLS", (*CONTROLS, "input_double"))
    app = window(level(write)).start()
    app.key("K")
    app.until(lambda: "C1: 380 cm wide, 3520 cm long, all types fit. 1 east" in app.text and app.work.scene.mesh)
    app.work.look_at(app.work.source.bounds)
    app.key("_5")
    app.drag_on_screen(app.on_screen(on_map(app, 700, 800)), app.on_screen(on_map(app, 700, 2400)))
    app.until(lambda: "L1: " in app.text and "1 east" in app.text)
    assert "0 west" in app.text
    assert app.work.state(ChokepointsState).lines[0].height == 300
    app.click("radius")
    app.enter(5)
    app.until(lambda: [line.name for line in app.work.viewer.lines] == ["L1"])


def test_heat_shows_on_the_floor_that_was_walked_on(window, write):
    app = window(level(write), time=0).start()
    app.until(lambda: app.work.scene.mesh is not None)
    places = [on_map(app, 1000, y) for y in (1490, 1640, 2200)]
    before = [app.color_at(place) for place in places]
    app.work.viewer.overlays.add("heat")
    app.until(lambda: app.work.viewer.heat is not None)
    assert [app.color_at(place) != color for place, color in zip(places, before, strict=True)] == [True, False, True]
