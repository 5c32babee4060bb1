"""`pathviz diff`."""

import argparse
import json
import shlex
from collections.abc import Sequence
from itertools import combinations
from typing import Any, NamedTuple

from pathviz.analysis.diff.divergence import Divergence, TimelineComparer
from pathviz.analysis.diff.peers import Split, split_of
from pathviz.cli.common import Exit, ProgressBar, add_json, positive_number
from pathviz.cli.options.maps import add_map_options, map_options_from
from pathviz.cli.options.settings import load_kernels, opened, played_whole
from pathviz.cli.printing.divergences import as_text
from pathviz.errors import InputError, printable
from pathviz.formats.files import Content
from pathviz.formats.maps.options import MapOptions, WrongOptionError
from pathviz.sources.desync import behind_the_hash
from pathviz.sources.opening import Settings
from pathviz.sources.source import Source

_MOST_FILES = 16
_STRIDE = 5  # seconds between reports of progress


class _Outcome(NamedTuple):
    names: tuple[str, str]
    compared: int  # moments
    first: Divergence | None
    parting: Divergence | None  # where positions first differ, if that is later
    span: tuple[float, float]  # that both have


def describe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="recordings, traces or scenarios; of three or more, the odd one is named",
    )
    parser.add_argument(
        "--tolerance",
        type=positive_number(0, 1e6),
        metavar="TILES",
        help="compare only who is where, and pass over distances up to this",
    )
    add_map_options(parser)
    add_json(parser)


def execute(arguments: argparse.Namespace) -> Exit:
    names = arguments.files
    if not 2 <= len(names) <= _MOST_FILES:
        raise InputError(f"pathviz diff needs two files or more, and takes up to {_MOST_FILES}")
    sources = [played_whole(content) for content in _open_all(names, map_options_from(arguments))]
    pairs = {
        (i, j): _compare(sources[i], sources[j], (names[i], names[j]), arguments.tolerance)
        for i, j in combinations(range(len(names)), 2)
    }
    split = split_of([source.timeline for source in sources], {pair: one.first for pair, one in pairs.items()})
    if any(one.compared for one in pairs.values()):  # two dumps may share no moment, and yet both agree with a third
        seen = {peer for pair, one in pairs.items() if one.compared for peer in pair}
        pairs = {
            pair: one if one.compared or not seen >= {*pair} else one._replace(first=None)
            for pair, one in pairs.items()
        }
    earliest, with_first = min(pairs.values(), key=_order), [one for pair, one in pairs.items() if pair[0] == 0]
    if arguments.json:
        print(json.dumps(_as_json(earliest) | _split_as_json(split, names) | {"files": [*map(_as_json, with_first)]}))
    else:
        shown = [earliest] if earliest.first and (split or earliest not in with_first) else with_first
        print("\n\n".join([*(_as_text(one, arguments.tolerance) for one in shown), *_split_as_text(split, names)]))
    return Exit.CHECK_FAILED if earliest.first else Exit.SUCCESS


def _open_all(names: Sequence[str], options: MapOptions) -> list[Content]:
    """Each file gets those of the options that apply to it. An option that applies to none is an error."""
    contents: list[Content] = []
    refusals: dict[str, list[WrongOptionError]] = {key: [] for key in options.given()}
    for name in names:
        own = options
        while True:
            try:
                contents.append(opened(name, Settings(map_options=own)))
                break
            except WrongOptionError as error:
                refusals[error.key].append(error)
                own = own.without(error.key)
    for errors in refusals.values():
        if len(errors) == len(names):
            raise errors[0]
    return contents


def _order(outcome: _Outcome) -> tuple[int, float]:
    return (2, 0) if outcome.first is None else (outcome.first.is_of_extent, outcome.first.time)


def _compare(a: Source, b: Source, names: tuple[str, str], tolerance: float | None) -> _Outcome:
    differ, parting = TimelineComparer(a.timeline, b.timeline, tolerance), None
    if first := _finish(differ, a, b):
        if first.difference.is_hashed and a.recording and b.recording:
            load_kernels()
            first = behind_the_hash(first, a.recording, b.recording)
        has_units = a.timeline.roster and b.timeline.roster
        if tolerance is None and has_units and first.difference.field not in ("x", "y", "present", "start", "end"):
            parting = _finish(TimelineComparer(a.timeline, b.timeline, 0), a, b)
    return _Outcome(names, differ.compared, first, parting, (differ.first_shared, min(a.timeline.end, b.timeline.end)))


def _finish(differ: TimelineComparer, a: Source, b: Source) -> Divergence | None:
    time, end = a.timeline.start, min(a.timeline.end, b.timeline.end)
    with ProgressBar() as progress:
        while (time := a.timeline.at(time, +1).time + _STRIDE) < end and not differ.advance(time):
            progress.show(f"{time:.0f} of {end:.0f} s", (time - a.timeline.start) / (end - a.timeline.start))
    return differ.finish()


def _as_text(outcome: _Outcome, tolerance: float | None) -> str:
    (a, b), compared, first, parting, span = outcome
    both = printable(f"{a} and {b}")
    if not compared:
        return f"{both} have no moment in common." + (f" {as_text(first, (a, b))}" if first else "")
    if first is None:
        within = "" if tolerance is None else f", to within {tolerance:g} tiles,"
        when = f"at all {compared:,} moments that both have, from {span[0]:g} to {span[1]:g} s"
        return f"{both} are the same{within} {when}."
    if first.is_at_start:
        lines = [f"{both} already differ at the first tick that they share, {as_text(first, (a, b))}"]
        lines.append("So they may have parted earlier. Keep a longer history to find where.")
    else:
        lines = [f"{both} first differ at {as_text(first, (a, b))}"]
    if parting is not None and not parting.is_of_extent:
        lines.append(f"Their units first part at {as_text(parting, (a, b))}")
    time = f"{(first if any(first.places) else parting or first).time:g}"
    return "\n".join([*lines, f"To see it: {printable(shlex.join(['pathviz', a, '--compare', b, '--time', time]))}"])


def _as_json(outcome: _Outcome) -> dict[str, Any]:
    facts = {"file": outcome.names[1], "against": outcome.names[0], "same": outcome.first is None}
    found = {key: one.as_json() for key, one in (("first", outcome.first), ("parting", outcome.parting)) if one}
    return {**facts, "compared": outcome.compared, **found}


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
