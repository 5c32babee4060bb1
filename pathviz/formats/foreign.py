"""Files of formats that pathviz knows of but does not read, and what the user can do instead."""

import re
from pathlib import Path
from typing import NamedTuple

from pathviz.errors import InputError, error_at
from pathviz.formats.inputs import open_input

_START = 4096  # bytes
_LOG_IT = "Have the game write its map or its navmesh into a trace; `pathviz logger` gives you a logger for that"
_AS_OBJ = "If it is a navmesh, export it as OBJ. If it is a level, bake a navmesh from it first"
_BUILD_IT = "It holds layers of heights and no polygons. Build its tiles, and save the dtNavMesh"
_AS_GRID = "Export it as a black and white PNG, or as a CSV of 0 and 1"
_AS_CSV = "Export the table as CSV"


class _ForeignFormat(NamedTuple):
    name: str
    advice: str
    suffixes: str = ""  # separated by spaces
    start: bytes = b""  # a pattern that the file starts with


_FORMATS = (
    _ForeignFormat(
        "an LDtk project or level",
        "In LDtk's project settings, turn on the export to Tiled or the super simple export, and open the .tmx or the "
        "IntGrid layer's .csv",
        ".ldtk .ldtkl",
        rb'\s*\{\s*"__header__"\s*:[^}]*LDtk|\s*\{\s*("iid"[^{}]*)?"jsonVersion"\s*:',
    ),
    _ForeignFormat("a binary Godot scene", "Save it as .tscn", ".scn"),
    _ForeignFormat("a Godot project", "Open one of its scenes, or a saved navigation mesh", ".godot .pck", rb"GDPC"),
    _ForeignFormat("a Unity scene or asset", _LOG_IT, ".unity .prefab .asset", rb"%YAML[^\n]*\s+%TAG !u!|UnityFS\0"),
    _ForeignFormat("an Unreal level or asset", _LOG_IT, ".umap .uasset", rb"\xc1\x83\x2a\x9e"),
    _ForeignFormat("a Recast/Detour tile cache", _BUILD_IT, "", rb"(TEST|TSET)[\0-\x08]\0"),
    _ForeignFormat("a glTF model", _AS_OBJ, ".gltf .glb", rb'glTF[\x01\x02]\0|\s*\{\s*"asset"\s*:\s*\{[^{}]*"version"'),
    _ForeignFormat("an FBX model", _AS_OBJ, ".fbx", rb"Kaydara FBX|; FBX \d"),
    _ForeignFormat("a Blender file", _AS_OBJ, ".blend", rb"BLENDER[-_\d]"),
    _ForeignFormat(
        "a 3D model", _AS_OBJ, ".ply .stl .dae .usd .usda .usdz", rb"ply\r?\nformat |(?s:.{0,200})<COLLADA\b"
    ),
    _ForeignFormat("a Tiled project or world", "Open one of its .tmx or .tmj maps", ".tiled-project .world"),
    _ForeignFormat("an Ogmo Editor project or level", _AS_GRID, ".ogmo .oel .oep", rb'\s*\{\s*"ogmoVersion"'),
    _ForeignFormat("a GameMaker room or project", _LOG_IT, ".yy .yyp"),
    _ForeignFormat("a 0 A.D. map", _AS_GRID, ".pmp", rb"PSMP"),
    _ForeignFormat("an Age of Empires scenario", _AS_GRID, ".scx .aoe2scenario"),
    _ForeignFormat("a Warcraft or StarCraft map", _AS_GRID, ".w3x .w3m .scm .sc2map", rb"HM3W|MPQ\x1a"),
    _ForeignFormat(
        "a GIF, TIFF, WebP, TGA, EXR, SVG, Photoshop or Aseprite picture",
        "Save it as a PNG",
        ".gif .tif .tiff .webp .tga .exr .svg .psd .ase .aseprite",
        rb"GIF8[79]a|II\*\0|MM\0\*|(?s:RIFF....WEBP)|v/1\x01|8BPS|\s*(<\?xml[^>]*>\s*)?<svg\b",
    ),
    _ForeignFormat("a spreadsheet", _AS_CSV, ".xlsx .xls .ods"),
    _ForeignFormat("an SQLite database", _AS_CSV, "", rb"SQLite format 3\0"),
    _ForeignFormat("a Parquet table", _AS_CSV, ".parquet", rb"PAR1[\0-\x1f]"),
    _ForeignFormat("an HDF5 file", _AS_CSV, ".h5 .hdf5", rb"\x89HDF"),
    _ForeignFormat("an archive of NumPy arrays", "Save the one array with numpy.save", ".npz"),
    _ForeignFormat("a ZIP archive", "Unpack it, and open a file from it", "", rb"PK\x03\x04"),
)


def refuse_by_content(path: Path) -> None:
    """Raises an error that names the file's format, if the file starts as one of these formats does."""
    with open_input(path) as file:
        start = file.read(_START).removeprefix(b"\xef\xbb\xbf")
    for known in _FORMATS:
        if known.start and re.match(known.start, start):
            is_container = start.startswith(b"PK")  # such as a spreadsheet, which only its suffix tells from others
            raise (is_container and error_by_suffix(path)) or _error(path, "this is", known)


def error_by_suffix(path: Path) -> InputError | None:
    """Returns the error for a file that no reader understood, if its suffix names one of these formats."""
    for known in _FORMATS:
        if path.suffix.lower() in known.suffixes.split():
            return _error(path, "by its suffix this is", known)
    return None


def _error(path: Path, opening: str, known: _ForeignFormat) -> InputError:
    return error_at(path, None, f"{opening} {known.name}, which pathviz does not read. {known.advice}")
