"""`pathviz diff`."""

import argparse
import json
import shlex
from collections.abc import Sequence
from itertools import combinations
from typing import Any, NamedTuple

from pathviz.analysis.diff.divergence import Divergence, TimelineComparer
from pathviz.analysis.diff.peers import Split, split_of
from pathviz.cli.exit_status import Exit
from pathviz.cli.loading import load_kernels, open_content, play_content
from pathviz.cli.options.maps import add_map_options, map_options_from
from pathviz.cli.options.outputs import add_json
from pathviz.cli.options.value_types import positive_number
from pathviz.cli.printing.divergences import as_text
from pathviz.cli.progress import ProgressBar
from pathviz.errors import InputError, printable
from pathviz.formats.files import Content
from pathviz.formats.maps.options import MapOptions, WrongOptionError
from pathviz.sources.desync import explain_hash_difference
from pathviz.sources.opening import Settings
from pathviz.sources.source import Source

_MOST_FILES = 16
_PROGRESS_SECONDS = 5  # of the run, between updates of the progress bar


class _PairComparison(NamedTuple):
    names: tuple[str, str]
    compared: int  # the number of moments compared
    first: Divergence | None
    parting: Divergence | None  # where positions first differ, if that is later
    span: tuple[float, float]  # the time range that both files have
    length_unit: str  # of the tolerance


def describe(parser: argparse.ArgumentParser) -> None:
    help = "recordings, traces or scenarios; with three or more, it names the one that differs"
    parser.add_argument("files", nargs="+", metavar="FILE", help=help)
    help = "compare only the units' positions, and ignore differences up to this distance"
    help += "; on a navmesh it is in the game's own units"
    parser.add_argument("--tolerance", type=positive_number(0, 1e6), metavar="TILES", help=help)
    add_map_options(parser)
    add_json(parser)


def execute(arguments: argparse.Namespace) -> Exit:
    names = arguments.files
    if not 2 <= len(names) <= _MOST_FILES:
        raise InputError(f"pathviz diff needs two files or more, and takes up to {_MOST_FILES}")
    sources = [play_content(content) for content in _open_all(names, map_options_from(arguments))]
    pairs = {
        (i, j): _compare(sources[i], sources[j], (names[i], names[j]), arguments.tolerance)
        for i, j in combinations(range(len(names)), 2)
    }
    split = split_of([source.timeline for source in sources], {pair: one.first for pair, one in pairs.items()})
    if any(one.compared for one in pairs.values()):  # two dumps may share no moment, and yet both agree with a third
        seen = {peer for pair, one in pairs.items() if one.compared for peer in pair}
        for pair, one in pairs.items():
            if not one.compared and seen >= {*pair}:
                pairs[pair] = one._replace(first=None)
    earliest, with_first = min(pairs.values(), key=_sort_key), [one for pair, one in pairs.items() if pair[0] == 0]
    if arguments.json:
        print(json.dumps(_as_json(earliest) | _split_as_json(split, names) | {"files": [*map(_as_json, with_first)]}))
    else:
        shown = [earliest] if earliest.first and (split or earliest not in with_first) else with_first
        print("\n\n".join([*(_as_text(one, arguments.tolerance) for one in shown), *_split_as_text(split, names)]))
    return Exit.CHECK_FAILED if earliest.first else Exit.SUCCESS


def _open_all(names: Sequence[str], options: MapOptions) -> list[Content]:
    """Opens each file with the map options that apply to it. An option that applies to no file is an error."""
    contents: list[Content] = []
    refusals: dict[str, list[WrongOptionError]] = {key: [] for key in options.given()}
    for name in names:
        own = options
        while True:
            try:
                contents.append(open_content(name, Settings(map_options=own)))
                break
            except WrongOptionError as error:
                refusals[error.key].append(error)
                own = own.without(error.key)
    for errors in refusals.values():
        if len(errors) == len(names):
            raise errors[0]
    return contents


def _sort_key(comparison: _PairComparison) -> tuple[int, float]:
    return (2, 0) if comparison.first is None else (comparison.first.is_only_in_duration, comparison.first.time)


def _compare(a: Source, b: Source, names: tuple[str, str], tolerance: float | None) -> _PairComparison:
    comparer, parting = TimelineComparer(a.timeline, b.timeline, tolerance), None
    if first := _first_divergence(comparer, a, b):
        if first.difference.is_hashed and a.recording and b.recording:
            load_kernels()
            first = explain_hash_difference(first, a.recording, b.recording)
        has_units = a.timeline.roster and b.timeline.roster
        if tolerance is None and has_units and first.difference.field not in ("x", "y", "present", "start", "end"):
            parting = _first_divergence(TimelineComparer(a.timeline, b.timeline, 0), a, b)
            if parting and (parting.time, parting.difference) == (first.time, first.difference):
                parting = None
    span = comparer.first_shared, min(a.timeline.end, b.timeline.end)
    return _PairComparison(names, comparer.compared, first, parting, span, comparer.length_unit)


def _first_divergence(comparer: TimelineComparer, a: Source, b: Source) -> Divergence | None:
    time, end = a.timeline.start, min(a.timeline.end, b.timeline.end)
    with ProgressBar() as progress:
        while (time := a.timeline.at(time, +1).time + _PROGRESS_SECONDS) < end and not comparer.advance(time):
            progress.show(f"{time:.0f} of {end:.0f} s", (time - a.timeline.start) / (end - a.timeline.start))
    return comparer.finish()


def _as_text(comparison: _PairComparison, tolerance: float | None) -> str:
    (a, b), compared, first, parting, span, unit = comparison
    both = printable(f"{a} and {b}")
    if not compared:
        return f"{both} have no moment in common." + (f" {as_text(first, (a, b))}" if first else "")
    if first is None:
        within = "" if tolerance is None else f", to within {tolerance:g} {unit},"
        when = f"at all {compared:,} moments that both have, from {span[0]:g} to {span[1]:g} s"
        return f"{both} are the same{within} {when}."
    if first.is_at_start:
        lines = [f"{both} already differ at the first tick that they share, {as_text(first, (a, b))}"]
        lines.append("So they may have parted earlier. Keep a longer history to find where.")
    else:
        lines = [f"{both} first differ at {as_text(first, (a, b))}"]
    if parting is not None and not parting.is_only_in_duration:
        lines.append(f"Their units first part at {as_text(parting, (a, b))}")
    time = f"{(first if any(first.places) else parting or first).time:g}"
    return "\n".join([*lines, f"To see it: {printable(shlex.join(['pathviz', a, '--compare', b, '--time', time]))}"])


def _as_json(comparison: _PairComparison) -> dict[str, Any]:
    facts = {"file": comparison.names[1], "against": comparison.names[0], "same": comparison.first is None}
    found = {key: one.as_json() for key, one in (("first", comparison.first), ("parting", comparison.parting)) if one}
    return {**facts, "compared": comparison.compared, **found}


def _split_as_text(split: Split | None, names: Sequence[str]) -> list[str]:
    if split is None:
        return []
    agreeing, odd = (" and ".join(printable(names[peer]) for peer in peers) for peers in (split.camps[0], split.odd))
    if odd:
        verdict = f"The odd ones out are {odd}" if len(split.odd) > 1 else f"The odd one out is {odd}"
        return [f"{verdict}: at {split.time:g} s, {agreeing} still agree."]
    camps = "; ".join(" and ".join(printable(names[peer]) for peer in camp) for camp in split.camps)
    return [f"None is the odd one out. At {split.time:g} s they split evenly: {camps}."]


def _split_as_json(split: Split | None, names: Sequence[str]) -> dict[str, Any]:
    if split is None:
        return {}
    odd, camps = [names[peer] for peer in split.odd], [[names[peer] for peer in camp] for camp in split.camps]
    return {"odd_one_out": odd[0] if len(odd) == 1 else None, "camps": camps}
