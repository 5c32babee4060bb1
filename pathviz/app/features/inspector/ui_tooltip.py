"""The tooltip of the unit that the mouse points at, on the map or in a text."""

import numpy as np
from imgui_bundle import imgui

from pathviz.analysis.units.explanation import explain
from pathviz.analysis.units.wait_graph import waits_in
from pathviz.app.features.inspector.identity import identity_of
from pathviz.app.shell.colors import DIM
from pathviz.app.shell.widgets import show_text
from pathviz.app.shell.workspace import Workspace
from pathviz.overlays.findings import COLOR
from pathviz.records import NONE
from pathviz.timeline.event_text import reason
from pathviz.timeline.frames import State

_WIDTH = 300  # points
_MOST_EXPLAINED = 2000  # units on the map; with more, the wait graph of each frame would slow a run that is playing


def unit_tooltip(work: Workspace) -> None:
    if work.pointed is None or not imgui.internal.begin_tooltip_ex(
        imgui.internal.TooltipFlags_.override_previous.value, 0
    ):
        return
    (scene, unit), timeline = work.pointed, work.pointed.scene.timeline
    show_text(identity_of(timeline, unit), DIM, width=_WIDTH)
    if (row := int(scene.frame.rows_of(np.array([unit]))[0])) == NONE:
        show_text("It is not on the map at this time.", width=_WIDTH)
    elif work.can_analyse and (len(scene.units) <= _MOST_EXPLAINED or not work.playhead.is_playing):
        why = explain(timeline, waits_in(timeline, scene.frame, scene.findings), row)
        show_text(why.sentence, width=_WIDTH)
        if why.jam:
            show_text(why.jam, COLOR, width=_WIDTH)
    elif (own := scene.units[row]).state != State.UNKNOWN:
        why_text = reason(timeline, own.why, own.blocked_by)
        show_text(": ".join(filter(None, (State(own.state).name.capitalize(), why_text))), width=_WIDTH)
    imgui.end_tooltip()
