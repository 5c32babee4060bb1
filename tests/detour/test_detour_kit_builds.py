"""The kit switched off, in a shared library, against Unreal's declarations, and steered by a viewer."""

import re
import subprocess
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from detour.conftest import HEADERS

from pathviz import resources
from pathviz.sources.game.links import GameLink
from pathviz.sources.game.listener import Listener
from pathviz.timeline.settings import Role, settings_of

LOGGERS = resources.shipped("loggers")
IMPLEMENTATION = '#define PATHVIZ_IMPLEMENTATION\n#include "pathviz_detour.h"\n'
STRICT = ["-std=c++11", "-Wall", "-Wextra", "-pedantic", "-Wshadow", "-Wconversion", "-Werror", "-fno-exceptions"]
slow = pytest.mark.slow


def output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def check_syntax(folder, headers, *flags):
    (folder / "kit.cpp").write_text(IMPLEMENTATION)
    includes = ["-isystem", headers, "-I", LOGGERS, "-I", LOGGERS / "detour"]
    output("g++", "-fsyntax-only", *STRICT, *includes, *flags, folder / "kit.cpp")


def test_watching_changes_no_bit_of_the_motion(build, tmp_path):
    names = ("come-and-go", "stop-and-steer", "queued-searches", "unlocked", "obstacle", "lost-target")
    off = [output(build("cases.cpp", "-DPATHVIZ_OFF"), name, tmp_path / "run.jsonl") for name in names]
    assert not list(tmp_path.iterdir())
    assert b"it follows its path" not in build("cases.cpp", "-DPATHVIZ_OFF").read_bytes()
    link = GameLink(port=0)
    with closing(Listener(link)):
        on = [output(build("cases.cpp"), name, tmp_path / "run.jsonl", str(link.port)) for name in names]
    assert on == off
    assert len(set(off)) == len(names)


@slow
@pytest.mark.parametrize("scene", ["door-jam", "spiral", "jump", "door-reopens", "lookout"])
def test_watching_changes_no_bit_of_a_scene(build, tmp_path, scene):
    on, off = (output(build("scenes.cpp", *flags), scene, tmp_path / "run.jsonl") for flags in ([], ["-DPATHVIZ_OFF"]))
    assert on == off


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def live(build, tmp_path):
    """Gives the link to a running game, and the timeline that arrives from it."""
    link = GameLink(port=0)
    command = [build("cases.cpp"), "live", tmp_path / "run.jsonl", str(link.port)]
    with closing(Listener(link)) as listener, subprocess.Popen(command) as game:
        try:
            wait_for(lambda: listener.arrivals)
            with closing(listener.arrivals.popleft()) as feed:
                wait_for(lambda: len(feed.timeline) > 1)
                yield link, feed.timeline
                assert feed.bad_lines == 0
        finally:
            game.kill()


def test_the_viewer_orders_an_agent_and_moves_sliders(live, tmp_path):
    link, timeline = live
    link.send("set", name="maxSpeed", value=7.0)
    link.send("set", name="DT_CROWD_OBSTACLE_AVOIDANCE", value=False)
    link.send("set", name="avoidance0.horizTime", value=1.25)
    link.send("order", id=1, goal=[10, 6], height=0)
    wait_for(lambda: timeline.last.units[1].x > timeline.space.across(9))
    for unit in timeline.last.units:
        settings = settings_of(timeline, unit.settings)
        assert (settings.number(Role.SPEED), settings.number(Role.AVOIDANCE)) == (7, 0)
    assert timeline.last.units[0].x == timeline.space.across(-10)
    logged = (tmp_path / "run.jsonl").read_text()
    assert re.findall(r'horizTime","value":([\d.]+)', logged) == ["2.5", "1.25"]
    xs = [timeline.at(tick / 10).units[1].x for tick in range(int(timeline.end * 10))]
    assert np.diff(xs).max() > 1.5 * 0.35  # a step at its first speed


def test_the_viewer_pauses_and_steps(live, tmp_path):
    link, _ = live
    trace = tmp_path / "run.jsonl"

    def ticks_after(*commands):
        """An order far off the mesh is answered by a note, which shows that all before it has been obeyed."""
        for _ in range(2):
            notes = trace.read_text().count("no mesh near")
            for command in commands:
                link.send(command)
            link.send("order", id=0, goal=[500, 500], height=0)
            wait_for(lambda notes=notes: trace.read_text().count("no mesh near") > notes)
            commands = ()
        return trace.read_text().count('"frame"')

    paused = ticks_after("pause")
    assert [ticks_after(), ticks_after("step"), ticks_after()] == [paused, paused + 1, paused + 1]
    assert ticks_after("resume") > paused + 1


@slow
def test_the_export_macro_lets_a_game_use_the_kit_in_a_shared_library(build, tmp_path):
    (library := tmp_path / "library.cpp").write_text(IMPLEMENTATION)
    hidden, export = ("-shared", "-fPIC", "-fvisibility=hidden"), '-DPATHVIZ_API=__attribute__((visibility("default")))'
    exported = build(library, *hidden, export)
    declared = set(re.findall(r"^PATHVIZ_API .*?(pv_\w+)\(", (LOGGERS / "pathviz.h").read_text(), re.M))
    defined = set(
        re.findall(r"^(?:void|int|double|pv_logger) \*?(pv_\w+)\(", (LOGGERS / "pathviz.h").read_text(), re.M)
    )
    assert set(re.findall(r" T (pv_\w+)", output("nm", "-D", exported))) == declared == defined
    assert not re.search("pv_open|CrowdWatcher", output("nm", "-D", build(library, *hidden)))
    (game := tmp_path / "game.cpp").write_text(
        f'#include "{Path(__file__).parent}/program/game.h"\n'
        "int main(int, char** words) { Game game(to_file(words[1])); game.level.floor({0, 0, 9, 9}); game.start();"
        'game.send({2, 0, 2}, {7, 0, 7}); game.play(1); pv_event(game.watcher.logger(), "x_mine", nullptr); }'
    )
    output(build(game, exported, export), tmp_path / "run.jsonl")
    assert all(word in (tmp_path / "run.jsonl").read_text() for word in ("corridor", "x_mine"))


@slow
@pytest.mark.usefixtures("build")
@pytest.mark.parametrize("flags", [[], ["-DDT_POLYREF64"], ["-DPATHVIZ_OFF"], ["-DDT_VIRTUAL_QUERYFILTER"]])
def test_the_kit_is_strict_cpp11(tmp_path, flags):
    check_syntax(tmp_path, HEADERS, *flags)


def as_in_unreal(text, is_version_5):
    """Makes the changes to Detour's declarations that Unreal's fork has made, as far as the kit meets them."""
    for pattern, replacement in [
        (r"queryFilterType;", "filter;"),
        (r"bool partial;|dtCrowdAgent\* getEditableAgent.*|const float\* getQueryHalfExtents.*", ""),
        (r"(updateAgentParameters\(const int idx, const dtCrowdAgentParams)\*", r"\1&"),
        (r"struct dtOffMeshConnection\s*\{", r"\g<0> bool getBiDirectional() const;"),
        (
            r"class dtNavMeshQuery\s*\{",
            r"struct dtQueryResult { int size() const; const float* getPos(int) const; };\g<0>",
        ),
        (r"float\* straightPath,[^)]*", "dtQueryResult& result, const int options = 0"),
    ]:
        text = re.sub(pattern, replacement, text)
    if is_version_5:
        text = re.sub(r"(struct dtMeshHeader\s*\{[^}]*)float walkableRadius;", r"\1", text)
        text = re.sub(r"struct dtNavMeshParams\s*\{", r"\g<0> float walkableRadius;", text)
        text = re.sub(r"\bfloat\b", "double", text)
    return text


@slow
@pytest.mark.usefixtures("build")
@pytest.mark.parametrize(("is_version_5", "is_shipping"), [(False, 0), (True, 0), (True, 1)])
def test_the_kit_compiles_against_declarations_like_unreals(tmp_path, is_version_5, is_shipping):
    (folder := tmp_path / "DetourCrowd").mkdir()
    for header in HEADERS.glob("Detour*.h"):
        (folder / header.name).write_text(as_in_unreal(header.read_text(), is_version_5))
    check_syntax(tmp_path, tmp_path, "-DDT_POLYREF64", f"-DUE_BUILD_SHIPPING={is_shipping}")
