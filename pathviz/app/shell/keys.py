"""The keys in force: the keymap's defaults, with the user's changes."""

from collections.abc import Mapping
from functools import partial

from pathviz.app.shell.keymap import ENTRIES, SECOND_KEYS, UNLISTED
from pathviz.app.shell.settings_file import SettingsFile
from pathviz.app.shell.workspace import Workspace
from pathviz.formats.keys_file import key_label, keys_text, read_keys


def default_key(action_id: str) -> str:
    return ENTRIES.get(action_id, UNLISTED).key


class KeyBindings:
    """The user's changes to the keys. An action loses its default key if the user has given that to another."""

    def __init__(self) -> None:
        self.file = SettingsFile[Mapping[str, str]]({}, partial(read_keys, actions=ENTRIES), keys_text)

    def key(self, action_id: str) -> str:
        changed, default = self.file.value, default_key(action_id)
        return changed.get(action_id, "" if default in changed.values() else default)

    def actions_by_key(self) -> dict[str, str]:
        second = {key: id for id, key in SECOND_KEYS.items() if id not in self.file.value}
        return second | {key: id for id in ENTRIES if (key := self.key(id))}

    def bind(self, keys: Mapping[str, str]) -> None:
        """Gives actions these keys, by id. Any other action that had one of them is left with none."""

        def change(changed: Mapping[str, str]) -> dict[str, str]:
            others = {id: "" if key in keys.values() else key for id, key in changed.items()}
            return {id: key for id, key in (others | dict(keys)).items() if key != default_key(id)}

        self.file.change(change)

    def reset_all(self) -> None:
        self.file.change(lambda _: {})


def bound_key(work: Workspace, action_id: str) -> str:
    """Returns the key of an action, such as "Ctrl+S", or an empty string if it has none."""
    return work.state(KeyBindings).key(action_id)


def key_of(work: Workspace, action_id: str) -> str:
    """Returns the key of an action, for a hint or a message. If it has none, this is its place in the menus."""
    if key := bound_key(work, action_id):
        return key_label(key)
    return " > ".join((*ENTRIES.get(action_id, UNLISTED).menus, work.actions[action_id].label.rstrip(".")))
