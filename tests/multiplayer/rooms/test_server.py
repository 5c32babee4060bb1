"""`pathviz serve`, as a process of its own."""

import psutil
import pytest
from meeting import agreed, move, until

from pathviz.formats.recording.reader import read_recording
from pathviz.multiplayer.rooms import messages, orders
from pathviz.multiplayer.rooms.invitation import parse_invitation
from pathviz.sources.opening import open_file


@pytest.mark.slow
def test_a_server_holds_rooms_saves_them_and_resumes_after_it_is_killed(company, pathviz, tmp_path):
    server = company.run("serve", "--listen", ":0", "--folder", tmp_path, "--save-every", 1000)
    line, save = server.invitation, tmp_path / "room-head-on.mcap"
    invitation = parse_invitation(line)
    assert "has no room that is open" in company.visit("Bo", invitation=invitation).refusal()
    ana, bo = company.host(invitation=invitation), company.join(invitation, "Bo")
    other = company.host("plain-sight", "Cy", invitation=invitation, room="other")
    assert (
        'has a room "other" already'
        in company.visit("Di", invitation=invitation, room="other", content=open_file("head-on")).refusal()
    )
    assert parse_invitation(str(other.invitation)).room == "other"
    company.join(other.invitation, "Flo").leave()
    other.hears("Flo is out of the room")
    assert 'Did you mean "other"?' in company.visit("Di", invitation=invitation, room="othre").refusal()

    def listed():
        return [(room["name"], room["participants"]) for room in pathviz("join", line, "--list", "--json")[1]["rooms"]]

    until(lambda: listed() == [("head-on", 2), ("other", 1)], listed)  # the server may hear of Flo last
    assert "another server is using this folder" in pathviz("serve", "--folder", tmp_path)[1]

    ana.start()
    bo.give(move("a", 3, 3), orders.Say("kept"))
    ana.hears("Bo: kept")
    agreed(ana, bo)
    assert (ana.room.cell(1, 2).relayed, other.names, read_recording(save).interventions) == (True, ["Cy"], [])
    bo.save()
    bo.hears("only the room's host can do that")
    ana.save()
    ana.hears("The room is saved on the server.")
    digest, first = ana.game.run.sim.digest(), ana.room
    other.give(orders.Close())
    assert (other.refusal(), sorted(path.name for path in tmp_path.iterdir())) == ("", ["keys.txt", "lock", save.name])

    server.kill()
    again = company.run("serve", "--listen", f":{invitation.address.port}", "--folder", tmp_path, "--save-every", 0.3)
    assert again.invitation == line
    until(
        lambda: ana.room is not first and all(one.is_in and len(one.names) == 2 for one in (ana, bo)),
        lambda: ana.text + bo.text,
    )
    assert {one.game.run.sim.digest() for one in (ana, bo)} == {digest}
    assert bo.game.run.timeline.remarks[0].text == "kept"
    ana.give(orders.Say("saved unasked"))
    until(lambda: read_recording(save).timeline.remarks[-1].text == "saved unasked")

    rude = company.join(invitation, "Mal")
    rude.do(lambda room: [room.transport.send(peer, messages.FilePiece(0, b"unasked")) for peer in room.epoch.peers])
    ana.hears("Mal is out of the room")
    rude.leave()
    bad = company.join(invitation, "Eve")
    bad.do(lambda room: bad._connector.quic.send(invitation.fingerprint, messages.Welcome(room.game.state)))
    again.says("a participant was dropped: it sent a server what is not for one")
    assert {one.laddr.ip for one in psutil.Process(again.process.pid).net_connections("udp")} == {"127.0.0.1"}
    assert "Bo" in ana.names
    again.process.terminate()
    assert again.process.wait(60) == 0
