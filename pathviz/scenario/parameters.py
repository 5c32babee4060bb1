"""Every parameter, declared once. Sliders, `--set`, scenarios, the docs and the kernels' record come from here."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pathviz.errors import InputError, quoted, suggestion
from pathviz.records import Record, Table
from pathviz.timeline.algorithms import ALGORITHMS, DEFAULT_WEIGHT, LARGEST_WEIGHT, PERCENT, Algorithm
from pathviz.world.fixed import DEGREE, to_fixed
from pathviz.world.ground import Terrain

PRESETS = ("age1", "de", "improved")
DEFAULT_PRESET = "improved"
SWITCH_WORDS = {"true": 1, "on": 1, "yes": 1, "1": 1, "false": 0, "off": 0, "no": 0, "0": 0}


@dataclass(frozen=True)
class Parameter:
    group: str
    unit: str  # "s", "tiles", "degrees", "times", "switch", "choice", or what is being counted
    presets: Mapping[str, float]
    low: float
    high: float
    help: str
    choices: tuple[str, ...] = ()  # the value of a choice is its index here

    @property
    def is_count(self) -> bool:
        return self.unit not in ("s", "tiles", "degrees", "times", "switch", "choice")

    def shown(self, value: float) -> str:
        if self.choices:
            return self.choices[round(value)]
        if self.unit == "switch":
            return "on" if value else "off"
        return f"{value:g}" if self.is_count else f"{value:g} {self.unit}"

    def for_kernels(self, value: float, tick_rate: float) -> int:
        if self.unit == "s":
            return max(round(value * tick_rate), int(value > 0))
        scale = {"degrees": DEGREE, "times": PERCENT}.get(self.unit, 1)
        return to_fixed(value) if self.unit == "tiles" else round(value * scale)


def _number(group: str, unit: str, *, range: tuple[float, float], help: str, **presets: float) -> Any:
    return Parameter(group, unit, {name: presets[name] for name in PRESETS}, *range, help)


def _switch(group: str, *, help: str, **presets: bool) -> Any:
    return _number(group, "switch", range=(0, 1), help=help, **presets)


def _choice(group: str, choices: tuple[str, ...], *, help: str, **presets: str) -> Any:
    values = {name: choices.index(presets[name]) for name in PRESETS}
    return Parameter(group, "choice", values, 0, len(choices) - 1, help, choices)


class Params(Record):
    """The parameters as kernels see them: ticks, fixed-point lengths, quarter degrees, and factors in percent."""

    algorithm: int = _choice(
        "Search",
        (*ALGORITHMS,),
        age1="astar",
        de="astar",
        improved="astar",
        help="The search that gives units their paths. Jump point search and Theta* refuse a map with tile costs.",
    )
    heuristic_weight: int = _number(
        "Search",
        "times",
        age1=DEFAULT_WEIGHT,
        de=DEFAULT_WEIGHT,
        improved=DEFAULT_WEIGHT,
        range=(1, LARGEST_WEIGHT),
        help="Weighted A* multiplies h by this. More, and it expands fewer nodes, for paths up to that many times the "
        "best.",
    )
    sorted_open_list: int = _switch(
        "Search",
        age1=False,
        de=True,
        improved=True,
        help="A node that is reached more cheaply moves up the open list. Off, the cheapest is not always expanded.",
    )
    early_exploration: int = _switch(
        "Search",
        age1=False,
        de=True,
        improved=True,
        help="Expand a successor at once if no open node is cheaper. It saves work and never changes a path's length.",
    )
    search_limit: int = _number(
        "Search",
        "expansions",
        age1=600,
        de=60_000,
        improved=60_000,
        range=(50, 200_000),
        help="A search stops after this many expansions and gives the best path so far. Too low and units walk into "
        "dead ends.",
    )
    search_patience: int = _number(
        "Search",
        "expansions",
        age1=0,
        de=5000,
        improved=5000,
        range=(0, 50_000),
        help="A search stops after this many expansions that get no nearer the goal. Too low and long detours are "
        "missed; 0 turns the limit off.",
    )
    finish_searches: int = _switch(
        "Search",
        age1=False,
        de=False,
        improved=True,
        help="Ignore search_limit and search_patience, since regions have already shown that the goal can be reached.",
    )
    other_starts: int = _switch(
        "Search",
        age1=False,
        de=True,
        improved=True,
        help="If the node under a unit is closed, start from one nearby. Off, a unit in a tight place gets no path.",
    )
    exact_obstructions: int = _switch(
        "Search",
        age1=False,
        de=True,
        improved=True,
        help="Units are circles and slide round each other. Off, a standing unit closes every tile that it touches, "
        "and a blocked step tries only the 8 compass points.",
    )
    avoid_congestion: int = _number(
        "Search",
        "s",
        age1=0,
        de=0,
        improved=3,
        range=(0, 60),
        help="A unit goes round a queue or oncoming traffic if that saves this much time. Too little and crowds split "
        "for nothing; at 0 units never do.",
    )
    search_round_standing: int = _switch(
        "Search",
        age1=False,
        de=True,
        improved=True,
        help="Search again round units that will not make way, and wait if they bar every way.",
    )

    long_searches: int = _number(
        "Requests",
        "searches",
        age1=4,
        de=4,
        improved=4,
        range=(1, 64),
        help="Searches a tick for goals over 16 tiles off. Too few and an order starts raggedly; too many and ticks "
        "spike.",
    )
    short_searches: int = _number(
        "Requests",
        "searches",
        age1=0,
        de=8,
        improved=8,
        range=(0, 64),
        help="Searches a tick for goals within 16 tiles. At 0 these count as long searches, and wait behind them.",
    )
    straight_paths: int = _switch(
        "Requests",
        age1=False,
        de=True,
        improved=True,
        help="Walk straight to a goal that is in plain sight, with no search.",
    )
    path_cache: int = _switch(
        "Requests",
        age1=False,
        de=True,
        improved=True,
        help="Gatherers and boats use a path again, until the ground changes.",
    )
    path_sharing_range: int = _number(
        "Requests",
        "tiles",
        age1=0,
        de=0,
        improved=48,
        range=(0, 96),
        help="One search serves the units of an order that start in a crowd, up to this far apart. At 0 each unit "
        "searches for itself.",
    )

    smooth_paths: int = _switch(
        "Following",
        age1=False,
        de=True,
        improved=True,
        help="Keep only the waypoints that a unit's width needs. Off, every node of the path is one.",
    )
    skip_waypoints: int = _switch(
        "Following",
        age1=False,
        de=True,
        improved=True,
        help="Make for the next waypoint as soon as it is in sight. Off, a crowd squeezes through each one.",
    )
    stop_on_waypoints: int = _switch(
        "Following",
        age1=False,
        de=True,
        improved=True,
        help="Shorten the step that reaches a waypoint. Off, a fast unit overshoots it, to and fro.",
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
    facings: int = _number(
        "Following",
        "angles",
        age1=8,
        de=32,
        improved=32,
        range=(4, 64),
        help="How many ways a unit can be seen to face.",
    )
    smooth_facing: int = _switch(
        "Following",
        age1=False,
        de=True,
        improved=True,
        help="Turn through the angles between, except in combat. Off, facing snaps.",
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
    downhill_gain: int = _number(
        "Following",
        "percent",
        age1=25,
        de=25,
        improved=25,
        range=(0, 100),
        help="Speed gained for each tile of height that a unit descends without a break.",
    )
    downhill_cap: int = _number(
        "Following",
        "percent",
        age1=0,
        de=0,
        improved=30,
        range=(0, 300),
        help="The most speed that a unit gains downhill. At 0 there is no cap, and a long slope flings units down it.",
    )

    lanes: int = _number(
        "Villagers",
        "lanes",
        age1=0,
        de=2,
        improved=2,
        range=(0, 4),
        help="Lanes each way between a source and a depot. With none, gatherers meet head on; with many, the outer "
        "ones walk further.",
    )
    shrink_villagers: int = _switch(
        "Villagers",
        age1=False,
        de=True,
        improved=True,
        help="A villager takes its small radius on bumping a friendly one. They pass each other, and pack tighter.",
    )
    regrow_delay: int = _number(
        "Villagers",
        "s",
        age1=1,
        de=1,
        improved=1,
        range=(0.1, 10),
        help="How long after its last bump a villager grows back, if there is room. Too short and its size flickers.",
    )

    surround_range: int = _number(
        "Attacking",
        "tiles",
        age1=0,
        de=0,
        improved=24,
        range=(0, 64),
        help="How far an attacker or a gatherer walks round others to a free place. Too short and the far side "
        "stays empty; too long and it leaves for a long walk. At 0 it waits behind them.",
    )
    match_pace: int = _switch(
        "Attacking",
        age1=False,
        de=False,
        improved=True,
        help="A chaser that has caught up slows to the speed of its target. Off, it stops and starts.",
    )

    soft_collision: int = _number(
        "Steering",
        "percent",
        age1=0,
        de=0,
        improved=0,
        range=(0, 70),
        help="Friends may overlap by this share of the sum of their radii. More, and crowds flow sooner but look "
        "stacked. Enemies and walls stay hard.",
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
        help="How far a unit veers right of oncoming ones with a wall near. Too little and a narrow street jams; too "
        "much and units scrape the wall.",
    )
    wrong_side: int = _number(
        "Steering",
        "degrees",
        age1=0,
        de=0,
        improved=70,
        range=(0, 120),
        help="How far a unit in the left half of a street veers right of oncoming ones. Too little and it wedges in "
        "the oncoming lane; at 0 keep_right_in_streets applies.",
    )
    overtake: int = _switch(
        "Steering",
        age1=False,
        de=False,
        improved=True,
        help="A unit steers round slower ones that go its way. Off, with pushing on, it stays behind them.",
    )
    cross_streams: int = _switch(
        "Steering",
        age1=False,
        de=False,
        improved=True,
        help="A unit steers for the gaps in a stream that crosses its way. Off, with pushing on, two streams carry "
        "each other off.",
    )
    traffic_horizon: int = _number(
        "Steering",
        "s",
        age1=2,
        de=2,
        improved=2,
        range=(0.25, 6),
        help="How far ahead a unit predicts contact when it overtakes, crosses or keeps to a road. Too short and it "
        "turns late; too long and it shies from gaps that would open.",
    )
    keep_to_roads: int = _switch(
        "Steering",
        age1=False,
        de=False,
        improved=True,
        help="A unit counts tile costs when it steers, and goes back to a road that it was pushed off. Off, crowds "
        "are a little quicker, but spill into the mud.",
    )
    pushing: int = _switch(
        "Steering",
        age1=False,
        de=False,
        improved=True,
        help="A unit gives way, at its own speed, to a unit that moves before it. Off, crowds lock at gaps.",
    )
    step_aside: int = _switch(
        "Steering",
        age1=False,
        de=False,
        improved=True,
        help="Idle and waiting units step out of the way before they are reached.",
    )
    centre_crowds: int = _switch(
        "Steering",
        age1=False,
        de=False,
        improved=True,
        help="The first of a crowd to arrive walk on to the far side of its goal. Off, the crowd piles up on the side "
        "that it came from.",
    )
    same_goal_range: int = _number(
        "Steering",
        "tiles",
        age1=0,
        de=0,
        improved=0.5,
        range=(0, 4),
        help="A crowd that is sent this near its goal again keeps the places that `centre_crowds` gave it. Too short "
        "and a second click stirs it up; too long and it ignores a short move.",
    )
    clear_sites: int = _switch(
        "Steering",
        age1=False,
        de=False,
        improved=True,
        help="Idle units walk off the ground that a building or a new group is waiting for. Off, it waits until they "
        "are ordered away.",
    )
    turn_back_pause: int = _number(
        "Steering",
        "s",
        age1=0,
        de=0,
        improved=0.3,
        range=(0, 2),
        help="How long a jostled unit stands before it steps back the other way. Too short and crowds shiver; too "
        "long and they are sluggish.",
    )

    right_of_way: int = _switch(
        "Passages",
        age1=False,
        de=False,
        improved=True,
        help="A passage too narrow to pass in is used one way at a time, and the others wait clear of its mouth.",
    )
    merge_in_turn: int = _switch(
        "Passages",
        age1=False,
        de=False,
        improved=True,
        help="At a mouth, a unit holds back for those that go in before it. Off, the crowd wedges and shoves.",
    )
    passage_turn: int = _number(
        "Passages",
        "s",
        age1=25,
        de=25,
        improved=25,
        range=(1, 120),
        help="A passage changes direction when a unit has waited this long for it. Too short and time is lost in "
        "changing; too long and one side starves.",
    )
    passage_chain: int = _number(
        "Passages",
        "tiles",
        age1=12,
        de=12,
        improved=12,
        range=(0, 30),
        help="Passages that follow each other within this distance are granted together. Too short and two armies "
        "lock in the room between; too long and they wait for passages that are far ahead.",
    )
    back_out: int = _number(
        "Passages",
        "s",
        age1=0,
        de=0,
        improved=7,
        range=(0, 60),
        help="When two armies have stood locked for this long, the one with the later order backs out. Too short and "
        "it leaves a crowd that would have cleared; at 0 it never does.",
    )

    wait_limit: int = _number(
        "Stalls",
        "s",
        age1=0,
        de=45,
        improved=45,
        range=(0, 600),
        help="How long a blocked unit waits before it gives up. Too short and queues dissolve; too long and a sealed "
        "gate holds an army.",
    )
    last_searches: int = _number(
        "Stalls",
        "searches",
        age1=2,
        de=0,
        improved=0,
        range=(0, 10),
        help="Before it gives up, a blocked unit searches again this many times, a second apart. This replaces "
        "waiting where wait_limit is 0.",
    )
    retry_delay: int = _number(
        "Stalls",
        "s",
        age1=0.5,
        de=0.5,
        improved=0.5,
        range=(0, 30),
        help="A unit that gives up while it gathers, patrols or attacks sets out again after one to two times this. "
        "At 0 it drops the task.",
    )
    patient_queues: int = _switch(
        "Stalls",
        age1=False,
        de=False,
        improved=True,
        help="Time spent behind a unit of better rank counts towards neither giving up nor the watchdog.",
    )
    watchdog: int = _number(
        "Stalls",
        "s",
        age1=0,
        de=3,
        improved=3,
        range=(0, 30),
        help="A unit tries something else each time that it goes this long without progress. Too short and queues "
        "fidget; 0 turns the watchdog off.",
    )
    stuck_limit: int = _number(
        "Stalls",
        "s",
        age1=0,
        de=12,
        improved=12,
        range=(0, 120),
        help="After this long in one place the watchdog lets a unit shove friends out of its way. At 0 it never does.",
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


PARAMETERS: dict[str, Parameter] = {name: value for name, value in vars(Params).items() if isinstance(value, Parameter)}


def preset_values(preset: str) -> dict[str, float]:
    return {name: parameter.presets[preset] for name, parameter in PARAMETERS.items()}


def params_table(values: Mapping[str, float], tick_rate: float) -> Table[Params]:
    table = Params.table()
    for name, parameter in PARAMETERS.items():
        table[name] = parameter.for_kernels(values[name], tick_rate)
    return table


def objection_to(values: Mapping[str, float], terrain: Terrain) -> str:
    """Returns why these values cannot be used on this terrain, or "" if they can. Some values may be missing."""
    return Algorithm(round(values.get("algorithm", Algorithm.ASTAR))).objection_to(terrain)


def parse_value(name: str, text: str) -> float:
    """Returns the value that a user wrote. An error names the cause, and the caller adds the place."""
    if name not in PARAMETERS:
        raise InputError(f"there is no parameter {quoted(name)}. {suggestion(name, PARAMETERS)}")
    parameter = PARAMETERS[name]
    if parameter.choices:
        if (word := text.strip().lower()) not in parameter.choices:
            raise InputError(f"there is no {name} {quoted(text)}. {suggestion(word, parameter.choices)}")
        return parameter.choices.index(word)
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
