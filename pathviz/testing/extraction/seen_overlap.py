"""The value of `soft_collision` that lets an extracted scenario overlap as its trace did."""

import math

import numpy as np

from pathviz.analysis.findings.bodies import Bodies
from pathviz.scenario.parameters import PARAMETERS
from pathviz.testing.extraction.unit_histories import Excerpt, sampled_frames
from pathviz.timeline.allowed_overlap import SOFT_COLLISION, Friendships
from pathviz.timeline.timeline import SOFT, Timeline

_ROUNDING = 0.01  # percent


def overlap_seen(timeline: Timeline, excerpt: Excerpt) -> int:
    """Returns the deepest overlap of two friends in the excerpt, in percent, or 0 unless collision is soft."""
    bodies, friendships, deepest = Bodies(timeline), Friendships(timeline), 0.0
    for frame in sampled_frames(timeline, excerpt) if timeline.collision == SOFT else ():
        pairs, places = bodies.pairs(bodies.prepare(frame), 1 - deepest), frame.positions
        is_inside = (excerpt.area.distance_to(*places.T) == 0)[pairs].all(axis=1)
        pairs = pairs[is_inside & friendships.are_friends(frame.units["id"][pairs])]
        distances = np.hypot(*(places[pairs[:, 0]] - places[pairs[:, 1]]).T)
        deepest = float((1 - distances / frame.units["radius"][pairs].sum(axis=1)).max(initial=deepest))
    return min(math.ceil(100 * deepest - _ROUNDING), int(PARAMETERS[SOFT_COLLISION].high))
