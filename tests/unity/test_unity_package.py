"""The Unity package's files, which Unity's Package Manager must accept as they are."""

import json
import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
import yaml

from pathviz import resources

ROOT, PACKAGE = Path(__file__).parents[2], resources.shipped("loggers") / "unity-package"
IMPORTERS = {
    "": "DefaultImporter",
    ".cs": "MonoImporter",
    ".asmdef": "AssemblyDefinitionImporter",
    ".json": "PackageManifestImporter",
}


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def read(name):
    return json.loads((PACKAGE / name).read_text())


def test_every_file_and_folder_has_a_meta_file_with_a_guid_of_its_own():
    """Unity cannot write one into a package from git, and ignores a file that has none."""
    paths, guids = set(PACKAGE.rglob("*")), set()
    assets = {path for path in paths if path.suffix != ".meta"}
    assert paths - assets == {Path(f"{asset}.meta") for asset in assets}
    for asset in assets:
        meta = yaml.load(Path(f"{asset}.meta").read_text(), yaml.BaseLoader)
        assert re.fullmatch("[0-9a-f]{32}", meta["guid"])
        assert (IMPORTERS[asset.suffix] in meta, "folderAsset" in meta) == (True, asset.is_dir())
        guids.add(meta["guid"])
    assert len(guids) == len(assets)


def test_the_manifest():
    manifest = read("package.json")
    assert re.fullmatch(r"[a-z]+(\.[a-z0-9-]+){2,}", manifest["name"])
    assert manifest["version"] == tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert re.fullmatch(r"\d{4}\.\d", manifest["unity"])
    assert manifest["dependencies"] == {"com.unity.modules.ai": "1.0.0", "com.unity.modules.imgui": "1.0.0"}


def test_the_assemblies():
    runtime, editor = read("Runtime/Pathviz.Unity.asmdef"), read("Editor/Pathviz.Unity.Editor.asmdef")
    assert (editor["references"], editor["includePlatforms"]) == ([runtime["name"]], ["Editor"])
    assert runtime["autoReferenced"] is False  # or a project's own Pathviz.cs would clash with the package's
    used = {name for path in PACKAGE.rglob("*.cs") for name in re.findall(r"#if (PATHVIZ_\w+)", path.read_text())}
    assert used == {"PATHVIZ_OFF", *(one["define"] for one in runtime["versionDefines"])}


def test_the_command_writes_the_whole_package(pathviz, tmp_path):
    assert pathviz("logger", "unity-package", "-o", tmp_path / "Packages")[0] == 0
    assert contents(tmp_path / "Packages" / "unity-package") == contents(PACKAGE)


@pytest.mark.slow
def test_the_wheel_has_the_whole_package(tmp_path):
    command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path)
    assert contents(tmp_path / "pathviz" / "loggers" / "unity-package") == contents(PACKAGE)


@pytest.mark.slow
@pytest.mark.parametrize("place", ["", "UNITY_EDITOR"])
@pytest.mark.parametrize(
    "versions",
    [
        "",
        "PATHVIZ_NAVIGATION",
        "UNITY_2023_2_OR_NEWER",
        "UNITY_2023_2_OR_NEWER PATHVIZ_NAVIGATION",
        "UNITY_2023_2_OR_NEWER PATHVIZ_NAVIGATION PATHVIZ_NAVIGATION_2",
        "UNITY_2023_2_OR_NEWER UNITY_6000_4_OR_NEWER",
        "UNITY_2023_2_OR_NEWER UNITY_6000_4_OR_NEWER PATHVIZ_NAVIGATION PATHVIZ_NAVIGATION_2",
    ],
)
def test_it_compiles_with_no_warning(build, place, versions):
    assert (build(f"{place} {versions}".strip(), has_games=False) / "Pathviz.Unity.dll").is_file()
