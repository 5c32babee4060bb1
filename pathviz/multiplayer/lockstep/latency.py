"""The latency matrix. Each peer pings every other, and the host gathers the rows and shares them."""

from collections import deque
from collections.abc import Collection
from statistics import fmean

from pathviz.multiplayer.lockstep.mesh import PeerMesh
from pathviz.multiplayer.lockstep.messages import LatencyMessage, Ping, PingMatrix, PingRow, Pings, Pong

PING_EVERY, _PINGS_AVERAGED = 4.0, 8  # seconds, and a count
_RETRY_EVERY, _EARLY_EVERY, _FIRST_PINGS = 1.0, 0.2, 3  # seconds, seconds, and how many pings count as early


class LatencyMatrix:
    def __init__(self, me: int, mesh: PeerMesh) -> None:
        self.matrix: dict[int, Pings] = {}
        self._me, self._mesh = me, mesh
        self._samples = {peer: deque[float](maxlen=_PINGS_AVERAGED) for peer in mesh.channels}
        self._due, self._share_at = dict.fromkeys(mesh.channels, 0.0), 0.0
        self._answers: list[tuple[int, Ping, float]] = []
        self._rows: dict[int, Pings] = {}  # the latest row from each peer
        self._shared: dict[int, Pings] = {}

    def ping(self, peer: int) -> int | None:
        return round(fmean(samples)) if (samples := self._samples.get(peer)) else None

    def unanswered(self, members: Collection[int]) -> list[tuple[int, int]]:
        """Returns the pairs of peers whose ping has no answer: the grey cells of the matrix."""
        return [(a, b) for a in members for b in members if a != b and self.matrix.get(a, {}).get(b) is None]

    def receive(self, sender: int, message: LatencyMessage, at: float) -> None:
        match message:
            case Ping():
                self._answers.append((sender, message, at))
            case Pong(sent, held) if sent <= at * 1000 + 1:
                (samples := self._samples[sender]).append(max(at * 1000 - sent - held, 0))
                self._due[sender] = sent / 1000 + (_EARLY_EVERY if len(samples) < _FIRST_PINGS else PING_EVERY)
            case PingRow(pings):
                self._rows[sender] = pings
            case PingMatrix(rows):
                self.matrix, self._rows = rows, dict(rows)

    def update(self, now: float, members: Collection[int], silent: Collection[int]) -> None:
        """Answers and sends pings. Each answer says how long it waited for a frame, so that time is not counted."""
        for peer, ping, arrived in self._answers:
            self._mesh.send_unreliably(peer, Pong(ping.sent, round((now - arrived) * 1000)))
        self._answers.clear()
        for peer in members:
            if peer != self._me and now >= self._due[peer]:
                self._due[peer] = now + (_RETRY_EVERY if self._samples[peer] else _EARLY_EVERY)
                self._mesh.send_unreliably(peer, Ping(round(now * 1000)))
        if now >= self._share_at:
            self._share_at = now + (_EARLY_EVERY if self.unanswered(members) else _RETRY_EVERY)
            self._share(members, silent)

    def _share(self, members: Collection[int], silent: Collection[int]) -> None:
        row = {peer: None if peer in silent else self.ping(peer) for peer in members if peer != self._me}
        if (host := min(members)) != self._me:
            if self._shared != (update := {host: row}):
                self._shared = update
                self._mesh.send([host], PingRow(row))
            return
        self.matrix = {peer: pings for peer, pings in (self._rows | {host: row}).items() if peer in members}
        self.matrix |= {peer: {} for peer in silent}
        if self._shared != self.matrix:
            self._shared = self.matrix
            self._mesh.send(members, PingMatrix(self.matrix))
