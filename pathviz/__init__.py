"""pathviz: a debugger for RTS pathfinding and unit movement.

The names in `__all__` are the public API, and docs/python.md describes them. All else may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pathviz.api import Draw, Frame, InputError, Result, check, picture, show

__all__ = ["Draw", "Frame", "InputError", "Result", "check", "picture", "show"]


def __getattr__(name: str) -> Any:
    """Imports a public name on first use, so that the command line starts quickly."""
    if name in __all__:
        return getattr(import_module("pathviz.api"), name)
    raise AttributeError(f"module 'pathviz' has no attribute {name!r}")
