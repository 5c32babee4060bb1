"""A peer's orders, from being given to being run exactly once, whoever is the host meanwhile."""

from collections import deque
from collections.abc import Iterable, Iterator

from pathviz.multiplayer.lockstep.game import Game
from pathviz.multiplayer.lockstep.mesh import Mesh
from pathviz.multiplayer.lockstep.messages import SCRIPT, Order, Request, Verdict
from pathviz.multiplayer.lockstep.turn_log import TurnLog


class Desk:
    def __init__(self, me: int, game: Game, mesh: Mesh, log: TurnLog, needs_approval: bool) -> None:
        self.verdicts: list[tuple[Order, str]] = []  # on this peer's own, each with any objection, until taken
        self._me, self._game, self._mesh, self._log, self._needs_approval = me, game, mesh, log, needs_approval
        self._unrun: dict[int, Request] = {}
        self._unsent, self._ready = deque[Request](), deque[Order]()
        self._requests: deque[Request] = deque()  # from anyone, for this peer to judge when it is the server
        self._last_run: dict[int, int] = {}
        self._serial, self._last_scripted, self._server = 0, -1, 0

    def has_run(self, author: int, serial: int) -> bool:
        return serial <= self._last_run.get(author, 0)

    def give(self, command: bytes) -> Order:
        self._serial += 1
        self._unrun[self._serial] = request = Request(Order(self._me, self._serial, command), False)
        self._unsent.append(request)
        return request.order

    def take(self, message: Request | Verdict) -> None:
        if isinstance(message, Request):
            self._requests.append(message)
        elif (request := self._unrun.get(message.serial)) is not None and not request.was_accepted:
            self._unrun[message.serial] = Request(request.order, True)
            self.verdicts.append((request.order, message.objection))
            if message.objection:
                del self._unrun[message.serial]

    def orders_to_share(self, host: int, room: int) -> Iterator[Order]:
        """For this peer's share of the open turn. A new server is asked again for all that has not run."""
        if self._needs_approval and host != self._server:
            self._server, self._unsent = host, deque(self._unrun.values())
        while self._unsent:
            self._send(self._unsent.popleft(), host)
        if host == self._me:
            while self._requests:
                self._judge(self._requests.popleft())
            if scripted := [order for order in self._game.script() if order.serial > self._last_scripted]:
                self._last_scripted = scripted[-1].serial
                self._ready += scripted
        for _ in range(min(room, len(self._ready))):
            yield self._ready.popleft()

    def not_yet_run(self, orders: Iterable[Order]) -> list[Order]:
        fresh = []
        for order in orders:
            if order.author == SCRIPT or not self.has_run(order.author, order.serial):
                self._last_run[order.author] = order.serial
                fresh.append(order)
            if order.author == self._me:
                self._unrun.pop(order.serial, None)
        return fresh

    def _send(self, request: Request, host: int) -> None:
        if not self._needs_approval:
            self._ready.append(request.order)
        elif host == self._me:
            self._requests.append(request)
        else:
            self._mesh.send([host], request)

    def _judge(self, request: Request) -> None:
        order = request.order
        is_settled = self.has_run(order.author, order.serial) or self._log.will_run(order)
        objection = "" if is_settled or request.was_accepted else self._game.objection_to(order)
        if not objection:
            self._ready.append(order)
        if order.author == self._me:
            self.take(Verdict(order.serial, objection))
        else:
            self._mesh.send([order.author], Verdict(order.serial, objection[:1000]))
