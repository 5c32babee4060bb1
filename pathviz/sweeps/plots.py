"""Scatter plots, bar charts and heat maps as SVG. All text is escaped here."""

import math
from collections.abc import Mapping, Sequence
from html import escape
from typing import NamedTuple

import numpy as np

from pathviz.draw.colors import VIRIDIS, rgba
from pathviz.errors import printable

_WIDTH, _HEIGHT = 324, 240
_LEFT, _RIGHT, _TOP, _BOTTOM = 62, 12, 10, 44
_LETTER_WIDTH = 6.6  # pixels, roughly
_SHAPES = {
    "passed": "m-3,0a3,3 0 1,0 6,0a3,3 0 1,0 -6,0",
    "failed": "m-3,-3l6,6m0,-6l-6,6",
    "start": "m0,-6l6,6l-6,6l-6,-6z",
    "best": "m-7,0a7,7 0 1,0 14,0a7,7 0 1,0 -14,0",
}
STYLE = """
svg { font: 12px system-ui, sans-serif; max-width: 100%; margin: 0 8px 8px 0; vertical-align: top }
svg text { fill: #1b1f26 } svg .light { fill: #fff } svg .grid { stroke: #e3e5e9 }
svg .passed { fill: #0072b2; fill-opacity: .7 } svg .failed { stroke: #d55e00; stroke-width: 1.6 }
svg .start, svg .best { fill: none; stroke-width: 2; stroke: #1b1f26 } svg .best { stroke: #009e73 }
svg .trend { fill: none; stroke: #6b7380; stroke-width: 1.5 } svg.key { margin: 0 3px 0 12px; vertical-align: middle }
"""


class PlotPoint(NamedTuple):
    x: float
    y: float
    kind: str  # one of _SHAPES
    note: str


class _PlotScale:
    def __init__(
        self, values: Sequence[float], start: float, end: float, names: Mapping[float, str] | None = None
    ) -> None:
        low, high = min([*values, *(names or ())]), max([*values, *(names or ())])
        has_range = high - low > 1e-9 * max(abs(high), 1e-9)
        margin = (0.4 / len(names) if names else 0.06) * (high - low) if has_range else max(abs(high) * 0.1, 1)
        self._low, self._high, self._start, self._end = low - margin, high + margin, start, end
        self._names, self._is_whole = names, all(value == round(value) for value in values)

    def __call__(self, value: float) -> float:
        return round(self._start + (value - self._low) / (self._high - self._low) * (self._end - self._start), 1)

    def ticks(self) -> Sequence[tuple[float, str]]:
        if self._names:
            every = math.ceil(len(self._names) / 8)
            room = int(abs(self._end - self._start) * every / len(self._names) / _LETTER_WIDTH)
            return [(place, _shorten(name, room)) for place, name in self._names.items()][::every]
        rough = max((self._high - self._low) / 6, self._is_whole)
        power = 10 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        counts = range(math.ceil(self._low / step), math.floor(self._high / step) + 1)
        return [(count * step, _short_number(count * step)) for count in counts]


def legend_symbol(kind: str) -> str:
    path = "M0,9h18" if kind == "trend" else f"M9,9{_SHAPES[kind]}"
    return f'<svg class="key" width="18" height="18"><path class="{kind}" d="{path}"/></svg>'


def scatter(
    points: Sequence[PlotPoint],
    labels: tuple[str, str],
    trend: Sequence[tuple[float, float]] = (),
    names: Mapping[float, str] | None = None,
    width: int = _WIDTH,
) -> str:
    if not points:
        return ""
    right, bottom = width - _RIGHT, _HEIGHT - _BOTTOM
    x_scale = _PlotScale([point.x for point in points], _LEFT, right, names)
    y_scale = _PlotScale([point.y for point in points], bottom, _TOP)
    parts = []
    for value, text in x_scale.ticks():
        x = x_scale(value)
        parts += [f'<path class="grid" d="M{x},{_TOP}V{bottom}"/>', _text(x, bottom + 15, text)]
    for value, text in y_scale.ticks():
        y = y_scale(value)
        parts += [f'<path class="grid" d="M{_LEFT},{y}H{right}"/>', _text(_LEFT - 5, y + 4, text, "end")]
    if len(trend) > 1:
        parts.append(f'<polyline class="trend" points="{" ".join(f"{x_scale(x)},{y_scale(y)}" for x, y in trend)}"/>')
    for x, y, kind, note in points:
        parts.append(f'<path class="{kind}" d="M{x_scale(x)},{y_scale(y)}{_SHAPES[kind]}">{_title(note)}</path>')
    return _svg(width, _HEIGHT, f"{labels[1]} against {labels[0]}", parts + _labels(labels, _LEFT, right, bottom))


def bars(shares: Mapping[str, float]) -> str:
    left, length, pitch = round(_LETTER_WIDTH * min(max(map(len, shares)), 40)) + 16, 400, 24
    parts = []
    for row, (name, share) in enumerate(shares.items()):
        y, end = row * pitch, round(share * length, 1)
        parts.append(f'<rect class="passed" x="{left}" y="{y + 3}" width="{max(end, 1)}" height="{pitch - 6}"/>')
        parts.append(_text(left - 6, y + 16, _shorten(name, 40), "end"))
        parts.append(_text(left + end + 6, y + 16, f"{share:.0%}", "start"))
    return _svg(left + length + 50, pitch * len(shares), "share of the variance", parts)


def heat_map(
    cells: Sequence[Sequence[tuple[float, str]]], names: Sequence[Sequence[str]], labels: tuple[str, str]
) -> str:
    """Returns a heat map of (value, text) cells. The first row is at the bottom, and the lowest value is lightest."""
    wide, tall, left = 66, 26, 104
    values = [value for row in cells for value, _ in row if math.isfinite(value)]
    (low, high), bottom, parts = (min(values), max(values)), _TOP + tall * max(len(cells), 5), []
    tall = (bottom - _TOP) // len(cells)
    for row, (line, name) in enumerate(zip(cells, names[1], strict=True)):
        y = bottom - tall * (row + 1)
        parts.append(_text(left - 6, y + tall / 2 + 4, _shorten(name, 11), "end"))
        for column, (value, text) in enumerate(line):
            x, share = left + wide * column, (high - value) / (high - low or 1)
            fill = _shade(share) if math.isfinite(value) else "#eee"
            parts.append(f'<rect x="{x}" y="{y}" width="{wide - 1}" height="{tall - 1}" fill="{fill}"/>')
            parts.append(_text(x + wide / 2, y + tall / 2 + 4, text, is_light=math.isfinite(value) and share < 0.6))
    parts += [_text(left + wide * (n + 0.5), bottom + 15, _shorten(name, 10)) for n, name in enumerate(names[0])]
    right = left + wide * len(names[0])
    return _svg(right + 60, bottom + _BOTTOM, " by ".join(labels), parts + _labels(labels, left, right, bottom))


def _shade(share: float) -> str:
    channels = (np.interp(share, np.linspace(0, 1, len(VIRIDIS)), ramp) for ramp in rgba(VIRIDIS).T[:3])
    return "#" + "".join(f"{round(255 * float(channel)):02x}" for channel in channels)


def _labels(labels: tuple[str, str], left: float, right: float, bottom: float) -> list[str]:
    upright = _text(0, 0, _shorten(labels[1], int((bottom + _TOP) / _LETTER_WIDTH) + 3))
    level = _text((left + right) / 2, bottom + 35, _shorten(labels[0], 44))
    return [level, f'<g transform="translate(13,{(_TOP + bottom) / 2}) rotate(-90)">{upright}</g>']


def _svg(width: float, height: float, about: str, parts: Sequence[str]) -> str:
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    return f'<svg {size} role="img" aria-label="{escape(printable(about))}">{"".join(parts)}</svg>'


def _text(x: float, y: float, text: str, anchor: str = "middle", is_light: bool = False) -> str:
    style = ' class="light"' if is_light else ""
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}"{style}>{escape(printable(text))}</text>'


def _title(text: str) -> str:
    return f"<title>{escape(printable(text))}</title>"


def _shorten(text: str, letters: int) -> str:
    return text if len(text) <= letters else f"{text[: max(letters - 1, 1)]}…"


def _short_number(number: float) -> str:
    return f"{number / 1e6:g}M" if abs(number) >= 1e6 else f"{number / 1e3:g}k" if abs(number) >= 1e4 else f"{number:g}"
