"""The changes that are worth trying. They follow from the declarations of the parameters, or from the user's own."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, islice, product

from pathviz.errors import InputError
from pathviz.scenario.parameters import DEFAULT_PRESET, PARAMETERS, PRESETS, Parameter, objection_to
from pathviz.sweeps.axes import Axis
from pathviz.sweeps.cures.case import FaultyCase
from pathviz.testing.parameter_values import Plain, Values, is_number, plain_value, value_text

MOST_VALUES, MOST_PAIRS = 500, 100
# Half first: see `Candidates.doubles`. Further from 1: good values are missed. Nearer: a change does too little.
_FACTORS = (0.5, 2)
_SHARES = (0.25, 0.5, 1)  # of its range, for a parameter that is off in every preset
# The causes of a jam that another search for the same route cannot cure. Loading the other searches is slow.
_BETWEEN_UNITS = ("head on", "wedged", "traffic", "starved")
_BORROWED_PRESETS = PRESETS[:0:-1]  # the newest first; the oldest only lacks what the others have


@dataclass(frozen=True)
class Candidates:
    values: Mapping[str, tuple[Plain, ...]]  # for each parameter, the values to try alone, the most likely first
    bundles: tuple[Values, ...] = ()  # many changes together; the first that cures is reduced to the fewest
    pairs: tuple[Values, ...] = ()  # to try if nothing else cures
    # These values are left out if the one before, which is half, moved no unit differently. Then the parameter is
    # not in use, or it is a limit that is not even half reached.
    doubles: Values = field(default_factory=dict)


def declared_candidates(case: FaultyCase) -> Candidates:
    """Returns the changes to try on the reference engine. Those that switch something on come first."""
    now, terrain, values = case.values, case.scenario.ground.terrain, {}
    for name, parameter in sorted(PARAMETERS.items(), key=lambda item: bool(now[item[0]] or item[1].choices)):
        if name == "algorithm" and case.finding.cause in _BETWEEN_UNITS:
            continue
        others = (one for one in dict.fromkeys(_other_values(parameter, now[name])) if one != now[name])
        if usable := tuple(plain_value(name, one) for one in others if not objection_to({name: one}, terrain)):
            values[name] = usable
    best = {name: one.presets[DEFAULT_PRESET] for name, one in PARAMETERS.items()}
    extras = {name: _share_of(one, 0.5) for name, one in PARAMETERS.items() if _is_opt_in(one) and not now[name]}
    bundles = [
        {name: plain_value(name, value) for name, value in wanted.items() if value != now[name]}
        for wanted in (best, *([best | extras] if extras else []))
    ]
    doubles = {name: 2 * now[name] for name, own in values.items() if own[-2:] == (now[name] / 2, 2 * now[name])}
    return Candidates(values, tuple(bundle for bundle in bundles if len(bundle) > 1), doubles=doubles)


def given_candidates(axes: Sequence[Axis], now: Values) -> Candidates:
    """Returns the values of `axes`, or else values near those in `now`. Nothing is known of their parameters."""
    wanted = {axis.name: axis.values for axis in axes} or {name: _near(value) for name, value in now.items()}
    values = {
        name: others
        for name, listed in wanted.items()
        if (others := tuple(one for one in listed if name not in now or not _is_same(one, now[name])))
    }
    if not values:
        raise InputError(
            "there is no value to try. Give a parameter's values, as in --vary patience=2,4,8, or the present value of "
            "one of your engine's numbers or switches, as in --set patience=4"
        )
    if (count := sum(map(len, values.values()))) > MOST_VALUES:
        raise InputError(f"--vary: {count:,} values are over the limit of {MOST_VALUES}")
    pairs = (
        dict(zip(names, both, strict=True))
        for names in combinations(values, 2)
        for both in product(*(values[name] for name in names))
    )
    return Candidates(values, pairs=tuple(islice(pairs, MOST_PAIRS)))


def _is_same(one: Plain, other: Plain) -> bool:
    return one == other if is_number(one) and is_number(other) else value_text(one) == value_text(other)


def _is_opt_in(parameter: Parameter) -> bool:
    return not parameter.choices and not any(parameter.presets.values())


def _share_of(parameter: Parameter, share: float) -> float:
    return _allowed(parameter, parameter.high * share) or parameter.high


def _allowed(parameter: Parameter, value: float) -> float:
    is_whole = parameter.is_count or parameter.unit == "switch"
    return min(max(round(value, 0 if is_whole else 4), parameter.low), parameter.high)


def _other_values(parameter: Parameter, now: float) -> Iterator[float]:
    if parameter.choices or parameter.unit == "switch":
        yield from range(round(parameter.high) + 1)
    elif _is_opt_in(parameter) and not now:
        yield from (_share_of(parameter, share) for share in _SHARES)
    else:
        yield from (parameter.presets[preset] for preset in _BORROWED_PRESETS)
        yield from (_allowed(parameter, now * factor) for factor in _FACTORS)
        if not now:
            yield max(parameter.presets.values())


def _near(value: Plain) -> tuple[Plain, ...]:
    if isinstance(value, bool):
        return (not value,)
    if isinstance(value, str):
        return ()
    scaled = [value * factor for factor in _FACTORS] if value else [1]
    return tuple(round(one) if isinstance(value, int) else float(one) for one in scaled)
