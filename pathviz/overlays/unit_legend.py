"""The legend of the units' colours."""

import numpy as np

from pathviz.analysis.units.figures import LOGGED
from pathviz.errors import printable
from pathviz.overlays.overlay import LegendEntry
from pathviz.overlays.scene import Scene
from pathviz.overlays.unit_coloring import GROUP_COLORS, RAMP, STATE_COLORS, UNKNOWN
from pathviz.records import NONE, Array
from pathviz.timeline.frames import State

_AFFECTED = LegendEntry("dot", "#39779a", "darker: affected")
_RECEDED = LegendEntry("dot", "#6a94ac70", "faint: not involved")
_LONGEST_NAME = 20
_SLACK = 0.05  # the share of a ramp by which a value may be off its end, and the legend not say so


def unit_legend(scene: Scene) -> list[LegendEntry]:
    """Returns an entry for each colour that a unit in view has, or a ramp with the values at its ends."""
    coloring, values = scene.unit_coloring, scene.color_values[scene.in_view]
    if coloring.is_figure:
        is_unknown, title = np.isnan(values), _title(scene)
        entries = [] if is_unknown.all() else [_ramp(scene, title, values)]
    elif coloring.by == "state":
        is_unknown, title, counts = values == State.UNKNOWN, "state", np.bincount(values, minlength=len(State))
        entries = [LegendEntry("dot", color, one.name.lower()) for one, color in STATE_COLORS.items() if counts[one]]
    else:
        is_unknown, title = values == NONE, coloring.by
        entries = _categories(scene, np.flatnonzero(np.bincount(values[~is_unknown])))
    if is_unknown.any():
        entries.append(LegendEntry("dot", UNKNOWN, f"{title} unknown"))
    if (emphasis := scene.emphasis) is not None:
        if not (coloring.is_figure or emphasis.is_culprit[scene.foreground].all()):
            entries.append(_AFFECTED)
        if len(scene.foreground) < len(scene.in_view):
            entries.append(_RECEDED)
    return entries


def _categories(scene: Scene, numbers: Array) -> list[LegendEntry]:
    """With more categories than colours, an entry names the first that has its colour, and counts the others."""
    colors, firsts, counts = np.unique(numbers % len(GROUP_COLORS), return_index=True, return_counts=True)
    names = map(_shortened, scene.unit_coloring.names(numbers[firsts].tolist()))
    return [
        LegendEntry("dot", GROUP_COLORS[color], name if count == 1 else f"{name} and {count - 1:,} more")
        for color, name, count in zip(colors.tolist(), names, counts.tolist(), strict=True)
    ]


def _title(scene: Scene) -> str:
    figure = scene.color_figure
    return _shortened(scene.unit_coloring.by.removeprefix(LOGGED) if figure is None else figure.title)


def _ramp(scene: Scene, title: str, values: Array) -> LegendEntry:
    unit = "" if scene.color_figure is None else scene.color_figure.unit
    low, high = scene.unit_coloring.scale
    text = f"{title}: {low:z,.10g} to {high:z,.10g}{'' if unit in ('', '%', '°') else ' '}{unit}"
    slack = _SLACK * (high - low)
    is_exceeded = np.nanmax(values) > high + slack or np.nanmin(values) < low - slack
    return LegendEntry("ramp", RAMP, f"{text}, and beyond" if is_exceeded else text)


def _shortened(name: str) -> str:
    return printable(name if len(name) <= _LONGEST_NAME + 3 else f"{name[:_LONGEST_NAME]}...")
