"""The detector for a unit that crosses costly ground, although a much cheaper route is open: costly_route.

It compares the two costs that the delay account keeps for an order: of the ground walked, and of the best route. A
route that costs too much only because it is long is left to `detour`.
"""

import numpy as np

from pathviz.analysis.delay.account import OrderRow
from pathviz.analysis.delay.causes import Cause
from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.findings.detectors.detector import Detector, DetectorInput
from pathviz.analysis.findings.detectors.journeys import distance_round_standing
from pathviz.analysis.findings.detectors.walking import has_grown
from pathviz.analysis.findings.store import FindingStore
from pathviz.analysis.findings.unit_memory import UnitMemory
from pathviz.analysis.units.situation import Situation, StandingUnits
from pathviz.formats.rules import Rules
from pathviz.records import Floats, Mask, Record, Table

_COSTLIER_GROUND = 1.2  # the mean cost of the ground walked, divided by that on the best route
_LEAST_RADII = 12  # of usual ground, that the extra cost must be worth; a unit may cut the corner of a marsh
_JOSTLED = 0.25  # of its time; a unit that lost more to dodging and giving way did not choose where it walked
_MOST_TESTS = 2  # of the way round standing units, in one check
_SAME_START_RADII = 20
_BY_ROUTE = [Cause.LONGER_ROUTE, Cause.SLOW_GROUND, Cause.TURNING]  # its speed changes with the ground


class _Route(Record):
    order: int  # its latest order in the delay account, plus 1
    best: float  # the cost of the best route round the units that will not make way; 0 until it is needed
    since: float  # the first check of that order
    extra_when_reported: float


class CostlyRoutes(Detector):
    def __init__(self, bodies: Bodies, store: FindingStore, rules: Rules) -> None:
        super().__init__(bodies, store, rules)
        self._memory, self._has_seen_costs = UnitMemory(_Route), False
        self._standing: dict[float, StandingUnits] = {}  # as they stood when orders began, by `_Route.since`

    def check(self, given: DetectorInput) -> None:
        now = given.now  # on a navmesh, a unit may have costs of its own
        self._has_seen_costs = self._has_seen_costs or now.surface.has_costs or bool((now.ground_costs != 1).any())
        if self._has_seen_costs and len(given.delays.orders):
            with self._memory.of(now.ids) as routes:
                self._check(given, routes)

    def _check(self, given: DetectorInput, routes: Table[_Route]) -> None:
        now, units, lost = given.now, given.delays.units[given.now.ids], given.delays.lost[given.now.ids]
        orders = given.delays.orders[units["order"]]
        is_own = orders["unit"] == now.ids
        is_new = is_own & (routes["order"] != units["order"] + 1)
        if is_new.any():
            routes[is_new] = 0
            routes["order"][is_new], routes["since"][is_new] = units["order"][is_new] + 1, now.time
            needed = set(routes["since"][units["is_open"] != 0].tolist())
            self._standing = {time: one for time, one in self._standing.items() if time in needed}
            self._standing[now.time] = now.standing
        # The least that the whole route can now cost.
        costs = orders["cost"] + np.maximum(units["left"], 0) * min(now.surface.least_cost, 1)
        is_suspect = is_own & ((units["is_open"] != 0) | np.isin(units["order"], given.ended))
        is_suspect &= self._are_too_costly(costs, np.maximum(orders["best_cost"], routes["best"]), now.radii)
        if not is_suspect.any():
            return
        with np.errstate(invalid="ignore"):
            is_suspect &= orders["cost"] * orders["best"] > _COSTLIER_GROUND * orders["best_cost"] * orders["walked"]
        is_suspect &= now.bodies.table["walls"][now.ids] != 0
        is_suspect &= lost[:, Cause.DODGING] + lost[:, Cause.GIVING_WAY] < _JOSTLED * (orders["end"] - orders["start"])
        is_suspect &= costs - orders["best_cost"] >= self._rules["lost_seconds"] * units["top_speed"]
        starts = np.column_stack([orders["start_x"], orders["start_y"], orders["start_z"]])
        self._find_best(now, routes, is_suspect & ~np.isnan(now.goals[:, 0]), starts, orders["best_cost"])
        is_suspect &= (routes["best"] > 0) & self._are_too_costly(costs, routes["best"], now.radii)
        extras = (costs - routes["best"]) / units["top_speed"]
        is_suspect &= has_grown(extras, routes["extra_when_reported"]) | (units["is_open"] == 0)
        routes["extra_when_reported"][is_suspect] = extras[is_suspect]
        for row in np.flatnonzero(is_suspect).tolist():
            order, by_route = orders[row], lost[row, _BY_ROUTE].sum()
            # The best route may be the longer one, and then the unit has lost less than the ground slowed it.
            late = order.end - order.start - (order.best - order.left) / units[row].top_speed
            seconds = float(max(min(by_route, late), 0))
            text = _text(now, row, order, costs[row] / routes[row].best, seconds)
            goal = round(order.goal_x / now.surface.scale), round(order.goal_y / now.surface.scale)
            finding = now.finding("costly_route", order.start, row, text)
            self._store.report_bad_movement(finding, now.time, {int(now.ids[row]): seconds}, goal)

    def _are_too_costly(self, costs: Floats, best: Floats, radii: Floats) -> Mask:
        return np.asarray((costs > self._rules["costly_route"] * best) & (costs > best + _LEAST_RADII * radii))

    def _find_best(self, now: Situation, routes: Table[_Route], wanted: Mask, starts: Floats, alone: Floats) -> None:
        """Finds what the best route costs if it must go round standing units: those of its start, or those of now.

        Units that set off together for one goal share the difference that those make.
        """
        for _ in range(_MOST_TESTS):
            if not (is_unknown := wanted & (routes["best"] == 0)).any():
                return
            row = int(is_unknown.argmax())
            standing = (self._standing.get(routes[row].since, now.standing), now.standing)
            best = max(distance_round_standing(now, now.surface, row, starts[row], one, True) for one in standing)
            reach = _SAME_START_RADII * now.radii[row]
            is_unknown &= (np.hypot(*(starts - starts[row])[:, :2].T) <= reach) & (now.radii == now.radii[row])
            is_unknown &= np.hypot(*(now.goals - now.goals[row]).T) <= reach
            is_unknown[row] = True
            routes["best"][is_unknown] = alone[is_unknown] + max(best - alone[row], 0)


def _text(now: Situation, row: int, order: OrderRow, ratio: float, seconds: float) -> str:
    space, name = now.bodies.timeline.space, now.bodies.timeline.label(int(now.ids[row]))
    lengths = space.length(order.walked + order.left, 0), space.length(order.best, 0)
    text = f"{name} takes a route that costs {ratio:.1f} times the best: "
    text += "{} over costlier ground, where the best is {} long".format(*lengths)
    text += f". It has lost {seconds:.0f} s" if seconds >= 1 else ""
    return f"{text}. See whether its search and its smoothing count the ground's costs"
