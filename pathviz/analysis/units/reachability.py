"""Says why a unit does not reach a goal that may look near."""

from pathviz.analysis.units.situation import Situation


def wrong_floor(now: Situation, row: int) -> str:
    """Returns a phrase that follows a unit's name if the unit is right above or below its goal, and otherwise ""."""
    rise, flat = abs(now.goal_points[row, 2] - now.points[row, 2]), now.flat_distances[row]
    if rise > flat and flat <= now.ranges[row] + now.arrival_margins[row] < rise:
        return f"is on the wrong floor: its goal is {_where_the_goal_is(now, row)}"
    return ""


def _where_the_goal_is(now: Situation, row: int) -> str:
    length, rise = now.bodies.timeline.space.length, now.goal_points[row, 2] - now.points[row, 2]
    flat, vertical = (
        f"{length(now.flat_distances[row], 1)} away",
        f"{length(abs(rise), 1)} {'above' if rise > 0 else 'below'} it",
    )
    if not abs(rise) > now.radii[row]:
        return flat
    return vertical if now.flat_distances[row] < now.radii[row] else f"{flat} and {vertical}"


def why_unreachable(now: Situation, row: int) -> tuple[str, str]:
    """Returns the cause, and a phrase that follows the unit's name, for one that is cut off or has a partial path."""
    length, where = now.bodies.timeline.space.length, _where_the_goal_is(now, row)
    partial = "; its engine gave it a partial path" if now.has_partial_path[row] else ""
    if now.is_goal_off_mesh[row]:
        outside = length(now.goals_outside[row], 1)
        return "off the mesh", f"cannot reach its goal, which is {outside} off the navmesh{partial}"
    if not now.has_route[row]:
        return "no route", f"cannot reach its goal, which is {where}: no route leads there{partial}"
    although = ", although the navmesh leads there" if now.frame.mesh is not None else ""
    if now.straight_distances[row] <= now.radii[row]:
        return "partial path", "has a partial path, and its goal is only the end of that"
    return "partial path", f"has a partial path, which does not reach its goal {where}{although}"
