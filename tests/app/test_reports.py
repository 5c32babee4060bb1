"""Saving a report from the window, and copying it as Markdown."""

import pytest
from imgui_bundle import imgui
from reporting import CORRIDOR, commands_of, data_of, downloads_of, hashes_of, repeat, stuck_trace
from tracing import event

from pathviz.app.features.branches.commands import give_commands
from pathviz.scenario.commands import GiveOrder, Move, SetParameters, SetUnitType
from pathviz.sources.opening import open_file


def saved_page(app, path):
    app.key("R", control=True)
    app.enter(path)
    app.until(lambda: app.work.notice.startswith(f"Wrote {path.name}"))
    return path.read_text()


@pytest.mark.slow
def test_a_report_repeats_both_futures_with_what_was_done_to_them(window, write, pathviz, tmp_path, monkeypatch):
    app = window(str(write("corridor.yaml", CORRIDOR)), time=0).start()
    work, first = app.work, app.work.source
    app.run_to(1)
    give_commands(work, SetParameters((("look_ahead", 1.2345678),)))
    app.until(lambda: first.recording.interventions)
    app.run_to(12)
    app.run_to(2)
    give_commands(work, GiveOrder((2,), Move((8.5, 2.5))), SetUnitType(work.unit_types["wide"].tuned({"speed": 3})))
    app.until(lambda: work.branches.other is not None)
    app.run_to(6)
    page = saved_page(app, tmp_path / "both.html")
    assert list(downloads_of(page)) == ["corridor-a.yaml", "corridor-commands.json"]
    assert [len(section.split("<li")) - 1 for section in page.split("</aside>")[0].split('"findings')[1:]] == [1, 0]
    again = repeat(pathviz, page, tmp_path / "reader", monkeypatch)
    assert data_of(again)[1] == data_of(page)[1]
    assert commands_of(page)[1].startswith("pathviz corridor.mcap --compare corridor-b.mcap")
    for name, source in (("corridor.mcap", first), ("corridor-b.mcap", work.source)):
        assert hashes_of(open_file(name).timeline) == hashes_of(source.timeline)


@pytest.mark.slow
def test_a_report_repeats_an_order_that_went_over_a_network(window, pathviz, tmp_path, monkeypatch):
    app = window("net-hitches", time=0).start()
    app.run_to(1)
    give_commands(app.work, GiveOrder((0,), Move(tuple(app.work.scene.positions[-1].tolist()))))
    app.until(lambda: app.work.source.recording.inputs)
    app.run_to(4)
    page = saved_page(app, tmp_path / "net.html")
    repeat(pathviz, page, tmp_path / "reader", monkeypatch)
    assert "--commands" in commands_of(page)[0]
    assert hashes_of(open_file("net-hitches.mcap").timeline) == hashes_of(app.work.timeline)


@pytest.mark.slow
def test_a_report_opens_on_the_picked_finding_or_else_on_the_range(window, write, tmp_path):
    overlapping = [event("spawn", t=0, id=name, at=[30, y], radius=0.3) for name, y in (("c", 30), ("d", 30.1))]
    app = window(str(write("t.jsonl", stuck_trace(more=overlapping)))).start()
    app.until(lambda: len(app.work.viewer.findings) == 2 and not app.work.is_busy)
    app.work.playhead.range = 2, 5
    view = data_of(saved_page(app, tmp_path / "range.html"))[0]["views"][0]
    assert (view["start"], view["end"], view["finding"]["kind"]) == (2, 5, "deadlock")
    app.work.playhead.range = None
    while getattr(app.work.viewer.picked_finding, "kind", "") != "overlap":
        app.key("F3")
    page = saved_page(app, tmp_path / "finding.html")
    assert ("<h2>Overlap" in page, "t.jsonl --finding 2 " in commands_of(page)[0]) == (True, True)


def test_the_markdown_that_is_copied_is_that_of_the_command(window, write, pathviz, tmp_path):
    app = window(str(path := write("t.jsonl", stuck_trace()))).start()
    app.perform("report.copy_markdown")
    app.until(lambda: "Copied" in app.work.notice)
    assert pathviz("report", path, "-o", tmp_path / "r.md")[0] == 0
    assert imgui.get_clipboard_text() == (tmp_path / "r.md").read_text()
