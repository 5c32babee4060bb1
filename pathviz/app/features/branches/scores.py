"""The scores of all open branches, each compared with that of one of them."""

from typing import NamedTuple

from pathviz.analysis.score.change import gain
from pathviz.app.features.score.scoring import ScoreSoFar, score_job
from pathviz.app.shell.branches import Branch
from pathviz.app.shell.workspace import Workspace

_SAME_SECONDS, _SAME_SHARE = 1, 0.02  # two scores whose lengths differ by less than either can be compared


class ScoreColumn(NamedTuple):
    branch: Branch
    scored: ScoreSoFar | None  # None until its first result
    is_comparable: bool  # with the base
    gains: dict[str, int]  # for each figure that it shares with the base: 1 if it is better, -1 if worse, or else 0


def base_of(work: Workspace) -> Branch:
    """Returns the branch that the others are compared with: the older of the two in view, or else the oldest."""
    branches = work.branches
    return branches.all[0] if branches.other is None else branches.pair[0]


def score_columns(work: Workspace) -> list[ScoreColumn]:
    """Returns a column for each branch. The base is first, and then any other that is in view."""
    base, pair = base_of(work), work.branches.pair
    branches = sorted(work.branches.all, key=lambda branch: (branch is not base, branch not in pair))
    results = [score_job(work, branch).result for branch in branches]
    columns = []
    for branch, scored in zip(branches, results, strict=True):
        if (first := results[0]) is not None and scored is not None and can_compare(first, scored):
            columns.append(ScoreColumn(branch, scored, True, _gains(first, scored)))
        else:
            columns.append(ScoreColumn(branch, scored, False, {}))
    return columns


def can_compare(one: ScoreSoFar, other: ScoreSoFar) -> bool:
    """True if two runs have got equally far, or the shorter is done. Otherwise it has had less time to lose."""
    shorter, longer = sorted((one, other), key=lambda scored: scored.seconds)
    return shorter.is_done or longer.seconds - shorter.seconds <= max(_SAME_SECONDS, _SAME_SHARE * longer.seconds)


def _gains(base: ScoreSoFar, other: ScoreSoFar) -> dict[str, int]:
    before, after = base.score.figures, other.score.figures
    return {name: gain(name, before[name], after[name]) for name in before.keys() & after.keys()}


def branches_behind(work: Workspace) -> list[Branch]:
    """Returns the live branches that have neither ended nor been simulated as far as the furthest branch."""
    end = furthest_end(work)
    running = [branch for branch in work.branches.all if branch.source.live and not branch.source.is_over]
    return [branch for branch in running if branch.source.timeline.end < end - _SAME_SECONDS]


def furthest_end(work: Workspace) -> float:
    return max(branch.source.timeline.end for branch in work.branches.all)


def catch_up(work: Workspace) -> None:
    """Simulates every live branch as far as the furthest, so that their scores can be compared."""
    end, behind = furthest_end(work), branches_behind(work)
    work.playhead.run_to(end)  # which the compared branch follows
    for branch in behind:
        if branch.source.live is not None:
            branch.source.live.simulate_to(end)
