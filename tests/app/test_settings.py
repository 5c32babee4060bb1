"""The user's keys, what the window remembers, and the preset that goes on to the next file. None of it needs GL."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from app.test_features import until
from recorded import STORED

from pathviz import resources
from pathviz.app.features.editor.saving import new_map
from pathviz.app.features.parameters.feature import use_preset
from pathviz.app.launch import new_workspace
from pathviz.app.shell.keymap import ENTRIES
from pathviz.app.shell.keys import KeyBindings, bound_key, key_of
from pathviz.app.shell.opening import open_any, open_run
from pathviz.app.shell.overlay_choices import switch_overlay
from pathviz.app.shell.preferences import Preferences, recent_files, remember_file, remember_size, size_to_open
from pathviz.app.shell.request import OpenRequest, read_request
from pathviz.formats.keys_file import parse_key
from pathviz.sources.opening import Settings
from pathviz.world.ground import Tile

TRACE = STORED / "trace-1.jsonl"
YARD = "map: |\n  ......\n  ......\n"


@pytest.fixture
def config(tmp_path):
    (tmp_path / "config").mkdir()
    return tmp_path / "config"


@pytest.fixture
def start(monkeypatch, tmp_path, config, kernels):
    """Starts a workspace with no window."""
    monkeypatch.setattr("pathviz.sources.unsaved.folder", lambda: tmp_path / "unsaved")
    monkeypatch.setattr("pathviz.sources.file_watcher._POLL_SECONDS", 0)
    started = []

    def start(file=TRACE, config=config, **settings):
        request = OpenRequest(resources.find(file), Settings(**settings))
        started.append(work := new_workspace(request, read_request(request), config=config))
        work.kernels.ready.set()
        return settled(work)

    yield start
    for work in started:
        work.close()


def settled(work):
    until(work, lambda: not work.jobs.awaited)
    return work


def opened(work, file):
    open_any(work, resources.find(file))
    return settled(work)


def banners(work):
    return "\n".join(banner.text for feature in work.features for banner in feature.banners(work))


def test_every_default_key_is_spelt_as_a_file_would_spell_it():
    assert [entry.key for entry in ENTRIES.values() if parse_key(entry.key) != entry.key] == []
    spellings = ("shift + CTRL + period", "cmd+shift+.", "Page Up", "None")
    assert [*map(parse_key, spellings)] == ["Ctrl+Shift+.", "Ctrl+Shift+.", "PgUp", ""]


def test_the_stored_files_open_for_ever_and_newer_ones_are_refused_by_name(start, config):
    for name in ("keys", "window"):
        shutil.copy(STORED / f"{name}-1.yaml", config / f"{name}.yaml")
    work = start(config=config)
    ids = ("timeline.play", "timeline.step", "camera.fit", "orders.stop", "tools.probe", "camera.to_selection")
    assert [bound_key(work, id) for id in ids] == ["F9", "Ctrl+Shift+.", "G", "", "7", ""]
    assert (key_of(work, "orders.stop"), size_to_open(work, (1920, 1080))) == ("Edit > Orders > Stop", (1100, 650))
    assert recent_files(work)[1:] == (Path("/games/rts/gate.yaml"), Path("/games/rts/café.jsonl"))
    assert ({"trails", "path"} & work.viewer.overlays, banners(work)) == ({"trails"}, "")
    for path in config.glob("*.yaml"):
        path.write_text(path.read_text().replace("format: 1", "format: 2"))
    assert banners(start()).count("yaml:2: this is format 2, from a newer pathviz") == 2


def test_a_changed_key_leaves_the_rest_of_the_file_as_it_was_written(start, config):
    path = shutil.copy(STORED / "keys-1.yaml", config / "keys.yaml")
    before, keys = path.read_text(), start().state(KeyBindings)
    keys.bind({"camera.fit": "F", "run.restart": "Shift+]"})
    assert path.read_text() == before.replace("camera.fit: G\n", "") + "run.restart: Shift+RightBracket\n"
    keys.bind({"search.play": "F9"})
    assert "timeline.play: none  # as in my other debugger" in path.read_text()
    keys.reset_all()
    assert bound_key(start(), "timeline.play") == "Space"


@pytest.mark.parametrize("text", ["", "# mine\n", "camera.fit: 5", "format: 1\r\n", "{camera.fit: J}", "---\n# mine\n"])
def test_a_key_can_be_added_to_any_good_file(start, config, text):
    (config / "keys.yaml").write_text(text)
    start().state(KeyBindings).bind({"run.restart": "1", "orders.stop": "Y", "orders.hold": "-"})
    work = start()
    keys = [bound_key(work, id) for id in ("run.restart", "orders.stop", "orders.hold")]
    assert (keys, banners(work)) == (["1", "Y", "-"], "")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("timeline.paly: J", 'there is no action "timeline.paly". Did you mean "timeline.play"?'),
        ("timeline.play: Ctlr+J", '"ctlr" is not Ctrl, Alt or Shift'),
        ("timeline.play: Spacebar", 'there is no key "Spacebar"'),
        ("timeline.play: Ctrl++", '"Ctrl++" has no key after its last "+"'),
        ("timeline.play: f6", "F6 is also given on line 1"),
        ("timeline.play: #", 'timeline.play needs one key, or "none"'),
        ("timeline.play: ]", "this is not valid YAML"),
    ],
)
def test_a_mistake_is_named_and_its_file_is_left_alone_until_it_is_corrected(start, config, line, cause):
    (path := config / "keys.yaml").write_text(text := f"camera.fit: F6\n{line}\n")
    work = start()
    work.state(KeyBindings).bind({"run.restart": "F7"})
    assert f"{path}:2: {cause}" in banners(work)
    assert (path.read_text(), bound_key(work, "run.restart")) == (text, "F7")
    assert bound_key(work, "camera.fit") == ("F" if "YAML" in cause else "F6")
    path.write_text("camera.fit: F8\n")
    until(work, lambda: not banners(work))
    assert (path.read_text(), bound_key(work, "camera.fit")) == ("camera.fit: F8\nrun.restart: F7\n", "F8")


def test_two_windows_keep_each_others_changes(start, tmp_path):
    windows = start(), start()

    def use(number):
        switch_overlay(windows[number], ("trails", "grid")[number], True)
        windows[number].state(KeyBindings).bind({("camera.fit", "run.restart")[number]: f"F{number + 6}"})
        for file in range(5):
            remember_file(windows[number], tmp_path / f"{number}-{file}.yaml")

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(use, range(2)))
    work = start()
    assert (len(recent_files(work)), {"trails", "grid"} <= work.viewer.overlays) == (11, True)
    assert (bound_key(work, "camera.fit"), bound_key(work, "run.restart")) == ("F6", "F7")


def test_only_the_users_own_overlays_last(start):
    work = start("demo-lanes")
    usual = work.state(Preferences).usual_overlays
    assert "lanes" in work.viewer.overlays - usual
    work.perform("chokepoints.panel")
    switch_overlay(work, "path", False)
    assert start().viewer.overlays == usual - {"path"}
    switch_overlay(work, "lanes", False)
    switch_overlay(work, "lanes", True)
    assert "lanes" in opened(work, TRACE).viewer.overlays & start().viewer.overlays
    work.perform("overlays.reset")
    assert work.viewer.overlays == start().viewer.overlays == usual


def test_a_size_is_made_to_fit_the_screen(start):
    remember_size(start(), (3000, 700))
    sizes = [size_to_open(start(), screen) for screen in ((3840, 2160), (1000, 768), (320, 200))]
    assert sizes == [(3000, 700), (920, 700), (640, 400)]


def test_recent_files_are_whole_paths_of_files_that_opened(start, write, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    yard, work = write("yard: é #1.yaml", YARD), start()
    for file in (Path(yard.name), TRACE, yard):
        opened(work, file)
    new_map(work, 8, 8, Tile(0))
    open_any(settled(work), write("bad.yaml", "map: ["))
    while not work.error:
        work.update(0)
    assert recent_files(start(resources.demo())) == (yard, TRACE)


@pytest.mark.parametrize("is_read_only", [False, True])
def test_settings_that_cannot_be_written_last_while_the_window_is_open(start, write, config, is_read_only):
    (path := config / "keys.yaml").write_text("camera.fit: J\n")
    path.chmod(0o444)
    work = start(config=config if is_read_only else write("home", "") / "config")
    work.state(KeyBindings).bind({"camera.fit": "F6"})
    work.update(0)
    assert (bound_key(work, "camera.fit"), path.read_text(), banners(work)) == ("F6", "camera.fit: J\n", "")
    assert work.notice.startswith("Your settings cannot be saved.")


def test_the_command_lines_tuning_goes_on_to_each_scenario_that_is_opened(start, write):
    file, yard = write("mine.yaml", "params: {wait_limit: 7}\n"), write("yard.yaml", YARD + "preset: age1\n")
    work = start("head-on", preset="de", seed=9, params={"repath_interval": 3}, parameter_file=file)
    wanted = work.tuning.preset, work.tuning.values
    assert opened(work, TRACE).tuning is None
    assert (opened(work, yard).tuning.preset, work.tuning.values, work.live.scenario.seed) == (*wanted, 1)
    assert work.notice.startswith("Kept from before: the preset de, mine.yaml, repath_interval.")
    new_map(work, 8, 8, Tile(0))
    assert (settled(work).tuning.preset, work.tuning.values) == wanted
    open_run(work, yard, Settings("improved"))  # as a run of the suite is opened
    assert (settled(work).tuning.preset, opened(work, yard).tuning.preset) == ("improved", "de")
    file.unlink()
    assert (opened(work, yard).tuning.preset, "mine.yaml: no such file" in work.notice) == ("age1", True)


def test_a_picked_preset_goes_on_unless_it_is_undone_or_dropped(start, write):
    work, yard = start("head-on", params={"wait_limit": 7}), write("yard.yaml", YARD)
    use_preset(work, "age1")
    settled(work).perform("editor.undo")
    assert (opened(settled(work), yard).tuning.preset, work.tuning.values["wait_limit"]) == ("improved", 7)
    use_preset(work, "de")
    opened(settled(work), TRACE)
    assert (opened(work, "head-on").tuning.preset, work.tuning.values["wait_limit"]) == ("de", 45)
    work.perform("parameters.use_own")
    assert (settled(work).tuning.preset, opened(work, yard).tuning.preset) == ("improved", "improved")
