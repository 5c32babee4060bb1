"""The dialogs that ask for an engine, and show a finding being shrunk."""

from imgui_bundle import ImVec2, imgui

from pathviz.app.features.findings.shrinking import (
    CHOOSE_ENGINE,
    EXTRACTED,
    SHRINKING,
    EngineChoice,
    ShrinkingState,
    ask_where_to_shrink,
    stop_shrinking,
)
from pathviz.app.shell.colors import BAD, DIM, GOOD
from pathviz.app.shell.opening import open_run
from pathviz.app.shell.widgets import show_text, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.testing.suite.runner import command_line


def _engine_dialog(work: Workspace) -> bool:
    choice = work.state(EngineChoice)
    show_text("Shrinking plays smaller and smaller parts of this run. Give the command that starts your engine.")
    if imgui.is_window_appearing():
        imgui.set_keyboard_focus_here()
    imgui.set_next_item_width(-1)
    hint, flags = "./my-game --headless", imgui.InputTextFlags_.enter_returns_true.value
    is_entered, choice.command = imgui.input_text_with_hint("##engine command", hint, choice.command, flags)
    tooltip("The command that --engine takes. It runs without a shell, in the folder where pathviz was started.")
    choice.stays_up = imgui.checkbox("It stays up for many runs", choice.stays_up)[1]
    tooltip("As with --stay-up")
    if not choice.command.strip():
        show_text("With no command, the reference engine plays it, and may not have the same fault.", DIM)
    elif choice.error:
        show_text(choice.error, BAD)
    is_done = (imgui.button("Continue") or is_entered) and ask_where_to_shrink(work)
    imgui.same_line()
    return imgui.button("Cancel") or is_done


def _shrinking_dialog(work: Workspace) -> bool:
    state = work.state(ShrinkingState)
    if (small := state.result) is None:
        show_text(f"Trying smaller runs. The smallest so far: {state.text}" if state.share else state.text)
        imgui.progress_bar(state.share or -imgui.get_time(), ImVec2(-1, 0), "")
        if imgui.button("Stop, and keep that" if state.share else "Stop"):
            stop_shrinking(work)
        return False
    units = sum(spawn.count for spawn in small.spawns)
    show_text(small.about)
    show_text(f"Units: {units}. Map: {small.ground.width}×{small.ground.height}. Time: {small.duration:g} s.", GOOD)
    if not state.share and state.text:
        show_text(state.text, DIM)
    if state.was_cut_short:
        command = command_line(["pathviz", "shrink", state.path.name, "--limit", "1000", *state.engine_options])
        show_text(f"It was cut short. To shrink it further: {command}", DIM)
    show_text(f"It is saved in {state.path}", DIM)
    if is_opened := imgui.button("Open it"):
        open_run(work, state.path)
    imgui.same_line()
    return imgui.button("Close") or is_opened


SHRINKING_DIALOGS = {CHOOSE_ENGINE: _engine_dialog, SHRINKING: _shrinking_dialog, EXTRACTED: _shrinking_dialog}
