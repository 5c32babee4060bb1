"""A run on a simulated network: one more copy of the engine, which runs each turn once the peers agree on it.

The run's timeline is therefore the game's, whichever peers come and go, and its recording replays with no network at
all. The network's events are stored in the frames.
"""

from collections.abc import Iterable, Iterator, Sequence

from pathviz.formats.progress import report
from pathviz.formats.recording.recorder import Recorder
from pathviz.formats.recording.recording import Recording
from pathviz.multiplayer.lab.match import CommandIssued, CommandRefused, Match, MatchEvent
from pathviz.multiplayer.lab.replica import PLAYER_ORIGIN
from pathviz.multiplayer.remote_view.view import RemoteView
from pathviz.scenario.commands import Command, Intervention
from pathviz.scenario.network.section import NetworkAction, NetworkInput, PlayerCommand, ScheduledEvent
from pathviz.scenario.scenario import Scenario
from pathviz.sim.simulation import Refusal
from pathviz.sources.plugins.versions import is_plugin_command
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
        inputs: Iterable[NetworkInput] = (),
        forgets: bool = False,
    ) -> None:
        """`inputs` are the user's actions in an earlier run, which this run repeats."""
        assert scenario.network is not None
        self.match, remote = Match(scenario, opening), scenario.network.remote
        self.has_ended = False
        self._inputs, self._orders_run = list(inputs), 0
        self._remote = None if remote is None else RemoteView(self, self.match, remote)
        super().__init__(scenario, recorder, agenda=opening, forgets=forgets)
        self._repeat_inputs()

    @property
    def is_over(self) -> bool:
        return self.has_ended

    @property
    def failed_commands(self) -> list[Refusal]:
        """The script's refused commands. A player's refused command is normal, and fails nothing."""
        return [one for one in super().failed_commands if not one.command.origin.startswith(PLAYER_ORIGIN)]

    @property
    def stop_reason(self) -> str:
        """The reason why the game stopped before its end, or ""."""
        leader = self.match.leader
        if not self.has_ended or (leader.has_survived and not self.match.is_out_of_sync):
            return ""
        peers = sorted(self.match.peers.values(), key=lambda peer: (not peer.session.digests, peer is not leader))
        return f"the game stopped. Peer {peers[0].id}: {peers[0].reason}"

    def apply(self, commands: Iterable[Command]) -> None:
        """Gives the commands at the leading peer. They run when their turn comes."""
        for command in commands:
            self.do(PlayerCommand(self.match.leader.id, command))

    def do(self, action: NetworkAction) -> None:
        self._schedule(NetworkInput(self.sim.tick, ScheduledEvent(self.match.simulator.now, action)))

    def advance(self) -> Frame:
        """Runs one tick and returns its frame. After the game has ended, returns the last frame."""
        if self.has_ended:
            return self.timeline.last
        orders = self.match.play_until_agreed(self.sim.tick, self._orders_run)
        if orders is None:
            self.has_ended = True
            orders = self.match.leader.game.history[self._orders_run :]
        self._orders_run += len(orders)
        self._add_events(self.match.take_events(float("inf") if self.has_ended else self.sim.tick))
        if orders or self.has_ended:
            if self._remote is not None:
                self._remote.apply_orders(orders)
            self._give(tuple(order.command for order in orders))
        if not self.has_ended:
            super().advance()
            self._repeat_inputs()
        return self.timeline.last

    def frames(self) -> Iterator[Frame]:
        """Yields every frame, including the frames that commands add between ticks, which have their own events."""
        frames, seen = self.timeline.frames, len(self.timeline) - 1
        for _ in super().frames():
            yield from frames.span(seen, seen := len(frames))

    def advance_to(self, time: float) -> None:
        while self.sim.tick < self.sim.ticks_in(time) and not self.has_ended:
            self.advance()

    def _add_events(self, events: list[MatchEvent]) -> None:
        all_events = [*events, *(self._remote.observe(events) if self._remote else ())]
        self.network_events += [one for one in all_events if not isinstance(one, CommandIssued | CommandRefused)]

    def _schedule(self, given: NetworkInput) -> None:
        self.match.schedule(given.scheduled_event)
        if self.recorder is not None:
            self.recorder.recording.inputs.append(given)

    def _repeat_inputs(self) -> None:
        while self._inputs and self._inputs[0].tick <= self.sim.tick:
            self._schedule(self._inputs.pop(0))

    def _capture(self) -> Frame:
        frame = super()._capture()
        return frame if self._remote is None else self._remote.annotated(frame)


def repeat_from_start(recording: Recording, scenario: Scenario, recorder: Recorder | None) -> NetworkRun:
    """Returns a new run that repeats all of the user's actions in a recording."""
    opening = [one for one in recording.interventions[:1] if not one.tick and all(map(is_plugin_command, one.commands))]
    return NetworkRun(scenario, recorder, opening=opening, inputs=recording.inputs[:])


def rewind_network(recording: Recording, time: float, recorder: Recorder) -> NetworkRun:
    """Returns the recorded run at a time. No keyframe holds the peers or packets, so it is replayed from the start."""
    run, wanted = repeat_from_start(recording, recording.scenario, recorder), recording.timeline.at(time)
    last = recording.timeline.tick_at(wanted.time)
    while run.sim.tick < last and not run.has_ended:
        report("simulating", run.sim.tick / last)
        run.advance()
    frames, reached = recording.timeline.between(wanted.time - 1e-6, wanted.time), int.from_bytes(run.sim.digest())
    if not any(frame.hashes is not None and int(frame.hashes[0]) == reached for frame in frames):
        raise OtherEngineError
    return run
