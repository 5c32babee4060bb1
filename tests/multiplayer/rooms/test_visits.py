"""Whole participants, on loopback."""

from dataclasses import replace

import psutil
import pytest
from meeting import agreed, move, until

from pathviz.formats.recording.reader import read_recording
from pathviz.multiplayer.rooms import messages, orders
from pathviz.multiplayer.rooms.quic import link
from pathviz.scenario.commands import Command, GiveOrder, Stop
from pathviz.scenario.network.settings import Arrangement
from pathviz.sources.opening import open_file


@pytest.mark.parametrize("arrangement", [Arrangement.PEER_TO_PEER, Arrangement.FORWARDING])
@pytest.mark.slow
def test_people_come_and_go_and_every_order_runs_once(company, arrangement, tmp_path):
    ana = company.host(arrangement=arrangement)
    bo = company.join(ana.invitation, "Bo", record=tmp_path / "bo.mcap")
    ana.start()
    ana.give(orders.SetSpeed(8), orders.Say("before Cy"))
    until(lambda: ana.game.time > 6)
    cy = company.visit("Cy", invitation=bo.invitation)  # who is not the host, and sends it on
    for step in range(40):  # across the change of epochs
        bo.give(move("a", 2 + step / 4, 2))
        until(lambda: len(bo.room.pending) < 4)
    until(lambda: not bo.room.pending)
    agreed(bo, ana, cy.settled())
    assert ("Ana: before Cy" in cy.text, cy.game.run.timeline.start) == (True, 0)
    ana.leave()
    cy.hears("Bo is now the host.")
    di = company.join(cy.invitation, "Di")
    di.give(orders.Seek(20), move("b", 9, 6))
    bo.hears("Di forked the run at 1 s.")
    agreed(di, bo, cy)
    assert (di.names, ana.error) == (["Bo", "Cy", "Di"], "")
    given = [one.commands[0] for one in ana.game.recorder.recording.interventions]
    assert [(one.origin, one.action.task.to[0]) for one in given] == [("Bo", 2 + step / 4) for step in range(40)]
    bo.give(orders.Close())
    assert [guest.refusal() for guest in (bo, cy, di)] == [""] * 3
    assert read_recording(tmp_path / "bo.mcap").interventions[-1].commands[0].origin == "Di"


def test_nobody_gets_in_or_learns_anything_without_the_whole_invitation(company, monkeypatch):
    ana, sent = company.host(), []
    monkeypatch.setattr(
        link.QuicLink,
        "send",
        lambda self, note, send=link.QuicLink.send: (self.is_closed or sent.append(note), send(self, note)),
    )
    forged = company.visit("Eve", invitation=replace(ana.invitation, fingerprint=bytes(32)))
    assert ("so the secret was not sent" in forged.refusal(), sent) == (True, [])
    guess = company.visit("Eve", invitation=replace(ana.invitation, secret=bytes(20)))
    assert guess.refusal().endswith("the invitation's secret is wrong")
    assert ({type(note) for note in sent}, ana.names) == ({messages.Hello}, ["Ana"])


def test_nothing_listens_beyond_loopback_unless_asked(company):
    company.join(company.host().invitation, "Bo")
    assert {one.laddr.ip for one in psutil.Process().net_connections("udp")} == {"127.0.0.1"}


def test_another_engine_is_refused_with_both_named(company, monkeypatch):
    ana, hello = company.host(), messages.Hello
    monkeypatch.setattr(
        link.QuicLink,
        "send",
        lambda self, note, send=link.QuicLink.send: send(
            self,
            hello(note.secret, "revision 99", note.certificate, note.signature) if isinstance(note, hello) else note,
        ),
    )
    refusal = company.visit("Bo", invitation=ana.invitation).refusal()
    assert refusal.endswith(f"the engines differ: it has {messages.ENGINE_VERSION}, and you have revision 99")


@pytest.mark.slow
def test_the_labs_conditions_lie_over_a_real_link_and_a_grey_cell_blocks_the_start(company, tmp_path):
    ana = company.host(record=tmp_path / "a.mcap")
    bo = company.join(ana.invitation, "Bo", network={"delay": 110, "duplication": 0.1, "corruption": 0.05})
    until(lambda: not ana.room.why_not_start())
    assert ana.room.cell(1, 2).ms >= 220
    bo.set_conditions({"cut": 1})
    until(ana.room.why_not_start)
    ana.give(orders.Play())
    ana.hears("The room cannot start while a cell is grey: ")
    bo.set_conditions({})
    ana.start()
    ana.give(orders.Say("in the first"), orders.Load.of(open_file("gap-two-way")))
    agreed(ana, bo)
    assert bo.game.run.scenario.name == "gap-two-way"
    ana.leave()
    assert [read_recording(tmp_path / name).scenario.name for name in ("a.mcap", "a-2.mcap")] == [
        "head-on",
        "gap-two-way",
    ]


def test_on_a_desync_everyone_has_both_recordings_and_the_first_difference(company, tmp_path):
    ana = company.host(keep=tmp_path)
    bo, cy = (company.join(ana.invitation, name, keep=tmp_path) for name in ("Bo", "Cy"))
    ana.start()
    until(lambda: bo.game.time > 0.3)
    ticks = []
    bo.do(lambda room: (ticks.append(room.game.run.sim.time), room.game.run.apply([Command(GiveOrder("b", Stop()))])))
    assert [guest.refusal() for guest in (ana, bo, cy)] == [""] * 3
    assert [guest.evidence.names for guest in (ana, bo, cy)] == [["Ana", "Bo"], ["Bo", "Ana"], ["Cy", "Bo"]]
    assert {guest.evidence.desync.first.time for guest in (ana, bo, cy)} == {*ticks}
    assert [len(read_recording(file).interventions) for file in cy.evidence.files] == [0, 1]
