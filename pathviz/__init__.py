"""pathviz: a debugger for RTS pathfinding and unit movement.

The names in `__all__`, and `open`, are the public API, and docs/python.md describes them. All else may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pathviz.api import Draw, Frame, InputError, Result, RunTables, check, picture, show
    from pathviz.api import open as open

__all__ = ["Draw", "Frame", "InputError", "Result", "RunTables", "check", "picture", "show"]
_PUBLIC = (*__all__, "open")  # with `open` in `__all__`, `from pathviz import *` would hide Python's own


def __getattr__(name: str) -> Any:
    """Imports a public name on first use, so that the command line starts quickly."""
    if name in _PUBLIC:
        return getattr(import_module("pathviz.api"), name)
    raise AttributeError(f"module 'pathviz' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *_PUBLIC})
