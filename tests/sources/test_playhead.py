import time

import pytest
from playing import scenario_of

from pathviz.sources.live import LiveSource
from pathviz.sources.playhead import Playhead
from pathviz.sources.run import Run


@pytest.fixture
def playhead(kernels):
    source = LiveSource(scenario_of("a..........A", duration=3))
    yield Playhead(source, is_playing=False)
    source.close()


def settle(playhead, condition, seconds=0.0):
    for _ in range(5000):
        playhead.update(seconds)
        if condition():
            return
        time.sleep(0.002)
    pytest.fail("it never happened")


def test_steps_given_faster_than_they_run_all_count_and_no_more_are_simulated(playhead):
    for _ in range(5):
        playhead.step(+1)
    settle(playhead, lambda: playhead.time == 0.25)
    playhead.step(-1)
    playhead.update(0.1)
    assert (playhead.time, playhead.is_at_front, playhead.source.timeline.last.time) == (0.2, False, 0.25)


def test_at_full_speed_it_stops_at_the_scenarios_end_and_can_run_on(playhead):
    playhead.set_speed(float("inf"))
    playhead.play()
    settle(playhead, lambda: not playhead.is_playing, 0.01)
    assert (playhead.time, playhead.source.verdicts) == (3, [])
    playhead.step(+1)
    settle(playhead, lambda: playhead.time == 3.05)


def test_a_run_that_forgets_keeps_only_its_last_frames(kernels):
    run = Run(scenario_of("a..........A"), forgets=True)
    list(run.frames())
    assert 20 < len(list(run.timeline)) < 50
    assert run.timeline.last.time == 30


def test_it_plays_backwards_to_the_start_and_round_a_loop_either_way(playhead):
    playhead.run_to(2)
    settle(playhead, lambda: playhead.time == 2)
    playhead.play(backwards=True)
    playhead.update(0.5)
    assert (playhead.time, playhead.is_at_front) == (1.5, False)
    playhead.loop, times = (0.5, 1.5), []
    for backwards in (True, False):
        playhead.play(backwards)
        for _ in range(5):
            playhead.update(0.25)
            times.append(playhead.time)
    assert times == [1.25, 1, 0.75, 1.5, 1.25, 0.5, 0.75, 1, 1.25, 0.5]
    playhead.loop = None
    playhead.play(backwards=True)
    playhead.update(9)
    assert (playhead.time, playhead.is_playing) == (0, False)
