"""The parameters that a user's game declares. While the game is connected, they are sliders that change it."""

from time import monotonic

from imgui_bundle import imgui

from pathviz.app.features.branches.commands import give_commands
from pathviz.app.shell.colors import DIM
from pathviz.app.shell.widgets import as_label, show_text, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.formats.trace.trace import PARAMETER, GameParameter
from pathviz.scenario.commands import SetParameters

_CONTROL = 140  # points
_LONGEST_NAME = 48  # letters
_ECHO_SECONDS = 1  # for which a slider shows what was sent, until the game says what it took


class GameParameters:
    def __init__(self) -> None:
        self._sent: dict[str, tuple[float, GameParameter, float]] = {}  # the value, over what, and when

    def __call__(self, work: Workspace) -> None:
        if not (declared := work.source.trace.parameters if work.source.trace else {}):
            show_text("They are here once there is a run.", DIM)
            return
        is_connected = work.source.controls is not None
        show_text("Changes go to the game at once." if is_connected else "As they were at this time.", DIM)
        then = {one.name: one.value for one in work.scene.frame.readings}
        for name, one in declared.items():
            past = then.get(PARAMETER + name, one.value)
            value = self._latest(name, one) if is_connected else one.value if isinstance(past, str) else past
            imgui.align_text_to_frame_padding()
            show_text(name[:_LONGEST_NAME], wrap=False)
            tooltip(*filter(None, (name, one.help)))
            left = imgui.get_window_width() - _CONTROL - 20
            name_end = imgui.get_cursor_pos_x() + imgui.get_item_rect_size().x
            if name_end < left or isinstance(value, bool):  # a slider with a long name goes on the next line
                imgui.same_line()
            imgui.set_cursor_pos_x(max(left, imgui.get_cursor_pos_x()) if isinstance(value, bool) else left)
            imgui.begin_disabled(not is_connected)
            changed, value = _input(as_label(name), one, value)
            imgui.end_disabled()
            if changed and is_connected:
                self._sent[name] = value, one, monotonic()
                give_commands(work, SetParameters(((name, value),)))

    def _latest(self, name: str, declared: GameParameter) -> float:
        """Returns the value to show: the one last sent, until the game declares the parameter again."""
        value, before, time = self._sent.get(name, (declared.value, declared, 0))
        return value if before is declared or monotonic() - time < _ECHO_SECONDS else declared.value


def _input(name: str, one: GameParameter, value: float) -> tuple[bool, float]:
    if isinstance(one.value, bool):
        return imgui.checkbox(f"##{name}", bool(value))
    imgui.set_next_item_width(_CONTROL)
    shape, flags = "%.0f" if one.is_whole else "%.4g", imgui.SliderFlags_.always_clamp.value
    if one.low is None or one.high is None or one.low >= one.high:
        changed, value = imgui.drag_float(
            f"##{name}", value, max(abs(value) / 100, 0.2 if one.is_whole else 0.001), 0, 0, shape
        )
    else:
        changed, value = imgui.slider_float(f"##{name}", value, one.low, one.high, shape, flags)
    return changed, round(value) if one.is_whole else float(f"{value:.6g}")
