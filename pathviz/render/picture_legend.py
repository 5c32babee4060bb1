"""Draws a legend along the bottom of a picture."""

from collections.abc import Iterable

from PIL import Image, ImageDraw

from pathviz.draw.batches import LegendEntry
from pathviz.draw.colors import GREY
from pathviz.render.glyphs import typeface

BACKING_COLOR, MARGIN = "#14171ce0", 8
_TEXT, _MARK, _LINE = 12, 10, 18  # pixels
_LARGEST_SHARE = 0.15  # of the picture's height


def _wrapped(entries: Iterable[LegendEntry], size: tuple[int, int]) -> list[tuple[LegendEntry, float, int]]:
    """Returns each entry with its x and its line. Lines that would hide too much of the picture are left out."""
    placed, x, line = [], float(MARGIN), 0
    for entry in entries:
        width = len(entry.swatches) * _MARK + 6 + typeface(_TEXT).getlength(entry.meaning)
        if x + width > size[0] - MARGIN and x > MARGIN:
            x, line = MARGIN, line + 1
        placed.append((entry, x, line))
        x += width + _TEXT
    return [one for one in placed if (one[2] + 1) * _LINE + 4 <= size[1] * _LARGEST_SHARE]


def legend_height(entries: Iterable[LegendEntry], size: tuple[int, int]) -> int:
    """Returns the pixels that a legend takes at the bottom of a picture of this size."""
    return (placed[-1][2] + 1) * _LINE + 6 if (placed := _wrapped(entries, size)) else 0


def add_legend(image: Image.Image, entries: list[LegendEntry], ground_color: str) -> None:
    if not (height := legend_height(entries, image.size)):
        return
    canvas, top = ImageDraw.Draw(image, "RGBA"), image.height - height
    canvas.rectangle((0, top, *image.size), BACKING_COLOR)
    for entry, x, line in _wrapped(entries, image.size):
        _draw_swatches(canvas, entry, x, top + line * _LINE + 6, ground_color)
        canvas.text((x + len(entry.swatches) * _MARK + 6, top + line * _LINE + 4), entry.meaning, GREY, typeface(_TEXT))


def _draw_swatches(canvas: ImageDraw.ImageDraw, entry: LegendEntry, x: float, y: float, ground_color: str) -> None:
    canvas.rectangle((x - 1, y - 1, x + len(entry.swatches) * _MARK, y + _MARK), ground_color)
    if entry.mark == "label":
        canvas.rounded_rectangle((x, y, x + 2 * _MARK - 1, y + _MARK - 1), 2, entry.swatches[1])
        canvas.rectangle((x + 4, y + 4, x + 2 * _MARK - 5, y + 5), entry.swatches[0])
        return
    for i, color in enumerate(entry.swatches):
        box = (x + i * _MARK, y, x + (i + 1) * _MARK - 1, y + _MARK - 1)
        if entry.mark == "line":
            canvas.line((box[0], box[3], box[2], box[1]), color, 2)
        elif entry.mark == "dashes":
            for left in (box[0], box[0] + 5):
                canvas.rectangle((left, y + 4, left + 2, y + 5), color)
        elif entry.mark in ("dot", "ring"):
            canvas.ellipse(box, color if entry.mark == "dot" else None, color, 2)
        else:
            canvas.rectangle(box, color)
