"""A copy of the package is given each of these examples, and one line for it, as docs/architecture.md says."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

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


def test_each_takes_one_file_and_one_line(tmp_path, write):
    package = shutil.copytree(resources.PACKAGE, tmp_path / "pathviz")
    shutil.copytree(resources.shipped("shaders"), tmp_path / "shaders")
    for name, (folder, listing, before, line) in ADDITIONS.items():
        shutil.copy(Path(__file__).with_name(name), package / folder)
        (package / listing).write_text((package / listing).read_text().replace(before, f"{before}\n    {line}"))
    write("a.field", "field 8x5")
    write("s.yaml", SCENARIO)
    interpreted = os.environ | {"NUMBA_DISABLE_JIT": "1", "PATHVIZ_CACHE": str(tmp_path)}
    run = subprocess.run([sys.executable, "-c", SCRIPT], cwd=tmp_path, env=interpreted, capture_output=True, check=True)
    assert run.stdout, run.stderr
    [finding] = json.loads(run.stdout.splitlines()[0])["findings"]
    assert (finding["kind"], finding["at"]) == ("dawdling", [1.5, 1.5])
    assert (np.asarray(Image.open(tmp_path / "s.png"))[..., :3] == (255, 0, 255)).all(axis=2).any()
