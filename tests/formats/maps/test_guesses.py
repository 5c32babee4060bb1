"""A file whose reading is a guess is shown, but never judged, until an option settles it."""

import io
import re
import shlex

import numpy as np
import pytest
from mapping import layer, npy, picture, tiles, tmx
from PIL import Image, ImageDraw

import pathviz as api
from pathviz.errors import InputError
from pathviz.formats.files import read_file

CELLS = [[1, 0, 1], [0, 1, 1], [1, 1, 1]]
RUN = "groups: {a: {type: swordsman, at: [[1.5, 0.5]]}}\nscript: [{group: a, move: [0.5, 1.5]}]\nduration: 5\n"
HILLS = 128 + 120 * np.sin(np.arange(40) / 5) * np.cos(np.arange(40)[:, None] / 7)
GUESSED = {
    "no walls.tmx": tmx(layer("Sea cliffs", CELLS), 3, 3),
    "empty walls.tmx": tmx(layer("Cliffs", CELLS) + layer("Collision", [[0] * 3] * 3), 3, 3),
    "shaded.png": picture(HILLS),
    "dim.png": picture(HILLS / 5),
    "terraces.png": picture([[0, 85, 170, 255]] * 4),
    "grey door.png": picture([[255] * 9, [0] * 4 + [128] + [0] * 4, [255] * 9]),
    "indices.csv": "0,12,12\n54,60,12\n12,83,12\n",
    "indices with gaps.csv": "-1,12,12\n54,60,12\n12,83,12\n",
    "two indices.csv": "3,3,7\n3,7,3\n",
    "noise.npy": npy(HILLS / 255),
    "metres.npy": npy(HILLS),
}


def smoothed_mask(format):
    image = Image.new("L", (400, 400), 255)
    ImageDraw.Draw(image).ellipse((60, 80, 330, 300), 0)
    image.resize((100, 100), Image.Resampling.LANCZOS).save(file := io.BytesIO(), format)
    return file.getvalue()


PLAIN = {
    "walls.tmx": tmx(layer("walls", CELLS), 3, 3),
    "blank.tmx": tmx(layer("Ground", [[0] * 3] * 2)),
    "heights.png": picture([[0, 255], [255, 255]]),
    "white.png": picture([[255] * 2] * 2),
    "red on white.png": picture([[[255, 0, 0], [255] * 3]]),
    "black on clear.png": picture([[[0, 255], [0, 0]]]),
    "smoothed.png": smoothed_mask("PNG"),
    "smoothed.jpg": smoothed_mask("JPEG"),
    "dem.csv": "0,1\n0,0\n",
    "zeros.csv": "0,0\n0,0\n",
    "exported layer.csv": "-1,37\n-1,-1\n",
    "occupancy.npy": npy([[-1, 0, 0, 70, 100]]),
    "costs.npy": npy([[1, np.inf]]),
}


@pytest.mark.parametrize("name", PLAIN)
def test_a_plain_map_needs_no_option(write, name):
    assert read_file(write(name, PLAIN[name])).ground.terrain.levels is None


@pytest.mark.parametrize("name", GUESSED)
def test_each_flag_and_key_that_a_refusal_names_settles_the_guess(write, pathviz, name):
    path = write(name, GUESSED[name])
    with pytest.raises(InputError) as refusal:
        read_file(path)
    flags = re.findall(r"(--.*?) (?:if|or another)", message := str(refusal.value))
    assert flags
    assert pathviz("info", path, "--json")[1]["guessed"] in message
    for flag in flags:
        assert pathviz("info", path, *shlex.split(flag), "--json")[1]["guessed"] == ""
    written, others = re.search(r"write (map: \{.*?\})(.*)", message).groups()
    read_file(write("s.yaml", written))
    for key in re.findall(r'"(.*?)"', others):
        read_file(write("s.yaml", f"map: {{file: {name}, {key}}}"))


@pytest.mark.parametrize("name", GUESSED)
def test_the_user_can_say_that_nothing_blocks(write, name):
    write(name, GUESSED[name])
    assert not read_file(write("s.yaml", f"map: {{file: {name}, blocked: none}}")).ground.terrain.tiles.any()


@pytest.mark.parametrize(
    "command",
    [
        *("run S", "torture S", "analyze S", "path S --from 1,0 --to 0,1", "chokepoints S", "log S", "netlab S"),
        *("sweep S --vary wait_limit=1,2", "tune S --vary wait_limit=1:2", "shrink S", "extract S --from 0 --to 1"),
        *("diff S S", "convert S out.mcap"),
    ],
)
def test_every_command_that_judges_refuses_a_guess(write, pathviz, command, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    write("a.tmx", tmx(layer("Cliffs", CELLS), 3, 3))
    write("s.yaml", f"map: a.tmx\n{RUN}")
    status, text = pathviz(*command.replace("S", "s.yaml").split())
    assert (status, "--layer Cliffs" in text, "{file: a.tmx, layer: Cliffs}" in text) == (2, True, True), text


def test_the_python_function_that_judges_refuses_a_guess(write):
    write("a.tmx", GUESSED["no walls.tmx"])
    with pytest.raises(InputError, match="layer: Sea cliffs"):
        api.check(write("s.yaml", f"map: a.tmx\n{RUN}"))


def test_a_guess_is_refused_through_any_file_that_names_the_map(write, pathviz):
    write("a.csv", GUESSED["two indices.csv"])
    write("inner.yaml", "map: a.csv")
    for path in (write("outer.yaml", "map: inner.yaml"), write("a.scen", "version 1\n0 a.csv 3 2 0 0 1 0 1\n")):
        with pytest.raises(InputError, match=r"a\.csv: This grid has values from 3 to 7"):
            read_file(path)
        assert tiles(path, blocked=(7.0,)) == "..# .#."


def test_a_files_name_does_not_choose_between_walls_and_heights(write):
    wall = picture([[255, 255], [0, 0], [255, 255]])
    assert tiles(write("arabia.png", wall)) == tiles(write("arabian_heights.png", wall)) == ".. ## .."


def test_a_scenarios_heights_are_no_guess(write):
    write("a.png", picture(HILLS[:2, :2]))
    assert read_file(write("s.yaml", "map: [.., ..]\nheights: a.png")).ground.terrain.levels is not None


@pytest.mark.parametrize("written", ["54-83", "[54-60, 83]", '"54 - 60, 61-83"'])
def test_a_range_of_values_blocks(write, pathviz, written):
    path = write("a.csv", GUESSED["indices.csv"])
    assert tiles(write("s.yaml", f"map: {{file: a.csv, blocked: {written}}}")) == "... ##. .#."
    assert pathviz("info", path, "--blocked", written.strip('[]"'), "--json")[1]["passable"] == 6


def test_a_range_may_be_negative_but_not_backwards(write):
    write("a.csv", "-3,-2.5,4")
    assert tiles(write("s.yaml", "map: {file: a.csv, blocked: -3--2}")) == "##."
    with pytest.raises(InputError, match='the range "83-54", which should start with its lower end'):
        tiles(write("s.yaml", "map: {file: a.csv, blocked: 83-54}"))
