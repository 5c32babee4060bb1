"""A binary heap of any records that have a `key`.

Its entries are the rows from 1 to its size. The table's last row holds the entry that is about to be pushed, and row 0
the one that was popped last.
"""

from typing import Any

from pathviz.jit import inlined
from pathviz.records import Table

POPPED, INCOMING = 0, -1


@inlined
def is_heap_full(heap: Table[Any], size: int) -> bool:
    return size + 2 >= len(heap)


@inlined
def push(heap: Table[Any], size: int) -> int:
    """Adds the incoming entry, and returns the new size."""
    place, key = size + 1, heap[INCOMING].key
    while place > 1 and key < heap[place >> 1].key:
        heap[place] = heap[place >> 1]
        place >>= 1
    heap[place] = heap[INCOMING]
    return size + 1


@inlined
def pop(heap: Table[Any], size: int) -> int:
    """Moves the entry with the least key to the row `POPPED`, and returns the new size."""
    heap[POPPED] = heap[1]
    place, key = 1, heap[size].key
    while 2 * place < size:
        child = 2 * place + (heap[2 * place + 1].key < heap[2 * place].key)
        if heap[child].key >= key:
            break
        heap[place] = heap[child]
        place = child
    heap[place] = heap[size]
    return size - 1
