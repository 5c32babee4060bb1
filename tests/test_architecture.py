import subprocess
import sys
from pathlib import Path

import pathviz

ROOT = Path(__file__).parents[1]


def run(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=False, **options)


def test_imports_point_one_way():
    result = run("-c", "from importlinter.cli import lint_imports_command as lint; lint(['--no-cache'])", cwd=ROOT)
    assert result.returncode == 0, result.stdout
    assert "3 kept" in result.stdout


def test_running_a_scenario_loads_no_gl_no_window_and_no_networking(kernels):
    script = """
import sys, pathviz, pathviz.cli.main
assert pathviz.cli.main.main(["run", "head-on"]) == 0 and "pyglet" not in sys.modules
assert pathviz.check("head-on").passed
print({"imgui_bundle", "pathviz.app", "pathviz.multiplayer"} & set(sys.modules))
"""
    assert run("-c", script).stdout.splitlines()[-1] == "set()"


def test_the_public_api_is_what_is_declared():
    assert pathviz.__all__ == ["Draw", "Frame", "InputError", "Result", "RunTables", "check", "picture", "show"]
    assert all(callable(getattr(pathviz, name)) for name in pathviz.__all__)


def test_the_tables_in_the_docs_are_current():
    result = run(ROOT / "docs" / "tables.py", "--check")
    assert result.returncode == 0, f"{result.stdout}{result.stderr}"


def test_a_wheel_works_away_from_the_checkout(tmp_path):
    assert run("-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT).returncode == 0
    assert run("-m", "zipfile", "-e", next(tmp_path.glob("*.whl")), tmp_path).returncode == 0
    script = "import pathviz, pathviz.cli.main as cli; print(pathviz.__file__); cli.main(['info', 'market-day']); "
    script += "cli.main(['report', 'head-on', '--until', '0', '-o', 'report.html']); "
    result = run("-c", script + "pathviz.picture('river-town', 'map.png', size=(64, 64))", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert str(tmp_path) in result.stdout
    assert "scenario" in result.stdout
    assert "class Player" in (tmp_path / "report.html").read_text("utf-8")
    assert (tmp_path / "map.png").stat().st_size > 1000


def test_warming_up_leaves_no_kernel_to_compile_in_the_middle_of_a_run():
    script = """
import threading, pathviz.jit, pathviz.sources.compiling
pathviz.sources.compiling.warm_up()
pathviz.sources.compiling.warm_up_searches(threading.Event())
for part in (pathviz.sources.compiling.MESH_DRAWING, pathviz.sources.compiling.MESH_ANALYSIS):
    pathviz.sources.compiling.warm_up_meshes(part, threading.Event())
kernels = [function for function in pathviz.jit.functions if hasattr(function, "signatures")]
print([kernel.__name__ for kernel in kernels if len(kernel.signatures) != 1])
"""
    assert run("-c", script).stdout.strip() == "[]"
