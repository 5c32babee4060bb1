"""Collects the timings and counts of each tick in the background."""

from pathviz.analysis.statistics.profile import Profile, ProfileTable
from pathviz.app.shell.actions import panel_action
from pathviz.app.shell.feature import Feature
from pathviz.app.shell.parts import Dock, Panel
from pathviz.app.shell.workspace import Workspace

PROFILER = Panel("Profiler", Dock.UNDER_THE_MAP)


def profile_of(work: Workspace) -> ProfileTable | None:
    timeline = work.timeline
    return work.analysis.follow("profile", lambda: Profile(timeline)).result


FEATURE = Feature(actions=(panel_action("profiler.panel", PROFILER, "Profiler"),))
