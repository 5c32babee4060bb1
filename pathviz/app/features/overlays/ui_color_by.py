"""The control that chooses what the units' colours show."""

from pathviz.analysis.units.figures import LOGGED
from pathviz.app.features.units.figures import figures_in, unfinished_text
from pathviz.app.shell.colors import DIM
from pathviz.app.shell.widgets import dropdown, field_label, show_text, small_print
from pathviz.app.shell.workspace import Workspace
from pathviz.overlays.unit_coloring import CATEGORIES

_LABEL_WIDTH = 88  # points
_HELP = "What the colours of units show. Grey is for a unit that has no such value."


def color_by_control(work: Workspace) -> None:
    coloring, offered = work.viewer.unit_coloring, figures_in(work).offered(work.scene.frame)
    titles = {key: key for key in CATEGORIES}
    titles |= {key: f"{one.title} (logged)" if one.title in CATEGORIES else one.title for key, one in offered.items()}
    field_label("Colour by", _LABEL_WIDTH)
    help = f"{_HELP}\n{offered[coloring.by].help}." if coloring.by in offered else _HELP
    current = titles.get(coloring.by, coloring.by.removeprefix(LOGGED))
    if picked := dropdown("color by", current, titles.values(), -1, help):
        coloring.by = next(key for key, title in titles.items() if title == picked)
    if waiting := unfinished_text(work, [coloring.by]):
        with small_print():
            show_text(waiting, DIM)
