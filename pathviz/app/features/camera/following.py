"""The camera that follows the selection."""

from dataclasses import replace

import numpy as np

from pathviz.app.shell.keys import key_of
from pathviz.app.shell.workspace import Workspace

_SLACK = (
    0.06  # of the view's size, by which the unit may leave the centre, so that a jostled unit does not shake the map
)


def toggle_following(work: Workspace) -> None:
    work.is_following = not work.is_following
    if work.is_following:
        follow(work, slack=0)


def follow(work: Workspace, slack: float = _SLACK) -> None:
    """Keeps the middle of the selected units near the middle of the view. It waits while none is on the map."""
    work.is_following &= len(work.viewer.selected) > 0
    scene, camera = work.scene, work.viewer.camera
    if not work.is_following or not len(scene.selected_rows):
        return
    point, size = scene.feet(scene.selected_rows).mean(axis=0), np.array([camera.width, camera.height])
    if camera.mesh is not None:
        camera.level = float(point[2])
    if not (np.abs(camera.to_screen(point)[0, :2] - size / 2) < size / 2).all():  # as after a jump in time
        camera.focus = (float(point[0]), float(point[1]))
    offset = np.nan_to_num(camera.to_screen(point)[0, :2] - size / 2)
    camera.pan(*(np.clip(offset, -slack * size, slack * size) - offset))
    if camera.focus != scene.focus:
        work.scene = replace(scene, visible=camera.visible(), focus=camera.focus)


def following_hint(work: Workspace) -> str:
    if not work.is_following or not len(selected := work.viewer.selected):
        return ""
    who = work.timeline.label(int(selected[0])) if len(selected) == 1 else f"{len(selected):,} units"
    absent = "" if work.has_selection else ", not on the map now"
    return f"The camera follows {who}{absent}. Pan, or press {key_of(work, 'camera.follow')}, to stop."
