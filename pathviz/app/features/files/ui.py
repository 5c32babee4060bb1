"""The dialog in which the user says how to read a map from another tool, or a CSV trace."""

from dataclasses import replace
from typing import Any

from imgui_bundle import ImVec2, imgui

from pathviz.app.features.files.feature import MAP_OPTIONS
from pathviz.app.shell.colors import BAD, DIM, NOTICE
from pathviz.app.shell.feature import FeatureUi
from pathviz.app.shell.opening import open_run
from pathviz.app.shell.widgets import as_label, field_label, show_text, toggle, tooltip, was_enter_pressed
from pathviz.app.shell.workspace import Workspace
from pathviz.errors import InputError
from pathviz.formats.maps.choices import Choices, sentences
from pathviz.formats.maps.options import NO_OPTIONS, OPTIONS, TIME_UNITS, MapOptions, option_text
from pathviz.formats.maps.rasters import HEIGHT_KEYS

_SWITCHES = {
    "as_squares": "Read its cells as square tiles",
    "heightmap": "It is a heightmap",
    "shapes": "The tiles' collision shapes block",
    "unknown": "Unknown cells are open",
    "invert": "Invert",
}
_FIELDS = {  # each with what it means when it is blank
    "threshold": ("Threshold", "automatic"),
    "blocked": ("Values that block", "such as 3, 54-83, or none"),
    "sea_level": ("Sea level", "no sea"),
    "subdivide": ("Subdivide by", "1"),
    "coarsen": ("Coarsen by", "1"),
    "agents": ("Agents", "automatic"),
    "tick_rate": ("Ticks a second", "if the times are ticks"),
}
_PICKERS = {  # each with a label for each of its values
    "plane": ("The ground", {"xy": "x and y", "xz": "x and z"}),
    "time_unit": ("Times are in", {unit: unit for unit in TIME_UNITS}),
}
_LABELS = 130  # points
_MOST_ROWS = 6  # of a list, before it scrolls


class MapOptionsDialog:
    def __init__(self) -> None:
        self._draft: dict[str, Any] = {}
        self._typed: dict[str, str] = {}
        self._shown: Choices | None = None
        self._applied = NO_OPTIONS

    def __call__(self, work: Workspace) -> bool:
        if (choices := work.branch.opened.choices) is None:
            return True
        if choices != self._shown:
            self._shown, self._draft = choices, choices.taken.given()
            self._typed = {key: option_text(self._draft.get(key, "")) for key in _FIELDS}
            self._applied = self._options(choices)
        for guess in choices.guesses:
            show_text(sentences(guess.doubt), NOTICE)
        show_text(f"For now: {choices.summary}" if choices.guesses else choices.summary, DIM)
        self._layers(choices.layers)
        self._list("terrain", "Terrains that block", (*choices.terrains, *(choices.taken.terrain or ())))
        self._list("property", "Properties that block", (*choices.properties, *(choices.taken.property or ())))
        imgui.separator()
        for key in self._keys(choices):
            if key in _SWITCHES:
                self._switch(key)
            elif key in _PICKERS:
                self._picker(key)
        for key in self._keys(choices):
            if key in _FIELDS:
                self._field(key)
        if is_closed := self._buttons(work, choices) or imgui.is_key_pressed(imgui.Key.escape, False):
            self._shown = None
        return is_closed

    def _keys(self, choices: Choices) -> list[str]:
        if self._draft.get("heightmap"):
            return [key for key in choices.keys if key in HEIGHT_KEYS]
        return [key for key in choices.keys if key != "sea_level"]

    def _layers(self, layers: tuple[str, ...]) -> None:
        if not layers:
            return
        imgui.separator_text("Layers")
        _begin_list("layers", len(layers))
        for number, name in enumerate(layers):
            self._member("layer", name, f"blocks###blocks {number}", other="ignore_layer")
            tooltip("Every tile and object on it blocks")
            imgui.same_line()
            self._member("ignore_layer", name, f"ignore###ignore {number}", other="layer")
            tooltip("Nothing on it blocks, whatever its properties and shapes")
            imgui.same_line(0, 16)
            show_text(name, wrap=False)
        imgui.end_child()

    def _list(self, key: str, title: str, offered: tuple[str, ...]) -> None:
        if not (names := tuple(dict.fromkeys(offered))):
            return
        imgui.separator_text(title)
        _begin_list(key, len(names))
        for number, name in enumerate(names):
            self._member(key, name, f"{as_label(name[:60])}###{key} {number}")
        imgui.end_child()

    def _member(self, key: str, name: str, label: str, other: str = "") -> None:
        is_changed, is_on = imgui.checkbox(label, name in self._draft.get(key, ()))
        if is_changed:
            for one in filter(None, (key, other)):
                self._draft[one] = tuple(given for given in self._draft.get(one, ()) if given != name)
            if is_on:
                self._draft[key] += (name,)

    def _switch(self, key: str) -> None:
        off, on = ("blocked", "open") if key == "unknown" else (False, True)
        is_changed, is_on = imgui.checkbox(f"{_SWITCHES[key]}###{key}", self._draft.get(key) == on)
        tooltip(_help(key))
        if is_changed:
            self._draft[key] = on if is_on else off

    def _picker(self, key: str) -> None:
        title, labels = _PICKERS[key]
        field_label(title, _LABELS, None)
        for value, label in labels.items():
            if toggle(f"{label}###{key} {value}", self._draft.get(key) == value):
                self._draft[key] = value
                if key == "time_unit":
                    self._typed["tick_rate"] = ""  # a rate would win over the unit
            tooltip(_help(key))
            imgui.same_line()
        imgui.new_line()

    def _field(self, key: str) -> None:
        label, hint = _FIELDS[key]
        label = "Gids that block" if key == "blocked" and "layer" in self._draft else label
        field_label(label, _LABELS, None)
        self._typed[key] = imgui.input_text_with_hint(f"##{key}", hint, self._typed[key])[1]
        tooltip(_help(key))

    def _options(self, choices: Choices) -> MapOptions:
        given = {key: self._draft.get(key) for key in self._keys(choices)}
        for key in given.keys() & _FIELDS.keys():
            parse, text = OPTIONS[key].parse, self._typed[key].strip()
            try:
                given[key] = parse(text) if parse and text else None
            except ValueError as error:
                raise InputError(f"{_FIELDS[key][0]} {error}.") from None
        if "layer" in given and not any(given[key] for key in ("layer", "property", "terrain", "shapes", "blocked")):
            given["blocked"] = ()  # so that the copied flags say that nothing blocks
        return MapOptions(**given)

    def _buttons(self, work: Workspace, choices: Choices) -> bool:
        options = None
        try:
            options = self._options(choices)
        except InputError as error:
            show_text(str(error), BAD)
        imgui.spacing()
        imgui.begin_disabled(options is None)
        is_pressed = toggle("Apply", is_on=options != self._applied or bool(choices.guesses)) or was_enter_pressed()
        if is_pressed and options is not None:
            open_run(work, work.path, replace(work.branch.settings.after(*work.changes), map_options=options))
        tooltip("Read the file again in this way, and start its run afresh")
        imgui.same_line()
        if imgui.button("Copy as flags") and options is not None:
            imgui.set_clipboard_text(options.as_flags().encode(errors="replace").decode())
        tooltip("For the command line:", options.as_flags() if options else "")
        imgui.end_disabled()
        imgui.same_line()
        return imgui.button("Close")


def _help(key: str) -> str:
    return OPTIONS[key].help[0].upper() + OPTIONS[key].help[1:]


def _begin_list(name: str, rows: int) -> None:
    height = imgui.get_frame_height_with_spacing() * min(rows, _MOST_ROWS + 0.5) - imgui.get_style().item_spacing.y
    imgui.begin_child(name, ImVec2(0, height))


def ui() -> FeatureUi:
    return FeatureUi(dialogs={MAP_OPTIONS: MapOptionsDialog()})
