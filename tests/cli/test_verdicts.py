"""No command passes what failed, or what it did not test."""

import gzip
from pathlib import Path
from xml.etree import ElementTree

import pytest

pytestmark = pytest.mark.usefixtures("kernels")
FAULTS = Path(__file__).with_name("faults")
JAM = """\
map: ["...........", "..#######..", "..#######.."]
preset: de
groups:
  a: {type: elephant, at: [[2.5, 0.5]]}
  b: {type: elephant, player: 2, at: [[8.5, 0.5]]}
script: [{group: a, move: [10.5, 2.5]}, {group: b, move: [0.5, 2.5]}]
duration: 40
expect: [{no_finding: deadlock}]
"""


def junit_results(path):
    return {case.get("name"): [part.tag for part in case] for case in ElementTree.parse(path).getroot()}


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("never-settles", "cannot be tested, because the run ends at 20 s"),
        ("fast", "1 of 1 entered it"),
        ("never-built", "never-built.yaml:16: refused at 20 s: it never happened"),
    ],
)
def test_these_scenarios_fail(pathviz, name, cause):
    status, text = pathviz("run", FAULTS / f"{name}.yaml")
    assert (status, cause in text) == (1, True), text
    assert pathviz("torture", FAULTS / f"{name}.yaml", "--seeds", 1, "--jobs", 1)[0] == 1


def test_an_entry_that_waits_and_then_happens_passes(pathviz, write):
    text = (FAULTS / "never-built.yaml").read_text().replace("script:", "script:\n- {group: b, move: [1, 8], time: 5}")
    assert pathviz("run", write("built.yaml", text))[0] == 0


def test_a_group_that_never_has_room_to_appear_fails_the_run(pathviz, write):
    groups = "{a: {type: elephant, at: [[1, 1]]}, b: {type: elephant, player: 2, at: [[1, 1]], time: 1}}"
    status, facts = pathviz("run", write("s.yaml", f"map: ['..', '..']\ngroups: {groups}\nduration: 3"), "--json")
    assert (status, len(facts["refused"])) == (1, 1)


def test_a_suppressed_finding_is_reported_as_suppressed(pathviz, write, tmp_path):
    path = write("jam.yaml", JAM)
    assert pathviz("run", path)[0] == 1
    write("pathviz-rules.yaml", "suppress: [{kind: deadlock}]")
    status, text = pathviz("run", path)
    assert (status, "the rules suppress it for 2 units" in text, "none was found" in text) == (0, True, False)
    assert "besides those that the rules suppress" in pathviz("analyze", path, "--junit", tmp_path / "j.xml")[1]
    assert junit_results(tmp_path / "j.xml")["no deadlock"] == ["skipped"]


def test_the_last_of_many_searches_is_audited(pathviz):
    status, facts = pathviz("analyze", FAULTS / "audit.jsonl.gz", "--json")
    assert (status, min(finding["search"] for finding in facts["findings"]) > 300) == (1, True)


def test_searches_with_no_node_events_are_not_counted_as_passed(pathviz, write, tmp_path):
    lines = gzip.decompress((FAULTS / "audit.jsonl.gz").read_bytes()).decode().splitlines()
    second = [number for number, line in enumerate(lines) if '"search"' in line][1]
    path = write("t.jsonl", "\n".join([*lines[: second + 1], '{"e": "frame", "t": 2, "units": []}\n']))
    assert "1 of its 2 searches have no node events" in pathviz("analyze", path, "--junit", tmp_path / "j.xml")[1]
    assert junit_results(tmp_path / "j.xml")["no reopened"] == ["skipped"]


@pytest.mark.parametrize(
    ("query", "algorithm", "wrong"),
    [("2 0 2", "astar", []), ("2 0 2.5", "astar", [0]), ("2 0 2.5", "theta", []), ("4 0 4", "theta", [0])],
)
def test_path_fails_on_a_length_that_is_not_the_published_one(pathviz, write, query, algorithm, wrong):
    level = write("level.map", "type octile\nheight 1\nwidth 5\nmap\n...@.\n")
    scen = write("level.scen", f"version 1\n0 level.map 5 1 0 0 {query}\n")
    status, facts = pathviz("path", level, "--scen", scen, "--algorithm", algorithm, "--json")
    assert (status, facts["wrong"]) == (len(wrong), wrong)


HEADER = '{"pathviz_trace": 1}\n'
RUN = HEADER + '{"e": "spawn", "id": 1, "at": [1, 1]}\n{"e": "frame", "t": 1, "units": [[1, 1, 1]]}\n'


@pytest.mark.parametrize(("text", "cause"), [(HEADER, "nothing to analyse"), (RUN + RUN, "several runs")])
def test_analyze_does_not_pass_what_it_did_not_look_at(pathviz, write, text, cause):
    status, message = pathviz("analyze", write("t.jsonl", text))
    assert (status, cause in message) == (2, True)


def test_the_notes_say_that_a_trace_was_cut_off(pathviz, write):
    assert "ends early" in pathviz("analyze", write("t.jsonl", RUN + '{"e": "fra'), "--json")[1]["notes"][-1]
