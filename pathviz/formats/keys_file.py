"""The file of the keys that the user has changed, and how a key is spelt."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from string import ascii_uppercase, digits

from pathviz.errors import InputError, error_at, quoted, suggestion
from pathviz.formats.yaml.editing import edited
from pathviz.formats.yaml.layout import read_layout
from pathviz.formats.yaml.values import Value, parse_yaml, without_tabs

VERSION = 1
MODIFIERS = ("Ctrl", "Alt", "Shift")
PUNCTUATION = {
    **{".": "Period", ",": "Comma", "-": "Minus", "=": "Equals", "[": "LeftBracket", "]": "RightBracket"},
    **{"/": "Slash", "\\": "Backslash", ";": "Semicolon", "'": "Apostrophe", "`": "Backtick"},
}
KEY_NAMES = (
    *ascii_uppercase,
    *digits,
    *(f"F{number}" for number in range(1, 13)),
    *PUNCTUATION,
    *("Space", "Enter", "Esc", "Backspace", "Insert", "Delete", "Home", "End", "PgUp", "PgDn"),
    *("Left", "Right", "Up", "Down"),
)
_SPELLINGS = {
    **{name.lower(): name for name in KEY_NAMES},
    **{word.lower(): sign for sign, word in PUNCTUATION.items()},
    **{"escape": "Esc", "return": "Enter", "del": "Delete", "ins": "Insert", "pageup": "PgUp", "pagedown": "PgDn"},
}
_MODIFIER_SPELLINGS = {name.lower(): name for name in MODIFIERS} | {"control": "Ctrl", "cmd": "Ctrl", "option": "Alt"}
_NO_KEY = "none"
_NEW_FILE = f"""\
# The keys that you have changed in pathviz. Each line gives an action's id and its key, or "{_NO_KEY}".
# Help > Keys and mouse shows each id. The window reads this file again whenever it is saved.
format: {VERSION}
"""


def parse_key(text: str) -> str:
    """Returns a key in the one spelling that pathviz uses, such as "Ctrl+Shift+P". "none" gives an empty string."""
    *held, name = "".join(text.lower().split()).split("+")
    if not held and name in ("", _NO_KEY):
        return ""
    if not name:
        raise InputError(f'{quoted(text)} has no key after its last "+". The key with the plus sign is Equals.')
    for word in held:
        if word not in _MODIFIER_SPELLINGS:
            raise InputError(f"{quoted(word)} is not Ctrl, Alt or Shift, in {quoted(text)}")
    if name not in _SPELLINGS:
        raise InputError(f"there is no key {quoted(text)}. Write one like G, F6, Space, PgUp, Comma or Ctrl+Shift+K.")
    modifiers = {_MODIFIER_SPELLINGS[word] for word in held}
    return "+".join([*(one for one in MODIFIERS if one in modifiers), _SPELLINGS[name]])


def key_label(key: str) -> str:
    """Returns a key as the window shows it, with a word for a mark that is too small to see."""
    return _in_words(key) if key.endswith(tuple(".,-;'`")) else key


def _in_words(key: str) -> str:
    """Returns a key with a word for its punctuation mark, so that it needs no quotes in YAML."""
    return key[:-1] + PUNCTUATION[key[-1]] if key[-1:] in PUNCTUATION else key


def read_keys(path: Path, text: str, actions: Collection[str]) -> tuple[dict[str, str], list[InputError]]:
    """Returns each changed key by its action's id, and an error for each line that had to be left out."""
    keys: dict[str, str] = {}
    lines: dict[str, int] = {}  # on which each key is given
    mistakes = []
    for action, value in _entries(path, text).items():
        try:
            if action not in actions:
                raise InputError(f"there is no action {quoted(action)}. {suggestion(action, actions)}")
            if not isinstance(value.content, str):
                raise InputError(f'{action} needs one key, or "{_NO_KEY}"')
            if (key := parse_key(value.content)) and key in lines:
                raise InputError(f"{key_label(key)} is also given on line {lines[key]}, and a key can have one action")
        except InputError as error:
            mistakes.append(error_at(path, value.key_line, str(error)))
        else:
            keys[action], lines[key] = key, value.key_line
    return keys, mistakes


def _entries(path: Path, text: str) -> dict[str, Value]:
    if _is_blank(text):
        return {}
    document = parse_yaml(path, text)
    document.check_format(VERSION)
    return {name: value for name, value in document.entries("the file").items() if name != "format"}


def _is_blank(text: str) -> bool:
    return not re.sub(r"#.*|\A---", "", text).strip()


def keys_text(old: str, keys: Mapping[str, str]) -> str:
    """Returns the file's text with these keys. Its comments and its other lines stay as the user wrote them."""
    text = without_tabs(old)
    if _is_blank(text):
        text = (text.rstrip() + "\n" + _NEW_FILE).lstrip()
    root = read_layout(text)
    values = {"format": VERSION} if "format" in root.data or not keys else {}
    written = {action: _in_words(key) or _NO_KEY for action, key in keys.items()}
    for action in written.keys() & root.data.keys():
        if parse_key(str(root.data[action])) == keys[action]:
            written[action] = root.data[action]
    return edited(text, root, values | written)
