"""Sources: the things that can be played. Each has a timeline, and a run of our engine also has a recording."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from pathviz import limits
from pathviz.errors import InputError
from pathviz.formats.files import Content
from pathviz.formats.output import Output
from pathviz.formats.recording.archive import Archive
from pathviz.formats.recording.recorder import scratch_recorder
from pathviz.formats.recording.recording import Recording
from pathviz.formats.rules import Rules
from pathviz.formats.trace.reader import Trace
from pathviz.scenario.commands import Action, GiveOrder, Intervention, Move, Patrol, Spawn
from pathviz.scenario.network.section import Network
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.tuning import Tuning
from pathviz.sources.controllable import CommandReply, CommandSender, Controllable, NetworkControls
from pathviz.sources.run import Run
from pathviz.sources.starting import begin_run
from pathviz.timeline.frames import Frame, unknown_rows
from pathviz.timeline.timeline import Bookmark, Timeline
from pathviz.world.ground import Ground, Point, Rect
from pathviz.world.mesh.navmesh import Navmesh

if TYPE_CHECKING:
    from pathviz.sources.live import LiveSource

_MARGIN = 5  # tiles, or metres of a navmesh, round what is worth looking at
_SMALL_MAP = 72  # tiles, or metres; it is shown whole


@dataclass(eq=False)
class Source:
    """Something to play. This base class is a finished run, such as a recording or a trace."""

    name: str
    about: str
    timeline: Timeline
    bounds: Rect  # of everything
    stage: Rect  # the part that is worth looking at first
    overlays: tuple[str, ...] = ()  # to switch on when it is opened
    recording: Recording | None = None
    notice: str = ""  # what the user should know of how it was read
    bookmarks: tuple[Bookmark, ...] = ()
    saved_bookmarks: tuple[Bookmark, ...] = ()
    rules: Rules = field(default_factory=Rules)  # for its findings
    trace: Trace | None = None  # in place of a recording
    file: Output | None = None  # the user's file, if the run is being recorded to one

    @property
    def archive(self) -> Archive | None:
        return self.recording or self.trace

    @property
    def is_over(self) -> bool:
        """True if the source has all the frames that it is going to get."""
        return True

    @property
    def controls(self) -> Controllable | None:
        """The interface for giving commands, or None if the source takes none."""
        return None if self.recording is None else self

    @property
    def live(self) -> "LiveSource | None":
        """The running simulation that makes new frames on demand, if there is one."""
        return None

    @property
    def network_controls(self) -> NetworkControls | None:
        return None

    @property
    def network(self) -> Network | None:
        """The simulated network that the run is on, or was on."""
        return None if self.recording is None else self.recording.scenario.network

    @property
    def is_editable(self) -> bool:
        """True if the run is of our engine and the user's alone, so the editor may replace it."""
        return self.recording is not None and self.network is None

    @property
    def would_lose_bookmarks(self) -> bool:
        """True if closing the source would lose bookmarks that are in no file."""
        return self.archive is not None and not {*self.bookmarks} <= {*self.saved_bookmarks}

    @property
    def latest_tuning(self) -> Tuning:
        """The tuning at the last tick. Only a source with a recording has one."""
        assert self.recording is not None
        return self.recording.tuning_at(self.timeline.end)

    def give(self, actions: Sequence[Action], sender: CommandSender) -> CommandReply:
        notice = "" if self.network is None else f"Peer {sender.peer} sends it, and it runs two turns later."
        return CommandReply(notice, needs_fork=True)

    def tuning_for(self, sender: CommandSender) -> Tuning:
        assert self.recording is not None
        return (
            self.latest_tuning if sender.is_at_front else self.recording.tuning_at(self.timeline.at(sender.time).time)
        )

    def restart(self) -> bool:
        return False

    def set_bookmarks(self, bookmarks: tuple[Bookmark, ...]) -> None:
        if len(bookmarks) > limits.BOOKMARKS:
            raise InputError(f"a run can have {limits.BOOKMARKS:,} bookmarks")
        self.bookmarks = tuple(sorted(replace(one, note=one.note[: limits.NOTE_LETTERS]) for one in bookmarks))
        if self.archive is not None:
            self.archive.bookmarks = self.bookmarks

    def flush(self) -> None:
        """Blocks until the recording has every frame so far."""

    def close(self) -> None:
        pass


def source_of(content: Content) -> Source:
    """Returns the source of a file, without simulating. For a scenario, it has only the ground."""
    if isinstance(content, Trace):
        return _trace_source(content)
    if isinstance(content, Recording):
        return recorded_source(content)
    timeline = Timeline("pathviz", content.tick_rate)
    timeline.append(Frame(0, unknown_rows(0), content.ground, content.ground.buildings))
    return Source(content.name, content.about, timeline, *_bounds_and_stage(content.ground, _around(_places(content))))


def played(content: Content, until: float = np.inf, agenda: Sequence[Intervention] = (), lasts: float = 0) -> Source:
    """Returns the source of a file. A scenario is simulated to `until`, or to its end but at least to `lasts`."""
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
    return (*scenario.overlays, "remote") if scenario.network and scenario.network.remote else scenario.overlays


def overlays_of(trace: Trace) -> tuple[str, ...]:
    return ("remote",) if "seen_x" in trace.timeline.last.values else ()


def extent_of(trace: Trace) -> tuple[Rect, Rect]:
    """Returns a trace's bounds, and the part that is worth looking at first."""
    if len(trace.timeline) and (
        meshes := [one.mesh for one in (trace.timeline.first, trace.timeline.last) if one.mesh]
    ):
        return _extent_on_mesh(meshes, trace.visited)
    x, y, width, height = trace.visited or _area_of_first_search(trace) or (_MARGIN, _MARGIN, 6, 6)
    visited = Rect(x - _MARGIN, y - _MARGIN, width + 2 * _MARGIN, height + 2 * _MARGIN)
    ground = trace.timeline.last.ground if len(trace.timeline) else None
    return (visited, visited) if ground is None else _bounds_and_stage(ground, trace.visited and visited)


def _area_of_first_search(trace: Trace) -> Rect | None:
    """Returns the rectangle round the nodes of a trace's first search, if that is on a graph."""
    searches = trace.timeline.searches
    if not len(searches) or (log := searches[0].graph) is None:
        return None
    return Rect(*log.places[:, :2].min(axis=0).tolist(), *np.ptp(log.places[:, :2], axis=0).tolist())


def _extent_on_mesh(meshes: list[Navmesh], visited: Rect | None) -> tuple[Rect, Rect]:
    metre, rects = meshes[0].metre, np.array([*(mesh.bounds for mesh in meshes), *([visited] if visited else [])])
    low, high = rects[:, :2].min(axis=0), (rects[:, :2] + rects[:, 2:]).max(axis=0)
    whole = Rect(*low.tolist(), *np.maximum(high - low, metre).tolist())
    return whole, _stage(whole, visited and visited.widened(_MARGIN * metre), metre)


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
    return whole, _stage(whole, action, 1)


def _stage(whole: Rect, action: Rect | None, metre: float) -> Rect:
    is_most_of_it = action is None or action.width * action.height > 0.6 * whole.width * whole.height
    return whole if action is None or is_most_of_it or max(whole[2:]) <= _SMALL_MAP * metre else action
