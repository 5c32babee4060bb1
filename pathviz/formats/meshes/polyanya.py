"""Reads the `.mesh` files of Polyanya and of the Shortest Path Lab's benchmarks.

After "mesh", a file is only numbers, and its line breaks mean nothing:

    version  vertices  polygons
    version 2, counting from 0:   each vertex: x y n polygon*n    each polygon: n vertex*n neighbour*n
    version 3, counting from 1:   each vertex: x y                each polygon: walkable n vertex*n neighbour*n

Neighbour i lies across the edge that ends at vertex i. One that is below the first number stands for a wall.
"""

import itertools
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pathviz.errors import InputError, error_at, quoted
from pathviz.formats.maps.links import Links
from pathviz.formats.maps.options import MapOptions
from pathviz.formats.meshes.checks import check_points, check_size, refuse_first
from pathviz.formats.meshes.format import MeshFormat
from pathviz.formats.meshes.mesh_file import MeshFile, as_mesh_file
from pathviz.formats.text import ANY_ENCODING, read_text
from pathviz.records import Floats, Ints, ranges
from pathviz.world.mesh.navmesh import Navmesh, guess_metre
from pathviz.world.mesh.polygons import WALL, Polygons, next_corners

_COMMENT = re.compile(r"(?://|#).*")
_START = re.compile(r"\s*mesh\s+(?=\d)", re.IGNORECASE)
_NOT_A_NUMBER = re.compile(r"(?<!\S)(?![-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?(?!\S))\S+", re.ASCII)
_HEADER = 3  # numbers


class _ListLayout(NamedTuple):
    """An item that ends in lists, whose length it states just before them."""

    name: str
    before: int  # numbers before the length
    lists: int
    shortest: int


class _NumberStream:
    """The numbers of a file, which can say on which line each one is."""

    def __init__(self, path: Path) -> None:
        self._path, self._text = path, _COMMENT.sub("", read_text(path))
        if not (start := _START.match(self._text)):
            raise error_at(path, 1, 'this is not a Polyanya mesh, which starts with "mesh" and its version')
        self._start = start.end()
        try:
            self.values = np.fromstring(self._text[self._start :], sep=" ")
        except ValueError:
            word = _NOT_A_NUMBER.search(self._text, self._start) or start
            raise self._error_at(word.start(), f"{quoted(word[0])} should be a number") from None

    def error(self, index: int, cause: str) -> InputError:
        words = itertools.islice(re.compile(r"\S+").finditer(self._text, self._start), index, None)
        return self._error_at(next((word.start() for word in words), len(self._text.rstrip())), cause)

    def _error_at(self, offset: int, cause: str) -> InputError:
        return error_at(self._path, self._text.count("\n", 0, offset) + 1, cause)

    def whole(self, places: Ints, low: int, high: int, name: str) -> Ints:
        """Returns the numbers at these places, which must be whole and from `low` to `high`."""
        values = self.values[places]
        is_wrong = ~((values >= low) & (values <= high) & (values == np.floor(values)))
        cause = f"{name} is {{}}, and should be a whole number from {low:,} to {high:,}"
        refuse_first(is_wrong, lambda index, cause: self.error(int(places[index]), cause), cause, values)
        return values.astype(np.int64)

    def items(self, start: int, count: int, layout: _ListLayout) -> tuple[Ints, int]:
        """Returns the place of each of `count` items, and the place after the last."""
        name, before, lists, shortest = layout
        values, places, place, end = self.values.data, [], start, len(self.values)
        for done in range(count):
            length = float(values[place + before]) if place + before < end else float(shortest)
            if not (length >= shortest and length.is_integer()):
                cause = f"the count of a {name} is {length:g}, and should be a whole number of at least {shortest}"
                raise self.error(place + before, cause)
            places.append(place)
            if (place := place + before + 1 + lists * int(length)) > end:
                raise self.error(places[-1], f"the file ends within {name} {done + 1:,} of {count:,}")
        return np.array(places, np.int64), place


def _recognises(start: bytes) -> bool:
    return _START.match(_COMMENT.sub("", start.decode(ANY_ENCODING).replace("\r", "\n"))) is not None


def _read(path: Path, options: MapOptions, links: Links) -> MeshFile:
    options.check(path, "a Polyanya mesh")
    numbers = _NumberStream(path)
    version, vertex_count, polygon_count = _header(numbers)
    vertices, end = _vertices(numbers, version, vertex_count)
    polygons = _polygons(numbers, version, vertices, end, polygon_count)
    if not len(polygons):
        raise error_at(path, None, "this Polyanya mesh has no walkable polygons")
    mesh = Navmesh((polygons,), guess_metre(polygons))
    return as_mesh_file(path, mesh, "Polyanya", about=f"A Polyanya mesh of version {version}.")


def _header(numbers: _NumberStream) -> tuple[int, int, int]:
    if (version := numbers.values[0]) not in (2, 3):
        raise numbers.error(0, f"this Polyanya mesh has version {version:g}, and pathviz reads 2 and 3")
    if len(numbers.values) < _HEADER:
        raise numbers.error(_HEADER, "the file ends before its numbers of vertices and polygons")
    vertices, polygons = numbers.whole(np.arange(1, _HEADER), 0, 2**31 - 1, "a count").tolist()
    check_size(lambda cause: numbers.error(1, cause), polygons=polygons, corners=vertices)
    return int(version), vertices, polygons


def _vertices(numbers: _NumberStream, version: int, count: int) -> tuple[Floats, int]:
    """Returns the vertices with a height of 0, and the place after the last."""
    if version == 2:
        places, end = numbers.items(_HEADER, count, _ListLayout("vertex", before=2, lists=1, shortest=0))
    elif (end := _HEADER + 2 * count) <= len(numbers.values):
        places = np.arange(_HEADER, end, 2)
    else:
        raise numbers.error(end, f"the file ends before the last of its {count:,} vertices")
    vertices = np.column_stack([numbers.values[places], numbers.values[places + 1], np.zeros(count)])
    check_points(vertices, lambda vertex, cause: numbers.error(int(places[vertex]), cause))
    return vertices, end


def _polygons(numbers: _NumberStream, version: int, vertices: Floats, start: int, count: int) -> Polygons:
    """Returns the walkable polygons. Their ids are their numbers in the file."""
    first_number = flags = 1 if version == 3 else 0
    places, end = numbers.items(start, count, _ListLayout("polygon", before=flags, lists=2, shortest=3))
    if end < len(numbers.values):
        raise numbers.error(end, f"the file goes on after the last of its {count:,} polygons")
    is_walkable = numbers.whole(places, 0, 1, "a polygon's walkable flag") == 1 if flags else np.ones(count, bool)
    places = places[is_walkable] + flags
    counts = numbers.values[places].astype(np.int64)
    check_size(lambda cause: numbers.error(start, cause), corners=int(counts.sum()))
    corners = numbers.whole(ranges(places + 1, counts), first_number, len(vertices) - 1 + first_number, "a vertex")
    neighbours = numbers.whole(ranges(places + 1 + counts, counts), -count, count - 1 + first_number, "a neighbour")
    across = neighbours[next_corners(counts)] - first_number
    new_numbers = np.where(is_walkable, is_walkable.cumsum() - 1, WALL)
    joins = np.where(across < 0, WALL, new_numbers[across.clip(min=0)])
    return Polygons.of(vertices[corners - first_number], counts, joins, ids=np.flatnonzero(is_walkable) + first_number)


FORMAT = MeshFormat((".mesh",), _recognises, _read)
