"""The Profiler panel: what each tick cost, and the searches behind a spike."""

import numpy as np
from imgui_bundle import ImVec2, imgui

from pathviz.analysis.statistics.profile import ProfileTable
from pathviz.app.features.profiler.feature import PROFILER, profile_of
from pathviz.app.features.search.probing import show_search
from pathviz.app.shell.colors import DIM
from pathviz.app.shell.feature import FeatureUi
from pathviz.app.shell.plots import peaks, plot_line, time_plot
from pathviz.app.shell.widgets import as_label, fact_table, show_text, toggle, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.draw.colors import GREY, ORANGE, PINK, SKY, YELLOW
from pathviz.records import NONE

_SIDE = 236  # points
_COLORS = (ORANGE, SKY, PINK, YELLOW)
_PLOTS = {"Time": (), "Expansions": ("expansions",), "Queue and cache": ("queue depth", "cache hits", "searches")}
_MOST_SEARCHES = 12


class ProfilerPanel:
    def __init__(self) -> None:
        self._plot = "Time"

    def __call__(self, work: Workspace) -> None:
        if (table := profile_of(work)) is None:
            show_text("Reading the run.", DIM)
            return
        imgui.begin_child("tick", ImVec2(_SIDE, 0))
        _tick(work, table)
        imgui.end_child()
        imgui.same_line()
        imgui.begin_child("plots")
        for name in _PLOTS:
            self._plot = name if toggle(name, name == self._plot) else self._plot
            imgui.same_line(0, 3)
        imgui.same_line(0, 12)
        _spikes(work, table)
        if self._plot == "Time" and not table.stages:
            show_text("This run has no timings. A trace gives them with the event timings.", DIM)
        else:
            _plot(work, table, self._plot)
        imgui.end_child()


def _plot(work: Workspace, table: ProfileTable, name: str) -> None:
    columns = {key: table.counts[key] for key in _PLOTS[name]} or dict(list(table.stages.items())[:3])
    with time_plot(work, name, "a tick" if _PLOTS[name] else "ms") as is_shown:
        if is_shown and not _PLOTS[name]:
            plot_line("all", *peaks(work, table.times, table.totals), GREY, weight=1)
        for (label, values), color in zip(columns.items() if is_shown else (), _COLORS, strict=False):
            plot_line(label.replace("_", " ")[:22], *peaks(work, table.times, values), color, weight=1)


def _spikes(work: Workspace, table: ProfileTable) -> None:
    imgui.set_next_item_width(-1)
    if not imgui.begin_combo("##spikes", "Spikes"):
        tooltip("The costliest ticks")
        return
    for row in table.spikes:
        cost = (
            f"{table.totals[row]:.2f} ms, " if table.stages else ""
        ) + f"{table.counts['expansions'][row]:,.0f} expansions"
        if imgui.selectable(f"{table.times[row]:g} s: {cost}###spike {row}", False)[0]:
            work.playhead.seek(float(table.times[row]))
    imgui.end_combo()


def _tick(work: Workspace, table: ProfileTable) -> None:
    timeline, time = work.timeline, work.scene.frame.time
    row = min(int(np.searchsorted(table.times, time - 1e-9)), len(table.times) - 1)
    show_text(
        f"Tick {timeline.tick_at(table.times[row])}" + (f" took {table.totals[row]:.2f} ms" if table.stages else "")
    )
    numbers = range(timeline.searches.count_until(timeline.before(time).time), timeline.searches.count_until(time))
    for number in sorted(numbers[:500], key=lambda n: -(timeline.searches[n].expansions or 0))[:_MOST_SEARCHES]:
        search = timeline.searches[number]
        whose = "A search" if search.unit == NONE else f"Search for {timeline.label(search.unit)[:12]}"
        cost = "" if search.expansions is None else f": {search.expansions:,} nodes"
        if imgui.small_button(f"{as_label(whose)}{cost}###search {number}"):
            show_search(work, number)
        tooltip("Show it")
    stages = sorted(table.stages.items(), key=lambda item: -item[1][row])
    fact_table("stages", [(stage.replace("_", " "), f"{values[row]:.3f} ms") for stage, values in stages])


def ui() -> FeatureUi:
    return FeatureUi({PROFILER: ProfilerPanel()})
