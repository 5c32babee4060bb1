"""The ids of units, written on the map as they are in every text."""

from functools import lru_cache

import numpy as np

from pathviz.draw import labels
from pathviz.draw.batches import LabelKind
from pathviz.draw.colors import Color
from pathviz.draw.primitives import Draw
from pathviz.errors import printable
from pathviz.overlays.logged import Logged
from pathviz.overlays.overlay import Overlay
from pathviz.overlays.scene import Scene
from pathviz.records import Array
from pathviz.timeline.timeline import Timeline

MOST_CHOSEN = 24  # the ids of more units would hide them
_HEAD, _TAIL = 9, 12  # letters that are kept of a long id. Those of one game often differ only at the end
_SMALLEST_GAP = 2  # pixels


def label_units(
    draw: Draw, scene: Scene, kind: LabelKind, rows: Array, texts: Array | str, color: Color | None = None, key: int = 0
) -> None:
    """Adds a label beside each of these units. A unit can have one label of a kind for each `key`."""
    gaps = np.maximum(scene.units["radius"][rows] * scene.pixels_per_tile, _SMALLEST_GAP)
    keys = scene.units["id"][rows].astype(np.int64) + (key << 32)
    labels.add(draw, kind, scene.tops(rows), texts, color, gap=gaps, keys=keys)


def draw_ids(draw: Draw, scene: Scene, rows: Array, kind: LabelKind = labels.CHOSEN_ID) -> None:
    """Writes the ids of these units. However often it is asked for, a unit's id is shown once."""
    if len(rows):
        label_units(draw, scene, kind, rows, _names_of(scene.timeline).of(scene.units["id"][rows]))


def draw_chosen_ids(draw: Draw, scene: Scene) -> None:
    """Writes the ids that the panels speak of: of the units at fault in the picked finding, and of the selected."""
    if not len(scene.selected) and scene.emphasis is None:
        return
    is_in_view = np.zeros(len(scene.units), bool)
    is_in_view[scene.in_view] = True
    selected = scene.selected_rows[is_in_view[scene.selected_rows]]
    culprits = selected[:0] if scene.emphasis is None else np.flatnonzero(scene.emphasis.is_culprit & is_in_view)
    draw_ids(draw, scene, culprits[:MOST_CHOSEN])
    if len(selected) <= MOST_CHOSEN:
        draw_ids(draw, scene, selected)


class _IdTexts:
    """The text of each unit's id. It is made when it is first shown, since a roster may be long and still growing."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._texts = timeline, np.zeros(0, "U1")

    def of(self, ids: Array) -> Array:
        if (missing := len(self._timeline.roster) - len(self._texts)) > 0:
            self._texts = np.append(self._texts, np.zeros(missing, "U1"))
        if len(new := ids[self._texts[ids] == ""]):
            texts = np.array([id_text(self._timeline, unit) for unit in new.tolist()])
            self._texts = self._texts.astype(np.promote_types(self._texts.dtype, texts.dtype), copy=False)
            self._texts[new] = texts
        return np.asarray(self._texts[ids])


_names_of = lru_cache(2)(_IdTexts)


def id_text(timeline: Timeline, unit: int) -> str:
    """Returns a unit's id as it is written on the map, where a long one loses its middle."""
    label = timeline.label(unit)
    return printable(label if len(label) <= _HEAD + _TAIL + 3 else f"{label[:_HEAD]}…{label[-_TAIL:]}")


IDS = Overlay(
    "ids",
    "Ids",
    "Of all units with room for one. A few selected units, and those at fault in a finding, have theirs anyway.",
    (),
    lambda draw, scene: draw_ids(draw, scene, scene.foreground, labels.ID),
    logs=Logged.UNITS,
)
