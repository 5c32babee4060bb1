"""`Shot`, which takes captioned pictures of a timeline at any moment, for images and videos."""

import math
from dataclasses import dataclass

from PIL import Image

from pathviz import limits
from pathviz.errors import InputError, printable
from pathviz.overlays.second_run import DIVERGENCE_LEGEND_ENTRY, GHOST_LEGEND
from pathviz.render.panes import SecondRun, panes_of
from pathviz.render.picture import RendererPool, add_legend, add_title, legend_of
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
        panes = panes_of(self.viewer, scene, second)
        image, clock = renderers.paint(panes, self.size), f"{time:g} s" if is_still else f"{time:.1f} s"
        has_ghosts = second is not None and not second.is_side_by_side
        names = [f"{self.name}, with ghosts of {self.second_name}"] if has_ghosts else [self.name, self.second_name]
        if math.isfinite(scene.cut):
            clock += f", cut at {height_text(self.timeline.space, scene.cut)}"
        for pane, name in zip(panes, names, strict=False):
            add_title(image, printable(name), clock, pane)
        if self.has_legend and (self.timeline.roster or scene.frame.mesh):
            entries = [*GHOST_LEGEND] if has_ghosts else []
            if second is not None:
                entries.append(DIVERGENCE_LEGEND_ENTRY)
            add_legend(image, entries + legend_of(self.viewer, scene), self.viewer.ground_color)
        return image
