"""Says why a unit cannot reach its goal."""

from pathviz.analysis.units.situation import Situation


def why_unreachable(now: Situation, row: int) -> tuple[str, str]:
    """Returns the cause, and a phrase that follows the unit's name, for one that is cut off or has a partial path."""
    length, rise = now.bodies.timeline.space.length, now.goal_points[row, 2] - now.points[row, 2]
    where = f"{length(now.flat_distances[row], 1)} away"
    if abs(rise) > now.radii[row]:
        vertically = f"{length(abs(rise), 1)} {'above' if rise > 0 else 'below'} it"
        where = vertically if now.flat_distances[row] < now.radii[row] else f"{where} and {vertically}"
    partial = "; its engine gave it a partial path" if now.has_partial_path[row] else ""
    if now.is_goal_off_mesh[row]:
        outside = length(now.goals_outside[row], 1)
        return "off the mesh", f"cannot reach its goal, which is {outside} off the navmesh{partial}"
    if not now.has_route[row]:
        return "no route", f"cannot reach its goal, which is {where}: no part of the navmesh leads there{partial}"
    although = ", although the navmesh leads there" if now.frame.mesh is not None else ""
    return "partial path", f"has a partial path, which does not reach its goal {where}{although}"
