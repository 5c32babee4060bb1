"""What orders do, with no network."""

import json
from dataclasses import replace
from itertools import count

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from meeting import move
from recorded import STORED

from pathviz.errors import InputError
from pathviz.formats.recording import keyframes
from pathviz.formats.recording.chunk_writer import save_recording
from pathviz.formats.recording.documents import write_command
from pathviz.formats.recording.reader import read_recording
from pathviz.multiplayer.lockstep.channel import ProtocolError
from pathviz.multiplayer.lockstep.messages import PeerOrder
from pathviz.multiplayer.rooms import messages, orders
from pathviz.multiplayer.rooms.game import SharedGame, run_for
from pathviz.multiplayer.rooms.log import RoomLog
from pathviz.multiplayer.rooms.transfer import RecordingReceiver, RecordingSender
from pathviz.scenario import commands
from pathviz.scenario.commands import Command
from pathviz.scenario.network.settings import Arrangement
from pathviz.scenario.unit_types import BUILT_IN
from pathviz.sources.opening import open_file
from pathviz.sources.run import Run
from pathviz.world.ground import Rect, Tile

pytestmark = pytest.mark.usefixtures("kernels")
SERIALS = count(1)


def member(name):
    return messages.Member(name, messages.Contact(name.encode().ljust(32)))


def game_of(scenario="head-on", starts=True):
    state = messages.SharedState({1: member("Ana"), 2: member("Bo")}, Arrangement.PEER_TO_PEER, last_id=2)
    game = SharedGame(run_for(open_file(scenario)), state, RoomLog())
    give(game, 1, *[orders.Play()] * starts)
    return game


def give(game, author, *given):
    """Returns what the log then says."""
    before = game.log.count
    game.begin_turn(
        [PeerOrder(author, next(SERIALS), one if isinstance(one, bytes) else messages.encode(one)) for one in given]
    )
    return [line.text for line in game.log.after(before)]


def play(game, beats):
    for _ in range(beats):
        game.tick()


def copied(game):
    game.recorder.flush()
    copy = RecordingReceiver()
    for piece in RecordingSender().pieces(game.recorder.file):
        copy.add(piece)
    return copy.read()


@pytest.mark.parametrize("speed", [1, 16])
def test_with_no_commands_a_room_is_the_scenarios_own_run_and_pauses_at_its_end(speed):
    game, plain = game_of("wait-at-the-gate"), Run(open_file("wait-at-the-gate"), forgets=True)
    give(game, 2, orders.SetSpeed(speed))
    while game.state.is_playing:
        game.tick()
    assert len([*plain.frames()]) == game.run.sim.tick + 1
    assert game.ending[1] == plain.sim.digest()


def test_the_position_is_shared_and_a_command_in_the_past_forks():
    game = game_of()
    play(game, 130)
    assert give(game, 2, orders.Seek(10), orders.Seek(111), orders.StepTicks(-1)) == ["Bo went to 5.5 s."]
    give(game, 1, orders.Play())
    play(game, 5)
    before = game.run
    assert (game.state.position, before.sim.tick) == (115, 130)
    assert give(game, 2, move("nobody", 3, 3)) == ['Bo\'s order was refused: there is no group "nobody"']
    assert game.run is before
    assert give(game, 2, move("a", 3, 3)) == ["Bo forked the run at 5.75 s.", "Bo: a ordered to move to 3, 3"]
    assert (game.run.sim.tick, before.timeline.end) == (115, 6.5)
    assert game.recorder.recording.interventions[-1].commands[0].origin == "Bo"
    give(game, 2, orders.Seek(1e9), orders.StepTicks(1))
    assert game.state.position == game.run.sim.tick == 116


def test_each_refusal_has_a_reason():
    game, load = game_of(starts=False), orders.Load.of(open_file("plain-sight"))
    assert give(game, 2, orders.Play(), move("a", 3, 3), load, orders.Close(), orders.Admit(member("Cy"))) == [
        "Bo's order was refused: only the host, Ana, can start",
        "Bo's order was refused: the room has not started",
        *["Bo's order was refused: only the host, Ana, can do that"] * 3,
    ]
    assert give(game, 1, orders.Play(), load)[1] == "Ana picked the scenario plain-sight."
    assert not game.state.has_started
    assert game.run.sim.digest() == Run(open_file("plain-sight")).sim.digest()


def test_nothing_changes_after_the_turn_that_admits_somebody():
    game = game_of()
    assert give(game, 1, orders.Admit(messages.Member("Bo", messages.Contact(bytes(32))))) == ["Bo 3 came in."]
    digest, game.players = game.digest(), lambda: [1]
    play(game, 5)
    assert (give(game, 1, move("a", 3, 3)), game.digest()) == ([], digest)


def test_chat_stays_text_and_is_kept_through_a_fork_a_copy_and_a_file(tmp_path):
    game, text = game_of(), "déjà %s ##x $(rm) \x1b[2J\n<b>"
    play(game, 20)
    assert give(game, 2, orders.Say(text), orders.Say("", (4, 5))) == [
        "Bo: déjà %s ##x $(rm) \\x1b[2J\\n<b>",
        "Bo marked 4, 5",
    ]
    give(game, 1, orders.Seek(3), move("a", 3, 3), orders.Say("later"))
    save_recording(copied(game), tmp_path / "room.mcap")
    assert (kept := read_recording(tmp_path / "room.mcap").timeline.remarks) == game.run.timeline.remarks
    assert [(one.time, one.author, one.at) for one in kept] == [(1, "Bo", None), (1, "Bo", (4, 5)), (0.15, "Ana", None)]


def test_the_stored_recording_of_a_room_opens():
    said = [str(remark) for remark in read_recording(STORED / "room-1.mcap").timeline.remarks]
    assert said == ["Bob marked 4, 4: look", "Ana: héllo"]


def test_a_second_copy_sends_only_what_is_new():
    game, sender, copy, sizes = game_of(), RecordingSender(), RecordingReceiver(), []
    for beats in (300, 10):
        play(game, beats)
        game.recorder.flush()
        sizes.append(sum(copy.add(piece) or len(piece.data) for piece in sender.pieces(game.recorder.file)))
    assert sizes[1] < sizes[0] / 10
    assert run_for(copy.read()).sim.digest() == game.run.sim.digest()
    with pytest.raises(ProtocolError, match="out of place"):
        copy.add(messages.FilePiece(copy.size + 1, b"x"))


@pytest.mark.parametrize(("field", "value"), [("order", 10**6), ("x", -1), ("waypoint", 10**9), ("blocked_by", 2)])
def test_a_snapshot_is_validated_before_any_kernel_reads_it(monkeypatch, field, value):
    def tampered(snapshot, *rest):
        snapshot.tables["units"][field] = value
        return keyframes.pack_keyframe(snapshot, *rest)

    game = game_of()
    monkeypatch.setattr("pathviz.formats.recording.recorder.pack_keyframe", tampered)
    play(game, 110)
    monkeypatch.setattr("pathviz.sources.run.restore", lambda *_: pytest.fail("it reached the engine"))
    with pytest.raises(InputError, match="damaged"):
        run_for(copied(game))


def test_no_order_or_recording_takes_up_a_plugin():
    game = game_of()
    taking_up = Command(commands.SetParameters(()), origin=f"plug-in evil.py, version {'0' * 16}")
    give(game, 2, orders.Do(json.dumps([write_command(taking_up)]).encode()))
    [given] = (recording := copied(game)).interventions
    assert (game.run.plugin_hooks, given.commands[0].origin) == (None, "Bo")
    recording.interventions[0] = replace(given, commands=(taking_up,))
    with pytest.raises(InputError, match="with a plug-in"):
        run_for(recording)


@pytest.mark.parametrize("order", [b"", b"\xc1", b"\x91" * 5000, orders.Do(b"[{}]"), orders.Load(b"{}", b"junk")])
def test_an_order_that_makes_no_sense_is_an_offence_and_changes_nothing(order):
    game = game_of()
    digest = game.digest()
    assert (give(game, 1, order), game.digest(), [peer for peer, _ in game.violations]) == ([], digest, [1])


ACTIONS = [
    commands.Spawn("c", BUILT_IN["villager"], 2, area=Rect(8, 2, 3, 3), leave=Rect(1, 1, 1, 1)),
    commands.Spawn("d", BUILT_IN["villager"], 1, at=((9, 6),)),
    commands.GiveOrder((0, 1), commands.Patrol(((2, 2), (5, 5)))),
    commands.GiveOrder("a", commands.Attack("b"), (0,)),
    commands.GiveOrder("a", commands.Gather("hut", "hut")),
    commands.Remove("b", (0,)),
    commands.Build("hut", Rect(12, 1, 2, 2), frozenset("1")),
    commands.Paint(Rect(12, 5, 2, 2), Tile.ROCK),
    commands.SetHeight(Rect(1, 1, 2, 2), 3),
    commands.SetParameters((("wait_limit", 3.0),)),
    commands.SetUnitType(BUILT_IN["swordsman"]),
]
NUMBERS = st.sampled_from([0, -1, 1, 0.5, 22.99, 23, 1e-9, 80_000, -80_000, 2**31])
VALUES = st.one_of(
    NUMBERS, st.lists(NUMBERS, max_size=4), st.sampled_from([None, "", "a", "é\0", {}, [[]], [[0, 0]], [[-5, 9e3]]])
)


@settings(max_examples=150)
@given(st.lists(st.tuples(st.sampled_from(ACTIONS), st.integers(0, 9), VALUES), min_size=1, max_size=4))
@pytest.mark.slow
def test_no_command_breaks_the_room(edits):
    game = game_of()
    for action, place, value in edits:
        document = write_command(Command(action))
        document[[*document][3:][place % (len(document) - 3)]] = value
        give(game, 2, orders.Do(json.dumps([document]).encode()))
        play(game, 2)
    assert np.isfinite(game.run.timeline.last.positions).all()
    assert run_for(copied(game)).sim.digest() == game.run.sim.digest()
