"""A live source whose run is on a network."""

from collections import deque
from collections.abc import Callable, Sequence

from pathviz.analysis.diff.divergence import Divergence
from pathviz.formats.output import Output
from pathviz.formats.recording.recorder import Recorder
from pathviz.formats.recording.recording import Recording
from pathviz.multiplayer.lab.desync import desync_of
from pathviz.multiplayer.lab.run import NetworkRun, repeat_from_start, rewind_network
from pathviz.scenario.commands import Action, Command, Intervention
from pathviz.scenario.network.section import NetworkAction, PlayerCommand
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.tuning import Tuning
from pathviz.sources.controllable import CommandReply, CommandSender, NetworkControls
from pathviz.sources.live import ORIGIN, LiveSource
from pathviz.sources.plugins.reloading import WINDOW_PLUGIN
from pathviz.sources.plugins.versions import agenda_with_plugin
from pathviz.sources.source import Source


class LabSource(LiveSource):
    _run: NetworkRun

    def __init__(self, scenario: Scenario, begin: Callable[[Recorder], NetworkRun], file: Output | None = None) -> None:
        self._pending: deque[NetworkAction] = deque()
        super().__init__(scenario, begin, file)

    @staticmethod
    def fork(parent: Recording, time: float, changes: Sequence[NetworkAction]) -> "LabSource":
        """Returns a fork of `parent` at `time`, with these changes. The parent's later changes are made again."""

        def begin(recorder: Recorder) -> NetworkRun:
            run = rewind_network(parent, time, recorder)
            for change in changes:
                run.do(change)
            return run

        return LabSource(parent.scenario, begin)

    @staticmethod
    def repeat(parent: Recording, scenario: Scenario) -> "LabSource":
        return LabSource(scenario, lambda recorder: repeat_from_start(parent, scenario, recorder))

    @property
    def network_controls(self) -> NetworkControls:
        return self

    @property
    def is_out_of_sync(self) -> bool:
        return self._run.match.is_out_of_sync

    @property
    def has_ended(self) -> bool:
        return self._run.has_ended and self.verdicts is not None

    @property
    def pending_changes(self) -> list[NetworkAction]:
        return list(self._pending.copy())

    @property
    def latest_tuning(self) -> Tuning:
        """The tuning at the last tick, with the commands that are still crossing the network."""
        changes = self.pending_changes
        changes[:0] = [one.scheduled_event.what for one in self.recording.inputs[:]]
        return super().latest_tuning.after(
            *(change.command.action for change in changes if isinstance(change, PlayerCommand))
        )

    def give(self, actions: Sequence[Action], sender: CommandSender) -> CommandReply:
        reply, peer = Source.give(self, actions, sender), sender.peer
        if not sender.is_at_front:
            return reply
        if not self.has_ended and not self._run.match.peers[peer].is_running:
            return CommandReply(
                f"Peer {peer} is out of the game. Click another's number in the matrix, to play as that one."
            )
        return CommandReply(self.change(_given_by(peer, actions)) or reply.notice)

    def change(self, changes: Sequence[NetworkAction]) -> str:
        if self.has_ended:
            return "The game has ended. Go back in time to change it, or restart it."
        self._pending.extend(changes)
        self._wake.set()
        return ""

    def stop_time_of(self, peer: int) -> float:
        return self._run.match.peers[peer].game.run.sim.time

    def private_fork(self, peer: int) -> tuple[Scenario, Sequence[Intervention]]:
        return self._run.match.private_fork(peer)

    def find_desync(self) -> tuple[list[tuple[str, Recording]], Divergence | None]:
        if (desync := desync_of(self._run.match)) is None:
            return [], None
        return [(f"peer {peer}", one) for peer, one in zip(desync.peers, desync.recordings, strict=True)], desync.first

    def _do_next(self) -> bool:
        while self._pending:
            self._run.do(self._pending[0])
            self._pending.popleft()
        self.is_held |= self.has_ended
        return super()._do_next()


def _given_by(peer: int, actions: Sequence[Action]) -> list[NetworkAction]:
    return [PlayerCommand(peer, Command(action, origin=ORIGIN)) for action in actions]


def fork_with(parent: Recording, time: float, actions: Sequence[Action], peer: int) -> LiveSource:
    """Starts a branch of a recording with these commands. On a network, `peer` sends them."""
    if parent.scenario.network is None:
        return LiveSource.branch(parent, time, actions)
    return LabSource.fork(parent, time, _given_by(peer, actions))


def live_source(scenario: Scenario, file: Output | None = None) -> LiveSource:
    if scenario.network is None:
        return LiveSource(scenario, file=file)
    opening = agenda_with_plugin(WINDOW_PLUGIN.plugin)
    return LabSource(scenario, lambda recorder: NetworkRun(scenario, recorder, opening=opening), file)
