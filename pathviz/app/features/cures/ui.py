"""The Cures panel."""

from imgui_bundle import ImVec2, imgui

from pathviz.app.features.cures.searching import CURES, CuresState, OwnValues, start_search, stop_search
from pathviz.app.features.cures.showing import show_change
from pathviz.app.features.findings.shrinking import EngineChoice
from pathviz.app.shell.colors import BAD, DIM, GOOD, NOTICE
from pathviz.app.shell.feature import FeatureUi
from pathviz.app.shell.widgets import as_label, field_label, show_text, text_color, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.sweeps.cures import wording
from pathviz.sweeps.cures.answer import CureAnswer, TriedChange
from pathviz.testing.parameter_values import values_text

_LABEL_WIDTH, _BAR_WIDTH = 110, 220  # points
_CELL_PADDING = 7, 4
_TABLE_FLAGS = imgui.TableFlags_.borders_inner_h.value | imgui.TableFlags_.pad_outer_x.value


def _cures_panel(work: Workspace) -> None:
    state = work.state(CuresState)
    if state.finding is None or state.branch is None:
        show_text('Press "What would fix this?" under a finding, to try changes of the parameters on it.', DIM)
        return
    imgui.align_text_to_frame_padding()
    show_text(f"The {state.finding.kind} at {round(state.finding.time, 1):g} s:", wrap=False)
    imgui.same_line()
    if state.job is not None:
        _status(work, state)
    elif state.branch.source.recording is None and state.branch in work.branches.all:
        _engine_form(work)
    if state.error:
        show_text(state.error, BAD)
    if (answer := state.answer) is not None and answer.tried:
        imgui.push_style_var(imgui.StyleVar_.cell_padding.value, ImVec2(*_CELL_PADDING))
        _table(work, state, answer)
        imgui.pop_style_var()
        _notes(state, answer)


def _status(work: Workspace, state: CuresState) -> None:
    if state.is_searching:
        imgui.progress_bar(state.share or -imgui.get_time(), ImVec2(_BAR_WIDTH, 0), "")
        imgui.same_line()
        if imgui.button("Stop###stop cures"):
            stop_search(work)
        imgui.same_line()
        show_text(state.text, DIM, wrap=False)
    elif state.job is not None and state.job.is_cancelled():
        show_text(f"Stopped. {wording.count_text(state.answer) if state.answer else ''}", NOTICE)
    elif (answer := state.answer) is not None:
        advice = " Click one to see it beside the run." if answer.cures else ""
        show_text(wording.count_text(answer) + advice, GOOD if answer.cures and answer.is_sure else NOTICE)


def _engine_form(work: Workspace) -> None:
    choice, own = work.state(EngineChoice), work.state(OwnValues)
    show_text("that part of the trace will be extracted, and played again with each change.", DIM)
    field_label("Your engine", _LABEL_WIDTH)
    hint = "./my-game --headless, or nothing for the reference engine"
    choice.command = imgui.input_text_with_hint("##cures engine", hint, choice.command)[1]
    tooltip("The command that --engine takes. It runs without a shell, in the folder where pathviz was started.")
    imgui.begin_disabled(not choice.command.strip())
    field_label("Values to try", _LABEL_WIDTH)
    own.text = imgui.input_text_with_hint("##cures values", "patience=2,4,8 pushing=on", own.text)[1]
    tooltip("Parameters of your engine, each as --vary takes it, with spaces between them")
    imgui.end_disabled()
    if imgui.button("Search###start cures"):
        start_search(work)
    if choice.command.strip():
        imgui.same_line(_LABEL_WIDTH)
        choice.stays_up = imgui.checkbox("It stays up for many runs", choice.stays_up)[1]
        tooltip("As with --stay-up")


def _table(work: Workspace, state: CuresState, answer: CureAnswer) -> None:
    rows, flags = [*answer.cures, *answer.false_cures], imgui.TableColumnFlags_
    if not rows or not imgui.begin_table("cures", 4, _TABLE_FLAGS):
        return
    imgui.table_setup_column("change", flags.width_stretch.value, 1)
    imgui.table_setup_column("time", flags.width_fixed.value)
    imgui.table_setup_column("drawbacks", flags.width_stretch.value, 1.2)
    imgui.table_setup_column("", flags.width_fixed.value)
    imgui.table_headers_row()
    for tried in rows:
        _row(work, state, tried)
    imgui.end_table()


def _row(work: Workspace, state: CuresState, tried: TriedChange) -> None:
    line, drawbacks = wording.set_line(tried), wording.drawbacks(tried)
    is_shown = tried.change == state.shown and state.opened[-1] in work.branches.pair
    flags = imgui.SelectableFlags_.span_all_columns.value | imgui.SelectableFlags_.allow_overlap.value
    imgui.table_next_column()
    with text_color(DIM if tried.objection else None):
        if imgui.selectable(f"{as_label(values_text(tried.change))}###cure {as_label(line)}", is_shown, flags)[0]:
            show_change(work, tried.change)
    tooltip(values_text(tried.change), "Click to open the two futures side by side.")
    imgui.table_next_column()
    if tried.objection:
        show_text("no cure", DIM, wrap=False)
        imgui.table_next_column()
        show_text(wording.objection_text(tried), DIM)
        imgui.table_next_column()
        return
    show_text(wording.saving_text(tried), GOOD if tried.saved >= 0 else NOTICE, wrap=False)
    imgui.table_next_column()
    show_text("; ".join(drawbacks) or "none", NOTICE if drawbacks else DIM)
    imgui.table_next_column()
    if imgui.text_link(f"Copy###copy {as_label(line)}"):
        imgui.set_clipboard_text(line.encode(errors="replace").decode())
        work.notify(f"Copied: {line}")
    tooltip(line)


def _notes(state: CuresState, answer: CureAnswer) -> None:
    show_text(f"{wording.seeds_text(answer)} {wording.span_text(answer)}", DIM if answer.is_sure else NOTICE)
    if state.branch is not None and state.branch.source.recording is None and state.engine is None:
        show_text(wording.stand_in_text(answer), DIM)


def ui() -> FeatureUi:
    return FeatureUi({CURES: _cures_panel})
