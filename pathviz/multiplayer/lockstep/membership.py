"""Agreement on which peers are in the game. The member with the lowest id is the host.

A turn needs every member's input, so two groups could both carry on only if they had no member in common. A peer
therefore carries on only with a quorum, and any two quorums overlap. Its list of members only ever shrinks:

1. A peer removes the lost peers, begins no more turns, and sends a `MembershipReport`. The others do the same.
2. When every report lists the same members, the host knows all that any of them knows. The host fixes the last turn of
   each lost peer, and sends the result in a `MembershipDecision`.

If the host is lost half way through, the list shrinks again and the steps start over. A last turn that any survivor has
already received is in that survivor's report, and is kept.
"""

import math
from collections.abc import Callable, Collection, Sequence

from pathviz.multiplayer.lockstep.mesh import PeerMesh
from pathviz.multiplayer.lockstep.messages import (
    Dropped,
    Goodbye,
    MembershipDecision,
    MembershipMessage,
    MembershipReport,
    Reachability,
    TurnEnd,
    TurnEntry,
)
from pathviz.multiplayer.lockstep.turn_log import TurnLog
from pathviz.scenario.network.settings import Timeouts


class Membership:
    def __init__(self, me: int, mesh: PeerMesh, log: TurnLog, add_entry: Callable[[TurnEntry], object]) -> None:
        self.members = frozenset({me, *mesh.channels})
        self.is_agreed = True
        self.reachability = dict.fromkeys(self.members, Reachability(frozenset(), frozenset()))
        self._me, self._mesh, self._log, self._add_entry = me, mesh, log, add_entry
        self._confirmed_members, self._departed = self.members, frozenset[int]()
        self._reports: dict[int, frozenset[int]] = {}
        self._dropped_by: set[int] = set()
        self._lost_changed_at, self._minority_since = 0.0, math.inf

    @property
    def host(self) -> int:
        return min(self.members)

    @property
    def lost(self) -> frozenset[int]:
        return self.reachability[self._me].lost

    @property
    def voters(self) -> frozenset[int]:
        return self._confirmed_members - self._departed

    def is_quorum(self, peers: Collection[int]) -> bool:
        """True for more than half of the voters, or for the half with the host. Peers that said goodbye do not vote."""
        voters = self.voters
        return 2 * len(voters.intersection(peers)) + (min(voters) in peers) > len(voters)

    def confirm(self, ends: Sequence[TurnEnd]) -> None:
        """Stops counting the removed peers as voters, once every member has played a turn without them."""
        if all(end.members == len(self.members) for end in ends):
            self._confirmed_members = self.members

    def check_timeouts(self, now: float, timeouts: Timeouts) -> None:
        channels = ((peer, self._mesh.channels[peer]) for peer in self.members if peer != self._me)
        silences = {peer: now - channel.answered_at - channel.round_trip for peer, channel in channels}
        quiet, lost = (
            frozenset(peer for peer, seconds in silences.items() if seconds > longest)
            for longest in (timeouts.detour, timeouts.silence)
        )
        if (reachability := Reachability(quiet, lost)) != self.reachability[self._me]:
            self._lost_changed_at = now if lost != self.lost else self._lost_changed_at
            self.reachability[self._me] = reachability
            self._mesh.send(self.members, reachability)
        reachable = self.members - lost
        has_majority = self.is_quorum(reachable if self.host in lost or self.host == self._me else self.members)
        self._minority_since = math.inf if has_majority else min(self._minority_since, now)
        if lost and min(reachable) == self._me and now - self._lost_changed_at >= timeouts.settling:
            lower_ids = {peer for peer in self.members if peer < self._me}
            if self.is_quorum([peer for peer in reachable if lower_ids <= self.reachability[peer].lost]):
                self._shrink(reachable)

    def reason_to_stop(self, now: float, timeouts: Timeouts) -> str:
        if self.is_quorum(self.members) and now - self._minority_since < timeouts.minority:
            return ""
        if self._dropped_by:
            return f"peer {min(self._dropped_by)} lost touch with it, and went on without it"
        reachable = len(self.members - self.lost)
        return f"it is in touch with {reachable} of {len(self.voters)} peers, counting itself, which is no majority"

    def receive(self, sender: int, message: MembershipMessage) -> None:
        match message:
            case Reachability():
                self.reachability[sender] = message
            case Goodbye():
                self._departed |= {sender}
                self.remove_peer(sender)
            case Dropped():
                self._dropped_by.add(sender)
                self.remove_peer(sender)
            case MembershipReport(members, departed, last_turns, entries):
                self._departed |= departed - {self._me}
                self._merge(last_turns, entries)
                self._reports[sender] = members
                self._shrink(members)
                self._decide_if_ready()
            case MembershipDecision(members, last_turns, entries) if members == self.members and sender == self.host:
                self._merge(last_turns, entries)
                self.is_agreed = True

    def remove_peer(self, peer: int) -> None:
        self._shrink(self.members - {peer})

    def _merge(self, last_turns: dict[int, int], entries: list[TurnEntry]) -> None:
        self._log.last_turns = last_turns | self._log.last_turns
        for entry in entries:
            self._add_entry(entry)

    def _shrink(self, members: frozenset[int]) -> None:
        if not (gone := self.members - members - {self._me}):
            return
        self.members, self.is_agreed = self.members - gone, False
        self._mesh.send(gone - self._departed, Dropped())
        self._mesh.send(
            [self.host], MembershipReport(self.members, self._departed, self._log.last_turns, self._log.entries())
        )
        self._mesh.send(self.members - {self.host}, MembershipReport(self.members, self._departed, {}, []))
        self._decide_if_ready()

    def _decide_if_ready(self) -> None:
        has_all = all(self._reports.get(peer) == self.members for peer in self.members - {self._me})
        if self.host == self._me and not self.is_agreed and has_all and self.is_quorum(self.members):
            for peer in self.reachability.keys() - self.members:
                self._log.fix_last_turn_of(peer)
            self._mesh.send(self.members, MembershipDecision(self.members, self._log.last_turns, self._log.entries()))
            self.is_agreed = True
