"""The titles of a table's columns, and the units of measure that they name."""

import re
from typing import NamedTuple

AXES = ("x", "y", "z")
GOALS = ("goal_x", "goal_y", "goal_z")
UNIT_COLUMNS = ("player", "team", "group", "type", "domain", "layer")
KNOWN = (*AXES, *GOALS, *UNIT_COLUMNS, "id", "time", "tick", "radius", "facing", "state")

_SPELLINGS = {
    "s": "sec secs second seconds",
    "ms": "msec msecs milli millis millisec millisecs millisecond milliseconds",
    "us": "usec usecs micro micros microsec microsecs microsecond microseconds",
    "ns": "nsec nsecs nano nanos nanosec nanosecs nanosecond nanoseconds",
    "min": "mins minute minutes",
    "h": "hr hour hours",
    "tick": "ticks frame frames fr step steps",
    "m": "metre metres meter meters",
    "cm": "centimetre centimetres centimeter centimeters",
    "mm": "millimetre millimetres millimeter millimeters",
    "km": "kilometre kilometres kilometer kilometers",
    "ft": "foot feet",
    "px": "pixel pixels",
    "deg": "degree degrees °",
    "rad": "radian radians",
}
UNITS = {word: unit for unit, words in _SPELLINGS.items() for word in (unit, *words.split())}
PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9, "min": 1 / 60, "h": 1 / 3600}
PER_METRE = {"m": 1.0, "cm": 100.0, "mm": 1000.0, "km": 0.001, "ft": 1 / 0.3048}

_NO_UNIT = ("float", "double", "int", "long", "number", "time", "game", "sim", "real", "utc", "unix", "epoch")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W_]+?")
_WITH_BRACKETS = re.compile(r"([^(\[]*)[(\[]([^)\]]*).*", re.DOTALL)
_TIME_WORDS = "game|sim|simulation|elapsed|unix|epoch|real|world|wall|total|current|utc|in|since|start|startup"
_TIME = re.compile(rf"(?:{_TIME_WORDS})*(timestamps?|times?|datetime|clock|ts|t|elapsed|epoch|unix|)(?:{_TIME_WORDS})*")
_TIME_RANKS = {"t": 0, "time": 0, "times": 0, "": 4}  # other words have 2, and a title with no unit has 1 more
_TICK = re.compile(r"(game|sim|physics|time)?(ticks?|frames?|fr|steps?)(id|no|nr|num|number|index|idx|count)?")
_ID = re.compile(r"(unit|agent|entity)(id)?|(actor|object|instance|track|ped|pedestrian|pers|person|)(id|name)?")
_PLACE_WORDS = "transform|global|world|position|pos|location|loc|coordinate|coord"
_AXIS = re.compile(rf"(goal)?(?:{_PLACE_WORDS})*([xyz])(?:{_PLACE_WORDS})?")
_LONGEST = 80  # letters of a title that can have a meaning


class TableColumn(NamedTuple):
    name: str  # one of KNOWN, or else its title. It is empty if the column is not read
    unit: str = ""  # a value of UNITS, or else as it was written
    rank: int = 0  # of two columns with the same meaning, the lower rank is read


def unit_named(text: str) -> str:
    """Returns our name for a unit of measure, or else the text itself. A placeholder such as "-" gives ""."""
    word = re.sub(r"^in\s+", "", _ascii_micro(text).lower().strip(" ()[].-"))
    if word in _NO_UNIT:
        return ""
    return UNITS.get(word.replace(" ", "").replace("-", ""), word)


def columns_of(titles: list[str]) -> list[TableColumn]:
    """Returns the meaning of each title.

    If two different titles mean the same, the better one keeps the meaning, and the other becomes an ordinary column.
    """
    columns = [_column(title) for title in titles]
    best: dict[str, int] = {}
    for index, column in sorted(enumerate(columns), key=lambda pair: pair[1].rank):
        if titles[best.setdefault(column.name, index)].lower() != titles[index].lower():
            columns[index] = TableColumn("" if column.name in ("time", "tick") else titles[index])
    return columns


def _ascii_micro(text: str) -> str:
    return text.replace("\u00b5", "u").replace("\u03bc", "u")


def _column(title: str) -> TableColumn:
    if len(title) > _LONGEST:
        return TableColumn(title)
    brackets = _WITH_BRACKETS.fullmatch(title)
    text, unit = (brackets[1], unit_named(brackets[2])) if brackets else (title, "")
    words = [word.lower() for word in _WORD.findall(_ascii_micro(text))]
    if (column := _by_name("".join(words), unit)) is not None:
        return column
    for rest, inner_unit in _without_a_unit(words):
        if (column := _by_name(rest, inner_unit)) is not None and _is_measured_in(column):
            return column
    return TableColumn(title)


def _without_a_unit(words: list[str]) -> list[tuple[str, str]]:
    """Returns each way to take a unit off an end of a title, as in time_ms, TIMEMS, x/cm and millisSinceStart."""
    whole = "".join(words)
    if whole in ("s", "h", "min", "us", "ns"):  # alone, these more often mean something else
        return []
    found = [(whole.removesuffix(word), unit) for word, unit in UNITS.items() if whole.endswith(word)]
    if len(words) > 1 and words[0] in UNITS:
        found.append(("".join(words[1:]), UNITS[words[0]]))
    return found


def _is_measured_in(column: TableColumn) -> bool:
    if column.name == "time":
        return column.unit in PER_SECOND
    if column.name == "facing":
        return column.unit in ("deg", "rad")
    return column.name in (*AXES, *GOALS, "radius") and column.unit in (*PER_METRE, "px")


def _by_name(word: str, unit: str) -> TableColumn | None:
    if word == "ticks" and unit in PER_SECOND:  # as in Godot's get_ticks_msec()
        return TableColumn("time", unit, 2)
    if _TICK.fullmatch(word):
        return TableColumn("tick", "tick", int(word not in ("tick", "frame")))
    if (time := _TIME.fullmatch(word)) and (time[1] or unit in PER_SECOND):
        return TableColumn("tick" if unit == "tick" else "time", unit, _TIME_RANKS.get(time[1], 2) + (not unit))
    if word in KNOWN:
        return TableColumn(word, unit)
    if word and (found := _ID.fullmatch(word)):
        return TableColumn("id", "", 1 if found[1] else 3 if word.endswith("name") else 2)
    if axis := _AXIS.fullmatch(word):
        return TableColumn(f"goal_{axis[2]}" if axis[1] else axis[2], unit, 1)
    return None
