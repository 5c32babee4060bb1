"""The GDScript of the add-on, the logger, the guide and the scenes, as far as it can be checked without Godot."""

import re
import subprocess
import sys
from pathlib import Path

from pathviz import resources

LOGGERS, HERE = resources.shipped("loggers"), Path(__file__).parent
GUIDE = (HERE.parents[1] / "docs" / "guide-godot.md").read_text("utf-8")
LISTINGS = re.findall(r"^```gdscript\n(.*?)^```$", GUIDE, re.S | re.M)


def code_of(script):
    return re.sub(r'"[^"\n]*"|#.*', "", script)


def test_gdtoolkit_accepts_the_gdscript(tmp_path):
    for number, text in enumerate(LISTINGS):
        (tmp_path / f"listing_{number}.gd").write_text(text)
    groups = [list(folder.rglob("*.gd")) for folder in (LOGGERS, HERE, tmp_path)]
    assert all(groups)
    command = [sys.executable, "-m", "gdtoolkit.linter", *(file for group in groups for file in group)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr


def test_the_gdscript_calls_nothing_that_changes_an_agent():
    """Each of these makes a NavigationAgent search, advance along its path or emit signals, or stops it doing so."""
    changing = "is_navigation_finished|get_next_path_position|get_final_position|is_target_reachable|is_map_changed"
    shipped = LISTINGS + [path.read_text() for path in LOGGERS.rglob("*.gd")]
    assert re.findall(changing, code_of("\n".join(shipped))) == []
    assert re.findall(changing, code_of((HERE / "scenes" / "walker.gd").read_text()))
