"""The Futures panel: the open branches, where two of them diverge, and their figures."""

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from pathviz.analysis.diff.divergence import Divergence
from pathviz.analysis.statistics.totals import FIGURES
from pathviz.app.features.branches.commands import FUTURES, OTHER_ENGINE_DIALOG
from pathviz.app.features.branches.feature import (
    COMPARE_ACTIONS,
    close_branch,
    divergences,
    go_to_divergence,
    sameness_text,
    show_branch,
)
from pathviz.app.features.branches.ui_scores import scores_section
from pathviz.app.shell.branches import Branch
from pathviz.app.shell.colors import BAD, DIM, GOOD, NOTICE
from pathviz.app.shell.feature import FeatureUi
from pathviz.app.shell.widgets import dropdown, fact_table, show_text, toggle, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.sources.comparison import Comparison
from pathviz.sources.rewinding import OTHER_ENGINE

_LIST_HEIGHT = 170  # points


def _futures_panel(work: Workspace) -> None:
    choices = {
        action.label.removeprefix("Compare with "): action for action in COMPARE_ACTIONS if action.is_possible(work)
    }
    if picked := dropdown("rival", "Compare with...", choices, -1, "The same commands under a preset, or another file"):
        choices[picked].perform(work)
    branches = work.branches
    if len(branches.all) == 1:
        show_text("Or go back to any tick, and change a parameter, an order or a wall. The run forks there.", DIM)
        return
    imgui.set_next_window_size_constraints(ImVec2(0, 0), ImVec2(10_000, _LIST_HEIGHT))
    imgui.begin_child("futures", ImVec2(0, 0), imgui.ChildFlags_.auto_resize_y.value)
    for branch in branches.all[:]:
        _entry(work, branch)
    imgui.end_child()
    if branches.comparison is not None:
        _differences(work, branches.comparison)
    scores_section(work)
    if branches.comparison is not None:
        _figures(work, branches.comparison)


def _differences(work: Workspace, comparison: Comparison) -> None:
    branches = work.branches
    half = (imgui.get_content_region_avail().x - 3) / 2
    for label, is_side_by_side in (("Ghosts", False), ("Side by side", True)):
        if toggle(label, branches.is_side_by_side == is_side_by_side, half):
            branches.is_side_by_side = is_side_by_side
        tooltip(work.actions["branches.side_by_side"].tooltip(work))
        imgui.same_line(0, 3)
    imgui.new_line()
    for label, found in divergences(work).items():
        _divergence(work, label, found)
    if comparison.parting is None:
        show_text(sameness_text(work, comparison), GOOD if comparison.has_compared else DIM)


def _entry(work: Workspace, branch: Branch) -> None:
    branches, letter = work.branches, branch.letter
    if toggle(f"{icons.ICON_FA_EYE}###show {letter}", branch is branches.shown, 26):
        show_branch(work, branch)
    tooltip(f"Show {letter}. Commands go to the one that is shown.")
    imgui.same_line(0, 2)
    imgui.begin_disabled(branch is branches.shown)
    if toggle(f"{icons.ICON_FA_GHOST}###compare {letter}", branch is branches.other, 26):
        branches.compare_with(None if branch is branches.other else branch)
    imgui.end_disabled()
    tooltip(f"Compare with {letter}, or stop comparing")
    imgui.same_line(0, 2)
    if imgui.button(f"{icons.ICON_FA_XMARK}###close {letter}", ImVec2(22, 0)):
        close_branch(work, branch)
    tooltip(f"Close {letter}. Save it first if you want to keep it.")
    imgui.same_line()
    show_text(branch.name[:90], None if branch is branches.shown else DIM)


def _divergence(work: Workspace, label: str, found: Divergence) -> None:
    imgui.separator()
    is_open = imgui.tree_node_ex(
        f"{label}, tick {found.tick}###{label}", imgui.TreeNodeFlags_.no_tree_push_on_open.value
    )
    tooltip("Click for the events just before")
    imgui.same_line(imgui.get_content_region_avail().x - 18)
    if imgui.small_button(f"Go###go {label}"):
        go_to_divergence(work, found)
    tooltip(f"To {found.when}, with its unit selected")
    show_text(found.what, NOTICE)
    letters = [branch.letter for branch in work.branches.pair]
    origin = next(filter(None, found.origins), "").replace("\\", "/").rpartition("/")[2]
    values = found.shown_values
    if found.difference.is_of_presence:
        counts = [len(branch.source.timeline.at(found.time).units) for branch in work.branches.pair]
        values = [f"{text}, which has {n:,} unit{'s' * (n != 1)}" for text, n in zip(values, counts, strict=False)]
    fact_table(label, [*zip(letters, values, strict=False), ("spawned by", origin)])
    for letter, events in zip(letters, found.events if is_open else (), strict=False):
        show_text(f"Just before, in {letter}:" if events else f"Nothing happened just before in {letter}.", DIM)
        for line in events:
            show_text(" ".join(line.split()))


def _figures(work: Workspace, comparison: Comparison) -> None:
    time, pair = work.playhead.time, work.branches.pair
    imgui.spacing()
    if len(pair) < 2 or not imgui.begin_table("figures", 3, imgui.TableFlags_.row_bg.value):
        return
    for title, share in ((f"at {time:.1f} s###time", 2), (pair[0].letter, 1), (pair[1].letter, 1)):
        imgui.table_setup_column(title, imgui.TableColumnFlags_.width_stretch.value, share)
    imgui.table_headers_row()
    sides = zip(comparison.totals, comparison.sources, strict=True)
    columns = [totals.figures(source.timeline.at(time)) for totals, source in sides]
    for name, ours, theirs in zip(FIGURES, *columns, strict=True):
        if ours != "0" or theirs != "0":
            for text, color in ((name, DIM), (ours, None), (theirs, None)):
                imgui.table_next_column()
                show_text(text, color, wrap=False)
    if any(comparison.verdicts):
        _verdicts(comparison)
    imgui.end_table()


def _verdicts(comparison: Comparison) -> None:
    """Adds a row for each expectation, with its figure in each branch that has reached the scenario's end."""
    sides = [{(v.rule.group, v.rule.kind): v for v in reversed(verdicts or ())} for verdicts in comparison.verdicts]
    for group, kind in reversed(sides[0] | sides[1]):
        imgui.table_next_column()
        show_text(f"{group[:12]} {kind.partition('_')[0]}", DIM, wrap=False)
        for verdict in (side.get((group, kind)) for side in sides):
            imgui.table_next_column()
            if verdict is not None:
                figure = "never" if verdict.figure is None else f"{verdict.figure:.4g}"
                show_text(figure, GOOD if verdict.holds else BAD, wrap=False)
                tooltip(verdict.text)


def _other_engine(work: Workspace) -> bool:
    show_text(f"{OTHER_ENGINE} Its commands can be run from the start on today's engine, and that run can be changed.")
    if is_taken := imgui.button("Run them, and show the difference"):
        work.perform("branches.compare_today")
    imgui.same_line()
    return imgui.button("Close") or is_taken


def ui() -> FeatureUi:
    return FeatureUi({FUTURES: _futures_panel}, {OTHER_ENGINE_DIALOG: _other_engine})
