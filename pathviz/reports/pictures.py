"""Sets up a view of a file without a window, and draws a picture of one moment."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PIL import Image

from pathviz import limits
from pathviz.analysis.delay.account import Account, OrderRow, Stretch
from pathviz.analysis.mesh_faults.finder import find_mesh_faults, has_only_a_mesh
from pathviz.analysis.score.meter import score_of
from pathviz.analysis.statistics.heat import LOST, heat_of
from pathviz.analysis.units.figures import LATENESS_KEYS, UnitFigure, UnitFigures
from pathviz.analysis.units.history import UnitHistories, history_of
from pathviz.errors import InputError, printable, quoted, suggestion
from pathviz.formats.files import Content
from pathviz.formats.output import Output
from pathviz.formats.recording.recording import Recording
from pathviz.formats.rules import Rules
from pathviz.formats.video import write_png
from pathviz.overlays.catalogue import DEFAULTS, OVERLAYS, relevant_overlays
from pathviz.overlays.custom import CustomOverlay, DrawFunction
from pathviz.overlays.findings import close_up
from pathviz.overlays.trails import look_ahead
from pathviz.overlays.unit_coloring import CATEGORIES
from pathviz.records import NONE
from pathviz.render.mesh_colors import COLORINGS
from pathviz.render.picture import hidden_renderers
from pathviz.render.shot import Shot
from pathviz.render.viewer import Viewer
from pathviz.reports.chokepoints import chokepoint_meter_for
from pathviz.reports.findings import find_faults
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.tuning import Tuning
from pathviz.sources.rewinding import replayed_tries
from pathviz.sources.source import Source, overlays_for, played
from pathviz.timeline.algorithms import Algorithm
from pathviz.timeline.findings import JAMS, Finding
from pathviz.timeline.space import Space
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Rect

_LEGEND_SHARE = 0.08  # of a picture's height
_MOST_CHOICES = 60


def default_overlays(content: Content) -> set[str]:
    """Returns the default overlays, those that a scenario names, and those that its costs and algorithm need."""
    if isinstance(content, Recording):  # its scenario may name an overlay that no longer exists
        named = OVERLAYS.keys() & overlays_for(content.scenario)
        needed = _overlays_needed_by(content.scenario) | relevant_overlays(None, None, content.timeline)
        return {*DEFAULTS, *named, *needed}
    own = overlays_for(content) if isinstance(content, Scenario) else ()
    for name in own:
        if name not in OVERLAYS:
            cause = f"there is no overlay {quoted(name)}. {suggestion(name, OVERLAYS)}"
            raise InputError(f"{printable(content.name)}: {cause}")
    if isinstance(content, Scenario):
        return {*DEFAULTS, *own, *_overlays_needed_by(content)}
    return {
        *DEFAULTS,
        *relevant_overlays(content.timeline.last.terrain if len(content.timeline) else None, None, content.timeline),
    }


def _overlays_needed_by(scenario: Scenario) -> set[str]:
    return relevant_overlays(scenario.ground.terrain, Algorithm(round(Tuning.of(scenario).values["algorithm"])))


def viewer_for(view: str, size: tuple[int, int], overlays: Collection[str], draw: DrawFunction | None = None) -> Viewer:
    if view not in ("2d", "3d"):
        raise InputError(f'the view is "2d" or "3d", not {quoted(view)}')
    if not all(16 <= side <= limits.PICTURE_SIDE for side in size):
        raise InputError(f"each side of a picture is from 16 to {limits.PICTURE_SIDE} pixels, not {size[0]}×{size[1]}")
    viewer = Viewer(draw and CustomOverlay(draw))
    viewer.camera.is_3d, (viewer.camera.width, viewer.camera.height) = view == "3d", size
    viewer.overlays = set(overlays)
    if unknown := sorted(viewer.overlays - OVERLAYS.keys()):
        raise InputError(f"there is no overlay {quoted(unknown[0])}. {suggestion(unknown[0], OVERLAYS)}")
    return viewer


def color_by(viewer: Viewer, names: Sequence[str], timelines: Sequence[Timeline], time: float) -> None:
    """Sets what colours a navmesh and what colours the units. A figure is named by its key or its title."""
    for name in names:
        if name in COLORINGS:
            viewer.coloring = name
        else:
            viewer.unit_coloring.by = name if name in CATEGORIES else _key_of_figure(name, timelines, time)


def _key_of_figure(name: str, timelines: Sequence[Timeline], time: float) -> str:
    no_orders, offered = Account(OrderRow.table(0), Stretch.table(0)), dict[str, UnitFigure]()
    for timeline in timelines:
        figures = UnitFigures(timeline, no_orders, UnitHistories())
        for frame in (timeline.first, timeline.at(time), timeline.last):
            offered |= figures.offered(frame)
    keys = {figure.title: key for key, figure in offered.items()} | {key: key for key in offered}
    if name not in keys:
        choices = ", ".join([*COLORINGS, *CATEGORIES, *offered][:_MOST_CHOICES])
        raise InputError(f"this run cannot be coloured by {quoted(name)}. Choose from: {printable(choices)}.")
    return keys[name]


def findings_in(source: Source) -> list[Finding]:
    """Returns the findings of a run, or of a file that has only a navmesh, in the order of `pathviz analyze`."""
    if has_only_a_mesh(timeline := source.timeline):
        return find_mesh_faults(timeline, timeline.end, Rules()).findings
    return find_faults(timeline, Rules())[0]


def time_to_simulate(viewer: Viewer, end: float, color_names: Collection[str] = ()) -> float:
    """Returns how far a scenario must be run for pictures that end at this time. Some things take the whole run."""
    has_figure = any(name not in (*COLORINGS, *CATEGORIES) for name in color_names)
    return np.inf if "findings" in viewer.overlays or has_figure else end + look_ahead(viewer.overlays)


def analyse_for(viewer: Viewer, source: Source, overlays: Collection[str], heat: str, start: float, end: float) -> None:
    """Gives the view of a run what its colours and these overlays need from more than one frame."""
    timeline, key = source.timeline, viewer.unit_coloring.by
    needs_account = key in LATENESS_KEYS or ("heat" in overlays and heat == LOST)
    account = score_of(timeline).account if needs_account else None
    viewer.figures = UnitFigures(timeline, account, history_of(timeline) if key == "searches" else None)
    if "findings" in overlays and not viewer.findings:
        viewer.findings = findings_in(source)
    if "chokepoints" in overlays:
        viewer.lines = [usage.line for usage in chokepoint_meter_for(source, []).result()]
    if "heat" in overlays:
        start = start if end > start else timeline.start
        viewer.heat = heat_of(timeline, heat, start, end, source.bounds, account=account if heat == LOST else None)
    if source.recording is not None and source.recording.is_of_this_engine:
        viewer.tries_of = partial(replayed_tries, source.recording)


def shot_of(
    content: Content, viewer: Viewer, start: float, end: float, area: Rect | None = None, unit: str | None = None
) -> Shot:
    """Returns a shot of the time from `start` to `end`. A scenario is simulated as far as the pictures need."""
    if not np.isfinite(start):
        raise InputError(f"the time should be a number of seconds, not {start}")
    source = played(content, time_to_simulate(viewer, end))
    shot = shot_at(source, viewer, start, area, unit)
    analyse_for(viewer, source, viewer.overlays, "traffic", start, end)
    return shot


def shot_at(source: Source, viewer: Viewer, time: float, area: Rect | None, unit: str | None) -> Shot:
    """Returns a shot of an area, or else of the picked finding or of all that happens. It selects any `unit`.

    `area` is in tiles, or on a navmesh in the game's own coordinates.
    """
    frame, camera, height = source.timeline.at(time), viewer.camera, np.nan
    if unit is not None:
        ids = [i for i in frame.units["id"].tolist() if source.timeline.roster[i].name == unit.removeprefix("#")]
        if not ids:
            raise InputError(f"no unit {quoted(unit)} is on the map at {frame.time:g} s")
        viewer.selected = np.array(ids)
    if area is not None and frame.mesh is not None:
        area = _in_frame_coordinates(source.timeline.space, area)
    if area is None and (finding := viewer.picked_finding) is not None:
        area, height = close_up(source.timeline, finding), finding.height
    if area is None and frame.mesh is not None and not camera.is_3d:  # so that the legend does not hide its edge
        area = source.stage._replace(height=source.stage.height * (1 + _LEGEND_SHARE))
    viewer.look_at(source.timeline, time, area or source.stage, height)
    return Shot(source.timeline, source.name, viewer, (int(camera.width), int(camera.height)), area or source.stage)


def pick_finding(viewer: Viewer, timeline: Timeline, finding: Finding) -> None:
    """Shows a finding as the window does when the user goes to it, but for the time and the camera."""
    viewer.picked_finding, viewer.selected = finding, np.array(finding.culprits[:1], np.int64)
    viewer.overlays |= {"findings", "waits"} if finding.kind in JAMS else {"findings"}
    if finding.search != NONE:
        viewer.overlays.add("search")
        viewer.pin_search(timeline, finding.search)


def _in_frame_coordinates(space: Space, area: Rect) -> Rect:
    top = min(space.down(area.y), space.down(area.y + area.height))
    return Rect(space.across(area.x), top, area.width / space.tile_size, area.height / space.tile_size)


def write_picture(
    content: Content, viewer: Viewer, time: float, area: Rect | None, output: Output, unit: str | None = None
) -> None:
    if output.suffix.lower() != ".png":
        raise InputError(f"{printable(str(output))}: the name should end in .png")
    write_png(output, draw_picture(content, viewer, time, area, unit))


def draw_picture(
    content: Content,
    viewer: Viewer,
    time: float,
    area: Rect | None = None,
    unit: str | None = None,
    has_legend: bool = True,
) -> Image.Image:
    shot = replace(shot_of(content, viewer, time, time, area, unit), has_legend=has_legend)
    return shot.picture(hidden_renderers(), shot.timeline.at(time).time)
