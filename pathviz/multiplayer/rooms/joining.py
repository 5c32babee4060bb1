"""Coming into a room: the newcomer's side of `door.py`."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Callable
from time import monotonic

from pathviz.errors import InputError, printable
from pathviz.multiplayer.lockstep.channel import ProtocolError
from pathviz.multiplayer.rooms import notes
from pathviz.multiplayer.rooms.copies import Copy
from pathviz.multiplayer.rooms.game import run_for
from pathviz.multiplayer.rooms.notes import Contact, Member, Standing
from pathviz.multiplayer.rooms.post import Offence, Post
from pathviz.sources.run import Run

FRAME = 1 / 60  # seconds
_KNOCK_EVERY = 1.0


class NoAnswerError(InputError):
    """It may be worth trying again."""


async def notes_from(post: Post, peer: bytes, patience: float) -> AsyncIterator[notes.Note | None]:
    """With None for each frame, until it has said nothing for that long."""
    deadline = monotonic() + patience
    while monotonic() < deadline:
        for letter in post.letters():
            match letter.content if letter.sender == peer else None:
                case notes.Refusal(reason):
                    raise InputError(printable(reason))
                case Offence(reason):
                    raise ProtocolError(reason)
                case bytes() | None:
                    pass
                case note:
                    deadline = monotonic() + patience
                    yield note
        yield None
        await asyncio.sleep(FRAME)
    raise NoAnswerError("there is no answer")


async def come_in(
    post: Post, host: Contact, member: Member, patience: float, tell: Callable[[str], None]
) -> tuple[Run, Standing] | Contact:
    """Returns the room's host instead, if that is somebody else."""
    copy, knock, knocked_at = Copy(), notes.Knock(member, secrets.randbits(40)), 0.0
    async for note in notes_from(post, host.fingerprint, patience):
        match note:
            case notes.Redirect(other):
                return other
            case notes.Piece():
                copy.take(note)
                tell(f"Catching up: {copy.size / 2**20:.1f} MB so far")
            case notes.Offer():
                await asyncio.to_thread(lambda: run_for(copy.read()))  # to refuse it before the room is made to wait
                post.send(host.fingerprint, notes.Ready())
            case notes.Welcome(standing):
                run = await asyncio.to_thread(lambda: run_for(copy.read()))
                if standing.position > run.sim.tick or max(standing.members) > standing.last_id:
                    raise ProtocolError("the room's state does not fit its recording")
                return run, standing
            case None:
                post.keep_in_touch([host], [])
                if not copy.size and post.is_connected(host.fingerprint) and monotonic() > knocked_at + _KNOCK_EVERY:
                    knocked_at = monotonic()
                    post.send(host.fingerprint, knock)
    raise AssertionError
