"""A participant of our own turns bad. It is dropped, and the others play on."""

import pytest
from meeting import agreed, move, until

from pathviz.multiplayer.lockstep.messages import PeerOrder, TurnOrder
from pathviz.multiplayer.rooms import messages, orders


def links(guest):
    return [link for link in guest._connector.quic._direct.links if link.is_usable]


def raw(data, stream=0):
    def send(guest, room):
        for link in links(guest):
            link.quic_connection.send_stream_data(stream, data)
            link.transmit()

    return send


def sending(*contents, times=1):
    def send(guest, room):
        for fingerprint in room.epoch.peers:
            for content in contents * times:
                room.transport.send(fingerprint, content(room) if callable(content) else content)

    return send


def repeat_a_packet(guest, room):
    for peer, channel in room.epoch.session.mesh.channels.items():
        packet = channel._packet(4, 0, 0).data
        for _ in range(100):
            room.transport.send(room.epoch.fingerprints[peer], bytes([room.epoch.tag]) + packet)


def forge_an_input(guest, room):
    session = room.epoch.session
    session.mesh.send(
        [1, 2], TurnOrder(session.log.next + 2, 2, 0, PeerOrder(2, 99, messages.encode(orders.Say("forged"))))
    )


def flood_orders(guest, room):
    for _ in range(500):
        room.epoch.session.order_queue.submit(messages.encode(orders.Say("spam")))


def join_as_another(room):
    return messages.JoinRequest(room.game.state.members[1], 1)


VIOLATIONS = {
    "makes no sense": raw(b"\0\0\0\3abc"),
    "a message is too large": raw(b"\x7f\xff\xff\xff"),
    "opened or closed a stream": raw(b"x", stream=4),
    "repeated its hello": sending(messages.Hello(b"", "", b"", b"")),
    "messages a second": sending(messages.Ready(), times=20_000),
    "a packet is too large": sending(bytes(1120)),
    "malformed packet": sending(lambda room: bytes([room.epoch.tag]) + b"junk"),
    "repeats its packets": repeat_a_packet,
    "a recording that nobody asked for": sending(messages.FilePiece(0, b"x")),
    "what is for a server": sending(messages.SaveRoom()),
    "in another's name": sending(join_as_another),
    "cannot be its own": forge_an_input,
    "orders in one turn": flood_orders,
    "an order makes no sense": lambda guest, room: room.epoch.session.order_queue.submit(
        messages.encode(orders.Do(b"[{}]"))
    ),
}


@pytest.mark.slow
def test_each_offence_drops_its_author_for_good_and_harms_nobody_else(company):
    ana = company.host()
    bo = company.join(ana.invitation, "Bo")
    ana.start()
    for number, (reason, offend) in enumerate(VIOLATIONS.items()):
        bad = company.join(ana.invitation, name := f"bad {number}")
        until(lambda bad=bad: len(links(bad)) == 2 and bad.room.epoch.session.log.next)
        bad.do(lambda room, bad=bad, offend=offend: offend(bad, room))
        bo.hears(f"{name} is out of the room.")
        assert any(
            reason in line for guest in (ana, bo) for line in guest.text.split("\n") if f"{name} is dropped" in line
        ), ana.text
        assert bad.room.game.state.members[bad.room.me].contact.fingerprint in {
            *ana._connector.quic.context.banned,
            *bo._connector.quic.context.banned,
        }
        bad.leave(waits=False)
    bo.give(move("a", 3, 3))
    agreed(bo, ana)
    assert (ana.names, "forged" in ana.text, "spam" in ana.text, "You are out" in ana.text + bo.text) == (
        ["Ana", "Bo"],
        False,
        False,
        False,
    )
    assert "Bo: a ordered to move to 3, 3" in ana.text


@pytest.mark.parametrize("name", ["../x", "/etc/x", "a\n", "A", "a.b", "x" * 41])
def test_a_rooms_name_cannot_be_a_path(name):
    with pytest.raises(messages.ProtocolError):
        messages.decode(messages.MESSAGES, messages.encode(messages.Enter(name, True)))


def test_a_contact_cannot_make_anyone_look_up_a_name():
    contact = {"fingerprint": bytes(32), "address": ["a.name", 53]}
    with pytest.raises(messages.ProtocolError, match="numeric"):
        messages.decode(messages.MESSAGES, messages.encode({"type": "Redirect", "host": contact}))
