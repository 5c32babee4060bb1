"""Recordings for tests."""

from pathlib import Path

from pathviz.formats.recording.reader import read_recording
from pathviz.formats.recording.recorder import recording_to
from pathviz.scenario import commands
from pathviz.scenario.commands import Command, Intervention
from pathviz.scenario.unit_types import BUILT_IN
from pathviz.sources.run import Run
from pathviz.world.ground import Rect, Tile

PINNED = Path(__file__).parent / "sim" / "pinned.yaml"
STORED = Path(__file__).parent / "formats" / "stored"


def given(tick, *actions):
    return Intervention(tick, tuple(Command(action, origin="window") for action in actions))


MEDDLING = (  # with the pinned scenario: one of each kind of command that a window gives
    given(20, commands.SetParameters((("look_ahead", 2.0),))),
    given(50, commands.Spawn("late", BUILT_IN["villager"], 1, area=Rect(1, 1, 4, 4))),
    given(100, commands.GiveOrder((0,), commands.Patrol(((2.5, 2.5), (4.5, 1.5))))),
    given(100, commands.SetUnitType(BUILT_IN["villager"].tuned({"speed": 2}))),
    given(130, commands.Paint(Rect(0, 0, 1, 1), Tile.TREES)),
)


def record(path, scenario, agenda=(), bookmarks=()):
    """Runs it to its end, and opens the file."""
    with recording_to(path, scenario) as recorder:
        list(Run(scenario, recorder, agenda=agenda).frames())
        recorder.set_bookmarks(tuple(bookmarks))
    return read_recording(path)


def content_of(timeline, until=float("inf")):
    """All that its frames show, in a form that can be compared."""
    return [
        (frame.time, frame.units.tobytes(), frame.events.tobytes(), frame.hashes.tobytes(), frame.ground.digest)
        for frame in timeline.between(-1, until)
    ]
