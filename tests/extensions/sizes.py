"""A map format: an open field, such as "field 8x5"."""

import re
from pathlib import Path

import numpy as np

from pathviz.formats.maps.choices import Choices, Imported
from pathviz.formats.maps.format import TextFormat
from pathviz.formats.maps.links import Links
from pathviz.formats.maps.options import MapOptions
from pathviz.world.ground import Ground, Terrain

_FIELD = re.compile(r"field ([1-9]\d?)x([1-9]\d?)")


def _read(path: Path, text: str, options: MapOptions, links: Links) -> Imported:
    width, height = map(int, _FIELD.findall(text)[0])
    return Imported(Ground(Terrain(np.zeros((height, width), np.uint8))), Choices("It is open.", (), options))


FORMAT = TextFormat((".field",), lambda path, text: bool(_FIELD.match(text)), _read)
