"""Feeds a pyglet window's events to imgui."""

from collections import deque
from string import ascii_lowercase, digits
from time import monotonic
from typing import Any

import pyglet
from imgui_bundle import imgui
from pyglet.window import key, mouse

_SAME_NAMES = (*ascii_lowercase, *(f"_{digit}" for digit in digits), *(f"f{number}" for number in range(1, 13)))
_SAME_NAMES += (
    "space",
    "enter",
    "escape",
    "tab",
    "backspace",
    "delete",
    "home",
    "end",
    "period",
    "comma",
    "equal",
    "minus",
    "insert",
    "slash",
    "backslash",
    "semicolon",
    "apostrophe",
)
_OTHER_NAMES = {
    **{arrow: f"{arrow}_arrow" for arrow in ("left", "right", "up", "down")},
    **{"bracketleft": "left_bracket", "bracketright": "right_bracket", "num_enter": "keypad_enter", "plus": "equal"},
    **{"pageup": "page_up", "pagedown": "page_down", "num_add": "equal", "num_subtract": "minus"},
    "grave": "grave_accent",
}
_KEYS = {
    getattr(key, ours.upper()): getattr(imgui.Key, theirs)
    for ours, theirs in ({name: name for name in _SAME_NAMES} | _OTHER_NAMES).items()
}
_MODIFIERS = (
    (imgui.Key.mod_ctrl, key.MOD_CTRL, (key.LCTRL, key.RCTRL)),
    (imgui.Key.mod_shift, key.MOD_SHIFT, (key.LSHIFT, key.RSHIFT)),
    (imgui.Key.mod_alt, key.MOD_ALT | key.MOD_OPTION, (key.LALT, key.RALT, key.LOPTION, key.ROPTION)),
    (imgui.Key.mod_super, key.MOD_COMMAND, (key.LCOMMAND, key.RCOMMAND)),
)
_CURSORS = {  # by pyglet's names
    imgui.MouseCursor_.hand.value: "hand",
    imgui.MouseCursor_.text_input.value: "text",
    imgui.MouseCursor_.resize_ew.value: "size_left_right",
    imgui.MouseCursor_.resize_ns.value: "size_up_down",
    imgui.MouseCursor_.resize_nwse.value: "size_down_right",
    imgui.MouseCursor_.resize_nesw.value: "size_down_left",
    imgui.MouseCursor_.resize_all.value: "size",
}
_FRAMES_TO_FOCUS = 3  # from a dialog's opening until its field takes letters
_BUTTONS = {mouse.LEFT: 0, mouse.RIGHT: 1, mouse.MIDDLE: 2}


class ImguiInput:
    """The event handlers, which pyglet finds by name.

    Those for keys return True, so that Esc does not close the window.
    """

    def __init__(self, window: Any) -> None:
        self._window, self._io = window, imgui.get_io()
        self.last_event = monotonic()
        self._waiting: deque[tuple[int, int, bool] | str] = deque()  # keys and text, for a later frame
        self._frames_to_wait = 0
        self._cursor: str | None = None
        platform = imgui.get_platform_io()
        platform.platform_get_clipboard_text_fn = lambda _: window.get_clipboard_text()
        platform.platform_set_clipboard_text_fn = lambda _, text: window.set_clipboard_text(text)
        window.push_handlers(self)

    def wait_for_dialog(self) -> None:
        """Holds back the keyboard until a new dialog's field has it, so that quick typing loses no letters."""
        self._frames_to_wait = _FRAMES_TO_FOCUS

    def end_frame(self) -> None:
        self._frames_to_wait = max(self._frames_to_wait - 1, 0)
        while self._waiting and not self._frames_to_wait:
            if isinstance(event := self._waiting.popleft(), str):
                self._io.add_input_characters_utf8(event)
            else:
                self._pass_key(*event)
        if (cursor := _CURSORS.get(imgui.get_mouse_cursor())) != self._cursor and not pyglet.options.headless:
            self._cursor = cursor
            self._window.set_mouse_cursor(cursor and self._window.get_system_mouse_cursor(cursor))

    def on_mouse_motion(self, x: float, y: float, *_: object) -> None:
        self._io.add_mouse_pos_event(x, self._window.height - y)
        self.last_event = monotonic()

    on_mouse_drag = on_mouse_motion

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> None:
        self._button(x, y, button, modifiers, True)

    def on_mouse_release(self, x: float, y: float, button: int, modifiers: int) -> None:
        self._button(x, y, button, modifiers, False)

    def on_mouse_scroll(self, x: float, y: float, across: float, down: float) -> None:
        self.on_mouse_motion(x, y)
        self._io.add_mouse_wheel_event(-across, down)

    def on_key_press(self, symbol: int, modifiers: int) -> bool:
        return self._key(symbol, modifiers, True)

    def on_key_release(self, symbol: int, modifiers: int) -> bool:
        return self._key(symbol, modifiers, False)

    def on_text(self, text: str) -> None:
        if self._waiting:  # behind the key that made it
            self._waiting.append(text)
        else:
            self._io.add_input_characters_utf8(text)

    def on_activate(self) -> None:
        self._io.add_focus_event(True)

    def on_deactivate(self) -> None:
        self._io.add_focus_event(False)

    def _button(self, x: float, y: float, button: int, modifiers: int, is_down: bool) -> None:
        self.on_mouse_motion(x, y)
        self._modifiers(modifiers, 0, is_down)
        if button in _BUTTONS:
            self._io.add_mouse_button_event(_BUTTONS[button], is_down)

    def _key(self, symbol: int, modifiers: int, is_down: bool) -> bool:
        self.last_event = monotonic()
        if self._frames_to_wait:
            self._waiting.append((symbol, modifiers, is_down))
        else:
            self._pass_key(symbol, modifiers, is_down)
        return True

    def _pass_key(self, symbol: int, modifiers: int, is_down: bool) -> None:
        """Passes a key to imgui. Keys after a chord wait a frame, or a quick Ctrl+S would be seen as a plain S."""
        self._modifiers(modifiers, symbol, is_down)
        if symbol in _KEYS:
            self._frames_to_wait = int(is_down and any(modifiers & mask for _, mask, _ in _MODIFIERS))
            self._io.add_key_event(_KEYS[symbol], is_down)

    def _modifiers(self, modifiers: int, symbol: int, is_down: bool) -> None:
        """Passes the modifiers to imgui.

        X reports them as before the event, so a modifier's own event overrides that.
        """
        for theirs, mask, symbols in _MODIFIERS:
            self._io.add_key_event(theirs, is_down if symbol in symbols else bool(modifiers & mask))
