"""Tests whether a unit came within reach of another at some moment between two frames."""

from typing import NamedTuple

import numpy as np

from pathviz.records import NONE, Array, Floats, ranges
from pathviz.timeline.frames import Frame
from pathviz.timeline.tracks import places_in


class _Steps(NamedTuple):
    """The moves of some units from one frame to the next. Places are complex numbers."""

    ids: Array
    starts: Array  # NaN for a unit that has just appeared
    ends: Array
    radii: Floats

    @property
    def extents(self) -> Floats:
        """How far each unit's edge has been from where the step ends."""
        return np.asarray(self.radii + np.nan_to_num(abs(self.ends - self.starts)))


def catch_shares(before: Frame, frame: Frame, chasers: Array, targets: Array, gap: float) -> Floats:
    """Returns how far along its step, from 0 to 1, each chaser is first within `gap` of touching one of the targets.

    It is inf for a chaser that never is. The chasers must be on the map. A unit cannot catch itself.
    """
    shares, targets = np.full(len(chasers), np.inf), targets[frame.rows_of(targets) != NONE]
    if not len(chasers) or not len(targets):
        return shares
    ours, theirs = _steps_of(before, frame, chasers), _steps_of(before, frame, targets)
    one, other = _near_pairs(ours.ends, theirs.ends, ours.extents + theirs.extents.max() + gap)
    is_another = ours.ids[one] != theirs.ids[other]
    one, other = one[is_another], other[is_another]
    starts, ends = theirs.starts[other] - ours.starts[one], theirs.ends[other] - ours.ends[one]
    reaches = ours.radii[one] + theirs.radii[other] + gap
    at_the_end = np.where(abs(ends) <= reaches, 1, np.inf)  # all that counts if one of the two has just appeared
    np.minimum.at(shares, one, np.minimum(_circle_entries(starts, ends, reaches), at_the_end))
    return shares


def _steps_of(before: Frame, frame: Frame, ids: Array) -> _Steps:
    starts, ends = (places_in(one, ids) @ (1, 1j) for one in (before, frame))
    return _Steps(ids, starts, ends, frame.units["radius"][frame.rows_of(ids)].astype(float))


def _near_pairs(places: Array, others: Array, distances: Floats) -> tuple[Array, Array]:
    """Returns the indexes of each place and each other one that is within the place's distance along one axis."""
    axis = np.real if np.ptp(others.real) > np.ptp(others.imag) else np.imag
    order = np.argsort(axis(others))
    firsts = np.searchsorted(axis(others)[order], axis(places) - distances)
    counts = np.searchsorted(axis(others)[order], axis(places) + distances, "right") - firsts
    return np.repeat(np.arange(len(places)), counts), order[ranges(firsts, counts)]


def _circle_entries(starts: Array, ends: Array, radii: Floats) -> Floats:
    """Returns how far along each straight step, from 0 to 1, it is first within its radius of 0; inf if it never is."""
    moves = ends - starts
    a, half_b, c = abs(moves) ** 2, (starts * moves.conjugate()).real, abs(starts) ** 2 - radii**2
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = (-half_b - np.sqrt(half_b**2 - a * c)) / a
    return np.where(c <= 0, 0, np.where((shares >= 0) & (shares <= 1), shares, np.inf))
