"""Colours. The named ones are from Okabe and Ito's set, which colour-blind users can tell apart."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from PIL import ImageColor

from pathviz.records import Array

Color = str | Sequence[float] | Sequence[Sequence[float]] | Sequence[str] | Array

ORANGE, SKY, GREEN, YELLOW = "#e69f00", "#56b4e9", "#009e73", "#f0e442"
BLUE, RED, PINK = "#0072b2", "#ff5a1f", "#cc79a7"
WHITE, GREY, INK = "#ffffff", "#aab0b8", "#14171c"

COOL = ("#2d1457", "#6a2c91", "#b66bd6")  # ramps, from low to high
WARM = ("#f08a24", "#ffd23f", "#fff8d6")
VIRIDIS = ("#440154", "#3b528b", "#21918c", "#5ec962", "#fde725")


@cache
def _named(name: str) -> tuple[float, ...]:
    channels: Any = ImageColor.getcolor(name, "RGBA")
    return tuple(channel / 255 for channel in channels)


def rgba(color: Color, alpha: float = 1) -> Array:
    """Returns one colour or many as rows of red, green, blue and alpha, from 0 to 1."""
    if isinstance(color, str):
        red, green, blue, own_alpha = _named(color)
        return np.array([[red, green, blue, own_alpha * alpha]], np.float32)
    if len(color) and isinstance(color[0], str):
        color = [_named(str(name)) for name in color]
    given = np.asarray(color, np.float32)
    if given.ndim not in (1, 2) or given.shape[-1] not in (3, 4):
        raise ValueError(f"a colour is a name, or 3 or 4 numbers from 0 to 1; got an array of shape {given.shape}")
    if given.size and given.max() > 1.001:
        raise ValueError(f"the numbers of a colour are from 0 to 1, not up to {given.max():g}")
    if given.shape[-1] == 4 and alpha == 1:
        return np.array(given, ndmin=2)
    rows = np.ones((len(np.atleast_2d(given)), 4), np.float32)
    rows[:, : given.shape[-1]] = given
    rows[:, 3] *= alpha
    return rows
