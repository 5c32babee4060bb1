"""Performs the action whose key was pressed, and gives Esc to the innermost thing that is open."""

from functools import cache

from imgui_bundle import imgui

from pathviz.app.shell.keymap import PALETTE_ACTION
from pathviz.app.shell.keys import KeyBindings
from pathviz.app.shell.workspace import Workspace
from pathviz.formats.keys_file import KEY_NAMES

_IMGUI_NAMES = {
    **{".": "period", ",": "comma", "[": "left_bracket", "]": "right_bracket", "=": "equal", "-": "minus"},
    **{"/": "slash", "\\": "backslash", ";": "semicolon", "'": "apostrophe", "`": "grave_accent"},
    **{"Esc": "escape", "PgUp": "page_up", "PgDn": "page_down"},
    **{arrow: f"{arrow.lower()}_arrow" for arrow in ("Left", "Right", "Up", "Down")},
}
_KEYS = {
    name: getattr(imgui.Key, _IMGUI_NAMES.get(name) or ("_" + name if name.isdigit() else name.lower()))
    for name in KEY_NAMES
}
_NO_CONTROL = 1  # an id that no control has


def handle_keys(work: Workspace) -> None:
    """Call it before anything is drawn. No action is performed under a menu, a drop-down list or a dialog."""
    has_popup = _route_escape(work)
    if has_popup or work.dialog or work.error:
        return
    is_typing = imgui.get_io().want_text_input
    for key, id in work.state(KeyBindings).actions_by_key().items():
        action = work.actions.get(id)
        if action is None or (is_typing and not (id == PALETTE_ACTION and key.startswith("Ctrl+"))):
            continue
        flags = imgui.InputFlags_.route_global.value | (imgui.InputFlags_.repeat.value if action.repeats else 0)
        if not imgui.shortcut(_chord(key), flags):
            continue
        if action.is_possible(work):
            action.perform(work)
        else:
            work.notify(action.why_not(work))


def _route_escape(work: Workspace) -> bool:
    """Gives Esc to a text field, or else closes a menu or a drop-down list with it. True if any popup was open.

    A field that a dialog focused as it opened has nothing to cancel until it is edited, and leaves Esc to the dialog.
    """
    context, flags = imgui.get_current_context(), imgui.WindowFlags_
    popups = [one.window.flags for one in context.open_popup_stack if one.window and one.window.was_active]
    if not imgui.is_key_pressed(imgui.Key.escape, False):
        return bool(popups)
    is_clicked = context.active_id_source == imgui.internal.InputSource.mouse
    if imgui.get_io().want_text_input and (is_clicked or context.active_id_has_been_edited_before):
        if work.dialog is None or not work.dialog.is_one_field:
            _give_escape_to(context.active_id or _NO_CONTROL)
    elif popups and not popups[-1] & flags.modal.value:
        level = len(popups) - 1
        while level and popups[level] & flags.child_menu.value:  # a submenu under the mouse would open again
            level -= 1
        imgui.internal.close_popup_to_level(level, True)
        _give_escape_to(_NO_CONTROL)
    return bool(popups)


def _give_escape_to(control: int) -> None:
    imgui.internal.set_key_owner(imgui.Key.escape, control, imgui.internal.InputFlagsPrivate_.lock_this_frame.value)


def take_escape() -> bool:
    """True if Esc was pressed. Nothing that is drawn later in this frame sees that press."""
    if is_pressed := imgui.is_key_pressed(imgui.Key.escape, False):
        _give_escape_to(_NO_CONTROL)
    return is_pressed


def pressed_key() -> str:
    """Returns the key that went down in this frame, such as "Ctrl+S", or an empty string."""
    io = imgui.get_io()
    held = "Ctrl+" * io.key_ctrl + "Alt+" * io.key_alt + "Shift+" * io.key_shift
    return next((held + name for name, key in _KEYS.items() if imgui.is_key_pressed(key, False)), "")


@cache
def _chord(key: str) -> int:
    """Returns imgui's code for a text such as "Ctrl+S"."""
    *modifiers, name = key.split("+")
    return int(_KEYS[name].value + sum(getattr(imgui.Key, f"mod_{one.lower()}").value for one in modifiers))
