"""The same tests drive every logger, through a puppet in its language that makes the calls which it is sent.

A call is a line of words. A float is sent as the integer of its bits, and a text as $ and a letter from a to p for each
half of each byte, so that no parser stands between a test and the logger. Puppets run under a locale with a decimal
comma. CFLAGS is added to the C puppet's flags, for a sanitizer.
"""

import json
import os
import shutil
import socket
import struct
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest

from pathviz import resources

LOGGERS, PUPPETS = resources.shipped("loggers"), Path(__file__).parent / "puppets"
CSHARP_LOGGER = LOGGERS / "unity-package" / "Runtime" / "Pathviz.cs"
PATIENCE = 60  # seconds after which a test gives up
TO_LETTERS = str.maketrans("0123456789abcdef", "abcdefghijklmnop")


@pytest.fixture(scope="session")
def tool():
    """Runs a compiler, which may not so much as warn. On Linux, dev.py has installed them."""

    def tool(*command):
        if sys.platform != "linux" and not shutil.which(command[0]):
            pytest.skip(f"{command[0]} is not installed")
        result = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, timeout=PATIENCE)
        assert (result.returncode, result.stderr) == (0, ""), result.stdout + result.stderr
        return result.stdout

    return tool


@pytest.fixture(scope="session")
def comma_locale(tmp_path_factory):
    """Built from nothing, since a machine may have no locales."""
    if not shutil.which("localedef"):
        return {}
    folder = tmp_path_factory.mktemp("locale")
    letters = "".join(f"<U{code:04X}> \\x{code:02x}\n" for code in range(128))
    (folder / "ascii").write_text(f"<code_set_name> ANSI_X3.4-1968\nCHARMAP\n{letters}END CHARMAP\n")
    (folder / "source").write_text('LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n')
    command = ["localedef", "-c", "-f", "./ascii", "-i", "./source", "./comma"]
    subprocess.run(command, cwd=folder, capture_output=True, check=False)  # it warns of the other categories
    return {"LOCPATH": str(folder), "LC_NUMERIC": "comma", "LC_ALL": ""}


@pytest.fixture(scope="session", params=["c", "csharp", "python"])
def puppet_command(request, tool, tmp_path_factory):
    program = tmp_path_factory.mktemp("puppet") / "puppet.exe"
    if request.param == "c":
        flags = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-ffast-math", *os.environ.get("CFLAGS", "").split()]
        tool("gcc", *flags, "-pthread", "-I", LOGGERS, PUPPETS / "puppet.c", "-o", program)
        return [program]
    if request.param == "csharp":
        tool("mcs", "-checked+", PUPPETS / "Puppet.cs", CSHARP_LOGGER, f"-out:{program}")
        return ["mono", program]
    return [sys.executable, "-B", "-S", PUPPETS / "puppet.py"]


class Puppet:
    def __init__(self, process, folder):
        self.process, self.folder = process, folder

    def __call__(self, call, *arguments):
        return self.many([(call, *arguments)])

    def many(self, calls):
        """Gives the words of the last answer."""
        for call, *arguments in calls:
            self.process.stdin.write(" ".join([call, *map(self.word, arguments)]) + "\n")
        self.process.stdin.flush()
        answers = [self.process.stdout.readline() for _ in calls]
        assert answers[-1].endswith("\n"), f"it ended with {self.process.wait()}"
        return answers[-1].split()

    def lines(self, name="run.jsonl"):
        return [strictly(line) for line in (self.folder / name).read_bytes().splitlines()]

    def until(self, condition):
        """Polls meanwhile, and gives the words of all that was commanded."""
        heard, deadline = [], time.monotonic() + PATIENCE
        while not condition(heard):
            assert time.monotonic() < deadline
            heard += self("poll")
            time.sleep(0.005)
        return heard

    @staticmethod
    def word(value):
        if isinstance(value, str | bytes):
            return "$" + (value.encode() if isinstance(value, str) else value).hex().translate(TO_LETTERS)
        return str(struct.unpack("q", struct.pack("d", value))[0] if isinstance(value, float) else value)


def strictly(line):
    return json.loads(line.decode("ascii"), parse_constant=lambda word: pytest.fail(f"{word} is not JSON"))


@pytest.fixture
def start(puppet_command, comma_locale, tmp_path):
    processes = []
    watchdog = threading.Timer(PATIENCE, lambda: [process.kill() for process in processes])

    def start(*, tick_rate=10.0, file="run.jsonl", port=0, ring_seconds=0.0, ring_bytes=2**26, has_floors=False):
        environment = os.environ | comma_locale | {"PYTHONPATH": str(LOGGERS)}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        processes.append(subprocess.Popen(puppet_command, cwd=tmp_path, env=environment, **pipes))
        puppet = Puppet(processes[-1], tmp_path)
        puppet("open", tick_rate, file, port, ring_seconds, ring_bytes, int(has_floors))
        assert puppet("locale") == ["1,5"] or not comma_locale
        return puppet

    watchdog.start()
    yield start
    for process in processes:
        process.communicate()
    watchdog.cancel()
    assert not any(process.returncode for process in processes)


class Viewer:
    """Has its port from the start, but refuses the game until it is opened."""

    def __init__(self):
        self.server, self.connection, self.received = socket.socket(), None, bytearray()
        self.server.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**16)
        self.server.bind(("127.0.0.1", 0))
        self.server.setblocking(False)
        self.port = self.server.getsockname()[1]

    def open(self):
        self.server.listen()

    def has(self, text):
        with suppress(BlockingIOError):
            self.connection = self.connection or self.server.accept()[0]
            self.connection.setblocking(False)
            while data := self.connection.recv(2**20):
                self.received += data
        return text in self.received and self.received.endswith(b"\n")

    def lines(self):
        return [strictly(line) for line in self.received.splitlines()]

    def say(self, *commands):
        self.connection.settimeout(PATIENCE)
        for command in commands:
            if isinstance(command, dict):
                command = json.dumps(command, separators=(",", ":"), ensure_ascii=False).encode() + b"\n"
            self.connection.sendall(command)

    def hang_up(self):
        if self.connection:
            self.connection.close()
        self.connection, self.received = None, bytearray()


@pytest.fixture
def viewer():
    viewer = Viewer()
    yield viewer
    viewer.hang_up()
    viewer.server.close()
