"""Builds the programs in program/, which are small games on the real Recast and DetourCrowd, and plays their scenes."""

import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest
from detour.conventions import rewritten

from pathviz import resources

HEADERS = Path("/usr/include/recastnavigation")
PROGRAMS = Path(__file__).with_name("program")


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    """Compiles a source of program/ with the kit and these further flags, and gives the program."""
    if not (HEADERS.is_dir() and shutil.which("g++")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("librecast-dev or g++ is not installed")
    loggers = resources.shipped("loggers")
    usual = ["-std=c++17", "-Wall", "-Wextra", "-Werror", "-isystem", HEADERS, "-I", loggers, "-I", loggers / "detour"]
    libraries = ["-pthread", "-lRecast", "-lDetour", "-lDetourCrowd", "-lDetourTileCache"]

    @cache
    def build(source, *flags):
        program = tmp_path_factory.mktemp("detour") / Path(source).stem
        subprocess.run(["g++", *usual, PROGRAMS / source, *flags, "-o", program, *libraries], check=True)
        return program

    return build


@pytest.fixture(scope="session")
def detour(build, tmp_path_factory):
    """Gives the kit's trace of a scene. It takes --keep-targets, or else the options of conventions.py."""

    @cache
    def detour(scene, *options):
        trace = tmp_path_factory.mktemp(scene) / f"{scene}.jsonl"
        if options and options != ("--keep-targets",):
            trace.write_text(rewritten(detour(scene).read_text(), options))
        else:
            subprocess.run([build("scenes.cpp"), scene, trace, *options], check=True, capture_output=True)
        return trace

    return detour
