"""A live source whose run is on a network."""

from collections import deque
from collections.abc import Callable, Sequence

from pathviz.formats.output import Output
from pathviz.formats.recording.recorder import Recorder
from pathviz.formats.recording.recording import Recording
from pathviz.multiplayer.lab.match import Match
from pathviz.multiplayer.lab.run import NetworkRun, repeated, rewind_network
from pathviz.scenario.commands import Action, Command
from pathviz.scenario.network.section import Deed, Give
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.tuning import Tuning
from pathviz.sources.live import ORIGIN, LiveSource
from pathviz.sources.plugins.reloading import WINDOW
from pathviz.sources.plugins.versions import from_the_start


class LabSource(LiveSource):
    _run: NetworkRun

    def __init__(self, scenario: Scenario, begin: Callable[[Recorder], NetworkRun], file: Output | None = None) -> None:
        self._deeds: deque[Deed] = deque()
        super().__init__(scenario, begin, file)

    @staticmethod
    def fork(parent: Recording, time: float, deeds: Sequence[Deed]) -> "LabSource":
        """It stands where the parent stood then, but for these, and what was done later is done again."""

        def begin(recorder: Recorder) -> NetworkRun:
            run = rewind_network(parent, time, recorder)
            for deed in deeds:
                run.do(deed)
            return run

        return LabSource(parent.scenario, begin)

    @staticmethod
    def repeat(parent: Recording, scenario: Scenario) -> "LabSource":
        return LabSource(scenario, lambda recorder: repeated(parent, scenario, recorder))

    @property
    def match(self) -> Match:
        """Its thread changes it, until the run has ended."""
        return self._run.match

    @property
    def has_ended(self) -> bool:
        return self._run.has_ended and self.verdicts is not None

    @property
    def coming(self) -> list[Deed]:
        """What has been done to it, but is not yet among its recording's inputs."""
        return list(self._deeds.copy())

    @property
    def tuning(self) -> Tuning:
        """With the commands that are still on the network."""
        deeds = self.coming
        deeds[:0] = [one.happening.what for one in self.recording.inputs[:]]
        return super().tuning.after(*(deed.command.action for deed in deeds if isinstance(deed, Give)))

    def do(self, *deeds: Deed) -> None:
        self._deeds.extend(deeds)
        self._wake.set()

    def _do_next(self) -> bool:
        while self._deeds:
            self._run.do(self._deeds[0])
            self._deeds.popleft()
        self.is_held |= self.has_ended
        return super()._do_next()


def given_by(peer: int, actions: Sequence[Action]) -> list[Deed]:
    return [Give(peer, Command(action, origin=ORIGIN)) for action in actions]


def live_source(scenario: Scenario, file: Output | None = None) -> LiveSource:
    if scenario.network is None:
        return LiveSource(scenario, file=file)
    opening = from_the_start(WINDOW.plugin)
    return LabSource(scenario, lambda recorder: NetworkRun(scenario, recorder, opening=opening), file)
