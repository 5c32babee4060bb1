"""The search algorithms, and what each guarantees about its path."""

from enum import IntEnum

from pathviz.world.ground import Terrain

DEFAULT_WEIGHT, LARGEST_WEIGHT = 1.5, 10  # the default and largest heuristic weight of weighted A*
PERCENT = 100  # kernels take that weight as a whole number


class Algorithm(IntEnum):
    """A search algorithm. The numbers are stored in recordings, so they must not change."""

    ASTAR = 0
    DIJKSTRA = 1
    WEIGHTED = 2
    JPS = 3
    THETA = 4
    FLOW = 5

    @property
    def word(self) -> str:
        """The name used in files and on the command line."""
        return self.name.lower()

    @property
    def title(self) -> str:
        return _TITLES[self]

    @property
    def promise(self) -> str:
        return _PROMISES[self]

    def objection_to(self, terrain: Terrain) -> str:
        """Returns the reason why this algorithm cannot search the terrain, or "" if it can."""
        if terrain.costs is None or self not in _NEED_UNIFORM_COSTS:
            return ""
        others = ", ".join(one.word for one in Algorithm if one not in _NEED_UNIFORM_COSTS)
        return (
            f"{self.word} cannot honour this map's tile costs, since {_NEED_UNIFORM_COSTS[self]}. These can: {others}"
        )


ALGORITHMS = {one.word: one for one in Algorithm}
_TITLES = ("A*", "Dijkstra", "Weighted A*", "Jump point search", "Theta*", "Flow field")
_PROMISES = (
    *["no path is cheaper"] * 2,
    "the path costs no more than the weight times the best",
    "no path is shorter",
    "every leg is clear, and no path along the grid is shorter",
    "every node has its true distance to the goal",
)
_NEED_UNIFORM_COSTS = {
    Algorithm.JPS: "it jumps over tiles as if all were alike",
    Algorithm.THETA: "it takes any clear line to be the cheapest",
}
