"""Getting a second future to compare with, and going between futures."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pathviz import resources
from pathviz.analysis.diff.divergence import Divergence
from pathviz.app.request import Branch, OpenRequest, first_look, read, start
from pathviz.app.workspace import Workspace
from pathviz.errors import printable
from pathviz.multiplayer.lab.source import LabSource
from pathviz.records import NONE
from pathviz.scenario.scenario import Scenario
from pathviz.sources.comparison_runs import RERUNS, TODAY, rerun_of
from pathviz.sources.live import LiveSource
from pathviz.timeline.pairing import Pairing
from pathviz.world.ground import Rect

_CLOSE_UP = 9  # tiles each way


def compare(work: Workspace, rival: str) -> None:
    """With a preset, today's engine, or a file."""
    work.futures.check_room()
    shown = work.future

    def rerun() -> Branch:
        scenario, agenda = rerun_of(shown.source.recording or shown.reading.content, rival)
        work.loader.wait_for_kernels()
        title = "on today's engine" if rival == TODAY else f"preset {rival}"
        past = shown.source.recording
        live = LabSource.repeat(past, scenario) if past and scenario.network else LiveSource.rerun(scenario, agenda)
        return replace(shown, source=live, title=title, forked_at=None)

    def other_file() -> Branch:
        reading = read(request := OpenRequest(resources.find(rival)))
        if is_scenario := isinstance(reading.content, Scenario):
            work.loader.wait_for_kernels()
        return replace((start if is_scenario else first_look)(request, reading), title=printable(request.path.name))

    def deliver(future: Branch) -> None:
        if shown.title == Branch.title and rival != TODAY:
            shown.title = (
                f"preset {work.tuning.preset}" if work.tuning and rival in RERUNS else printable(shown.path.name)
            )
        work.futures.add(future)
        work.futures.compare_with(future)
        work.panel_to_show = "Futures"
        work.tell(future.source.notice)

    job = rerun if rival in RERUNS else other_file
    work.loader.do("Opening the second future", job, deliver, work.complain, lambda future: future.source.close())


def show(work: Workspace, future: Branch) -> None:
    """The one that was shown becomes the other, if this was."""
    futures, selected = work.futures, Pairing(work.timeline, future.source.timeline).theirs(work.viewer.selected)
    futures.show(future, futures.shown if future is futures.other else futures.other)
    work.select(selected[selected != NONE])


def close(work: Workspace, future: Branch) -> None:
    if future is work.future:
        show(work, work.futures.other or next(one for one in work.futures.all if one is not future))
    work.futures.retire(future)


def go_to(work: Workspace, found: Divergence) -> None:
    unit = found.difference.units[work.futures.pair.index(work.future)]
    work.playhead.seek(found.time)
    work.select(np.array([] if unit == NONE else [unit], np.int64))
    if (place := next(filter(None, found.places), None)) and not is_in_view(work, place):
        work.look_at(Rect(place[0] - _CLOSE_UP, place[1] - _CLOSE_UP, 2 * _CLOSE_UP, 2 * _CLOSE_UP))


def is_in_view(work: Workspace, place: tuple[float, float]) -> bool:
    """And large enough to make out."""
    return work.scene.pixels_per_tile >= 12 and float(work.scene.visible.distance_to(*np.array(place))) == 0


def divergences(work: Workspace) -> dict[str, Divergence]:
    """By their labels."""
    if (comparison := work.futures.comparison) is None:
        return {}
    first, parting = comparison.first, comparison.parting
    is_one = first and parting and (first.time, first.difference) == (parting.time, parting.difference)
    found = {"First difference": None if is_one else first, "They part": parting}
    return {label: one for label, one in found.items() if one is not None}


def show_desync(work: Workspace, sides: Sequence[Branch], first: Divergence | None) -> None:
    for side in sides:
        work.futures.check_room()
        work.futures.add(side)
    work.futures.show(*sides)
    work.panel_to_show, sides[0].source.notice = "Futures", "Out of sync."
    if first is not None:
        go_to(work, first)
        sides[
            0
        ].source.notice += (
            f" The runs of {sides[0].title} and {sides[1].title} first differ at {first.when}: {first.what}."
        )
