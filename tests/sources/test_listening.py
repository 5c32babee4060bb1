import json
import socket
import subprocess
import sys
from contextlib import closing

import pytest
from gaming import Game, until
from tracing import event, jsonl, marching

from pathviz.errors import InputError
from pathviz.formats.files import read_file
from pathviz.sources.game.links import FileLink, GameLink
from pathviz.sources.game.listener import Listener


@pytest.fixture
def listener():
    with closing(Listener(GameLink(port=0))) as listener:
        yield listener


def arrival(listener):
    return until(lambda: listener.arrivals).popleft()


def test_it_listens_on_loopback_and_a_taken_port_is_said_plainly(listener):
    assert listener.link.host == "127.0.0.1"
    with pytest.raises(InputError, match=f"port {listener.link.port}: address already in use"):
        GameLink(port=listener.link.port)


def test_lines_may_come_in_any_pieces_and_a_bad_one_is_passed_over(listener):
    game = Game(listener.link.port, *marching(range(3)), tick_rate=10)
    source = arrival(listener)
    until(lambda: source.timeline.end == 0.2)
    for piece in (
        b'{"e": "frame", "tick": 3, "un',
        b'its": [[0, 5, 5]]}\r\n{oops}\n{"e": "frame", "tick": 4, "units": []}\n{"e',
    ):
        game.socket.sendall(piece)
    game.socket.close()
    until(lambda: source.is_over and "Bad lines" in source.notice)
    assert (source.timeline.end, source.timeline.last.positions[0].tolist()) == (0.4, [5, 5])
    assert f"port {listener.link.port}:14: this is not valid JSON" in source.notice


def test_what_is_no_trace_is_turned_away_and_a_silent_caller_blocks_nobody(listener):
    stranger = Game(listener.link.port, pathviz_trace=2)
    until(lambda: listener.refusals)
    assert "from a newer pathviz" in listener.refusals[0]
    with stranger.socket, socket.create_connection(("127.0.0.1", listener.link.port)):
        game = Game(listener.link.port, *marching(range(3)), tick_rate=10)
        assert len(arrival(listener).timeline.roster) == 2
    game.socket.close()


def test_a_game_that_never_reads_does_not_hold_us_up(listener):
    game = Game(listener.link.port, *marching(range(1)), tick_rate=10)
    source = arrival(listener)
    for _ in range(200):
        source.game.send("set", name="x" * 100_000, value=1)
    game.send(event("frame", tick=9, units=[]))
    assert until(lambda: source.timeline.end) == 0.9


def test_a_file_is_followed_as_it_grows_and_again_when_it_is_replaced(tmp_path):
    path, text = tmp_path / "run.jsonl", jsonl(*marching(range(20)), tick_rate=10)
    with closing(Listener(FileLink(path))) as listener:
        path.write_text(text[:500])
        first = arrival(listener)
        with path.open("a") as file:
            file.write(text[500:])
        until(lambda: first.timeline.end == 1.9)
        path.write_text(jsonl(*marching(range(100, 150)), tick_rate=10))
        second = arrival(listener)
        until(lambda: second.timeline.end == 14.9)
        assert (first.is_over, first.notice, second.is_over, second.timeline.start) == (True, "", False, 10)


def test_with_no_window_each_run_is_recorded(tmp_path, request):
    command = [
        sys.executable,
        "-m",
        "pathviz",
        "listen",
        "--port=0",
        "--headless",
        "--json",
        f"--record={tmp_path}/r.mcap",
    ]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    request.addfinalizer(process.kill)
    game = Game(int(process.stderr.readline().split()[-1].rstrip(".")), *marching(range(30)), tick_rate=10)
    game.start(*marching(range(5)), tick_rate=10, tile_size=2)
    game.socket.close()
    assert [run["frames"] for run in json.loads(process.communicate(timeout=120)[0])["runs"]] == [30, 5]
    first, second = (read_file(tmp_path / name) for name in ("r.mcap", "r-2.mcap"))
    assert (process.returncode, first.notice, first.timeline.end, second.timeline.space.tile_size) == (0, "", 2.9, 2)
