"""The 0 A.D. kit's launcher, against a stand-in that prints what the game printed with the mod.

match.log.gz is the first 12 s of a match on the map Lake. A formation, a ram and an elephant walk to a gate, and two
ships set sail.
"""

import gzip
import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from pathviz import resources
from pathviz.formats.trace.reader import read_trace
from pathviz.timeline.settings import settings_of

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="on Windows the game prints nothing to a pipe")

HERE = Path(__file__).parent
MATCH = gzip.decompress((HERE / "match.log.gz").read_bytes())
LINES = MATCH.splitlines(keepends=True)
TURN_ENDS = [number for number, line in enumerate(LINES) if line.startswith(b"@pathviz. ")]


class Launcher:
    """The kit as a user installs it, in a folder that is also the user's home."""

    def __init__(self, folder):
        self.folder, self.game = folder, folder / "game"
        self.game.write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "{HERE / "stand_in_game.py"}" "$@"\n')
        self.game.chmod(0o755)

    def start(self, *options, output=MATCH, ending="quit"):
        (self.folder / "output").write_bytes(output)
        command = [sys.executable, "-BS", "mods/pathviz/launch.py", "--game", self.game, "--port", "0", *options]
        environment = {"HOME": str(self.folder), "STAND_IN_ENDING": ending}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(list(map(str, command)), cwd=self.folder, env=environment, **pipes)

    def run(self, *options, **keys):
        process = self.start(*options, **keys)
        self.out, self.err = process.communicate(timeout=120)
        return process.returncode

    @property
    def started(self):
        return json.loads((self.folder / "started.json").read_text())

    def timeline(self, name="run.jsonl"):
        return read_trace(self.folder / name).timeline


@pytest.fixture
def launcher(pathviz, tmp_path):
    assert pathviz("logger", "0ad", "-o", tmp_path / "mods")[0] == 0
    assert [path.name for path in (tmp_path / "mods").iterdir()] == ["pathviz"]
    return Launcher(tmp_path)


def test_a_match_becomes_a_trace(launcher):
    assert (launcher.run("--file", "run.jsonl", "-autostart=random/lake", "-hashtest-full=false"), launcher.err) == (
        0,
        "",
    )
    assert launcher.started["options"] == [
        "-autostart=random/lake",
        "-hashtest-full=false",
        "-mod=public",
        "-mod=pathviz",
    ]
    assert launcher.out.encode() == b"".join(line for line in LINES if not line.startswith(b"@pathviz"))

    timeline = launcher.timeline()
    assert (len(timeline), timeline.end, timeline.collision, timeline.agent_radius) == (60, 12, "soft", 1)
    assert timeline.first.terrain.tiles.shape == (512, 512)
    numbers = {info.type: number for number, info in enumerate(timeline.roster[:])}
    assert timeline.roster[numbers["ship_trireme"]].domain == "water"
    ram = timeline.last.units[timeline.last.units["id"].tolist().index(numbers["siege_ram"])]
    assert (ram.radius, settings_of(timeline, ram.settings).values["PassabilityClass"]) == (3, "large")
    assert len(timeline.paths) == MATCH.count(b'"waypoints":[[') > 10


def test_the_trace_fits_the_schema_and_has_no_false_finding(launcher, pathviz):
    launcher.run("--file", "run.jsonl")
    events = [json.loads(line) for line in (launcher.folder / "run.jsonl").read_text().splitlines()]
    validator = jsonschema.Draft202012Validator(json.loads((resources.shipped("schemas") / "trace.json").read_text()))
    for event in {(event.get("e"), *event): event for event in events}.values():
        validator.validate(event)
    assert pathviz("analyze", launcher.folder / "run.jsonl", "--json")[1]["findings"] == []


def test_a_crash_leaves_the_last_seconds_among_the_games_logs(launcher):
    cut_short = b"".join(LINES[: TURN_ENDS[-1]]) + LINES[TURN_ENDS[-1]][:30]
    assert launcher.run("--crash-seconds", 3, output=cut_short, ending="crash") == 128 + 9
    (crash_file,) = launcher.folder.rglob("0ad/logs/pathviz.jsonl")
    assert str(crash_file) in launcher.err
    timeline = launcher.timeline(crash_file)
    assert timeline.end == 11.8
    assert 3 <= timeline.end - timeline.start <= 6.2
    assert timeline.first.terrain is not None


def test_seconds_closes_the_game(launcher):
    assert launcher.run("--file", "run.jsonl", "--seconds", 5, ending="never") == 0
    assert launcher.timeline().end == 5
    with pytest.raises(ProcessLookupError):
        os.kill(launcher.started["process"], 0)


def test_each_match_of_a_session_has_its_own_file(launcher):
    (launcher.folder / "run-2.jsonl").write_text("an earlier session's")
    launcher.run("--file", "run.jsonl", output=MATCH + b"".join(LINES[: TURN_ENDS[4] + 1]))
    assert (launcher.timeline().end, launcher.timeline("run-3.jsonl").end) == (12, 1)
    assert (launcher.folder / "run-2.jsonl").read_text() == "an earlier session's"


def test_other_output_may_come_between_pieces_and_before_one(launcher):
    mixed = MATCH.replace(b"@pathviz+ ", b"TIMER| another thread\nno newline @pathviz+ ")
    assert (launcher.run("--file", "run.jsonl", output=mixed), launcher.err) == (0, "")
    assert "no newline TIMER| another thread\n" in launcher.out
    assert len(launcher.timeline()) == 60


def test_no_turn_is_used_after_a_damaged_one(launcher):
    lines = LINES.copy()
    lines[TURN_ENDS[10]] = b"@pathviz. {\n"
    launcher.run("--file", "run.jsonl", output=b"".join(lines))
    assert launcher.err.count("the trace of this match ends here") == 1
    assert launcher.timeline().end == 2


def test_a_mod_that_has_stopped_leaves_the_game_running_unless_it_was_to_count_seconds(launcher):
    output = MATCH + b'@pathviz. {"error":"TypeError: it broke"}\nthe game goes on\n'
    assert launcher.run(output=output) == 0
    assert "it broke" in launcher.err
    assert launcher.out.endswith("the game goes on\n")
    assert launcher.run("--seconds", 100, output=output, ending="never") == 2


def test_a_replay_is_played_from_a_copy_that_lists_the_mod(launcher):
    replay = launcher.folder / "commands.txt"
    replay.write_text(original := 'start {"mods":[{"mod":"public"},{"mod":"mine"}],"map":"lake"}\nturn 0 200\nend\n')
    launcher.run(f"-replay={replay}")
    first_line, turns = launcher.started["replays"][0].split("\n", 1)
    match = json.loads(first_line.removeprefix("start "))
    assert ([mod["mod"] for mod in match["mods"]], match["map"]) == (["public", "mine", "pathviz"], "lake")
    assert (turns, replay.read_text()) == ("turn 0 200\nend\n", original)


def test_a_viewer_gets_the_match_and_can_pause_it(launcher):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        # Empty turns follow, so that there are more to come whenever the pause arrives.
        output = MATCH + b"".join(
            b'@pathviz. {"t":%d,"is_first":false,"events":[],"rows":[]}\n' % t for t in range(13, 10**5)
        )
        process = launcher.start("--port", server.getsockname()[1], "--crash-seconds", 0, output=output)
        connection = server.accept()[0]
    try:
        with connection, connection.makefile("rb") as stream:
            connection.sendall(b'{"do":"pause"}\n')
            assert json.loads(stream.readline())["engine"] == "0 A.D."
            assert len(next(event for event in map(json.loads, stream) if event["e"] == "map")["rows"]) == 512
            connection.settimeout(0.5)
            with pytest.raises(TimeoutError):  # and not the end of the stream
                stream.read()
    finally:
        process.kill()
        process.communicate()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--game", "no-such-game"], 'There is no program "no-such-game"'),
        (["--file", "nowhere/run.jsonl"], "nowhere/run.jsonl: No such file or directory."),
        (["--port", "70000"], "a port is a number from 0 to 65535"),
        (["-replay=output"], "output:1: this is not a replay"),
        (["-replay=missing.txt"], "missing.txt: No such file or directory."),
        (["-rejointest=10"], "-rejointest runs a second simulation"),
    ],
)
def test_a_mistake_is_explained_before_the_game_starts(launcher, options, message):
    assert launcher.run(*options) == 2
    assert message in launcher.err
    assert "Traceback" not in launcher.err
    assert not (launcher.folder / "started.json").exists()


def test_a_game_without_the_mod_is_noticed(launcher):
    launcher.run(output=b"Turn 1 (200)...\n")
    assert "in the game's folder of mods?" in launcher.err
