"""A copy of the package is given each of these examples, and one line for it, as docs/architecture.md says."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from tracing import jsonl, marching

from pathviz import resources

ADDITIONS = {  # its place, the file that lists it, the line that it goes after, and its own
    "anchors.py": ("sim/behaviours", "sim/step.py", "behaviours.pace.set_paces,", "behaviours.anchors.drop_anchors,"),
    "discs.py": ("overlays", "overlays/catalogue.py", "overlays.markers.MARKERS,", "overlays.discs.DISCS,"),
    "dawdling.py": (
        "analysis/findings/detectors",
        "analysis/findings/detector_runner.py",
        "detectors.journeys.Journeys,",
        "detectors.dawdling.Dawdling,",
    ),
    "sizes.py": ("formats/maps", "formats/files.py", "maps.csv_grid.FORMAT,", "maps.sizes.FORMAT,"),
}
SCENARIO = (
    "map: a.field\ngroups: {a: {type: villager, at: [[1.5, 1.5]]}}\nscript: [{group: a, move: [6, 3]}]\nduration: 1"
)
SCRIPT = """
from pathviz.cli.main import main
main(["analyze", "s.yaml", "--json"])
main(["render", "s.yaml", "--show", "discs", "--size", "320x200", "-o", "s.png"])
"""
WINDOW_SCRIPT = """
import sys, pytest
from app.driving import Driver
app = Driver(sys.argv[1], pytest.MonkeyPatch())
app.show_tab("Headcount")
print(app.text)
app.close()
"""


@pytest.fixture
def package(tmp_path):
    shutil.copytree(resources.shipped("shaders"), tmp_path / "shaders")
    return shutil.copytree(resources.PACKAGE, tmp_path / "pathviz")


def run_in(folder, script, *arguments):
    """Returns what a script prints, when it uses the copy of the package and compiles nothing."""
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1", "PYTHONPATH": str(Path(__file__).parents[1])}
    environment |= dict.fromkeys(("PATHVIZ_CACHE", "XDG_CONFIG_HOME", "XDG_STATE_HOME"), str(folder / "home"))
    command = [sys.executable, "-c", script, *arguments]
    run = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    assert (run.returncode, bool(run.stdout)) == (0, True), run.stderr
    return run.stdout


def test_a_panel_takes_one_folder_and_one_line(package, tmp_path, write):
    shutil.copytree(Path(__file__).with_name("headcount"), package / "app" / "features" / "headcount")
    listing = package / "app" / "feature_list.py"
    listing.write_text(listing.read_text().replace('"help",', '"help",\n    "headcount",'))
    trace = write("t.jsonl", jsonl(*marching(range(3)), tick_rate=10))
    assert "At most 2 units" in run_in(tmp_path, WINDOW_SCRIPT, trace)


def test_each_takes_one_file_and_one_line(package, tmp_path, write):
    for name, (folder, listing, before, line) in ADDITIONS.items():
        shutil.copy(Path(__file__).with_name(name), package / folder)
        (package / listing).write_text((package / listing).read_text().replace(before, f"{before}\n    {line}"))
    write("a.field", "field 8x5")
    write("s.yaml", SCENARIO)
    [finding] = json.loads(run_in(tmp_path, SCRIPT).splitlines()[0])["findings"]
    assert (finding["kind"], finding["at"]) == ("dawdling", [1.5, 1.5])
    assert (np.asarray(Image.open(tmp_path / "s.png"))[..., :3] == (255, 0, 255)).all(axis=2).any()
