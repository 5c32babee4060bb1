"""Addresses and invitations, as people type and paste them."""

import re
from base64 import b32decode, b32encode
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import unquote

from pathviz.errors import InputError, quoted

FINGERPRINT_BYTES, SECRET_BYTES = 32, 20
LOOPBACK = "127.0.0.1"
_TURN_PORT = 3478
_ADDRESS = re.compile(r"(?:\[(?P<six>[0-9a-fA-F:.]{2,45})\]|(?P<host>[\w.-]{1,253})?)(?::(?P<port>\d{1,5}))?", re.ASCII)
ROOM_NAME = r"[a-z0-9][a-z0-9_-]{0,39}"
_INVITATION = re.compile(rf"pathviz://([^/]+)/([a-z2-7]{{52}})/([a-z2-7]{{32}})(?:/([^/]+:\d+)|/({ROOM_NAME}))?/?")


class Address(NamedTuple):
    host: str
    port: int = 0

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def is_numeric(self) -> bool:
        with suppress(ValueError):
            return ip_address(self.host) is not None and 0 < self.port < 2**16
        return False

    @property
    def is_loopback(self) -> bool:
        with suppress(ValueError):
            return ip_address(self.host).is_loopback
        return self.host == "localhost"


def parse_address(text: str, port: int = 0) -> Address:
    """Parses HOST, HOST:PORT, or :PORT for loopback. An IPv6 host is written in brackets."""
    parts = _ADDRESS.fullmatch(text.strip())
    if not parts or not parts[0] or int(parts["port"] or 0) >= 2**16 or (parts["host"] or "").isdecimal():
        raise InputError(f"an address is HOST or HOST:PORT, such as 192.168.1.5:47800, not {quoted(text)}")
    return Address(parts["six"] or parts["host"] or LOOPBACK, int(parts["port"] or port))


@dataclass(frozen=True)
class TurnServer:
    address: Address
    user: str
    password: str = field(repr=False)


def parse_turn(text: str, password: str = "") -> TurnServer:
    """Parses USER:PASSWORD@HOST[:PORT]. The error never quotes the text, which holds a password."""
    login, at, address = text.strip().removeprefix("turn:").removeprefix("//").rpartition("@")
    user, _, own = login.partition(":")
    with suppress(InputError):
        if at and user and (own or password):
            return TurnServer(parse_address(address, _TURN_PORT), unquote(user), own or password)
    raise InputError("a TURN server is USER:PASSWORD@HOST or USER:PASSWORD@HOST:PORT")


@dataclass(frozen=True)
class Invitation:
    address: Address
    fingerprint: bytes  # the SHA-256 of the inviter's certificate
    secret: bytes = field(repr=False)
    relay: Address | None = None  # the inviter's address on its TURN server
    room: str = ""  # on a server

    def __str__(self) -> str:
        keys = (b32encode(key).decode().lower().rstrip("=") for key in (self.fingerprint, self.secret))
        return "/".join(["pathviz:/", str(self.address), *keys, *map(str, filter(None, [self.relay, self.room]))])


def parse_invitation(text: str) -> Invitation:
    """Parses an invitation, ignoring the line breaks, quotes and brackets that mail and chat programs add."""
    plain = re.sub(r"[\s\ufeff\u200b]", "", text[:2000]).removeprefix("pathvizjoin").strip("<>\"'`“”.,")
    if parts := _INVITATION.fullmatch(plain.lower()):
        with suppress(InputError):
            address, relay = parse_address(parts[1]), parse_address(parts[4]) if parts[4] else None
            if address.port and (relay is None or relay.is_numeric):
                fingerprint, secret = b32decode(parts[2] + "====", True), b32decode(parts[3], True)
                return Invitation(address, fingerprint, secret, relay, parts[5] or "")
    fault = "is cut short or changed" if plain.lower().startswith("pathviz://") else "does not start with pathviz://"
    raise InputError(f"the invitation {fault}. It is one line: pathviz://HOST:PORT/FINGERPRINT/SECRET")
