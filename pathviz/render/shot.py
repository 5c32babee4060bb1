"""`Shot`, which takes captioned pictures of a timeline at any moment, for images and videos."""

import math
from dataclasses import dataclass, field, replace

from PIL import Image

from pathviz import limits
from pathviz.errors import InputError, printable
from pathviz.render.label_layout import LabelLayout
from pathviz.render.legend import SteadyLegend, legend_of
from pathviz.render.panes import Pane, SecondRun, panes_of
from pathviz.render.picture import TITLE_HEIGHT, RendererPool, add_title
from pathviz.render.picture_legend import add_legend, legend_height
from pathviz.render.viewer import Viewer
from pathviz.timeline.place_text import height_text
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Rect

RATE = 20  # pictures a second, unless another is asked for
USUAL_SECONDS = 10


@dataclass(eq=False)
class Shot:
    """A timeline with a view of it and a picture size."""

    timeline: Timeline
    name: str
    viewer: Viewer
    size: tuple[int, int]
    stage: Rect  # the area of interest
    second: SecondRun | None = None
    second_name: str = ""
    has_legend: bool = True
    # What the pictures of a film carry over from one to the next.
    _labels: list[LabelLayout] = field(default_factory=list, init=False)
    _legend: SteadyLegend = field(default_factory=lambda: SteadyLegend(RATE), init=False)
    _legend_height: int = field(default=0, init=False)

    def times(self, start: float, end: float, rate: float = RATE, speed: float = 1) -> list[float]:
        """Returns the times of a video's pictures, limited to the span of the run."""
        if end < start:
            raise InputError(f"the range ends at {end:g} s, before it starts at {start:g} s")
        last = max(self.timeline.end, self.second.timeline.end if self.second else -math.inf)
        if end > start > last:
            raise InputError(f"the range starts at {start:g} s, after the run ends at {last:g} s")
        start, end = (min(max(time, self.timeline.start), last) for time in (start, end))
        if start == end:
            return [self.timeline.at(start).time if start <= self.timeline.end else start]
        count = math.floor((end - start) * rate / speed + 1e-6) + 1
        if count > limits.FILM_FRAMES:
            raise InputError(f"that is {count:,} pictures, over the limit of {limits.FILM_FRAMES:,}")
        return [round(start + number * speed / rate, 9) for number in range(count)]

    def picture(self, renderers: RendererPool, time: float, is_still: bool = True) -> Image.Image:
        scene, second = self.viewer.scene(self.timeline, time, is_still), self.second
        panes = self._with_labels_placed(panes_of(self.viewer, scene, second), is_still)
        image, clock = renderers.paint(panes, self.size), f"{time:g} s" if is_still else f"{time:.1f} s"
        has_ghosts = second is not None and not second.is_side_by_side
        names = [f"{self.name}, with ghosts of {self.second_name}"] if has_ghosts else [self.name, self.second_name]
        if math.isfinite(scene.cut):
            clock += f", cut at {height_text(self.timeline.space, scene.cut)}"
        for pane, name in zip(panes, names, strict=False):
            add_title(image, printable(name), clock, pane)
        if self.has_legend:
            legend = self._legend.update(legend_of((pane.camera, pane.batches) for pane in panes), not is_still)
            add_legend(image, [*legend], self.viewer.ground_color)
            self._legend_height = max(self._legend_height, legend_height(legend, self.size))
        return image

    def _with_labels_placed(self, panes: list[Pane], is_still: bool) -> list[Pane]:
        """Places the labels between the title and the legend. A renderer's own layout may be following the window."""
        if is_still or not self._labels:
            self._labels = [LabelLayout() for _ in panes]
            legend = legend_of((pane.camera, pane.batches) for pane in panes) if self.has_legend else {}
            self._legend_height = legend_height(legend, self.size)
        placed = []
        for pane, layout in zip(panes, self._labels, strict=True):
            below = self.size[1] - pane.corner[1] - pane.camera.height
            camera = replace(pane.camera, covered=(TITLE_HEIGHT, max(self._legend_height - below, 0)))
            placed.append(replace(pane, batches=layout.placed(camera, pane.batches)))
        return placed
