"""Who is in the game, and who is its host: always the lowest id.

A turn needs every member's share, so two groups could both carry on only if they had no member in common. A peer
therefore carries on only with a quorum, and any two quorums overlap. Its list of members only ever shrinks:

1. A peer strikes out those who are gone, begins no more turns, and sends a `Roll` to the rest, who do the same.
2. When the host has the same roll from everyone, it knows all that any of them knows. It fixes the last turn of each
   peer that has gone, and sends that in a `Decree`.

If the host goes half way through, the list shrinks again and it starts over. A last turn that any survivor has heard
is in its roll, and stands.
"""

import math
from collections.abc import Callable, Collection, Sequence

from pathviz.multiplayer.lockstep.mesh import Mesh
from pathviz.multiplayer.lockstep.messages import Decree, Dropped, End, Fact, Goodbye, Hearing, Roll
from pathviz.multiplayer.lockstep.turn_log import TurnLog
from pathviz.scenario.network.settings import Timeouts


class Membership:
    def __init__(self, me: int, mesh: Mesh, log: TurnLog, learn: Callable[[Fact], object]) -> None:
        self.members = frozenset({me, *mesh.channels})
        self.is_agreed = True
        self.hearing = dict.fromkeys(self.members, Hearing(frozenset(), frozenset()))
        self._me, self._mesh, self._log, self._learn = me, mesh, log, learn
        self._electorate, self._departed = self.members, frozenset[int]()
        self._rolls: dict[int, frozenset[int]] = {}
        self._dropped_by: set[int] = set()
        self._heard_so_since, self._minority_since = 0.0, math.inf

    @property
    def host(self) -> int:
        return min(self.members)

    @property
    def lost(self) -> frozenset[int]:
        return self.hearing[self._me].lost

    @property
    def voters(self) -> frozenset[int]:
        return self._electorate - self._departed

    def is_quorum(self, peers: Collection[int]) -> bool:
        """More than half, or the half that has the host. Whoever said goodbye is not counted."""
        voters = self.voters
        return 2 * len(voters.intersection(peers)) + (min(voters) in peers) > len(voters)

    def confirm(self, ends: Sequence[End]) -> None:
        """Once all the members have played on without the others, a quorum is one of themselves."""
        if all(end.members == len(self.members) for end in ends):
            self._electorate = self.members

    def listen(self, now: float, timeouts: Timeouts) -> None:
        channels = ((peer, self._mesh.channels[peer]) for peer in self.members if peer != self._me)
        silences = {peer: now - channel.answered_at - channel.round_trip for peer, channel in channels}
        faint, lost = (
            frozenset(peer for peer, seconds in silences.items() if seconds > longest)
            for longest in (timeouts.detour, timeouts.silence)
        )
        if (hearing := Hearing(faint, lost)) != self.hearing[self._me]:
            self._heard_so_since = now if lost != self.lost else self._heard_so_since
            self.hearing[self._me] = hearing
            self._mesh.send(self.members, hearing)
        in_touch = self.members - lost
        has_majority = self.is_quorum(in_touch if self.host in lost or self.host == self._me else self.members)
        self._minority_since = math.inf if has_majority else min(self._minority_since, now)
        if lost and min(in_touch) == self._me and now - self._heard_so_since >= timeouts.settling:
            elders = {peer for peer in self.members if peer < self._me}
            if self.is_quorum([peer for peer in in_touch if elders <= self.hearing[peer].lost]):
                self._shrink(in_touch)

    def reason_to_stop(self, now: float, timeouts: Timeouts) -> str:
        if self.is_quorum(self.members) and now - self._minority_since < timeouts.minority:
            return ""
        if self._dropped_by:
            return f"peer {min(self._dropped_by)} lost touch with it, and went on without it"
        in_touch = len(self.members - self.lost)
        return f"it is in touch with {in_touch} of {len(self.voters)} peers, counting itself, which is no majority"

    def take(self, sender: int, message: Hearing | Roll | Decree | Dropped | Goodbye) -> None:
        match message:
            case Hearing():
                self.hearing[sender] = message
            case Goodbye():
                self._departed |= {sender}
                self.strike_out(sender)
            case Dropped():
                self._dropped_by.add(sender)
                self.strike_out(sender)
            case Roll(members, departed, last_turns, facts):
                self._departed |= departed - {self._me}
                self._take_up(last_turns, facts)
                self._rolls[sender] = members
                self._shrink(members)
                self._decree_if_ready()
            case Decree(members, last_turns, facts) if members == self.members and sender == self.host:
                self._take_up(last_turns, facts)
                self.is_agreed = True

    def strike_out(self, peer: int) -> None:
        self._shrink(self.members - {peer})

    def _take_up(self, last_turns: dict[int, int], facts: list[Fact]) -> None:
        self._log.last_turns = last_turns | self._log.last_turns
        for fact in facts:
            self._learn(fact)

    def _shrink(self, members: frozenset[int]) -> None:
        if not (gone := self.members - members - {self._me}):
            return
        self.members, self.is_agreed = self.members - gone, False
        self._mesh.send(gone - self._departed, Dropped())
        self._mesh.send([self.host], Roll(self.members, self._departed, self._log.last_turns, self._log.facts()))
        self._mesh.send(self.members - {self.host}, Roll(self.members, self._departed, {}, []))
        self._decree_if_ready()

    def _decree_if_ready(self) -> None:
        has_all = all(self._rolls.get(peer) == self.members for peer in self.members - {self._me})
        if self.host == self._me and not self.is_agreed and has_all and self.is_quorum(self.members):
            for peer in self.hearing.keys() - self.members:
                self._log.close_shares_of(peer)
            self._mesh.send(self.members, Decree(self.members, self._log.last_turns, self._log.facts()))
            self.is_agreed = True
