"""Two bit operations that take a processor one instruction, and that Python lacks."""

from collections.abc import Callable
from typing import Any

from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import overload

from pathviz.jit import inlined

WORD_SHIFT, IN_WORD = 6, 63  # a shift and a mask that split a bit's number into its 64-bit word and its place


@inlined
def non_negative(index: int) -> int:
    """Returns the same index, known to the compiler as not negative, so that it omits Python's wrap-around test."""
    return int(index) & 0x7FFFFFFF


def lowest_bit(word: int) -> int:
    """Returns the position of the lowest set bit. The word must not be 0."""
    return (int(word) & -int(word)).bit_length() - 1


@overload(lowest_bit, jit_options={"_nrt": False, "no_cfunc_wrapper": True})  # type: ignore[untyped-decorator]
def _compiled(word: Any) -> Callable[[Any], Any]:
    def count(word: Any) -> Any:
        return trailing_zeros(word)

    return count
