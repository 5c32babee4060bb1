"""Queues a peer's orders and makes sure that each runs exactly once, even if the host changes."""

from collections import deque
from collections.abc import Iterable, Iterator

from pathviz.multiplayer.lockstep.game import LockstepGame
from pathviz.multiplayer.lockstep.mesh import PeerMesh
from pathviz.multiplayer.lockstep.messages import SCRIPT, ApprovalReply, ApprovalRequest, PeerOrder
from pathviz.multiplayer.lockstep.turn_log import TurnLog


class OrderQueue:
    def __init__(self, me: int, game: LockstepGame, mesh: PeerMesh, log: TurnLog, needs_approval: bool) -> None:
        self.replies: list[tuple[PeerOrder, str]] = []  # own orders, each with any objection; the reader clears it
        self._me, self._game, self._mesh, self._log, self._needs_approval = me, game, mesh, log, needs_approval
        self._pending: dict[int, ApprovalRequest] = {}
        self._unsent, self._ready = deque[ApprovalRequest](), deque[PeerOrder]()
        self._requests: deque[ApprovalRequest] = deque()  # to answer when this peer is the server
        self._last_run: dict[int, int] = {}
        self._serial, self._last_scripted, self._server = 0, -1, 0

    def has_run(self, author: int, serial: int) -> bool:
        return serial <= self._last_run.get(author, 0)

    def submit(self, command: bytes) -> PeerOrder:
        self._serial += 1
        self._pending[self._serial] = request = ApprovalRequest(PeerOrder(self._me, self._serial, command), False)
        self._unsent.append(request)
        return request.order

    def receive(self, message: ApprovalRequest | ApprovalReply) -> None:
        if isinstance(message, ApprovalRequest):
            self._requests.append(message)
        elif (request := self._pending.get(message.serial)) is not None and not request.was_accepted:
            self._pending[message.serial] = ApprovalRequest(request.order, True)
            self.replies.append((request.order, message.objection))
            if message.objection:
                del self._pending[message.serial]

    def orders_to_send(self, host: int, limit: int) -> Iterator[PeerOrder]:
        """Yields up to `limit` orders for the open turn. A new server is asked again to approve all pending orders."""
        if self._needs_approval and host != self._server:
            self._server, self._unsent = host, deque(self._pending.values())
        while self._unsent:
            self._send(self._unsent.popleft(), host)
        if host == self._me:
            while self._requests:
                self._answer(self._requests.popleft())
            if scripted := [order for order in self._game.script() if order.serial > self._last_scripted]:
                self._last_scripted = scripted[-1].serial
                self._ready += scripted
        for _ in range(min(limit, len(self._ready))):
            yield self._ready.popleft()

    def not_yet_run(self, orders: Iterable[PeerOrder]) -> list[PeerOrder]:
        """Returns the orders that have not run before, and records that they now have."""
        fresh = []
        for order in orders:
            if order.author == SCRIPT or not self.has_run(order.author, order.serial):
                self._last_run[order.author] = order.serial
                fresh.append(order)
            if order.author == self._me:
                self._pending.pop(order.serial, None)
        return fresh

    def _send(self, request: ApprovalRequest, host: int) -> None:
        if not self._needs_approval:
            self._ready.append(request.order)
        elif host == self._me:
            self._requests.append(request)
        else:
            self._mesh.send([host], request)

    def _answer(self, request: ApprovalRequest) -> None:
        order = request.order
        is_settled = self.has_run(order.author, order.serial) or self._log.will_run(order)
        objection = "" if is_settled or request.was_accepted else self._game.objection_to(order)
        if not objection:
            self._ready.append(order)
        if order.author == self._me:
            self.receive(ApprovalReply(order.serial, objection))
        else:
            self._mesh.send([order.author], ApprovalReply(order.serial, objection[:1000]))
