"""The action that opens the command palette."""

from dataclasses import dataclass, field

from pathviz.app.shell.actions import UiAction
from pathviz.app.shell.feature import Feature
from pathviz.app.shell.keymap import PALETTE_ACTION
from pathviz.app.shell.parts import Dialog
from pathviz.app.shell.workspace import Workspace

PALETTE = Dialog("Find a command", size=(640, 430), position=(0.5, 0.25), is_one_field=True)


@dataclass
class PaletteState:
    query: str = ""
    row: int = 0  # that Enter would run
    used: list[str] = field(default_factory=list)  # the ids of the commands that were run, the latest first


def _open(work: Workspace) -> None:
    state = work.state(PaletteState)
    state.query, state.row = "", 0
    work.open_dialog(PALETTE)


FEATURE = Feature(actions=(UiAction(PALETTE_ACTION, "Find a command...", _open),))
