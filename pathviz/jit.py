"""How kernels are compiled and cached.

Kernels are built without numba's runtime. So they cannot allocate, and they count no references. With
NUMBA_DISABLE_JIT=1 they run as Python.
"""

import atexit
import hashlib
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

import numba
import platformdirs
from numba._dispatcher import compute_fingerprint
from numba.core.targetconfig import ConfigStack
from numba.core.typing import templates
from numba.extending import is_jitted

from pathviz.resources import PACKAGE

Function = TypeVar("Function", bound=Callable[..., Any])
Argument = TypeVar("Argument")

CACHE_VARIABLE = "PATHVIZ_CACHE"
_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_INNER_OPTIONS = _OPTIONS | {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "fastmath": False}
_KERNEL_SOURCES = (
    *("jit.py", "limits.py", "records.py", "world/*.py", "search/*.py", "sim/**/*.py"),
    *("timeline/frames.py", "timeline/nodes.py", "timeline/algorithms.py", "analysis/scanning.py"),
    *("analysis/search_checks.py", "analysis/step_costs.py"),
)

functions: list[Any] = []  # all that have been declared, for showing how far compiling has got
_entries: dict[bytes, tuple[Any, dict[Any, Any]]] = {}  # an argument's type, and the code of each kernel for it


def kernel(function: Function) -> Function:
    """An entry point: compiled on its first call from Python, cached, and run without the GIL."""
    users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(cache_folder())
    try:
        functions.append(numba.njit(function, cache=True, nogil=True, no_cfunc_wrapper=True, **_OPTIONS))
    finally:
        numba.config.CACHE_DIR = users_folder
    return cast(Function, functions[-1])


def inner(function: Function) -> Function:
    """Compiled into the kernels that call it, and plain Python to everyone else."""
    return _declare(function, is_inlined=False)


def inlined(function: Function) -> Function:
    """As `inner`, for the innermost loops, where even a call's few nanoseconds count. What it calls is inlined too."""
    return _declare(function, is_inlined=True)


def _declare(function: Function, is_inlined: bool) -> Function:
    """As numba's `register_jitable`, which would compile it afresh for each set of options that its callers have."""

    @cache
    def compiler(forceinline: bool) -> Any:
        return numba.njit(function, forceinline=forceinline, **_INNER_OPTIONS)

    def implementation(template: Any, arguments: Any, keywords: Any) -> tuple[Any, Any]:
        caller = ConfigStack.top_or_none()
        return compiler(is_inlined or (caller is not None and caller.forceinline)), arguments

    template = templates.make_overload_template(function, lambda *_, **__: function, {}, strict=False, inline="never")
    template._get_impl = implementation
    templates.infer_global(function, numba.types.Function(templates.infer(template)))
    functions.append(function)
    return function


class Caller(Generic[Argument]):
    """Calls many kernels with one argument, which must keep its type meanwhile.

    numba works out an argument's type on every call, and for a tuple of many arrays that takes longer than most kernels
    do. This works it out once.
    """

    def __init__(self, argument: Argument) -> None:
        self.argument = argument
        if (fingerprint := compute_fingerprint(argument)) not in _entries:
            _entries[fingerprint] = numba.typeof(argument), {}
        self._type, self._entries = _entries[fingerprint]

    def call(self, function: Callable[[Argument], None]) -> None:
        """It may be plain Python too."""
        if (entry := self._entries.get(function)) is None:
            entry = cast(Any, function).compile((self._type,)) if is_jitted(function) else function
            self._entries[function] = entry
        entry(self.argument)


def is_interpreted() -> bool:
    return bool(numba.config.DISABLE_JIT)


@cache
def cache_folder() -> Path:
    """A folder named after all kernel sources, because numba misses a change to a callee in another file."""
    digest = hashlib.sha256(repr((sys.version, numba.__version__, numba.config.BOUNDSCHECK)).encode())
    for source in sorted(path for pattern in _KERNEL_SOURCES for path in PACKAGE.glob(pattern)):
        digest.update(os.fsencode(f"{source} {source.stat().st_mtime_ns}") + source.read_bytes())
    name = f"kernels-{digest.hexdigest()[:16]}"
    try:
        folder = Path(os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_dir("pathviz"), name)
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        root = tempfile.mkdtemp(prefix="pathviz-")
        atexit.register(shutil.rmtree, root, ignore_errors=True)
        folder = Path(root, name)
        folder.mkdir()
    return folder
