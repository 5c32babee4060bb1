"""Loads the compiled kernels in the background, so that the window never freezes."""

import threading

from pathviz.errors import InputError
from pathviz.sources.compiling import (
    MESH_ANALYSIS,
    MESH_DRAWING,
    is_compiled,
    warm_up,
    warm_up_meshes,
    warm_up_searches,
)
from pathviz.sources.jobs import JobRunner


class KernelLoader:
    def __init__(self, jobs: JobRunner) -> None:
        self.is_first_start, self.progress = not is_compiled(), 0.0
        self.ready, self._searches_ready, self._stop = threading.Event(), threading.Event(), threading.Event()
        self._meshes_ready = {part: threading.Event() for part in (MESH_DRAWING, MESH_ANALYSIS)}
        self._jobs, self._has_seen_mesh = jobs, False

    @property
    def are_ready(self) -> bool:
        return self.ready.is_set()

    @property
    def are_searches_ready(self) -> bool:
        """True once the searches other than A* are ready. They come last, so a first start does not wait for them."""
        return self._searches_ready.is_set()

    @property
    def can_draw_meshes(self) -> bool:
        return self._meshes_ready[MESH_DRAWING].is_set()

    @property
    def are_meshes_ready(self) -> bool:
        """True once a navmesh can be searched and analysed. That does not wait for the engine's kernels."""
        return self._meshes_ready[MESH_ANALYSIS].is_set()

    def start_loading_meshes(self) -> None:
        if not self._has_seen_mesh:
            self._has_seen_mesh = True
            self._jobs.start_unseen(lambda _: self._load_meshes())

    def wait_to_draw_meshes(self) -> None:
        self._wait_for(self._meshes_ready[MESH_DRAWING])

    def wait_for_meshes(self) -> None:
        self._wait_for(self._meshes_ready[MESH_ANALYSIS])

    def _load_meshes(self) -> None:
        try:
            for part, is_ready in self._meshes_ready.items():
                warm_up_meshes(part, self._stop)
                is_ready.set()
        finally:
            for is_ready in self._meshes_ready.values():
                is_ready.set()

    def start_loading(self) -> None:
        self._jobs.start_unseen(lambda _: self._load())

    def stop(self) -> None:
        self._stop.set()

    def wait(self) -> None:
        """Blocks until the engine's kernels are ready. Only a job may call it."""
        self._wait_for(self.ready)

    def wait_for_searches(self) -> None:
        self._wait_for(self._searches_ready)

    def _wait_for(self, event: threading.Event) -> None:
        while not event.wait(0.1) or self._stop.is_set():
            if self._stop.is_set():
                raise InputError("the window was closed")

    def _load(self) -> None:
        try:
            warm_up(lambda share: setattr(self, "progress", share), self._stop)
            self.ready.set()
            warm_up_searches(self._stop)
            self._searches_ready.set()
            self._load_meshes()  # reading a navmesh needs these, and so does finding chokepoints on any ground
        finally:
            self.ready.set()
            self._searches_ready.set()
