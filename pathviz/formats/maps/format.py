"""The interface of a map format. `formats/files.py` lists the formats."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from pathviz.formats.maps.choices import Imported
from pathviz.formats.maps.links import Links
from pathviz.formats.maps.options import MapOptions


class BinaryFormat(NamedTuple):
    suffixes: tuple[str, ...]  # for the file picker
    recognises: Callable[[Path, bytes], bool]  # gets the first bytes of the file
    read: Callable[[Path, MapOptions], Imported]


class TextFormat(NamedTuple):
    suffixes: tuple[str, ...]
    recognises: Callable[[Path, str], bool]
    read: Callable[[Path, str, MapOptions, Links], Imported]
