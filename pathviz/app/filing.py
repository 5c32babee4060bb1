"""What the window writes: recordings, pictures, films and logs."""

import os
from dataclasses import replace
from pathlib import Path

from pathviz import limits
from pathviz.app.export import Export
from pathviz.app.workspace import Workspace
from pathviz.errors import InputError, printable
from pathviz.formats import file_kinds
from pathviz.formats.log import write_log
from pathviz.formats.output import Output, Target
from pathviz.formats.recording.chunk_writer import save_recording
from pathviz.formats.video import picture_targets
from pathviz.overlays.catalogue import OCCASIONAL, called_for
from pathviz.overlays.search import algorithm_of
from pathviz.render.panes import SecondFuture
from pathviz.render.shot import USUAL_SECONDS, Shot
from pathviz.render.viewer import Viewer
from pathviz.sources import unsaved
from pathviz.sources.live import LiveSource
from pathviz.timeline.event_text import KINDS, LogFilter, unit_names


def save(work: Workspace, path: Output) -> None:
    future, source, bookmarks = work.future, work.source, work.source.bookmarks

    def write() -> None:
        assert source.archive is not None
        source.flush()
        save_recording(source.archive, path)

    def deliver(_: None) -> None:
        source.saved_bookmarks, work.own_folder = bookmarks, path.absolute().parent
        if unsaved.is_leftover(future.path) and not isinstance(source, LiveSource) and path != future.path:
            unsaved.discard(future.path)
            future.path = path
        source.notice *= os.path.realpath(path) != os.path.realpath(future.path)
        work.tell(f"The recording is saved in {path.name}, in {path.absolute().parent}.")

    work.loader.do(f"Saving {printable(path.name)}", write, deliver, work.complain)


def ask_what_to_export(work: Workspace) -> None:
    """It offers the loop, or else the seconds that led up to the playhead."""
    work.playhead.pause()
    timeline, now, options = work.timeline, work.playhead.time, work.export_options
    start = max(now - USUAL_SECONDS, timeline.start)
    options.start, options.end = work.playhead.loop or (start, min(start + USUAL_SECONDS, timeline.end))
    options.size, work.dialog = work.map_size, "export"
    options.units = ", ".join(timeline.roster[unit].name for unit in work.viewer.selected[:50].tolist())


def export_targets(work: Workspace, path: Path) -> list[Target]:
    if work.export_options.format == "Text log":
        return [Target(path, file_kinds.LOG)]
    shot = _shot(work)
    return picture_targets(path, shot.size, len(_times(work, shot)))


def export(work: Workspace, *outputs: Output) -> None:
    options, first = work.export_options, outputs[0]
    if options.format == "Text log":
        _export_log(work, first)
        return
    shot = _shot(work)
    job = work.export = Export(outputs, shot, _times(work, shot), options.rate)

    def deliver(is_whole: bool) -> None:
        work.export = None
        names = first.name if len(outputs) == 1 else f"{first.name} to {outputs[-1].name}"
        work.tell(f"Wrote {names}, in {first.absolute().parent}." if is_whole else "The export was stopped.")

    def fail(error: InputError) -> None:
        work.export, work.error = None, str(error)

    work.loader.do("", job.write, deliver, fail)


def _times(work: Workspace, shot: Shot) -> list[float]:
    """Returns the time of each picture that is to be exported."""
    options = work.export_options
    span = (work.playhead.time,) * 2 if options.format == "PNG of this moment" else (options.start, options.end)
    return shot.times(*span, options.rate, options.speed)


def _export_log(work: Workspace, path: Output) -> None:
    options, timeline = work.export_options, work.timeline
    units = unit_names(timeline, [name.strip() for name in options.units.split(",") if name.strip()])
    wanted = LogFilter(units, KINDS.keys() - options.kinds_left_out, options.start, options.end)
    work.loader.do(
        f"Writing {printable(path.name)}",
        lambda: write_log(path, timeline, wanted),
        lambda count: work.tell(f"Wrote {count:,} lines to {path}."),
        work.complain,
    )


def _shot(work: Workspace) -> Shot:
    """The view as it is on the screen, at the export's size."""
    shown, options, futures = work.viewer, work.export_options, work.futures
    size = min(max(options.size[0], 16), limits.PICTURE_SIDE), min(max(options.size[1], 16), limits.PICTURE_SIDE)
    viewer = Viewer(shown.custom and shown.custom.copy())
    viewer.overlays, viewer.selected, viewer.probe = set(shown.overlays), shown.selected, shown.probe
    viewer.overlays -= OCCASIONAL - called_for(
        work.scene.frame.terrain, algorithm_of(work.scene.player), work.timeline.remarks
    )
    viewer.domain, viewer.radius, viewer.has_kernels = shown.domain, shown.radius, shown.has_kernels
    viewer.findings, viewer.lines, viewer.heat = shown.findings, shown.lines, shown.heat
    viewer.tries_of, viewer.hidden_layers = shown.tries_of, set(shown.hidden_layers)
    viewer.shows_latest_search = shown.shows_latest_search
    viewer.forecast = shown.forecast if options.format == "PNG of this moment" else None
    camera = viewer.camera = replace(shown.camera, width=size[0], height=size[1])
    shot = Shot(work.timeline, work.source.name, viewer, size, work.source.stage, has_legend=options.has_legend)
    if futures.other is not None and futures.second is not None:
        shot.second = SecondFuture(work.timeline, futures.second.timeline, futures.is_side_by_side)
        shot.second.marks, shot.name, shot.second_name = futures.second.marks, futures.shown.name, futures.other.name
        shot.second.fit(camera, *size, shot.stage)
    camera.scale *= min(camera.width / shown.camera.width, camera.height / shown.camera.height)
    return shot
