"""The C# logger's crash file, and the events that its scene keeps for a kit."""

import subprocess
from pathlib import Path

import pytest

from pathviz import resources
from pathviz.formats.trace.reader import read_trace
from pathviz.timeline.settings import settings_of

LOGGER = resources.shipped("loggers") / "unity-package" / "Runtime" / "Pathviz.cs"


@pytest.fixture(scope="module")
def program(tool, tmp_path_factory):
    program = tmp_path_factory.mktemp("crash") / "game.exe"
    tool("mcs", Path(__file__).parent / "puppets" / "CrashingGame.cs", LOGGER, f"-out:{program}")
    return program


@pytest.fixture
def play(program, tmp_path):
    """Gives the names of the files that the game leaves."""

    def play(ticks, *, is_killed, file=""):
        command = ["mono", program, file, "crash.jsonl", str(ticks)]
        with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as game:
            assert game.stdout.readline().strip() == b"played"
            if is_killed:
                game.kill()
        return sorted(path.name for path in tmp_path.iterdir())

    return play


@pytest.mark.parametrize(("ticks", "first"), [(30, 100), (100, 100), (101, 105), (234, 115)])
def test_a_killed_game_leaves_its_last_seconds_with_the_scene(play, tmp_path, ticks, first):
    assert play(ticks, is_killed=True) == ["crash.jsonl", "crash.next.jsonl"]
    timeline = read_trace(tmp_path / "crash.jsonl").timeline
    assert (timeline.start, timeline.end) == (first, (999 + ticks) / 10)
    assert (timeline.first.units[0].x, timeline.first.neighbours_of(0).tolist()) == (first / 10, [1])
    assert settings_of(timeline, timeline.first.units[0].settings).values == {"speed": 3}


def test_the_next_game_keeps_the_crash_of_the_one_before(play, tmp_path):
    play(10, is_killed=False)
    play(70, is_killed=True)
    crash = (tmp_path / "crash.jsonl").read_bytes()
    assert play(20, is_killed=False) == ["crash.jsonl", "crash.previous.jsonl"]
    assert (tmp_path / "crash.previous.jsonl").read_bytes() == crash


def test_settings_and_neighbours_are_written_once(play, tmp_path):
    play(20, is_killed=False, file="run.jsonl")
    text = (tmp_path / "run.jsonl").read_text()
    assert (text.count('"settings"'), text.count('"neighbours"')) == (1, 1)
    assert text == (tmp_path / "crash.jsonl").read_text()


def test_a_crash_file_that_cannot_be_written_does_not_stop_the_game(play, tmp_path):
    (tmp_path / "crash.next.jsonl").mkdir()
    play(120, is_killed=False, file="run.jsonl")
    assert read_trace(tmp_path / "run.jsonl").timeline.end == 111.9
