"""Sources: what the window plays. Every one has a timeline; a live one also runs on and takes commands."""

import threading
import traceback
from collections import deque
from dataclasses import dataclass

import numpy as np

from pathviz.analysis.expectations import Judge, Verdict
from pathviz.formats.trace_reader import Trace
from pathviz.playback.run import Run
from pathviz.sim.commands import Action, Command, GiveOrder, Move, Patrol, Spawn
from pathviz.sim.scenario import Scenario
from pathviz.timeline.frames import Frame, unknown_rows
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Ground, Point, Rect

_MARGIN = 5  # tiles round what is worth looking at
_SMALL_MAP = 72  # tiles; it is shown whole


@dataclass(eq=False)
class Source:
    """A timeline that is complete."""

    name: str
    about: str
    timeline: Timeline
    bounds: Rect  # of everything
    stage: Rect  # the part that is worth looking at first
    overlays: tuple[str, ...] = ()  # that it asks for

    def close(self) -> None:
        pass


def trace_source(trace: Trace) -> Source:
    frames = list(trace.timeline)
    samples = [frame.positions for frame in frames[:: len(frames) // 50 + 1]]
    visited = _around(np.concatenate(samples).tolist()) or Rect(0, 0, 16, 16)
    ground = trace.first_ground
    bounds, stage = (visited, visited) if ground is None else _bounds_and_stage(ground, visited)
    return Source(trace.name, trace.about, trace.timeline, bounds, stage)


def still_source(scenario: Scenario) -> Source:
    """Its ground alone, which needs no kernels."""
    timeline = Timeline("pathviz", scenario.tick_rate)
    timeline.append(Frame(0, unknown_rows(0), scenario.ground, scenario.ground.buildings))
    return Source(
        scenario.name, scenario.about, timeline, *_bounds_and_stage(scenario.ground, _around(_places(scenario)))
    )


def _places(scenario: Scenario) -> list[Point]:
    places: list[Point] = []
    for command in scenario.commands:
        match command.action:
            case Spawn(at=points, area=None) | GiveOrder(task=Patrol(points)):
                places += points
            case Spawn(area=Rect(x, y, width, height)):
                places += [(x, y), (x + width, y + height)]
            case GiveOrder(task=Move(point)):
                places.append(point)
    return places


def _around(points: list[Point]) -> Rect | None:
    if not points:
        return None
    low, high = np.min(points, axis=0) - _MARGIN, np.max(points, axis=0) + _MARGIN
    return Rect(*low.tolist(), *(high - low).tolist())


def _bounds_and_stage(ground: Ground, action: Rect | None) -> tuple[Rect, Rect]:
    whole = Rect(0, 0, ground.width, ground.height)
    is_most_of_it = action is None or action.width * action.height > 0.6 * ground.width * ground.height
    return whole, whole if action is None or is_most_of_it or max(ground.width, ground.height) <= _SMALL_MAP else action


class LiveSource(Source):
    """A run on a thread of its own. It simulates only as far as it is asked to, so a command acts on the next tick."""

    def __init__(self, scenario: Scenario) -> None:
        still, self._run = still_source(scenario), Run(scenario)
        super().__init__(still.name, still.about, self._run.timeline, still.bounds, still.stage, scenario.overlays)
        self.scenario, self.refusals = scenario, self._run.sim.refusals
        self.verdicts: list[Verdict] | None = None  # once the scenario has ended
        self.is_held = False  # at that end, until it is released
        self.crash = ""
        self._judge = Judge(scenario, self.timeline)
        self._judge.observe(self.timeline.last)
        self._inbox: deque[Command] = deque()
        self._wanted, self._is_closed = 0.0, False
        self._wake = threading.Event()
        self._thread = threading.Thread(target=self._work, name="simulation", daemon=True)
        self._thread.start()

    def simulate_to(self, time: float) -> None:
        self._wanted = time
        self._wake.set()

    def submit(self, action: Action, origin: str) -> None:
        self._inbox.append(Command(action, origin=origin))
        self._wake.set()

    def close(self) -> None:
        self._is_closed = True
        self._wake.set()

    def _work(self) -> None:
        try:
            while not self._is_closed:
                self._wake.wait()
                self._wake.clear()
                while not self._is_closed and self._do_next():
                    pass
        except Exception:
            self.crash = traceback.format_exc()

    def _do_next(self) -> bool:
        run = self._run
        if self._inbox:
            run.apply([self._inbox.popleft() for _ in range(len(self._inbox))])
            return True
        if self.is_held or run.sim.time >= self._wanted - 1e-9:
            return False
        frame = run.advance()
        if self.verdicts is None and not self.scenario.is_only_a_map:
            self._judge.observe(frame)
            if run.is_over:
                self.verdicts, self.is_held = self._judge.verdicts(), True
        return True
