"""The detector for not_surrounding: units queue for a target, although it has free sides that they could walk to.

A *target* is a unit that stands still, or a building that covers a goal. An attacker is *engaged* if it is in range.
It *waits* if it is out of range, and stands behind an engaged unit, directly or through other waiting units. The free
places are counted every few seconds, and a target is reported once it has had them for long enough.
"""

import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.findings.detectors.detector import Detector, DetectorInput
from pathviz.analysis.findings.detectors.stalls import patience_of
from pathviz.analysis.findings.store import FindingStore
from pathviz.analysis.ground.surface import building_obstacle, separations
from pathviz.analysis.units.free_places import TargetRange, free_places
from pathviz.analysis.units.groups import are_goals_covered, are_joined, standing_room
from pathviz.analysis.units.situation import Situation
from pathviz.errors import counted
from pathviz.formats.rules import Rules
from pathviz.records import NONE, Array, Floats, Mask
from pathviz.timeline.frames import State
from pathviz.world.buildings import buildings_touching
from pathviz.world.ground import Rect

_LOOK_SECONDS = 2.0  # between two counts of a target's free places, and for which a unit must have stood to count
_MOST_A_CHECK = 8  # targets to look at; the others wait, so that a large battle stays quick
_LONGEST_WAIT, _ALL_WAITS = 0.5, 1.5  # times their patience: the least waits beside free places that are a fault
_RECOUNT_SECONDS = 15  # for which a count holds, if the same units wait and are engaged
_MARGIN = 0.75  # radii beyond its range, within which a unit counts as in range
_BESIDE = 1.5  # radii from a building to the centre of a unit that has arrived, whatever its range
_FREE_SHARE = 0.3  # of the places at a target. With fewer, it is as good as surrounded


class _QueueKey(NamedTuple):
    target: Hashable
    reach: float  # units with other ranges have other places to go to


class _Target(NamedTuple):
    name: str
    range: TargetRange
    doubt: float = 0  # how much longer the range would be, if the game measures it between edges


@dataclass
class _Watch:
    """What is known of a target that has a queue."""

    looked_at: float = -math.inf
    counted_at: float = -math.inf
    present: tuple[bytes, bytes] | None = None  # the ids of the waiting and of the engaged units, at that count
    places: Floats = field(default_factory=lambda: np.zeros((0, 3)))  # that were then free
    free_since: float = math.inf
    began: float = math.inf  # the time of its finding


class Surrounding(Detector):
    def __init__(self, bodies: Bodies, store: FindingStore, rules: Rules) -> None:
        super().__init__(bodies, store, rules)
        self._watches: dict[_QueueKey, _Watch] = {}
        self._due_at = -math.inf

    def reset_after_gap(self) -> None:
        self._watches = {}

    def check(self, given: DetectorInput) -> None:
        now = given.now
        if now.time < self._due_at and not given.is_last:
            return
        queues = dict(_queues(now))
        self._watches = watches = {key: self._watches.get(key) or _Watch() for key in queues}
        due = [key for key in queues if given.is_last or watches[key].looked_at + _LOOK_SECONDS <= now.time]
        for key in sorted(due, key=lambda key: watches[key].looked_at)[:_MOST_A_CHECK]:
            watches[key].looked_at = now.time
            if target := _target_of(now, queues[key]):
                self._look_at(now, key, target, queues[key])
        self._due_at = now.time + _LOOK_SECONDS * (len(due) <= _MOST_A_CHECK)

    def _look_at(self, now: Situation, key: _QueueKey, target: _Target, rows: Array) -> None:
        watch, centre = self._watches[key], target.range.centre
        is_in_range = target.range.holds(now.points, _MARGIN * now.radii)
        is_engaged = is_in_range & _are_sent_to(now, centre)
        is_fighting = now.is_chasing & (now.straight_distances <= _MARGIN * now.radii)  # with any target
        ahead = np.flatnonzero(is_engaged | is_fighting | (now.are_in_state(State.WORKING) & _are_sent_to(now, centre)))
        rows = rows[~is_in_range[rows] & are_joined(now, rows, ahead, _may_wait(now))]
        rows = rows[np.argsort(separations(now.points[rows], centre))]
        if target.range.holds(now.points[rows], target.doubt + _MARGIN * now.radii[rows]).all():
            watch.free_since = math.inf
            return
        present = now.ids[rows].tobytes(), now.ids[is_engaged].tobytes()
        if (
            present != watch.present
            or now.time >= watch.counted_at + _RECOUNT_SECONDS
            or (watch.began == math.inf and len(watch.places))
        ):
            watch.places, watch.present = self._free_places(now, target.range, rows, is_engaged), present
            watch.counted_at = now.time
        places = watch.places
        watch.free_since = min(watch.free_since, now.time) if len(places) else math.inf
        since = np.maximum(now.standing_since[rows], watch.free_since - _LOOK_SECONDS)
        waits = (now.time - since) / patience_of(now, self._rules)[rows]
        if waits.max() >= _LONGEST_WAIT and waits.sum() >= _ALL_WAITS:
            watch.began = min(watch.began, float(since.min()))
            text = _describe(now, target.name, rows, ahead, places)
            finding = now.finding("not_surrounding", watch.began, int(rows[0]), text, is_inferred=True)
            finding = replace(finding, units=tuple(now.ids[rows].tolist()))
            lost = dict(zip(finding.units, (now.time - since).tolist(), strict=True))
            self._store.add_reason(finding, f"they queue for {target.name}, which has free sides", now.time)
            self._store.report_bad_movement(finding, now.time, lost, key.target)

    def _free_places(self, now: Situation, target: TargetRange, rows: Array, is_engaged: Mask) -> Floats:
        """Returns the places that a queue could take, if there are enough of them to matter."""
        least = max(self._rules["free_places"], is_engaged.sum() * _FREE_SHARE / (1 - _FREE_SHARE))
        is_in_the_way = _have_stood(now) | is_engaged
        is_in_the_way[rows] = False
        queue = np.column_stack([now.points[rows], now.radii[rows]])
        return free_places(target, standing_room(now, int(rows[0]), is_in_the_way), queue, math.ceil(least))


def _have_stood(now: Situation) -> Mask:
    return np.asarray(now.standing_since <= now.time - _LOOK_SECONDS)


def _may_wait(now: Situation) -> Mask:
    """True for the units that have a goal, have stood for a while, and are not at work or holding."""
    is_busy = now.are_in_state(State.WORKING, State.HOLDING, State.FAILED) | (now.units["is_leaving"] != 0)
    return np.asarray(_have_stood(now) & ~np.isnan(now.goals[:, 0]) & ~is_busy)


def _are_sent_to(now: Situation, centre: Floats) -> Mask:
    return np.asarray(separations(now.goal_points, centre) <= now.radii)


def _queues(now: Situation) -> Iterator[tuple[_QueueKey, Array]]:
    """Yields the rows of the units that may be waiting, for each target and range."""
    rows = np.flatnonzero(_may_wait(now) & (now.straight_distances > _MARGIN * now.radii))
    targets = now.frame.rows_of(now.units["target"][rows])
    rows = rows[np.where(targets == NONE, are_goals_covered(now, rows), _have_stood(now)[targets])]
    if not len(rows):
        return
    rows = rows[np.isin(rows, now.near_pairs)]
    goals = np.nan_to_num(now.goal_points[rows]) * ~now.is_chasing[rows, None]
    lengths = (np.column_stack([goals, now.ranges[rows]]) / now.surface.scale).round(1)
    keys, which = np.unique(np.column_stack([now.units["target"][rows], lengths]), axis=0, return_inverse=True)
    for number, key in enumerate(keys.tolist()):
        yield _QueueKey(tuple(key[:-1]), key[-1]), rows[which == number]


def _target_of(now: Situation, rows: Array) -> _Target | None:
    """Returns the target of some units, or None if they have only a goal in a wall.

    A trace's range is between centres, but many games measure it between edges. It is taken that way if no attacker
    would be in range otherwise.
    """
    row, timeline = int(rows[0]), now.bodies.timeline
    centre, radius, reach = now.goal_points[row], float(now.radii[row]), float(now.ranges[row])
    attackers, (x, y, z) = now.points[_are_sent_to(now, centre)], centre.tolist()
    if now.is_chasing[row]:
        [target] = now.frame.rows_of(now.units["target"][[row]])
        name, contact = timeline.label(int(now.ids[target])), radius + float(now.radii[target])
        if reach < contact or not TargetRange(centre, reach).holds(attackers, _MARGIN * radius).any():
            return _Target(name, TargetRange(centre, contact + reach * (not np.isnan(now.units[row].goal_range))))
        return _Target(name, TargetRange(centre, reach), contact * (reach > 2 * contact))
    for name, building in buildings_touching(now.surface.buildings, Rect(x, y)).items():
        lowest, highest = now.surface.heights_of(building)
        if building.distance_to(x, y) == 0 and not (z < lowest or z > highest):
            near = TargetRange(centre, reach, building, _BESIDE * radius)
            if 2 * reach < min(building.width, building.height) or not near.holds(attackers, _MARGIN * radius).any():
                near = near._replace(beside=max(near.beside, radius + reach))
            return _Target(building_obstacle(name, building).name, near)
    return _Target(f"the goal at {timeline.space.name_of(x, y)}", TargetRange(centre, reach)) if reach else None


def _describe(now: Situation, target: str, rows: Array, ahead: Array, places: Floats) -> str:
    timeline, head = now.bodies.timeline, now.points[rows[0]]
    first, blocker = now.ids[[rows[0], ahead[separations(now.points[ahead], head).argmin()]]].tolist()
    queue = f"{counted(len(rows), 'unit')} {'queues' if len(rows) == 1 else 'queue'} behind {timeline.label(blocker)}"
    nearest = f"{timeline.space.length(float(separations(places[0], head)), 1)} from {timeline.label(first)}"
    return (
        f"{queue} to reach {target}, which has {len(places)} free places in range, the nearest {nearest}: "
        "see whether an attacker's path goes round those that have arrived"
    )
