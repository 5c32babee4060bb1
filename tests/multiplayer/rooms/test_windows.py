"""A room in the window."""

import os
import subprocess

import pytest
from app.conftest import window  # noqa: F401 (a fixture)
from imgui_bundle import imgui
from meeting import move, until

from pathviz import resources
from pathviz.app.shell.opening import open_run
from pathviz.formats.recording.reader import read_recording
from pathviz.multiplayer.rooms import orders
from pathviz.multiplayer.rooms.invitation import parse_invitation
from pathviz.multiplayer.rooms.messages import Presence
from pathviz.scenario.commands import Command, GiveOrder, Stop


@pytest.fixture
def app(window):  # noqa: F811
    return window("gap-two-way", time=2).start()


def fill(app, field, text):
    app.click(field)
    app.key("A", control=True)
    app.send("on_text", text)


def host(app):
    app.until(lambda: app.work.playhead.time == 2)
    app.perform("rooms.host")
    fill(app, "name", "Ana")
    app.click("Host")
    app.until(lambda: "This is the lobby" in app.text)
    app.click("Copy the invitation")
    return imgui.get_clipboard_text()


@pytest.mark.slow
def test_a_run_is_hosted_steered_by_both_and_left_for_a_look_alone(app, company):
    work = app.work
    bo = company.join(parse_invitation(host(app)), "Zoë")
    app.until(lambda: "2 Zoë" in app.text and not work.source.room.why_not_start())
    assert bo.game.time == 2
    app.click("Start")
    app.until(lambda: bo.game.time > 3)
    app.key("SPACE")
    bo.hears("Ana paused at")
    app.until(lambda: work.playhead.time == pytest.approx(bo.game.time))

    app.key("A", control=True)
    app.click((20, 18), button=4)
    bo.hears("Ana: 50 units ordered to move to")
    until(lambda: bo.room.presences[1].selection == ((0, 49),))
    app.key("ESCAPE")
    bo.room.presence = Presence((10, 5), ((30, 40),))
    bo.give(orders.Say("déjà vu ##x %s"), move("nobody", 1, 1))
    fill(app, "chat", "here")
    app.click("tools.mark")
    app.click((30, 8))
    bo.hears("Ana marked")
    app.until(
        lambda: all(text in app.text for text in ("Zoë: déjà vu ##x %s", "Zoë's order was refused: there is no group"))
    )
    assert app.color_at((10.25, 5.5)) == [0xFF, 0x8A, 0xD8]

    app.click("rooms.look_alone")
    work.playhead.seek(1)
    bo.give(orders.Seek(50), move("west", 5, 5))
    app.until(lambda: "Zoë forked the run at 2.5 s" in app.text and bo.room.presences[1].alone_at == 1)
    assert work.playhead.time == 1
    app.click("Back to the room")
    assert (work.playhead.time, work.branch.title) == (2.5, "the room's gap-two-way, forked at 2.5 s")

    open_run(work, resources.find("head-on"))
    app.until(lambda: "Give the room this scenario" in app.places)
    app.click("Give the room this scenario")
    app.until(lambda: "This is the lobby" in app.text and bo.game.run.scenario.name == "head-on")
    app.click("rooms.leave")
    bo.hears("Zoë is now the host.")
    app.until(lambda: "You are in no room" in app.text)


@pytest.mark.slow
def test_joining_names_a_bad_invitation_and_a_desync_opens_on_the_map(app, company, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    ana = company.host()
    app.perform("rooms.join")
    app.enter(str(ana.invitation)[:-4])
    assert "The invitation is cut short or changed" in app.text
    fill(app, "invitation", str(ana.invitation))
    app.click("Join")
    app.until(lambda: "Ana starts the room" in app.text)
    ana.start()
    ana.do(lambda room: room.game.run.apply([Command(GiveOrder("b", Stop()))]))
    app.until(lambda: "Out of sync" in app.text and "first differ at" in app.text)
    assert (app.work.branches.other.title, len([*tmp_path.glob("pathviz-desync-*/*.mcap")])) == ("Ana", 4)


@pytest.mark.slow
def test_two_real_windows_see_each_others_orders(app, company, tmp_path):
    xvfb = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp"]
    with subprocess.Popen(xvfb, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as screen:
        try:
            own = os.environ | {"DISPLAY": f":{screen.stdout.readline().strip()}"}

            def press(*keys):
                subprocess.run(
                    ["xdotool", "mousemove", "600", "250", "key", "--delay", "300", *keys], env=own, check=True
                )

            other = company.run("join", host(app), "--name", "Bo", "--record", tmp_path / "bo.mcap", env=own)
            room = app.work.source.room
            app.until(lambda: len(room.game.state.members) == 2 and not room.why_not_start(), rest=0.2)
            app.click("Start")
            app.key("A", control=True)
            app.key("S")
            app.until(lambda: "Ana: 50 units ordered to stop" in app.text, rest=0.1)
            app.until(lambda: press("ctrl+a", "h") or "Bo: 50 units ordered to hold" in app.text, rest=0.5)
            press("ctrl+q")
            assert other.process.wait(60) == 0
        finally:
            screen.terminate()
    seen = [one.commands[0].origin for one in read_recording(tmp_path / "bo.mcap").interventions]
    assert seen[:2] == ["Ana", "Bo"]
