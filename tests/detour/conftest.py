"""Builds program/, a small game on the real Recast and DetourCrowd, and plays its scenes."""

import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

from pathviz import resources

HEADERS = Path("/usr/include/recastnavigation")


@pytest.fixture(scope="session")
def detour(tmp_path_factory):
    """Gives the trace of a scene, which is played with the options that follow its name."""
    if not (HEADERS.is_dir() and shutil.which("g++")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("librecast-dev or g++ is not installed")
    folder, source = tmp_path_factory.mktemp("detour"), Path(__file__).parent / "program" / "scenes.cpp"
    flags = ["-std=c++17", "-Wall", "-Wextra", "-Werror", "-isystem", HEADERS, "-I", resources.shipped("loggers")]
    libraries = ["-pthread", "-lRecast", "-lDetour", "-lDetourCrowd"]
    subprocess.run(["g++", *flags, source, "-o", folder / "scenes", *libraries], check=True)

    @cache
    def detour(scene, *options):
        trace = tmp_path_factory.mktemp(scene) / f"{scene}.jsonl"
        subprocess.run([folder / "scenes", scene, trace, *options], check=True)
        return trace

    return detour
