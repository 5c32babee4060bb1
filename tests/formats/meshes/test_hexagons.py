"""Hexagonal and staggered Tiled maps, which open as meshes."""

import numpy as np
import pytest
from mapping import layer, scenario, tiles, tileset, tmx, with_properties
from mesh_files import neighbours

from pathviz.errors import InputError
from pathviz.formats.files import read_file, read_with_choices
from pathviz.world.mesh.polygons import centres, signed_areas

OPEN = layer("Ground", [[1] * 3] * 3)


def hex_map(body, axis="y", index="odd", orientation="hexagonal", side=16):
    more = f'orientation="{orientation}" hexsidelength="{side}" staggeraxis="{axis}" staggerindex="{index}"'
    return tmx(body, 3, 3, f'{more} tilewidth="32" tileheight="32"')


@pytest.mark.parametrize(
    ("shape", "centre", "around", "area"),
    [
        (("y", "odd"), [64, 40], {1, 2, 3, 5, 7, 8}, 768),
        (("y", "even"), [48, 40], {0, 1, 3, 5, 6, 7}, 768),
        (("x", "odd"), [40, 64], {1, 3, 5, 6, 7, 8}, 768),
        (("x", "even"), [40, 48], {0, 1, 2, 3, 5, 7}, 768),
        (("y", "odd", "staggered"), [64, 32], {1, 2, 7, 8}, 512),
    ],
)
def test_the_middle_cell_is_where_tiled_draws_it(write, shape, centre, around, area):
    mesh = scenario(write("a.tmx", hex_map(OPEN, *shape))).mesh
    corners, counts = mesh.polygons.corners, mesh.polygons.counts
    assert (centres(corners, counts)[4, :2].tolist(), abs(signed_areas(corners, counts)[4])) == (centre, area)
    assert {sum(pair) - 4 for pair in neighbours(mesh) if 4 in pair} == around


def test_blocked_cells_are_left_out_and_the_others_have_their_costs(write):
    kinds = tileset(
        with_properties(1, cost=3) + with_properties(2, solid="true", cost=-1) + with_properties(3, Cost=0.5)
    )
    body = kinds + layer("Ground", [[1, 2, 2], [3, 3, 1], [1, 1, 1]]) + layer("Roads", [[0, 1, 4], [0] * 3, [0] * 3])
    mesh = read_file(path := write("a.tmx", hex_map(body))).mesh
    assert mesh.polygons.ids.tolist() == [0, 1, 2, 5, 6, 7, 8]
    assert mesh.cells.cells["cost"].tolist() == [1, 3, 0.5, 1, 1, 1, 1]
    assert tiles(path, as_squares=True) == "... ##. ..."
    with pytest.raises(InputError, match=r"the cost of cell \(0, 1\) should be a number"):
        scenario(path, blocked=())


@pytest.mark.parametrize("axis", "xy")
def test_an_object_blocks_the_hexagon_under_it(write, axis):
    polygons = scenario(write("a.tmx", hex_map(OPEN, axis))).mesh.polygons
    for cell, (x, y, _) in enumerate(centres(polygons.corners, polygons.counts)):
        rock = f'<objectgroup name="Walls"><object x="{x - 10}" y="{y - 10}" width="20" height="20"/></objectgroup>'
        ids = read_file(write("a.tmx", hex_map(OPEN + rock, axis))).mesh.polygons.ids
        assert np.setdiff1d(range(9), ids).tolist() == [cell]


def test_a_scenario_needs_squares_and_says_how_to_get_them(write):
    path = write("a.tmx", hex_map(layer("Walls", np.eye(3, dtype=int))))
    with pytest.raises(InputError, match=r"(?s)a\.tmx: This map is hexagonal.*as.squares"):
        read_file(write("s.yaml", "map: a.tmx"))
    shown = read_with_choices(write("s.yaml", "map: {file: a.tmx}"), accept_guesses=True)
    assert (shown.content.ground.width, len(shown.choices.guesses)) == (3, 1)
    assert tiles(write("s.yaml", "map: {file: a.tmx, as_squares: true}")) == "#.. .#. ..#"
    with pytest.raises(InputError, match="--subdivide needs --as-squares"):
        scenario(path, subdivide=2)
