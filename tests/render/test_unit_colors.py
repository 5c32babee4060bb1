"""What the colours of units show, which units stand out for a finding, and how units look in 3D."""

import math
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from tracing import event, jsonl

from pathviz.draw.batches import COLOR, Shape
from pathviz.draw.colors import rgba
from pathviz.formats.files import read_file
from pathviz.overlays.catalogue import DEFAULTS
from pathviz.overlays.motion import facings_of
from pathviz.overlays.unit_coloring import GROUP_COLORS, RAMP, STATE_COLORS, UNKNOWN, RampEnds, _rounded
from pathviz.overlays.unit_legend import unit_legend
from pathviz.render.panes import SecondRun, panes_of
from pathviz.render.picture import hidden_renderers
from pathviz.reports.pictures import viewer_for
from pathviz.timeline.findings import Finding
from pathviz.timeline.frames import State
from pathviz.timeline.paths import SearchRecord
from pathviz.world.rect import Rect

SIZE, FIELD = (480, 320), Rect(0, 0, 12, 8)
ARMY = (
    {"team": "red", "player": "1", "type": "archer", "group": "left"},
    {"team": "red", "player": "2", "type": "knight", "group": "left"},
    {"team": "blue", "player": "3", "group": "right"},
)


def trace(write, facts=ARMY, place=lambda unit, time: (2 + 2 * unit, 4), seconds=4, events=(), name="t.jsonl"):
    units = range(len(facts))
    lines = [event("map", t=0, rows=["." * 12] * 8)]
    lines += [event("spawn", t=0, id=i, at=place(i, 0), radius=0.5, **facts[i]) for i in units]
    lines += events
    for time in (tick / 4 for tick in range(1, 4 * seconds + 1)):
        lines.append(event("frame", t=time, units=[[i, *place(i, time)] for i in units]))
    return write(name, jsonl(*lines))


def view_of(path, by="group", view="2d", overlays=DEFAULTS):
    timeline, viewer = read_file(path).timeline, viewer_for(view, SIZE, overlays)
    viewer.unit_coloring.by = by
    viewer.look_at(timeline, 0, FIELD)
    return viewer, timeline


def colors_in(scene):
    return scene.colors(np.arange(len(scene.units))).tolist()


def meanings(scene):
    return [entry.meaning for entry in unit_legend(scene)]


def pixel(viewer, scene, point):
    x, y = viewer.camera.to_screen(point)[0, :2].astype(int)
    return np.asarray(hidden_renderers().paint(panes_of(viewer, scene), SIZE))[y, x] / 255


@pytest.mark.parametrize(
    ("by", "colors", "legend"),
    [
        ("group", GROUP_COLORS[:3], ["left, player 1", "left, player 2", "right"]),
        ("team", [GROUP_COLORS[0], *GROUP_COLORS[:2]], ["team red", "team blue"]),
        ("player", GROUP_COLORS[:3], ["player 1", "player 2", "player 3"]),
        ("type", [*GROUP_COLORS[:2], UNKNOWN], ["archer", "knight", "type unknown"]),
        ("state", [STATE_COLORS[State.WAITING], UNKNOWN, UNKNOWN], ["waiting", "state unknown"]),
        ("to_goal", [UNKNOWN] * 3, ["distance to goal unknown"]),
    ],
)
def test_each_choice_gives_its_colours_and_its_legend(write, by, colors, legend):
    viewer, timeline = view_of(trace(write, events=[event("state", t=0, id=0, state="waiting")]), by)
    scene = viewer.scene(timeline, 1)
    assert (colors_in(scene), meanings(scene)) == (rgba(colors).tolist(), legend)


def test_the_legend_has_only_the_categories_in_view_and_counts_those_that_share_a_colour(write):
    viewer, timeline = view_of(trace(write, [{"type": f"t{i}"} for i in range(10)], lambda i, _: (1 + i, 4)), "type")
    assert meanings(viewer.scene(timeline, 1))[:3] == ["t0 and 1 more", "t1 and 1 more", "t2"]
    scene = replace(viewer.scene(timeline, 1), visible=Rect(10.9, 3, 1, 2))
    assert [(one.meaning, one.colors) for one in unit_legend(scene)] == [("t9", GROUP_COLORS[1])]


def test_a_ramp_has_one_scale_for_the_whole_run_which_a_teleport_does_not_stretch(write):
    def place(unit, time):  # the first speeds up to 1.94 tiles a second, and the second jumps once
        return (time**2 / 4, 1) if unit == 0 else (1 + 9 * (unit == 1 and time >= 2), unit / 10)

    viewer, timeline = view_of(trace(write, [{}] * 40, place), "speed")
    scenes = [viewer.scene(timeline, time) for time in (0.25, 2, 4)]
    usual = "speed: 0 to 2 tiles/s"
    assert [meanings(scene) for scene in scenes] == [[usual], [f"{usual}, and beyond"], [usual]]
    assert colors_in(scenes[1])[1:3] == pytest.approx(rgba([RAMP[-1], RAMP[0]]))


@pytest.mark.parametrize(
    ("extremes", "scale"),
    [
        *(((0, 0), (0, 1)), ((0, 1.0001), (0, 1)), ((3, 340), (0, 400)), ((0.3, 0.3), (0, 0.3))),
        *(((-4.2, 17), (-10, 20)), ((86_401, 86_437), (86_400, 86_440)), ((-5, -5), (-5, 0))),
    ],
)
def test_a_scale_has_round_ends(extremes, scale):
    assert _rounded(RampEnds(*extremes)) == pytest.approx(scale)


@pytest.mark.parametrize("is_second_shown", [False, True])
def test_a_colour_means_the_same_in_both_panes_whichever_run_is_shown(write, is_second_shown):
    a = trace(write, place=lambda unit, time: (1 + time, unit), name="a.jsonl")
    b = trace(write, ARMY[::-1], lambda unit, time: (1 + time * (1 + unit), unit), name="b.jsonl")
    viewer, shown = view_of(b if is_second_shown else a, "team")
    second = SecondRun(shown, read_file(a if is_second_shown else b).timeline, True, is_second_shown)

    def scenes():
        panes_of(viewer, viewer.scene(shown, 1), second)
        return (viewer.scene(shown, 1), second.scene(viewer, 1))[:: -1 if is_second_shown else 1]

    red, blue = rgba(GROUP_COLORS[:2]).tolist()
    assert [*map(colors_in, scenes())] == [[red, red, blue], [blue, red, red]]
    viewer.unit_coloring.by = "speed"
    first, other = scenes()
    assert meanings(first) == meanings(other) == ["speed: 0 to 3 tiles/s"]
    assert colors_in(first)[0] == colors_in(other)[0]


JAM = Finding("stuck", 1, (2, 4), (0, 1), "", noticed=1, end=2, number=0, described=1)


@pytest.mark.parametrize("view", ["2d", "3d"])
def test_culprits_keep_their_colour_and_the_others_fade_while_a_finding_is_current(write, view):
    viewer, timeline = view_of(trace(write, [{}] * 3, lambda unit, _: (2 + 4 * unit, 4)), view=view)

    def tops(time):
        scene = viewer.scene(timeline, time)
        return np.array([pixel(viewer, scene, point) for point in scene.tops(np.arange(3))])

    usual, ground = tops(1), pixel(viewer, viewer.scene(timeline, 1), (6, 7))
    viewer.findings, viewer.picked_finding = [JAM], JAM
    culprit, involved, other = tops(1)
    assert culprit == pytest.approx(usual[0])
    assert involved == pytest.approx(0.66 * usual[1], abs=0.02)
    assert np.linalg.norm(other - ground) < 0.35 * np.linalg.norm(usual[2] - ground)
    assert tops(0.5) == pytest.approx(usual)
    assert tops(4) == pytest.approx(usual)


def test_a_unit_that_recedes_loses_its_marks_and_its_path(write):
    events = [event("path", t=0, id=2, waypoints=[[6, 4], [9, 7]]), event("state", t=0, id=2, state="waiting")]
    viewer, timeline = view_of(trace(write, events=events))

    def drawn():
        return {batch.overlay for batch in viewer.batches(viewer.scene(timeline, 1))} & {"state", "path", "waypoints"}

    assert drawn() == {"state", "path", "waypoints"}
    viewer.picked_finding = JAM
    assert drawn() == set()
    viewer.selected = np.array([2])
    assert drawn() == {"state", "path", "waypoints"}


def test_nothing_recedes_for_a_finding_that_has_no_unit_on_the_map(write):
    viewer, timeline = view_of(trace(write))
    viewer.picked_finding = replace(JAM, units=())
    assert viewer.scene(timeline, 1).emphasis is None


@pytest.mark.parametrize("tiles_across", [12, 200])
def test_the_mark_of_a_wait_leaves_most_of_a_unit_its_own_colour(write, tiles_across):
    viewer, timeline = view_of(trace(write, events=[event("state", t=0, id=0, state="waiting")]))
    viewer.look_at(timeline, 1, Rect(2, 4).widened(tiles_across / 2))
    scene = viewer.scene(timeline, 1)
    assert "state" in {batch.overlay for batch in viewer.batches(scene)}
    assert pixel(viewer, scene, (2.3, 4)) == pytest.approx(rgba(GROUP_COLORS[0])[0, :3], abs=0.03)


def test_a_unit_with_no_logged_facing_faces_the_way_that_it_last_moved(write):
    def place(unit, time):
        return [(1 + time, 1), (5, 6 - 2 * min(time, 1)), (8 + 0.01 * math.sin(9 * time), 4)][unit]

    viewer, timeline = view_of(trace(write, place=place), view="3d")
    scene = viewer.scene(timeline, 4)
    assert facings_of(scene, np.arange(3)) == pytest.approx([0, -math.pi / 2, math.nan], nan_ok=True)
    [marks] = [batch for batch in viewer.batches(scene) if batch.shape is Shape.TRIANGLE]
    assert marks.instances[:, :2] == pytest.approx(np.array([(5.49, 1), (5, 3.51)]))  # their tips


def test_in_3d_units_are_see_through_while_a_search_is_shown(write):
    viewer, timeline = view_of(trace(write), view="3d")

    def alphas(scene):
        [bodies] = [batch for batch in viewer.batches(scene) if batch.shape is Shape.CYLINDER]
        return bodies.on_top, bodies.instances[:, COLOR + 3].max()

    scene = viewer.scene(timeline, 1)
    assert alphas(scene) == (False, 1)
    assert alphas(replace(scene, search=SearchRecord(1, 0, None, None))) == (True, pytest.approx(0.3))


def test_render_colours_by_a_name_and_lists_the_choices_for_a_wrong_one(pathviz, write, tmp_path):
    path, out = trace(write, place=lambda unit, time: (1 + time * unit, 2 + 2 * unit)), tmp_path / "a.png"
    assert pathviz("render", path, "-o", out, "--time", 2, "--size", "320x240", "--color-by", "area,speed")[0] == 0
    colors = {color for _, color in Image.open(out).getcolors(2**16)}
    assert {tuple(round(255 * part) for part in rgba(end)[0, :3]) for end in (RAMP[0], RAMP[-1])} <= colors
    status, text = pathviz("render", path, "-o", tmp_path / "b.png", "--color-by", "sped")
    assert (status, "area, island, floor, group, team, player, type, state, speed" in text) == (2, True)
