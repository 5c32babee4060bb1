"""How kernels are compiled and cached.

Kernels are built without numba's runtime. So they cannot allocate, and they count no references. With
NUMBA_DISABLE_JIT=1 they run as Python.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, Generic, TypeVar, cast

import numba
from numba._dispatcher import compute_fingerprint
from numba.core.targetconfig import ConfigStack
from numba.core.typing import templates
from numba.extending import is_jitted

from pathviz import kernel_cache

Function = TypeVar("Function", bound=Callable[..., Any])
Argument = TypeVar("Argument")

_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_INNER_OPTIONS = _OPTIONS | {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "fastmath": False}

functions: list[Any] = []  # all that have been declared, for showing how far compiling has got
_entries: dict[bytes, tuple[Any, dict[Any, Any]]] = {}  # an argument's type, and the code of each kernel for it


def kernel(function: Function) -> Function:
    """An entry point: compiled on its first call from Python, cached, and run without the GIL."""
    users_locators, numba.config.CACHE_LOCATOR_CLASSES = numba.config.CACHE_LOCATOR_CLASSES, kernel_cache.LOCATOR
    try:
        functions.append(numba.njit(function, cache=True, nogil=True, no_cfunc_wrapper=True, **_OPTIONS))
    finally:
        numba.config.CACHE_LOCATOR_CLASSES = users_locators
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


class KernelCaller(Generic[Argument]):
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
