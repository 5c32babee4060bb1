"""The guides, followed as they are written, and the examples and the command that they use."""

import re
import shlex
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from pathviz import resources
from pathviz.cli.commands import logger as logger_command
from pathviz.sources.game.links import GameLink
from pathviz.sources.game.listener import Listener

LOGGERS, DOCS = resources.shipped("loggers"), Path(__file__).parents[2] / "docs"
CSHARP_LOGGER = LOGGERS / "unity-package" / "Runtime" / "Pathviz.cs"
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Wshadow", "-Wconversion"]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def blocks(guide):
    return re.findall(r"^```(\w+)\n(.*?)^```$", (DOCS / f"guide-{guide}.md").read_text("utf-8"), re.S | re.M)


@pytest.mark.parametrize("guide", ["c", "csharp", "python"])
def test_a_guide_leads_to_the_stuck_unit(guide, tool, pathviz, viewer):
    said, checked = "", 0
    for language, text in blocks(guide):
        if name := re.match(r"(?://|#) (\w+\.\w+)\n", text):  # a test may not dial the port of a real viewer
            Path(name[1]).write_text(re.sub(r"PV_PORT|Pathviz\.Port|(?<==)PORT", str(viewer.port), text))
        for program, *words in map(shlex.split, text.splitlines() if language == "sh" else ()):
            program = sys.executable if program == "python" else program
            said = pathviz(*words)[1] if program == "pathviz" else tool(program, *words)
        if language == "text":
            assert text.strip() in said
            checked += 1
    assert checked == (3 if guide == "csharp" else 4)


@pytest.fixture(scope="module")
def example(tool, tmp_path_factory):
    """The C example, as C++."""
    program = tmp_path_factory.mktemp("example") / "example"
    tool("g++", "-x", "c++", "-std=c++11", *STRICT, "-pthread", LOGGERS / "pathviz_example.c", "-o", program)
    return program


@pytest.mark.parametrize(
    ("file", "fault", "first"),
    [("run", 250, 250), ("last", 500, 500), ("last", 100, 440), ("run", 0, None), ("last", 0, None)],
)
def test_diff_finds_one_flipped_bit(example, tool, pathviz, file, fault, first):
    tool(example)
    Path(f"{file}.jsonl").rename("good.jsonl")
    tool(example, "--fault", fault, "--ring", 8)
    status, result = pathviz("diff", "good.jsonl", f"{file}.jsonl", "--json")
    assert (status, result["same"]) == (int(bool(fault)), not fault)
    if fault:
        found = [result["first"][key] for key in ("tick", "unit", "field", "already")]
        assert found == [first, 1, "x", first > fault]


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture(params=["c", "csharp", "python"])
def listener(request, tool):
    """With an example playing to it."""
    command = [sys.executable, "-B", LOGGERS / "pathviz_example.py"]
    if request.param == "c":
        command = [request.getfixturevalue("example")]
    elif request.param == "csharp":
        tool("mcs", CSHARP_LOGGER, LOGGERS / "PathvizExample.cs", "-out:example.exe")
        command = ["mono", "example.exe"]
    link = GameLink(port=0)
    with closing(Listener(link)) as listener, subprocess.Popen([*command, "--live", str(link.port)]) as game:
        yield listener
        game.kill()


def test_the_listener_steers_an_example(listener):
    wait_for(lambda: listener.arrivals)
    with closing(listener.arrivals.popleft()) as feed:
        listener.link.send("set", name="speed", value=4.0)
        listener.link.send("order", id=1, goal=[1.5, 2.5])
        wait_for(lambda: feed.timeline.at(feed.timeline.end).units["y"][1] < 2.8)
        listener.link.send("restart")
        wait_for(lambda: listener.arrivals)
    with closing(listener.arrivals.popleft()) as again:
        wait_for(lambda: len(again.timeline) > 2)
        first, second = (again.timeline.at(when).units[1] for when in (0, 0.05))
        assert (again.timeline.start, first.x, first.y) == (0, 1.5, 3.5)
        assert second.x - first.x > 0.14  # faster than it began
    assert (feed.bad_lines, again.bad_lines) == (0, 0)


@pytest.mark.parametrize("compiler", [["gcc", "-std=c99"], ["g++", "-x", "c++"]])
def test_c_compiles_out(tool, compiler):
    tool(*compiler, *STRICT, "-DPATHVIZ_OFF", LOGGERS / "pathviz_example.c", "-o", "example", "-lm")
    tool("./example")
    assert not list(Path().glob("*.jsonl"))
    assert b"rock is in the way" not in Path("example").read_bytes()


def test_csharp_compiles_out(tool):
    tool("mcs", "-d:PATHVIZ_OFF", CSHARP_LOGGER, LOGGERS / "PathvizExample.cs", "-out:example.exe")
    tool("mono", "example.exe")
    assert not list(Path().glob("*.jsonl"))
    assert "rock is in the way".encode("utf-16-le") not in Path("example.exe").read_bytes()


def test_the_network_calls_compile_out(tool):
    calls = 'pv_turn(pv, 1, n++, 200, -1, -1); pv_ping(pv, 1, n++, -1, 0); pv_stall(pv, 1, n++, 9, -1, "frame");'
    Path("off.c").write_text(
        f'#include "pathviz.h"\nint main(void) {{ pv_logger *pv = 0; int n = 0; {calls} return n; }}\n'
    )
    tool("gcc", "-std=c99", *STRICT, "-DPATHVIZ_OFF", "-I", LOGGERS, "off.c", "-o", "off")
    tool("./off")
    calls = 'var pv = new Pathviz("off"); pv.Turn(1, n++, 200); pv.Ping(1, n++, null); pv.Stall(1, n++, 9);'
    Path("Off.cs").write_text(f"class Off {{ static int Main() {{ int n = 0; {calls} return n; }} }}")
    tool("mcs", "-d:PATHVIZ_OFF", "Off.cs", CSHARP_LOGGER, "-out:off.exe")
    tool("mono", "off.exe")


def test_the_navmesh_calls_compile_out(tool):
    calls = """pv_mesh mesh = {0};
        pv_navmesh3(pv, &mesh + n++); pv_navmesh_part(pv, "a", &mesh + n++); pv_map_with(pv, n++, 1, ".", 0, NULL);
        pv_spawn3(pv, n++, 0, 0, 0, 1, NULL); pv_move3(pv, n++, 0, 0, 0); pv_order3(pv, n++, 0, 0, 0, NULL);
        pv_path3(pv, n++, 0, 0, 0, 0, 0, NULL);"""
    Path("off.c").write_text(
        f'#include "pathviz.h"\nint main(void) {{ pv_logger *pv = 0; int n = 0; {calls} return n; }}\n'
    )
    tool("gcc", "-std=c99", *STRICT, "-DPATHVIZ_OFF", "-I", LOGGERS, "off.c", "-o", "off")
    tool("./off")


def test_the_python_logger_takes_what_games_have(tool):
    script = """
import decimal, enum, pathlib, numpy, pathviz_logger
with pathviz_logger.Logger("mine", file="run.jsonl") as pv:
    pv.spawn(numpy.int64(7), numpy.float32(0.5), 1, decimal.Decimal("0.25"), type=enum.Enum("Kind", "ram").ram)
    pv.path("7", numpy.array([[0, numpy.nan]]), data={1: pathlib.PurePosixPath("a/b")})
    pv.stall("ann", numpy.int64(4), numpy.float32(0.5), "bob"), pv.ping("ann", 2, numpy.nan, numpy.True_)
with pathviz_logger.Logger("off") as pv:
    pv.spawn(1, 0, 0, 1), pv.move(1, 1, 1), pv.state(1, "idle"), pv.frame(1), pv.restart()
    assert (pv.poll(), pv.may_tick(), pv.parameter("a", 3), pv.dump("b")) == ([], True, 3, False)
"""
    tool(sys.executable, "-B", "-c", f"import sys; sys.path.append({str(LOGGERS)!r}){script}")
    assert Path("run.jsonl").read_text().splitlines()[1:] == [
        '{"e":"spawn","id":7,"at":[0.5,1],"radius":0.25,"type":"Kind.ram"}',
        '{"e":"path","id":"7","waypoints":[[0.0,null]],"data":{"1":"a/b"}}',
        '{"e":"stall","peer":"ann","turn":4,"ms":0.5,"culprit":"bob"}',
        '{"e":"ping","from":"ann","to":2,"ms":null,"relayed":true}',
    ]


def test_every_shipped_file_can_be_written_out(pathviz):
    for name, logger in logger_command.LOGGERS.items():
        assert pathviz("logger", name, *["--example"] * bool(logger.examples), "-o", "new/folder")[0] == 0
    written, shipped = (
        {(path.name, path.read_bytes()) for path in folder.rglob("*.*") if path.is_file() and path.suffix != ".pyc"}
        for folder in (Path("new/folder"), LOGGERS)
    )
    assert written == shipped
    assert Path("new/folder/addons/pathviz/pathviz.gd").is_file()


def test_a_changed_file_is_kept(pathviz):
    header = Path("pathviz.h")
    assert pathviz("logger", "C++") == (0, "Wrote pathviz.h.\n")
    header.write_bytes(header.read_bytes().replace(b"\n", b"\r\n"))
    assert pathviz("logger", "c") == (0, "pathviz.h is up to date.\n")
    header.write_text("mine")
    status, said = pathviz("logger", "c", "--example")
    assert (status, "--force" in said, header.read_text(), list(Path().iterdir())) == (2, True, "mine", [header])
    assert pathviz("logger", "c", "--force", "--json") == (0, {"files": ["pathviz.h"], "written": ["pathviz.h"]})


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["pyhton"], 'Did you mean "python"?'),
        (["c", "-o", "file"], "file: is not a folder"),
        (["c", "-o", "file/below"], "below: "),
        (["c", "--force"], "pathviz.h: is a folder"),
    ],
)
def test_bad_input(pathviz, words, cause):
    Path("file").touch()
    Path("pathviz.h").mkdir()
    status, said = pathviz("logger", *words)
    assert (status, cause in said) == (2, True)
