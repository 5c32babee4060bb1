"""The dialog that says what to export, and the one that shows its progress."""

from imgui_bundle import ImVec2, imgui

from pathviz.app.export import FORMATS, Export, ExportOptions
from pathviz.app.widgets import BAD, DIM, choose, say, tooltip
from pathviz.app.workspace import Workspace
from pathviz.timeline.event_text import KINDS

_LABELS = 120  # points


def export_dialog(work: Workspace) -> bool:
    options, timeline = work.export_options, work.timeline
    _label("What")
    options.format = choose("format", options.format, FORMATS, -1, "") or options.format
    is_range, is_log = options.format != "PNG of this moment", options.format == "Text log"
    if is_range:
        _label("From and to")
        options.start, options.end = imgui.input_float2("##range", [options.start, options.end], "%.2f s")[1]
        options.start, options.end = round(options.start, 3), round(options.end, 3)
        _label("")
        if imgui.small_button(f"All that is recorded: {timeline.start:g} to {timeline.end:g} s###all"):
            options.start, options.end = timeline.start, timeline.end
    _log_options(options) if is_log else _picture_options(options, is_range)
    fault = "The range ends before it starts." * (is_range and not options.start <= options.end)
    fault = fault or "Choose at least one kind." * (is_log and options.kinds_left_out == KINDS.keys())
    say(
        fault or "It has the camera, the overlays and the selection as they are now." * (not is_log),
        BAD if fault else DIM,
    )
    imgui.begin_disabled(bool(fault))
    if is_chosen := imgui.button("Choose the file..."):
        work.dialog = "export to"
    imgui.end_disabled()
    imgui.same_line()
    return imgui.button("Cancel") or is_chosen


def _label(text: str) -> None:
    imgui.align_text_to_frame_padding()
    say(text, DIM, wrap=False)
    imgui.same_line(_LABELS)
    imgui.set_next_item_width(-1)


def _picture_options(options: ExportOptions, is_range: bool) -> None:
    _label("Size in pixels")
    width, height = imgui.input_int2("##size", list(options.size))[1]
    options.size = width, height
    clamped = imgui.SliderFlags_.always_clamp.value
    if is_range:
        _label("Pictures")
        options.rate = imgui.slider_int("##rate", options.rate, 1, 50, "%d a second", clamped)[1]
        _label("Speed")
        flags = clamped | imgui.SliderFlags_.logarithmic.value
        options.speed = imgui.slider_float("##film speed", options.speed, 0.1, 30, "%.1f× real time", flags)[1]
    _label("Legend")
    options.has_legend = imgui.checkbox("##legend", options.has_legend)[1]


def _log_options(options: ExportOptions) -> None:
    _label("Units")
    options.units = imgui.input_text_with_hint("##units", "all", options.units)[1]
    tooltip("Their ids, with commas between")
    _label("Kinds")
    for kind in KINDS:
        if imgui.checkbox(kind, kind not in options.kinds_left_out)[0]:
            options.kinds_left_out ^= {kind}
        imgui.same_line()
    imgui.new_line()


def progress_dialog(export: Export) -> bool:
    is_drawn = export.done == export.count
    say(export.outputs[0].name)
    text = "Writing the file" if is_drawn else f"Picture {export.done:,} of {export.count:,}"
    imgui.progress_bar(-imgui.get_time() if is_drawn else export.done / export.count, ImVec2(-1, 0), text)
    imgui.begin_disabled(is_drawn)
    if imgui.button("Stop") or (imgui.is_key_pressed(imgui.Key.escape, False) and not is_drawn):
        export.cancel()
    imgui.end_disabled()
    return False
