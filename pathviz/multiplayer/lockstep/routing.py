"""How the shares of a turn get to everyone, in each arrangement.

peer to peer    each peer sends its own to all. The host forwards only between two who cannot hear each other
forwarding      each sends its own to the host, which passes it on at once
server          likewise, but the server keeps a turn until all have finished the one two before, and then opens it
"""

from msgspec.structs import replace

from pathviz.multiplayer.lockstep.blame import worst
from pathviz.multiplayer.lockstep.membership import Membership
from pathviz.multiplayer.lockstep.mesh import Mesh
from pathviz.multiplayer.lockstep.messages import End, Fact
from pathviz.multiplayer.lockstep.turn_log import AHEAD, TurnLog
from pathviz.scenario.network.settings import Arrangement


class Router:
    def __init__(self, me: int, arrangement: Arrangement, mesh: Mesh, log: TurnLog, membership: Membership) -> None:
        self.doubles_ends = True
        self._me, self._arrangement, self._mesh, self._log, self._membership = me, arrangement, mesh, log, membership
        self._news: list[Fact] = []
        self._detours: dict[int, frozenset[int]] = {}  # for each peer, those whose shares it is being forwarded

    def pass_on(self, fact: Fact) -> None:
        """One that is new to this peer."""
        self._news.append(fact)

    def send(self, now: float) -> None:
        host, members = self._membership.host, self._membership.members
        is_direct, news, self._news = self._arrangement is Arrangement.PEER_TO_PEER, self._news, []
        if host != self._me:
            for fact in news:
                if fact.peer == self._me:
                    self._send(members if is_direct else {host}, fact, now)
            return
        if is_direct:
            self._start_detours(now)
        for fact in news:
            if is_direct and fact.peer != self._me:
                self._send({peer for peer in members if fact.peer in self._detours.get(peer, ())}, fact, now)
            elif self._arrangement is Arrangement.SERVER and self._is_closed(fact.turn):
                self._news.append(fact)
            else:
                self._send(members, self._as_opened(fact, news), now)

    def _as_opened(self, fact: Fact, news: list[Fact]) -> Fact:
        """Whatever kept a server from opening a turn made all of it late."""
        if self._arrangement is not Arrangement.SERVER or not isinstance(fact, End):
            return fact
        return replace(
            fact, blame=worst(*(one.blame for one in news if isinstance(one, End) and one.turn == fact.turn))
        )

    def _is_closed(self, turn: int) -> bool:
        return turn >= max(self._log.next, AHEAD) and bool(self._log.awaited(turn))

    def _start_detours(self, now: float) -> None:
        for peer in self._membership.members:
            if (faint := self._membership.hearing[peer].faint) != (before := self._detours.get(peer, frozenset())):
                self._detours[peer] = faint
                for fact in self._log.facts():
                    if fact.peer in faint - before:
                        self._send({peer}, fact, now)

    def _send(self, peers: set[int] | frozenset[int], fact: Fact, now: float) -> None:
        if peers := peers - {fact.peer}:
            if isinstance(fact, End):
                self._mesh.send(peers, replace(fact, sent=int(now * 1000)), self.doubles_ends)
            else:
                self._mesh.send(peers, fact)
