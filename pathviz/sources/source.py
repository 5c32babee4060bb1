"""Sources: what is played. Every one has a timeline; one of our engine also has a recording."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from pathviz import limits
from pathviz.errors import InputError
from pathviz.formats.files import Content
from pathviz.formats.recording.archive import Archive
from pathviz.formats.recording.recorder import scratch_recorder
from pathviz.formats.recording.recording import Recording
from pathviz.formats.rules import Rules
from pathviz.formats.trace.reader import Trace
from pathviz.scenario.commands import GiveOrder, Intervention, Move, Patrol, Spawn
from pathviz.scenario.scenario import Scenario
from pathviz.sources.run import Run
from pathviz.sources.starting import begin_run
from pathviz.timeline.frames import Frame, unknown_rows
from pathviz.timeline.navmesh import Navmesh
from pathviz.timeline.timeline import Bookmark, Timeline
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
    recording: Recording | None = None
    notice: str = ""  # what the user should know of how it was read
    bookmarks: tuple[Bookmark, ...] = ()
    saved_bookmarks: tuple[Bookmark, ...] = ()
    rules: Rules = field(default_factory=Rules)  # by which it is judged
    trace: Trace | None = None  # in place of a recording

    @property
    def archive(self) -> Archive | None:
        return self.recording or self.trace

    @property
    def is_over(self) -> bool:
        """Whether it has all the frames that it is going to get."""
        return True

    def set_bookmarks(self, bookmarks: tuple[Bookmark, ...]) -> None:
        if len(bookmarks) > limits.BOOKMARKS:
            raise InputError(f"a run can have {limits.BOOKMARKS:,} bookmarks")
        self.bookmarks = tuple(sorted(replace(one, note=one.note[: limits.NOTE_LETTERS]) for one in bookmarks))
        if self.archive is not None:
            self.archive.bookmarks = self.bookmarks

    def flush(self) -> None:
        """Returns when its recording has every frame so far."""

    def close(self) -> None:
        pass


def source_of(content: Content) -> Source:
    """Of a scenario, only its ground, which needs no kernels."""
    if isinstance(content, Trace):
        return _trace_source(content)
    if isinstance(content, Recording):
        return recorded_source(content)
    timeline = Timeline("pathviz", content.tick_rate)
    timeline.append(Frame(0, unknown_rows(0), content.ground, content.ground.buildings))
    return Source(content.name, content.about, timeline, *_bounds_and_stage(content.ground, _around(_places(content))))


def played(content: Content, until: float = np.inf, agenda: Sequence[Intervention] = (), lasts: float = 0) -> Source:
    """A scenario is simulated as far as `until`, or to its end, which is no sooner than `lasts`."""
    if not isinstance(content, Scenario) or (content.is_only_a_map and not agenda):
        return source_of(content)
    recorder = scratch_recorder(content)
    if content.network is not None and not agenda:
        begin_run(content, recorder).advance_to(min(until, content.duration + 1))
    else:
        run = Run(content, recorder, agenda=agenda)
        while run.sim.time < (min(until, lasts) if run.is_over else until) - 1e-9:
            run.advance()
    recorder.flush()
    return recorded_source(recorder.recording)


def recorded_source(recording: Recording) -> Source:
    scenario, marks = recording.scenario, recording.bookmarks
    places = _places(scenario) + (recording.timeline.last.positions.tolist() if recording.interventions else [])
    bounds, stage = _bounds_and_stage(scenario.ground, _around(places))
    facts = (recording.name, scenario.about, recording.timeline, bounds, stage, overlays_for(scenario))
    return Source(*facts, recording, recording.notice, marks, marks)


def _trace_source(trace: Trace) -> Source:
    facts, marks = (trace.name, trace.about, trace.timeline, *extent_of(trace)), trace.bookmarks
    return Source(*facts, overlays_of(trace), notice=trace.notice, bookmarks=marks, saved_bookmarks=marks, trace=trace)


def overlays_for(scenario: Scenario) -> tuple[str, ...]:
    return scenario.overlays + ("remote",) * bool(scenario.network and scenario.network.remote)


def overlays_of(trace: Trace) -> tuple[str, ...]:
    has_mesh = any(isinstance(terrain, Navmesh) for terrain in (*trace.terrains[:1], trace.timeline.last.terrain))
    return ("navmesh",) * has_mesh + ("remote",) * ("seen_x" in trace.timeline.last.values)


def extent_of(trace: Trace) -> tuple[Rect, Rect]:
    """Its bounds and its stage."""
    x, y, width, height = trace.visited or (_MARGIN, _MARGIN, 6, 6)
    visited = Rect(x - _MARGIN, y - _MARGIN, width + 2 * _MARGIN, height + 2 * _MARGIN)
    ground = trace.timeline.last.ground if len(trace.timeline) else None
    return (visited, visited) if ground is None else _bounds_and_stage(ground, trace.visited and visited)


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
