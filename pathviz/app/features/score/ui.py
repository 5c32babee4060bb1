"""The Score panel: the scorecard, and beside it the causes, places and units that cost the most time."""

from imgui_bundle import ImVec2, imgui

from pathviz.analysis.delay.blame import BlameRow
from pathviz.analysis.delay.summary import seconds_text
from pathviz.analysis.statistics.heat import LOST
from pathviz.app.features.overlays.feature import is_showing_heat, toggle_heat
from pathviz.app.features.score.cause_colors import CAUSE_COLORS
from pathviz.app.features.score.feature import SCORE, BlameOfRange, blame_in, go_to_row
from pathviz.app.features.score.scoring import LAG, ScoreSoFar, progress_text, score_job
from pathviz.app.features.score.spots import marked_spot
from pathviz.app.features.score.ui_card import scorecard
from pathviz.app.shell.colors import DIM
from pathviz.app.shell.feature import FeatureUi
from pathviz.app.shell.widgets import (
    packed_color,
    right_aligned,
    show_text,
    swatch,
    toggle,
    tooltip,
    visible_rows,
)
from pathviz.app.shell.workspace import Workspace
from pathviz.errors import counted

_CARD_WIDTH, _LEAST_TABLE, _GAP = 262, 330, 12  # points
_CARD = "Card"
_SHARE_COLOR = "#ffffff1c"
_TABLES = {  # the title of each table, with that of its first column and what it lists
    "Causes": ("cause", "Why time was lost"),
    "Places": ("place", "The chokepoints and other places at which time was lost"),
    "Units": ("unit to blame", "The units that held others up. The head of a queue is blamed for all of it"),
}
_NUMBERS = {"lost": "Summed over the units that lost it", "share": "Of all lost time", "units": "How many lost time"}


class ScorePanel:
    """Shows as much side by side as there is room for. Buttons choose among the rest."""

    def __init__(self) -> None:
        self._chosen = _CARD

    def __call__(self, work: Workspace) -> None:
        if (scored := score_job(work).result) is None:
            show_text(progress_text(work), DIM)
            return
        room = imgui.get_content_region_avail().x - _CARD_WIDTH - _GAP
        if room >= _LEAST_TABLE:
            _card(work, scored, _CARD_WIDTH)
            imgui.same_line(0, _GAP)
        imgui.begin_child("blame")
        if room >= len(_TABLES) * _LEAST_TABLE:
            titles = [*_TABLES]
        else:
            titles = [self._choose([*_TABLES] if room >= _LEAST_TABLE else [_CARD, *_TABLES])]
        if toggle("Heat map###lost heat", is_showing_heat(work, LOST)):
            toggle_heat(work, LOST)
        tooltip("Colour the map by the time that was lost there")
        if titles == [_CARD]:
            _card(work, scored, 0)
        elif (found := blame_in(work, scored)) is not None:
            _blame(work, found, titles)
        imgui.end_child()

    def _choose(self, titles: list[str]) -> str:
        chosen = self._chosen if self._chosen in titles else titles[0]
        for title in titles:
            if toggle(title, title == chosen):
                self._chosen = title
            imgui.same_line(0, _GAP if title == titles[-1] else 3)
        return chosen


def _card(work: Workspace, scored: ScoreSoFar, width: float) -> None:
    imgui.begin_child("card", ImVec2(width, 0))
    scorecard(scored.score, _extent(work, scored))
    imgui.end_child()


def _blame(work: Workspace, found: BlameOfRange, titles: list[str]) -> None:
    imgui.same_line()
    show_text(f"{'Range, ' if work.range else ''}{found.start:,.0f} to {found.end:,.0f} s", DIM, wrap=False)
    tooltip("The tables and the heat map cover the timeline's range, or else the whole run.")
    if not found.blame.causes:
        show_text("No time was lost.", DIM)
        return
    tables = dict(zip(_TABLES, found.blame, strict=True))
    width = (imgui.get_content_region_avail().x + _GAP) / len(titles) - _GAP
    for number, title in enumerate(titles):
        if number:
            imgui.same_line(0, _GAP)
        imgui.begin_child(title, ImVec2(width, 0))
        _table(work, title, tables[title])
        imgui.end_child()


def _extent(work: Workspace, scored: ScoreSoFar) -> str:
    if scored.end < work.timeline.end - LAG:
        return progress_text(work)
    return f"The whole run, to {scored.end:,.0f} s" if scored.is_whole else f"So far, up to {scored.end:,.0f} s"


def _table(work: Workspace, title: str, rows: list[BlameRow]) -> None:
    if not rows:
        show_text("No unit held up another.", DIM)
        return
    if not imgui.begin_table(
        title, 1 + len(_NUMBERS), imgui.TableFlags_.scroll_y.value | imgui.TableFlags_.pad_outer_x.value
    ):
        return
    heading, help = _TABLES[title]
    imgui.table_setup_scroll_freeze(0, 1)
    imgui.table_setup_column(heading, imgui.TableColumnFlags_.width_stretch.value)
    for name, widest in zip(_NUMBERS, (seconds_text(max(rows[0].seconds, 100)), "share", "units"), strict=True):
        imgui.table_setup_column(name, imgui.TableColumnFlags_.width_fixed.value, imgui.calc_text_size(widest).x)
    imgui.table_next_row(imgui.TableRowFlags_.headers.value)
    imgui.table_next_column()
    show_text(heading, wrap=False)
    tooltip(help)
    for name, meaning in _NUMBERS.items():
        imgui.table_next_column()
        right_aligned(name)
        tooltip(meaning)
    for number in visible_rows(len(rows)):
        _row(work, title, number, rows[number])
    imgui.end_table()


def _row(work: Workspace, title: str, number: int, row: BlameRow) -> None:
    imgui.table_next_column()
    corner, size = imgui.get_cursor_screen_pos(), ImVec2(imgui.get_content_region_avail().x * row.share, 0)
    spot = marked_spot(work)
    is_picked = spot is not None and spot.name == row.name
    if imgui.selectable(f"##{title.lower()} {number}", is_picked, imgui.SelectableFlags_.span_all_columns.value)[0]:
        go_to_row(work, row, is_blamed=title == "Units")
    mostly = "" if title == "Causes" else f", mostly {row.cause.phrase}"
    lost = f"{row.name}: {counted(row.victims, 'unit')} lost {seconds_text(row.seconds)}{mostly}."
    tooltip(lost, f"Click to go to the longest delay, at {row.time:,.1f} s.")
    size.y = imgui.get_text_line_height()
    imgui.get_window_draw_list().add_rect_filled(corner, corner + size, packed_color(_SHARE_COLOR), 2)
    imgui.set_cursor_screen_pos(corner + ImVec2(2, 0))
    swatch(CAUSE_COLORS[row.cause])
    show_text(row.name, wrap=False)
    for text in (seconds_text(row.seconds), f"{row.share:.0%}", f"{row.victims:,}"):
        imgui.table_next_column()
        right_aligned(text)


def ui() -> FeatureUi:
    return FeatureUi({SCORE: ScorePanel()})
