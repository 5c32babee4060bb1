import json
from dataclasses import replace
from pathlib import Path

import jsonschema
import pytest
import yaml

from pathviz import resources
from pathviz.errors import InputError
from pathviz.formats.scenario.writer import write_scenario
from pathviz.scenario.network.section import PlayerCommand
from pathviz.sources.opening import open_file

STORED, ROOT = Path(__file__).parents[2] / "formats" / "stored", Path(__file__).parents[3]
GAME = """
map: [".........", "........."]
groups: {a: {type: cavalry, at: [[0.5, 0.5]]}}
script: [{group: a, move: [8, 1]}]
duration: 3
"""
FIELD_LOG = """{"pathviz_trace": 1}
{"e": "ping", "t": 1, "from": "ann", "to": 7, "ms": 420.5, "relayed": true}
{"e": "ping", "from": 7, "to": "ann", "ms": null}
{"e": "turn", "t": 2, "peer": "7", "turn": 10, "ms": 200, "bytes": 500, "delay_ms": null}
{"e": "stall", "t": 3, "peer": 7, "ms": 250, "culprit": "ann", "cause": "gc\\u001b[2J"}
{"e": "turn", "t": 4, "id": 1, "angle": 90}
"""


def test_the_flags_put_any_scenario_on_a_network(pathviz, write):
    game = write("game.yaml", GAME)
    status, calm = pathviz("netlab", game, "--peers", 3, "--latency", 120, "--json")
    assert (status, len(calm["hashes"]), len({*calm["hashes"]}), calm["stall_seconds"]) == (0, 3, 1, 0)
    assert [cell["ms"] for cell in calm["matrix"]] == pytest.approx([120] * 6, abs=2)
    rough, again = (pathviz("netlab", game, "--peers", 4, "--loss", 0.3, "--seed", 5, "--json") for _ in range(2))
    assert rough == again
    assert (len({*rough[1]["hashes"]}), rough[1]["stall_seconds"] > 0) == (1, True)


def test_a_refused_command_and_an_event_that_never_comes_are_noted(pathviz, write):
    events = "[{peer: 1, build: {a: [1, 1, 1, 1]}}, {peer: 2, build: {a: [2, 1, 1, 1]}}, {time: 99, heal: true}]"
    file = write("game.yaml", f"{resources.find('head-on').read_text()}network: {{events: {events}}}")
    refusal, unreached = pathviz("netlab", file, "--json")[1]["notes"]
    assert (refusal[:6], "refused at" in refusal, unreached.endswith("before 1 event, from 99 s on")) == (
        "peer 2",
        True,
        True,
    )


def test_the_shipped_hitches_are_each_named(pathviz):
    stalls = pathviz("netlab", "net-hitches", "--json")[1]["stalls"]
    causes = list(dict.fromkeys((stall["cause"], stall["culprit"]) for stall in stalls))
    assert causes == [("resend", 3), ("latency", 2), ("frame", 4), ("pathing", 3), ("commands", 2)]


def test_its_recording_and_its_trace_have_the_same_events(pathviz, write, tmp_path):
    game, files = (
        write("game.yaml", GAME + "network: {loss: 0.3, remote: true}"),
        [tmp_path / "a.mcap", tmp_path / "a.jsonl"],
    )
    live = pathviz("netlab", game, "--record", files[0], "--trace", files[1], "--json")[1]
    reports = [pathviz("netlab", file, "--json")[1] for file in files]
    assert live["stalls"] == reports[0]["stalls"] == reports[1]["stalls"] != []
    assert live["matrix"] == reports[0]["matrix"] == reports[1]["matrix"]
    assert (pathviz("verify", files[0])[0], pathviz("diff", game, *files)[0]) == (0, 0)
    validator = jsonschema.Draft7Validator(json.loads((ROOT / "schemas" / "trace.json").read_text()))
    kinds = {(event := json.loads(line)).get("e"): event for line in files[1].read_text().splitlines()}
    assert {"turn", "ping", "stall", "packet", "peer"} < kinds.keys()
    assert all(map(validator.is_valid, kinds.values()))


def test_a_desync_fails_and_leaves_both_recordings(pathviz, write, tmp_path):
    game = write("game.yaml", GAME + "network: {events: [{time: 1, peer: 2, group: a, stop: true, alone: true}]}")
    status, text = pathviz("netlab", game, "--keep", tmp_path / "kept")
    assert (status, "They first differ at tick 2" in text, "0 of 2 peers finished" in text) == (1, True, True)
    assert pathviz("diff", *sorted((tmp_path / "kept").iterdir()), "--json")[1]["first"]["unit"] == 0
    assert pathviz("torture", game, "--jobs", 1, "--json")[1]["scenarios"][0]["seeds_passed"] == 0


def test_a_log_from_the_field_needs_no_units(pathviz, write):
    status, text = pathviz("netlab", write("field.jsonl", FIELD_LOG))
    assert (status, "420r" in text, "2.5 kB/s" in text) == (0, True, True)
    assert "0.25 s  gc\\x1b[2J from peer ann" in text
    assert '"angle": 90' in pathviz("log", write("field.jsonl", FIELD_LOG))[1]


@pytest.mark.parametrize(
    ("section", "complaint"),
    [
        ("wify", 'Did you mean "wifi"?'),
        ("{peers: 9}", "from 2 to 8"),
        ("{loss: 10}", "loss (share) should be a number from 0 to 1"),
        ("{events: [{peer: 3, crash: true}]}", "a peer should be a whole number from 1 to 2"),
        ("{events: [{crash: true}]}", '"crash" needs "peer"'),
        ("{events: [{time: 1}]}", "an event needs a setting"),
        ("{events: [{peer: 1, crash: true, loss: 0}]}", 'both "crash" and "loss"'),
        ("{events: [{from: 1, loss: 0}]}", 'both "from" and "to"'),
        ("{events: [{between: [1, 2], frame_rate: 9}]}", '"frame_rate" is a setting of a peer'),
        ("{events: [{partition: [1, 2]}]}", "some of the peers"),
        ("{events: [{peer: 1, group: b, stop: true}]}", 'the group is "b"'),
        ("{remote: {client: 1}}", "the client should be"),
    ],
)
def test_a_bad_section_is_refused_with_its_place(write, section, complaint):
    with pytest.raises(InputError, match=r"game\.yaml:6: ") as error:
        open_file(write("game.yaml", f"{GAME}network: {section}"))
    assert complaint in str(error.value)


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["net-hitches", "--peers", 2], "names peer 4"),
        (["head-on", "--net", "jiter=3"], 'Did you mean "jitter"?'),
        (["head-on", "--net", "budget=3"], "needs --remote"),
        ([STORED / "trace-1.jsonl"], "no network events"),
    ],
)
def test_bad_flags_are_refused(pathviz, words, complaint):
    status, text = pathviz("netlab", *words)
    assert (status, complaint in text) == (2, True)


def without_origins(network):
    def bare(what):
        return replace(what, command=what.command.action) if isinstance(what, PlayerCommand) else what

    return replace(network, events=[replace(one, what=bare(one.what)) for one in network.events])


@pytest.mark.parametrize("path", [STORED / "network-1.yaml", *map(resources.find, ["net-hitches", "net-remote-view"])])
def test_a_section_is_written_as_it_is_read_and_fits_the_schema(path, tmp_path):
    write_scenario(copy := tmp_path / "copy.yaml", scenario := open_file(path))
    assert without_origins(open_file(copy).network) == without_origins(scenario.network)
    jsonschema.validate(yaml.safe_load(copy.read_text()), json.loads((ROOT / "schemas" / "scenario.json").read_text()))


def test_the_stored_files_of_a_network_run_open_whole(pathviz):
    recording = open_file(STORED / "network-1.mcap")
    assert without_origins(recording.scenario.network) == without_origins(open_file(STORED / "network-1.yaml").network)
    reports = [pathviz("netlab", STORED / name, "--json")[1] for name in ("network-1.mcap", "network-1.jsonl.gz")]
    assert reports[0]["stalls"] == reports[1]["stalls"] != []
    assert {"is cut off", "asks to fork", "crashed"} < {change["status"] for change in reports[0]["changes"]}
