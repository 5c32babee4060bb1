import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pathviz.multiplayer.lab.simulated_network import SimulatedLink
from pathviz.multiplayer.lockstep.channel import Channel, ProtocolError
from pathviz.multiplayer.lockstep.checksum import RunningChecksum
from pathviz.multiplayer.lockstep.messages import decode
from pathviz.multiplayer.lockstep.packets import PAYLOAD, Packet, PacketKind, pack, unpack
from pathviz.scenario.network.settings import LinkSettings

STEP = 0.01


def carry(messages, link, seed=1, uses_mask=True, twice=False, loses=lambda packet: False, seconds=300):
    """What arrives, and when the last of it does."""
    sender, receiver, got = Channel(7, 0), Channel(7, 0, uses_mask), []
    there, back = SimulatedLink(f"{seed} there", link), SimulatedLink(f"{seed} back", link)
    for step in range(round(seconds / STEP)):
        now = step * STEP
        if step == 100:  # by when they know the round trip
            for message in messages:
                sender.send(message, twice)
        for channel, way in ((sender, there), (receiver, back)):
            for packet in channel.poll(now):
                if not loses(unpack(packet.data, 7)):
                    way.send(packet.data, now)
        got += [one.message for data, at in there.arrivals(now) for one in receiver.receive(data, at)]
        for data, at in back.arrivals(now):
            sender.receive(data, at)
        if step > 100 and len(got) >= len(messages):
            break
    return got, now - 1


@settings(max_examples=25)
@given(st.lists(st.integers(0, 3000), min_size=1, max_size=30), st.integers(0, 999), st.booleans(), st.floats(0, 0.4))
def test_every_message_arrives_once_and_in_order(sizes, seed, uses_mask, loss):
    messages = [bytes([number]) * size for number, size in enumerate(sizes)]
    link = LinkSettings(delay=30, jitter=40, loss=loss, burst=3, duplication=0.2, reordering=0.3, corruption=0.1)
    assert carry(messages, link, seed, uses_mask)[0] == messages


def test_the_mask_recovers_many_packets_in_one_round_trip():
    def loses(packet):
        return packet.kind is PacketKind.DATA and packet.sequence % 2 == 0

    messages, link = [bytes(PAYLOAD - 4)] * 20, LinkSettings(delay=50)
    assert carry(messages, link, loses=loses)[1] < 0.25
    assert carry(messages, link, uses_mask=False, loses=loses)[1] > 10 * 0.1


def test_a_lost_last_packet_is_recovered_and_sooner_if_it_is_doubled():
    link, loses = LinkSettings(delay=50), lambda packet: packet.kind is PacketKind.DATA
    (got, asked), (_, doubled) = (carry([b"end"], link, twice=twice, loses=loses) for twice in (False, True))
    assert got == [b"end"]
    assert doubled < 0.1 < 0.15 < asked < 0.3


def test_more_than_a_window_of_packets_gets_through():
    assert carry([big := bytes(range(256)) * 2000], LinkSettings(loss=0.05))[0] == [big]


def test_a_packet_of_another_connection_or_with_any_bit_flipped_is_passed_over():
    (old := Channel(1, 0)).send(b"hello")
    data, number = old.poll(0)[0].data, int.from_bytes(old.poll(0.2)[0].data)
    assert Channel(2, 0).receive(data, 0) == []
    assert [one.message for one in Channel(1, 0).receive(data, 0)] == [b"hello"]
    assert all(unpack((number ^ 1 << bit).to_bytes(31), 1) is None for bit in range(31 * 8))


@pytest.mark.parametrize(
    "packet",
    [
        Packet(PacketKind.HEARTBEAT, 0, 0, 0, 5, 0),
        Packet(PacketKind.DATA, 0, 0, 0, 0, 10**6),
        Packet(PacketKind.DATA, 0, 0, 0, 0, 0, b"~" * 9),
    ],
)
def test_what_no_peer_would_send_is_refused(packet):
    with pytest.raises(ProtocolError):
        Channel(1, 0).receive(pack(packet, 1), 0)


@settings(max_examples=100)
@given(st.binary(max_size=40))
def test_any_bytes_are_a_message_or_an_error(data):
    try:
        assert type(decode(b"\x93\x05" + data)).__name__ == "Pong"
    except ProtocolError as error:
        assert "makes no sense" in str(error)  # noqa: PT017


@pytest.mark.parametrize("order", [(0, 2), (0, 0), (1, 0)], ids=["dropped", "repeated", "reordered"])
def test_the_check_above_notices(order):
    sender, receiver = RunningChecksum(), RunningChecksum()
    sealed = [sender.seal(b"same") for _ in range(3)]
    with pytest.raises(ProtocolError, match="dropped, repeated, reordered"):
        [receiver.check(sealed[number]) for number in order]
