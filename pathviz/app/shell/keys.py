"""The keys in force: the keymap's defaults, with the user's changes."""

from pathviz.app.shell.keymap import ENTRIES, UNLISTED
from pathviz.app.shell.workspace import Workspace


def bound_key(work: Workspace, action_id: str) -> str:
    """Returns the key of an action, such as "Ctrl+S", or an empty string if it has none."""
    return ENTRIES.get(action_id, UNLISTED).key


def key_of(work: Workspace, action_id: str) -> str:
    """Returns the key of an action, for a hint or a message. If it has none, this is its place in the menus."""
    if key := bound_key(work, action_id):
        return key
    return " > ".join((*ENTRIES.get(action_id, UNLISTED).menus, work.actions[action_id].label.rstrip(".")))
