"""Bundles: named arrays and a few JSON values ("facts"), stored as one compressed payload."""

import json
import math
from collections.abc import Container, Mapping
from typing import Any, NamedTuple

import numpy as np
import zstandard

from pathviz import limits
from pathviz.records import Array, Floats
from pathviz.world.fixed import TILE

_TYPES = ("|u1", "|i1", "<u2", "<i2", "<u4", "<i4", "<u8", "<i8", "<f4", "<f8")


class Bundle(NamedTuple):
    arrays: dict[str, Array]
    facts: dict[str, Any]


def pack(arrays: Mapping[str, Array], **facts: Any) -> bytes:
    """Returns a compressed bundle.

    An array is stored as all its first bytes, then all its second bytes, and so on. That compresses well, because the
    high bytes of small numbers are all alike.
    """
    listing = {name: [array.dtype.str, *array.shape] for name, array in arrays.items()}
    planes = (np.ascontiguousarray(a).reshape(-1, 1).view(np.uint8).T.tobytes() for a in arrays.values())
    content = b"".join([json.dumps({"arrays": listing, **facts}).encode(), b"\n", *planes])
    return zstandard.ZstdCompressor(level=1, write_checksum=True).compress(content)


def unpack(payload: bytes, only: Container[str] | None = None) -> Bundle:
    """Returns a bundle with all its arrays, or with `only` those that are named."""
    if not 0 < zstandard.frame_content_size(payload) <= limits.RECORD_BYTES:
        raise ValueError(f"a part unpacks to over {limits.RECORD_BYTES // limits.MEGABYTE} MB")
    content = zstandard.decompress(payload)
    offset = content.index(b"\n") + 1
    facts, arrays = json.loads(content[:offset]), {}
    for name, (kind, *shape) in facts.pop("arrays").items():
        if kind not in _TYPES or min(shape) < 0:
            raise ValueError("an array has an unknown type")
        width, count = np.dtype(kind).itemsize, math.prod(shape)
        planes = np.frombuffer(content, np.uint8, width * count, offset).reshape(width, count)
        if only is None or name in only:
            arrays[name] = np.stack(list(planes), axis=1).view(kind).reshape(shape)
        offset += width * count
    return Bundle(arrays, facts)


def as_fixed(lengths: Floats) -> Array:
    """Returns the lengths in fixed point if that loses nothing, and otherwise unchanged."""
    with np.errstate(invalid="ignore"):
        fixed = np.rint(lengths * TILE).astype(np.int32)
    return fixed if np.array_equal(fixed / TILE, lengths) else lengths


def as_tiles(stored: Array) -> Floats:
    """Returns stored lengths in tiles. It undoes `as_fixed`."""
    return stored.astype(np.float64) if stored.dtype.kind == "f" else np.asarray(stored / TILE)


def require(condition: Any, what: str) -> None:
    """Raises ValueError unless the condition holds. Readers check every index, because kernels and overlays do not."""
    if not np.all(condition):
        raise ValueError(f"{what} is out of range")
