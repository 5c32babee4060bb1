import numpy as np
import pytest
from PIL import Image

import pathviz
from pathviz.overlays.catalogue import OVERLAYS

pytestmark = pytest.mark.usefixtures("kernels")
MAGENTA = "#ff00ff"


@pytest.fixture
def picture(tmp_path):
    def picture(file, **options):
        pathviz.picture(file, tmp_path / "out.png", **{"size": (400, 400)} | options)
        return np.asarray(Image.open(tmp_path / "out.png")).astype(int)

    return picture


def magenta(pixels):
    """How much of each pixel is, from 0 to 1."""
    return np.clip((np.minimum(pixels[..., 0], pixels[..., 2]) - pixels[..., 1]) / 255, 0, 1)


@pytest.fixture
def field(write):
    return write("field.txt", "\n".join(["." * 10] * 10))


PRIMITIVES = {
    "line": lambda draw: draw.line((3, 4), (7, 6), MAGENTA, width=3),
    "polyline": lambda draw: draw.polyline([(3, 4), (7, 4.5), (7, 6), (3, 5.5)], MAGENTA, closed=True),
    "arrow": lambda draw: draw.arrow((3, 4), (7, 6), MAGENTA),
    "circle": lambda draw: draw.circle((5, 5), 1, MAGENTA),
    "rectangle": lambda draw: draw.rectangle((4, 4, 2, 2), MAGENTA, fill=True),
    "polygon": lambda draw: draw.polygon([(3, 3), (7, 3.3), (5.5, 5), (7, 7), (3, 6.7)], MAGENTA),
    "grid": lambda draw: draw.grid([[1, np.nan], [np.nan, 1]], (4, 4, 2, 2), MAGENTA, alpha=1),
    "box": lambda draw: draw.box((4, 4, 2, 2), 0.3, MAGENTA),
    "sphere": lambda draw: draw.sphere((5, 5, 0.2), 1, MAGENTA),
    "cylinder": lambda draw: draw.cylinder((5, 5), 1, 0.3, MAGENTA),
    "text": lambda draw: draw.text((5, 5), "Pâté %s", MAGENTA, size=24),
    "screen_text": lambda draw: draw.screen_text((200, 200), "Pâté", MAGENTA, size=24, anchor=(0.5, 0.5)),
}


@pytest.mark.parametrize("view", ["2d", "3d"])
@pytest.mark.parametrize("name", PRIMITIVES)
def test_each_primitive_is_drawn_where_it_was_put(picture, field, name, view):
    ink = magenta(picture(field, view=view, draw=lambda draw, _: PRIMITIVES[name](draw)))
    assert ink.sum() > 50
    assert np.argwhere(ink > 0.3).mean(axis=0) == pytest.approx([200, 200], abs=20)


def test_a_circle_has_its_true_area_and_a_smooth_edge(picture, field):
    ink = magenta(picture(field, draw=lambda draw, _: draw.circle((5, 5), 2, MAGENTA, fill=True)))
    assert ink.sum() == pytest.approx(np.pi * (2 * 37.6) ** 2, rel=0.01)
    assert ((ink > 0.1) & (ink < 0.9)).sum() > 200


def test_a_concave_polygon_leaves_its_notch_empty(picture, field):
    ink = magenta(picture(field, draw=lambda draw, _: PRIMITIVES["polygon"](draw)))
    assert (ink[200, 200], ink[200, 250]) == (1, 0)


def test_a_solid_hides_what_is_depth_tested_and_not_what_is_on_top(picture, field):
    def behind_a_box(on_top):
        def scene(draw, _):
            draw.circle((5, 5), 0.4, MAGENTA, fill=True, on_top=on_top)
            draw.box((4, 4, 2, 2), 2)

        return (magenta(picture(field, view="3d", draw=scene)) > 0.5).sum()

    assert behind_a_box(False) == 0 < behind_a_box(True)


def test_a_trace_of_a_run_looks_like_the_run(picture, tmp_path):
    from pathviz.cli.main import main

    main(["run", "enemy-in-the-gap", "--trace", str(tmp_path / "enemy-in-the-gap.jsonl")])
    live, replayed = (
        picture(file, time=12, overlays=OVERLAYS) for file in ("enemy-in-the-gap", tmp_path / "enemy-in-the-gap.jsonl")
    )
    assert np.abs(live - replayed).max() <= 2


def test_hills_are_lit_from_one_side(picture, write):
    ridge = write("ridge.yaml", "map: [" + "'..........'," * 10 + "]\nheights: [" + "'0123443210'," * 10 + "]")
    row = picture(ridge, overlays=[])[200].sum(axis=1)
    assert row[90:130].mean() > 1.3 * row[270:310].mean()
