"""Collects all that the page's scripts need, and says what had to be left out."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from pathviz.analysis.delay.summary import summarize
from pathviz.analysis.statistics.unit_size import typical_size
from pathviz.draw.colors import rgba
from pathviz.errors import printable
from pathviz.overlays.buildings import BUILDING, GATE
from pathviz.overlays.state import COLORS as STATE_COLORS
from pathviz.overlays.unit_coloring import GROUP_COLORS
from pathviz.records import NONE
from pathviz.render.mesh_colors import PALETTE
from pathviz.render.scenery import TILE_COLORS
from pathviz.sharing.clip_data import ClipSampler, PageTables
from pathviz.sharing.clips import MOST_CLIPS, SMOOTH_STEP, Clip, plan_clips
from pathviz.sharing.finding_data import culprits_over, finding_data
from pathviz.sharing.ground_data import GroundPacker
from pathviz.sharing.packing import PageSpace
from pathviz.sharing.runs import ExaminedRun
from pathviz.sharing.sentences import Explainer
from pathviz.sharing.views import View
from pathviz.sharing.words import span_text, time_text
from pathviz.timeline.alignment import alignment_of
from pathviz.timeline.frames import State
from pathviz.timeline.mentions import mentions_in
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Tile

ORDERS = 3_000  # whose lateness a page tells
_STEPS_A_RADIUS, _STEPS_A_RADIUS_OF_MESH = 48, 512  # the cracks of a bare mesh need finer coordinates than units do
_MOST_MOMENTS = 12  # that a clip has exactly


class PageData:
    """The document that `packing.packed` stores in the page. `views` are those that it has buttons for."""

    def __init__(self, runs: Sequence[ExaminedRun], opening: View, whole: View, views: Sequence[View]) -> None:
        self._runs, self._opening, self._views = runs, opening, [opening, whole, *views]
        self._spaces, self._tables = _spaces_of(runs, opening), [PageTables() for _ in runs]
        findings = [view for view in views if view.finding is not None]
        ranks = {view: runs[view.run].findings.index(view.finding) for view in findings}
        self._clips = plan_clips(runs, opening, sorted(findings, key=ranks.__getitem__))
        self.left_out: list[str] = []
        if 1 < len(self._clips) <= len(findings):
            self.left_out.append(
                f"Findings after the {MOST_CLIPS + 1} most harmful play from the coarse copy of the whole run."
            )

    def unit_number(self, run: int, unit: int) -> int:
        """Returns the page's number for a unit. Call it before `document`."""
        return self._tables[run].unit(unit)

    def view_number(self, view: View) -> int:
        return self._views.index(view)

    def document(self) -> dict[str, Any]:
        linked = [[*tables.units] for tables in self._tables]
        views = [*map(self._view, self._views)]
        runs = [self._run(number, units) for number, units in enumerate(linked)]
        clips = [{"start": clip.start, "end": clip.end, "step": clip.step} for clip in self._clips]
        return {"runs": runs, "views": views, "clips": clips, "world": self._world(), "colors": _colors()}

    def _view(self, view: View) -> dict[str, Any]:
        space, shift, tables = self._spaces[view.run], self._runs[view.run].shift, self._tables[view.run]
        x, y, z = space.points(np.array([*view.area.centre, view.height])).tolist()
        clip = self._clips[self._clip_of(view)]
        times = {"start": max(view.start - shift, clip.start), "end": min(view.end - shift, clip.end)}
        times["time"] = view.time - shift
        facts = {"run": view.run, "clip": self._clip_of(view), "unit": tables.unit(view.unit), **times}
        facts |= {"x": x, "y": y, "z": z, "size": space.lengths(np.array(view.area[2:])).tolist()}
        if view.finding is None:
            return facts
        return {**facts, "finding": finding_data(self._runs[view.run], view, space, tables)}

    def _clip_of(self, view: View) -> int:
        """Returns the number of the clip that shows a view best."""
        shift = self._runs[view.run].shift
        for number, clip in enumerate(self._clips):
            is_its_own = clip.view.finding is view.finding if view.finding else clip.view is view
            if is_its_own and clip.start <= view.time - shift <= clip.end:
                return number
        return len(self._clips) - 1

    def _run(self, number: int, linked: list[int]) -> dict[str, Any]:
        """Returns the data of one run. The clip of all of it is sure to have the units that the page links to."""
        run, tables, explainer = self._runs[number], self._tables[number], Explainer(self._runs[number])
        clips, times = [], [run.timeline.start]
        for index, clip in enumerate(self._clips):
            views = [view for view in self._views if self._clip_of(view) == index]
            moments = [view.time - self._runs[view.run].shift + run.shift for view in views if view.finding]
            place = self._spaces[clip.view.run].points(np.array(clip.view.area.centre))
            named = self._named(number, views) + (linked if clip is self._clips[-1] else [])
            sampler = ClipSampler(run, clip, self._spaces[number], place, named)
            clips.append(sampler.data([*dict.fromkeys(moments)][:_MOST_MOMENTS], explainer, tables))
            times += sampler.times
            self._note(run, _shortfall(run, clip, sampler, is_whole=clip is self._clips[-1]))
        places = [self._place_in(number, view) for view in [self._opening, *(clip.view for clip in self._clips)]]
        if len(self._clips) == 1:
            places += [self._place_in(number, view) for view in self._views[2 : 2 + MOST_CLIPS] if view.finding]
        packer = GroundPacker(run, times, self._spaces[number], places)
        ground = packer.data(self._opening.time - self._runs[self._opening.run].shift + run.shift, 1 / len(self._runs))
        for sentence in packer.left_out:
            self._note(run, sentence)
        orders = self._orders(run, tables)
        sentences = [_with_links(run.timeline, text, tables) for text in tables.sentences]
        facts = {"start": run.timeline.start - run.shift, "end": run.timeline.end - run.shift, "shift": run.shift}
        units = _roster(run.timeline, [*tables.units])
        return {**facts, "clips": clips, "ground": ground, "orders": orders, "sentences": sentences, "units": units}

    def _note(self, run: ExaminedRun, sentence: str) -> None:
        if sentence:
            self.left_out.append(f"In {run.subject.title}: {sentence}" if len(self._runs) > 1 else sentence)

    def _place_in(self, number: int, view: View) -> tuple[float, float]:
        """Returns the middle of a view in the tiles of one run."""
        alignment = alignment_of(self._runs[number].timeline, self._runs[view.run].timeline, view.time)
        x, y = alignment.points(np.array(view.area.centre)).tolist()
        return x, y

    def _named(self, number: int, views: Sequence[View]) -> list[int]:
        """Returns the units of a run that these views are about. The other future's units are matched by their ids."""
        ids = {info.name: unit for unit, info in enumerate(self._runs[number].timeline.roster[:])}
        wanted = [(view.run, view.unit) for view in views if view.unit != NONE]
        wanted[1:1] = [(view.run, unit) for view in views[:1] if view.finding for unit in view.finding.culprits]
        wanted += [(view.run, unit) for view in views for units in culprits_over(view).values() for unit in units]
        names = (self._runs[run].timeline.roster[unit].name for run, unit in wanted)
        return [ids[name] for name in names if name in ids]

    def _orders(self, run: ExaminedRun, tables: PageTables) -> list[tuple[int, float, float, int]]:
        """Returns each order's unit, the times between which it is that unit's latest, and its sentence."""
        if run.score is None:
            return []
        account, most = run.score.account, ORDERS // len(self._runs)
        orders = np.flatnonzero(np.isin(account.orders["unit"], [*tables.units]))
        starts, ends = (account.orders[key][orders] for key in ("start", "end"))
        opening = self._opening.start - self._runs[self._opening.run].shift + run.shift
        is_in_view = (starts <= opening + self._opening.end - self._opening.start) & (ends >= opening)
        if len(orders) > most:
            self._note(
                run, f"The lateness of {most:,} of {len(orders):,} orders is told: those in view, and the latest."
            )
        kept = np.sort(orders[np.lexsort((-account.late[orders], ~is_in_view))[:most]])
        return [
            (
                tables.unit(int(account.orders[order].unit)),
                round(float(account.orders[order].start) - run.shift, 3),
                round(_next_start(run, order) - run.shift, 3),
                tables.sentence(summarize(run.timeline, account, order).sentence),
            )
            for order in kept.tolist()
        ]

    def _world(self) -> dict[str, Any]:
        """Returns how the page's coordinates become the game's own."""
        space, page = self._runs[0].timeline.space, self._spaces[0]
        step, (x, y, z) = page.step * space.tile_size, page.origin.tolist()
        origin = [*space.to_world(x, y), space.up_of(z)]
        steps = [step, -step if space.flip else step, step]
        radius = typical_size(self._runs[0].timeline).radius / page.step
        axes = [*space.plane, space.up]
        bounds = self._runs[0].subject.source.bounds
        corners = page.points(np.array([bounds[:2], np.add(bounds[:2], bounds[2:])])).tolist()
        return {
            "corners": corners,
            "axes": axes,
            "origin": origin,
            "steps": steps,
            "unit": printable(space.unit),
            "radius": radius,
        }


def _next_start(run: ExaminedRun, order: int) -> float:
    """Returns when an order's unit gets its next one, or a time after the run's end."""
    assert run.score is not None
    own = run.score.account.orders_of(int(run.score.account.orders[order].unit))
    later = own[own > order]
    return float(run.score.account.orders["start"][later[0]]) if len(later) else run.timeline.end + 1


def _spaces_of(runs: Sequence[ExaminedRun], opening: View) -> list[PageSpace]:
    first = runs[0].timeline
    alignments = [alignment_of(first, run.timeline, max(first.start, run.timeline.start)) for run in runs]
    height = opening.height if math.isfinite(opening.height) else 0
    origin = alignments[opening.run].points(np.array([*opening.area.centre, height]))
    step = typical_size(first).radius / (_STEPS_A_RADIUS if first.roster else _STEPS_A_RADIUS_OF_MESH)
    return [PageSpace(alignment, origin, step) for alignment in alignments]


def _shortfall(run: ExaminedRun, clip: Clip, sampler: ClipSampler, is_whole: bool) -> str:
    """Returns a sentence on what a clip lacks. It is empty if the clip plays smoothly, with every unit."""
    parts, frames = [], run.timeline.frames
    held = frames.count_until(clip.end + run.shift) - frames.count_until(clip.start + run.shift)
    if clip.step > SMOOTH_STEP * 1.1 and len(sampler.times) < held:
        parts.append(f"a frame every {time_text(clip.step)} s")
    if sampler.most_present > clip.most_units:
        which = "the nearest " if clip.view.finding else ""
        parts.append(f"{which}{clip.most_units:,} of {sampler.most_present:,} units")
    if sampler.lacks_sentences:
        parts.append("explanations for only some units")
    if sampler.lacks_paths:
        parts.append("only some paths")
    if not parts:
        return ""
    kind = f"the {clip.view.finding.kind}" if clip.view.finding else "the range"
    subject = "The whole run" if is_whole else f"The clip of {kind}, {span_text(clip.start, clip.end)},"
    return f"{subject} has {', '.join(parts[:-1])}{' and ' if parts[1:] else ''}{parts[-1]}."


def _with_links(timeline: Timeline, text: str, tables: PageTables) -> list[str | int]:
    """Returns a text in parts, with the page's number in place of each unit that it mentions."""
    text, parts, done = printable(text), list[str | int](), 0
    for mention in mentions_in(timeline, text):
        parts += [text[done : mention.start], tables.unit(mention.unit)]
        done = mention.end
    return [*parts, text[done:]]


def _roster(timeline: Timeline, units: list[int]) -> dict[str, Any]:
    infos, kinds = [timeline.roster[unit] for unit in units], dict[str, int]()
    abouts = (
        filter(None, [info.type, info.group and f"group {info.group}", f"player {info.player}"]) for info in infos
    )
    numbers = [kinds.setdefault(printable(", ".join(about)), len(kinds)) for about in abouts]
    groups = timeline.group_numbers(np.array(units, np.int64)) if units else np.zeros(0)
    return {
        "names": [printable(info.name) for info in infos],
        "kind": np.array(numbers),
        "kinds": [*kinds],
        "group": groups,
    }


def _colors() -> dict[str, Any]:
    """Returns the window's colours, so that the page looks like it."""
    tiles = (rgba([TILE_COLORS[tile] for tile in Tile])[:, :3] * 255).round().tolist()
    states = [{"name": state.name.lower(), "color": STATE_COLORS.get(state)} for state in State]
    return {
        "groups": GROUP_COLORS,
        "states": states,
        "tiles": tiles,
        "mesh": PALETTE,
        "building": BUILDING,
        "gate": GATE,
    }
