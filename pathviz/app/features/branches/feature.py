"""Opens a second branch to compare with, and goes between branches."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from pathviz import resources
from pathviz.analysis.diff.divergence import Divergence
from pathviz.app.features.branches.commands import FUTURES, can_command
from pathviz.app.features.branches.other_pane import on_select, update_other_pane
from pathviz.app.shell.actions import UiAction, panel_action
from pathviz.app.shell.branches import Branch, preview_branch, start_run
from pathviz.app.shell.colors import GOOD, NOTICE
from pathviz.app.shell.feature import Feature
from pathviz.app.shell.files import FileDialog
from pathviz.app.shell.parts import Banner, TimelineMark
from pathviz.app.shell.request import OpenRequest, read_request
from pathviz.app.shell.workspace import Workspace
from pathviz.draw.colors import RED
from pathviz.errors import printable
from pathviz.formats.files import SUFFIXES
from pathviz.formats.recording.recording import Recording
from pathviz.multiplayer.lab.source import LabSource
from pathviz.records import NONE
from pathviz.scenario.parameters import PRESETS
from pathviz.scenario.scenario import Scenario
from pathviz.sources.comparison import Comparison
from pathviz.sources.comparison_runs import RERUNS, TODAY, rerun_of
from pathviz.sources.live import LiveSource
from pathviz.sources.rewinding import OTHER_ENGINE
from pathviz.sources.source import recorded_source
from pathviz.timeline.pairing import Pairing
from pathviz.world.ground import Rect

_CLOSE_UP = 9  # tiles each way


def compare(work: Workspace, versus: str) -> None:
    """Opens a second branch to compare with. `versus` is a preset, TODAY, or a file."""
    work.branches.check_limit()
    shown = work.branch

    def rerun() -> Branch:
        scenario, agenda = rerun_of(shown.source.recording or shown.opened.content, versus)
        work.kernels.wait()
        title = "on today's engine" if versus == TODAY else f"preset {versus}"
        past = shown.source.recording
        live = LabSource.repeat(past, scenario) if past and scenario.network else LiveSource.rerun(scenario, agenda)
        return replace(shown, source=live, title=title, forked_at=None)

    def other_file() -> Branch:
        opened = read_request(request := OpenRequest(resources.find(versus)))
        open_branch = preview_branch
        if isinstance(opened.content, Scenario):
            work.kernels.wait()
            open_branch = start_run
        return replace(open_branch(request, opened), title=printable(request.path.name))

    def deliver(branch: Branch) -> None:
        if shown.title == Branch.title and versus != TODAY:
            shown.title = (
                f"preset {work.tuning.preset}" if work.tuning and versus in RERUNS else printable(shown.path.name)
            )
        work.branches.add(branch)
        work.branches.compare_with(branch)
        work.show_panel(FUTURES)
        work.notify(branch.source.notice)

    job = rerun if versus in RERUNS else other_file
    work.jobs.start("Opening the second future", job, deliver, discard=lambda branch: branch.source.close())


def show_branch(work: Workspace, branch: Branch) -> None:
    """Shows a branch. If it was the one being compared with, the two change roles and keep their panes."""
    branches, selected = work.branches, Pairing(work.timeline, branch.source.timeline).theirs(work.viewer.selected)
    branches.show(branch, branches.shown if branch is branches.other else branches.other)
    work.select(selected[selected != NONE])


def close_branch(work: Workspace, branch: Branch) -> None:
    if branch is work.branch:
        show_branch(work, work.branches.other or next(one for one in work.branches.all if one is not branch))
    work.branches.retire(branch)


def go_to_divergence(work: Workspace, found: Divergence) -> None:
    shown = work.branches.pair.index(work.branch)
    unit = found.difference.units[shown]
    work.playhead.seek(found.time)
    work.select(np.array([] if unit == NONE else [unit], np.int64))
    if (place := found.places[shown] or found.places[1 - shown]) and not _is_easy_to_see(work, place):
        work.look_at(Rect(*place).widened(_CLOSE_UP * work.scene.metre), found.heights[shown])


def _is_easy_to_see(work: Workspace, place: tuple[float, float]) -> bool:
    """True if a place is in view, and the zoom is close enough to make it out."""
    return work.scene.pixels_per_metre >= 12 and float(work.scene.visible.distance_to(*np.array(place))) == 0


def divergences(work: Workspace) -> dict[str, Divergence]:
    """Returns the first difference and the first in which units exist or where they are, by their labels."""
    if (comparison := work.branches.comparison) is None:
        return {}
    first, parting = comparison.first, comparison.parting
    is_one = first and parting and (first.time, first.difference) == (parting.time, parting.difference)
    found = {"First difference": None if is_one else first, "They part": parting}
    return {label: one for label, one in found.items() if one is not None}


def sameness_text(work: Workspace, comparison: Comparison) -> str:
    """Returns what can be said of two branches in which no unit has been found to differ."""
    if not comparison.has_compared:
        return "They have had no frame at the same time, so no positions have been compared."
    start, end = max(one.timeline.start for one in comparison.sources), comparison.compared_to
    span = f"up to {max(end, start):.1f} s"
    if start > min(one.timeline.start for one in comparison.sources):
        span = f"from {start:.1f} to {max(end, start):.1f} s"
    text = f"No unit has moved differently, {span}." if comparison.first else f"They are the same so far, {span}."
    shorter, longer = sorted(work.branches.pair, key=lambda branch: branch.source.timeline.end)
    has_ended = shorter.source.is_over and not shorter.source.live and shorter.source.timeline.end <= end
    if has_ended and longer.source.timeline.end > end:
        text += f" {shorter.letter} ends there, and {longer.letter} goes on."
    return text


def show_desync(
    work: Workspace, parent: Branch, runs: Iterable[tuple[str, Recording]], first: Divergence | None
) -> None:
    """Opens the named recordings of two peers that are out of sync, and goes to their first difference."""
    ours, theirs = (replace(parent, source=recorded_source(run), title=name, forked_at=None) for name, run in runs)
    for side in (ours, theirs):
        work.branches.check_limit()
        work.branches.add(side)
    work.branches.show(ours, theirs)
    work.show_panel(FUTURES)
    ours.source.notice = "Out of sync."
    if first is not None:
        go_to_divergence(work, first)
        ours.source.notice += (
            f" The runs of {ours.title} and {theirs.title} first differ at {first.when}: {first.what}."
        )


def _ask_for_file(work: Workspace) -> None:
    work.open_dialog(FileDialog("Compare with a file", "Open", SUFFIXES, lambda path: compare(work, str(path))))


def _toggle_side_by_side(work: Workspace) -> None:
    work.branches.is_side_by_side = not work.branches.is_side_by_side


def _swap(work: Workspace) -> None:
    show_branch(work, work.branches.other or work.branch)


def _to_divergence(work: Workspace) -> None:
    go_to_divergence(work, [*divergences(work).values()][-1])


def _is_comparing(work: Workspace) -> bool:
    return work.branches.other is not None


def _is_recording(work: Workspace) -> bool:
    return can_command(work) and work.live is None


def _update(work: Workspace) -> None:
    update_other_pane(work)
    if work.branches.second is not None:
        work.branches.second.marks = divergences(work)


def _on_open(work: Workspace, request: OpenRequest, is_new_file: bool) -> None:
    if work.branch.stream and len(work.branches.all) > 1:
        work.open_panels.add(FUTURES)
    if request.compare:
        work.branches.is_side_by_side = request.side_by_side
        compare(work, request.compare)


def _banners(work: Workspace) -> Iterator[Banner]:
    if (recording := work.source.recording) is not None and not recording.is_of_this_engine:
        offer = {"Run its commands on today's engine": partial(compare, work, TODAY)}
        yield Banner(f"This recording plays whole. {OTHER_ENGINE}", NOTICE, {} if _is_comparing(work) else offer)


def _timeline_marks(work: Workspace) -> Iterator[TimelineMark]:
    for branch in work.branches.pair:
        if (time := branch.forked_at) is not None:
            yield TimelineMark(time, GOOD, f"{branch.letter} forks", partial(work.playhead.seek, time))
    for label, found in divergences(work).items():
        go = partial(go_to_divergence, work, found)
        yield TimelineMark(found.time, RED, f"{label}: {found.what}", go, 4, is_on_top=True)


COMPARE_ACTIONS = (
    *(
        UiAction(f"branches.compare_{name}", f"Compare with {name}", partial(compare, versus=name), can_command)
        for name in PRESETS
    ),
    UiAction("branches.compare_today", "Compare with today's engine", partial(compare, versus=TODAY), _is_recording),
    UiAction("branches.compare_file", "Compare with a file...", _ask_for_file),
)
FEATURE = Feature(
    actions=(
        *COMPARE_ACTIONS,
        UiAction(
            "branches.side_by_side",
            "Side by side",
            _toggle_side_by_side,
            _is_comparing,
            is_on=lambda work: work.branches.is_side_by_side,
        ),
        UiAction("branches.swap", "Show the other future", _swap, _is_comparing),
        UiAction(
            "branches.to_divergence",
            "Go to where the branches part",
            _to_divergence,
            lambda work: bool(divergences(work)),
        ),
        panel_action("branches.panel", FUTURES),
    ),
    update=_update,
    on_select=on_select,
    on_open=_on_open,
    banners=_banners,
    timeline_marks=_timeline_marks,
)
