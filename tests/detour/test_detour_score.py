"""The score of real runs of DetourCrowd."""

import pytest

from pathviz.analysis.score.meter import score_of
from pathviz.formats.files import read_file


@pytest.mark.slow
def test_a_queue_beats_a_jam_in_any_unit_of_length(detour):
    runs = ("door-queue",), ("door-jam",), ("door-jam", "--centimetres")
    queue, jam, in_centimetres = (score_of(read_file(detour(*run)).timeline) for run in runs)
    assert [queue.flows[0].width, jam.flows[0].width] == pytest.approx([2.4, 1.6], abs=0.01)  # of the doors themselves
    assert queue.figures["arrived"] == 1 > jam.figures["arrived"]
    assert queue.figures["flow"] > 2 * jam.figures["flow"]
    converted = {**in_centimetres.figures, "peak_density": in_centimetres.figures["peak_density"] * 100**2}
    assert converted == pytest.approx(jam.figures, rel=0.01)
