"""The analyses of one source. Each starts in the background when it is first asked for."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

from pathviz.app.shell.kernels import KernelLoader
from pathviz.formats.meshes.mesh_file import MeshFile
from pathviz.sources.event_follower import follow_events
from pathviz.sources.jobs import BackgroundJob, FrameFollower, FrameObserver, JobRunner, LatestAnswer, Value
from pathviz.sources.source import Source
from pathviz.timeline.event_index import EventIndex


class BackgroundAnalysis:
    def __init__(self, source: Source, jobs: JobRunner, kernels: KernelLoader) -> None:
        self._source, self._jobs, self._kernels = source, jobs, kernels
        self._followers: dict[str, tuple[Hashable, FrameFollower[Any]]] = {}
        self._answers: defaultdict[str, LatestAnswer[Any]] = defaultdict(LatestAnswer)
        self._events = EventIndex(source.timeline)
        self._indexing: BackgroundJob | None = None

    @property
    def events(self) -> EventIndex:
        """The index of the run's events. It is empty at first, and grows in the background."""
        if self._indexing is None:
            self._indexing = self._jobs.start_unseen(partial(follow_events, self._events))
        return self._events

    def follow(
        self,
        name: str,
        make_observer: Callable[[], FrameObserver[Value]],
        inputs: Hashable = None,
        needs_kernels: bool = True,
    ) -> FrameFollower[Value]:
        """Returns the follower of this name, which reads every frame. It starts again whenever `inputs` change."""

        def begin() -> FrameObserver[Value]:
            if needs_kernels and has_mesh:
                self._kernels.wait_for_meshes()
            if needs_kernels and not isinstance(self._source.trace, MeshFile):
                self._kernels.wait()
            return make_observer()

        timeline = self._source.timeline
        if has_mesh := bool(len(timeline)) and timeline.last.mesh is not None:
            self._kernels.start_loading_meshes()
        if name in self._followers and self._followers[name][0] != inputs:
            self._followers.pop(name)[1].job.cancel()
        if name not in self._followers:
            self._followers[name] = inputs, FrameFollower(self._jobs, self._source, begin)
        return self._followers[name][1]

    def latest_answer(self, name: str) -> LatestAnswer[Any]:
        """Returns the worker of this name, for a question that changes with the playhead or the selection."""
        return self._answers[name]

    def cancel(self) -> None:
        if self._indexing is not None:
            self._indexing.cancel()
        for _, follower in self._followers.values():
            follower.job.cancel()
        for answer in self._answers.values():
            answer.cancel()
