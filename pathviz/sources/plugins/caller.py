"""Calls a plug-in from within a tick."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import numpy as np

from pathviz.draw.batches import Batch
from pathviz.draw.primitives import Draw, batches_of, next_tick
from pathviz.errors import error_at
from pathviz.sim.path_assignment import FoundRoute
from pathviz.sim.simulation import Simulation
from pathviz.sources.plugins.answers import BadAnswerError
from pathviz.sources.plugins.loading import Plugin, describe_plugin_error
from pathviz.sources.plugins.searching import plugin_query_for, route_of
from pathviz.sources.plugins.steering import crowd_of, set_wishes, steps_of
from pathviz.timeline.paths import Query

DRAWING_CALLS = 10_000  # the most in one frame
DRAWN_VALUES = 4_000_000  # the most in one frame: 16 for a shape, and 1 for a cell of a grid
Answer = TypeVar("Answer")


class PluginCaller:
    """Calls a plug-in until it fails.

    After a failure the tick ends without it: the units that it steers stand still, and requests for its paths stay in
    the queue. So the state is consistent, and a corrected plug-in can go on from there.
    """

    def __init__(self, plugin: Plugin) -> None:
        self.plugin, self.failure = plugin, ""
        self._hooks, self._draw = plugin.load(), Draw()
        self.searches, self.steers = "search" in self._hooks, "steer" in self._hooks

    @property
    def drawings(self) -> tuple[Batch, ...]:
        return tuple(batches_of(self._draw))

    def begin_tick(self) -> None:
        next_tick(self._draw)

    def search(self, sim: Simulation, query: Query) -> FoundRoute | None:
        route = self._call("search", sim.time, plugin_query_for(query), partial(route_of, query))
        return None if route is None else FoundRoute(route, query, is_ours=False)

    def steer(self, sim: Simulation) -> None:
        if len((crowd := crowd_of(sim)).ids):
            steps = self._call("steer", sim.time, crowd, partial(steps_of, crowd))
            set_wishes(sim, crowd, np.zeros((len(crowd.ids), 2), np.int64) if steps is None else steps)

    def _call(self, role: str, time: float, question: object, check: Callable[[object], Answer]) -> Answer | None:
        if self.failure:
            return None
        hook, path, doing = self._hooks[role], self.plugin.path, f"at {time:g} s, {role}()"
        try:
            answer = hook.function(question, self._draw) if hook.draws else hook.function(question)
        except (Exception, SystemExit) as error:
            self.failure = describe_plugin_error(error, path, doing)
        if excess := self._drop_excess():
            self.failure = self.failure or str(error_at(path, hook.line, f"{doing} {excess}"))
        try:
            return None if self.failure else check(answer)
        except BadAnswerError as error:
            self.failure = str(error_at(path, hook.line, f"{doing} returned {error}"))
            return None

    def _drop_excess(self) -> str:
        batches = batches_of(self._draw)
        values = sum(batch.instances.size + (0 if batch.values is None else batch.values.size) for batch in batches)
        if len(batches) <= DRAWING_CALLS and values <= DRAWN_VALUES:
            return ""
        batches.clear()
        return f"drew more than a frame holds: {DRAWING_CALLS:,} calls, and {DRAWN_VALUES // 16:,} shapes"
