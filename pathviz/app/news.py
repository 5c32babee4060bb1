"""Hearing from what runs in the background, and passing it on."""

from weakref import WeakKeyDictionary, WeakSet

import numpy as np

from pathviz.app import comparing
from pathviz.app.toolbox import Tool
from pathviz.app.workspace import Workspace
from pathviz.errors import InputError
from pathviz.sources.live import LiveSource
from pathviz.sources.plugins.reloading import WINDOW


class News:
    def __init__(self) -> None:
        self._refusals_seen: WeakKeyDictionary[LiveSource, int] = WeakKeyDictionary()
        self._failures_told: WeakSet[LiveSource] = WeakSet()
        self._plugin_failures: WeakKeyDictionary[LiveSource, str] = WeakKeyDictionary()  # that have been shown
        self._plugin_refusal, self._was_playing = "", False

    def update(self, work: Workspace) -> None:
        self._reload_plugin(work)
        for worker in (work.suite, work.futures.comparison, work.forecaster.worker, *work.future.study.workers):
            if worker is not None and worker.error:
                work.error, worker.error = worker.error, ""
                work.tuner.follows_slider &= worker is not work.forecaster.worker
        for future in work.futures.pair:
            if isinstance(future.source, LiveSource):
                self._hear_from(work, future.source)
        if work.rival_to_open:
            rival, work.rival_to_open = work.rival_to_open, ""
            comparing.compare(work, rival)
        if work.futures.second is not None:
            work.futures.second.marks = comparing.divergences(work)
        _select_dropped(work)

    def _reload_plugin(self, work: Workspace) -> None:
        try:
            if (plugin := WINDOW.reload()) is None:
                return
        except InputError as error:
            work.reload_error = self._plugin_refusal = str(error)
            work.hush()
            if work.error in self._plugin_failures.values():  # it is about the file as it was
                work.error = ""
            return
        if work.reload_error == self._plugin_refusal:
            work.reload_error = ""
        if work.error in self._plugin_failures.values():
            work.error = ""
        if self._was_playing and any(future.source in self._plugin_failures for future in work.futures.pair):
            work.playhead.play()
        self._plugin_failures.clear()
        work.forecaster.ask(None)
        work.tell(f"{plugin.path.name} changed, and was loaded again.")

    def _hear_of_plugin(self, work: Workspace, live: LiveSource) -> None:
        """Playing on into a failure shows it again."""
        playhead = work.playhead
        is_pressing = playhead.is_playing and not playhead.is_backwards and playhead.time >= live.timeline.end
        if (failure := live.plugin_failure) and (is_pressing or live not in self._plugin_failures):
            work.error = self._plugin_failures[live] = f"{failure}\n\nSave the file mended, and the run goes on."
            self._was_playing = playhead.is_playing
            playhead.pause()

    def _hear_from(self, work: Workspace, live: LiveSource) -> None:
        self._hear_of_plugin(work, live)
        if live.crash:
            work.error, live.crash = f"The simulation stopped on a fault in pathviz:\n{live.crash}", ""
            work.playhead.pause()
            work.futures.compare_with(None)
        if live.recorder.failure is not None and live not in self._failures_told:
            self._failures_told.add(live)
            cause = (live.recorder.failure.strerror or "it failed").lower()
            work.error = f"{live.recording.path}: {cause}. The rest of the run is kept in memory, so save it elsewhere."
        if live is work.live and len(live.refusals) > self._refusals_seen.get(live, 0):
            self._refusals_seen[live] = len(live.refusals)
            if live.refusals[-1].time >= (work.future.forked_at or 0):
                work.tell(f"Refused: {live.refusals[-1].reason}")


def _select_dropped(work: Workspace) -> None:
    if (group := work.group_to_select) and (roster := work.timeline.roster[:]) and roster[-1].group == group:
        work.select(np.flatnonzero([info.group == group for info in roster]))
        work.group_to_select, work.tool = "", Tool.SELECT
