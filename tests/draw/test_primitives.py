import numpy as np
import pytest
from playing import play

from pathviz import Draw
from pathviz.draw.primitives import batches_of
from pathviz.overlays.custom import CustomOverlay


def test_arrays_make_one_batch_and_scalars_spread_over_it():
    draw = Draw()
    draw.circle(np.zeros((500, 2)), 0.3, "red")
    draw.line((0, 0), [(1, 1), (2, 2)], ["red", "#00ff0080"], width=[1, 2])
    draw.polyline(np.zeros((3, 5, 2)), [(1, 0, 0)] * 3)
    draw.text((1, 1), [1, 2, 3])
    draw.circle([], 1)
    assert [len(batch.instances) for batch in batches_of(draw)] == [500, 2, 12, 3]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda draw: draw.circle([(0, 0), (1, 1)], [1, 2, 3]), r"one length, not \[2, 3\]"),
        (lambda draw: draw.circle((0, 0, 0, 0), 1), "a point has 2 or 3 numbers"),
        (lambda draw: draw.line((0, 0), (1, 1), "reddish"), "unknown color"),
        (lambda draw: draw.line((0, 0), (1, 1), (255, 128, 0)), "from 0 to 1"),
        (lambda draw: draw.grid([1, 2]), "two dimensions"),
        (lambda draw: draw.line((0, 0), (1, 1), tick=3), "'tick'"),
    ],
)
def test_a_mistake_is_named_at_the_call(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call(Draw())


def test_a_primitive_lasts_its_ticks_and_a_layer_can_be_hidden():
    def mark(draw, frame):
        if frame.time == 0.5:
            draw.circle((1, 1), 1, ticks=3, layer="marks")

    timeline, overlay = play("a", duration=1).run.timeline, CustomOverlay(mark)
    assert [len(overlay.batches(timeline, time)) for time in (0.45, 0.6, 0.65, 0.5, 0.45)] == [0, 1, 0, 1, 0]
    overlay.layers["marks"] = False
    assert overlay.batches(timeline, 0.5) == []
