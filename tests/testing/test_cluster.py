"""Against a real scheduler and workers on loopback. They work in folders of their own."""

import json
import os
import re
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from PIL import Image
from sweeping import MEETING, WALK, lines_of, rows_of, runs_in, strider, until

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.usefixtures("kernels")
# A worker is on this disk after all, so it is forbidden to open the user's files.
NO_SHARED_DISK = """
import sys
def forbid(event, details):
    if event == "open" and "users-own" in str(details[0]):
        raise PermissionError("a worker read a file of the user's")
sys.addaudithook(forbid)
"""
NO_PATHVIZ = "import sys\nsys.modules['pathviz'] = None\n"  # a scheduler needs none


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, {}
        file = folder / "scheduler.json"
        self._start("scheduler", "scheduler", "--port", "0", "--scheduler-file", file, "--preload", NO_PATHVIZ)
        until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.client = distributed.Client(self.address, set_as_default=False)

    def _start(self, name, *words):
        (home := self.folder / name).mkdir()
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *words, *local]
        paths = {"TMPDIR": str(home), "PYTHONPATH": str(Path(__file__).parents[2])}
        with (home / "log").open("w") as log:
            self.processes[name] = subprocess.Popen(command, cwd=home, env=os.environ | paths, stdout=log, stderr=log)

    @property
    def names(self):
        return {worker["name"] for worker in self.client.scheduler_info(-1)["workers"].values()}

    def hire(self, name, preload=NO_SHARED_DISK):
        self._start(name, "worker", self.address, "--name", name, "--nthreads", "1", "--no-nanny", "--preload", preload)
        until(lambda: name in self.names)

    def kill(self, name):
        self.processes[name].kill()
        self.processes[name].wait()
        until(lambda: name not in self.names)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, kernels):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    try:
        cluster.hire("first")
        yield cluster
    finally:
        cluster.client.close()
        for process in cluster.processes.values():
            process.kill()
            process.wait()


@pytest.fixture
def own(tmp_path, monkeypatch):
    (folder := tmp_path / "users-own").mkdir()
    monkeypatch.chdir(folder)
    (folder / "walk.yaml").write_text(WALK)
    return folder


@pytest.mark.slow
def test_a_cluster_gives_the_same_results_with_none_of_the_users_files(cluster, own, pathviz):
    Image.new("L", (10, 3), 255).save("field.png")
    scenario = own / "meeting.yaml"
    scenario.write_text(re.sub(r"map: .*", "map: field.png", MEETING).replace("7}]", "7}, {no_finding: detour}]"))
    Path("pathviz-rules.yaml").write_text("thresholds: {detour: 1, detour_slack: 0, detour_seconds: 0}")
    Path("slow.py").write_text("def steer(crowd):\n    return crowd.preferred * 0.9\n")
    Path("given.yaml").write_text("lanes: 1")
    common = [scenario, "--plugin", "slow.py", "--params", own / "given.yaml", "--seeds", 2, "--json"]
    here, there = ["--jobs", 1], ["--scheduler", cluster.address]
    assert pathviz("torture", *common, *there) == (suite := pathviz("torture", *common, *here))
    assert "no detour" in str(suite[1]["scenarios"][0]["failures"])  # only under those rules
    Path("pathviz-rules.yaml").unlink()
    for folder, executor in (("here", here), ("there", there)):
        assert (
            pathviz(
                "tune", *common, "--vary", "look_ahead", "--trials", 3, "--check-seeds", 5, "-o", folder, *executor
            )[0]
            < 2
        )
    assert len({run["hash"] for run in rows_of(own / "here" / "runs.csv")}) >= 8
    for name in ("runs.csv", "points.csv", "report.html"):
        assert (own / "here" / name).read_bytes() == (own / "there" / name).read_bytes()


@pytest.mark.slow
def test_when_a_worker_is_killed_in_a_run_none_is_lost_or_counted_twice(cluster, own, pathviz, tmp_path):
    log, stall, killed = tmp_path / "log", tmp_path / "stall", []
    cluster.hire("second")
    stall.touch()

    def kill():
        try:
            until(lambda: any(job.get("delay") == 2 for job in lines_of(log)))
            parent = next(job["parent"] for job in lines_of(log) if job.get("delay") == 2)
            killed.extend(name for name, process in cluster.processes.items() if process.pid == parent)
            cluster.processes[killed[0]].kill()
        finally:
            stall.unlink()

    (killer := threading.Thread(target=kill)).start()
    words = ["sweep", "walk.yaml", "--vary", "delay=0:5:1", "--seeds", 2, "--stay-up"]
    status, text = pathviz(*words, "--engine", strider(log, stall), "--scheduler", cluster.address, "-o", "there")
    killer.join()
    assert (status, len(killed)) == (0, 1), text
    assert len(lines_of(log)) > 14  # some run was started twice
    assert sorted(runs_in(own / "there")) == [(point, 0, seed) for point in range(7) for seed in (1, 2)]
    pathviz(*words, "--engine", strider(), "--jobs", 1, "-o", "here")
    assert rows_of(own / "there" / "runs.csv", "folder") == rows_of(own / "here" / "runs.csv", "folder")
    folder = Path(rows_of(own / "there" / "runs.csv")[-1]["folder"])
    assert json.loads((folder / "job.json").read_text())["trace"] == str(folder / "trace.jsonl")
    assert folder.is_relative_to(own)
    assert (folder / "trace.jsonl").stat().st_size
    assert not list((cluster.folder / cluster.names.pop()).glob("pathviz-*"))


@pytest.mark.slow
def test_an_engine_that_a_worker_lacks_is_named_with_the_worker(cluster, own, pathviz):
    status, text = pathviz("torture", "walk.yaml", "--engine", "./no-such-game", "--scheduler", cluster.address)
    assert status == 2
    assert re.search(r'worker "(first|second)" at tcp.*no program "./no-such-game"', text)


def test_a_worker_with_another_engine_is_refused_by_name_even_if_it_comes_late(cluster, own, pathviz):
    from pathviz.testing.build_id import build_id
    from pathviz.testing.executors.cluster import _worker_entry_point

    cluster.hire("odd-one", "import pathviz.sim.version\npathviz.sim.version.REVISION = 999\n")
    try:
        status, text = pathviz("torture", "walk.yaml", "--scheduler", cluster.address)
        late = cluster.client.submit(_worker_entry_point(), build_id(), b"never unpacked", workers="odd-one").result()
    finally:
        cluster.kill("odd-one")
    assert (status, text.count("worker")) == (2, 1)
    assert all(re.search(r'worker "odd-one" .* revision 999', said) for said in (text, late))


def test_an_address_with_no_scheduler_is_refused(own, pathviz, monkeypatch):
    monkeypatch.setattr("pathviz.testing.executors.cluster.CONNECTING_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        status, text = pathviz("torture", "walk.yaml", "--scheduler", f"127.0.0.1:{deaf.getsockname()[1]}")
    assert (status, "no Dask scheduler answers" in text) == (2, True)
    assert "unknown address scheme" in pathviz("torture", "walk.yaml", "--scheduler", "foo://127.0.0.1")[1]
