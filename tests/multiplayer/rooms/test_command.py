"""`pathviz host` and `pathviz join`, with no window."""

import pytest
from recorded import STORED

from pathviz.formats.recording.reader import read_recording

NOWHERE = f"pathviz://127.0.0.1:9/{'a' * 52}/{'a' * 32}"


@pytest.mark.slow
def test_two_processes_play_a_scenario_to_one_hash(company, pathviz, tmp_path):
    ana = company.run("host", "head-on", "--headless", "--json", "--name", "Ana")
    bo = company.run("join", "-", "--headless", "--json", "--name", "Zoë", "--record", file := tmp_path / "room.mcap")
    bo.type(ana.invitation)
    bo.says("Ana started the room")
    bo.type(
        "/pause",
        "/step",
        "/move a 9,2",
        "/set wait_limit=3",
        "/mark 4,4 ici",
        "ça va",
        "/who",
        "/mvoe",
        "/seek",
        "/mark 9e8,1",
    )
    ana.says("Zoë: ça va")
    ana.type("/speed 16", "/play")
    ours, theirs = ana.result(), bo.result()
    assert (ours | {"peer": 2}, ours["status"], ours["ticks"], ours["finished"]) == (theirs, 0, 600, True)
    for said in ("Zoë: a ordered to move to 9, 2", "Zoë: wait_limit = 3", "Zoë marked 4, 4: ici"):
        assert said in ana.text
    for said in ("1 Ana (host)", 'Did you mean "/move"?', "It is /seek T", "out of range, so it was not sent"):
        assert said in bo.text
    assert [remark.text for remark in read_recording(file).timeline.remarks] == ["ici", "ça va"]
    assert pathviz("verify", file)[0] == 0


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["join", "localhost:47800"], "does not start with pathviz://"),
        (["join", NOWHERE, "--name", ""], "a name is 1 to 32"),
        (["join", NOWHERE, "--room", "../x"], "a room's name is"),
        (["join", NOWHERE, "--json"], "--json needs --headless"),
        (["join", NOWHERE, "--net", "frame_rate=3"], 'there is no setting "frame_rate"'),
        (["host", "head-on", "--room", "x"], "only a server's rooms have names"),
        (["host", "head-on", "--listen", "0.0.0.0"], "Add --advertise"),
        (["host", "head-on", "--turn", "relay"], "a TURN server is USER:PASSWORD@HOST"),
        (["host", STORED / "trace-1.jsonl"], "a trace cannot be run"),
        (["serve", "--listen", "47800"], "an address is HOST or HOST:PORT"),
    ],
)
def test_bad_input_is_refused_with_its_cause(pathviz, words, cause):
    status, said = pathviz(*words)
    assert (status, cause in str(said)) == (2, True), said


def test_without_the_extra_it_says_what_to_install(pathviz, monkeypatch):
    monkeypatch.setattr("pathviz.extras.find_spec", lambda _: None)
    for words in (["host", "head-on"], ["join", NOWHERE], ["serve"]):
        assert "needs the rooms extra" in pathviz(*words)[1]
