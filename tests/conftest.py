import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
_KEPT = []


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests that are marked slow")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--slow"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


@pytest.fixture(scope="session")
def data():
    """The folder of third-party maps and traces, which are not part of the repository."""
    if not os.environ.get("PATHVIZ_TEST_DATA"):
        pytest.skip("PATHVIZ_TEST_DATA is not set")
    return Path(os.environ["PATHVIZ_TEST_DATA"])


@pytest.fixture(scope="session", autouse=True)
def _own_display(tmp_path_factory):
    """On Linux, windows open on a virtual screen and remember nothing in the user's folders."""
    os.environ["XDG_CONFIG_HOME"] = str(tmp_path_factory.mktemp("config"))
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))
    if sys.platform != "linux" or not shutil.which("Xvfb"):
        yield
        return
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-terminate"]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    os.environ["DISPLAY"] = f":{server.stdout.readline().strip()}"
    from pathviz.render.context import open_window

    _KEPT.append(open_window(16, 16, visible=False))  # the server ends with its last client: us
    yield


@pytest.fixture(scope="session")
def kernels():
    from pathviz.sources.compiling import warm_up

    warm_up()


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def pathviz(capsys):
    """The command. It gives the exit status, and the JSON or the text."""
    from pathviz.cli.main import main

    def pathviz(*words):
        status = main([str(word) for word in words])
        out, err = capsys.readouterr()
        return status, json.loads(out) if "--json" in words else out + err

    return pathviz


@pytest.fixture
def company(kernels):
    """The participants of a room."""
    from meeting import Company

    yield (company := Company())
    company.close()
