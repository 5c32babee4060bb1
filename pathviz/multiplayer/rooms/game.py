"""The game that lockstep drives in a room: a run, the shared playhead, and the list of members.

Every participant has the whole scenario and runs its script itself. So with no commands a room gives the very run that
`pathviz run` does, whatever the network is like.
"""

import math
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace as replace_fields
from time import perf_counter

import xxhash
from msgspec.structs import replace

from pathviz.errors import InputError, printable
from pathviz.formats.recording.recorder import Recorder, scratch_recorder
from pathviz.formats.recording.recording import Recording
from pathviz.multiplayer.lockstep.channel import ProtocolError
from pathviz.multiplayer.lockstep.messages import PeerOrder
from pathviz.multiplayer.rooms import orders
from pathviz.multiplayer.rooms.log import LogKind, RoomLog
from pathviz.multiplayer.rooms.messages import LONGEST_NAME, Member, SharedState, decode, encode
from pathviz.scenario.commands import Action, Command, describe_action
from pathviz.scenario.network.settings import MOST_PEERS
from pathviz.scenario.scenario import Scenario
from pathviz.sources.plugins.versions import is_plugin_command, plugins_in
from pathviz.sources.rewinding import rewind
from pathviz.sources.run import Run
from pathviz.timeline.remarks import LONGEST_REMARK, MOST_REMARKS, Remark

_TICK_RATE = 20.0  # lockstep ticks a second. Each moves the shared playhead, at the room's speed
MOST_ORDERS = 32  # from one author in one turn
_MOST_ACTIONS, _LAST_ID = 5000, 2**16


class _OrderRefusedError(Exception):
    pass


def run_for(content: Scenario | Recording, time: float = math.inf) -> Run:
    """Returns a run of a scenario from its start, or of a recording from a time. The keyframe is validated first."""
    scenario = replace_fields(content if isinstance(content, Scenario) else content.scenario, network=None)
    if isinstance(content, Scenario):
        return Run(scenario, scratch_recorder(scenario))
    if content.scenario.network is not None or plugins_in(content.interventions):
        raise InputError("a run of the network lab, or with a plug-in, cannot be shared. Its scenario can.")
    run = rewind(content, min(time, content.timeline.end), scratch_recorder(scenario))
    run.agenda.clear()
    return run


class SharedGame:
    tick_rate = _TICK_RATE

    def __init__(self, run: Run, state: SharedState, log: RoomLog) -> None:
        self.run, self.state, self.log = run, state, log
        self.forked_at: float | None = None  # if this run is a branch of the one before
        self.players: Callable[[], Collection[int]] = lambda: self.state.members  # the peers in this turn
        self.is_over = False  # True when the epoch is over: somebody was admitted, or the room was closed
        self.is_closed = False
        self.last_run: dict[int, int] = {}  # the serial number of each author's last order
        self.violations: list[tuple[int, str]] = []  # the reader clears it
        self.replaced_recordings: list[Recording] = []  # of earlier scenarios; the reader clears it
        self.turns = 0
        self.ending: tuple[int, bytes] | None = None  # the turn in which the scenario ended, and the hash

    @property
    def recorder(self) -> Recorder:
        assert self.run.recorder is not None
        return self.run.recorder

    @property
    def time(self) -> float:
        return self.state.position / self.run.scenario.tick_rate

    def name_of(self, peer: int) -> str:
        return member.name if (member := self.state.members.get(peer)) else f"peer {peer}"

    def next_epoch(self) -> None:
        self.state = replace(self.state, epoch=self.state.epoch + 1)
        self.is_over, self.last_run = False, {}

    def digest(self) -> bytes:
        return xxhash.xxh3_64_digest(self.run.sim.digest() + encode(self.state))

    def script(self) -> list[PeerOrder]:
        return []

    def objection_to(self, order: PeerOrder) -> str:
        return ""

    def tick(self) -> float:
        state = self.state
        if self.is_over or not state.is_playing:
            return 0
        return self._go_to(state.position + state.speed * self.run.scenario.tick_rate / _TICK_RATE)

    def _go_to(self, position: float) -> float:
        """Simulates up to a position, but pauses at the scenario's end. Returns the seconds taken if any search ran."""
        run, searches, started = self.run, len(self.run.timeline.searches), perf_counter()
        while run.sim.tick < position:
            was_over = run.is_over
            run.advance()
            if run.is_over and not was_over:
                position, self.ending = run.sim.tick, (self.turns, run.sim.digest())
                self.state = replace(self.state, is_playing=False)
                self.log.add(
                    LogKind.NOTICE, f"The scenario has ended, on hash {self.ending[1].hex()}.", time=run.sim.time
                )
        self.state = replace(self.state, position=float(position))
        return perf_counter() - started if len(run.timeline.searches) > searches else 0

    def begin_turn(self, given: Sequence[PeerOrder]) -> None:
        """Runs a turn's orders. Turns after an epoch's end change nothing, so all peers begin the next one alike."""
        if self.is_over:
            return
        self.turns += 1
        self._keep_only(self.players())
        counts = Counter(order.author for order in given)
        for order in given:
            self.last_run[order.author] = order.serial
            try:
                if counts[order.author] > MOST_ORDERS:
                    raise ProtocolError(f"it gave {counts[order.author]:,} orders in one turn")
                if order.author in self.state.members:
                    self._run_order(order.author, decode(orders.ORDERS, order.command))
            except ProtocolError as error:
                self.violations.append((order.author, str(error)))
            except _OrderRefusedError as refusal:
                self._log(order.author, f"{self.name_of(order.author)}'s order was refused: {refusal}", LogKind.REFUSAL)

    def _keep_only(self, players: Collection[int]) -> None:
        before = self.state
        if gone := sorted(before.members.keys() - players):
            self.state = replace(before, members={i: one for i, one in before.members.items() if i in players})
            for peer in gone:
                self._log(peer, f"{before.members[peer].name} is out of the room.", LogKind.NOTICE)
            if (host := self.state.host) != before.host:
                self._log(host, f"{self.name_of(host)} is now the host.", LogKind.NOTICE)

    def _log(self, author: int, text: str, kind: LogKind = LogKind.COMMAND, topic: str = "") -> None:
        self.log.add(kind, text, author, self.time, topic=topic and f"{author} {topic}")

    def _run_order(self, author: int, order: orders.RoomOrder) -> None:
        state, name = self.state, self.name_of(author)
        is_start = isinstance(order, orders.Play) and not state.has_started
        if (is_start or isinstance(order, orders.Admit | orders.Load | orders.Close)) and author != state.host:
            what = "start" if is_start else "do that"
            raise _OrderRefusedError(f"only the host, {self.name_of(state.host)}, can {what}")
        if not state.has_started and isinstance(order, orders.Do | orders.StepTicks):
            raise _OrderRefusedError("the room has not started")
        match order:
            case orders.Play():
                self.state = replace(state, is_playing=True, has_started=True)
                self._log(author, f"{name} {'started the room' if is_start else 'pressed play'}.")
            case orders.Pause() | orders.Seek() | orders.StepTicks():
                self._stop_at(author, order)
            case orders.SetSpeed(speed):
                self.state = replace(state, speed=speed)
                self._log(author, f"{name} set the speed to {speed:g}×.", topic="speed")
            case orders.Say(text, at):
                self._remark(author, Remark(round(self.time, 6), name, printable(text)[:LONGEST_REMARK], at))
            case orders.Do() | orders.Load():
                if isinstance(content := orders.content_of(order), Scenario):
                    self._load(author, content)
                else:
                    self._run_actions(author, content or [])
            case orders.Admit(member):
                self._admit(member)
            case orders.Close():
                self.is_over = self.is_closed = True
                self._log(author, f"{name} ended the room.", LogKind.NOTICE)

    def _stop_at(self, author: int, order: orders.Pause | orders.Seek | orders.StepTicks) -> None:
        tick = math.ceil(self.state.position) + (order.ticks if isinstance(order, orders.StepTicks) else 0)
        self._go_to(min(round(order.tick), self.run.sim.tick) if isinstance(order, orders.Seek) else max(tick, 0))
        self.state = replace(self.state, is_playing=False)
        verb = "paused at" if isinstance(order, orders.Pause) else "went to"
        self._log(author, f"{self.name_of(author)} {verb} {self.time:g} s.", topic="position")

    def _remark(self, author: int, remark: Remark) -> None:
        if len(self.run.timeline.remarks) >= MOST_REMARKS:
            raise _OrderRefusedError(f"a run can have {MOST_REMARKS:,} chat lines and markers")
        self.recorder.add_remarks([remark])
        self.log.add(LogKind.CHAT, str(remark), author, remark.time, remark.at)

    def _run_actions(self, author: int, actions: list[Action]) -> None:
        name, tick = self.name_of(author), math.ceil(self.state.position)
        commands = [Command(action, origin=name) for action in actions]
        if not 0 < len(commands) <= _MOST_ACTIONS or any(map(is_plugin_command, commands)):
            raise _OrderRefusedError(f"an order has 1 to {_MOST_ACTIONS:,} commands, and none takes up a plug-in")
        run, is_fork = self.run, tick < self.run.sim.tick
        if is_fork:
            self.recorder.flush()
            run = run_for(self.recorder.recording, tick / run.scenario.tick_rate)
        before = len(run.sim.refusals)
        run.apply(commands)
        refusals = run.sim.refusals[before:]
        if len(refusals) < len(commands):
            if is_fork:
                self.forked_at, self.ending, self.run = run.sim.time, None, run
                self._log(author, f"{name} forked the run at {run.sim.time:g} s.", LogKind.NOTICE)
            more = f", and {len(actions) - 1:,} more" if len(actions) > 1 else ""
            self._log(author, f"{name}: {describe_action(actions[0])}{more}")
        for refusal in refusals[:3]:
            self._log(author, f"{name}'s order was refused: {refusal.reason}", LogKind.REFUSAL)

    def _load(self, author: int, scenario: Scenario) -> None:
        try:
            run = run_for(scenario)
        except InputError as error:
            raise _OrderRefusedError(str(error)) from None
        self.recorder.flush()
        if len(self.run.timeline) > 1 or self.run.timeline.remarks:
            self.replaced_recordings.append(self.recorder.recording)
        self.forked_at, self.ending, self.run = None, None, run
        self.state = replace(self.state, position=0.0, is_playing=False, has_started=False)
        self._log(author, f"{self.name_of(author)} picked the scenario {scenario.name}.", LogKind.NOTICE)

    def _admit(self, member: Member) -> None:
        members, peer = self.state.members, self.state.last_id + 1
        is_known = any(one.contact.fingerprint == member.contact.fingerprint for one in members.values())
        if is_known or len(members) >= MOST_PEERS or peer > _LAST_ID:
            return
        if any(one.name == member.name for one in members.values()):
            member = replace(member, name=f"{member.name[: LONGEST_NAME - 6]} {peer}")
        self.state, self.is_over = replace(self.state, members=members | {peer: member}, last_id=peer), True
        self._log(peer, f"{member.name} came in.", LogKind.NOTICE)
