"""The Godot project that a file is in: its other files, and its settings for navigation."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from pathviz.errors import error_at, quoted
from pathviz.formats.maps.links import Links, beside, is_file
from pathviz.formats.meshes.godot import binary
from pathviz.formats.meshes.godot.documents import GodotDocument, GodotObject, GodotProperty
from pathviz.formats.meshes.godot.text import read_text_document
from pathviz.formats.text import read_start, read_text

_SETTINGS_FILE = "project.godot"
_SETTING = re.compile(r"^([23]d/\w++) *+= *+(\S++)", re.MULTILINE)
_NAVIGATION_SECTION = re.compile(r"^\[navigation\]$(?:\n(?!\[).*+)*+", re.MULTILINE)
_SMALLEST, _LARGEST = 1e-4, 1e4  # of a setting
_DEEPEST_FOLDER = 16


class JoiningRules(NamedTuple):
    """The settings by which Godot joins polygons."""

    cell_size: float  # two corners in the same cell of this size are the same corner
    cell_height: float
    edge_margin: float  # the widest gap that is crossed between two regions; 0 for none
    link_radius: float


_DEFAULT_RULES = {2: JoiningRules(1, 1, 1, 4), 3: JoiningRules(0.25, 0.25, 0.25, 1)}
_SETTING_NAMES = ("cell_size", "cell_height", "edge_connection_margin", "link_connection_radius")


class GodotProject:
    def __init__(self, path: Path, links: Links) -> None:
        self._path, self._links = path, links
        self._documents: dict[Path, GodotDocument] = {}
        self._found: dict[tuple[Path, str], Path | None] = {}
        folders = Path(os.path.abspath(path)).parents  # noqa: PTH100 (resolving a link would leave the project)
        self._root = next((folder for folder in folders if is_file(folder / _SETTINGS_FILE)), None)

    def rules(self, axes: int) -> JoiningRules:
        settings = self._settings()

        def number(name: str, default: float) -> float:
            text = settings.get(key := f"{axes}d/{name}", str(default))
            if not (re.fullmatch(r"\d++(\.\d*+)?", text, re.ASCII) and float(text) <= _LARGEST):
                cause = f"{quoted(key)} should be a number from 0 to {_LARGEST:,.0f}, not {quoted(text)}"
                raise error_at((self._root or Path()) / _SETTINGS_FILE, None, cause)
            return float(text)

        names = (f"default_{name}" for name in _SETTING_NAMES)
        size, height, margin, radius = map(number, names, _DEFAULT_RULES[axes])
        scale = number("merge_rasterizer_cell_scale", 1)
        has_margin = settings.get(f"{axes}d/use_edge_connections") != "false"
        cell_size, cell_height = (max(side * scale, _SMALLEST) for side in (size, height))
        return JoiningRules(cell_size, cell_height, margin if has_margin else 0, radius)

    def _settings(self) -> dict[str, str]:
        if self._root is None:
            return {}
        name = str(self._root / _SETTINGS_FILE)
        path = self._links.follow(self._path, name, "project file", lambda cause: error_at(self._path, None, cause))
        section = _NAVIGATION_SECTION.search(read_text(path))
        return dict(_SETTING.findall(section[0])) if section else {}

    def resource(self, value: GodotProperty) -> GodotObject | None:
        """Returns the resource that a property refers to, in its own file or in another."""
        if (reference := value.reference()) is None:
            return None
        resource = self.document(value).main if reference.is_external else value.document.internal.get(reference.key)
        if resource is None:
            raise value.error(f"refers to the resource {quoted(reference.key)}, which is missing")
        return resource

    def document(self, value: GodotProperty) -> GodotDocument:
        """Returns the other file that a property refers to. Each file is read once."""
        source, name = value.document, self.name_in(value)
        if (path := self.find(value)) not in self._documents:
            relative = str(path.absolute()) if path else name.removeprefix("res://")
            path = self._links.follow(source.path, relative, "file", lambda cause: source.error(value.offset, cause))
            self._documents[path] = read_document(path)
        assert path is not None
        return self._documents[path]

    def name_in(self, value: GodotProperty) -> str:
        """Returns the name of the other file that a property refers to."""
        reference = value.reference()
        if reference is None or not reference.is_external or reference.key not in value.document.external:
            raise value.error("should refer to one of the file's external resources")
        return value.document.external[reference.key]

    def find(self, value: GodotProperty) -> Path | None:
        """Returns the other file that a property refers to, or None if it is missing."""
        key = source, name = value.document.path, self.name_in(value)
        if key not in self._found:
            paths = (beside(source, one) for one in self._places(name))
            self._found[key] = next((Path(os.path.abspath(path)) for path in paths if is_file(path)), None)  # noqa: PTH100
        return self._found[key]

    def _places(self, name: str) -> list[str]:
        """Returns where a file may be. Outside a project, it is sought beside the scene and in the folders above."""
        if (inner := name.removeprefix("res://")) == name:
            return [name]
        if self._root is not None:
            return [str(self._root / inner)]
        parts = inner.split("/")[-_DEEPEST_FOLDER:]
        own_folder = Path(os.path.abspath(self._path)).parent  # noqa: PTH100
        below = [own_folder.joinpath(*parts[skipped:]) for skipped in range(len(parts))]
        return [str(path) for path in (*below, *(folder / inner for folder in own_folder.parents))]


def read_document(path: Path) -> GodotDocument:
    is_binary = read_start(path).startswith(binary.MAGIC)
    return binary.read_binary_document(path) if is_binary else read_text_document(path)
