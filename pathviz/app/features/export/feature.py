"""Exports the view as it is on screen, or the run's events as a text log."""

import math
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from pathviz import limits
from pathviz.app.features.export.pictures import PictureExport
from pathviz.app.features.export.results import are_results_ready, copy_results, results_needed
from pathviz.app.shell.actions import UiAction
from pathviz.app.shell.branches import Branch
from pathviz.app.shell.feature import Feature
from pathviz.app.shell.files import ask_where_to_save
from pathviz.app.shell.parts import Dialog
from pathviz.app.shell.workspace import Workspace
from pathviz.errors import InputError, printable
from pathviz.formats import file_kinds
from pathviz.formats.log import write_log
from pathviz.formats.output import Output, Target
from pathviz.formats.video import picture_targets
from pathviz.render.panes import SecondRun
from pathviz.render.shot import RATE, USUAL_SECONDS, Shot
from pathviz.render.viewer import Viewer
from pathviz.timeline.event_kinds import kinds_of
from pathviz.timeline.event_text import LogFilter, unit_names

EXPORT = Dialog("Export", size=(540, 0))
EXPORTING = Dialog("Exporting", size=(420, 0), is_closable=False)
FORMATS = {"GIF": ".gif", "MP4": ".mp4", "PNG of this moment": ".png", "PNGs of a range": ".png", "Text log": ".txt"}


@dataclass
class ExportState:
    format: str = "GIF"
    start: float = 0
    end: float = math.inf
    size: tuple[int, int] = (0, 0)
    rate: int = RATE
    speed: float = 1
    has_legend: bool = True
    units: str = ""
    kinds_left_out: frozenset[str] = frozenset()
    running: PictureExport | None = None
    awaited: dict[Branch, float] | None = None  # how far each branch is to be analysed before its pictures are drawn
    is_analysed: bool = False


def _ask_what_to_export(work: Workspace) -> None:
    """Opens the export dialog. It offers the range, or else the seconds before the playhead."""
    work.playhead.pause()
    timeline, now, options = work.timeline, work.playhead.time, work.state(ExportState)
    start = max(now - USUAL_SECONDS, timeline.start)
    options.start, options.end = work.range or (start, min(start + USUAL_SECONDS, timeline.end))
    options.size = work.map_size
    work.open_dialog(EXPORT)
    options.units = ", ".join(timeline.roster[unit].name for unit in work.viewer.selected[:50].tolist())


def ask_where_to_export(work: Workspace) -> None:
    suffix = FORMATS[work.state(ExportState).format]
    ask_where_to_save(work, "Export to a file", suffix, partial(_targets, work), _export, "Export")


def _targets(work: Workspace, path: Path) -> list[Target]:
    if work.state(ExportState).format == "Text log":
        return [Target(path, file_kinds.LOG)]
    shot = _shot(work)
    return picture_targets(path, shot.size, len(_times(work, shot)))


def _export(work: Workspace, *outputs: Output) -> None:
    options, first = work.state(ExportState), outputs[0]
    if options.format == "Text log":
        _export_log(work, first)
        return
    shot = _shot(work)
    times = _times(work, shot)
    running = options.running = PictureExport(outputs, shot, times, options.rate)
    options.awaited, options.is_analysed = results_needed(work, times[-1]), False
    work.open_dialog(EXPORTING)

    def deliver(is_whole: bool) -> None:
        options.running = None
        work.close_dialog(EXPORTING)
        names = first.name if len(outputs) == 1 else f"{first.name} to {outputs[-1].name}"
        work.notify(f"Wrote {names}, in {first.absolute().parent}." if is_whole else "The export was stopped.")

    def fail(error: InputError) -> None:
        options.running = None
        work.close_dialog(EXPORTING)
        work.show_error(error)

    work.jobs.start("", running.write, deliver, fail)


def _times(work: Workspace, shot: Shot) -> list[float]:
    """Returns the time of each picture that is to be exported."""
    options = work.state(ExportState)
    span = (work.playhead.time,) * 2 if options.format == "PNG of this moment" else (options.start, options.end)
    return shot.times(*span, options.rate, options.speed)


def _export_log(work: Workspace, path: Output) -> None:
    options, timeline = work.state(ExportState), work.timeline
    units = unit_names(timeline, [name.strip() for name in options.units.split(",") if name.strip()])
    wanted = LogFilter(units, kinds_of(work.timeline).keys() - options.kinds_left_out, options.start, options.end)
    work.jobs.start(
        f"Writing {printable(path.name)}",
        lambda: write_log(path, timeline, wanted),
        lambda count: work.notify(f"Wrote {count:,} lines to {path}."),
    )


def _shot(work: Workspace) -> Shot:
    """Returns the view as it is on the screen, at the export's size. It has no results of analysis yet."""
    shown, options, branches = work.viewer, work.state(ExportState), work.branches
    size = min(max(options.size[0], 16), limits.PICTURE_SIDE), min(max(options.size[1], 16), limits.PICTURE_SIDE)
    viewer = Viewer(shown.custom and shown.custom.copy())
    viewer.overlays, viewer.selected = set(shown.overlays), shown.selected
    viewer.domain, viewer.radius, viewer.has_kernels = shown.domain, shown.radius, shown.has_kernels
    viewer.hidden_layers = set(shown.hidden_layers)
    viewer.copy_search_of(shown)
    viewer.coloring, viewer.floor_cut = shown.coloring, replace(shown.floor_cut)
    viewer.forecast = shown.forecast if options.format == "PNG of this moment" else None
    camera = viewer.camera = replace(shown.camera, width=size[0], height=size[1])
    shot = Shot(work.timeline, work.source.name, viewer, size, work.source.stage, has_legend=options.has_legend)
    if branches.other is not None and branches.second is not None:
        shot.second = SecondRun(
            work.timeline, branches.second.timeline, branches.is_side_by_side, branches.second.comes_first
        )
        shot.second.marks, shot.name, shot.second_name = branches.second.marks, branches.shown.name, branches.other.name
        shot.second.fit(camera, *size, shot.stage)
    camera.scale *= min(camera.width / shown.camera.width, camera.height / shown.camera.height)
    return shot


def _start_when_analysed(work: Workspace) -> None:
    """Gives an export its results a frame after they are ready, when the window's views have them too."""
    options = work.state(ExportState)
    if options.running is None or options.awaited is None:
        return
    if options.is_analysed:
        copy_results(work, options.running.shot)
        options.awaited = None
    else:
        options.is_analysed = are_results_ready(work, options.awaited)


def _cancel(work: Workspace) -> None:
    if (running := work.state(ExportState).running) is not None:
        running.cancel()


FEATURE = Feature(
    actions=(UiAction("export.start", "Export a picture, film or log...", _ask_what_to_export),),
    late_update=_start_when_analysed,
    on_close=_cancel,
)
