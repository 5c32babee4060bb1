"""The Chokepoints panel: chokepoints and drawn lines ranked by their cost, with plots of the picked one."""

import numpy as np
from imgui_bundle import ImVec2, imgui

from pathviz.analysis.chokepoints.finder import CrossingLine
from pathviz.analysis.chokepoints.usage import Usage
from pathviz.analysis.statistics.unit_size import STATED_RADII
from pathviz.app.features.chokepoints.feature import CHOKEPOINTS, ChokepointsState, save_tables, size_in, usages_in
from pathviz.app.shell.colors import DIM
from pathviz.app.shell.feature import FeatureUi
from pathviz.app.shell.files import ask_where_to_save
from pathviz.app.shell.plots import peaks, plot_line, span_of, time_plot
from pathviz.app.shell.widgets import action_button, show_text, toggle, tooltip, visible_rows
from pathviz.app.shell.workspace import Workspace
from pathviz.draw.colors import GREY, ORANGE, SKY
from pathviz.formats import file_kinds
from pathviz.reports.chokepoints import shape_texts, size_text, sizes_of
from pathviz.world.ground import Rect

_TABLE, _FIELD = 272, 64  # points
_AROUND = 27  # radii that are shown beyond a chokepoint
_SMOOTH = 5  # seconds over which flow is averaged
_MOST_TRACK_POINTS = 20_000
_COLUMNS = {
    "lost, s": ("{lost:,.0f}", "Unit-seconds lost"),
    "queue": ("{longest_queue}", "The longest queue"),
    "wait, s": ("{median_wait:.0f}–{worst_wait:.0f}", "Seconds waited, from the median to the worst"),
    "flow": ("{flow}", "The flow while units queued, as a share of what the width allows. Blank if there was no queue"),
}


class ChokepointsPanel:
    def __init__(self) -> None:
        self._shows_tracks, self._typed_radius = False, 0.0

    def __call__(self, work: Workspace) -> None:
        imgui.begin_group()
        self._radius_field(work)
        if not (usages := usages_in(work)):
            imgui.end_group()
            show_text(
                "Looking at the map." if usages is None else "This map has no chokepoints. Draw a line to measure one.",
                DIM,
            )
            action_button(work, "tools.line", "Draw a line")
            return
        picked = next((usage for usage in usages if usage.line.name == work.state(ChokepointsState).picked), usages[0])
        _table(work, usages, picked)
        imgui.end_group()
        imgui.same_line()
        imgui.begin_child("picked")
        self._buttons(work, picked)
        show_text(_summary(work, picked), DIM)
        if len(picked.visits):
            (_tracks if self._shows_tracks else _flow)(work, picked)
        else:
            show_text(
                "No unit has come this way. The list is ranked as they do, and a click on it goes to the place.", DIM
            )
        imgui.end_child()

    def _buttons(self, work: Workspace, picked: Usage) -> None:
        for label, is_tracks in (("Flow and queue", False), ("Space and time", True)):
            self._shows_tracks = is_tracks if toggle(label, self._shows_tracks == is_tracks) else self._shows_tracks
            tooltip(
                "A line for each unit: how far it is beyond the passage's middle"
                if is_tracks
                else f"Flow is averaged over {_SMOOTH} s"
            )
            imgui.same_line(0, 12 if is_tracks else 3)
        if imgui.button("Save as CSV..."):
            ask_where_to_save(work, "Save the figures", "-chokepoints.csv", file_kinds.CHOKEPOINT_TABLE, save_tables)
        if picked.line in work.state(ChokepointsState).lines:
            imgui.same_line()
            if imgui.button(f"Remove {picked.line.name}"):
                work.state(ChokepointsState).lines.remove(picked.line)

    def _radius_field(self, work: Workspace) -> None:
        size, space = size_in(work), work.timeline.space
        imgui.align_text_to_frame_padding()
        show_text("For units of radius", DIM, wrap=False)
        imgui.same_line()
        imgui.set_next_item_width(_FIELD)
        has_changed, shown = imgui.input_double("##radius", size.radius * space.tile_size, 0, 0, "%.4g")
        if has_changed:
            self._typed_radius = shown
        if imgui.is_item_deactivated_after_edit():
            is_stated = STATED_RADII[0] <= self._typed_radius <= STATED_RADII[1]
            work.state(ChokepointsState).radius = self._typed_radius / space.tile_size if is_stated else None
        tooltip(size_text(size, space), "Type another to find the chokepoints for units of that size, or 0 to go back.")


def _table(work: Workspace, usages: list[Usage], picked: Usage) -> None:
    flags = imgui.TableFlags_.scroll_y.value | imgui.TableFlags_.row_bg.value
    if not imgui.begin_table("chokepoints", 1 + len(_COLUMNS), flags, ImVec2(_TABLE, 0)):
        return
    imgui.table_setup_scroll_freeze(0, 1)
    imgui.table_next_row(imgui.TableRowFlags_.headers.value)
    for title, (_, help) in {"name": ("", "Click one to go to it"), **_COLUMNS}.items():
        imgui.table_next_column()
        show_text(title, wrap=False)
        tooltip(help)
    for row in visible_rows(len(usages)):
        usage = usages[row]
        imgui.table_next_column()
        if imgui.selectable(usage.line.name, usage is picked, imgui.SelectableFlags_.span_all_columns.value)[0]:
            _go_to(work, usage.line)
        flow = "" if (share := usage.figures["share_of_capacity"]) is None else f"{share:.0%}"
        for shape, _ in _COLUMNS.values():
            imgui.table_next_column()
            show_text(shape.format(**usage.figures, flow=flow) if len(usage.visits) else "", wrap=False)
    imgui.end_table()


def _go_to(work: Workspace, line: CrossingLine) -> None:
    (x, y), reach = line.centre, _AROUND * size_in(work).radius + max(line.length or 0, line.width) / 2
    work.state(ChokepointsState).picked = line.name
    work.look_at(Rect(x - reach, y - reach * 0.6, 2 * reach, 1.2 * reach), line.height)


def _summary(work: Workspace, usage: Usage) -> str:
    one, figures = usage.line, usage.figures
    shape = ", ".join(filter(None, shape_texts(one, sizes_of(work.source), work.timeline.space)))
    flows = [
        f"{figures[key]} {way} ({figures[f'flow_{key}']:.2f}/s)"
        for key, way in zip(("forwards", "back"), one.directions, strict=True)
    ]
    text = f"{one.name}: {shape}. {', '.join(flows)}. Changes of direction: {figures['changes_of_direction']}."
    return text + (
        " Waits are inferred, since no unit has a goal." if usage.is_inferred and len(usage.visits) > 0 else ""
    )


def _flow(work: Workspace, usage: Usage) -> None:
    series = usage.series
    with time_plot(work, "flow", "units a second", "queue") as is_shown:
        if is_shown:
            plot_line("queue", *peaks(work, series["time"] + 0.5, series["queue"]), GREY, is_second=True)
            for key, way, color in zip(("forwards", "back"), usage.line.directions, (SKY, ORANGE), strict=True):
                mean = np.convolve(series[key], np.ones(_SMOOTH) / _SMOOTH)[_SMOOTH // 2 :][: len(series[key])]
                plot_line(way, *peaks(work, series["time"] + 0.5, mean), color)


def _tracks(work: Workspace, usage: Usage) -> None:
    (start, end), (forwards, back) = span_of(work), usage.line.directions
    space = work.timeline.space
    with time_plot(work, "tracks", f"{space.unit} {forwards}") as is_shown:
        for way, label, color in ((0, "not across", GREY), (1, forwards, SKY), (-1, back, ORANGE)) if is_shown else ():
            times, offsets = usage.tracks[way]
            rows = np.flatnonzero((times >= start) & (times <= end) | np.isnan(offsets))
            is_kept = (np.arange(len(rows)) % (len(rows) // _MOST_TRACK_POINTS + 1) == 0) | np.isnan(offsets[rows])
            plot_line(label, times[rows[is_kept]], offsets[rows[is_kept]] * space.tile_size, color, weight=1)


def ui() -> FeatureUi:
    return FeatureUi({CHOKEPOINTS: ChokepointsPanel()})
