"""The shortest path on a navmesh, beside the path that a selected unit logged."""

import numpy as np

from pathviz.analysis.searches.path_comparison import PathComparison, PathVerdict, compare_path
from pathviz.draw import labels
from pathviz.draw.colors import INK, rgba
from pathviz.draw.primitives import Draw
from pathviz.overlays.logged import Logged
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import Scene
from pathviz.records import Floats

_SHORTEST, _PARTING = "#3dffd0", "#ff8c42"
_MOST_UNITS = 3  # each takes a search


def _draw(draw: Draw, scene: Scene) -> None:
    if scene.mesh is not scene.frame.mesh or len(scene.selected_rows) > _MOST_UNITS:
        return
    for row in scene.units[scene.selected_rows]:
        comparison = compare_path(scene.timeline, int(row.id), int(row.path))
        if comparison is not None and comparison.verdict is not PathVerdict.SHORTEST:
            _draw_comparison(draw, scene, comparison)


def _draw_comparison(draw: Draw, scene: Scene, comparison: PathComparison) -> None:
    if (shortest := comparison.shortest) is None:
        return
    draw.polyline(shortest.points, rgba(INK, 0.6), width=4.5, on_top=True)
    draw.polyline(shortest.points, _SHORTEST, width=2.2, on_top=True)
    space, longest = scene.timeline.space, np.linalg.norm(np.diff(shortest.points, axis=0), axis=1).argmax()
    middle = shortest.points[longest : longest + 2].mean(axis=0)
    labels.add(draw, labels.NOTE, middle, f"shortest: {space.length(shortest.length)}", _SHORTEST, gap=2)
    amount = comparison.amount(space) + (", but cheaper" if comparison.verdict is PathVerdict.CHEAPER else "")
    if comparison.parting is not None:
        _draw_cause(draw, comparison.parting.portal, f"the paths part here: {amount}")
    elif comparison.worst_turn is not None:
        _draw_cause(draw, comparison.worst_turn[None], f"needless turn: {amount}")


def _draw_cause(draw: Draw, ends: Floats, label: str) -> None:
    draw.line(ends[0], ends[-1], _PARTING, width=4, on_top=True)
    draw.circle(ends, 0, _PARTING, fill=True, min_pixels=4.5, on_top=True)
    labels.add(draw, labels.NOTE, ends[ends[:, 1].argmin()], label, gap=5)


SHORTEST_PATH = Overlay(
    "shortest-path",
    "Shortest path",
    f"On a navmesh, for up to {_MOST_UNITS} selected units whose paths are not the shortest.",
    (LegendEntry("line", _SHORTEST, "the shortest path"), LegendEntry("line", _PARTING, "portal where they part")),
    _draw,
    is_default=True,
    needs_kernels=True,
    needs="navmesh",
    logs=Logged.PATHS,
)
