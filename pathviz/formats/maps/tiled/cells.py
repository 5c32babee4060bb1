"""The cells of a tile layer, in each of Tiled's encodings."""

import base64
import re
import zlib
from typing import Any, NamedTuple

import numpy as np
import zstandard

from pathviz import limits
from pathviz.errors import quoted
from pathviz.formats.maps.tiled.nodes import FAR, TiledNode
from pathviz.formats.rows import too_large
from pathviz.records import Array

MOST_CELLS = 4 * limits.MAP_SIDE**2  # in all layers together
LARGEST_GID = 2**32 - 1
TILE_BITS = 0x0FFFFFFF  # the bits of a gid that name the tile; the other bits flip it
_GID = np.dtype("<u4")
_ZLIB_OR_GZIP = zlib.MAX_WBITS | 32
_NO_GID = re.compile(r"[^0-9 \t\n]\S*")


class CellLayout(NamedTuple):
    x: int
    y: int
    gids: Array

    @property
    def box(self) -> tuple[int, int, int, int]:
        return self.x, self.y, self.x + self.gids.shape[1], self.y + self.gids.shape[0]


def bounding_box(patches: list[CellLayout]) -> tuple[int, int, int, int]:
    lefts, tops, rights, bottoms = zip(*(patch.box for patch in patches), strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


class CellReader:
    """Reads tile layers. It checks the number of cells against the limit before it unpacks them."""

    def __init__(self) -> None:
        self._count = 0

    def read(self, layer: TiledNode) -> CellLayout | None:
        """Returns a layer's cells, cropped to those that have a tile, or None if it is empty."""
        if not layer.has("chunks"):
            is_empty = not layer.has("data") or (isinstance(data := layer.fields["data"], str) and not data.strip())
            return None if is_empty else _cropped(self._patch(layer, layer))
        patches = [*filter(None, (_cropped(self._patch(layer, chunk)) for chunk in layer.children("chunks")))]
        if not patches:
            return None
        left, top, right, bottom = bounding_box(patches)
        self._count -= sum(patch.gids.size for patch in patches)
        self._count_cells(layer, right - left, bottom - top)
        gids = np.zeros((bottom - top, right - left), _GID)
        for patch in patches:
            x, y, to_x, to_y = patch.box
            gids[y - top : to_y - top, x - left : to_x - left] = patch.gids
        return CellLayout(left, top, gids)

    def _count_cells(self, node: TiledNode, width: int, height: int) -> None:
        self._count += width * height
        if max(width, height) > limits.MAP_SIDE:
            raise node.error(too_large(width, height))
        if self._count > MOST_CELLS:
            raise node.error(f"the layers have more than {MOST_CELLS:,} cells in all")

    def _patch(self, layer: TiledNode, node: TiledNode) -> CellLayout:
        width, height = node.whole("width"), node.whole("height")
        self._count_cells(node, width, height)
        gids = _decoded(layer, node, width * height)
        if len(gids) != width * height:
            found = "more" if len(gids) > width * height else f"{len(gids):,}"
            what = "layer" if node is layer else "a chunk of layer"
            raise node.error(f"{what} {quoted(layer.text('name'))} is {width}×{height} cells, but has data for {found}")
        return CellLayout(node.whole("x", 0, -FAR), node.whole("y", 0, -FAR), gids.reshape(height, width))


def _cropped(cells: CellLayout) -> CellLayout | None:
    columns, rows = (np.flatnonzero(cells.gids.any(axis)) for axis in (0, 1))
    if not len(rows):
        return None
    gids = cells.gids[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    return CellLayout(cells.x + int(columns[0]), cells.y + int(rows[0]), gids)


def _decoded(layer: TiledNode, node: TiledNode, count: int) -> Array:
    data, encoding = node.fields.get("data"), layer.word("encoding")
    if encoding not in ("", "csv", "base64"):
        raise layer.error(f'the encoding is {quoted(encoding)}, and only "csv" and "base64" can be read')
    if isinstance(data, list):
        return _listed(node, data[: count + 1])
    if encoding != "base64":
        return _separated(node, node.text("data"))
    try:
        packed = base64.b64decode("".join(node.text("data").split()), validate=True)
    except ValueError:
        raise node.error("the layer's data is not valid Base64") from None
    size = (count + 1) * _GID.itemsize  # one too many, which shows if there is more
    unpacked = _unpacked(node, packed, layer.word("compression"), size)
    if len(unpacked) % _GID.itemsize:
        raise node.error(f"the layer's data is {len(unpacked):,} bytes long, which is no whole number of cells")
    return np.frombuffer(unpacked, _GID)


def _listed(node: TiledNode, data: list[Any]) -> Array:
    if set(map(type, data)) <= {int} and 0 <= min(data, default=0) <= max(data, default=0) <= LARGEST_GID:
        return np.array(data, _GID)
    if any(isinstance(gid, dict | list) for gid in data):
        raise node.error("the layer's data should be one flat list of gids")
    return _separated(node, " ".join(str(gid).removesuffix(".0") for gid in data))


def _separated(node: TiledNode, text: str) -> Array:
    text = text.replace(",", " ").replace(";", " ").strip()
    if wrong := _NO_GID.search(text):
        start = max(text.rfind(space, 0, wrong.start()) for space in " \t\n") + 1
        raise node.error(f"the layer's data has {quoted(text[start : wrong.end()])}, which is no gid")
    gids = np.fromstring(text, np.uint64, sep=" ") if text else np.zeros(0, np.uint64)
    if gids.max(initial=0) > LARGEST_GID:
        raise node.error(f"the layer's data has a gid over {LARGEST_GID:,}")
    return gids.astype(_GID)


def _unpacked(node: TiledNode, packed: bytes, compression: str, size: int) -> bytes:
    """Decompresses at most `size` bytes."""
    try:
        if compression in ("zlib", "gzip"):
            stream = zlib.decompressobj(_ZLIB_OR_GZIP)
            if len(unpacked := stream.decompress(packed, size)) < size and not stream.eof:
                raise zlib.error("it is cut off")
            return unpacked
        if compression == "zstd":
            return zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True).read(size)
    except (zlib.error, zstandard.ZstdError) as error:
        raise node.error(f"the layer's {compression} data is damaged: {error}") from None
    if compression:
        raise node.error(f'the compression is {quoted(compression)}, and only "zlib", "gzip" and "zstd" can be read')
    return packed[:size]
