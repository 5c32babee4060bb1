"""The editor's history, its runs and its files, with no window."""

import difflib
import shutil
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays

from pathviz.app.features.editor import backups, changes, edits, expectations, saving
from pathviz.app.features.editor.state import CHANGED_ON_DISK, EditorState, ToolOptions
from pathviz.app.features.editor.strokes import paint_stroke
from pathviz.app.features.editor.things import Section, Thing
from pathviz.app.features.editor.tracking import draft_of
from pathviz.app.features.parameters.feature import retune
from pathviz.app.launch import new_workspace
from pathviz.app.shell.opening import open_run
from pathviz.app.shell.request import OpenRequest, read_request
from pathviz.errors import InputError
from pathviz.formats.files import read_file
from pathviz.formats.maps.options import MapOptions
from pathviz.formats.recording.chunk_writer import save_recording
from pathviz.formats.scenario.rectangles import rectangles
from pathviz.scenario import commands
from pathviz.sources.opening import Settings
from pathviz.sources.plugins.reloading import WINDOW_PLUGIN
from pathviz.sources.run import Run
from pathviz.world.ground import Rect, Tile

HAND_WRITTEN = Path(__file__).parent / "hand_written"
HAND = (HAND_WRITTEN / "hand.yaml").read_text()
FIELD = """\
map: |
  ............
  ............
  ............
  ............
  ............
  ........####
unit_types:
  spare: {radius: 1, speed: 1}
buildings:
  mine: [0, 0, 1, 1]
groups:
  crowd: {type: swordsman, count: 4, area: [1, 2, 2, 2]}
script:
  - {group: crowd, move: [10.5, 2.5]}
duration: 4
"""


class Desk:
    def __init__(self, path):
        self.work = new_workspace(request := OpenRequest(path, time=0), read_request(request))
        self.work.kernels.ready.set()
        self.editor, self.is_closed = self.work.state(EditorState), False
        self.settle()

    def until(self, condition):
        deadline = time.monotonic() + 60  # only so that a failure ends
        while True:
            is_met = condition()
            self.work.update(0.01)
            assert (self.work.error, time.monotonic() < deadline) == ("", True)
            if is_met and condition():
                return
            time.sleep(0.002)

    def settle(self):
        work = self.work
        self.until(
            lambda: (
                not work.jobs.awaited and (d := draft_of(work)) and d.is_simulated and not work.live._pending_commands
            )
        )

    def do(self, action, *arguments, **options):
        for name, value in options.items():
            setattr(self.work if hasattr(self.work, name) else self.work.state(ToolOptions), name, value)
        action(self.work, *arguments)
        self.settle()

    def run_to(self, seconds):
        self.work.playhead.run_to(seconds)
        self.until(lambda: self.work.playhead.time == seconds)

    def paint(self, x, y, width, height, tile=Tile.ROCK):
        self.do(edits.paint, self.block(x, y, width, height), tile)

    def block(self, x, y, width, height):
        touched = np.zeros(self.work.scene.frame.terrain.tiles.shape, bool)
        touched[y : y + height, x : x + width] = True
        return touched

    def undo(self, is_redo=False):
        self.do(edits.undo_or_redo, is_redo)

    def select(self, *ids):
        self.work.select(np.array(ids))

    def saved(self, name="saved.yaml"):
        self.do(saving.save_as, self.work.own_folder / name)
        return self.work.path.read_text()

    @property
    def state(self):
        frame = self.work.scene.frame
        return frame.time, frame.positions.tolist(), frame.ground.digest

    def assert_the_file_runs_alike(self):
        run = Run(read_file(self.work.path))
        run.advance_to(self.work.playhead.time)
        assert (run.sim.time, run.timeline.last.positions.tolist(), run.sim.ground.digest) == self.state
        assert run.sim.refusals == []

    def assert_it_verifies(self, pathviz):
        self.work.source.flush()
        save_recording(self.work.source.recording, path := self.work.own_folder / "run.mcap")
        assert pathviz("verify", path, "--json")[1]["ok"]

    def close(self):
        if not self.is_closed:
            self.work.close()
        self.is_closed = True


@pytest.fixture
def desk(write, tmp_path, monkeypatch, kernels):
    monkeypatch.setattr("pathviz.sources.unsaved.folder", lambda: tmp_path / "unsaved")
    desks = []

    def desk(text=FIELD, is_open=True):
        desks.append(one := Desk(write("field.yaml", text)))
        one.do(edits.open_editor if is_open else edits.close_editor)
        return one

    yield desk
    for one in desks:
        one.close()


def test_edits_at_the_start_are_saved_as_the_map_and_the_groups(desk):
    app = desk()
    app.paint(5, 0, 1, 4)
    app.do(edits.paint_heights, app.block(10, 0, 2, 1), lambda levels: levels + 2)
    app.do(edits.build, Rect(5, 4, 1, 2), is_gate=True, gate_teams="2, 1")
    app.do(edits.build, Rect(11, 3, 1, 1), is_gate=False, building_name="mine")
    for place in ((7.5, 1.5), (8.5, 1.5)):
        app.do(edits.place, place, unit_type_name="villager", player=2)
    app.do(edits.order, commands.Hold())
    app.do(edits.order, commands.Gather("mine", "mine 2"))
    app.do(changes.rename, Thing(Section.GROUPS, "villager"), "no: 1")
    app.do(expectations.expect, Rect(9, 2, 3, 3))
    assert app.saved().partition("  000000000000\nheight_step: 0.5\n")[2] == (
        "unit_types:\n"
        "  spare: {radius: 1, speed: 1}\n"
        "buildings:\n"
        "  mine: [0, 0, 1, 1]\n"
        "  gate: {rect: [5, 4, 1, 2], passable_by: [1, 2]}\n"
        "  mine 2: [11, 3, 1, 1]\n"
        "groups:\n"
        "  crowd: {type: swordsman, count: 4, area: [1, 2, 2, 2]}\n"
        "  'no: 1': {type: villager, player: 2, at: [[7.5, 1.5], [8.5, 1.5]]}\n"
        "script:\n"
        "  - {group: crowd, move: [10.5, 2.5]}\n"
        "  - {group: 'no: 1', gather: [mine, mine 2]}\n"
        "duration: 4\n"
        "expect:\n"
        "  - {group: 'no: 1', reach: [9, 2, 3, 3], by: 4}\n"
    )
    assert "map: |\n  .....#......\n" in app.work.path.read_text()
    assert "heights: |\n  000000000022\n" in app.work.path.read_text()
    app.run_to(3)
    app.assert_the_file_runs_alike()
    assert len(app.work.branches.all) == 1


@pytest.mark.parametrize("rate", [20, 30])
def test_edits_made_as_it_runs_are_script_entries_that_run_alike(desk, pathviz, rate):
    app = desk(f"{FIELD}tick_rate: {rate}\n")
    app.run_to(20 / rate)
    app.paint(6, 1, 1, 3)
    app.do(edits.paint_heights, app.block(0, 0, 4, 6), lambda levels: levels + 5)
    app.do(edits.place, Rect(8, 0, 2, 1), count=2)
    app.select(1, 3, 4)
    app.do(edits.order, commands.Patrol(((1, 5), (7, 5))))
    app.run_to(2)
    app.do(edits.remove, np.array([0]))
    app.do(edits.edit, commands.Demolish("mine"))
    app.run_to(3.5)
    text = app.saved()
    assert "  - {group: crowd, members: [0], remove: true, time: 2}\n" in text
    assert "  - {paint: rock, tiles: [6, 1, 1, 3], time: " in text
    assert len(app.state[1]) == 5
    app.assert_the_file_runs_alike()
    app.assert_it_verifies(pathviz)


def test_a_group_on_ground_that_was_cleared_in_the_same_tick_waits_for_it_in_the_file(desk, pathviz):
    app = desk()
    app.run_to(1)
    app.paint(8, 5, 4, 1, Tile.LAND)
    app.do(edits.place, (10.5, 5.5))
    assert "at: [[10.5, 5.5]], time: 1.05}" in app.saved()
    assert pathviz("run", app.work.path)[0] == 0


def test_one_history_takes_back_edits_and_tuning_in_turn(desk, pathviz):
    app = desk()
    app.run_to(3)
    plain = app.state
    app.do(edits.restart)
    app.paint(5, 2, 1, 2)
    app.run_to(1)
    app.do(retune, app.work.tuning.after(commands.SetParameters((("wait_limit", 7),))))
    app.run_to(3)
    walled = app.state
    app.undo()
    app.undo(is_redo=True)
    app.select(0, 1)
    app.do(edits.order, commands.Move((1, 5)))
    app.run_to(3.5)
    ordered = app.state
    app.undo()
    assert (app.state != ordered, app.work.viewer.selected.tolist()) == (True, [0, 1])
    app.undo(is_redo=True)
    assert app.state == ordered
    app.assert_it_verifies(pathviz)
    app.undo()
    app.run_to(3)
    assert (app.state, app.work.tuning.values["wait_limit"]) == (walled, 7)
    app.run_to(3.5)
    app.undo()
    assert (app.work.tuning.values["wait_limit"], draft_of(app.work).is_unsaved) == (45, True)
    app.undo()
    app.run_to(3)
    assert (app.state, draft_of(app.work).is_unsaved, edits.next_label(app.work, False)) == (plain, False, "")


def test_an_edit_in_the_past_forks_and_each_future_has_its_own_scenario(desk, pathviz):
    app = desk(FIELD.replace("duration: 4", "duration: 9"))
    app.run_to(0.5)
    app.do(edits.paint_heights, app.block(0, 0, 7, 6), lambda levels: levels + 9)
    app.run_to(5.5)
    app.paint(11, 0, 1, 1)
    app.run_to(5.2)  # past a keyframe, as the crowd comes to the slope
    app.paint(0, 5, 1, 1, Tile.WATER)
    app.run_to(7)
    assert [line[4:16] for line in app.saved().split("\n") if "tiles:" in line] == [
        *("{height: 9, ", "{paint: wate", "{paint: rock")
    ]
    app.assert_the_file_runs_alike()
    app.assert_it_verifies(pathviz)
    original = app.editor.drafts[app.work.branches.other]
    assert [step.label for step in original.history.undo] == ["painting heights", "painting rock"]


def test_timed_edits_outlast_a_restart_and_can_be_moved_to_the_start(desk):
    app = desk()
    app.run_to(1)
    app.paint(11, 0, 1, 1)
    app.do(edits.restart)
    assert (app.state[0], app.work.scene.frame.terrain.tiles[0, 11]) == (0, Tile.LAND)
    app.run_to(1)
    assert app.work.scene.frame.terrain.tiles[0, 11] == Tile.ROCK
    app.do(edits.bring_to_start)
    assert ("map: |\n  ...........#\n" in (text := app.saved()), "paint" in text) == (True, False)


def test_removing_at_the_start_leaves_the_rest_in_place_and_nothing_dangling(desk):
    app = desk()
    app.select(1, 3)
    app.do(edits.order, commands.Hold())
    app.do(expectations.expect, Rect(0, 0, 2, 2))
    before = app.state[1]
    app.do(edits.remove, np.array([0, 1]))
    assert app.state[1] == before[2:]
    assert "{group: crowd, members: [1], hold: true}" in app.saved()
    app.do(edits.remove, np.array([0, 1]))
    assert ("expectations went with it" in app.work.notice, "crowd" in app.saved()) == (True, False)


def test_what_is_refused_changes_nothing_and_is_no_step(desk):
    app = desk()
    before = app.state
    app.do(edits.place, (9.5, 5.5))
    assert "Refused: group" in app.work.notice
    app.do(edits.build, Rect(0, 0, 2, 1))
    assert '"mine" stands there' in app.work.notice
    app.do(edits.build, Rect(6, 0, 1, 1), is_gate=True, gate_teams="red")
    assert app.state == before
    app.run_to(1)
    app.do(edits.build, Rect(0, 1, 6, 4), is_gate=False)
    assert (edits.next_label(app.work, False), draft_of(app.work).is_unsaved) == ("", False)


def test_paint_goes_round_units(desk):
    app = desk()
    before = app.state[1]
    app.paint(0, 1, 6, 4)
    assert (app.state[1], "under units" in app.work.notice) == (before, True)
    assert 12 <= (app.work.scene.frame.terrain.tiles[1:5, :6] == Tile.ROCK).sum() < 24


def test_expectations_are_judged_as_the_file_is(desk, pathviz):
    app = desk()
    app.run_to(1)
    app.do(expectations.expect, Rect(4, 0, 1, 6), expectation="reach")
    app.do(expectations.expect, Rect(4, 0, 1, 6), expectation="avoid")
    app.until(lambda: app.editor.outcome)
    assert [verdict.holds for verdict in app.editor.outcome.verdicts] == [True, False]
    app.saved()
    status, result = pathviz("run", app.work.path, "--json")
    assert (status, result["hash"]) == (1, app.editor.outcome.hash)
    app.run_to(4)
    app.do(expectations.change_expectation, 1)
    app.until(lambda: app.work.live.verdicts and app.editor.outcome)
    assert (len(app.work.live.verdicts), app.editor.outcome.passed) == (1, True)


def test_a_catch_names_the_attacked_group_and_follows_its_renaming_and_removal(desk):
    others = "  cow: {type: villager, at: [[3.5, 5.5]]}\n  deer: {type: villager, at: [[4.5, 2.5]]}\n"
    app = desk(FIELD.replace("script:", f"{others}script:").replace("move: [10.5, 2.5]", "attack: deer"))
    app.select(2)  # the units that are placed exactly come first
    app.do(expectations.expect, expectation="catch")
    app.do(expectations.expect, expectation="late_at_most")
    app.do(changes.rename, Thing(Section.GROUPS, "deer"), "elk")
    assert "{group: crowd, catch: elk, by: 4}\n  - {group: crowd, late_at_most: 5}" in app.saved()
    app.do(edits.remove, np.array([1]))
    assert [rule.kind for rule in edits.document(app.work).expectations] == ["late_at_most"]


def test_a_plug_in_steers_the_run_that_is_simulated_again_and_the_one_that_is_judged(desk, write):
    with WINDOW_PLUGIN.watching(write("still.py", "def steer(crowd):\n    return crowd.preferred * 0\n")):
        app = desk()
        app.paint(11, 0, 1, 1)
        before = app.state[1]
        app.run_to(1)
        app.do(expectations.expect, Rect(4, 0, 1, 6), expectation="avoid")
        app.run_to(2)
        app.until(lambda: app.editor.outcome)
        assert (app.state[1], app.editor.outcome.passed) == (before, True)


def test_a_recording_is_saved_as_a_scenario_with_its_commands(desk, tmp_path):
    app, path = desk(is_open=False), tmp_path / "run.mcap"
    app.run_to(1)
    app.select(0, 2)
    app.do(edits.order, commands.Move((1, 5)))
    app.run_to(3)
    app.work.source.flush()
    save_recording(app.work.source.recording, path)
    open_run(app.work, path)
    app.until(lambda: app.work.path == path and draft_of(app.work))
    app.work.playhead.seek(3)
    saving.save_as(app.work, tmp_path / "again.yaml")
    app.until(lambda: True)
    app.assert_the_file_runs_alike()


def test_without_the_editor_a_restart_drops_commands_and_undo_brings_them_back(desk):
    app = desk(is_open=False)
    app.run_to(1)
    app.select(0, 2)
    app.do(edits.order, commands.Stop())
    app.do(edits.restart)
    assert ("Ctrl+Z brings them back" in app.work.notice, backups.abandoned_backups()) == (True, [])
    app.undo()
    assert "{group: crowd, members: [0, 2], stop: true, time: 1}" in app.saved()


def test_unsaved_edits_are_offered_when_another_file_opens_and_by_the_next_window(desk, write):
    app = desk()
    app.paint(5, 0, 1, 4)
    edited = app.state
    assert backups.abandoned_backups() == []  # it is held
    app.do(open_run, write("other.yaml", "map: ..."))
    app.do(open_run, app.editor.offers[0], None, 0)
    assert (app.state, app.editor.offers, draft_of(app.work).is_unsaved) == (edited, [], True)
    app.close()
    second = desk()
    second.do(open_run, second.editor.offers[0], None, 0)
    assert second.state == edited
    second.saved()
    second.close()
    assert backups.abandoned_backups() == []


def deadlines(app):
    return [rule.limit for rule in edits.document(app.work).expectations]


def test_no_deadline_is_made_that_the_run_cannot_test(desk):
    app = desk()
    app.do(expectations.expect, Rect(4, 0, 8, 6), expectation="reach")
    app.do(expectations.expect, Rect(4, 0, 8, 6), expectation="settle")
    assert (deadlines(app), "because the run ends at 4 s" in app.work.notice) == ([4, 3], True)
    app.do(expectations.set_duration, 20)
    app.do(expectations.change_expectation, 1, replace(edits.document(app.work).expectations[1], limit=20))
    assert deadlines(app) == [4, 19]
    app.do(expectations.set_duration, 2.5)
    assert (deadlines(app), "brought forward" in app.work.notice) == ([2.5, 1.5], True)
    app.do(expectations.set_duration, 0)
    assert (deadlines(app), edits.document(app.work).duration) == ([1, 0], 1)
    app.undo()
    assert deadlines(app) == [2.5, 1.5]


@pytest.fixture
def by_hand(desk, tmp_path):
    """The editor, on a scenario with comments that links to a Tiled map with an option."""
    shutil.copy(HAND_WRITTEN / "level.tmx", tmp_path)
    return desk(HAND)


def changed_lines(text):
    return [line for line in difflib.ndiff(HAND.splitlines(), text.splitlines()) if line[0] in "+-"]


def test_a_save_changes_only_the_lines_that_were_edited(by_hand):
    app = by_hand
    app.do(saving.save)
    assert (app.work.path.read_text(), "is saved" in app.work.notice) == (HAND, True)
    app.do(changes.rename, Thing(Section.GROUPS, "a"), "scout")
    app.do(retune, app.work.tuning.after(commands.SetParameters((("wait_limit", 7),))))
    app.do(saving.save)
    renamed = HAND.replace("  a: {", "  scout: {").replace("group: a,", "group: scout,")
    assert app.work.path.read_text() == renamed.replace("wait_limit: 10", "wait_limit: 7")


def test_painting_keeps_the_link_and_gives_the_same_run(by_hand, pathviz, tmp_path):
    app, level = by_hand, (tmp_path / "level.tmx").read_bytes()
    app.paint(1, 0, 2, 1, Tile.WATER)
    app.do(edits.paint_heights, app.block(0, 0, 2, 2), lambda levels: levels + 3)
    assert changed_lines(app.saved()) == [
        "+   - {paint: water, tiles: [1, 0, 2, 1]}",
        "+   - {height: 3, tiles: [0, 0, 2, 2]}",
    ]
    app.until(lambda: app.editor.outcome)
    assert pathviz("run", app.work.path, "--json")[1]["hash"] == app.editor.outcome.hash
    app.do(open_run, app.work.path, None, 0)
    app.paint(2, 0, 1, 1, Tile.LAND)  # over an entry of the script
    assert app.work.scene.frame.terrain.tiles[0, 1:3].tolist() == [Tile.WATER, Tile.LAND]
    assert changed_lines(app.saved())[0] == "+   - {paint: water, tiles: [1, 0, 1, 1]}"
    app.run_to(3)
    app.assert_the_file_runs_alike()
    assert (tmp_path / "level.tmx").read_bytes() == level


def test_the_rows_are_written_if_a_group_would_start_otherwise_on_the_linked_map(desk, write):
    write("room.txt", "....\n..##\n")
    app = desk("map: room.txt  # shared\ngroups: {a: {type: villager, at: [[1, 1]]}}")
    app.paint(3, 1, 1, 1, Tile.LAND)
    app.do(edits.place, (3.5, 1.5), unit_type_name="swordsman")
    text = app.saved()
    assert text.startswith("map: |  # shared\n  ....\n  ..#.\n")
    assert ("it had map: room.txt" in text, "no longer follows" in app.work.notice) == (True, True)
    app.assert_the_file_runs_alike()


def test_save_as_links_from_the_new_place_and_never_writes_the_map(by_hand, tmp_path):
    (tmp_path / "a" / "b").mkdir(parents=True)
    assert by_hand.saved("a/b/new.yaml") == HAND.replace("level.tmx", "../../level.tmx")
    with pytest.raises(InputError, match="is reading this file"):
        saving.save_as(by_hand.work, tmp_path / "level.tmx")


def test_a_map_is_saved_as_a_link_with_the_options_that_it_was_opened_with(by_hand, tmp_path):
    app = by_hand
    app.do(open_run, tmp_path / "level.tmx", Settings(map_options=MapOptions(layer=("Cliffs",))), 0)
    app.do(edits.place, (0.5, 0.5))
    app.do(saving.save)
    assert app.work.dialog.title == "Save as scenario"
    assert "\nmap: {file: level.tmx, layer: Cliffs}\n" in app.saved()
    app.assert_the_file_runs_alike()


def test_a_backup_has_the_comments_and_the_link(by_hand, desk, tmp_path):
    by_hand.do(expectations.set_duration, 25)
    backup = draft_of(by_hand.work).backup.path
    by_hand.until(lambda: backup.exists() and "duration: 25" in backup.read_text())
    expectations.set_duration(by_hand.work, 30)
    by_hand.close()  # before a job could write that
    second = desk()
    second.do(open_run, second.editor.offers[0], None, 0)
    second.do(saving.save_as, tmp_path / "restored.yaml")
    assert changed_lines(second.work.path.read_text()) == ["- duration: 20", "+ duration: 30"]


@pytest.mark.parametrize("newer", [f"{HAND}# theirs\n", "map: [half written"])
def test_a_file_that_changed_on_disk_is_not_replaced_unasked(by_hand, newer):
    app, path = by_hand, by_hand.work.path
    app.do(expectations.set_duration, 30)
    path.write_text(newer)
    saving.save(app.work)  # before the window has noticed
    assert (app.work.dialog, path.read_text()) == (CHANGED_ON_DISK, newer)
    app.work.dialog = None
    app.until(lambda: app.work.reload_error or "Ctrl+Z brings them back" in app.work.notice)
    if not app.work.reload_error:
        app.undo()
    app.do(saving.save)
    assert (app.work.dialog, path.read_text()) == (CHANGED_ON_DISK, newer)
    app.do(saving.replace_changed_file)
    assert read_file(path).duration == 30
    app.work.dialog = None
    app.do(saving.save)
    assert app.work.dialog is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_save_keeps_the_encoding_and_the_line_ends(desk, tmp_path, encoding):
    text = FIELD.replace("  mine:", "\tmine:").replace("\n", "\r\n") + "# M\u00fcnster \n# the end"
    app, path = desk(), tmp_path / "windows.yaml"
    path.write_bytes(text.encode(encoding))
    app.do(open_run, path, None, 0)
    app.do(expectations.set_duration, 9)
    app.do(saving.save)
    assert path.read_bytes() == text.replace("duration: 4", "duration: 9").encode(encoding)


def test_a_letter_that_the_encoding_lacks_makes_the_file_utf_8_and_keeps_its_line_ends(desk, tmp_path):
    text = "# M\u00fcnster\r\nmap: ['....']\r\ngroups:\r\n  archers: {type: villager, at: [[1.5, 0.5]]}\r\n"
    app, path = desk(), tmp_path / "windows.yaml"
    path.write_bytes(text.encode("cp1252"))
    app.do(open_run, path, None, 0)
    app.do(changes.rename, Thing(Section.GROUPS, "archers"), "\u0141ucznicy")
    app.do(saving.save)
    assert path.read_bytes() == text.replace("archers", "\u0141ucznicy").encode()


@given(arrays(bool, (5, 6)))
def test_the_rectangles_of_a_stroke_cover_it_once(touched):
    covered = np.zeros(touched.shape, int)
    for x, y, width, height in rectangles(touched):
        covered[y : y + height, x : x + width] += 1
    assert (covered == touched).all()


def test_a_quick_stroke_has_no_gaps_and_is_few_rectangles():
    paint_stroke(touched := np.zeros((9, 30), bool), (-3, 4.5), (40, 4.5), 3)
    assert rectangles(touched) == [(0, 3, 30, 3)]


@pytest.mark.parametrize("link", ["map: base.yaml", "map: base.yaml\nheights: base.npy", "map: {file: base.yaml}"])
def test_a_linked_maps_buildings_heights_and_costs_are_not_copied(desk, write, tmp_path, pathviz, link):
    rows = {"map": "......", "heights": "001122", "costs": "..55.."}
    write(
        "base.yaml",
        "".join(f"{key}: |\n  {row}\n  {row}\n" for key, row in rows.items()) + "buildings: {hut: [4, 0, 1, 1]}",
    )
    np.save(tmp_path / "base.npy", np.array([[0, 1, 2, 3, 4, 5]] * 2))
    rest = "groups:\n  a: {type: villager, count: 1, area: [0, 0, 1, 2]}\nexpect: [{group: a, avoid: [5, 1, 1, 1]}]\n"
    app = desk(f"{link}\n{rest}duration: 4\n")
    app.select(0)
    app.do(edits.order, commands.Move((5.5, 0.5)))
    app.do(edits.edit, commands.Demolish("hut"))
    app.do(edits.paint_heights, app.block(3, 0, 1, 1), lambda levels: levels * 0 + 9)
    script = "script:\n  - {demolish: hut}\n  - {height: 9, tiles: [3, 0, 1, 1]}\n  - {group: a, move: [5.5, 0.5]}\n"
    assert app.saved().replace(script, "") == f"{link}\n{rest}duration: 4\n"
    app.until(lambda: app.editor.outcome)
    assert pathviz("run", app.work.path, "--json")[1]["hash"] == app.editor.outcome.hash
    app.paint(1, 0, 1, 2, Tile.TREES)  # which changes where the group is scattered
    assert ("costs: |\n  ..55..\n" in app.saved(), "in a comment" in app.work.notice) == (True, False)
    app.run_to(3)
    app.assert_the_file_runs_alike()
