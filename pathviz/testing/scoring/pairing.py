"""Matches the scenarios of two sets of runs, and says what is missing and what is not alike."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pathviz.errors import counted
from pathviz.testing.scoring.runs import RunSet, ScoredRun

_ALIKE = 1.25  # lengths and times within this factor are alike
_MOST_SEEDS_NAMED = 10

_Key = tuple[str, str]  # a scenario and its settings


class RunPair(NamedTuple):
    """The runs of one scenario on both sides, each in the order of their seeds."""

    name: str
    before: list[ScoredRun]
    after: list[ScoredRun]

    @property
    def has_same_seeds(self) -> bool:
        before, after = _seeds(self.before), _seeds(self.after)
        return before == after and len({*before}) == len(self.before) == len(self.after)


@dataclass
class RunPairing:
    pairs: list[RunPair] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)  # a sentence for each thing that the new side lacks
    unlike: list[str] = field(default_factory=list)  # and for each way in which two partners differ
    new: list[str] = field(default_factory=list)  # the names of the scenarios that only the new side has


def pair_runs(before: RunSet, after: RunSet) -> RunPairing:
    old, new, pairing = before.by_scenario(), after.by_scenario(), RunPairing()
    old_names, new_names, partners = names_of([*old]), names_of([*new]), _partners([*old], [*new])
    if not partners and len(old) == len(new) == 1:  # then the names need not agree
        [(old_key, old_runs)], [(new_key, new_runs)] = old.items(), new.items()
        if not (before.is_folder and after.is_folder):
            partners[old_key] = new_key
        elif not any(_differences(RunPair("", old_runs, new_runs))):
            partners[old_key] = new_key
            pairing.unlike.append(f"{new_key[0]}: its partner has another name, {old_key[0]}")
    for key, runs in old.items():
        if key not in partners:
            pairing.missing.append(f"{old_names[key]}: {counted(len(runs), 'run')} before, and none after")
            continue
        pair = RunPair(new_names[partners[key]], runs, new[partners[key]])
        pairing.pairs.append(pair)
        pairing.missing += [f"{pair.name}: {text}" for text in _missing_runs(pair)]
        pairing.unlike += [f"{pair.name}: {text}" for text in _differences(pair)]
    pairing.new = [name for key, name in new_names.items() if key not in partners.values()]
    return pairing


def names_of(keys: Sequence[_Key]) -> dict[_Key, str]:
    """Names each group of runs after its scenario, with the settings if the scenario was run with several."""
    counts = Counter(scenario for scenario, _ in keys)
    return {key: f"{key[0]} ({key[1]})" if counts[key[0]] > 1 and key[1] else key[0] for key in keys}


def _partners(old: Sequence[_Key], new: Sequence[_Key]) -> dict[_Key, _Key]:
    """Matches by scenario. If a side has a scenario with several settings, the settings must match too."""
    old_counts, new_counts = (Counter(scenario for scenario, _ in keys) for keys in (old, new))
    only = {key[0]: key for key in new if old_counts[key[0]] == new_counts[key[0]] == 1}
    return {key: only.get(key[0], key) for key in old if key[0] in only or key in new}


def _seeds(runs: Sequence[ScoredRun]) -> list[int]:
    return [run.label.seed for run in runs if run.label.seed is not None]


def _missing_runs(pair: RunPair) -> Iterator[str]:
    before, after = {*_seeds(pair.before)}, {*_seeds(pair.after)}
    if len(pair.after) < len(pair.before):
        gone = sorted(before - after) if after and after < before else []
        more = " ..." if len(gone) > _MOST_SEEDS_NAMED else ""
        which = f" (no seed {', '.join(map(str, gone[:_MOST_SEEDS_NAMED]))}{more})" if gone else ""
        yield f"{len(pair.before):,} runs before, and only {len(pair.after):,} after{which}"
    shortest = min(run.setup.seconds for run in pair.before)
    if cut := [run for run in pair.after if run.setup.is_busy_at_end and run.setup.seconds * _ALIKE < shortest]:
        which = "the run" if (seed := cut[0].label.seed) is None else f"seed {seed}"
        when = f"after {cut[0].setup.seconds:g} s, with units still on their way"
        yield f"{which} now ends {when}. Before, every run lasted at least {shortest:g} s"


def _differences(pair: RunPair) -> Iterator[str]:
    before, after = ([run.setup for run in runs] for runs in (pair.before, pair.after))
    old_maps, new_maps = ({setup.map for setup in setups} for setups in (before, after))
    if old_maps != new_maps:
        yield "only one side has a map" if "" in old_maps ^ new_maps else "the maps differ"
    elif len(old_maps) > 1:
        yield "its runs are on several maps"
    if (old_unit := before[0].length_unit) != (new_unit := after[0].length_unit):
        yield f"lengths are in {old_unit} before, and in {new_unit} after"
    old_unlogged, new_unlogged = ({name for one in setups for name in one.unlogged} for setups in (before, after))
    for name in sorted(old_unlogged ^ new_unlogged):
        yield f"the runs {'before' if name in old_unlogged else 'after'} log no {name}, so those are assumed"
    if gap := _gap([setup.units for setup in before], [setup.units for setup in after], 1):
        yield f"{gap[0]:,.0f} units have orders before, and {gap[1]:,.0f} after"
    if (gap := _gap([setup.walk for setup in before], [setup.walk for setup in after], _ALIKE)) and gap[0]:
        yield f"the units are sent {gap[1] / gap[0]:,.2f} times as far as before"
    old_seconds, new_seconds = ([one.seconds for one in setups if one.is_busy_at_end] for setups in (before, after))
    if old_seconds and new_seconds and (gap := _gap(old_seconds, new_seconds, _ALIKE)):
        yield f"the runs last {gap[0]:g} s before, and {gap[1]:g} s after"


def _gap(before: Sequence[float], after: Sequence[float], factor: float) -> tuple[float, float] | None:
    """Returns the nearest values of the two sides, if all of one side's are over `factor` times all of the other's."""
    if min(before) > factor * max(after):
        return min(before), max(after)
    return (max(before), min(after)) if min(after) > factor * max(before) else None
