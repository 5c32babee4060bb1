"""The text fields of the editor. A field shows the scenario's value, and gives back what was typed only once."""

from collections.abc import Sequence

from imgui_bundle import imgui

from pathviz.app.shell.widgets import tooltip

GAP = 3  # points between controls


class TextFields:
    def __init__(self) -> None:
        self._typed: dict[int, str] = {}  # by imgui's id, while the field has the keyboard

    def text(self, name: str, value: str, help: str, hint: str = "") -> str | None:
        """Draws a text field. Returns what was typed, once the user presses Enter or leaves the field."""
        flags = imgui.InputTextFlags_.auto_select_all.value
        is_changed, text = imgui.input_text_with_hint(f"##{name}", hint, value, flags)
        field, typed = imgui.get_item_id(), None
        if imgui.is_item_activated():
            self._typed.pop(field, None)
        if is_changed:
            self._typed[field] = text
        if imgui.is_item_deactivated():
            typed = self._typed.pop(field, None)
        tooltip(help)
        return None if typed == value else typed

    def number(self, name: str, value: float | None, help: str, hint: str = "") -> str | None:
        typed = self.text(name, "" if value is None else f"{value:.10g}", help, hint)
        return typed and typed.strip()

    def numbers(
        self, name: str, values: Sequence[float], parts: Sequence[str], spare: float = 0
    ) -> list[object] | None:
        """Draws a field for each part of a point or a rectangle. Returns all the parts, once one has been typed."""
        width, changed = (imgui.get_content_region_avail().x - spare + GAP) // len(parts) - GAP, None
        imgui.push_style_var_x(imgui.StyleVar_.frame_padding.value, 4)
        for number, part in enumerate(parts):
            if number:
                imgui.same_line(0, GAP)
            imgui.set_next_item_width(width)
            value = values[number] if values else None
            if (typed := self.number(f"{name} {part}", value, f"{part.capitalize()}, in tiles", part[0])) is not None:
                changed = [*(values or (0, 0, 1, 1))]
                changed = [*changed[:number], typed, *changed[number + 1 :]]
        imgui.pop_style_var()
        return changed
