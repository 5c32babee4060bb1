"""The newcomer's side of joining a room. The host's side is in `admission.py`."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Callable
from time import monotonic

from pathviz.errors import InputError, printable
from pathviz.multiplayer.lockstep.channel import ProtocolError
from pathviz.multiplayer.rooms import messages
from pathviz.multiplayer.rooms.game import run_for
from pathviz.multiplayer.rooms.messages import Contact, Member, SharedState
from pathviz.multiplayer.rooms.transfer import RecordingReceiver
from pathviz.multiplayer.rooms.transport import Transport, Violation
from pathviz.sources.run import Run

FRAME = 1 / 60  # seconds
_REQUEST_EVERY = 1.0


class NoAnswerError(InputError):
    """The other side did not answer in time, so another attempt may succeed."""


async def messages_from(
    transport: Transport, peer: bytes, timeout: float
) -> AsyncIterator[messages.RoomMessage | None]:
    """Yields a peer's messages, and None once a frame. Raises NoAnswerError after `timeout` seconds of silence."""
    deadline = monotonic() + timeout
    while monotonic() < deadline:
        for incoming in transport.receive():
            match incoming.content if incoming.sender == peer else None:
                case messages.Rejection(reason):
                    raise InputError(printable(reason))
                case Violation(reason):
                    raise ProtocolError(reason)
                case bytes() | None:
                    pass
                case message:
                    deadline = monotonic() + timeout
                    yield message
        yield None
        await asyncio.sleep(FRAME)
    raise NoAnswerError("there is no answer")


async def join_room(
    transport: Transport, host: Contact, member: Member, timeout: float, report: Callable[[str], None]
) -> tuple[Run, SharedState] | Contact:
    """Joins through a contact, and returns the room's run and state. Returns the real host if redirected."""
    receiver, request, asked_at = RecordingReceiver(), messages.JoinRequest(member, secrets.randbits(40)), 0.0
    async for message in messages_from(transport, host.fingerprint, timeout):
        match message:
            case messages.Redirect(other):
                return other
            case messages.FilePiece():
                receiver.add(message)
                report(f"Catching up: {receiver.size / 2**20:.1f} MB so far")
            case messages.RecordingSent():
                await asyncio.to_thread(lambda: run_for(receiver.read()))  # fail before the room has to wait
                transport.send(host.fingerprint, messages.Ready())
            case messages.Welcome(state):
                run = await asyncio.to_thread(lambda: run_for(receiver.read()))
                if state.position > run.sim.tick or max(state.members) > state.last_id:
                    raise ProtocolError("the room's state does not fit its recording")
                return run, state
            case None:
                transport.maintain_connections([host], [])
                if (
                    not receiver.size
                    and transport.is_connected(host.fingerprint)
                    and monotonic() > asked_at + _REQUEST_EVERY
                ):
                    asked_at = monotonic()
                    transport.send(host.fingerprint, request)
    raise AssertionError
