"""Every parameter, declared once. Sliders, `--set`, scenarios, the docs and the kernels' record come from here."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pathviz.errors import InputError, quoted, suggestion
from pathviz.records import Record, Table
from pathviz.world.fixed import DEGREE, to_fixed

PRESETS = ("age1", "de", "improved")
DEFAULT_PRESET = "improved"
SWITCH_WORDS = {"true": 1, "on": 1, "yes": 1, "1": 1, "false": 0, "off": 0, "no": 0, "0": 0}


@dataclass(frozen=True)
class Parameter:
    group: str
    unit: str  # "s", "tiles", "degrees", "switch", or what is being counted
    presets: Mapping[str, float]
    low: float
    high: float
    help: str

    @property
    def is_count(self) -> bool:
        return self.unit not in ("s", "tiles", "degrees", "switch")

    def shown(self, value: float) -> str:
        if self.unit == "switch":
            return "on" if value else "off"
        return f"{value:g}" if self.is_count else f"{value:g} {self.unit}"

    def for_kernels(self, value: float, tick_rate: float) -> int:
        if self.unit == "s":
            return max(round(value * tick_rate), int(value > 0))
        return to_fixed(value) if self.unit == "tiles" else round(value * (DEGREE if self.unit == "degrees" else 1))


def _number(group: str, unit: str, *, range: tuple[float, float], help: str, **presets: float) -> Any:
    return Parameter(group, unit, {name: presets[name] for name in PRESETS}, *range, help)


def _switch(group: str, *, help: str, **presets: bool) -> Any:
    return _number(group, "switch", range=(0, 1), help=help, **presets)


class Params(Record):
    """As the kernels see them: times in ticks, lengths in fixed point, angles in quarter degrees."""

    searches_per_tick: int = _number(
        "Search",
        "searches",
        age1=4,
        de=12,
        improved=12,
        range=(1, 64),
        help="How many path requests a tick serves. Too few and a big order starts raggedly; too many and it spikes.",
    )
    early_exploration: int = _switch(
        "Search",
        age1=False,
        de=True,
        improved=True,
        help="Expand a successor at once if no open node is cheaper. It saves work and never changes a path's length.",
    )
    straight_paths: int = _switch(
        "Search",
        age1=False,
        de=True,
        improved=True,
        help="Walk straight to a goal that is in plain sight, with no search.",
    )
    path_sharing_range: int = _number(
        "Search",
        "tiles",
        age1=0,
        de=0,
        improved=8,
        range=(0, 24),
        help="Units with one order share a path if they start this near. Too wide and some take a longer way than "
        "their own; at 0 each searches for itself.",
    )
    search_round_standing: int = _switch(
        "Search",
        age1=False,
        de=True,
        improved=True,
        help="Search again round units that will not make way, and wait if they bar every way.",
    )

    skip_waypoints: int = _switch(
        "Following",
        age1=False,
        de=True,
        improved=True,
        help="Make for the next waypoint as soon as it is in sight. Off, a crowd squeezes through each one.",
    )
    sight_interval: int = _number(
        "Following",
        "s",
        age1=0.2,
        de=0.2,
        improved=0.2,
        range=(0.05, 2),
        help="How often a unit checks what it can see of its path. Too long and it cuts corners late; too short "
        "costs time.",
    )
    boat_braking: int = _number(
        "Following",
        "s",
        age1=0,
        de=1.5,
        improved=1.5,
        range=(0, 6),
        help="How long a boat takes to slow from full speed to a stop. At 0 it stops dead.",
    )

    look_ahead: int = _number(
        "Steering",
        "tiles",
        age1=0,
        de=1.5,
        improved=1.5,
        range=(0, 4),
        help="How far ahead a unit steers round others. Too short and it walks into them; too long and it shies "
        "from gaps.",
    )
    keep_right: int = _number(
        "Steering",
        "degrees",
        age1=0,
        de=0,
        improved=15,
        range=(0, 60),
        help="How far a unit veers right of oncoming ones in the open. Too little and columns mingle; too much and "
        "they detour.",
    )
    keep_right_in_streets: int = _number(
        "Steering",
        "degrees",
        age1=0,
        de=0,
        improved=45,
        range=(0, 80),
        help="The same with a wall near. Too little and a narrow street jams; too much and units scrape the wall.",
    )
    pushing: int = _switch(
        "Steering",
        age1=False,
        de=False,
        improved=True,
        help="A unit gives way, at its own speed, to one with more right to the spot. Off, crowds lock at gaps.",
    )
    step_aside: int = _switch(
        "Steering",
        age1=False,
        de=False,
        improved=True,
        help="Idle units step out of a friend's way before it reaches them.",
    )

    arrival_patience: int = _number(
        "Stalls",
        "s",
        age1=2.5,
        de=2.5,
        improved=2.5,
        range=(0.25, 20),
        help="How long a unit presses on against others that have arrived. Too short and crowds stop strung out; "
        "too long and they mill about.",
    )
    watchdog: int = _number(
        "Stalls",
        "s",
        age1=0,
        de=3,
        improved=3,
        range=(0, 30),
        help="After this long without progress a unit takes a few random steps. Too short and queues fidget; at 0 "
        "it never does.",
    )


PARAMETERS: dict[str, Parameter] = {name: value for name, value in vars(Params).items() if isinstance(value, Parameter)}


def preset_values(preset: str) -> dict[str, float]:
    return {name: parameter.presets[preset] for name, parameter in PARAMETERS.items()}


def params_table(values: Mapping[str, float], tick_rate: float) -> Table[Params]:
    table = Params.table()
    for name, parameter in PARAMETERS.items():
        table[name] = parameter.for_kernels(values[name], tick_rate)
    return table


def parse_value(name: str, text: str) -> float:
    """A parameter's value as a user wrote it. The error names the cause; the caller adds the place."""
    if name not in PARAMETERS:
        raise InputError(f"there is no parameter {quoted(name)}. {suggestion(name, PARAMETERS)}")
    parameter = PARAMETERS[name]
    if parameter.unit == "switch":
        if text.strip().lower() not in SWITCH_WORDS:
            raise InputError(f"{name} is true or false, not {quoted(text)}")
        return SWITCH_WORDS[text.strip().lower()]
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not parameter.low <= value <= parameter.high or (parameter.is_count and value % 1):
        kind = "a whole number" if parameter.is_count else "a number"
        raise InputError(
            f"{name} is {kind} from {parameter.low:g} to {parameter.high:g} {parameter.unit}, not {quoted(text)}"
        )
    return value
