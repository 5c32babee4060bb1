"""`pathviz report`: what it writes, and whether its commands repeat the run."""

import json
import re

import numpy as np
import pytest
from analysis.test_mesh_faults import obj
from bridge_level import bridge_trace
from markdown_it import MarkdownIt
from meshes import squares
from reporting import CORRIDOR, commands_of, data_of, downloads_of, hashes_of, repeat, stuck_trace, words_in_shell

from pathviz.sharing.privacy import without_folders
from pathviz.sources.opening import Settings, open_file
from pathviz.sources.source import played


def diagnosis(page):
    return re.sub("<[^>]*>", " ", re.search('<section id="diagnosis".*?</section>', page)[0]).split()


def test_its_command_repeats_the_run_to_the_last_bit(report, pathviz, write, tmp_path, monkeypatch):
    path = write("my map's.yaml", CORRIDOR.replace("2.5, 2.5", "2.5000071234, 2.49999123"))
    rules = write("strict.yaml", "thresholds: {least_patience: 3, patience: 2}\nsuppress: [{kind: detour}]")
    page = report(path, "--seed", 7, "--set", "wait_limit=11.123456789", "--rules", rules, "--until", 8).read_text()
    again = repeat(pathviz, page, tmp_path / "reader", monkeypatch, "--record", "again.mcap")
    original = played(open_file(path, Settings(seed=7, params={"wait_limit": 11.123456789})), 8)
    assert hashes_of(open_file("again.mcap").timeline) == hashes_of(original.timeline)
    assert diagnosis(again) == diagnosis(page)
    assert diagnosis(page)[0] == "Deadlock"  # which the usual rules do not find in 8 s


@pytest.mark.slow
@pytest.mark.parametrize(
    "words",
    [
        ["head-on", "--compare", "de", "--from", 3, "--to", 9],
        ["gap-two-way", "--preset", "age1", "--finding", 2, "--until", 30],
        ["wall-built-across-the-path"],
        ["net-hitches", "--until", 12],
    ],
)
def test_a_repeated_report_has_the_same_data(report, pathviz, tmp_path, monkeypatch, words):
    page = report(*words).read_text()
    assert data_of(repeat(pathviz, page, tmp_path / "reader", monkeypatch))[1] == data_of(page)[1]


def test_a_run_with_a_plugin_is_repeated_with_that_file(report, pathviz, write, tmp_path, monkeypatch):
    source, reader = "def steer(view):\n    return None\n", tmp_path / "reader"
    path, plugin = write("c.yaml", CORRIDOR.replace("duration: 14", "duration: 1")), write("my steer.py", source)
    pathviz("run", path, "--plugin", plugin, "--record", tmp_path / "c.mcap")
    page = report(tmp_path / "c.mcap").read_text()
    assert "--plugin 'my steer.py'" in commands_of(page)[0]
    reader.mkdir()
    (reader / plugin.name).write_text(source)
    assert data_of(repeat(pathviz, page, reader, monkeypatch))[1] == data_of(page)[1]


def test_an_order_for_a_unit_that_does_not_exist_harms_nothing(report, write):
    order = {"time": 0, "origin": "", "do": "move", "units": [49_999], "to": [5000, 3]}
    runs = [{"until": 1, "interventions": [{"tick": 2, "commands": [order]}]}]
    page = report("head-on", "--commands", write("c.json", json.dumps({"pathviz_commands": 1, "runs": runs})))
    assert diagnosis(page.read_text())[:2] == ["No", "findings"]


@pytest.mark.parametrize("name", ["-it's $(a) `b`.jsonl", "two\nlines\u2028.jsonl", "report"])
def test_a_traces_name_is_quoted_for_the_shell(report, write, name):
    page = report(write(name, stuck_trace())).read_text()
    repeating, opening, _ = map(words_in_shell, commands_of(page))
    assert repeating[1] == opening[0] == (name if name.startswith("two") else f"./{name}")


def test_a_trace_offers_an_extracted_scenario_or_says_why_not(report, pathviz, write):
    [(name, text)] = downloads_of(report(write("t.jsonl", stuck_trace())).read_text()).items()
    assert sum(spawn.count for spawn in open_file(write(name, text)).spawns) == 2
    page = report(write("floors.jsonl", bridge_trace())).read_text()
    assert downloads_of(page) == {}
    assert re.search("No scenario could be extracted: #2 needs a floor .* a scenario has only one.</p>", page)


@pytest.mark.parametrize("name", ["r.html", "r.md"])
def test_no_folder_of_the_authors_is_in_it(report, pathviz, tmp_path, name):
    (folder := tmp_path / "jsmith" / "secret game").mkdir(parents=True)
    (folder / "level.map").write_text("type octile\nheight 2\nwidth 5\nmap\n.....\n.....\n")
    scenario = f"about: made from {folder}/level.map\nmap: {folder}/level.map\nduration: 1\n"
    (folder / "a.yaml").write_text(scenario + "groups: {a: {type: swordsman, at: [[1, 1]]}}")
    (folder / "b.jsonl").write_text(stuck_trace(about=r"C:\Users\J jsmith\game\run.log", engine="/home/jsmith/bin/x"))
    assert pathviz("run", folder / "a.yaml", "--record", folder / "a.mcap")[0] == 0
    text = report(folder / "a.mcap", "--compare", folder / "b.jsonl", name=name).read_text()
    packed = data_of(text)[1].decode("latin-1") if name == "r.html" else ""
    everything = "".join([text, packed, *downloads_of(text).values()])
    assert [word for word in ("jsmith", "secret", str(tmp_path)) if word in everything] == []
    assert "made from level.map" in text


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("see /home/ann/maps/a.map, and ~ann/b/c.txt", "see a.map, and c.txt"),
        (r"at D:\work\ann\x.log or \\host\ann\y.log", "at x.log or y.log"),
        ("in /Users/ann", "in ~"),
        ("3 m/s, 1/2/3, and/or https://example.org/a/b, res://a/b.tscn, #/root/Main/Unit", None),
    ],
)
def test_only_absolute_paths_are_cut(text, left):
    assert without_folders(text) == (left or text)


def test_markdown_keeps_users_text_as_text(report, write):
    names = "[a](b) @c | *d*", "`e` <img src=x> #1"
    about = "1. www.example.org _f_ ![g](h) :tada: <!-- ``` ~~i~~"
    text = report(write("_j_.jsonl", stuck_trace(names, about=about)), name="r.md").read_text()
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text)
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text", "code_inline", "strong_open", "strong_close"}
    assert {f"#{name}" for name in names} <= {child.content for child in inline if child.type == "code_inline"}
    assert not re.search(r"[#@]|www|:tada:", "".join(child.content for child in inline if child.type == "text"))
    assert about in ["".join(child.content for child in token.children or ()) for token in tokens]


def test_a_range_opens_on_the_finding_in_it(report, write):
    path = write("t.jsonl", stuck_trace(start=86400))
    view = data_of(report(path, "--from", 86402, "--to", 86405).read_text())[0]["views"][0]
    assert (view["start"], view["end"], view["finding"]["kind"]) == (86402, 86405, "deadlock")


def test_a_run_with_no_findings_says_how_it_went(report):
    words = " ".join(diagnosis(report("head-on", "--until", 3).read_text()))
    assert words.startswith("No findings Its 2 orders took 6.0 s, which is")


def test_analyze_writes_the_same_page(report, pathviz, write, tmp_path):
    path = write("t.jsonl", stuck_trace())
    assert pathviz("analyze", path, "--html", tmp_path / "a.html")[0] == 1
    assert (tmp_path / "a.html").read_text() == report(path).read_text()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--finding", 2], "t.jsonl: there is no finding 2: it has 1 finding"),
        (["--from", 20], "t.jsonl: the range should run forwards, within the run's 0 to 12 s"),
        (["--from", 5, "--to", 4], "the range should run forwards"),
        (["--until", 4], "a trace is played as it is"),
        (["--until", 1e6], "--until should be from 0 to 86,400 seconds"),
        (["--compare", "de"], "a trace cannot be run again"),
        (["--compare", "none.jsonl"], "none.jsonl: no such file"),
        (["-o", "r.png"], "r.png: the name should end in .html"),
    ],
)
def test_bad_choices_are_refused(pathviz, write, tmp_path, kernels, words, message):
    status, text = pathviz("report", write("t.jsonl", stuck_trace()), "-o", tmp_path / "r.html", *words)
    assert (status, message in text, (tmp_path / "r.html").exists()) == (2, True, False), text


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ([], "this is not the file of commands"),
        ({"pathviz_commands": 2}, "from a newer pathviz"),
        ({"pathviz_commands": 1, "runs": []}, "the commands of 0 runs, and not of 1"),
        ({"pathviz_commands": 1, "runs": [{"until": 1, "interventions": [{"tick": 0, "commands": [{}]}]}]}, "is not"),
    ],
)
def test_a_bad_file_of_commands_is_refused(pathviz, write, tmp_path, document, message):
    status, text = pathviz(
        "report", "head-on", "--commands", write("c.json", json.dumps(document)), "-o", tmp_path / "r.html"
    )
    assert (status, message in text) == (2, True), text


@pytest.mark.slow
def test_of_a_large_mesh_it_keeps_the_polygons_near_the_finding(report, write, monkeypatch):
    monkeypatch.setattr("pathviz.sharing.ground_data.POLYGONS", 50)
    is_open = np.ones((20, 20), bool)
    is_open[17, 17:] = is_open[17:, 17] = False  # which leaves an island in the corner
    page = report(write("level.obj", obj(squares(is_open)))).read_text()
    start, end = data_of(page)[0]["runs"][0]["ground"]["mesh"]["faces"]["area"]["$column"]
    assert ((end - start) // 4, "395 convex polygons, the page has the nearest 50." in page) == (50, True)
