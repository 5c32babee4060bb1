"""Moves the floor cut, and says on the map when it hides something."""

import math
from collections.abc import Iterator
from functools import partial

from pathviz.app.shell.actions import UiAction
from pathviz.app.shell.feature import Feature
from pathviz.app.shell.keys import key_of
from pathviz.app.shell.parts import Banner
from pathviz.app.shell.request import OpenRequest
from pathviz.app.shell.workspace import Workspace
from pathviz.render.floor_cut import FloorCut, cuts_between_storeys
from pathviz.timeline.place_text import height_text


def _next_cut(work: Workspace, direction: int) -> float | None:
    """Returns the cut that shows one more storey or one less, or None if there is no such storey."""
    if (look := work.viewer.camera.mesh) is None:
        return None
    slack = look.model.mesh.headroom / 2  # a cut that is this near hides the same floors
    cuts = cuts_between_storeys(look.model)[::direction]
    return next((cut for cut in cuts if cut * direction > look.cut * direction + slack), None)


def _step(work: Workspace, direction: int) -> None:
    if (cut := _next_cut(work, direction)) is not None:
        work.viewer.floor_cut.set_by_hand(cut)


def _can_step(work: Workspace, direction: int) -> bool:
    return _next_cut(work, direction) is not None


def _show_all(work: Workspace) -> None:
    work.viewer.floor_cut.set_by_hand(math.inf)


def _is_cut(work: Workspace) -> bool:
    return math.isfinite(work.scene.cut)


def _banners(work: Workspace) -> Iterator[Banner]:
    if _is_cut(work):
        why = "" if work.scene.cut == work.viewer.floor_cut.height else ", to show the selected unit"
        text = f"Everything above {height_text(work.timeline.space, work.scene.cut)} is hidden{why}."
        yield Banner(f"{text} {key_of(work, 'floors.show_all')} shows all floors.")


def _on_select(work: Workspace) -> None:
    work.viewer.floor_cut.follows_unit = True


def _on_open(work: Workspace, request: OpenRequest, is_new_file: bool) -> None:
    if is_new_file:
        work.viewer.floor_cut = FloorCut()


FEATURE = Feature(
    actions=(
        UiAction("floors.down", "Hide the top floor", partial(_step, direction=-1), partial(_can_step, direction=-1)),
        UiAction("floors.up", "Show one more floor", partial(_step, direction=1), partial(_can_step, direction=1)),
        UiAction("floors.show_all", "Show all floors", _show_all, _is_cut),
    ),
    banners=_banners,
    on_select=_on_select,
    on_open=_on_open,
)
