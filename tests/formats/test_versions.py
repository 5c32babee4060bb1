"""A file of each version of each text format opens for ever, and one from a newer pathviz is named as such.

The recordings' own tests do the same for them.
"""

import re
import shutil
from contextlib import closing

import pytest
from recorded import STORED

from pathviz.errors import InputError
from pathviz.multiplayer.rooms.quic.identity import Identity
from pathviz.multiplayer.rooms.server_folder import ServerFolder

OPENED_BY = {
    "scenario-1.yaml": "info {}",
    "network-1.yaml": "info {}",
    "parameters-1.yaml": "render head-on --params {} --size 16x16 -o {}.png",
    "rules-1.yaml": "analyze head-on --rules {}",
    "trace-1.jsonl": "info {}",
    "trace-1-game.jsonl": "info {}",
    "trace-1-navmesh.jsonl": "info {}",
    "trace-1-floors.jsonl": "info {}",
    "trace-1-outlines.jsonl": "info {}",
    "torture-1.json": "torture head-on --seeds 1 --jobs 1 --baseline {}",
    "score-1.json": "score {} {} --jobs 1",
    "commands-1.json": "report head-on --commands {} -o {}.md",
}


@pytest.mark.parametrize("name", OPENED_BY)
def test_it_opens_and_a_newer_one_is_refused_by_name(pathviz, kernels, write, name):
    text = (STORED / name).read_text("utf-8")
    newer = re.sub(r'(format|"pathviz_\w+"): ?1\b', r"\1: 2", text, count=1)
    results = [
        pathviz(*(word.replace("{}", str(write(name, one))) for word in OPENED_BY[name].split()))
        for one in (text, newer)
    ]
    assert (results[0][0] < 2, results[1][0], "newer pathviz" in results[1][1]) == (True, 2, True), results


def test_a_servers_keys_give_the_same_invitation_for_ever(tmp_path):
    keys = shutil.copy(STORED / "server-keys-1.txt", tmp_path / "keys.txt")
    with closing(ServerFolder(tmp_path)) as saves:
        assert Identity(saves.keys()[:32]).fingerprint.hex()[:16] == "8183b4eb32c17b8d"
        keys.write_text(keys.read_text().replace("format 1", "format 2"))
        with pytest.raises(InputError, match="newer pathviz"):
            saves.keys()
