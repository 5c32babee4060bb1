"""The futures that are open, where two of them part, and their figures."""

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from pathviz.analysis.diff.divergence import Divergence
from pathviz.analysis.statistics.totals import FIGURES
from pathviz.app import comparing
from pathviz.app.actions import ACTIONS
from pathviz.app.request import Branch
from pathviz.app.widgets import BAD, DIM, GOOD, NOTICE, choose, facts, say, toggle, tooltip
from pathviz.app.workspace import Workspace
from pathviz.sources.comparison import Comparison

_LIST_HEIGHT = 170  # points
_RIVALS = [action for action in ACTIONS.values() if action.label.startswith("Compare with ")]


def futures_panel(work: Workspace) -> None:
    rivals = {action.label.removeprefix("Compare with "): action for action in _RIVALS if action.is_possible(work)}
    if picked := choose("rival", "Compare with...", rivals, -1, "The same commands under a preset, or another file"):
        rivals[picked].perform(work)
    futures = work.futures
    if len(futures.all) == 1:
        say("Or go back to any tick, and change a parameter, an order or a wall. The run forks there.", DIM)
        return
    imgui.set_next_window_size_constraints(ImVec2(0, 0), ImVec2(10_000, _LIST_HEIGHT))
    imgui.begin_child("futures", ImVec2(0, 0), imgui.ChildFlags_.auto_resize_y.value)
    for future in futures.all[:]:
        _entry(work, future)
    imgui.end_child()
    if futures.comparison is None:
        return
    half = (imgui.get_content_region_avail().x - 3) / 2
    for label, is_side_by_side in (("Ghosts", False), ("Side by side", True)):
        if toggle(label, futures.is_side_by_side == is_side_by_side, half):
            futures.is_side_by_side = is_side_by_side
        tooltip(ACTIONS["sides"].tooltip)
        imgui.same_line(0, 3)
    imgui.new_line()
    if not (divergences := comparing.divergences(work)):
        say(f"They are the same so far, up to {max(futures.comparison.compared_to, 0):.1f} s.", GOOD)
    for label, found in divergences.items():
        _divergence(work, label, found)
    if divergences and futures.comparison.parting is None:
        say(f"No unit has moved differently, up to {futures.comparison.compared_to:.1f} s.", GOOD)
    _figures(work, futures.comparison)


def _entry(work: Workspace, future: Branch) -> None:
    futures, letter = work.futures, future.letter
    if toggle(f"{icons.ICON_FA_EYE}###show {letter}", future is futures.shown, 26):
        comparing.show(work, future)
    tooltip(f"Show {letter}. Commands go to the one that is shown.")
    imgui.same_line(0, 2)
    imgui.begin_disabled(future is futures.shown)
    if toggle(f"{icons.ICON_FA_GHOST}###compare {letter}", future is futures.other, 26):
        futures.compare_with(None if future is futures.other else future)
    imgui.end_disabled()
    tooltip(f"Compare with {letter}, or stop comparing")
    imgui.same_line(0, 2)
    if imgui.button(f"{icons.ICON_FA_XMARK}###close {letter}", ImVec2(22, 0)):
        comparing.close(work, future)
    tooltip(f"Close {letter}. Save it first if you want to keep it.")
    imgui.same_line()
    say(future.name[:90], None if future is futures.shown else DIM)


def _divergence(work: Workspace, label: str, found: Divergence) -> None:
    imgui.separator()
    is_open = imgui.tree_node_ex(
        f"{label}, tick {found.tick}###{label}", imgui.TreeNodeFlags_.no_tree_push_on_open.value
    )
    tooltip("Click for the events just before")
    imgui.same_line(imgui.get_content_region_avail().x - 18)
    if imgui.small_button(f"Go###go {label}"):
        comparing.go_to(work, found)
    tooltip(f"To {found.when}, with its unit selected")
    say(found.what, NOTICE)
    letters = [future.letter for future in work.futures.pair]
    origin = next(filter(None, found.origins), "").replace("\\", "/").rpartition("/")[2]
    facts(label, [*zip(letters, found.shown_values, strict=False), ("spawned by", origin)])
    for letter, events in zip(letters, found.events if is_open else (), strict=False):
        say(f"Just before, in {letter}:" if events else f"Nothing happened just before in {letter}.", DIM)
        for line in events:
            say(" ".join(line.split()))


def _figures(work: Workspace, comparison: Comparison) -> None:
    time, pair = work.playhead.time, work.futures.pair
    imgui.spacing()
    if len(pair) < 2 or not imgui.begin_table("figures", 3, imgui.TableFlags_.row_bg.value):
        return
    for title, share in ((f"at {time:.1f} s###time", 2), (pair[0].letter, 1), (pair[1].letter, 1)):
        imgui.table_setup_column(title, imgui.TableColumnFlags_.width_stretch.value, share)
    imgui.table_headers_row()
    sides = zip(comparison.tallies, comparison.sources, strict=True)
    columns = [tally.figures(source.timeline.at(time)) for tally, source in sides]
    for name, ours, theirs in zip(FIGURES, *columns, strict=True):
        if ours != "0" or theirs != "0":
            for text, color in ((name, DIM), (ours, None), (theirs, None)):
                imgui.table_next_column()
                say(text, color, wrap=False)
    if any(comparison.verdicts):
        _verdicts(comparison)
    imgui.end_table()


def _verdicts(comparison: Comparison) -> None:
    """Each expectation's figure, for a future that has reached its scenario's end."""
    sides = [{(v.rule.group, v.rule.kind): v for v in reversed(verdicts or ())} for verdicts in comparison.verdicts]
    for group, kind in reversed(sides[0] | sides[1]):
        imgui.table_next_column()
        say(f"{group[:12]} {kind.partition('_')[0]}", DIM, wrap=False)
        for verdict in (side.get((group, kind)) for side in sides):
            imgui.table_next_column()
            if verdict is not None:
                figure = "never" if verdict.figure is None else f"{verdict.figure:.4g}"
                say(figure, GOOD if verdict.holds else BAD, wrap=False)
                tooltip(verdict.text)
