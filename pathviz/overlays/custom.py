"""Runs a user's own drawing function. It is called once for each frame, so that lifetimes count ticks."""

from collections.abc import Callable

from pathviz.draw.batches import Batch
from pathviz.draw.primitives import Draw, batches_of, longest_life, next_tick
from pathviz.timeline.frames import Frame
from pathviz.timeline.timeline import Timeline
from pathviz.world.mesh.navmesh import Navmesh

DrawFunction = Callable[[Draw, Frame], None]
LONGEST_CATCH_UP = 1200  # frames; after a longer jump, older primitives are missing


class CustomOverlay:
    def __init__(self, function: DrawFunction) -> None:
        self._function, self._draw = function, Draw()
        self._timeline: Timeline | None = None
        self._had_mesh = False
        self._drawn, self._lifetime = 0, 1  # in frames
        self.layers: dict[str, bool] = {}  # whether each is shown

    def copy(self) -> "CustomOverlay":
        """Returns a copy for a second view, which may show another time."""
        copied = CustomOverlay(self._function)
        copied.layers = dict(self.layers)
        return copied

    def batches(self, timeline: Timeline, time: float, mesh: Navmesh | None = None) -> list[Batch]:
        """Returns the batches that show at this time. Points with no height lie on `mesh`.

        After a seek backwards, it redraws as many earlier frames as the longest lifetime seen so far.
        """
        end, catch_up = timeline.frames.count_until(time), LONGEST_CATCH_UP
        if timeline is not self._timeline or end < self._drawn or self._had_mesh != (mesh is not None):
            self._had_mesh = mesh is not None  # the window has none until its cells are built
            catch_up = min(self._lifetime, catch_up) if timeline is self._timeline else catch_up
            self._timeline, self._drawn, self._draw = timeline, 0, Draw()
        for frame in timeline.frames.span(max(self._drawn, end - catch_up), end):
            self._drawn = end
            next_tick(self._draw, mesh)
            self._function(self._draw, frame)
            self._lifetime = max(self._lifetime, longest_life(self._draw))
        return [batch for batch in batches_of(self._draw) if self.layers.setdefault(batch.layer, True)]
