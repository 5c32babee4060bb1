"""The window's dialogs lose no file."""

import pytest

from pathviz.sources.opening import Settings

FILES = {
    "a.yaml": "map: level.yaml\ngroups: {a: {type: swordsman, at: [[0.5, 0.5]]}}\n",
    "level.yaml": "map: ['....', '....']\n",
    "p.yaml": "params: {wait_limit: 3}\n",
    "other.yaml": "map: ['..']\ngroups: {}\n",
}


@pytest.fixture
def app(window, write):
    paths = {name: write(name, text) for name, text in FILES.items()}
    return window(paths["a.yaml"], settings=Settings(parameter_file=paths["p.yaml"])).start()


def save_parameters(app, name):
    app.show_tab("Parameters")
    app.click("parameters.save")
    app.enter(name)
    app.frames(2)


@pytest.mark.parametrize("name", ["a.yaml", "level.yaml", "p.yaml"])
def test_save_parameters_never_replaces_a_file_that_is_open(app, tmp_path, name):
    save_parameters(app, name)
    assert ("is reading this file" in app.text, "Replace it" in app.places) == (True, False)
    assert (tmp_path / name).read_text() == FILES[name]


def test_the_question_says_that_the_file_is_of_another_kind(app, tmp_path):
    save_parameters(app, "other.yaml")
    assert "other.yaml: this file exists, and is not a parameter file" in app.text
    assert (tmp_path / "other.yaml").read_text() == FILES["other.yaml"]
    app.click("Replace it")
    assert "wait_limit: 3" in (tmp_path / "other.yaml").read_text()
