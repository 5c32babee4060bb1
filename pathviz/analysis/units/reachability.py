"""Finds the units that will not reach their goals, however near those look, and says why."""

import numpy as np

from pathviz.analysis.ground.surface import Surface
from pathviz.analysis.units.situation import ARRIVAL_RADII, Situation
from pathviz.records import Floats, Mask
from pathviz.timeline.timeline import REFERENCE_ENGINE
from pathviz.world.ground import Domain
from pathviz.world.mesh.areas import barred_only


class Reachability:
    """What the navmesh and the engine's paths say of a frame's goals. Each array has a value for each unit row."""

    def __init__(self, now: Situation) -> None:
        self.now, ends = now, _partial_path_ends(now)
        self._is_goal_off_mesh = _are_goals_off_mesh(now)
        # A unit may get within range after all. That does not count if its engine has only moved its goal to the end of
        # the path, as Unity does.
        is_short = (now.straight_distances > now.radii) | (np.hypot(*(ends - now.goals).T) <= now.radii)
        is_short |= now.bodies.table["has_had_goal"][now.ids] == 0
        self.has_partial_path: Mask = is_short & ~np.isnan(ends[:, 0])
        is_at_end = np.hypot(*(ends - now.places).T) <= ARRIVAL_RADII * now.radii
        has_run_out = self.has_partial_path & (is_at_end | now.is_resting)
        self.is_cut_off: Mask = ~now.has_route | self._is_goal_off_mesh | has_run_out

    def why(self, row: int) -> tuple[str, str]:
        """Returns the cause, and a phrase to follow the name of a unit that is cut off or has a partial path."""
        now, length = self.now, self.now.bodies.timeline.space.length
        partial = "; its engine gave it a partial path" if self.has_partial_path[row] else ""
        if self._is_goal_off_mesh[row]:
            outside = length(now.goals_outside[row], 1)
            return "off the mesh", f"cannot reach its goal, which is {outside} off the navmesh{partial}"
        where = _where_the_goal_is(now, row)
        if not now.has_route[row]:
            allowed = " through the areas that it may enter" if barred_only(now.area_rules(row)) else ""
            return "no route", f"cannot reach its goal, which is {where}: no route leads there{allowed}{partial}"
        if not now.straight_distances[row] > now.radii[row]:
            return "partial path", "has a partial path, which ends short of where it was sent"
        although = ", although the navmesh leads there" if now.frame.mesh is not None else ""
        return "partial path", f"has a partial path, which does not reach its goal {where}{although}"


def _are_goals_off_mesh(now: Situation) -> Mask:
    """True for the units whose goals are too far off the navmesh to be reached, and not in a building."""
    erosion = 0 if now.frame.mesh is None else now.frame.mesh.agent_radius or 0
    is_off = now.goals_outside > now.ranges + now.arrival_margins + erosion
    if is_off.any():
        is_off[is_off] = ~Surface(now.frame.buildings).are_blocked(now.goals[is_off], Domain.LAND)
    return np.asarray(is_off)


def _partial_path_ends(now: Situation) -> Floats:
    """Returns the end of each unit's path if its engine calls that partial, and otherwise NaN."""
    ends, timeline = np.full((len(now.ids), 2), np.nan), now.bodies.timeline
    rows = np.flatnonzero((now.units["path"] >= timeline.paths.oldest) & ~now.is_chasing)
    if timeline.engine != REFERENCE_ENGINE and len(rows):  # ours has no partial paths
        paths, which = np.unique(now.units["path"][rows], return_inverse=True)
        ends[rows] = np.array([*map(now.bodies.partial_path_end, paths.tolist())])[which]
    return ends


def wrong_floor(now: Situation, row: int) -> str:
    """Returns a phrase to follow a unit's name if the unit is right above or below its goal, and otherwise ""."""
    (flat, rise), mesh = _offset_to_goal(now, row), now.frame.mesh
    is_on_another_floor = mesh is not None and abs(rise) > max(flat, now.ranges[row], mesh.headroom)
    if is_on_another_floor and flat <= now.ranges[row] + now.arrival_margins[row]:
        return f"is on the wrong floor: its goal is {_where_the_goal_is(now, row)}"
    return ""


def _offset_to_goal(now: Situation, row: int) -> tuple[float, float]:
    """Returns how far off a unit's goal is, seen from above, and how much higher. The latter may be NaN."""
    x, y, rise = (now.goal_points[row] - now.points[row]).tolist()
    return float(np.hypot(x, y)), rise


def _where_the_goal_is(now: Situation, row: int) -> str:
    length, (flat, rise) = now.bodies.timeline.space.length, _offset_to_goal(now, row)
    if not abs(rise) > now.radii[row]:
        return f"{length(flat, 1)} away"
    vertically = f"{length(abs(rise), 1)} {'above' if rise > 0 else 'below'} it"
    return vertically if flat < now.radii[row] else f"{length(flat, 1)} away and {vertically}"
