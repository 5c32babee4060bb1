"""What the smaller actions do: those of the playhead, the camera, the panels and the search player."""

from collections.abc import Callable

import numpy as np

from pathviz.app import comparing
from pathviz.app.editor import edits
from pathviz.app.editor.backups import left_behind
from pathviz.app.toolbox import EDITORS_OWN, Tool
from pathviz.app.workspace import Workspace
from pathviz.sources import unsaved
from pathviz.sources.playhead import SPEEDS
from pathviz.world.ground import Rect


def play_or_pause(work: Workspace) -> None:
    work.playhead.pause() if work.playhead.is_playing else work.playhead.play()


def play_backwards(work: Workspace) -> None:
    work.playhead.pause() if work.playhead.is_backwards else work.playhead.play(backwards=True)


def offer_unsaved(work: Workspace) -> None:
    work.leftovers, work.options.editor.offers = unsaved.leftovers(), left_behind()
    work.tell("There are none." * (not work.leftovers and not work.options.editor.offers))


def switch_editor(work: Workspace) -> None:
    edits.close_editor(work) if work.options.editor.is_open else edits.open_editor(work)


def take_up(tool: Tool) -> Callable[[Workspace], None]:
    def take_up(work: Workspace) -> None:
        if tool in EDITORS_OWN:
            edits.open_editor(work)
        work.tool = tool

    return take_up


def remove_selection(work: Workspace) -> None:
    edits.remove(work, work.viewer.selected)


def switch_following(work: Workspace) -> None:
    work.tuner.follows_slider, work.panel_to_show = not work.tuner.follows_slider, "Parameters"
    if work.tuner.follows_slider:
        work.playhead.pause()


def switch_sides(work: Workspace) -> None:
    work.futures.is_side_by_side = not work.futures.is_side_by_side


def swap(work: Workspace) -> None:
    comparing.show(work, work.futures.other or work.future)


def to_parting(work: Workspace) -> None:
    comparing.go_to(work, [*comparing.divergences(work).values()][-1])


def switch_overlay(work: Workspace, name: str) -> None:
    work.viewer.overlays ^= {name}


def switch_panel(work: Workspace, title: str) -> None:
    work.open_panels.remove(title) if title in work.open_panels else work.show_panel(title)


def change_speed(work: Workspace, notches: int) -> None:
    work.playhead.set_speed(SPEEDS[min(max(SPEEDS.index(work.playhead.speed) + notches, 0), len(SPEEDS) - 1)])


def switch_view(work: Workspace) -> None:
    work.viewer.camera.is_3d = not work.viewer.camera.is_3d


def zoom(work: Workspace, factor: float) -> None:
    camera = work.viewer.camera
    camera.zoom(factor, camera.width / 2, camera.height / 2)


def look_at_selection(work: Workspace) -> None:
    places = work.scene.positions[work.scene.selected_rows]
    low, high = places.min(axis=0) - 5, places.max(axis=0) + 5
    work.look_at(Rect(*low.tolist(), *(high - low).tolist()))


def cancel(work: Workspace) -> None:
    work.select(np.zeros(0, np.int64))
    work.tool, work.inquiry.rival_search = Tool.SELECT, ""


def step_search(work: Workspace, expansions: int) -> None:
    """A search is first shown whole, and the first step forwards starts it from the beginning."""
    if (player := work.scene.player) is not None:
        work.playhead.pause()
        work.is_search_playing, work.panel_to_show = False, "Search"
        work.viewer.overlays.add("search")
        player.seek(1 if player.is_untouched and expansions == 1 else player.position + expansions)


def play_search(work: Workspace) -> None:
    if (player := work.scene.player) is not None:
        was_playing = work.is_search_playing
        step_search(work, -player.position if player.is_at_end else 0)
        work.is_search_playing = not was_playing


def ask_where_to_extract(work: Workspace) -> None:
    work.inquiry.finding_to_extract, work.dialog = None, "extract"
