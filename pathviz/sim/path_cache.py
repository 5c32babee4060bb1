"""The paths that gatherers and boats have been given, kept to be given again."""

import xxhash

from pathviz.search.pather import Route

Key = tuple[int, ...]  # who a path is fit for, and its goal
_MOST_GOALS, _MOST_STARTS = 256, 8


class PathCache:
    """It shapes the future, so it is state: `digest` covers all that has been put in since it was emptied."""

    def __init__(self) -> None:
        self._routes: dict[Key, list[tuple[Route, int]]] = {}
        self.digest = b""

    def candidates(self, key: Key) -> list[tuple[Route, int]]:
        """Routes, newest first, each with the number of the search that found it."""
        return self._routes.get(key, [])

    def add(self, key: Key, route: Route, search: int) -> None:
        self._routes[key] = [(route, search), *self._routes.pop(key, [])][:_MOST_STARTS]
        if len(self._routes) > _MOST_GOALS:
            del self._routes[next(iter(self._routes))]
        self.digest = xxhash.xxh3_64_digest(self.digest + repr(key).encode() + route.waypoints.tobytes())
