"""The camera's actions."""

from functools import partial

from pathviz.app.features.camera.following import follow, following_hint, toggle_following
from pathviz.app.shell.actions import UiAction
from pathviz.app.shell.feature import Feature
from pathviz.app.shell.workspace import Workspace
from pathviz.world.ground import Rect

_PAN, _TURN, _ZOOM = 60, 25, 1.3
_MARGIN = 5  # tiles, or metres of a navmesh, round the selection


def _toggle_3d(work: Workspace) -> None:
    work.viewer.camera.is_3d = not work.viewer.camera.is_3d


def _zoom(work: Workspace, factor: float) -> None:
    camera = work.viewer.camera
    camera.zoom(factor, camera.width / 2, camera.height / 2)


def _look_at_selection(work: Workspace) -> None:
    feet, margin = work.scene.feet(work.scene.selected_rows), _MARGIN * work.scene.metre
    low, high = feet[:, :2].min(axis=0) - margin, feet[:, :2].max(axis=0) + margin
    work.look_at(Rect(*low.tolist(), *(high - low).tolist()), float(feet[:, 2].mean()))


def _pan(work: Workspace, x: float = 0, y: float = 0) -> None:
    work.is_following = False
    work.viewer.camera.pan(x, y)


def _orbit(work: Workspace, turn: float) -> None:
    work.viewer.camera.orbit(turn, 0)


def _is_3d(work: Workspace) -> bool:
    return work.viewer.camera.is_3d


FEATURE = Feature(
    actions=(
        UiAction("camera.toggle_3d", "3D view", _toggle_3d, is_on=_is_3d),
        UiAction(
            "camera.follow",
            "Follow the selection",
            toggle_following,
            lambda work: work.has_selection or work.is_following,
            is_on=lambda work: work.is_following,
        ),
        UiAction("camera.fit", "Show the whole map", lambda work: work.look_at(work.source.bounds)),
        UiAction("camera.to_selection", "Go to the selection", _look_at_selection, lambda work: work.has_selection),
        UiAction("camera.zoom_in", "Zoom in", partial(_zoom, factor=_ZOOM), repeats=True),
        UiAction("camera.zoom_out", "Zoom out", partial(_zoom, factor=1 / _ZOOM), repeats=True),
        UiAction("camera.pan_left", "Pan left", partial(_pan, x=_PAN), repeats=True),
        UiAction("camera.pan_right", "Pan right", partial(_pan, x=-_PAN), repeats=True),
        UiAction("camera.pan_up", "Pan up", partial(_pan, y=_PAN), repeats=True),
        UiAction("camera.pan_down", "Pan down", partial(_pan, y=-_PAN), repeats=True),
        UiAction("camera.orbit_left", "Orbit left", partial(_orbit, turn=_TURN), _is_3d, repeats=True),
        UiAction("camera.orbit_right", "Orbit right", partial(_orbit, turn=-_TURN), _is_3d, repeats=True),
    ),
    late_update=follow,
    hint=following_hint,
)
