"""The structure of the window's code, and its features' logic with no GL."""

import ast
import re
import subprocess
import sys
import time
from collections import Counter

import pytest

from pathviz import resources
from pathviz.app.feature_list import FEATURES, load_features
from pathviz.app.features.branches.commands import FUTURES, give_commands
from pathviz.app.features.timeline.bookmarks import BOOKMARK_NOTE
from pathviz.app.launch import new_workspace
from pathviz.app.shell.keymap import ENTRIES, SECOND_KEYS
from pathviz.app.shell.request import OpenRequest, read_request
from pathviz.scenario.commands import SetParameters

APP = resources.PACKAGE / "app"


def calls_in(path):
    return (node for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, ast.Call))


def test_the_window_never_asks_a_source_for_its_class():
    found = []
    for path in APP.rglob("*.py"):
        for call in calls_in(path):
            function, arguments = ast.unparse(call.func), [*map(ast.unparse, call.args)]
            asks_class = function in ("isinstance", "issubclass") and "Source" in arguments[1]
            asks_type = function == "type" and "source" in arguments[0]
            probes = function == "hasattr" or (function == "getattr" and not arguments[0].startswith(("imgui", "key")))
            if asks_class or asks_type or probes:
                found.append(f"{path.relative_to(APP)}:{call.lineno}")
    assert found == []


def test_the_shell_imports_no_feature_and_every_folder_is_listed():
    assert [path.name for path in APP.glob("shell/*.py") if "pathviz.app.feature" in path.read_text("utf-8")] == []
    assert {path.name for path in APP.glob("*.py")} == {"__init__.py", "feature_list.py", "launch.py"}
    assert sorted(FEATURES) == sorted(path.parent.name for path in APP.glob("features/*/__init__.py"))


def test_only_a_features_ui_files_import_imgui_or_pyglet():
    logic = [path for path in APP.glob("features/*/*.py") if not path.stem.startswith(("ui", "__"))]
    assert [path for path in logic if re.search(r"(from|import) (imgui|pyglet)", path.read_text("utf-8"))] == []
    imports = "".join(f"import pathviz.app.features.{path.parent.name}.{path.stem}\n" for path in logic)
    loaded = "{'imgui_bundle', 'pyglet.gl', 'pyglet.window'} & set(sys.modules)"  # through any other module
    script = f"{imports}import sys, pathviz.app.launch\nprint({loaded})"
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "set()\n"
    )


def test_the_keymap_lists_every_action_and_no_key_twice():
    assert sorted(action.id for feature in load_features() for action in feature.actions) == sorted(ENTRIES)
    assert set(Counter(filter(None, (*(entry.key for entry in ENTRIES.values()), *SECOND_KEYS.values()))).values()) == {
        1
    }


@pytest.fixture
def work(monkeypatch, tmp_path, kernels):
    """A workspace with no window, paused 2 s into a scenario."""
    monkeypatch.setattr("pathviz.sources.unsaved.folder", lambda: tmp_path / "unsaved")
    work = new_workspace(request := OpenRequest(resources.find("head-on"), time=2), read_request(request))
    work.kernels.ready.set()
    until(work, lambda: work.playhead.time == 2)
    yield work
    work.close()


def until(work, condition):
    deadline = time.monotonic() + 60  # only so that a failure ends
    while not condition():
        assert (work.error, time.monotonic() < deadline) == ("", True)
        work.update(0.01)
        time.sleep(0.002)
    work.update(0)


def test_a_command_acts_at_the_front_and_forks_in_the_past(work):
    give_commands(work, SetParameters((("wait_limit", 7),)))
    assert (work.tuning.values["wait_limit"], len(work.branches.all)) == (7, 1)
    work.perform("timeline.step_back")
    assert work.tuning.values["wait_limit"] == 45
    give_commands(work, SetParameters((("wait_limit", 9),)))
    assert work.tuning.values["wait_limit"] == 9  # while the fork is being made
    until(work, lambda: work.branches.other)
    assert (work.branch.forked_at, work.tuning.values["wait_limit"], FUTURES in work.open_panels) == (1.95, 9, True)
    work.perform("branches.swap")
    assert (work.branch.letter, work.tuning.values["wait_limit"]) == ("A", 45)


def test_a_bookmark_asks_for_its_note_and_is_a_mark_on_the_timeline(work):
    work.perform("bookmarks.add")
    assert work.dialog is BOOKMARK_NOTE
    work.perform("timeline.to_start")
    [mark] = (mark for feature in work.features for mark in feature.timeline_marks(work))
    mark.go()
    assert (mark.text, work.playhead.time) == ("a bookmark", 2)
