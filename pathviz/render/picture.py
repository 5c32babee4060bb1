"""Pictures with no window."""

from collections.abc import Collection
from functools import cache
from typing import TYPE_CHECKING, Any

from pathviz.draw.batches import Batch
from pathviz.draw.colors import GREY, INK, WHITE
from pathviz.draw.primitives import Draw, batches_of
from pathviz.overlays.catalogue import OVERLAYS
from pathviz.records import Array
from pathviz.render.camera import Camera
from pathviz.render.context import open_window
from pathviz.render.glyphs import text_width

if TYPE_CHECKING:
    from pathviz.render.renderer import Renderer

_TEXT, _MARGIN = 12, 10  # pixels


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


def caption(camera: Camera, title: str, overlays: Collection[str]) -> list[Batch]:
    """What the window's panels would say: a title, and the legends along the bottom."""
    draw = Draw()
    draw.screen_text((_MARGIN, _MARGIN), title, WHITE, size=15)
    x, y = float(_MARGIN), camera.height - _MARGIN
    for key in (key for name, overlay in reversed(OVERLAYS.items()) if name in overlays for key in overlay.legend):
        colors = (key.colors,) if isinstance(key.colors, str) else key.colors
        mark = {"line": "–", "ring": "o"}.get(key.mark, "•")
        marks, words = len(colors) * text_width(mark, 2 * _TEXT), text_width(key.meaning, _TEXT)
        if x + marks + words > camera.width - _MARGIN and x > _MARGIN:
            x, y = _MARGIN, y - 1.5 * _TEXT
        for i, color in enumerate(colors):
            place = (x + i * marks / len(colors), y - _TEXT * 0.7)
            draw.screen_text(place, mark, "#000000" if color == INK else color, size=2 * _TEXT, anchor=(0, 0.5))
        draw.screen_text((x + marks + 3, y), key.meaning, GREY, size=_TEXT, anchor=(0, 1))
        x += marks + words + 1.3 * _TEXT
    return batches_of(draw)
