import time

import pytest

from pathviz.scenario.commands import SetParameters
from pathviz.sources.live import LiveSource
from pathviz.sources.plugins.reloading import WINDOW_PLUGIN

BROKEN = "def steer(crowd):\n    return crowd.preferred if crowd.time < 0.5 else 1 / 0\n"
MENDED = "def steer(crowd, draw):\n    draw.rectangle((8, 1, 4, 2), 'red', fill=True)\n    return crowd.preferred / 2\n"


@pytest.fixture
def plugin(write):
    with WINDOW_PLUGIN.watching(path := write("mine.py", BROKEN)):
        yield path


def until(app, condition):
    """The driver's own would take the plug-in's traceback for one of ours."""
    deadline = time.monotonic() + 60  # only so that a failure ends
    while not condition():
        assert time.monotonic() < deadline, app.text
        app.frames(1)
    app.frames(2)


def test_an_exception_pauses_the_run_until_the_file_is_mended(plugin, window):
    app = window("head-on")
    work = app.work
    work.kernels.start_loading()

    until(app, lambda: work.error)
    assert "mine.py:2: at 0.5 s, steer() raised ZeroDivisionError" in app.text
    assert "else 1 / 0" in app.text
    assert (work.playhead.is_playing, work.timeline.end) == (False, 0.5)

    plugin.write_text("def steer(:\n")
    until(app, lambda: "SyntaxError" in app.text)
    assert work.timeline.end == 0.5

    plugin.write_text(MENDED)
    until(app, lambda: work.playhead.time > 1)
    assert (work.error, work.reload_error) == ("", "")
    app.key("SPACE")
    assert not work.playhead.is_playing
    assert app.color_at((10, 2)) == [255, 0, 0]

    work.live.flush()
    fork = LiveSource.branch(work.live.recording, 0.25, [SetParameters((("wait_limit", 9),))])
    try:
        fork.simulate_to(1)
        until(app, lambda: fork.timeline.end >= 1)  # past the failure, since a fork has the latest version
    finally:
        fork.close()
