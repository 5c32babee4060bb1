"""Pictures with no window."""

from collections.abc import Collection
from functools import cache
from typing import TYPE_CHECKING, Any

from PIL import Image, ImageDraw

from pathviz.draw.batches import Batch
from pathviz.draw.colors import GREY, WHITE
from pathviz.overlays.catalogue import OVERLAYS
from pathviz.overlays.overlay import Key
from pathviz.records import Array
from pathviz.render.camera import Camera
from pathviz.render.context import open_window
from pathviz.render.glyphs import typeface
from pathviz.render.scenery import TILE_COLORS
from pathviz.world.ground import Tile

if TYPE_CHECKING:
    from pathviz.render.renderer import Renderer

_TEXT, _MARGIN, _MARK, _LINE = 12, 8, 10, 18  # pixels
_PLATE = "#14171ce0"


@cache
def _hidden_window() -> tuple[Any, "Renderer"]:
    window = open_window(16, 16, visible=False)
    from pathviz.render.renderer import Renderer  # only now is GL loaded

    return window, Renderer()


def take_picture(camera: Camera, batches: list[Batch]) -> Array:
    """RGB, indexed [y, x]."""
    window, renderer = _hidden_window()
    window.switch_to()
    return renderer.draw(camera, batches).read()


def with_caption(pixels: Array, title: str, overlays: Collection[str]) -> Image.Image:
    """Adds what the window's panels would say: a title, and the legends along the bottom."""
    image = Image.fromarray(pixels)
    canvas, face = ImageDraw.Draw(image, "RGBA"), typeface(_TEXT)
    canvas.rectangle((0, 0, typeface(15).getlength(title) + 2 * _MARGIN, 27), _PLATE)
    canvas.text((_MARGIN, 4), title, WHITE, typeface(15))
    placed, x, line = [], float(_MARGIN), 0
    for key in (key for name, overlay in reversed(OVERLAYS.items()) if name in overlays for key in overlay.legend):
        width = len(key.swatches) * _MARK + 6 + face.getlength(key.meaning)
        if x + width > image.width - _MARGIN and x > _MARGIN:
            x, line = _MARGIN, line + 1
        placed.append((key, x, line))
        x += width + _TEXT
    top = image.height - (line + 1) * _LINE - 4
    if placed:
        canvas.rectangle((0, top - 2, *image.size), _PLATE)
    for key, x, line in placed:
        _mark(canvas, key, x, top + line * _LINE + 4)
        canvas.text((x + len(key.swatches) * _MARK + 6, top + line * _LINE + 2), key.meaning, GREY, face)
    return image


def _mark(canvas: ImageDraw.ImageDraw, key: Key, x: float, y: float) -> None:
    canvas.rectangle((x - 1, y - 1, x + len(key.swatches) * _MARK, y + _MARK), TILE_COLORS[Tile.LAND])
    for i, color in enumerate(key.swatches):
        box = (x + i * _MARK, y, x + (i + 1) * _MARK - 1, y + _MARK - 1)
        if key.mark == "line":
            canvas.line((box[0], box[3], box[2], box[1]), color, 2)
        elif key.mark in ("dot", "ring"):
            canvas.ellipse(box, color if key.mark == "dot" else None, color, 2)
        else:
            canvas.rectangle(box, color)
