"""Tests that tell a black and white mask from a picture whose greys could mean anything."""

import numpy as np

from pathviz.records import Array, Bytes, Mask

WHITE, MID_GREY = 255, 128
_DARK, _LIGHT = 96, 160  # a mask's two tones are below the first, and from the second up
_SAME_TONE = 24  # greys this close to a tone count as that tone
_EDGE_GREYS = 5  # smoothing makes at least this many greys; fewer are tones that somebody painted
_EDGE_WIDTH = 2  # pixels
_MID_TONES = slice(32, 224)
_GREYS_OF_A_MASK = 16  # the most greys that a mask has, apart from its smoothed edges


def is_plain_mask(greys: Array, is_opaque: Mask | None) -> bool:
    """True if the picture has one dark and one light tone, and other greys only where their edges are smoothed."""
    levels = np.rint(greys).clip(0, WHITE).astype(np.uint8)
    painted = levels if is_opaque is None else levels[is_opaque]
    counts = sum(np.bincount(part.ravel(), minlength=WHITE + 1) for part in np.array_split(painted, 64))
    present = np.flatnonzero(counts)
    if len(present) <= 1:
        return is_opaque is not None or not _DARK <= present[0] < _LIGHT
    if present[-1] == 1:  # an array of 0 and 1 that was saved as it is
        return True
    if is_opaque is None and not (present[0] < _DARK and present[-1] >= _LIGHT):
        return False
    return _has_two_tones(np.asarray(counts), levels if is_opaque is None else np.where(is_opaque, levels, WHITE))


def _has_two_tones(counts: Array, levels: Bytes) -> bool:
    dark, light = int(counts[:_DARK].argmax()), WHITE - int(counts[: _LIGHT - 1 : -1].argmax())
    greys = np.arange(WHITE + 1)
    others = counts[(abs(greys - dark) > _SAME_TONE) & (abs(greys - light) > _SAME_TONE)]
    if not others.any():
        return True
    if np.count_nonzero(others) < _EDGE_GREYS or others.sum() > counts.sum() / 4:
        return False
    is_dark, is_light = levels < _DARK, levels >= _LIGHT
    is_between, is_on_edge = ~is_dark & ~is_light, _widened(is_dark) & _widened(is_light)
    return bool((is_between & ~is_on_edge).sum() <= is_between.sum() / 10)


def _widened(mask: Mask) -> Mask:
    wide = mask.copy()
    for view in (wide, wide.T):
        for _ in range(_EDGE_WIDTH):
            view[1:] |= view[:-1].copy()
            view[:-1] |= view[1:].copy()
    return wide


def is_shaded(greys: Array) -> bool:
    """True if the picture is mostly of mid-tones, with no one grey for a background, as heightmaps are."""
    counts = np.bincount(greys[:: len(greys) // 512 + 1].astype(np.uint8).ravel(), minlength=WHITE + 1)
    is_varied = np.count_nonzero(counts) > _GREYS_OF_A_MASK and np.sort(counts)[-3:].sum() < counts.sum() / 2
    return bool(is_varied and counts[_MID_TONES].sum() > counts.sum() / 2)
