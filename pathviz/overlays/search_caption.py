"""The caption of the search on the map, which says whose it is and when it ran."""

from pathviz.draw import labels
from pathviz.draw.primitives import Draw
from pathviz.overlays.ids import id_text
from pathviz.overlays.scene import Scene
from pathviz.records import NONE
from pathviz.timeline.paths import SearchRecord

_SAME_MOMENT = 0.05  # seconds


def caption_of(scene: Scene, search: SearchRecord) -> str:
    """Returns a text such as "#12's search, 3.2 s ago, at 14.1 s"."""
    if search.unit == NONE and scene.is_probe:
        return "The probe's search"
    whose = "A search" if search.unit == NONE else f"{id_text(scene.timeline, search.unit)}'s search"
    if len(scene.selected) and (selected := int(scene.selected[0])) != search.unit:
        whose += f", used by {id_text(scene.timeline, selected)}"
    age = scene.frame.time - search.time
    return f"{whose}, {'just now' if age < _SAME_MOMENT else f'{age:.1f} s ago'}, at {search.time:.1f} s"


def draw_caption(draw: Draw, scene: Scene) -> None:
    if scene.search is not None:
        labels.add(draw, labels.CAPTION, scene.focus, caption_of(scene, scene.search), keys=0)
