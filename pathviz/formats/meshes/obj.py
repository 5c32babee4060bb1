"""Reads a navmesh from a Wavefront OBJ file. Faces are joined where they have an edge with the same two ends."""

import re
from array import array
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from pathviz.errors import InputError, counted, error_at, quoted
from pathviz.formats.maps.choices import named, sentences
from pathviz.formats.maps.links import Links
from pathviz.formats.maps.options import MapOptions
from pathviz.formats.meshes.checks import check_points, check_size, refuse_first
from pathviz.formats.meshes.format import MeshFormat
from pathviz.formats.meshes.mesh_file import Y_UP, MeshFile, as_mesh_file
from pathviz.formats.meshes.solids import ModelFaces
from pathviz.formats.text import ANY_ENCODING, read_text
from pathviz.records import Floats, Ints
from pathviz.world.mesh.navmesh import Navmesh, guess_metre
from pathviz.world.mesh.polygons import SHARED, Polygons, owners

_START = re.compile(r"(?:\s*+(?:#|(?:mtllib|usemtl|v[tn]|[ogs])(?!\S)).*+)*+\s*+v\s+[-+.\d]")
_IGNORED_STATEMENTS = re.compile(
    r"v[tnpc]|[psl]|mtllib|mg|lod|bevel|[cd]_interp|(shadow|trace)_obj|maplib|usemap"
    r"|cstype|deg|bmat|step|curv2?|surf|parm|trim|hole|scrv|sp|end|con|[cs]tech"
)
_BAKE_IT = "Bake a navmesh from it in your engine, and export that"


class _ObjModel:
    """The vertices and faces of a file, with the line that each is on."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.coordinates, self.vertex_lines = array("d"), array("q")
        self.indices, self.counts, self.face_lines = array("q"), array("q"), array("q")
        self.materials: dict[int, str] = {}  # by the first face that each applies to
        self.groups: dict[int, str] = {}
        for line, words in _statements(read_text(path)):
            self._take(line, words)
        if not self.counts:
            raise error_at(path, None, 'this OBJ file has no faces: no line starts with "f"')

    def _take(self, line: int, words: list[str]) -> None:
        match words[0]:
            case "v":
                self._take_vertex(line, words[1:4])
            case "f":
                self._take_face(line, words[1:])
            case "usemtl":
                self.materials[len(self.counts)] = " ".join(words[1:])
            case "g" | "o":
                self.groups[len(self.counts)] = " ".join(words[1:])
            case word if not _IGNORED_STATEMENTS.fullmatch(word):
                raise error_at(self.path, line, f"no line of an OBJ file starts with {quoted(word)}")

    def _take_vertex(self, line: int, words: list[str]) -> None:
        try:
            x, y, z = (float(word.replace(",", ".")) for word in words)  # some exporters write decimal commas
        except ValueError:
            raise error_at(self.path, line, f"a vertex should be 3 numbers, not {quoted(' '.join(words))}") from None
        self.coordinates.extend((x, y, z))
        self.vertex_lines.append(line)

    def _take_face(self, line: int, words: list[str]) -> None:
        if len(words) < 3:
            raise error_at(self.path, line, f"a face should have at least 3 corners, not {len(words)}")
        try:
            self.indices.extend([int(word.partition("/")[0]) for word in words])
        except (ValueError, OverflowError):
            cause = f"a face should be numbers of vertices, not {quoted(' '.join(words))}"
            raise error_at(self.path, line, cause) from None
        self.counts.append(len(words))
        self.face_lines.append(line)

    def face_error(self, face: int, cause: str) -> InputError:
        return error_at(self.path, self.face_lines[face], cause)

    def corners(self) -> Floats:
        """Returns the x, y and z of each corner of each face."""
        check_size(lambda cause: error_at(self.path, None, cause), polygons=len(self.counts), corners=len(self.indices))
        vertices, given = np.array(self.coordinates).reshape(-1, 3), np.array(self.indices)
        check_points(vertices, lambda vertex, cause: error_at(self.path, self.vertex_lines[vertex], cause))
        faces, earlier = owners(np.array(self.counts)), np.searchsorted(self.vertex_lines, self.face_lines)
        indices = np.where(given < 0, given + earlier[faces], given - 1)
        cause = f"there is no vertex {{}}: the file has {len(vertices):,}, counted from 1"
        is_missing = (indices < 0) | (indices >= len(vertices))
        refuse_first(is_missing, lambda corner, cause: self.face_error(faces[corner], cause), cause, given)
        return np.asarray(vertices[indices])

    def areas(self) -> tuple[Ints, list[str]]:
        """Returns the area of each face and the areas' names. They are the materials, or else the groups."""
        changes = {0: ""} | (self.materials or self.groups)
        changes.pop(len(self.counts), None)
        numbers = {name: number for number, name in enumerate(dict.fromkeys(changes.values()))}
        lengths = np.diff([*changes, len(self.counts)])
        return np.repeat([numbers[name] for name in changes.values()], lengths), list(numbers)


def _statements(text: str) -> Iterator[tuple[int, list[str]]]:
    """Yields the number and the words of each line. A line that ends in a backslash goes on in the next."""
    held: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        line = line.partition("#")[0].rstrip()
        if line.endswith("\\"):
            held += line[:-1].split()
        elif words := held + line.split():
            held = []
            yield number, words


def _recognises(start: bytes) -> bool:
    return _START.match(start.decode(ANY_ENCODING).replace("\r", "\n")) is not None


def _read(path: Path, options: MapOptions, links: Links) -> MeshFile:
    options.check(path, "an OBJ file", ["plane"])
    model = _ObjModel(path)
    corners, counts = model.corners(), np.array(model.counts)
    faces = ModelFaces(corners, counts)
    plane = options.plane or faces.likely_plane
    up = "z" if plane == "xy" else "y"
    if len(walls := np.flatnonzero(faces.walls(plane))):
        reason = f"with {up} up it has {counted(len(walls), 'upright face')}, and this is the first"
        advice = _BAKE_IT if plane == faces.likely_plane else f"Try --plane {faces.likely_plane}"
        raise model.face_error(walls[0], f"this OBJ file is a 3D model, not a navmesh: {reason}. {advice}")
    cause = f"this OBJ file is a 3D model, not a navmesh: this face is part of a closed solid. {_BAKE_IT}"
    refuse_first(faces.closed(), model.face_error, cause)
    areas, names = model.areas()
    polygons = Polygons.of(corners if plane == "xy" else corners[:, Y_UP], counts, SHARED, areas)
    about = sentences(f"an OBJ mesh with {up} up", f"its areas, from 0, are {named(names)}" if names[1:] else "")
    return as_mesh_file(path, Navmesh((polygons,), guess_metre(polygons)), "OBJ", plane, about)


FORMAT = MeshFormat((".obj",), _recognises, _read)
