from dataclasses import replace

import pytest
from recorded import MEDDLING, PINNED, content_of, given, record

from pathviz.formats.recording.recorder import scratch_recorder
from pathviz.scenario.commands import Command, SetParameters
from pathviz.sources.desync import replay
from pathviz.sources.opening import open_file
from pathviz.sources.rewinding import rewind, without_overrides
from pathviz.sources.run import Run


@pytest.fixture(scope="module")
def parent(tmp_path_factory, kernels):
    return record(tmp_path_factory.mktemp("parent") / "r.mcap", open_file(PINNED), MEDDLING)


def branch(parent, time, *actions):
    run = rewind(parent, time, recorder := scratch_recorder(parent.scenario))
    if actions:
        run.apply(map(Command, actions))
    run.advance_to(9)
    recorder.flush()
    return recorder.recording


@pytest.mark.parametrize("time", [0, 0.05, 1, 4.95, 5, 5.05, 6.5, 9])
def test_with_nothing_changed_a_branch_is_its_parent(parent, time):
    assert content_of(branch(parent, time).timeline) == content_of(parent.timeline)


def test_a_branch_is_the_run_that_had_the_change_all_along_and_so_is_a_branch_of_it(parent):
    changes = [given(70, SetParameters((("look_ahead", 0),))), given(120, SetParameters((("pushing", 0),)))]
    child = branch(parent, 3.5, changes[0].commands[0].action)
    grandchild = branch(child, 6, changes[1].commands[0].action)
    direct = Run(parent.scenario, agenda=sorted([*MEDDLING, *changes], key=lambda one: one.tick), hashes=True)
    direct.advance_to(9)
    assert content_of(grandchild.timeline) == content_of(direct.timeline)
    assert content_of(child.timeline, 3.45) == content_of(parent.timeline, 3.45)
    assert child.timeline.last.positions.tolist() != parent.timeline.last.positions.tolist()
    assert replay(grandchild) is None


def test_a_later_command_does_not_undo_the_change():
    later = given(9, SetParameters((("pushing", 1), ("watchdog", 2))))
    [kept] = without_overrides([later, given(10, SetParameters((("pushing", 1),)))], [SetParameters((("pushing", 0),))])
    assert kept == replace(later, commands=given(9, SetParameters((("watchdog", 2),))).commands)
