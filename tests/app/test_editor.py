"""The editor, by mouse and keys."""

from pathviz.app.features.editor import backups
from pathviz.app.features.editor.state import ToolOptions
from pathviz.app.features.editor.tracking import draft_of

RIGHT = 4


def settle(app):
    app.until(lambda: not app.work.jobs.awaited and draft_of(app.work).is_simulated)


def drag(app, start, end=None):
    app.drag_on_screen(app.on_screen(start), app.on_screen(end or start))
    settle(app)


def test_a_scenario_is_made_from_nothing_and_passes(window, tmp_path, pathviz):
    app = window("head-on").start()
    assert "Edits" not in app.text
    app.key("N", control=True)
    app.click("Create")
    app.until(lambda: "Edits change the start." in app.text)
    app.click("Scenario section")
    app.click("duration")
    app.key("A", control=True)
    app.enter(6)
    app.key("_4")
    app.click("Brush")
    drag(app, (10.5, 0.5), (10.5, 9.5))
    app.key("_6")
    drag(app, (30.5, 0.5))
    app.key("_7")
    drag(app, (1.5, 1.5), (2.5, 2.5))
    drag(app, (6.5, 1.5))
    app.work.state(ToolOptions).count = 2
    app.key("_2")
    drag(app, (2, 5), (4, 7))
    app.key("G", shift=True)
    drag(app, (2, 2))
    drag(app, (6.5, 1.5))
    app.key("_8")
    drag(app, (5.5, 7.5), (7.5, 9.5))
    app.until(lambda: "Run to its end, it fails." in app.text)
    app.key("P", shift=True)
    drag(app, (6.5, 8.5))
    app.key("ENTER")
    app.until(lambda: "Run to its end, it passes." in app.text)
    app.key("_9")
    drag(app, (6.5, 1.5))
    app.key("Z", control=True)
    app.key("Z", control=True)
    app.key("Y", control=True)
    settle(app)
    app.key("Q", control=True)
    assert (app.work.wants_to_quit, "has edits that are not saved" in app.text) == (False, True)
    app.click("Save and quit")
    app.enter("mine")
    text = (tmp_path / "mine.yaml").read_text()
    assert (text.count("  ..........#....."), text.count("00010\n"), app.work.wants_to_quit) == (10, 1, True)
    assert "  building: [1, 1, 2, 2]\n  building 2: [6, 1, 1, 1]\n" in text
    assert ("patrol: [[6." in text, "reach: [5, 7, 3, 3], by: 6}" in text) == (True, True)
    assert pathviz("run", tmp_path / "mine.yaml", "--json")[1].items() >= {"passed": True, "ticks": 120}.items()
    app.close()
    assert backups.abandoned_backups() == []


def test_saving_asks_before_it_replaces_what_changed_on_disk(window, write, tmp_path):
    text = "# mine\nmap: |\n  ........\ngroups: {a: {type: villager, at: [[0.5, 0.5]]}}\n"
    app = window(path := write("mine.yaml", text), time=0).start()
    app.key("F2")
    app.key("_4")
    drag(app, (6.5, 0.5))
    path.write_text(f"{text}# theirs\n")
    app.until(lambda: "Ctrl+Z brings them back" in app.text)
    app.key("Z", control=True)
    settle(app)
    app.key("Q", control=True)
    app.click("Save and quit")
    app.frames(3)
    assert "mine.yaml was changed on disk" in app.text
    app.click("Save under another name")
    app.enter("other")
    assert (path.read_text(), app.work.wants_to_quit) == (f"{text}# theirs\n", True)
    assert (tmp_path / "other.yaml").read_text() == f"{text}# theirs\n".replace("........", "......#.")


def test_the_panel_says_when_an_edit_is_timed_and_quitting_may_discard_it(window):
    app = window("head-on", time=1).start()
    app.until(lambda: app.work.playhead.time == 1)
    app.key("F2")
    assert "Edits go in the script, at 1.00 s." in app.text
    app.click("groups 0")
    app.key("A", shift=True)
    app.click(app.work.scene.positions[1])
    app.until(lambda: ": attack " in app.text and "with unsaved edits" in app.text)
    app.key("Q", control=True)
    app.click("Discard and quit")
    assert app.work.wants_to_quit
    app.close()
    assert backups.abandoned_backups() == []
