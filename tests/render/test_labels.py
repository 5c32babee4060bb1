"""Labels: where they go, which ones give way, and what they say."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from tracing import event, jsonl

from pathviz.draw import labels
from pathviz.draw.batches import EXTRA, FIRST, Shape
from pathviz.draw.colors import rgba
from pathviz.draw.primitives import Draw, batches_of
from pathviz.overlays.ids import MOST_CHOSEN
from pathviz.render.camera import Camera
from pathviz.render.glyphs import typeface
from pathviz.render.label_layout import LabelLayout
from pathviz.render.label_placement import MOST_SHOWN
from pathviz.render.picture import hidden_renderers
from pathviz.reports.pictures import shot_of, viewer_for
from pathviz.sources.opening import open_file
from pathviz.timeline.findings import Finding
from pathviz.world.ground import Rect

SIZE, FROM_AFAR = (640, 480), Rect(0, 0, 26, 26)


def boxes_of(batches):
    """Returns the box of each text on the screen, measured with the font itself."""
    return {
        text: np.array([x, y, x + typeface(int(row[EXTRA])).getlength(text), y + row[EXTRA]])
        for batch in batches
        if batch.shape is Shape.TEXT and batch.instances[0, FIRST + 3]
        for text, row in zip(batch.texts.tolist(), batch.instances, strict=True)
        for x, y in [row[FIRST : FIRST + 2]]
    }


def overlapping(boxes, others):
    boxes, others = np.array([*boxes])[:, None], np.array([*others])
    return ((boxes[..., :2] < others[:, 2:]) & (boxes[..., 2:] > others[:, :2])).all(axis=2)


def placed(draw, camera=None, layout=None):
    return (layout or LabelLayout()).placed(camera or Camera(*SIZE, scale=1), batches_of(draw))


@pytest.mark.parametrize("is_3d", [False, True])
def test_thousands_of_labels_do_not_overlap_and_the_important_ones_are_shown(is_3d):
    draw, points = Draw(), np.random.default_rng(1).uniform(-300, 300, (5000, 2))
    labels.add(draw, labels.ID, points, [f"#{i}" for i in range(5000)], keys=np.arange(5000))
    labels.add(draw, labels.FINDING, np.zeros((5, 2)), [f"stuck {i}" for i in range(5)], gap=14)
    boxes = boxes_of(placed(draw, Camera(*SIZE, scale=1, is_3d=is_3d, covered=(40, 60))))

    assert {f"stuck {i}" for i in range(5)} <= boxes.keys()
    assert 100 < len(boxes) <= MOST_SHOWN
    assert overlapping(boxes.values(), boxes.values()).sum() == len(boxes)
    corners = np.array([*boxes.values()])
    assert (corners[:, :2] >= (0, 40)).all()
    assert (corners[:, 2:] <= (640, 420)).all()


def test_fixed_text_is_left_alone_and_labels_keep_off_it():
    draw, grid = Draw(), np.mgrid[-100:101:20, -100:101:14].reshape(2, -1).T
    draw.text(grid, "8.8", size=11)
    draw.text([(200, 0), (201, 0)], ["mine", "on top of mine"])
    labels.add(draw, labels.PLACE, [(0, 0), (0, -105)], ["within", "at the edge"])
    batches = placed(draw)

    assert batches[:2] == batches_of(draw)[:2]
    assert [*boxes_of(batches)] == ["at the edge"]
    numbers = np.add(np.tile(np.add(grid, (320, 240)), 2), (-8, -6, 8, 6))
    assert not overlapping(boxes_of(batches).values(), numbers).any()


def test_labels_stay_put_while_their_units_jostle():
    random = np.random.default_rng(2)
    points, layout, frames = random.uniform(-70, 70, (60, 2)), LabelLayout(), []
    for _ in range(50):
        draw, now = Draw(), points + random.uniform(-0.6, 0.6, points.shape)
        labels.add(draw, labels.ID, now, [f"#{i}" for i in range(60)], gap=4, keys=np.arange(60))
        frames.append(boxes_of(placed(draw, layout=layout)))

    assert 15 < len(frames[0]) < 60
    for before, after in pairwise(frames):
        assert before.keys() <= after.keys()
        assert max(np.abs(after[text] - box).max() for text, box in before.items()) <= 2


def test_a_label_that_was_pushed_out_comes_back_once_the_picture_stands_still():
    layout, shown = LabelLayout(), []
    for x, is_covered in ((0, False), (1, True), (2, False), (3, False), (3, False)):
        draw = Draw()
        labels.add(draw, labels.ID, (x, 0), "#1")
        draw.text(np.mgrid[-60:61:12, -40:41:10].reshape(2, -1).T, "88" * is_covered)
        shown.append("#1" in boxes_of(placed(draw, layout=layout)))
    assert shown == [True, False, False, False, True]


@pytest.fixture
def jam(write):
    """A hundred units that have stood close together for 11 s. The last one has a long id."""
    ids = [*range(99), "BP_Swordsman_Elite_C_2147482113"]
    units = [[name, 10 + i % 10 * 0.62, 10 + i // 10 * 0.62] for i, name in enumerate(ids)]
    spawns = (event("spawn", t=0, id=name, at=at, radius=0.3) for name, *at in units)
    waits = (event("state", id=name, state="waiting") for name in ids)
    frames = (event("frame", t=time, units=units) for time in (0, 11))
    return open_file(write("jam.jsonl", jsonl(*spawns, *waits, *frames)))


def labels_in(content, view="2d", overlays=(), selected=(), culprits=(), area=FROM_AFAR):
    viewer = viewer_for(view, SIZE, ["units", *overlays])
    timeline, viewer.selected = shot_of(content, viewer, 11, 11, area).timeline, np.array(selected, np.int64)
    if culprits:
        viewer.picked_finding = Finding("deadlock", 0, (13, 13), (*culprits, 70), "", end=11, blamed=culprits)
    batches = LabelLayout().placed(viewer.camera, viewer.batches(viewer.scene(timeline, 11)))
    return [text for batch in batches if batch.texts is not None for text in batch.texts.tolist()]


@pytest.mark.parametrize("view", ["2d", "3d"])
def test_selected_units_and_those_at_fault_have_their_ids_once_in_the_middle_of_a_crowd(jam, view):
    assert labels_in(jam, view) == []
    assert sorted(labels_in(jam, view, selected=[44, 45], culprits=(45, 54))) == ["#44", "#45", "#54"]
    with_all = labels_in(jam, view, ["ids"], selected=[44])
    assert (with_all.count("#44"), 10 < len(with_all) < 100) == (1, True)
    assert len(labels_in(jam, view, selected=range(40, 40 + MOST_CHOSEN))) == MOST_CHOSEN
    assert not labels_in(jam, view, selected=range(100))


def test_close_up_every_unit_has_room_for_its_id_and_a_long_one_keeps_its_end(jam):
    shown = labels_in(jam, overlays=["ids"], area=Rect(8.5, 8.5, 8.6, 8.6))
    assert {*shown} == {*(f"#{i}" for i in range(99)), "#BP_Sword…C_2147482113"}


def test_a_wait_has_its_unit_and_does_not_look_like_an_id(jam):
    assert labels_in(jam, overlays=["waiting"]) == ["11 s"] * 3
    viewer = viewer_for("2d", SIZE, ["units", "waiting"])
    shot = replace(shot_of(jam, viewer, 11, 11), has_legend=False)

    def pixels_of_plates():
        pixels = np.asarray(shot.picture(hidden_renderers(), 11))[30:]
        return (np.abs(pixels - rgba(labels.ID_PLATE)[0, :3] * 255) < 2).all(axis=2).sum()

    assert pixels_of_plates() == 0
    viewer.selected = np.array([11])
    assert pixels_of_plates() > 150


@pytest.mark.parametrize("view", ["2d", "3d"])
def test_labels_keep_off_the_units_when_a_finding_is_picked(jam, view):
    viewer = viewer_for(view, SIZE, ["units", "findings", "waiting", "ids"])
    timeline = shot_of(jam, viewer, 11, 11, FROM_AFAR).timeline
    viewer.picked_finding = Finding("deadlock", 0, (13, 13), (44, 45), "", end=11, blamed=(44, 45))
    scene = viewer.scene(timeline, 11)
    boxes = boxes_of(LabelLayout().placed(viewer.camera, viewer.batches(scene)))
    tops = viewer.camera.to_screen(scene.tops(scene.in_view))[:, :2]
    assert {"#44", "#45", "deadlock"} <= boxes.keys()
    assert not overlapping(boxes.values(), np.hstack([tops, tops])).any()
