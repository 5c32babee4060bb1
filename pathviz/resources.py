"""Finds the files that come with pathviz: inside the package in a wheel, beside it in a checkout."""

from collections.abc import Callable
from difflib import get_close_matches
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

from pathviz.errors import InputError, printable

PACKAGE = Path(__file__).resolve().parent


def shipped(folder: Literal["loggers", "maps", "schemas", "shaders", "torture_tests"]) -> Path:
    installed = PACKAGE / folder
    return installed if installed.is_dir() else PACKAGE.parent / folder


def demo() -> Path:
    return shipped("torture_tests") / "market-day.yaml"


def find(name: str | Path) -> Path:
    """Returns the file at this path or, if there is none, the shipped scenario or map of that name."""
    path = Path(name)
    if path.exists() or path.name != str(name):
        return path
    folders = shipped("torture_tests"), shipped("maps")
    candidates = (folder / f"{path.stem}.yaml" for folder in folders)
    if path.suffix:
        return path
    found = next((one for one in candidates if one.is_file()), None)
    names = (one.stem for folder in folders for one in folder.glob("*.yaml"))
    if found is None and (close := get_close_matches(path.name[:80], [*names], n=1, cutoff=0.8)):
        raise InputError(f'{printable(path.name)}: no such file or directory. Did you mean "{close[0]}"?')
    return found or path


def modules_of(package: str) -> Callable[[str], Any]:
    """Returns a `__getattr__` for a package. Its modules then load when named, so a list needs no imports."""

    def module(name: str) -> Any:
        if name.startswith("_") or find_spec(f"{package}.{name}") is None:
            raise AttributeError(f"{package} has no module {name!r}")
        return import_module(f"{package}.{name}")

    return module


def font(name: str) -> Path:
    """Returns the path of a font in imgui-bundle's wheel, found without importing it: that would need X."""
    spec = find_spec("imgui_bundle")
    assert spec is not None
    return Path(str(spec.origin)).parent / "assets" / "fonts" / name
