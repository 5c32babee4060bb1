"""The C logger's crash file, and the events that its scene keeps for a kit."""

import subprocess

import pytest

from pathviz import resources
from pathviz.formats.trace.reader import read_trace
from pathviz.timeline.settings import settings_of

GAME = r"""
#define PATHVIZ_IMPLEMENTATION
#include "pathviz.h"
#include <signal.h>
int main(int count, char **words) {
    const pv_id neighbours[] = {2};
    pv_options options = pv_defaults("game", 10);
    options.crash_file = words[1];
    options.crash_seconds = 5;
    pv_logger *pv = pv_open(&options);
    if (!pv || count < 4) return 3;
    for (int run = !strcmp(words[3], "restart"); run >= 0; run--) {
        pv_map(pv, 20, 1, "....................", NULL);
        for (int unit = 1; unit <= 2; unit++) pv_spawn(pv, unit, unit, 0.5, 0.25, NULL);
        for (int tick = 1000; tick < 1000 + (run ? 80 : atoi(words[2])); tick++) {
            pv_unit(pv, 1, "settings", "'speed':%d", 3);
            pv_neighbours(pv, 1, neighbours, 1);
            pv_move(pv, 1, tick / 100.0, 0.5);
            pv_frame(pv, tick);
        }
        if (run) pv_restart(pv);
    }
    if (strcmp(words[3], "close")) raise(SIGTERM);
    pv_close(pv);
    return 0;
}
"""


@pytest.fixture(scope="module")
def game(tool, tmp_path_factory):
    (source := tmp_path_factory.mktemp("game") / "game.c").write_text(GAME)
    tool("gcc", "-std=c99", "-pthread", "-I", resources.shipped("loggers"), source, "-o", source.with_suffix(".exe"))

    def game(file, ticks, ending):
        return subprocess.run([source.with_suffix(".exe"), file, str(ticks), ending], check=False).returncode

    return game


@pytest.mark.parametrize("ending", ["kill", "restart"])
@pytest.mark.parametrize("ticks", [3, 51, 52, 100, 101, 377])
def test_a_killed_game_leaves_its_last_seconds(game, tmp_path, ticks, ending):
    crash = tmp_path / "crash.jsonl"
    assert game(crash, ticks, ending)
    timeline = read_trace(crash).timeline
    assert timeline.end == pytest.approx(100 + (ticks - 1) / 10)
    assert min(5, (ticks - 1) / 10) - 1e-6 <= timeline.end - timeline.start <= 10
    assert timeline.first.terrain is not None
    assert timeline.first.neighbours_of(0).tolist() == [1]
    assert settings_of(timeline, timeline.first.units[0].settings).values == {"speed": 3}
    assert [crash.read_text().count(word) for word in ("pathviz_trace", '"settings"', '"neighbours"')] == [1, 1, 1]


@pytest.mark.parametrize(("name", "previous"), [("crash.jsonl", "crash.previous.jsonl"), ("crash", "crash.previous")])
def test_starting_again_keeps_the_crash(game, tmp_path, name, previous):
    (folder := tmp_path / "saves.d").mkdir()
    game(folder / name, 200, "kill")
    crash = (folder / name).read_bytes()
    assert game(folder / name, 3, "close") == 0
    assert (folder / previous).read_bytes() == crash != (folder / name).read_bytes()
    assert {path.name for path in folder.iterdir()} == {name, previous}


def test_a_crash_file_that_cannot_be_made_gives_no_logger_and_moves_no_folder(game, tmp_path):
    (tmp_path / "folder").mkdir()
    assert [game(tmp_path / name, 3, "close") for name in ("folder", "missing/crash.jsonl")] == [3, 3]
    assert [path.name for path in tmp_path.iterdir()] == ["folder"]
