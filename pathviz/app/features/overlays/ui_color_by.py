"""The control that chooses what the units' colours show."""

from collections.abc import Iterator

from pathviz.analysis.units.figures import LOGGED, UnitFigure
from pathviz.app.features.units.figures import figures_in, unfinished_text
from pathviz.app.shell.colors import DIM
from pathviz.app.shell.widgets import dropdown, field_label, show_text, small_print
from pathviz.app.shell.workspace import Workspace
from pathviz.overlays.unit_coloring import CATEGORIES

_LABEL_WIDTH = 88  # points
_HELP = "What the colours of units show. Grey is for a unit that has no such value."


def color_by_control(work: Workspace) -> None:
    coloring, figure = work.viewer.unit_coloring, work.scene.color_figure
    current = coloring.by.removeprefix(LOGGED) if figure is None else _title_of(figure)
    field_label("Colour by", _LABEL_WIDTH)
    if picked := dropdown("color by", current, _titles(work), -1, f"{_HELP}\n{figure.help}." if figure else _HELP):
        coloring.by = _keys_by_title(work)[picked]
    if waiting := unfinished_text(work, [coloring.by]):
        with small_print():
            show_text(waiting, DIM)


def _titles(work: Workspace) -> Iterator[str]:
    """Yields the choices. Finding them starts a job that reads the whole run, so that waits until the list is open."""
    yield from _keys_by_title(work)


def _keys_by_title(work: Workspace) -> dict[str, str]:
    figures = figures_in(work).offered(work.scene.frame).values()
    return {key: key for key in CATEGORIES} | {_title_of(figure): figure.key for figure in figures}


def _title_of(figure: UnitFigure) -> str:
    return f"{figure.title} (logged)" if figure.title in CATEGORIES else figure.title
