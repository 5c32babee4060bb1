"""Loads a plug-in. Only a path that the user gave is ever read."""

import inspect
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType

import xxhash

from pathviz import limits
from pathviz.errors import InputError, error_at, printable
from pathviz.formats.inputs import open_input
from pathviz.resources import PACKAGE

SOURCE_BYTES = 4 * limits.MEGABYTE
ROLES = {"search": "query", "steer": "crowd"}  # each function, and its first argument
_TRACEBACK_LINES = 40


class PluginError(InputError):
    """A plug-in raised an exception, or returned what it may not."""


@dataclass(frozen=True)
class Hook:
    function: Callable[..., object]
    draws: bool  # a numba function cannot be handed a Draw, so asking for one is optional
    line: int | None


@dataclass(frozen=True)
class Plugin:
    """A version of a plug-in's file. It can be sent to another process, which then runs the same text."""

    path: Path
    source: bytes

    @cached_property
    def version(self) -> str:
        """A hash of the text, which is the same for any kind of line ending."""
        return xxhash.xxh3_64_hexdigest(self.source.replace(b"\r\n", b"\n"))

    def load(self) -> dict[str, Hook]:
        if self.version not in _loaded:
            _loaded[self.version] = self, _hooks_of(self.path, _execute(self))
        return _loaded[self.version][1]


_loaded: dict[str, tuple[Plugin, dict[str, Hook]]] = {}  # every version, since a rewind needs the one of its time


def read_plugin(path: Path) -> Plugin:
    """Reads and loads a plug-in, so that anything wrong with it is refused here."""
    with open_input(path) as file:
        source = file.read(SOURCE_BYTES + 1)
    if len(source) > SOURCE_BYTES:
        raise error_at(path, None, f"the plug-in is over the limit of {SOURCE_BYTES // limits.MEGABYTE} MB")
    plugin = Plugin(path.absolute(), source)
    plugin.load()
    return plugin


def loaded_version(version: str) -> Plugin | None:
    return _loaded[version][0] if version in _loaded else None


def _execute(plugin: Plugin) -> ModuleType:
    """Runs the plug-in's text as a module. Importing it would miss a second save within one second."""
    module = ModuleType(f"pathviz_plugin_{plugin.version}")
    module.__file__, sys.modules[module.__name__] = str(plugin.path), module
    if (folder := str(plugin.path.parent)) not in sys.path:
        sys.path.append(folder)
    try:
        exec(compile(plugin.source, plugin.path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise PluginError(describe_plugin_error(error, plugin.path, "loading it")) from None
    return module


def _hooks_of(path: Path, module: ModuleType) -> dict[str, Hook]:
    hooks = {role: _hook(path, role, vars(module)[role]) for role in ROLES if role in vars(module)}
    if not hooks:
        raise error_at(path, None, "a plug-in defines search(query), steer(crowd) or both, and this has neither")
    return hooks


def _hook(path: Path, role: str, function: Callable[..., object]) -> Hook:
    plain = getattr(function, "py_func", function)  # under numba's wrapper
    code = getattr(plain, "__code__", None)
    line = code.co_firstlineno if code and code.co_filename == str(path) else None
    if _takes(plain, 2) and plain is function:
        return Hook(function, True, line)
    if _takes(plain, 1):
        return Hook(function, False, line)
    cause = f"{role} should be a function of ({ROLES[role]}) or ({ROLES[role]}, draw)"
    if plain is not function:
        cause = f"a numba {role} takes only ({ROLES[role]}). To draw, call it from a plain function that does"
    raise error_at(path, line, cause)


def _takes(function: Callable[..., object], arguments: int) -> bool:
    """True if the function needs exactly this many arguments."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return False
    needed = [one for one in parameters if one.default is one.empty or one.name == "draw"]
    return len(needed) == arguments and all(one.kind <= one.POSITIONAL_OR_KEYWORD for one in needed)


def describe_plugin_error(error: BaseException, path: Path, doing: str) -> str:
    """Returns a line with the place and cause of a plug-in's error, then a traceback without pathviz's own calls."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [call for call in report.stack if not Path(call.filename).is_relative_to(PACKAGE)]
    own = [call.lineno for call in report.stack if call.filename == str(path)]
    line = error.lineno if isinstance(error, SyntaxError) and error.filename == str(path) else [None, *own][-1]
    cause = f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0][:300]}".removesuffix(": ")
    lines = "".join(report.format()).rstrip().split("\n")
    if len(lines) > _TRACEBACK_LINES:
        lines[_TRACEBACK_LINES // 2 : -_TRACEBACK_LINES // 2] = ["  ..."]
    headline = str(error_at(path, line, f"{doing} raised {printable(cause)}"))
    return "\n".join([headline, *(printable(text[:500]) for text in lines)])
