"""Draws pictures without a visible window, and adds their titles."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from PIL import Image, ImageDraw

from pathviz.draw.colors import GREY, WHITE
from pathviz.render.context import open_window
from pathviz.render.glyphs import typeface
from pathviz.render.panes import Pane
from pathviz.render.picture_legend import BACKING_COLOR, MARGIN

if TYPE_CHECKING:
    from pathviz.render.renderer import Renderer

TITLE_HEIGHT = 27  # pixels


class RendererPool:
    """A renderer for each pane. They all belong to the GL context that is current when they are first used."""

    def __init__(self) -> None:
        self._renderers: list[Renderer] = []

    def renderer(self, pane: int) -> "Renderer":
        """Returns a pane's renderer. Panes do not share one, since a renderer holds one terrain."""
        from pathviz.render.renderer import Renderer  # only now is GL loaded

        self._renderers += [Renderer() for _ in range(len(self._renderers), pane + 1)]
        return self._renderers[pane]

    def paint(self, panes: Sequence[Pane], size: tuple[int, int]) -> Image.Image:
        image = Image.new("RGB", size, GREY)
        for number, pane in enumerate(panes):
            pixels = self.renderer(number).draw(pane.camera, pane.batches).read()
            image.paste(Image.fromarray(pixels), (round(pane.corner[0]), round(pane.corner[1])))
        return image


@cache
def _hidden_window() -> tuple[Any, RendererPool]:
    return open_window(16, 16, visible=False), RendererPool()


def hidden_renderers() -> RendererPool:
    """Returns the renderers of a hidden window, and makes its GL context current."""
    window, renderers = _hidden_window()
    window.switch_to()
    return renderers


def add_title(image: Image.Image, title: str, clock: str, pane: Pane) -> None:
    canvas, (x, y), whole = ImageDraw.Draw(image, "RGBA"), pane.corner, title[:300]
    for length in range(len(whole), -1, -1):
        title = f"{whole[:length]}..., {clock}" if length < len(whole) else f"{whole}, {clock}"
        if typeface(15).getlength(title) <= pane.camera.width - 2 * MARGIN:
            break
    canvas.rectangle((x, y, x + typeface(15).getlength(title) + 2 * MARGIN, y + TITLE_HEIGHT), BACKING_COLOR)
    canvas.text((x + MARGIN, y + 4), title, WHITE, typeface(15))
