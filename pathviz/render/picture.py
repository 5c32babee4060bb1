"""Draws pictures without a visible window, and adds their titles and legends."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from PIL import Image, ImageDraw

from pathviz.draw.colors import GREY, WHITE
from pathviz.overlays.buildings import BUILDING, GATE
from pathviz.overlays.catalogue import OVERLAYS
from pathviz.overlays.chokepoints import HEAT, heat_legend_entry
from pathviz.overlays.corridors import CORRIDOR, FUNNEL
from pathviz.overlays.findings import FINDINGS
from pathviz.overlays.navmesh import NAVMESH
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import Scene
from pathviz.overlays.search import SEARCH
from pathviz.render.context import open_window
from pathviz.render.glyphs import typeface
from pathviz.render.panes import Pane
from pathviz.render.viewer import Viewer

if TYPE_CHECKING:
    from pathviz.render.renderer import Renderer

_TEXT, _MARGIN, _MARK, _LINE = 12, 8, 10, 18  # pixels
_BACKING_COLOR = "#14171ce0"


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


def legend_of(viewer: Viewer, scene: Scene) -> list[LegendEntry]:
    """Returns the legend of the ground and of the overlays."""
    shown = [one for one in reversed(OVERLAYS.values()) if one.name in viewer.overlays and one.suits(scene.frame)]
    shown = [one for one in shown if _has_something_to_show(one, scene)]
    entries = [entry for overlay in shown if overlay is not HEAT for entry in overlay.legend]
    if scene.frame.mesh is not None and not scene.frame.buildings:
        entries = [entry for entry in entries if entry.colors not in (BUILDING, GATE)]
    heat = [heat_legend_entry(viewer.heat)] if viewer.heat else []
    return heat + (viewer.camera.mesh.legend() if viewer.camera.mesh else []) + entries


def _has_something_to_show(overlay: Overlay, scene: Scene) -> bool:
    if overlay in (CORRIDOR, FUNNEL):
        return len(scene.selected) > 0
    if overlay is SEARCH and scene.frame.mesh is not None:
        return scene.search is not None
    return bool(scene.timeline.roster) or overlay is NAVMESH or (overlay is FINDINGS and bool(scene.findings))


def add_title(image: Image.Image, title: str, clock: str, pane: Pane) -> None:
    canvas, (x, y), whole = ImageDraw.Draw(image, "RGBA"), pane.corner, title[:300]
    for length in range(len(whole), -1, -1):
        title = f"{whole[:length]}..., {clock}" if length < len(whole) else f"{whole}, {clock}"
        if typeface(15).getlength(title) <= pane.camera.width - 2 * _MARGIN:
            break
    canvas.rectangle((x, y, x + typeface(15).getlength(title) + 2 * _MARGIN, y + 27), _BACKING_COLOR)
    canvas.text((x + _MARGIN, y + 4), title, WHITE, typeface(15))


def add_legend(image: Image.Image, entries: Sequence[LegendEntry], ground_color: str) -> None:
    """Draws a legend along the bottom of the image, unless it would hide too much."""
    canvas, face = ImageDraw.Draw(image, "RGBA"), typeface(_TEXT)
    placed, x, line = [], float(_MARGIN), 0
    for entry in entries:
        width = len(entry.swatches) * _MARK + 6 + face.getlength(entry.meaning)
        if x + width > image.width - _MARGIN and x > _MARGIN:
            x, line = _MARGIN, line + 1
        placed.append((entry, x, line))
        x += width + _TEXT
    top = image.height - (line + 1) * _LINE - 4
    if not placed or top < image.height * 0.85:
        return
    canvas.rectangle((0, top - 2, *image.size), _BACKING_COLOR)
    for entry, x, line in placed:
        _draw_swatches(canvas, entry, x, top + line * _LINE + 4, ground_color)
        canvas.text((x + len(entry.swatches) * _MARK + 6, top + line * _LINE + 2), entry.meaning, GREY, face)


def _draw_swatches(canvas: ImageDraw.ImageDraw, entry: LegendEntry, x: float, y: float, ground_color: str) -> None:
    canvas.rectangle((x - 1, y - 1, x + len(entry.swatches) * _MARK, y + _MARK), ground_color)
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
