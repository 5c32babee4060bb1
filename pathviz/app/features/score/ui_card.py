"""The scorecard of one run."""

from imgui_bundle import ImVec2, imgui

from pathviz.analysis.score.figures import SCORE_FIGURES
from pathviz.analysis.score.score import Score
from pathviz.app.shell.colors import DIM
from pathviz.app.shell.widgets import right_aligned, show_text, small_print, tooltip

_MOST_FLOWS = 8


def definition_of(name: str) -> str:
    figure = SCORE_FIGURES[name]
    better = "More" if figure.more_is_better else "Less"
    return f"{figure.title[0].upper()}{figure.title[1:]}: {figure.definition}. {better} is better."


def scorecard(score: Score, heading: str) -> None:
    imgui.push_style_var(imgui.StyleVar_.cell_padding.value, ImVec2(4, 1))
    show_text(heading)
    if imgui.begin_table("card", 1, imgui.TableFlags_.row_bg.value | imgui.TableFlags_.pad_outer_x.value):
        for name in score.figures:
            _row(SCORE_FIGURES[name].title, score.text(name), definition_of(name))
        for flow in score.flows[:_MOST_FLOWS]:
            share = "no queue" if flow.share is None else SCORE_FIGURES["flow"].text(flow.share)
            rates = f"{flow.flow:.2f} units a second crossed it, and its width allows {flow.capacity:.2f}."
            _row(f"flow at {flow.line.name}", share, f"{flow.line.name} was crossed {flow.crossings:,} times. {rates}")
        imgui.end_table()
    imgui.pop_style_var()
    with small_print():
        for note in score.notes:
            show_text(note, DIM)


def _row(title: str, value: str, help: str) -> None:
    imgui.table_next_column()
    imgui.begin_group()
    show_text(title, DIM, wrap=False)
    imgui.same_line()
    right_aligned(value)
    imgui.end_group()
    tooltip(help)
