"""The path cache: the paths of gatherers and boats, kept for reuse, and the goals that have a flow field."""

from dataclasses import dataclass, field

import xxhash

from pathviz.search.pather import Route
from pathviz.sim.constants import CACHED_GOALS, CACHED_STARTS

Key = tuple[int, ...]  # the kind of unit that a path fits, and its goal


@dataclass
class PathCache:
    """Routes by key. The cache affects later ticks, so `digest` hashes all that was added since it was emptied."""

    routes: dict[Key, list[tuple[Route, int]]] = field(default_factory=dict)
    digest: bytes = b""

    def copy(self) -> "PathCache":
        return PathCache(dict(self.routes), self.digest)

    def candidates(self, key: Key) -> list[tuple[Route, int]]:
        """Returns the routes for a key, newest first, each with the number of the search that found it."""
        return self.routes.get(key, [])

    def add(self, key: Key, route: Route, search: int) -> None:
        self.routes[key] = [(route, search), *self.routes.pop(key, [])][:CACHED_STARTS]
        if len(self.routes) > CACHED_GOALS:
            del self.routes[next(iter(self.routes))]
        self.digest = xxhash.xxh3_64_digest(self.digest + repr(key).encode() + route.waypoints.tobytes())
