"""The scorecard in the Futures panel: a column for each branch, with better and worse figures marked."""

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from pathviz.analysis.score.figures import SCORE_FIGURES
from pathviz.app.features.branches.scores import (
    ScoreColumn,
    branches_behind,
    catch_up,
    furthest_end,
    score_columns,
)
from pathviz.app.features.score.ui_card import definition_of
from pathviz.app.shell.colors import BAD, DIM, GOOD
from pathviz.app.shell.widgets import right_aligned, show_text, small_print, tooltip
from pathviz.app.shell.workspace import Workspace

_PADDING, _LEAST_TITLE = ImVec2(4, 2), 84  # points
_MARKS = {1: icons.ICON_FA_CHECK, -1: icons.ICON_FA_XMARK}
_COLORS, _WORDS = {1: GOOD, -1: BAD}, {1: "better than", -1: "worse than", 0: "about the same as"}


def scores_section(work: Workspace) -> None:
    if not imgui.collapsing_header("Score###scores", imgui.TreeNodeFlags_.default_open.value):
        return
    columns = score_columns(work)
    with small_print():
        imgui.push_style_var(imgui.StyleVar_.cell_padding.value, _PADDING)
        _table(columns)
        imgui.pop_style_var()
        _key(columns)
    if branches_behind(work) and not work.playhead.is_playing:
        if imgui.button(f"Run all to {furthest_end(work):,.0f} s###catch up"):
            catch_up(work)
        tooltip("Scores can be compared only when the runs have got equally far.")


def _table(columns: list[ScoreColumn]) -> None:
    """Draws the table. With more branches than fit, it scrolls sideways."""
    scores = [column.scored.score for column in columns if column.scored]
    names = [name for name in SCORE_FIGURES if any(name in score.figures for score in scores)]
    cells = [[_extent_text(column), *(_cell_text(column, name) for name in names)] for column in columns]
    widths = [max(imgui.calc_text_size(text).x for text in texts) for texts in cells]
    spare = imgui.get_content_region_avail().x - sum(widths) - 2 * _PADDING.x * len(columns) - 2
    height = (len(names) + 2) * (imgui.get_text_line_height() + 2 * _PADDING.y)
    height += imgui.get_style().scrollbar_size if spare < _LEAST_TITLE else 0
    flags = imgui.TableFlags_.row_bg.value | imgui.TableFlags_.scroll_x.value
    if not imgui.begin_table("scores", 1 + len(columns), flags, ImVec2(0, height)):
        return
    imgui.table_setup_scroll_freeze(1, 0)
    for width in (max(spare, _LEAST_TITLE), *widths):
        imgui.table_setup_column("", imgui.TableColumnFlags_.width_fixed.value, width)
    imgui.table_next_row(imgui.TableRowFlags_.headers.value)
    imgui.table_next_column()
    for column in columns:
        imgui.table_next_column()
        right_aligned(column.branch.letter)
        tooltip(column.branch.name[:200])
    _title("scored up to", "A score is of the run from its start to this time, wherever the playhead is.")
    for texts in cells:
        imgui.table_next_column()
        right_aligned(texts[0], DIM)
    for row, name in enumerate(names, 1):
        _title(SCORE_FIGURES[name].title, definition_of(name))
        for column, texts in zip(columns, cells, strict=True):
            imgui.table_next_column()
            right_aligned(texts[row], _COLORS.get(column.gains.get(name, 0)))
            tooltip(_cell_help(column, name, columns[0].branch.letter))
    imgui.end_table()


def _title(text: str, help: str) -> None:
    imgui.table_next_column()
    show_text(text, DIM, wrap=False)
    tooltip(help)


def _extent_text(column: ScoreColumn) -> str:
    return "..." if column.scored is None else f"{column.scored.end:,.0f} s"


def _cell_text(column: ScoreColumn, name: str) -> str:
    if column.scored is None or name not in column.scored.score.figures:
        return "-"
    value = column.scored.score.text(name).partition(" per ")[0]  # the tooltip has room for such a unit
    return f"{_MARKS[column.gains[name]]} {value}" if column.gains.get(name) else value


def _cell_help(column: ScoreColumn, name: str, base: str) -> str:
    if column.scored is None or name not in column.scored.score.figures:
        return f"This cannot be measured in {column.branch.letter}, as far as it has got."
    value = f"{column.scored.score.text(name)} in {column.branch.letter}"
    if name not in column.gains or column.branch.letter == base:
        return f"{value}."
    return f"{value}, which is {_WORDS[column.gains[name]]} in {base}."


def _key(columns: list[ScoreColumn]) -> None:
    base, others = columns[0].branch.letter, columns[1:]
    if any(column.is_comparable for column in others):
        show_text(f"{_MARKS[1]} better or {_MARKS[-1]} worse than {base}, in this one run", DIM)
        tooltip("A small change may be luck. The command pathviz score compares over many seeds.")
    if unmarked := [column.branch.letter for column in others if not column.is_comparable]:
        show_text(f"Longer or shorter than {base}, so not marked: {', '.join(unmarked)}", DIM)
