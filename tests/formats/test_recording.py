import json
import subprocess
import sys
import time
import tracemalloc

import numpy as np
import pytest
from cachetools import LRUCache
from mcap.reader import make_reader
from playing import scenario_of
from recorded import MEDDLING, PINNED, STORED, content_of, record

from pathviz import limits
from pathviz.errors import InputError
from pathviz.formats.files import read_file
from pathviz.formats.recording.chunk_writer import save_recording
from pathviz.formats.recording.reader import read_recording
from pathviz.formats.recording.recorder import recording_to
from pathviz.search.pather import Pather
from pathviz.sources.opening import open_file
from pathviz.sources.run import Run
from pathviz.timeline.timeline import Bookmark

pytestmark = pytest.mark.usefixtures("kernels")
BOOKMARKS = (Bookmark(2.5, "100%s één\n<b>", 3),)
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")


@pytest.fixture(scope="module")
def whole(tmp_path_factory, kernels):
    return record(tmp_path_factory.mktemp("whole") / "whole.mcap", open_file(PINNED), MEDDLING, BOOKMARKS)


def test_it_reads_back_exactly_as_the_run_that_made_it(whole):
    run = Run(open_file(PINNED), agenda=MEDDLING, hashes=True)
    list(run.frames())
    assert not run.sim.refusals
    assert content_of(whole.timeline) == content_of(run.timeline)
    assert (whole.timeline.roster, whole.timeline.texts) == (run.timeline.roster, run.timeline.texts)
    for ours, theirs in zip(run.timeline.paths, whole.timeline.paths, strict=True):
        assert (ours.waypoints.tolist(), ours.raw.tolist()) == (theirs.waypoints.tolist(), theirs.raw.tolist())
    assert (whole.bookmarks, whole.notice, whole.scenario.commands) == (BOOKMARKS, "", run.scenario.commands)
    assert [whole.tuning_at(time).values["look_ahead"] for time in (0.95, 1)] == [
        whole.header["values"]["look_ahead"],
        2,
    ]


def test_every_past_search_can_be_repeated(whole):
    searches = list(whole.timeline.searches)
    assert len(searches) > 5
    assert [Pather().begin(one.query).finish().expansions for one in searches] == [one.expansions for one in searches]


def test_mcaps_own_reader_takes_it(whole):
    with whole.path.open("rb") as file:
        messages = list(make_reader(file, validate_crcs=True).iter_messages(topics=["header", "frames"]))
    assert json.loads(messages[0][2].data)["pathviz_recording"] == 6
    assert len(messages) == 1 + len(whole.chunks)


def test_format_6_keeps_a_range_and_the_overlap_that_is_allowed():
    recording = read_file(STORED / "recording-6-range.mcap")
    timeline = recording.timeline
    assert (recording.header["pathviz_recording"], recording.scenario.spawns[0].type.attack_range) == (6, 2)
    assert (timeline.collision, timeline.last.readings[0][1:3]) == ("soft", ("soft_collision", 30))
    assert timeline.text(timeline.last.units[0].why) == "faces its target, which is within its range"


def test_format_3_opens_whole():
    recording = read_file(STORED / "recording-3.mcap")
    timeline = recording.timeline
    assert (recording.header["pathviz_recording"], recording.notice, timeline.end) == (3, "", 2)
    assert recording.bookmarks == (Bookmark(1, "Halfway", 0),)
    assert timeline.last.positions.round(2).tolist() == [[1.74, 2.4]]
    assert ([len(path.waypoints) for path in timeline.paths], len(timeline.searches)) == ([4], 1)
    assert np.isnan(timeline.last.units["goal_z"]).all()


def test_format_1_opens_whole():
    recording = read_file(STORED / "recording-1.mcap")
    timeline = recording.timeline
    assert (recording.notice, timeline.end, len(timeline), len(recording.interventions)) == ("", 9, 186, 5)
    assert recording.bookmarks == (Bookmark(2.5, "At the gate", 3),)
    assert (timeline.roster[-1].group, timeline.roster[0].origin.partition(":")[0]) == ("late", "pinned.yaml")
    assert round(sum(frame.positions.sum() for frame in timeline), 5) == 21097.28754
    assert (len(list(timeline.searches)), len(list(timeline.paths)), sum(len(f.events) for f in timeline)) == (
        11,
        10,
        85,
    )


@pytest.mark.slow
def test_a_file_cut_anywhere_opens_as_far_as_it_goes(whole, write):
    data, truth, ends = whole.path.read_bytes(), content_of(whole.timeline), []
    for length in (*range(0, len(data), len(data) // 60), *range(len(data) - 40, len(data), 3)):
        try:
            cut = read_file(write("cut.mcap", data[:length]))
        except InputError as error:
            assert "ends before its first frame" in str(error)  # noqa: PT017 (either outcome is right)
            assert not ends
            continue
        assert "cut off" in cut.notice
        assert content_of(cut.timeline) == truth[: len(cut.timeline)]
        ends.append(cut.timeline.end)
    assert (ends == sorted(ends), len(set(ends)) >= 9, ends[-1]) == (True, True, 9)


@pytest.mark.slow
def test_a_flipped_bit_anywhere_is_reported_and_never_shown(whole, write):
    data, truth, random = whole.path.read_bytes(), content_of(whole.timeline), np.random.default_rng(4)
    for place in (*range(60), *range(len(data) - 60, len(data)), *random.integers(len(data), size=120)):
        damaged = bytearray(data)
        damaged[place] ^= 1 << random.integers(8)
        with pytest.raises(InputError, match=r"bad\.mcap: .*damaged") as refusal:
            read_file(path := write("bad.mcap", bytes(damaged)))
        if "intact" in str(refusal.value) and place % 4 == 0:
            part = read_recording(path, salvage=True)
            assert ("damaged" in part.notice, content_of(part.timeline)) == (True, truth[: len(part.timeline)])


def test_a_newer_format_is_refused_by_name(tmp_path, monkeypatch):
    monkeypatch.setattr("pathviz.formats.recording.archive.VERSION", 7)
    with pytest.raises(InputError, match="format 7, from a newer pathviz"):
        record(tmp_path / "new.mcap", scenario_of("a..A", duration=1))


def command(*words, before=""):
    script = f"{before}\nimport sys, pathviz.cli.main as cli; sys.exit(cli.main())"
    return subprocess.Popen([sys.executable, "-c", script, *map(str, words)], stderr=subprocess.PIPE, text=True)


@posix
def test_after_kill_9_all_but_the_last_second_opens(tmp_path, pathviz):
    die = """
import os, pathviz.sources.run as run
step = run.step
run.step = lambda sim: os.kill(os.getpid(), 9) if sim.tick == 139 else step(sim)"""
    with command("run", PINNED, "--record", tmp_path / "r.mcap", before=die) as process:
        assert process.wait() == -9
    status, text = pathviz("verify", tmp_path / "r.mcap")
    assert (status, "cut off" in text, "all 120 ticks" in text) == (0, True, True), text


@posix
def test_a_full_disk_is_an_error_that_keeps_both_the_old_file_and_what_fitted(whole, write):
    old = write("r.mcap", b"precious")
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({whole.path.stat().st_size // 2},) * 2)"
    with command("run", PINNED, "--record", old, "--force", before=limit) as process:
        assert (process.wait(), process.stderr.read()) == (
            2,
            f"{old}: file too large. What fitted is in r.unfinished.mcap\n",
        )
    assert old.read_bytes() == b"precious"
    assert 2 <= read_file(old.with_name("r.unfinished.mcap")).timeline.end < 9


def test_a_slow_run_is_written_by_the_clock(tmp_path, monkeypatch):
    with recording_to(tmp_path / "r.mcap", scenario := scenario_of("a..A")) as recorder:
        run = Run(scenario, recorder)
        run.advance_to(0.1)
        monkeypatch.setattr("pathviz.formats.recording.chunk_writer.monotonic", lambda: time.monotonic() + 1)
        run.advance()
        assert read_file(tmp_path / "r.mcap").timeline.end == 0.15


def test_saving_that_fails_leaves_the_old_file_and_saving_over_the_open_one_works(whole, write, monkeypatch):
    path = write("r.mcap", whole.path.read_bytes())
    opened = read_file(path)
    with monkeypatch.context() as patch, pytest.raises(InputError, match=r"r\.mcap: no space"):  # noqa: PT012
        patch.setattr("os.fsync", lambda _: (_ for _ in ()).throw(OSError(28, "No space left on device")))
        save_recording(opened, path)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (whole.path.read_bytes(), [path])
    if sys.platform != "win32":
        opened.bookmarks = (Bookmark(1, "new"),)
        save_recording(opened, path)
        assert content_of(opened.timeline) == content_of(read_file(path).timeline) == content_of(whole.timeline)
        assert read_file(path).bookmarks == opened.bookmarks


def test_old_frames_live_in_the_file_and_not_in_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 300_000)
    monkeypatch.setattr("pathviz.formats.recording.archive._unpacked", LRUCache(300_000, lambda entry: entry[1]))
    crowd = {"a": {"type": "swordsman", "count": 60, "area": [0, 0, 12, 12]}}
    scenario = scenario_of(("." * 30 + " ") * 12, groups=crowd, script=[{"group": "a", "patrol": [[25, 6], [5, 6]]}])
    with recording_to(tmp_path / "r.mcap", scenario) as recorder:
        (run := Run(scenario, recorder)).advance_to(5)
        tracemalloc.start()
        run.advance_to(60)
        grown = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        assert grown < sum(frame.units.nbytes for frame in run.timeline) / 8
