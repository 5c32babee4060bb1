"""Runs pathviz from a checkout, with nothing installed but Python.

    python dev.py [ARGUMENTS]     the same as `pathviz [ARGUMENTS]`
    python dev.py test [...]      the tests, on all cores; --slow adds the long runs; the rest goes to pytest
    python dev.py check           ruff and mypy
    python dev.py bench NAME ...  one of benchmarks/, or `all`
    python dev.py docs            rewrites the reference tables in docs/ from their declarations

It makes a virtual environment in .venv from requirements.lock.
"""

import ctypes
import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
LOCK = ROOT / "requirements.lock"

INSTALLERS = ("apt-get install -y --no-install-recommends", "dnf install -y", "pacman -S --needed --noconfirm")
RECAST = "/usr/include/recastnavigation/DetourCrowd.h"
JSON_FOR_CPP = "/usr/include/nlohmann/json.hpp"
PACKAGES = {  # what is looked for, and its packages for each installer
    "libGL.so.1": ("libgl1 libgl1-mesa-dri", "mesa-libGL mesa-dri-drivers", "libglvnd mesa"),
    "libEGL.so.1": ("libegl1 libgl1-mesa-dri", "mesa-libEGL mesa-dri-drivers", "libglvnd mesa"),
    "libX11.so.6": ("libx11-6", "libX11", "libx11"),
    "libXext.so.6": ("libxext6", "libXext", "libxext"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig", "fontconfig"),
    "ensurepip": (f"python3.{sys.version_info.minor}-venv", "python3-pip", "python-pip"),
    "Xvfb": ("xvfb xauth", "xorg-x11-server-Xvfb", "xorg-server-xvfb"),
    "xdotool": ("xdotool", "xdotool", "xdotool"),
    "g++": ("g++", "gcc-c++", "gcc"),
    RECAST: ("librecast-dev", "", ""),  # elsewhere, its tests are skipped unless it is installed by hand
    JSON_FOR_CPP: ("nlohmann-json3-dev", "", ""),
    "mcs": ("mono-mcs", "mono-core", "mono"),
    "chromium": ("chromium", "chromium", "chromium"),
}
FOR_TESTS_ONLY = ("Xvfb", "xdotool", "g++", "mcs", "chromium", RECAST, JSON_FOR_CPP)
BROWSERS = ("chromium", "chromium-browser", "google-chrome")  # any of these can run the tests of reports
# Not worth compiling ahead: packages' own tests and demos, build tools, and the source of mypy, which comes compiled.
NEVER_IMPORTED = r"site-packages.(mypyc?|setuptools|.+[/\\](tests|demos_\w+))[/\\]"
WITH_PEERS = ("all", "presets", "search", "ticks")  # benchmarks


def is_present(name: str) -> bool:
    if name == "ensurepip":
        return importlib.util.find_spec(name) is not None
    if name in (RECAST, JSON_FOR_CPP):
        return Path(name).exists() or not shutil.which("apt-get")
    if name == "chromium":
        return any(map(shutil.which, BROWSERS))
    if name in FOR_TESTS_ONLY:
        return shutil.which(name) is not None
    try:
        ctypes.CDLL(name)
    except OSError:
        return False
    return True


def install_system_packages(testing: bool) -> None:
    if sys.platform == "linux":
        import fcntl

        with LOCK.open() as turn:  # two runs at once would fight over the package manager
            fcntl.flock(turn, fcntl.LOCK_EX)
            install_what_is_missing(testing)


def install_what_is_missing(testing: bool) -> None:
    missing = [name for name in PACKAGES if (testing or name not in FOR_TESTS_ONLY) and not is_present(name)]
    if not missing:
        return
    column = next((i for i, installer in enumerate(INSTALLERS) if shutil.which(installer.split()[0])), None)
    if column is None:
        sys.exit(f"Please install the system packages that provide: {', '.join(missing)}")
    packages = dict.fromkeys(package for name in missing for package in PACKAGES[name][column].split())
    commands = [f"{INSTALLERS[column]} {' '.join(packages)}"]
    if column == 0:
        commands.insert(0, "apt-get update")
    if os.geteuid() != 0:
        line = " && ".join(f"sudo {command}" for command in commands)
        sys.exit(f"Some system packages are missing. Run this, then try again:\n\n    {line}\n")
    for command in commands:
        set_up(*command.split())


def make_environment() -> None:
    stamp = ENVIRONMENT / "installed"
    wanted = hashlib.sha256(LOCK.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)).hexdigest()
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Setting up {ENVIRONMENT}. This happens once.", file=sys.stderr)
    venv.create(ENVIRONMENT, with_pip=True, clear=True, symlinks=os.name != "nt")
    set_up(PYTHON, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile", "--requirement", LOCK)
    set_up(PYTHON, "-m", "pip", "install", "--quiet", "--no-deps", "--editable", ROOT)
    python("-m", "compileall", "-qq", "-j0", "-x", NEVER_IMPORTED, ROOT / "pathviz", ENVIRONMENT)  # pip uses one core
    stamp.write_text(wanted)


def set_up(*command: str | Path) -> None:
    """Runs an installer. Its output goes to standard error, so that `--json` stays clean."""
    quiet = os.environ | {"DEBIAN_FRONTEND": "noninteractive", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    if subprocess.call(command, stdout=sys.stderr, env=quiet):
        sys.exit(f"Setting up failed at: {' '.join(map(str, command))}")


def python(*arguments: str | Path, folder: Path | None = None) -> int:
    return subprocess.call([PYTHON, *arguments], cwd=folder)


def benchmark(arguments: list[str]) -> int:
    import tomllib  # not at the top, so that an old Python gets as far as being told so

    scripts = {path.stem: path for path in (ROOT / "benchmarks").glob("*.py") if b"__main__" in path.read_bytes()}
    if not arguments or arguments[0] not in scripts:
        sys.exit(f"Name one of: {', '.join(sorted(scripts))}")
    if arguments[0] in WITH_PEERS:
        peers = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["dependency-groups"]["peers"]
        set_up(PYTHON, "-m", "pip", "install", "--quiet", "--no-deps", *peers)
    return python(scripts[arguments[0]], *arguments[1:])


def main(arguments: list[str]) -> int:
    command, rest = arguments[:1], arguments[1:]
    with ThreadPoolExecutor() as beside:
        packages = beside.submit(install_system_packages, testing=command in (["test"], ["bench"]))
        if not is_present("ensurepip") or (sys.platform == "linux" and os.geteuid() != 0):
            packages.result()  # the environment needs it, or the user may have to act first
        make_environment()
        packages.result()
    if command == ["test"]:
        return python("-m", "pytest", "-n", "auto", "--dist", "worksteal", *rest, folder=ROOT)
    if command == ["check"]:
        return max(python("-m", *tool.split(), folder=ROOT) for tool in ("ruff check", "ruff format --check", "mypy"))
    if command == ["docs"]:
        return python(ROOT / "docs" / "tables.py")
    if command == ["bench"]:
        return benchmark(rest)
    return python("-m", "pathviz", *arguments)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036 (whatever Python the user has runs this file)
        sys.exit("pathviz needs Python 3.11 or newer.")
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
