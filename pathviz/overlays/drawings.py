"""The debug primitives of a trace or a plug-in."""

from pathviz.draw.primitives import Draw, batches_of
from pathviz.overlays.logged import Logged
from pathviz.overlays.overlay import Overlay
from pathviz.overlays.scene import Scene


def _draw(draw: Draw, scene: Scene) -> None:
    batches_of(draw).extend(batch for batch in scene.frame.drawings if batch.layer not in scene.hidden_layers)


DRAWINGS = Overlay(
    "drawings",
    "Engine's drawings",
    "What a trace or a plug-in draws.",
    (),
    _draw,
    is_default=True,
    logs=Logged.DRAWINGS,
)
