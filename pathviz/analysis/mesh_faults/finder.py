"""The entry point for finding the faults of a navmesh.

One mistake often shows in several ways: a polygon that was moved a little leaves a crack on one side, overlaps on the
other, and is an island. Each mistake is told once, as its cause. Many faults that are alike become one finding.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pathviz.analysis.mesh_faults.cracks import find_cracks
from pathviz.analysis.mesh_faults.faults import Faults, MeshCheck, flat_lengths
from pathviz.analysis.mesh_faults.gaps import find_narrow_gaps
from pathviz.analysis.mesh_faults.islands import MeshIslands
from pathviz.analysis.mesh_faults.links import find_dangling_links
from pathviz.analysis.mesh_faults.overlaps import overlapping_pairs, overlaps_of
from pathviz.analysis.mesh_faults.shapes import find_bad_shapes
from pathviz.analysis.mesh_faults.shared_edges import find_shared_edges
from pathviz.errors import counted
from pathviz.formats.rules import Rules
from pathviz.records import Ints, ranges
from pathviz.timeline.findings import MESH_KINDS, Finding, MeshSpot
from pathviz.timeline.timeline import Timeline
from pathviz.world.mesh.navmesh import Navmesh
from pathviz.world.mesh.polygons import next_corners

LARGEST_RADIUS = 1e6
_MOST_SPOTS = 1000  # that one finding lists
_MOST_NAMED = 4  # polygons in a sentence
_MARGIN, _LEAST_REACH = 1.3, 3  # of a picture of a fault: as a multiple of the fault's size, and in metres
_LONG_EDGE, _CENTIMETRES = 50, 100
_NO_RADIUS = "No radius is given, so narrow gaps were not looked for."


class MeshVerdict(NamedTuple):
    findings: list[Finding]  # the most harmful first
    unchecked: dict[str, str]  # the kinds that were not looked for everywhere, each with the reason
    suppressed: dict[str, str]  # the kinds of which the rules hid some faults, each with a sentence that says so

    @property
    def notes(self) -> list[str]:
        return [*self.unchecked.values(), *self.suppressed.values()]


class _RankedFaults(NamedTuple):
    faults: Faults
    numbers: Ints  # those that one finding tells of, the worst first
    cut_off: Ints  # how many polygons each fault cuts off from the rest


def has_only_a_mesh(timeline: Timeline) -> bool:
    """True for a mesh file, and for a trace with a navmesh but no units or searches."""
    return not timeline.roster and not len(timeline.searches) and timeline.last.mesh is not None


def find_mesh_faults(timeline: Timeline, time: float, rules: Rules, radius: float | None = None) -> MeshVerdict:
    """Checks the navmesh that a timeline has at this time. `radius` is that of a unit, in the game's own units."""
    frame, space = timeline.at(time), timeline.space
    assert frame.mesh is not None
    metre = frame.mesh.metre if timeline.roster else _metre_of_a_file(frame.mesh, space.tile_size)
    check = MeshCheck(frame.mesh, space, metre, rules["near_miss"] * metre)
    ranked, hidden = [], Counter[str]()
    for faults, cut_off in _all_faults(check, radius and radius / space.tile_size):
        shown = faults.only(~rules.hide(faults.kind, faults.places[:, :2], space)).numbers
        hidden[faults.kind] += len(faults.numbers) - len(shown)
        shown = shown[np.lexsort((-faults.harms[shown], -cut_off[shown]))]
        groups = [shown] if len(shown) > rules["alike"] else shown[:, None]
        ranked += [_RankedFaults(faults, numbers, cut_off) for numbers in groups]
    ranked.sort(key=lambda one: (-one.cut_off[one.numbers[0]], MESH_KINDS.index(one.faults.kind)))
    findings = [_finding_of(check, one, frame.time, number) for number, one in enumerate(ranked)]
    suppressed = {kind: f"The rules suppressed {kind} in {counted(hidden[kind], 'place')}." for kind in +hidden}
    return MeshVerdict(findings, _unchecked(check, radius), suppressed)


def _metre_of_a_file(mesh: Navmesh, tile_size: float) -> float:
    """Returns the length of a metre in a mesh with no units on it. One with only long edges is in centimetres."""
    corners, counts = mesh.polygons.corners, mesh.polygons.counts
    lengths = flat_lengths(corners[next_corners(counts)] - corners) * tile_size
    lengths = lengths[lengths > 0]
    is_in_centimetres = not mesh.agent_radius and len(lengths) and np.quantile(lengths, 0.25) >= _LONG_EDGE
    return max(mesh.metre, _CENTIMETRES / tile_size) if is_in_centimetres else mesh.metre


def _all_faults(check: MeshCheck, radius: float | None) -> Iterator[tuple[Faults, Ints]]:
    """Yields the faults of each kind and cause, with the number of polygons that each cuts off."""
    shared_edges, pairs, islands = find_shared_edges(check), overlapping_pairs(check), MeshIslands(check)
    is_deep = pairs.depths > check.crack_width
    cracks = find_cracks(check, np.isin(np.arange(len(check.mesh.polygons)), pairs.polygons[is_deep]))
    is_at_crack = np.any([one.involve(pairs.polygons) for one in cracks], axis=(0, 2)) & ~is_deep
    overlaps, copies = overlaps_of(check, pairs.only(~is_at_crack & ~shared_edges.involve(pairs.polygons).all(axis=1)))
    causes = [*cracks, shared_edges, overlaps]
    yield from zip(causes, islands.cut_off_by(causes), strict=True)
    others = [copies, find_dangling_links(check), islands.unexplained_by([*causes, copies])]
    others += find_bad_shapes(check, shared_edges)
    if radius and radius > (check.mesh.agent_radius or 0):
        others.append(find_narrow_gaps(check, radius))
    for faults in others:
        yield faults, np.zeros(len(faults.places), np.int64)


def _unchecked(check: MeshCheck, radius: float | None) -> dict[str, str]:
    crowded = "The polygons are so crowded in places that not all of them were checked for {}."
    reasons = {kind: crowded.format(kind) for kind in sorted(check.unfinished)}
    return reasons if radius else reasons | {"narrow_gap": _NO_RADIUS}


def _finding_of(check: MeshCheck, ranked: _RankedFaults, time: float, number: int) -> Finding:
    faults, numbers, cut_off = ranked
    spots = tuple(_spot_of(check, faults, fault, cut_off[fault]) for fault in numbers[:_MOST_SPOTS].tolist())
    worst = spots[0]
    text = worst.text if len(numbers) == 1 else f"{worst.text}. This is the worst of {len(numbers):,} that are alike"
    facts = faults.kind, time, worst.at, (), text, faults.cause
    return Finding(*facts, noticed=time, end=time, number=number, height=worst.height, spots=spots, count=len(numbers))


def _spot_of(check: MeshCheck, faults: Faults, fault: int, cut_off: int) -> MeshSpot:
    polygons, (x, y, height) = faults.polygons[fault], faults.places[fault].tolist()
    ids = check.mesh.polygons.ids[polygons]
    text = faults.text(fault).replace("{}", _names_of(ids), 1)
    if cut_off:
        text += f". It cuts off {counted(int(cut_off), 'polygon')} from the rest"
    given, lines = check.mesh.polygons, faults.lines[fault]
    marked = lines if len(lines) else given.corners[ranges(given.firsts[polygons], given.counts[polygons])]
    reach = max(_MARGIN * np.abs(marked[..., :2] - (x, y)).max(initial=0), _LEAST_REACH * check.metre)
    return MeshSpot((x, y), height, text, polygons, ids, lines, float(reach))


def _names_of(ids: Ints) -> str:
    """Returns words such as "polygons 3, 4 and 9"."""
    names = [*map(str, ids[:_MOST_NAMED].tolist())]
    if len(ids) > _MOST_NAMED:
        names[-1] = f"{len(ids) - _MOST_NAMED + 1:,} more"
    return f"polygons {', '.join(names[:-1])} and {names[-1]}" if len(ids) > 1 else f"polygon {''.join(names)}"
