"""The Parameters panel: a control for each parameter, and for each property of a unit type."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from pathviz.app.features.parameters.feature import PARAMETERS_PANEL, TuningState, hold_control, retune
from pathviz.app.features.parameters.ui_game import GameParameters
from pathviz.app.features.search.ui_algorithms import choose_algorithm
from pathviz.app.shell.colors import DIM, NOTICE
from pathviz.app.shell.feature import FeatureUi
from pathviz.app.shell.keys import key_of
from pathviz.app.shell.parts import Panel
from pathviz.app.shell.widgets import action_button, dropdown, show_text, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.scenario.commands import Action, SetParameters, SetUnitType
from pathviz.scenario.parameters import PARAMETERS
from pathviz.scenario.tuning import Tuning
from pathviz.scenario.unit_types import TYPE_PROPERTIES, UnitType
from pathviz.sources.forecast import SECONDS
from pathviz.timeline.algorithms import Algorithm

_CONTROL, _RESET = 108, 22  # points
_TYPES = "Unit types"


class _ParameterRow(NamedTuple):
    name: str
    unit: str
    low: float
    high: float
    value: float
    usual: float
    help: str
    command: Callable[[float], Action]
    is_count: bool = False
    is_logarithmic: bool = False


class ParametersPanel:
    def __init__(self) -> None:
        self._search, self._type, self._shows_only_changed = "", "", False
        self._of_a_game = GameParameters()

    def __call__(self, work: Workspace) -> None:
        if (tuning := work.state(TuningState).draft or work.tuning) is None:
            self._of_a_game(work)
            return
        self._header(work)
        imgui.begin_child("rows")
        groups, is_filtered = self._groups(work, tuning), bool(self._search.strip()) or self._shows_only_changed
        for title, rows in groups.items():
            changed = sum(row.value != row.usual for row in rows)
            if is_filtered:
                imgui.separator_text(title)
            elif not imgui.collapsing_header(
                f"{title}  ({changed} changed)###{title}" if changed else f"{title}###{title}"
            ):
                continue
            if title == _TYPES:
                self._type = dropdown("tuned type", self._type, tuning.types, -1, "The type to tune") or self._type
            for row in rows:
                _control(work, tuning, row)
        if not groups:
            show_text("No parameter matches.", DIM)
        imgui.end_child()

    def _header(self, work: Workspace) -> None:
        imgui.set_next_item_width(-155)
        self._search = imgui.input_text_with_hint("##search", "Search", self._search)[1]
        tooltip("By name, group or help")
        imgui.same_line(0, 3)
        buttons = {
            "editor.undo": icons.ICON_FA_ROTATE_LEFT,
            "editor.redo": icons.ICON_FA_ROTATE_RIGHT,
            "parameters.reset": icons.ICON_FA_ERASER,
        }
        buttons |= {"parameters.load": icons.ICON_FA_FOLDER_OPEN, "parameters.save": icons.ICON_FA_FLOPPY_DISK}
        for name, icon in buttons.items():
            action_button(work, name, icon, width=28)
            imgui.same_line(0, 3)
        imgui.new_line()
        if imgui.checkbox("Follow the slider", work.state(TuningState).follows_slider)[0]:
            work.perform("parameters.follow_slider")
        help = f"While paused, simulates the next {SECONDS} s as a slider moves, and draws where units would go"
        tooltip(f"{help} ({key_of(work, 'parameters.follow_slider')})")
        imgui.same_line(0, 14)
        self._shows_only_changed = imgui.checkbox("Only changed", self._shows_only_changed)[1]
        tooltip("Only what differs from the preset, or from the scenario's unit type")

    def _groups(self, work: Workspace, tuning: Tuning) -> dict[str, list[_ParameterRow]]:
        if self._type not in tuning.types:
            self._type = next((info.type for info in work.timeline.roster[:1]), work.unit_type.name)
        kind = tuning.types.get(self._type, work.unit_type)
        usual = work.branch.scenario.unit_types.get(kind.name, kind) if work.branch.scenario else kind
        groups: dict[str, list[_ParameterRow]] = {}
        for group, row in (*_parameter_rows(tuning), *((_TYPES, row) for row in _type_rows(kind, usual))):
            text = f"{group} {row.name.replace('_', ' ')} {row.help}".lower()
            is_wanted = all(word in text for word in self._search.lower().split())
            if is_wanted and (row.value != row.usual or not self._shows_only_changed or _is_held(work, row)):
                groups.setdefault(group, []).append(row)
        return groups


def _is_held(work: Workspace, row: _ParameterRow) -> bool:
    """True if the row is being dragged. It must then stay listed, even as it passes its default value."""
    before = work.state(TuningState).before
    return before is not None and before.after(row.command(row.value)) != before


def _parameter_rows(tuning: Tuning) -> Iterator[tuple[str, _ParameterRow]]:
    for name, one in PARAMETERS.items():
        usual = one.presets[tuning.preset]
        counts = f" It counts {one.unit}." if one.is_count else ""
        help = f"{name}: {one.help}{counts} In {tuning.preset}: {one.shown(usual)}."
        change = partial(_set_parameter, name)
        yield (
            one.group,
            _ParameterRow(name, one.unit, one.low, one.high, tuning.values[name], usual, help, change, one.is_count),
        )


def _type_rows(kind: UnitType, usual: UnitType) -> Iterator[_ParameterRow]:
    for name, figure in TYPE_PROPERTIES.items():
        value, own = kind.figures[name], usual.figures[name]
        help = f"{name}: {figure.help} In the scenario: {own:g} {figure.unit}."
        low, high = 0 if figure.is_optional else figure.low, kind.radius if name == "small_radius" else figure.high
        yield _ParameterRow(
            name, figure.unit, low, high, value, own, help, partial(_set_figure, kind, name), False, high > 1
        )


def _set_parameter(name: str, value: float) -> Action:
    return SetParameters(((name, value),))


def _set_figure(kind: UnitType, name: str, value: float) -> Action:
    return SetUnitType(kind.tuned({name: value and max(value, TYPE_PROPERTIES[name].low)}))


def _control(work: Workspace, tuning: Tuning, row: _ParameterRow) -> None:
    right, is_changed = imgui.get_content_region_avail().x + imgui.get_cursor_pos_x(), row.value != row.usual
    imgui.align_text_to_frame_padding()
    show_text(row.name.replace("_", " ").capitalize(), NOTICE if is_changed else None, wrap=False)
    tooltip(row.help)
    if is_changed:
        imgui.same_line(right - _CONTROL - _RESET - 2)
        imgui.push_font(None, 11)
        if imgui.button(f"{icons.ICON_FA_XMARK}###reset {row.name}", ImVec2(_RESET, 21)):
            retune(work, tuning.after(row.command(row.usual)))
        imgui.pop_font()
        usual = PARAMETERS[row.name].shown(row.usual) if row.name in PARAMETERS else f"{row.usual:g}"
        tooltip(f"Changed. Reset it to {usual}.")
    imgui.same_line(right - _CONTROL)
    changed, value = _choice(work, row) if row.unit == "choice" else _input(row)
    if not imgui.is_item_active():
        can_type = row.unit not in ("switch", "choice")
        tooltip(*(row.help, "Ctrl+click to type a value.") if can_type else (row.help,))
    if changed:
        hold_control(work, tuning.after(row.command(value)))


def _choice(work: Workspace, row: _ParameterRow) -> tuple[bool, float]:
    picked = choose_algorithm(work, row.name, Algorithm(round(row.value)), _CONTROL)
    return picked is not None, row.value if picked is None else int(picked)


def _input(row: _ParameterRow) -> tuple[bool, float]:
    if row.unit == "switch":
        changed, is_on = imgui.checkbox(f"##{row.name}", bool(row.value))
        return changed, int(is_on)
    imgui.set_next_item_width(_CONTROL)
    flags = imgui.SliderFlags_.always_clamp.value | (imgui.SliderFlags_.logarithmic.value if row.is_logarithmic else 0)
    if row.is_count:
        return imgui.slider_int(f"##{row.name}", int(row.value), int(row.low), int(row.high), "%d", flags)
    decimals = 0 if row.unit.startswith("degrees") else 2
    changed, value = imgui.slider_float(
        f"##{row.name}", row.value, row.low, row.high, f"%.{decimals}f {row.unit}", flags
    )
    return changed, min(max(round(value, decimals), row.low), row.high)


def _hidden_panels(work: Workspace) -> list[Panel]:
    """Hides the panel for a trace that declares no parameters, which leaves its room to the Unit panel."""
    return [PARAMETERS_PANEL] if (trace := work.source.trace) is not None and not trace.parameters else []


def ui() -> FeatureUi:
    return FeatureUi({PARAMETERS_PANEL: ParametersPanel()}, hidden_panels=_hidden_panels)
