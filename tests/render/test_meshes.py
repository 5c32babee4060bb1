"""A navmesh in pictures: its floors, what stands on them, and what the cursor finds."""

import itertools

import numpy as np
import pytest
from bridge_level import LINK, ON_BRIDGE, OVER_ANOTHER, UNDER_BRIDGE, WALKER, WALKERS_PATH, bridge_trace
from meshes import BRIDGE, mesh_of, rectangle, squares
from PIL import Image
from tracing import event, jsonl

from pathviz.draw.colors import SKY, YELLOW, rgba
from pathviz.draw.floor_paths import along_floor
from pathviz.formats.meshes.mesh_file import as_mesh_file
from pathviz.overlays.catalogue import DEFAULTS, OVERLAYS
from pathviz.overlays.corridors import corridor_of, funnel_through
from pathviz.overlays.path_progress import next_waypoints
from pathviz.render.camera import Camera
from pathviz.render.floor_cut import cuts_between_storeys
from pathviz.render.legend import legend_of
from pathviz.render.mesh_colors import PALETTE
from pathviz.render.mesh_model import MeshLook, MeshModel
from pathviz.render.panes import SecondRun, panes_of
from pathviz.render.picture import hidden_renderers
from pathviz.reports.pictures import shot_of, viewer_for
from pathviz.sources.opening import open_file
from pathviz.timeline.paths import PathRecord
from pathviz.world.rect import Rect

SIZE = (560, 400)
MAGENTA = "#ff00ff"
VIEWS = pytest.mark.parametrize("view", ["2d", "3d"])


class View:
    """A picture of the bridge level, which is asked about in the level's own coordinates."""

    def __init__(self, content, view="2d", overlays=("units",), unit=None, draw=None, time=0):
        self.viewer, self.time = viewer_for(view, SIZE, overlays, draw), time
        self.timeline = shot_of(content, self.viewer, time, time, unit=unit).timeline

    @property
    def scene(self):
        return self.viewer.scene(self.timeline, self.time)

    def pixels(self, second=None):
        return np.asarray(hidden_renderers().paint(panes_of(self.viewer, self.scene, second), SIZE)).astype(int)

    def placed(self, point):
        space = self.timeline.space
        return space.across(point[0]), space.down(point[1]), space.height(point[2])

    def on_screen(self, point):
        return self.viewer.camera.to_screen(self.placed(point))[0, :2]

    def color_at(self, point, reach=0):
        x, y = self.on_screen(point).astype(int)
        return self.pixels()[y - reach : y + reach + 1, x - reach : x + reach + 1].reshape(-1, 3)

    def shows(self, color, point, reach=0):
        return bool((np.abs(self.color_at(point, reach) - rgba(color)[0, :3] * 255).max(axis=1) < 30).any())


@pytest.fixture
def level(write):
    numbers = itertools.count()
    return lambda *more, **keys: open_file(write(f"bridge-{next(numbers)}.jsonl", bridge_trace(*more, **keys)))


def test_a_unit_under_the_bridge_is_only_a_ring_until_the_bridge_is_cut_away(level):
    shown = View(level())
    assert (shown.shows(SKY, ON_BRIDGE), shown.shows(SKY, UNDER_BRIDGE, 3)) == (True, False)
    assert shown.color_at(UNDER_BRIDGE, 8)[:, 2].max() > shown.color_at((0, 10, 3))[0, 2] + 40
    shown.viewer.floor_cut.set_by_hand(2.5)
    assert (shown.shows(SKY, ON_BRIDGE), shown.shows(SKY, UNDER_BRIDGE)) == (False, True)
    assert (shown.color_at((-12, 6, 3)) == shown.color_at((-5, 16, 0))).all()  # the platform is gone


def test_the_ground_can_be_seen_under_the_bridge_in_3d(level):
    def disc(draw, _):
        draw.circle((15, 11.6, 0), 0.6, MAGENTA, fill=True, on_top=False)  # the level's origin is its corner

    shown = View(level(), "3d", [], draw=disc)
    shown.viewer.camera.turn_to(0, np.radians(30))
    assert shown.shows(MAGENTA, (1, 11.6, 0))
    shown.viewer.camera.turn_to(0, np.radians(89))
    assert not shown.shows(MAGENTA, (1, 11.6, 0))


def test_higher_floors_are_lighter_and_cast_shadows(level):
    shown = View(level(), overlays=[])
    foot, top, sunlit, shaded = (shown.color_at((x, y, 0)).sum() for x, y in ((-1, 2), (-9, 2), (10, 17), (10, 7.7)))
    assert (top > foot + 30, shaded < 0.8 * sunlit) == (True, True)


def test_polygons_take_the_colours_of_the_legend(write, tmp_path):
    mesh = mesh_of(rectangle(0, 0, 9, 9), rectangle(9, 0, 12, 9), rectangle(14, 0, 16, 9), areas=[7, 2, 7])
    shown = View(as_mesh_file(tmp_path / "flat.obj", mesh, "OBJ"), overlays=[])
    for coloring, groups in (("area", (7, 2, 7)), ("island", (0, 0, 1))):
        shown.viewer.coloring = coloring
        legend = {
            entry.meaning: entry.colors
            for entry in legend_of([(shown.viewer.camera, shown.viewer.batches(shown.scene))])
        }
        for x, group in zip((4, 10, 15), groups, strict=True):
            assert shown.color_at((x, 4, 0))[0] == pytest.approx(
                rgba(legend[f"{coloring} {group}"])[0, :3] * 255, abs=2
            )


COLOR_BLINDNESS = {  # Machado, Oliveira and Fernandes, 2009, on linear red, green and blue
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


@pytest.mark.parametrize("kind", COLOR_BLINDNESS)
def test_the_colours_differ_for_colour_blind_users(kind):
    seen = np.clip(rgba(PALETTE)[:, :3] ** 2.2 @ np.transpose(COLOR_BLINDNESS[kind]), 0, 1) ** (1 / 2.2) * 255
    assert min(np.linalg.norm(one - other) for one, other in itertools.combinations(seen, 2)) > 35


@VIEWS
@pytest.mark.parametrize(
    "keys",
    [{"scale": 100, "shift": (-90_000, 3000, -500)}, {"tile_size": 7}, {"tile_size": 0.1}, {"shift": (4e5, -7e5, 900)}],
    ids=["centimetres", "large tiles", "small tiles", "far away"],
)
def test_the_picture_does_not_depend_on_the_unit_of_length_or_the_place(level, view, keys):
    overlays = [*DEFAULTS, "funnel", "trails", "motion", "waiting"]
    usual, other = (View(content, view, overlays, "4", time=1).pixels() for content in (level(), level(**keys)))
    assert (np.abs(usual - other).max(axis=2) > 40).mean() < 0.002


@VIEWS
def test_a_mesh_file_far_from_its_origin_is_drawn_as_sharply(tmp_path, view):
    meshes = (mesh_of(*(np.add(BRIDGE, shift)).tolist()) for shift in (0, (5e6, -5e6, 0)))
    near, far = (View(as_mesh_file(tmp_path / "level.obj", mesh, "OBJ"), view, ["navmesh"]).pixels() for mesh in meshes)
    assert np.abs(near - far).max() <= 8


@VIEWS
def test_a_link_is_drawn_between_its_floors(level, view):
    shown, [link] = View(level(), view, ["navmesh"]), OVERLAYS["navmesh"].legend
    assert [shown.shows(link.colors, end, 5) for end in (*LINK, WALKER)] == [True, True, False]


def test_a_unit_is_as_tall_as_it_was_logged_and_is_cut_off_with_the_floors(level):
    shown = View(level(scale=100), "3d")
    assert shown.scene.tops(np.arange(2))[:, 2] == pytest.approx([500, 200])
    shown.viewer.floor_cut.set_by_hand(150)
    assert (shown.scene.in_view.tolist(), shown.scene.tops(np.array([1]))[0, 2]) == ([1, 3, 4], 150)


@pytest.mark.parametrize("axes", [2, 3])
def test_a_path_of_corners_follows_the_floor(axes):
    corners = np.array([(10, 3, 0), *WALKERS_PATH], float)[:, :axes]
    lines = along_floor(mesh_of(*BRIDGE), corners)
    assert lines.points[:, 2].tolist() == [0, 3, 3, 3]
    assert lines.ends == pytest.approx(np.array([(0, 3.5, 0), *WALKERS_PATH]))


def test_a_leg_along_a_link_stays_straight_and_paths_keep_apart():
    points = np.array([(2, 10, 3), *LINK, (2, 10, np.nan), (9, 10, np.nan)], float)
    lines = along_floor(mesh_of(*BRIDGE), points, np.array([3, 2]))
    assert (lines.legs.tolist(), lines.ends.tolist()) == ([0, 1, 3], [[*LINK[0]], [*LINK[1]], [9, 10, 0]])


def test_a_path_over_many_cells_keeps_to_a_hill_with_few_bends():
    height = lambda x: 3 * np.sin(x / 20)  # noqa: E731
    mesh = mesh_of(*(rectangle(x, 0, x + 0.25, 1, height(x), height(x + 0.25)) for x in np.arange(0, 60, 0.25)))
    lines = along_floor(mesh, np.array([(0, 0.5), (60, 0.5)], float))
    middles = (lines.starts + lines.ends) / 2
    assert (np.abs(middles[:, 2] - height(middles[:, 0])).max() < 0.03, len(middles) < 20) == (True, True)


@VIEWS
@pytest.mark.parametrize("axes", [2, 3])
def test_a_path_is_drawn_on_the_ramp_and_on_the_bridge(level, view, axes):
    shown, bare = (View(level(path_axes=axes), view, overlays) for overlays in (["path"], []))
    for point in ((0, 3.5, 0), (-5, 3.75, 1.5), (2, 9.5, 3)):
        assert shown.color_at(point, 1).sum() > bare.color_at(point, 1).sum() + 150


def test_a_drawing_with_no_height_lies_on_the_floor(level):
    def disc(draw, _):
        draw.circle((2, 6), 0.6, MAGENTA, fill=True, on_top=False)  # on the platform

    assert View(level(), "3d", [], draw=disc).shows(MAGENTA, (-12, 6, 3))


@VIEWS
def test_a_grid_of_values_lies_on_the_floors(level, view):
    shown = View(level(), view, [], draw=lambda draw, _: draw.grid([[1]], (0, 4, 4, 4), MAGENTA, alpha=1))
    assert [shown.shows(MAGENTA, point) for point in ((-12, 6, 3), (-12, 10, 3))] == [True, False]


def test_a_unit_that_logs_no_waypoints_is_on_the_nearest_leg_that_it_can_reach(level):
    def next_of(waypoints):
        scene = View(level(event("path", id=4, waypoints=waypoints)), time=2).scene
        return next_waypoints(scene, np.array([4]))[0]

    assert next_of([[19, 9, 0], [12, 3, 0], [0, 3, 0], [-10, 4, 3]]) == 2
    assert next_of([[0, 3, 0], [-10, 4, 3], [-10, 8, 3], [8, 3, 3]]) == 0  # the last leg ends over it
    assert next_of([[0, 3], [-10, 4], [-10, 8], [8, 8.5]]) == 0


@pytest.mark.parametrize(
    "waypoints", [[[-10, 10, 3], [-4, 10, 3], [14, 10, 3]], [[0, 3, 0], [-10, 10, 3], [14, 10, 3]]]
)
def test_a_unit_that_has_fallen_off_its_path_does_not_head_back_to_its_start(write, waypoints):
    walk = [event("frame", t=t, units=[[4, *at]]) for t, at in ((4, (4, 10, 3)), (5, (5, 9, 0)), (6, (6, 9, 0)))]
    text = bridge_trace(event("path", id=4, waypoints=waypoints)) + jsonl(*walk).partition("\n")[2]
    scene = View(open_file(write("fall.jsonl", text)), time=6).scene
    assert next_waypoints(scene, np.array([4])).tolist() == [2]


def test_the_corridor_is_the_logged_one_or_else_what_the_path_crosses():
    mesh, waypoints = mesh_of(*BRIDGE), np.array(WALKERS_PATH, float)

    def polygons(ids):
        corridor = corridor_of(mesh, PathRecord(0, waypoints[:, :2], waypoints[:0], corridor=ids), WALKER)
        return mesh.cells.cells["polygon"][corridor.cells[np.argsort(corridor.ranks)]].tolist(), corridor.portals

    crossed, portals = polygons(None)
    assert crossed == [0, 1, 2, 3]
    assert portals[0].tolist() == [[0, 4, 0], [0, 0, 0]]  # it goes west, and y runs south, so the left end is first
    assert polygons(np.array([2, 999, 1]))[0] == [2, 1]


def test_the_funnel_closes_at_the_next_corner():
    mesh = mesh_of(*squares([[1, 1, 1, 1], [0, 0, 0, 1], [0, 0, 0, 1]]))
    start, path = (0.5, 0.5, 0), np.array([(3, 1), (3.2, 2.8)], float)
    portals = corridor_of(mesh, PathRecord(0, path, path[:0]), start).portals
    assert len(portals) == 5
    assert funnel_through(np.array(start), portals).corner.tolist() == [3, 1, 0]
    assert funnel_through(np.array(start), portals[:2]).corner is None


@VIEWS
def test_the_corridor_and_the_funnel_are_drawn_for_the_selected_unit(level, view):
    content = level(path_keys={"corridor": [70, 71, 72]})
    shown, bare = (View(content, view, overlays, "4") for overlays in (["corridor", "funnel"], []))
    assert [(shown.color_at(at) != bare.color_at(at)).any() for at in ((-12, 6, 3), (-4, 10, 3))] == [True, False]
    assert [shown.shows(YELLOW, at, 10) for at in ((-10, 4, 3), (-10, 0, 3))] == [True, False]


@VIEWS
def test_the_cursor_finds_the_top_visible_floor_and_the_unit_on_it(level, view):
    shown = View(level(), view)
    camera, viewer = shown.viewer.camera, shown.viewer
    camera.turn_to(0, np.radians(88))
    for cut, unit, height in ((np.inf, 2, 3), (2.5, 3, 0)):
        viewer.floor_cut.set_by_hand(cut)
        scene, point = shown.scene, (*OVER_ANOTHER[:2], height)
        assert camera.pick(*shown.on_screen(point)).point == pytest.approx(shown.placed(point), abs=1e-4)
        assert viewer.unit_at(scene, *shown.on_screen(point)) == unit
    assert viewer.units_in(scene, (0, 0), SIZE).tolist() == [1, 3, 4]
    assert camera.pick(*shown.on_screen((-5, 6, 0))) is None


def test_the_cut_follows_the_selected_unit_until_it_is_set_by_hand(level):
    shown = View(level(), unit="1")
    assert 2 < shown.scene.cut < 3
    shown.viewer.selected, shown.viewer.floor_cut.height = np.array([0]), 2.5
    assert shown.scene.cut == np.inf
    shown.viewer.floor_cut.set_by_hand(2.5)
    assert shown.scene.cut == 2.5


def test_looking_at_a_covered_place_cuts_away_what_covers_it(level):
    shown = View(level())
    shown.viewer.look_at(shown.timeline, 0, Rect(*shown.placed(UNDER_BRIDGE)[:2]).widened(3), 0)
    assert shown.shows(SKY, UNDER_BRIDGE)


def test_the_keys_stop_under_each_storey():
    floors = [rectangle(0, 0, 10, 10, height) for height in (-4, 0, 0.2, 3.5)]
    assert cuts_between_storeys(MeshModel(mesh_of(*floors))) == pytest.approx([-0.48, 3.02, np.inf], abs=0.25)


@pytest.mark.parametrize("metre", [1, 100])
def test_zooming_in_3d_keeps_the_place_under_the_cursor_and_never_passes_through_its_floor(metre):
    mesh = mesh_of(*np.multiply(BRIDGE, metre).tolist(), metre=metre)
    camera, point = Camera(is_3d=True, mesh=MeshLook(MeshModel(mesh))), np.multiply(ON_BRIDGE, metre)
    camera.frame(mesh.bounds)
    cursor = camera.to_screen(point)[0, :2]
    for _ in range(40):
        camera.zoom(1.3, *cursor)
    assert camera.pick(*cursor).point == pytest.approx(point, abs=1e-3 * metre)
    assert camera.scale * metre == pytest.approx(400)


def test_ghosts_of_a_run_with_another_tile_size_are_in_their_places(level):
    shown = View(level(), overlays=[])
    same, other = (shown.pixels(SecondRun(shown.timeline, level(**keys).timeline)) for keys in ({}, {"tile_size": 3}))
    assert ((same != shown.pixels()).any(), np.abs(same - other).max() < 30) == (True, True)


@VIEWS
def test_every_overlay_can_be_drawn_on_a_mesh_and_on_one_whose_last_part_was_removed(level, view):
    gone = event("navmesh", part="all", polygons=[rectangle(0, 0, 0, 5)])
    for content in (level(), level(event("navmesh", polygons=[rectangle(0, 0, 0, 5)]), gone)):
        assert View(content, view, OVERLAYS, "4", time=1).pixels().std() > 0


def test_render_colours_cuts_and_says_which_overlays_need_tiles(pathviz, write, tmp_path):
    options = (
        "--color-by",
        "floor",
        "--cut",
        "-250",
        "--show",
        "regions",
        "--size",
        "200x200",
        "--hide",
        "navmesh,waypoints",
        "--no-legend",
    )
    trace = write("bridge.jsonl", bridge_trace(scale=100, shift=(0, 0, -500)))
    status, text = pathviz("render", trace, "-o", tmp_path / "a.png", *options)
    pixels = np.asarray(Image.open(tmp_path / "a.png")).astype(int)[..., :3]
    is_upper_floor = (pixels[..., 0] > 150) & (pixels[..., 2] < 110)
    assert (status, "regions draws nothing, since it needs tiles" in text, is_upper_floor.any()) == (0, True, False)
    pathviz("render", trace, "-o", tmp_path / "b.png", *options, "--cut", "0")
    assert (np.asarray(Image.open(tmp_path / "b.png"))[..., :3] != pixels).any(axis=2).mean() > 0.05


def test_on_tiles_too_a_unit_that_logs_no_waypoints_is_on_the_nearest_leg(write):
    path = event("path", id=0, waypoints=[[1, 1], [9, 1], [9, 9]])
    walk = [event("frame", t=t, units=[[0, *at]]) for t, at in enumerate([(1, 1), (5, 1), (9, 4)])]
    lines = event("map", t=0, rows=["." * 10] * 10), event("spawn", id=0, at=[1, 1], radius=0.3), path, *walk
    content = open_file(write("walk.jsonl", jsonl(*lines)))
    assert [next_waypoints(View(content, time=time).scene, np.array([0]))[0] for time in range(3)] == [0, 1, 2]
