"""Pictures, as masks or as heightmaps."""

import re
import warnings
from codecs import BOM_UTF8
from io import BufferedReader, BytesIO
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
from PIL import Image, UnidentifiedImageError

from pathviz import limits
from pathviz.errors import InputError, error_at, printable, quoted
from pathviz.formats.inputs import open_input
from pathviz.formats.maps import rasters
from pathviz.formats.maps.choices import Choices, Guess, GuessAnswer, Imported, sentences
from pathviz.formats.maps.format import BinaryFormat
from pathviz.formats.maps.links import is_file
from pathviz.formats.maps.options import MapOptions, option_text
from pathviz.formats.maps.tones import MID_GREY, WHITE, is_plain_mask, is_shaded
from pathviz.formats.maps.values import is_among
from pathviz.records import Array, Mask

SUFFIXES = (".png", ".pgm", ".pbm", ".ppm", ".bmp", ".jpg", ".jpeg")
_FORMATS = ("PNG", "PPM", "BMP", "JPEG")  # Pillow's other readers are never let near a file
_START = re.compile(rb"\x89PNG|P[1-6]\s+(#|\d+\s+\d)|\xff\xd8\xff|BM.{4}\0\0\0\0", re.DOTALL)
_MASK_KEYS = ("heightmap", "threshold", "blocked", "invert", "coarsen")
_KEYS = (*_MASK_KEYS, "sea_level")
_WALLS_OR_HEIGHTS = Guess(
    "this picture is not plain black and white, so pathviz cannot tell whether its greys are walls or heights",
    (
        GuessAnswer("threshold", str(MID_GREY), "if pixels darker than that block"),
        GuessAnswer("heightmap", True, "if the greys are heights"),
        GuessAnswer("blocked", "none", "if nothing blocks"),
    ),
)


class Pixels(NamedTuple):
    greys: Array  # from 0 to 255: the mean of red, green and blue
    alpha: Array | None


def looks_like_picture(path: Path, start: bytes) -> bool:
    return bool(_START.match(start)) or path.suffix.lower() in SUFFIXES


def read_pixels(path: Path, options: MapOptions) -> Pixels:
    with open_input(path) as file, warnings.catch_warnings(action="ignore"):
        try:
            with Image.open(_without_byte_order_mark(file), formats=_FORMATS) as image:
                rasters.check_size(path, *image.size, options)
                return _pixels_of(image)
        except InputError:
            raise
        except UnidentifiedImageError:
            cause = "this is no PNG, PGM, BMP or JPEG picture, or its header is damaged"
        except Image.DecompressionBombError:
            cause = f"the picture is over the limit of {rasters.LONGEST_SIDE}×{rasters.LONGEST_SIDE}"
        except (OSError, ValueError, SyntaxError, EOFError) as error:
            cause = f"the picture is damaged: {printable(str(error)[:200])}"
    raise error_at(path, None, cause)


def _without_byte_order_mark(file: BufferedReader) -> IO[bytes]:
    """Skips the byte-order mark that an editor may put before a PGM that is written as text."""
    return BytesIO(file.read(limits.TEXT_FILE_BYTES)[len(BOM_UTF8) :]) if file.peek().startswith(BOM_UTF8) else file


def _pixels_of(image: Image.Image) -> Pixels:
    if image.mode.startswith("I"):
        return Pixels(np.asarray(image) / np.float32(257), None)
    if image.mode in ("1", "L", "F") and not image.has_transparency_data:
        return Pixels(np.asarray(image.convert("L")), None)
    channels = np.asarray(image.convert("RGBA"))
    total = channels[..., 0].astype(np.float32) + channels[..., 1] + channels[..., 2]
    return Pixels(total / 3, channels[..., 3] if channels[..., 3].min() < WHITE else None)


def read_picture(path: Path, options: MapOptions) -> Imported:
    options.check(path, "a picture", _KEYS)
    pixels = read_pixels(path, options)
    guesses = () if _needs_no_guess(pixels, options) else (_WALLS_OR_HEIGHTS,)
    if rasters.wants_heights(options, bool(guesses) and is_shaded(pixels.greys)):
        return rasters.heightmap(path, pixels.greys, options, _KEYS, "pixels", guesses)
    options.check(path, "a mask", _MASK_KEYS)
    blocked, rule = _blocked_pixels(path, pixels.greys, options)
    alpha = None if options.blocked == () else pixels.alpha
    blocked, clear = _with_transparency(blocked, alpha, bool(options.invert))
    summary = sentences(
        f"a mask: {rule} {'are open, and the rest block' if options.invert else 'block'}",
        clear,
        _ros_hint(path),
        rasters.coarseness(options, "pixels"),
    )
    choices = Choices(summary, _KEYS, MapOptions(heightmap=False).over(options), guesses=guesses)
    return Imported(rasters.ground_of(blocked, options), choices)


def _ros_hint(path: Path) -> str:
    has_ros_file = path.suffix.lower() == ".pgm" and is_file(other := path.with_suffix(".yaml"))
    return f"to read it as ROS does, open {quoted(other.name)}" if has_ros_file else ""


def _needs_no_guess(pixels: Pixels, options: MapOptions) -> bool:
    if options.heightmap is not None or rasters.says_how_to_read(options):
        return True
    is_opaque = None if pixels.alpha is None else pixels.alpha >= MID_GREY
    return is_plain_mask(pixels.greys, None if is_opaque is None or is_opaque.all() else is_opaque)


def _blocked_pixels(path: Path, greys: Array, options: MapOptions) -> tuple[Mask, str]:
    if options.blocked is not None:
        if options.threshold is not None:
            raise error_at(path, None, 'give either "threshold" or "blocked", and not both')
        rule = f"the greys {option_text(options.blocked)}" if options.blocked else "no pixels"
        return is_among(np.rint(greys), options.blocked), rule
    usual = 1 if greys.max() == 1 else MID_GREY  # an array of 0 and 1 that was saved as it is
    threshold = usual if options.threshold is None else options.threshold
    if not 0 <= threshold <= WHITE:
        raise error_at(path, None, f"a picture's threshold is from 0 to {WHITE}, not {threshold:g}")
    return greys < np.float64(threshold), f"pixels darker than {threshold:g} of {WHITE}"


def _with_transparency(dark: Mask, alpha: Array | None, is_inverted: bool) -> tuple[Mask, str]:
    """Returns the blocked pixels, and the rule in words.

    Transparent pixels are open, unless only open ground has been painted.
    """
    if alpha is None or not (is_clear := alpha < MID_GREY).any():
        return dark ^ is_inverted, ""
    if (dark & ~is_clear).any() or is_clear.all():
        blocked, is_open = dark & ~is_clear, not is_inverted
    else:
        blocked, is_open = is_clear, is_inverted
    return blocked ^ is_inverted, f"transparent pixels {'are open' if is_open else 'block'}"


FORMAT = BinaryFormat(SUFFIXES, looks_like_picture, read_picture)
