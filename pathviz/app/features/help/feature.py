"""The action that opens the list of keys, and the steps by which a key is changed in it."""

from dataclasses import dataclass

from pathviz.app.shell.actions import UiAction
from pathviz.app.shell.feature import Feature
from pathviz.app.shell.keys import KeyBindings
from pathviz.app.shell.parts import Dialog
from pathviz.app.shell.workspace import Workspace

HELP = Dialog("Keys and mouse", size=(1240, 900))


@dataclass
class Rebinding:
    action: str = ""  # the id of the action whose key is being changed
    wanted: str = ""  # the key that was pressed for it, if another action has that
    holder: str = ""  # the id of that other action
    is_resetting_all: bool = False  # the user is being asked whether to


def offer_key(work: Workspace, key: str) -> None:
    """Gives the action that is being changed this key, or none. If another action has the key, the user is asked."""
    state, keys = work.state(Rebinding), work.state(KeyBindings)
    holder = keys.actions_by_key().get(key, state.action)
    if holder != state.action and holder in work.actions and keys.key(holder) == key:
        state.wanted, state.holder = key, holder
    else:
        keys.bind({state.action: key})
        work.reset_state(Rebinding)


def settle_clash(work: Workspace, swaps: bool) -> None:
    """Takes the wanted key from the action that has it. That one gets the old key if `swaps`, and otherwise none."""
    state, keys = work.state(Rebinding), work.state(KeyBindings)
    keys.bind({state.action: state.wanted} | ({state.holder: keys.key(state.action)} if swaps else {}))
    work.reset_state(Rebinding)


def _open(work: Workspace) -> None:
    work.reset_state(Rebinding)
    work.open_dialog(HELP)


FEATURE = Feature(actions=(UiAction("help.keys", "Keys and mouse...", _open),))
