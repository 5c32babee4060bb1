"""Performs the action whose key was pressed."""

from functools import cache

from imgui_bundle import imgui

from pathviz.app.shell.keymap import SECOND_KEYS
from pathviz.app.shell.keys import bound_key
from pathviz.app.shell.workspace import Workspace

_KEY_NAMES = {
    ".": "period",
    ",": "comma",
    "[": "left_bracket",
    "]": "right_bracket",
    "=": "equal",
    "-": "minus",
    "Esc": "escape",
    "PgUp": "page_up",
    "PgDn": "page_down",
}
_KEY_NAMES |= {arrow: f"{arrow.lower()}_arrow" for arrow in ("Left", "Right", "Up", "Down")}


def handle_keys(work: Workspace) -> None:
    if imgui.get_io().want_text_input or work.dialog or work.error:
        return
    for id, key in (*((id, bound_key(work, id)) for id in work.actions), *SECOND_KEYS.items()):
        if key and (action := work.actions.get(id)):
            flags = imgui.InputFlags_.route_global.value | (imgui.InputFlags_.repeat.value if action.repeats else 0)
            if not imgui.shortcut(_chord(key), flags):
                continue
            if action.is_possible(work):
                action.perform(work)
            else:
                work.notify(action.why_not(work))


@cache
def _chord(keys: str) -> int:
    """Returns imgui's code for a text such as "Ctrl+S"."""
    *modifiers, name = keys.split("+")
    key = getattr(imgui.Key, _KEY_NAMES.get(name) or ("_" + name if name.isdigit() else name.lower()))
    return int(key.value + sum(getattr(imgui.Key, f"mod_{modifier.lower()}").value for modifier in modifiers))
