"""The interface of a mesh format. `formats/files.py` lists the formats."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from pathviz.formats.maps.links import Links
from pathviz.formats.maps.options import MapOptions
from pathviz.formats.meshes.mesh_file import MeshFile

START_BYTES = 16_384  # enough to recognise any of the formats


class MeshFormat(NamedTuple):
    suffixes: tuple[str, ...]  # a file that nothing recognises gets this format's error if it has one of these
    recognises: Callable[[bytes], bool]  # gets the start of the file
    read: Callable[[Path, MapOptions, Links], MeshFile]
