"""A run on a network. It is one more copy of the engine, which is given each turn once the peers are agreed on it.

So its timeline is the game's, whichever peers come and go, and its recording replays with no network at all. What
happened on the network is in its frames.
"""

from collections.abc import Iterable, Iterator, Sequence

from pathviz.formats.progress import report
from pathviz.formats.recording.recorder import Recorder
from pathviz.formats.recording.recording import Recording
from pathviz.multiplayer.lab.match import Issued, Match, News, Refused
from pathviz.multiplayer.lab.replica import PLAYER
from pathviz.multiplayer.remote_view.view import RemoteView
from pathviz.scenario.commands import Command, Intervention
from pathviz.scenario.network.section import Deed, Give, Input, ScheduledEvent
from pathviz.scenario.scenario import Scenario
from pathviz.sim.simulation import Refusal
from pathviz.sources.plugins.versions import is_a_plugin
from pathviz.sources.rewinding import OtherEngineError
from pathviz.sources.run import Run
from pathviz.timeline.frames import Frame


class NetworkRun(Run):
    def __init__(
        self,
        scenario: Scenario,
        recorder: Recorder | None = None,
        *,
        opening: Sequence[Intervention] = (),
        inputs: Iterable[Input] = (),
        forgets: bool = False,
    ) -> None:
        """`inputs` are those of a run before, to be done again."""
        assert scenario.network is not None
        self.match, remote = Match(scenario, opening), scenario.network.remote
        self.has_ended = False
        self._inputs, self._known = list(inputs), 0
        self._remote = None if remote is None else RemoteView(self, self.match, remote)
        super().__init__(scenario, recorder, agenda=opening, forgets=forgets)
        self._repeat_inputs()

    @property
    def is_over(self) -> bool:
        return self.has_ended

    @property
    def failed_commands(self) -> list[Refusal]:
        """A player's command may well be refused."""
        return [one for one in super().failed_commands if not one.command.origin.startswith(PLAYER)]

    @property
    def stoppage(self) -> str:
        """Why the game did not reach its end, if it has not."""
        leader = self.match.leader
        if not self.has_ended or (leader.has_survived and not self.match.is_out_of_sync):
            return ""
        peers = sorted(self.match.peers.values(), key=lambda peer: (not peer.session.digests, peer is not leader))
        return f"the game stopped. Peer {peers[0].id}: {peers[0].reason}"

    def apply(self, commands: Iterable[Command]) -> None:
        """They are given at the host, and run when their turn comes."""
        for command in commands:
            self.do(Give(self.match.leader.id, command))

    def do(self, deed: Deed) -> None:
        self._take(Input(self.sim.tick, ScheduledEvent(self.match.rig.now, deed)))

    def advance(self) -> Frame:
        """When the game has ended it stays where it is."""
        if self.has_ended:
            return self.timeline.last
        deeds = self.match.settle(self.sim.tick, self._known)
        if deeds is None:
            self.has_ended = True
            deeds = self.match.leader.game.history[self._known :]
        self._known += len(deeds)
        self._hear(self.match.take_news(float("inf") if self.has_ended else self.sim.tick))
        if deeds or self.has_ended:
            if self._remote is not None:
                self._remote.carry_out(deeds)
            self._give(tuple(deed.command for deed in deeds))
        if not self.has_ended:
            super().advance()
            self._repeat_inputs()
        return self.timeline.last

    def frames(self) -> Iterator[Frame]:
        """With those that commands make between ticks, which have events of their own."""
        frames, seen = self.timeline.frames, len(self.timeline) - 1
        for _ in super().frames():
            yield from frames.span(seen, seen := len(frames))

    def advance_to(self, time: float) -> None:
        while self.sim.tick < self.sim.ticks_in(time) and not self.has_ended:
            self.advance()

    def _hear(self, news: list[News]) -> None:
        heard = [*news, *(self._remote.hear(news) if self._remote else ())]
        self.network_events += [one for one in heard if not isinstance(one, Issued | Refused)]

    def _take(self, given: Input) -> None:
        self.match.schedule(given.happening)
        if self.recorder is not None:
            self.recorder.recording.inputs.append(given)

    def _repeat_inputs(self) -> None:
        while self._inputs and self._inputs[0].tick <= self.sim.tick:
            self._take(self._inputs.pop(0))

    def _capture(self) -> Frame:
        frame = super()._capture()
        return frame if self._remote is None else self._remote.dressed(frame)


def repeated(recording: Recording, scenario: Scenario, recorder: Recorder | None) -> NetworkRun:
    """From the start, with all that was done to a run before."""
    opening = [one for one in recording.interventions[:1] if not one.tick and all(map(is_a_plugin, one.commands))]
    return NetworkRun(scenario, recorder, opening=opening, inputs=recording.inputs[:])


def rewind_network(recording: Recording, time: float, recorder: Recorder) -> NetworkRun:
    """The peers and their packets are in no keyframe, so it is all played again."""
    run, wanted = repeated(recording, recording.scenario, recorder), recording.timeline.at(time)
    last = recording.timeline.tick_at(wanted.time)
    while run.sim.tick < last and not run.has_ended:
        report("simulating", run.sim.tick / last)
        run.advance()
    frames, reached = recording.timeline.between(wanted.time - 1e-6, wanted.time), int.from_bytes(run.sim.digest())
    if not any(frame.hashes is not None and int(frame.hashes[0]) == reached for frame in frames):
        raise OtherEngineError
    return run
