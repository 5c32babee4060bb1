"""The Unit panel: a plain sentence about the selected unit, then its figures and what has happened to it."""

import math
from collections import Counter
from collections.abc import Callable
from functools import partial

import numpy as np
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from pathviz.analysis.findings.assumptions import is_radius_assumed, is_speed_assumed
from pathviz.analysis.searches.path_comparison import compare_path
from pathviz.analysis.statistics.series import values_in
from pathviz.analysis.units.explanation import Explanation, explain
from pathviz.analysis.units.wait_graph import waits_in
from pathviz.app.features.inspector.feature import UNIT
from pathviz.app.features.inspector.identity import identity_of
from pathviz.app.features.inspector.ui_delay import delay_section
from pathviz.app.features.inspector.ui_steering import settings_tab, steering_tab
from pathviz.app.features.inspector.ui_tooltip import unit_tooltip
from pathviz.app.features.inspector.ui_values import values_of, values_tab
from pathviz.app.features.inspector.unit_story import story_of
from pathviz.app.features.search.probing import show_search
from pathviz.app.shell.colors import DIM
from pathviz.app.shell.feature import FeatureUi
from pathviz.app.shell.widgets import action_button, as_label, fact_table, show_text, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.overlays.findings import COLOR
from pathviz.overlays.logged import has_steering
from pathviz.overlays.path_progress import next_waypoints
from pathviz.overlays.scene import Scene
from pathviz.records import NONE
from pathviz.timeline.frames import State, UnitRow
from pathviz.timeline.mentions import mentions_in
from pathviz.timeline.place_text import cell_facts, point_text
from pathviz.timeline.polylines import points_with_heights
from pathviz.timeline.searches import latest_search
from pathviz.timeline.settings import settings_of

_MOST_GROUPS = 12
_SWITCHES = {"camera.follow": icons.ICON_FA_VIDEO, "timeline.pin": icons.ICON_FA_THUMBTACK}


class UnitPanel:
    def __init__(self) -> None:
        self._shows_minor = False

    def __call__(self, work: Workspace) -> None:
        scene = work.scene  # its selection, since an earlier panel may have changed the viewer's
        unit = int(scene.selected[0]) if len(scene.selected) else NONE
        if len(scene.selected) > 1:
            _crowd(work)
            return
        pages: dict[str, Callable[[], None]] = {}
        if unit == NONE:
            show_text("Click a unit to see what it is doing, and why.", DIM)
        else:
            pages["Figures"] = partial(fact_table, "figures", _unit(work, unit))
        pages["Story"] = partial(self._story, work)
        if (row := scene.frame.unit(unit)) is not None:
            if has_steering(scene.frame, work.timeline.space):
                pages["Steering"] = partial(steering_tab, work)
            if (settings := settings_of(work.timeline, row.settings)).values:
                pages["Settings"] = partial(settings_tab, settings)
        if values_of(work):
            pages["Values"] = partial(values_tab, work)
        if len(pages) == 1:
            self._story(work)
        elif imgui.begin_tab_bar("pages" if unit != NONE else "the game's pages"):
            for title, draw in pages.items():
                if imgui.begin_tab_item(title)[0]:
                    draw()
                    imgui.end_tab_item()
            imgui.end_tab_bar()

    def _story(self, work: Workspace) -> None:
        if work.viewer.unit != NONE:
            self._shows_minor = imgui.checkbox("With bumps and waypoints", self._shows_minor)[1]
        for number, line in enumerate(story_of(work, self._shows_minor)):
            if imgui.small_button(f"{line.time:.2f} s###story {number}"):
                work.playhead.seek(line.time)
            imgui.same_line()
            show_text(line.text, line.color)


def _unit(work: Workspace, unit: int) -> list[tuple[str, str]]:
    scene, timeline = work.scene, work.timeline
    _heading(work, identity_of(timeline, unit))
    if (row := scene.frame.unit(unit)) is None:
        show_text("It is not on the map at this time.")
    elif work.can_analyse:
        why = explain(timeline, waits_in(timeline, scene.frame, scene.findings), int(scene.selected_rows[0]))
        show_text(why.sentence + (" (Inferred.)" if why.is_inferred else ""))
        if why.jam:
            show_text(why.jam, COLOR)
        if scene.mesh is scene.frame.mesh and (comparison := compare_path(timeline, unit, int(row.path))):
            show_text(comparison.sentence(timeline.space))
        _links(work, why, row)
    imgui.separator()
    delay_section(work, unit)
    return [] if row is None else _figures(scene, row)


def _heading(work: Workspace, text: str) -> None:
    """Draws what is selected, and beside it the switches that follow and pin it."""
    width, spacing = imgui.get_frame_height() + 4, 3
    room = imgui.get_content_region_avail().x - len(_SWITCHES) * (width + spacing)
    left = imgui.get_cursor_pos_x()
    imgui.align_text_to_frame_padding()
    show_text(text, DIM, width=max(room, 1))
    for number, (action_id, icon) in enumerate(_SWITCHES.items()):
        imgui.same_line(left + room + spacing + number * (width + spacing))
        action_button(work, action_id, icon, work.actions[action_id].is_on(work), width)


def _links(work: Workspace, why: Explanation, row: UnitRow) -> None:
    timeline = work.timeline
    links: dict[str, tuple[str, Callable[[], None]]] = {
        f"{as_label(timeline.label(other)[:16])}###other{other}": ("Select it", partial(work.go_to_unit, other))
        for other in why.units
        if other not in {mention.unit for mention in mentions_in(timeline, why.sentence)}  # those are links already
    }
    if why.obstacle is not None:
        show = partial(work.look_at, why.obstacle.rect.widened(3 * work.scene.metre), row.z)
        links[f"{'The building' if why.obstacle.is_building else 'The wall'}###obstacle"] = (
            f"Go to {why.obstacle.name}",
            show,
        )
    search = NONE if row.path == NONE else timeline.paths[row.path].search
    if (search := latest_search(timeline, work.scene.frame, row.id) if search == NONE else search) != NONE:
        links["Its search"] = "Go back to the search that gave it its path", partial(show_search, work, search)
    for label, (help, follow) in links.items():
        if imgui.small_button(label):
            follow()
        tooltip(help)
        imgui.same_line()
    if links:
        imgui.new_line()


def _figures(scene: Scene, row: UnitRow) -> list[tuple[str, str]]:
    index, info = int(scene.selected_rows[0]), scene.timeline.roster[row.id]
    fastest = info.speed if math.isnan(row.speed) else row.speed
    space, is_in_tiles = scene.timeline.space, scene.timeline.space.is_ours and scene.frame.mesh is None
    top_speed = "" if fastest is None else f" of {fastest * space.tile_size:.4g}"
    goal = f"{row.goal_x:g}, {row.goal_y:g}" if is_in_tiles else point_text(space, row.goal_x, row.goal_y, row.goal_z)
    radius = f"{row.radius:.3g}" if is_in_tiles else space.length(row.radius)
    figures = [
        ("position", f"{row.x:.3f}, {row.y:.3f}" if is_in_tiles else point_text(space, row.x, row.y, row.z)),
        ("tile", "" if is_in_tiles or scene.frame.ground is None else f"{row.x:.3f}, {row.y:.3f}"),
        *_place_on_mesh(scene, row),
        ("speed", f"{np.hypot(*scene.velocities[index]) * space.tile_size:.2f}{top_speed} {space.unit}/s"),
        ("top speed", "assumed from its steps" if is_speed_assumed(scene.timeline, row) else ""),
        ("radius", f"{radius}, assumed" if is_radius_assumed(scene.timeline, row) else radius),
        ("facing", "" if math.isnan(row.facing) else f"{math.degrees(row.facing):.0f}°"),
        ("goal", "" if math.isnan(row.goal_x) else goal),
        ("path", "" if row.path == NONE else _path(scene, row)),
        ("player", info.player + (f", team {info.team}" if info.team != info.player else "")),
        ("spawned by", info.origin.replace("\\", "/").rpartition("/")[2]),
    ]
    columns = values_in(scene.frame, row.id, space).items()
    plotted = [(name, f"{value:g}") for name, value in columns if isinstance(value, float) and not math.isnan(value)]
    return figures + plotted + [(name, str(value)) for name, value in info.extras.items()]


def _place_on_mesh(scene: Scene, row: UnitRow) -> list[tuple[str, str]]:
    if (mesh := scene.mesh) is None or (place := mesh.locate((row.x, row.y, row.z))[0]).cell == NONE:
        return []
    is_off = place.outside > mesh.tolerances.seam
    beside = scene.timeline.space.length(place.outside) if is_off else ""
    return [("off the mesh by", beside), *cell_facts(mesh, place.cell).items()]


def _path(scene: Scene, row: UnitRow) -> str:
    path, waypoint = scene.timeline.paths[row.path], int(next_waypoints(scene, scene.selected_rows[:1])[0])
    ahead = points_with_heights(path.waypoints, path.heights)[waypoint:]
    legs = np.nan_to_num(np.diff(np.vstack([(row.x, row.y, row.z), ahead]), axis=0))
    left = scene.timeline.space.length(float(np.linalg.norm(legs, axis=1).sum()), 1)
    return f"waypoint {waypoint} of {len(path.waypoints) - 1}, {left} left" + (", partial" if path.is_partial else "")


def _crowd(work: Workspace) -> None:
    scene = work.scene
    if not len(units := scene.units.take(scene.selected_rows)):
        show_text("None of the selected units is on the map at this time.", DIM)
        return
    _heading(work, f"{len(units):,} units selected. Click one to see why it does what it does.")
    states = np.bincount(units["state"], minlength=len(State))
    imgui.separator_text("States")
    fact_table("states", [(state.name.lower(), f"{states[state]:,}") for state in State if states[state]])
    if len(units) <= 5000:
        groups = Counter(scene.timeline.roster[unit].group for unit in units["id"].tolist())
        imgui.separator_text("Groups")
        fact_table(
            "groups", [(group or "none", f"{count:,} units") for group, count in groups.most_common(_MOST_GROUPS)]
        )


def ui() -> FeatureUi:
    return FeatureUi({UNIT: UnitPanel()}, tooltips=unit_tooltip)
