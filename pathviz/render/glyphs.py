"""Turns text into glyph instances, from an atlas to which letters are added as they are needed."""

from functools import cache, lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from pathviz.draw.batches import EXTRA, SECOND, Batch
from pathviz.records import Array, Floats
from pathviz.resources import font

_SIDE = 1024
_SMALLEST, _LARGEST = 6, 96  # pixels
_LONGEST = 400  # letters
LINE_HEIGHT = 1.2  # of the size


@cache
def typeface(pixels: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font("Roboto/Roboto-Regular.ttf"), pixels)


def _pixels_of(size: float, ratio: float) -> int:
    return min(max(round(size * ratio), _SMALLEST), _LARGEST)


def _codes_of(texts: Array) -> Array:
    """Returns a row of code points for each text, filled up with zeros."""
    return np.ascontiguousarray(texts).view(np.uint32).reshape(len(texts), -1)[:, :_LONGEST]


def _letter_of(code: int) -> str:
    return chr(code) if chr(code).isprintable() else " "


@lru_cache(8192)
def _advance(code: int, size: int) -> int:
    return round(typeface(size).getlength(_letter_of(code))) if code else 0


def widths_of(texts: Array, size: float, ratio: float = 1) -> Floats:
    """Returns the width of each text in points, as it would be drawn with `ratio` pixels to a point."""
    codes, pixels = _codes_of(texts), _pixels_of(size, ratio)
    letters = np.flatnonzero(np.bincount(codes.ravel()))
    advances = np.zeros(letters[-1] + 1)
    advances[letters] = [_advance(code, pixels) for code in letters.tolist()]
    return np.asarray(advances[codes].sum(axis=1) / ratio)


class Atlas:
    def __init__(self) -> None:
        self._clear()

    def _clear(self) -> None:
        self.pixels = np.zeros((_SIDE, _SIDE, 2), np.uint8)
        self.is_stale = True  # the GPU's copy must be uploaded again
        self._glyphs: dict[tuple[int, int], tuple[int, ...]] = {}
        self._x = self._y = self._row_height = 0

    def lay_out(self, batch: Batch, ratio: float) -> Array:
        """Returns an instance for each letter.

        Its second vector is its rectangle in pixels from the text's position.
        """
        assert batch.texts is not None
        instances = batch.instances
        size = _pixels_of(float(instances[:, EXTRA].max()), ratio)
        codes = _codes_of(np.broadcast_to(batch.texts, len(instances)))
        letters, which = np.unique(codes, return_inverse=True)
        glyphs = self._look_up(letters.tolist(), size)[which.reshape(codes.shape)]
        advances = glyphs[..., 6]
        extents = np.column_stack([advances.sum(axis=1), np.full(len(codes), size * LINE_HEIGHT)])
        origins = np.rint(instances[:, SECOND : SECOND + 2] * ratio - instances[:, SECOND + 2 : SECOND + 4] * extents)
        text, letter = np.nonzero(codes)
        glyphs, laid = glyphs[text, letter], instances[text]
        laid[:, SECOND : SECOND + 2] = origins[text] + glyphs[:, :2]
        laid[:, SECOND] += (advances.cumsum(axis=1) - advances)[text, letter]
        laid[:, SECOND + 2 : SECOND + 4], laid[:, EXTRA : EXTRA + 2] = glyphs[:, 2:4], glyphs[:, 4:6]
        return np.asarray(laid)

    def _look_up(self, codes: list[int], size: int) -> Array:
        """Returns a row for each letter: left, top, width, height, x and y in the atlas, and advance."""
        if self._y > _SIDE * 3 // 4:
            self._clear()
        for code in codes:
            if (code, size) not in self._glyphs:
                self._glyphs[code, size] = self._add(code, size) if code else (0,) * 7
        return np.array([self._glyphs[code, size] for code in codes], np.float32)

    def _add(self, code: int, size: int) -> tuple[int, ...]:
        letter, face, outline = _letter_of(code), typeface(size), max(size // 12, 1)
        left, top, right, bottom = (int(edge) for edge in face.getbbox(letter, stroke_width=outline))
        width, height = right - left, bottom - top
        if self._x + width > _SIDE:
            self._x, self._y, self._row_height = 0, self._y + self._row_height, 0
        x, y = self._x, self._y
        if y + height > _SIDE:
            return (0,) * 7
        for channel, stroke in enumerate((0, outline)):
            image = Image.new("L", (width, height))
            ImageDraw.Draw(image).text((-left, -top), letter, 255, face, stroke_width=stroke)
            self.pixels[y : y + height, x : x + width, channel] = np.asarray(image)
        self._x, self._row_height, self.is_stale = x + width, max(self._row_height, height), True
        return left, top, width, height, x, y, _advance(code, size)
