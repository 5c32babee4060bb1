import os
import shutil
import threading
import time

import pytest

from pathviz import kernel_cache, resources
from pathviz.sources import compiling

DAY = 86_400


@pytest.fixture
def folder_for(tmp_path, monkeypatch):
    """Returns a function that gives the cache folder of a copy of the package."""
    monkeypatch.setenv(kernel_cache.VARIABLE, str(tmp_path / "cache"))

    def folder_for(package):
        monkeypatch.setattr(kernel_cache, "PACKAGE", package)
        return kernel_cache.folder.__wrapped__()

    return folder_for


def test_the_folder_depends_on_the_content_of_the_sources_and_on_nothing_else(folder_for, tmp_path):
    copy = shutil.copytree(resources.PACKAGE, tmp_path / "copy", ignore=shutil.ignore_patterns("__pycache__"))
    original = folder_for(resources.PACKAGE)
    (copy / "sim" / "mover.py").touch()
    assert folder_for(copy) == original
    (copy / "sim" / "constants.py").write_text("")
    assert folder_for(copy) != original


def test_old_folders_are_removed_but_not_the_latest_few(tmp_path, monkeypatch):
    for days in (0, 1, 2, 3, 4, 40):
        (path := tmp_path / f"kernels-{days}").mkdir()
        os.utime(path, (time.time() - days * DAY,) * 2)
    (tmp_path / "mine").mkdir()
    monkeypatch.setattr(kernel_cache, "folder", lambda: tmp_path / "kernels-0")
    kernel_cache.remove_old_folders()
    assert sorted(path.name for path in tmp_path.iterdir()) == [*(f"kernels-{days}" for days in range(4)), "mine"]


def test_of_two_first_starts_only_one_compiles(tmp_path, monkeypatch):
    compiles, loads = [], []
    (folder := tmp_path / "kernels-0").mkdir()
    monkeypatch.setattr(kernel_cache, "folder", lambda: folder)
    monkeypatch.setattr(compiling.jit, "is_interpreted", lambda: False)
    monkeypatch.setattr(compiling, "_compile_in_children", lambda *_: (time.sleep(0.5), compiles.append(1)))
    monkeypatch.setattr(compiling, "_use_every_kernel", lambda: loads.append(len(compiles)))
    starts = [threading.Thread(target=compiling.warm_up) for _ in range(2)]
    for start in starts:
        start.start()
    for start in starts:
        start.join()
    assert (compiles, loads) == ([1], [1, 1])
