"""No command loses a file."""

import os
import stat
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image

pytestmark = pytest.mark.usefixtures("kernels")

SCENARIO = """\
map: level.map
groups: {a: {type: swordsman, at: [[0.5, 0.5]]}}
script: [{group: a, move: [3.5, 0.5]}]
duration: 1
expect: [{group: a, reach: [3, 0, 1, 1], by: 1}]
"""
FILES = {
    "a.yaml": SCENARIO,
    "b.yaml": SCENARIO,
    "level.map": "type octile\nheight 2\nwidth 5\nmap\n.@...\n.....\n",
    "p.yaml": "params: {wait_limit: 3}\n",
    "pathviz-rules.yaml": "thresholds: {}\n",
    "steer.py": "def steer(view):\n    return None\n",
}
WRITERS = [
    "run a.yaml --trace {}.jsonl",
    "run a.yaml --trace {}.jsonl.gz",
    "run a.yaml --record {}.mcap",
    "torture a.yaml --seeds 1 --jobs 1 --save {}.json",
    "torture a.yaml --seeds 1 --jobs 1 --junit {}.xml",
    "analyze a.yaml --junit {}.xml",
    "analyze a.yaml --html {}.html",
    "report a.yaml -o {}.html",
    "report a.yaml -o {}.md",
    "chokepoints a.yaml --csv {}.csv",
    "chokepoints a.yaml --line 2,0,2,2 --csv {}.csv",
    "chokepoints a.yaml --series {}.csv",
    "convert a.yaml {}.mcap",
    "convert a.yaml {}.trace.json",
    "convert a.yaml {}.trace.yaml",
    "extract a.yaml -o {}.yaml",
    "shrink a.yaml -o {}.yaml",
    "log a.yaml -o {}.txt",
    "render a.yaml --size 64x48 -o {}.png",
    "render a.yaml --size 64x48 --to 0.1 -o {}.gif",
    "render a.yaml --size 64x48 --to 0.1 -o {}.mp4",
    "netlab a.yaml --record {}.mcap",
    "schema trace -o {}.json",
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def refused(pathviz, command):
    """Runs a command that must change no file, and returns its message."""
    before = contents()
    status, text = pathviz(*command.split())
    assert (status, contents()) == (2, before), text
    return text


@pytest.mark.parametrize("command", WRITERS)
def test_a_command_replaces_its_own_output_and_another_file_only_by_force(pathviz, command):
    words = command.format("out").split()
    output = Path(words[-1])
    output.write_text("my notes\n")
    output.chmod(0o600)
    assert "--force" in refused(pathviz, " ".join(words))
    assert pathviz(*words, "--force")[0] in (0, 1)
    assert output.read_bytes() != b"my notes\n"
    assert pathviz(*words)[0] in (0, 1)
    assert os.name == "nt" or stat.S_IMODE(output.stat().st_mode) == 0o600


@pytest.mark.parametrize(
    "command",
    [
        "run a.yaml --params p.yaml --trace p.yaml",
        "run a.yaml --trace level.map",
        "run a.yaml --record pathviz-rules.yaml",
        "run a.yaml --plugin steer.py --trace steer.py",
        "run a.yaml --engine=./steer.py --trace steer.py",
        "torture b.yaml --save b.yaml",
        "torture . --junit level.map",
        "extract a.yaml -o level.map",
        "extract a.yaml -o a.yaml",
        "log a.yaml -o level.map",
        "shrink a.yaml -o level.map",
        "analyze a.yaml --rules pathviz-rules.yaml --html pathviz-rules.yaml",
        "chokepoints a.yaml --csv level.map",
        "netlab a.yaml --trace level.map",
        "a.yaml --record level.map",
        "a.yaml --params p.yaml --record p.yaml",
        "a.yaml --compare b.yaml --record b.yaml",
        "listen a.yaml --headless --record a.yaml",
    ],
)
def test_not_even_force_replaces_an_input(pathviz, command):
    Path("steer.py").chmod(0o755)
    assert "is reading this file" in refused(pathviz, f"{command} --force")


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_input_is_known_under_another_name(pathviz, link):
    link("level.map", "alias.jsonl")
    assert "is reading this file" in refused(pathviz, "run a.yaml --trace alias.jsonl --force")


def test_a_baseline_is_an_input(pathviz):
    pathviz("torture", "a.yaml", "--seeds", 1, "--jobs", 1, "--save", "base.json")
    assert "is reading" in refused(pathviz, "torture a.yaml --baseline base.json --save base.json")


def test_a_glob_after_junit_keeps_its_first_scenario(pathviz):
    assert "a.yaml: this file exists, and is not a JUnit file" in refused(pathviz, "torture --junit a.yaml b.yaml")


def test_the_grid_beside_a_search_is_replaced_only_if_that_search_wrote_it(pathviz):
    Path("arena.grid").write_text(FILES["level.map"].replace("@", "."))
    assert "arena.grid" in refused(pathviz, "convert a.yaml arena.trace.json")
    assert pathviz("convert", "a.yaml", "arena.trace.json", "--force")[0] == 0
    Path("level.map").write_text(FILES["level.map"].replace(".@...", ".@@.."))
    assert pathviz("convert", "a.yaml", "arena.trace.json")[0] == 0
    assert "@@" in Path("arena.grid").read_text()
    Path("arena.grid").write_text(FILES["level.map"] + "\n")
    assert "arena.grid" in refused(pathviz, "convert a.yaml arena.trace.json")


@pytest.mark.parametrize(("command", "name"), [("convert", "a.mcap"), ("extract", "a-extract.yaml")])
def test_a_default_name_replaces_nothing(pathviz, command, name):
    assert pathviz(command, "a.yaml")[0] == 0
    assert f"{name}: this file exists, and you did not name it" in refused(pathviz, f"{command} a.yaml")


def test_numbered_pictures_replace_only_those_that_pathviz_drew(pathviz):
    command = "render a.yaml --size 64x48 --to 0.1 -o tile.png"
    assert [pathviz(*command.split())[0] for _ in range(2)] == [0, 0]
    Image.new("L", (4, 4)).save("tile-0002.png")
    assert "tile-0002.png" in refused(pathviz, command)


def test_a_read_only_file_needs_force(pathviz):
    pathviz("log", "a.yaml", "-o", "log.txt")
    Path("log.txt").chmod(0o444)
    assert "read-only" in refused(pathviz, "log a.yaml -o log.txt")


def test_a_sweep_resumes_inside_the_folder_that_it_runs(pathviz):
    Path("a.yaml").write_text(SCENARIO.replace("reach: [3", "reach: [0"))
    Path("b.yaml").unlink()
    words = "sweep", ".", "--vary", "wait_limit=1,2", "--seeds", 1, "--jobs", 1
    assert [pathviz(*words)[0] for _ in range(2)] == [0, 0]
    Path("pathviz-sweep/report.html").write_text("<p>My own report")
    assert "report.html" in refused(pathviz, " ".join(map(str, words)))


def test_outputs_are_checked_before_the_work_starts(pathviz):
    Path("a.yaml").write_text(SCENARIO.replace("duration: 1", "duration: 86400"))
    Path("steer.py").write_text("def steer(view):\n    open('it-ran', 'w').close()\n")
    refused(pathviz, "torture a.yaml --plugin steer.py --jobs 1 --junit b.yaml")


def in_a_process(command, **streams):
    return subprocess.run([sys.executable, "-m", "pathviz", *command.split()], check=False, **streams)


def test_a_closed_pipe_changes_neither_the_status_nor_the_files():
    reader, writer = os.pipe()
    os.close(reader)
    done = in_a_process("torture a.yaml --seeds 1 --jobs 1 --junit out.xml", stdout=writer, stderr=writer)
    os.close(writer)
    suite = ElementTree.parse("out.xml").getroot()
    assert (done.returncode, suite.get("failures"), suite.get("errors")) == (1, "1", "0")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("command", ["info a.yaml --json", "schema scenario"])
def test_a_full_disk_on_standard_output_is_an_error_with_no_traceback(command):
    with Path("/dev/full").open("wb") as full:
        done = in_a_process(command, stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (2, b"standard output: no space left on device\n")
