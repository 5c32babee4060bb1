"""When the Unity package runs, where it writes, and how the viewer steers a game through it."""

import json
import subprocess
import time
from contextlib import closing, contextmanager
from typing import NamedTuple

import pytest

from pathviz.formats.trace.reader import read_trace
from pathviz.sources.game.links import GameLink
from pathviz.sources.game.listener import Listener


def names(folder):
    return sorted(path.name for path in folder.glob("*.jsonl"))


@pytest.mark.parametrize("word", ["release", "watch=false"])
def test_a_release_build_or_the_switch_leaves_it_off(play, word):
    game = play("RoundAWall", word)
    assert (game.report["scene_searches"], game.folder.exists()) == (0, False)


def test_a_second_play_without_a_domain_reload_is_like_the_first(play):
    game = play("Stranded", "twice")
    assert names(game.folder) == ["last.jsonl", "last.previous.jsonl"]
    assert game.trace.read_text() == (game.folder / "last.previous.jsonl").read_text()
    assert game.report["hooks"] == 0


def test_the_crash_file_has_the_end_and_the_other_file_the_whole_run(play):
    game = play("Stranded", "crashSeconds=4", "writeWholeRun=true")
    whole, end = read_trace(game.folder / "run.jsonl").timeline, game.timeline
    assert (round(whole.start), round(end.start), end.end) == (0, 8, whole.end)
    assert (len(end.first.mesh.polygons), end.first.units[0].goal_x) == (len(whole.last.mesh.polygons), 15)


def test_a_folder_that_cannot_be_written_is_one_warning(play, tmp_path):
    (tmp_path / "pathviz").touch()
    [warning] = play("RoundAWall", folder=tmp_path).report["log"]
    assert warning.startswith("pathviz writes no trace to")


def test_an_exception_stops_the_package_and_not_the_game(play):
    game = play("Breaking")
    [warning] = game.report["log"]
    assert warning.startswith("pathviz has stopped watching")
    assert (round(game.timeline.end), game.report["positions"]) == (1, play("Breaking", "off").report["positions"])


class Seen(NamedTuple):
    time: float
    time_scale: float
    goal_z: float
    prediction_time: float
    runs_in_background: int


class Game:
    """A game that plays a frame when it is told to."""

    def __init__(self, process):
        self.process = process

    def frame(self):
        print(file=self.process.stdin, flush=True)
        return Seen(*json.loads(self.process.stdout.readline()))

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not condition(seen := self.frame()):
            assert time.monotonic() < deadline
            time.sleep(0.005)
        return seen

    def quit(self):
        return json.loads(self.process.communicate()[0])


@pytest.fixture
def start(player, tmp_path):
    @contextmanager
    def start(*words):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([*player, "ByHand", *words], cwd=tmp_path, **pipes) as process:
            yield Game(process)

    return start


def test_a_killed_game_leaves_its_trace_and_a_second_copy_has_its_own(start, tmp_path):
    with start() as first, start() as second:
        seen = first.until(lambda seen: seen.time > 0.5)
        second.frame()
        first.process.kill()
    assert names(tmp_path / "pathviz") == ["last-2.jsonl", "last.jsonl", "last.next.jsonl"]
    assert read_trace(tmp_path / "pathviz" / "last.jsonl").timeline.end == pytest.approx(seen.time, abs=0.05)


@pytest.fixture
def watched(start):
    """A game, the viewer's link to it, and the run that the viewer receives."""
    link = GameLink(port=0)
    with closing(Listener(link)) as listener, start(f"port={link.port}") as game:
        game.until(lambda _: listener.arrivals)
        with closing(listener.arrivals.popleft()) as feed:
            yield game, listener, feed
            assert feed.bad_lines == 0


def test_a_viewer_that_only_watches_only_keeps_the_game_running_in_the_background(watched):
    game, _, feed = watched
    assert game.until(lambda _: len(feed.timeline) > 3).runs_in_background
    assert (len(feed.timeline.last.units), feed.timeline.last.mesh.agent_radius) == (1, 0.5)
    assert game.quit()["changes"] == ["runInBackground"]


def test_the_viewer_pauses_steps_orders_and_tunes(watched):
    game, listener, feed = watched
    listener.link.send("pause")
    paused = game.until(lambda seen: seen.time_scale == 0)
    listener.link.send("order", id=1, goal=[5, 9], height=2)
    listener.link.send("set", name="avoidancePredictionTime", value=0.5)
    assert game.until(lambda seen: (seen.goal_z, seen.prediction_time) == (9, 0.5)).time == paused.time
    for step in (1, 2):
        listener.link.send("step")
        seen = game.until(lambda _, step=step: feed.timeline.end > paused.time + (step - 0.5) / 120)
        assert (seen.time - paused.time, seen.time_scale) == (pytest.approx(step / 120), 0)
    listener.link.send("resume")
    assert game.until(lambda seen: seen.time_scale).time_scale == 0.5
    listener.link.send("pause")
    game.until(lambda seen: seen.time_scale == 0)
    report = game.quit()
    assert (report["time_scale"], report["prediction_time"], report["log"]) == (0.5, 2, [])
    assert report["changes"] == ["SetDestination", "avoidancePredictionTime", "runInBackground", "timeScale"]


def test_a_game_goes_on_when_the_viewer_that_paused_it_closes(watched):
    game, listener, _ = watched
    listener.link.send("pause")
    game.until(lambda seen: seen.time_scale == 0)
    listener.close()
    seen = game.until(lambda seen: seen.time_scale)
    assert (seen.time_scale, seen.runs_in_background) == (0.5, 0)
