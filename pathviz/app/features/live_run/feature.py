"""Tells the user what the simulation's thread and the plug-in have to report."""

from collections.abc import Iterator
from functools import partial
from weakref import WeakKeyDictionary, WeakSet

import numpy as np

from pathviz.analysis.expectations.judge import Verdict
from pathviz.app.features.parameters.feature import TuningState
from pathviz.app.shell.colors import BAD, GOOD
from pathviz.app.shell.feature import Feature
from pathviz.app.shell.keys import key_of
from pathviz.app.shell.parts import Banner
from pathviz.app.shell.workspace import Workspace
from pathviz.errors import InputError, printable
from pathviz.sources.live import LiveSource
from pathviz.sources.plugins.reloading import WINDOW_PLUGIN
from pathviz.timeline.tracks import places_in
from pathviz.world.ground import Rect

_MOST_VERDICTS = 6
_MARGIN = 5  # tiles that are shown round the units that failed


class LiveRunMonitor:
    """Remembers what the user has been told, so that each thing is said once."""

    def __init__(self) -> None:
        self._refusals_seen: WeakKeyDictionary[LiveSource, int] = WeakKeyDictionary()
        self._failures_told: WeakSet[LiveSource] = WeakSet()
        self._plugin_failures: WeakKeyDictionary[LiveSource, str] = WeakKeyDictionary()  # that have been shown
        self._plugin_refusal, self._was_playing = "", False

    def update(self, work: Workspace) -> None:
        self._reload_plugin(work)
        for branch in work.branches.pair:
            if branch.source.live is not None:
                self._check_run(work, branch.source.live)

    def _reload_plugin(self, work: Workspace) -> None:
        try:
            if (plugin := WINDOW_PLUGIN.reload()) is None:
                return
        except InputError as error:
            work.reload_error = self._plugin_refusal = str(error)
            work.clear_notice()
            if work.error in self._plugin_failures.values():  # it is about the file as it was
                work.error = ""
            return
        if work.reload_error == self._plugin_refusal:
            work.reload_error = ""
        if work.error in self._plugin_failures.values():
            work.error = ""
        if self._was_playing and any(branch.source in self._plugin_failures for branch in work.branches.pair):
            work.playhead.play()
        self._plugin_failures.clear()
        work.state(TuningState).forecaster.stop()
        work.notify(f"{plugin.path.name} changed, and was loaded again.")

    def _check_plugin(self, work: Workspace, live: LiveSource) -> None:
        """Shows a plug-in's failure once, and again whenever the user tries to play past it."""
        playhead = work.playhead
        is_playing_into_it = playhead.is_playing and not playhead.is_backwards and playhead.time >= live.timeline.end
        if (failure := live.plugin_failure) and (is_playing_into_it or live not in self._plugin_failures):
            work.error = self._plugin_failures[live] = (
                f"{failure}\n\nCorrect the file and save it, and the run goes on."
            )
            self._was_playing = playhead.is_playing
            playhead.pause()

    def _check_run(self, work: Workspace, live: LiveSource) -> None:
        self._check_plugin(work, live)
        if live.crash:
            work.error, live.crash = f"The simulation stopped on a fault in pathviz:\n{live.crash}", ""
            work.playhead.pause()
            work.branches.compare_with(None)
        if live.recorder.failure is not None and live not in self._failures_told:
            self._failures_told.add(live)
            cause = (live.recorder.failure.strerror or "it failed").lower()
            work.error = f"{live.recording.path}: {cause}. The rest of the run is kept in memory, so save it elsewhere."
        if live is work.live and len(live.refusals) > self._refusals_seen.get(live, 0):
            self._refusals_seen[live] = len(live.refusals)
            if live.refusals[-1].time >= (work.branch.forked_at or 0):
                work.notify(f"Refused: {live.refusals[-1].reason}")


def _verdicts(work: Workspace) -> Iterator[Banner]:
    live = work.live
    if live is None or not live.is_held or live.verdicts is None or not work.playhead.is_at_front:
        return
    failures = [Banner(printable(f"Refused: {refusal.reason}"), BAD) for refusal in live.failed_commands]
    if live.stop_reason:
        failures.append(Banner(printable(f"{live.stop_reason[:1].upper()}{live.stop_reason[1:]}."), BAD))
    failures += [_failure(work, number, verdict) for number, verdict in enumerate(live.verdicts) if not verdict.holds]
    checked, held = len(live.verdicts), sum(verdict.holds for verdict in live.verdicts)
    score = f" {held} of {checked} expectations hold." if checked else ""
    runs_on = f", {key_of(work, 'timeline.play')} runs on" if live.network is None else ""
    yield Banner(
        f"The scenario has ended.{score} {key_of(work, 'run.restart')} restarts it{runs_on}.", BAD if failures else GOOD
    )
    yield from failures[:_MOST_VERDICTS]


def _failure(work: Workspace, number: int, verdict: Verdict) -> Banner:
    label = f"Show the {'unit' if len(verdict.units) == 1 else 'units'}###failed units {number}"
    buttons = {label: partial(_show_failed_units, work, verdict)} if verdict.units else {}
    return Banner(printable(f"Failed: {verdict.text}"), BAD, buttons)


def _show_failed_units(work: Workspace, verdict: Verdict) -> None:
    """Goes to the moment at which an expectation was broken, and selects the units that failed it."""
    units = np.sort(verdict.units)
    work.playhead.seek(verdict.time)
    work.select(units)
    places = places_in(work.timeline.at(verdict.time), units)
    if len(places := places[~np.isnan(places[:, 0])]):
        work.look_at(Rect(*places.min(axis=0).tolist(), *np.ptp(places, axis=0).tolist()).widened(_MARGIN))
    work.notify(f"Failed: {verdict.text}")


FEATURE = Feature(update=lambda work: work.state(LiveRunMonitor).update(work), banners=_verdicts)
