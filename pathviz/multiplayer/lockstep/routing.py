"""Routes each peer's input for a turn to all the other peers. There are three arrangements:

peer to peer    each peer sends to all. The host forwards only between two peers that cannot reach each other
forwarding      each peer sends to the host, which forwards at once
server          as forwarding, but the server holds a turn back until every peer has finished the turn two earlier
"""

from msgspec.structs import replace

from pathviz.multiplayer.lockstep.blame import worst
from pathviz.multiplayer.lockstep.membership import Membership
from pathviz.multiplayer.lockstep.mesh import PeerMesh
from pathviz.multiplayer.lockstep.messages import TurnEnd, TurnEntry
from pathviz.multiplayer.lockstep.turn_log import TURNS_AHEAD, TurnLog
from pathviz.scenario.network.settings import Arrangement


class Router:
    def __init__(self, me: int, arrangement: Arrangement, mesh: PeerMesh, log: TurnLog, membership: Membership) -> None:
        self.doubles_ends = True
        self._me, self._arrangement, self._mesh, self._log, self._membership = me, arrangement, mesh, log, membership
        self._unsent: list[TurnEntry] = []
        self._forwarded: dict[int, frozenset[int]] = {}  # for each peer, the peers whose input the host forwards to it

    def enqueue(self, entry: TurnEntry) -> None:
        """Queues an entry that is new to this peer, for the next `send`."""
        self._unsent.append(entry)

    def send(self, now: float) -> None:
        host, members = self._membership.host, self._membership.members
        is_direct, unsent, self._unsent = self._arrangement is Arrangement.PEER_TO_PEER, self._unsent, []
        if host != self._me:
            for entry in unsent:
                if entry.peer == self._me:
                    self._send(members if is_direct else {host}, entry, now)
            return
        if is_direct:
            self._start_forwarding(now)
        for entry in unsent:
            if is_direct and entry.peer != self._me:
                self._send({peer for peer in members if entry.peer in self._forwarded.get(peer, ())}, entry, now)
            elif self._arrangement is Arrangement.SERVER and self._is_held_back(entry.turn):
                self._unsent.append(entry)
            else:
                self._send(members, self._with_turn_blame(entry, unsent), now)

    def _with_turn_blame(self, entry: TurnEntry, unsent: list[TurnEntry]) -> TurnEntry:
        """Returns the entry with its turn's worst blame, since one late peer holds back a server's whole turn."""
        if self._arrangement is not Arrangement.SERVER or not isinstance(entry, TurnEnd):
            return entry
        return replace(
            entry, blame=worst(*(one.blame for one in unsent if isinstance(one, TurnEnd) and one.turn == entry.turn))
        )

    def _is_held_back(self, turn: int) -> bool:
        return turn >= max(self._log.next, TURNS_AHEAD) and bool(self._log.awaited(turn))

    def _start_forwarding(self, now: float) -> None:
        for peer in self._membership.members:
            quiet, before = self._membership.reachability[peer].quiet, self._forwarded.get(peer, frozenset())
            if quiet != before:
                self._forwarded[peer] = quiet
                for entry in self._log.entries():
                    if entry.peer in quiet - before:
                        self._send({peer}, entry, now)

    def _send(self, peers: set[int] | frozenset[int], entry: TurnEntry, now: float) -> None:
        if peers := peers - {entry.peer}:
            if isinstance(entry, TurnEnd):
                self._mesh.send(peers, replace(entry, sent=int(now * 1000)), self.doubles_ends)
            else:
                self._mesh.send(peers, entry)
