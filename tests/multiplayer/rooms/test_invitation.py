import pytest

from pathviz.errors import InputError
from pathviz.multiplayer.rooms.invitation import Address, Invitation, parse_address, parse_invitation, parse_turn

ONE = Invitation(Address("127.0.0.1", 47800), bytes(range(32)), bytes(range(20)))
LINE = str(ONE)


@pytest.mark.parametrize("address", [Address("::1", 9), Address("my-machine.local", 65535)])
@pytest.mark.parametrize("relay", [None, Address("127.0.0.2", 50000)])
def test_an_invitation_is_one_word_that_reads_back(address, relay):
    invitation = Invitation(address, ONE.fingerprint, ONE.secret, relay)
    assert (parse_invitation(str(invitation)), len(str(invitation).split())) == (invitation, 1)
    assert repr(ONE.secret) not in repr(invitation)


@pytest.mark.parametrize(
    "text", [f"  {LINE}\r\n", f"<{LINE}>", f"“{LINE}”.", f"{LINE[:70]}\n {LINE[70:]}", f"\ufeffpathviz join {LINE}/"]
)
def test_it_survives_mail_and_chat(text):
    assert parse_invitation(text) == ONE


@pytest.mark.parametrize("text", ["", "127.0.0.1:47800", LINE[:-3], LINE.replace(":47800", ""), f"{LINE}/a.name:1"])
def test_a_broken_one_is_refused_without_repeating_its_secret(text):
    with pytest.raises(InputError, match="It is one line") as refusal:
        parse_invitation(text)
    assert LINE[-20:-3] not in str(refusal.value)


def test_addresses():
    given = [parse_address(text, 5) for text in ("a.b", "a.b:1", ":2", "[::1]:3")]
    assert given == [("a.b", 5), ("a.b", 1), ("127.0.0.1", 2), ("::1", 3)]
    for text in ("", "47800", "a:70000", "a b", "::1"):
        with pytest.raises(InputError, match="HOST:PORT"):
            parse_address(text)


def test_a_turn_server_has_a_login():
    server = parse_turn("turn:ana:p@ss:word@relay.example")
    assert (server.address, server.user, server.password) == (("relay.example", 3478), "ana", "p@ss:word")
    assert parse_turn("ana@relay.example:1", "given").password == "given"
    with pytest.raises(InputError, match=r"^a TURN server is USER"):
        parse_turn("ana:hush@")
