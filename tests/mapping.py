"""Making small maps in other tools' formats, and reading back what came of them."""

import base64
import gzip
import io
import zlib

import numpy as np
import zstandard
from PIL import Image

from pathviz.formats.files import read_with_choices
from pathviz.formats.maps.options import MapOptions
from pathviz.formats.rows import DIGITS, TILES, format_rows

PACKERS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstandard.compress}
ROS = "image: m.pgm\nresolution: 0.05\norigin: [0, 0, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"


def scenario(path, **options):
    """As the window shows it, which may be by a guess."""
    return read_with_choices(path, options=MapOptions(**options), accept_guesses=True).content


def tiles(path, **options):
    """Its rows, with spaces between."""
    return " ".join(format_rows(scenario(path, **options).ground.terrain.tiles, TILES))


def levels(path, **options):
    return " ".join(format_rows(scenario(path, **options).ground.terrain.levels, DIGITS))


def picture(values, format="PNG", dtype=np.uint8, mode=None):
    image = Image.fromarray(np.array(values, dtype))
    image.convert(mode or image.mode).save(file := io.BytesIO(), format)
    return file.getvalue()


def npy(values):
    np.save(file := io.BytesIO(), values)
    return file.getvalue()


def packed(gids, compression=""):
    return base64.b64encode(PACKERS[compression](np.array(gids, "<u4").tobytes())).decode()


def tmx(body, width=3, height=2, more='orientation="orthogonal" tilewidth="16" tileheight="16"'):
    return f'<?xml version="1.0"?>\n<map width="{width}" height="{height}" {more}>\n{body}\n</map>\n'


def layer(name, gids, more=""):
    rows = ",\n".join(",".join(map(str, row)) for row in gids)
    size = f'width="{len(gids[0])}" height="{len(gids)}"'
    return f'<layer name="{name}" {size} {more}>\n<data encoding="csv">\n{rows}\n</data></layer>'


def tileset(body, first=1, more='tilewidth="16" tileheight="16"'):
    return f'<tileset firstgid="{first}" {more}>{body}</tileset>'


def with_properties(number, **properties):
    listed = "".join(f'<property name="{name}" value="{value}"/>' for name, value in properties.items())
    return f'<tile id="{number}"><properties>{listed}</properties></tile>'


def with_shapes(number, objects):
    return f'<tile id="{number}"><objectgroup>{objects}</objectgroup></tile>'
