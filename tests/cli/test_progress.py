"""Progress shows on a terminal, and never in a file or a pipe. The streams are real pipes and pseudo-terminals."""

import itertools
import os
import re
import struct
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stderr, redirect_stdout, suppress

import pytest
from recorded import STORED

from pathviz.cli.main import main
from pathviz.cli.progress import show_progress
from pathviz.cli.streams import guarded_streams

fcntl, termios = pytest.importorskip("fcntl"), pytest.importorskip("termios")

SCENARIO = "map: |\n  ......\n  ......\ngroups: {a: {type: swordsman, count: 1, area: [0, 0, 2, 2]}}\nduration: 1\n"
QUICK = (
    "run a.yaml",
    "torture a.yaml --seeds 2 --jobs 1",
    f"analyze {STORED / 'trace-1.jsonl'}",
    f"score {STORED / 'trace-1.jsonl'}",
)
SLOW = (
    "sweep a.yaml --vary watchdog=1,2 --seeds 1 --jobs 1 --fresh",
    "render a.yaml -o a.gif --size 32x32",
    "chokepoints a.yaml",
    "verify a.mcap",
    "netlab a.yaml",
)
COMMANDS = [*QUICK, *(pytest.param(one, marks=pytest.mark.slow) for one in SLOW)]


def terminal(columns=80):
    ours, theirs = os.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    return ours, theirs


def read_all(descriptor):
    data = b""
    with suppress(OSError):  # a pseudo-terminal ends with an error
        while more := os.read(descriptor, 65536):
            data += more
    os.close(descriptor)
    return data.decode()


def written_to(ends, work):
    """All that a function writes, with standard output and standard error both going to one stream."""
    with ThreadPoolExecutor(1) as pool:
        text = pool.submit(read_all, ends[0])
        with open(ends[1], "w", 1, "utf-8") as stream, redirect_stdout(stream), redirect_stderr(stream):  # noqa: PTH123
            work()
        return text.result()


def on_screen(text):
    """The lines that a terminal shows in the end."""
    lines = []
    for line in text.split("\n"):
        shown = ""
        for part in line.split("\r"):
            shown = part + shown[len(part) :]
        lines.append(shown.rstrip())
    return lines


def without_figures(lines):
    return [re.sub(r"[\d.,]+", "", line).split() for line in lines]  # some are timings


@pytest.fixture(autouse=True)
def _slow_commands(monkeypatch, tmp_path, write):
    """Makes each step of a command seem to take a minute."""
    monkeypatch.setattr("pathviz.cli.progress.monotonic", itertools.count(0, 60).__next__)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.chdir(tmp_path)
    write("a.yaml", SCENARIO)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_terminal_shows_progress_and_ends_with_just_what_a_pipe_gets(command, kernels):
    if "a.mcap" in command:
        main(["run", "a.yaml", "--record", "a.mcap"])
    piped, shown = (written_to(ends, lambda: main(command.split())) for ends in (os.pipe(), terminal()))
    assert re.search(r"\r\[[# ]+\] \S", shown)
    assert not re.search(r"[\r\x1b]", piped)
    assert without_figures(on_screen(shown)) == without_figures(line.rstrip() for line in piped.split("\n"))


def test_a_line_is_cut_to_the_terminal_and_cleared_before_other_text():
    def work():
        with guarded_streams():
            show_progress("a long name " * 9)
            show_progress("地图\x1b[2J\n" * 9)
            print("done")

    text = written_to(terminal(columns=21), work)
    assert text.split("\r")[1::2][:2] == ["a long name a long n", "地图\\x1b[2J\\n地图\\x1"]
    assert on_screen(text) == ["done", ""]


def test_a_dumb_terminal_gets_no_progress(monkeypatch):
    monkeypatch.setenv("TERM", "dumb")
    assert written_to(terminal(), lambda: show_progress("half way")) == ""


@pytest.mark.slow
@pytest.mark.parametrize("is_error_piped", [False, True])
def test_a_process_writes_nothing_but_its_result_to_a_pipe(kernels, is_error_piped):
    program = "import pathviz.cli.progress as p; p._REFRESH_SECONDS = -1; from pathviz.cli.main import main; main()"
    ours, theirs = terminal()
    errors = subprocess.STDOUT if is_error_piped else theirs
    with subprocess.Popen(
        [sys.executable, "-c", program, "run", "a.yaml"], stdout=subprocess.PIPE, stderr=errors
    ) as process:
        os.close(theirs)
        shown, piped = read_all(ours), process.stdout.read().decode()
    assert ("] 1 of 1 s" in shown) != is_error_piped
    assert re.fullmatch(r"a [^\r\x1b\n]* hash \w+\n", piped)
