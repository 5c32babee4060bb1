"""Builds the Unity package on Mono against stand-ins for Unity, and plays small games with it. Unity is never run.

Set UNITY_COMPILER to Roslyn's `csc` to build with the compiler that Unity uses.
"""

import json
import os
import shutil
import subprocess
import sys
from functools import cache, cached_property
from pathlib import Path

import pytest

from pathviz import resources
from pathviz.formats.trace.reader import read_trace

HERE, PACKAGE = Path(__file__).parent, resources.shipped("loggers") / "unity-package"
PATIENCE = 60  # seconds after which a test gives up
NEWEST = "UNITY_EDITOR UNITY_2023_2_OR_NEWER UNITY_6000_4_OR_NEWER PATHVIZ_NAVIGATION PATHVIZ_NAVIGATION_2"


def run(*command, cwd):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False, timeout=PATIENCE)
    assert (result.returncode, result.stderr) == (0, ""), result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    """Gives the folder of the assemblies for some defines. A warning is an error."""
    if sys.platform != "linux" and not shutil.which("mcs"):
        pytest.skip("Mono is not installed")

    @cache
    def build(defines, has_games=True):
        folder, unity = tmp_path_factory.mktemp("unity"), "-r:UnityEngine.dll"
        flags = [os.environ.get("UNITY_COMPILER", "mcs"), "-warnaserror", *(f"-d:{name}" for name in defines.split())]

        def compile_to(name, sources, *more):
            kind = "exe" if name.endswith(".exe") else "library"
            run(*flags, f"-t:{kind}", f"-out:{name}", *more, *sorted(sources.glob("*.cs")), cwd=folder)

        compile_to("UnityEngine.dll", HERE / "standins", "-nowarn:649")  # only the games set some of its fields
        compile_to("Pathviz.Unity.dll", PACKAGE / "Runtime", unity, "-checked+")
        if "UNITY_EDITOR" in defines:
            compile_to("Pathviz.Unity.Editor.dll", PACKAGE / "Editor", unity, "-r:Pathviz.Unity.dll")
        if has_games:
            compile_to("games.exe", HERE, unity)
        return folder

    return build


@pytest.fixture(scope="session")
def player(build):
    """The command that plays a game. Its port is 0 unless it is given one."""
    return ["mono", build(NEWEST) / "games.exe"]


class Play:
    """What a game reported, and the trace that the package wrote of it."""

    def __init__(self, folder, report):
        self.folder, self.report, self.trace = folder / "pathviz", report, folder / "pathviz" / "last.jsonl"

    @cached_property
    def lines(self):
        return [json.loads(line) for line in self.trace.read_text().splitlines()]

    @cached_property
    def timeline(self):
        return read_trace(self.trace).timeline

    def events(self, *kinds, of=None):
        """The events of some kinds, each with its time to 0.1 s. `of` is the name of an agent."""
        names, time, found = {}, 0, []
        for line in self.lines[1:]:
            time = line.get("t", time)
            if line["e"] == "spawn":
                names[line["id"]] = line["name"]
            if line["e"] in kinds and of in (None, names.get(line.get("id"))):
                found.append(line | {"t": round(time, 1)})
        return found

    def row(self, name, time):
        """An agent's columns, as they were last written by a time."""
        unit = self.events("spawn", of=name)[0]["id"]
        rows = [row for frame in self.events("frame") if frame["t"] <= time for row in frame["units"] if row[0] == unit]
        return dict(zip(self.lines[0]["columns"], rows[-1], strict=True))


@pytest.fixture(scope="session")
def play(build, tmp_path_factory):
    @cache
    def play(game, *words, defines=NEWEST, folder=None):
        folder = folder or tmp_path_factory.mktemp(game)
        return Play(folder, json.loads(run("mono", build(defines) / "games.exe", game, *words, cwd=folder)))

    return play
