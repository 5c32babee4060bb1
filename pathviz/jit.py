"""The decorators that compile kernels with numba.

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
    """Declares an entry point, which is compiled on its first call from Python, cached, and run without the GIL."""
    users_locators, numba.config.CACHE_LOCATOR_CLASSES = numba.config.CACHE_LOCATOR_CLASSES, kernel_cache.LOCATOR
    try:
        functions.append(numba.njit(function, cache=True, nogil=True, no_cfunc_wrapper=True, **_OPTIONS))
    finally:
        numba.config.CACHE_LOCATOR_CLASSES = users_locators
    return cast(Function, functions[-1])


def inner(function: Function) -> Function:
    """Declares a function that is compiled into the kernels that call it. Called from Python, it stays plain Python."""
    return _declare(function, is_inlined=False)


def inlined(function: Function) -> Function:
    """Declares an `inner` function that is always inlined, with all that it calls. It is for the innermost loops."""
    return _declare(function, is_inlined=True)


def _declare(function: Function, is_inlined: bool) -> Function:
    """Registers a function with numba. numba's `register_jitable` would compile it again for each caller's options."""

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
        """Calls a kernel, or a plain Python function, with the argument."""
        if (entry := self._entries.get(function)) is None:
            entry = cast(Any, function).compile((self._type,)) if is_jitted(function) else function
            self._entries[function] = entry
        entry(self.argument)


def is_interpreted() -> bool:
    return bool(numba.config.DISABLE_JIT)
