"""What format 4 of recordings adds: the outlines of buildings, and the settings and neighbours of units."""

import json

import numpy as np
import pytest
from recorded import STORED
from tracing import event, jsonl

from pathviz.errors import InputError
from pathviz.formats.files import read_file
from pathviz.formats.recording.archive import TOPICS
from pathviz.formats.recording.bundles import pack, unpack
from pathviz.formats.recording.chunk_writer import create_file, save_recording
from pathviz.formats.recording.container import BatchWriter, Payload
from pathviz.timeline.settings import settings_of
from pathviz.world.outlines.outline import BuildingOutline
from pathviz.world.rect import Rect

RECORDING = STORED / "recording-4-outlines.mcap"
HALL = BuildingOutline([(2, 2), (8, 2), (8, 4), (4, 4), (4, 9), (2, 9)], 1.5)


def saved(archive, path):
    save_recording(archive, path)
    return read_file(path)


@pytest.mark.parametrize("is_saved_again", [False, True])
@pytest.mark.parametrize("name", ["trace-1-outlines.jsonl", RECORDING.name])
def test_each_format_keeps_outlines_settings_and_neighbours(name, is_saved_again, tmp_path):
    trace = read_file(STORED / name)
    timeline = (saved(trace, tmp_path / "again.mcap") if is_saved_again else trace).timeline
    assert [frame.buildings.get("hall") for frame in timeline] == [HALL, HALL, HALL, None]
    last = timeline.last
    assert last.buildings["gate"].corners == pytest.approx(np.array([(7.3, 6.1), (11.3, 9.1), (10.7, 9.9), (6.7, 6.9)]))
    assert (last.buildings["hut"], last.ground.gates) == (Rect(9, 1, 2, 2), {"gate": {"2"}})
    assert [frame.neighbours.tolist() for frame in timeline] == [[], [[0, 1]], [[0, 1]], [[0, 1]]]
    assert [info.is_radius_assumed for info in timeline.roster] == [False, True]
    assert timeline.setting_names == {"speed": "max_speed"}
    assert settings_of(timeline, last.units[0].settings).values == {"max_speed": 2, "polite": True}


def test_a_building_far_out_on_a_navmesh_in_centimetres_is_kept(write, tmp_path):
    lines = (
        event("navmesh", t=0, polygons=[[[0, 0], [4e5, 0], [0, 4e5]]]),
        event("build", id="a", rect=[2e5, 9, 500, 500]),
    )
    trace = read_file(write("t.jsonl", jsonl(*lines, event("frame", units=[]))))
    assert {**saved(trace, tmp_path / "t.mcap").timeline.last.buildings} == {**trace.timeline.last.buildings} != {}


def opened_with(path, topic, change):
    """Opens the stored recording, with one of its messages changed in place by a function."""
    stored = read_file(RECORDING)
    batches = [list(batch) for batch in (stored.opening(), *(one.payloads for one in stored.chunks), stored.closing())]
    writer = BatchWriter(create_file(path), TOPICS)
    for batch in batches:
        for place in (place for place, payload in enumerate(batch) if payload.topic == topic):
            if topic == "frames":
                arrays, facts = unpack(batch[place].read())
                change(arrays)
                batch[place] = Payload.of(topic, pack({name: np.asarray(one) for name, one in arrays.items()}, **facts))
            else:
                change(document := json.loads(batch[place].read()))
                batch[place] = Payload.of(topic, json.dumps(document).encode())
        writer.add(0, batch)
    writer.finish()
    writer.file.close()
    return [*read_file(path).timeline]


def hall(**keys):
    return lambda journal: journal["buildings"][0]["outlines"]["hall"].update(keys)


@pytest.mark.parametrize("topic", ["journal", "frames", "trace"])
def test_the_undamaged_copy_opens(tmp_path, topic):
    assert opened_with(tmp_path / "good.mcap", topic, len)[0].buildings["hall"] == HALL


@pytest.mark.parametrize(
    ("topic", "change"),
    [
        ("journal", hall(corners=[])),
        ("journal", hall(corners=[[0, 0], [1, 1]])),
        ("journal", hall(corners=[[0, 0], [4, 4], [4, 0], [0, 4]])),
        ("journal", hall(corners=[[0, 0], [4, 0], [0, float("nan")]])),
        ("journal", hall(corners=[[0, 0], [4, 0], [0, 1e300]])),
        ("journal", hall(corners=[[0, 0, 0], [4, 0, 0], [0, 4, 0]])),
        ("journal", hall(corners=[[i, i * i] for i in range(257)])),
        ("journal", hall(floor=float("inf"))),
        ("journal", lambda journal: journal["buildings"][0]["built"].clear()),
        ("journal", lambda journal: journal["grounds"][0]["outlines"]["hall"].clear()),
        ("frames", lambda arrays: arrays.update(neighbours=arrays["neighbours"] + 2)),
        ("frames", lambda arrays: arrays.update(neighbours=arrays["neighbours"] - 1)),
        ("frames", lambda arrays: arrays.update(neighbours=arrays["neighbours"] + 0.5)),
        ("frames", lambda arrays: arrays.update(neighbours=arrays["neighbours"].ravel())),
        ("frames", lambda arrays: arrays.update({"frame.neighbours": [0, 1, 1, 2]})),
        ("frames", lambda arrays: arrays.update({"frame.neighbours": [3]})),
        ("frames", lambda arrays: arrays.pop("frame.neighbours")),
        ("frames", lambda arrays: arrays.update(settings=arrays["settings"] + 99)),
        ("trace", lambda facts: facts.update(setting_names={"speed": 3})),
        ("trace", lambda facts: facts.update(setting_names=["speed"])),
    ],
)
def test_a_damaged_value_is_refused(tmp_path, topic, change):
    with pytest.raises(InputError, match="damaged"):
        opened_with(tmp_path / "bad.mcap", topic, change)
