"""The dialog that asks what to export, and the one that shows the export's progress."""

from functools import partial

from imgui_bundle import ImVec2, imgui

from pathviz.app.features.export.feature import EXPORT, EXPORTING, FORMATS, ExportState, ask_where_to_export
from pathviz.app.shell.colors import BAD, DIM
from pathviz.app.shell.feature import FeatureUi
from pathviz.app.shell.widgets import dropdown, field_label, show_text, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.render.picture import RendererPool
from pathviz.timeline.event_kinds import kinds_of

_label = partial(field_label, width=120)


def _export_dialog(work: Workspace) -> bool:
    options, timeline = work.state(ExportState), work.timeline
    _label("What")
    options.format = dropdown("format", options.format, FORMATS, -1, "") or options.format
    is_range, is_log = options.format != "PNG of this moment", options.format == "Text log"
    if is_range:
        _label("From and to")
        options.start, options.end = imgui.input_float2("##range", [options.start, options.end], "%.2f s")[1]
        options.start, options.end = round(options.start, 3), round(options.end, 3)
        _label("")
        if imgui.small_button(f"All that is recorded: {timeline.start:g} to {timeline.end:g} s###all"):
            options.start, options.end = timeline.start, timeline.end
    if is_log:
        _log_options(work, options)
    else:
        _picture_options(options, is_range)
    fault = ""
    if is_range and not options.start <= options.end:
        fault = "The range ends before it starts."
    elif is_log and options.kinds_left_out >= kinds_of(work.timeline).keys():
        fault = "Choose at least one kind."
    note = "" if is_log else "It has the camera, the overlays and the selection as they are now."
    show_text(fault or note, BAD if fault else DIM)
    imgui.begin_disabled(bool(fault))
    if is_chosen := imgui.button("Choose the file..."):
        ask_where_to_export(work)
    imgui.end_disabled()
    imgui.same_line()
    return imgui.button("Cancel") or is_chosen


def _picture_options(options: ExportState, is_range: bool) -> None:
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


def _log_options(work: Workspace, options: ExportState) -> None:
    _label("Units")
    options.units = imgui.input_text_with_hint("##units", "all", options.units)[1]
    tooltip("Their ids, with commas between")
    _label("Kinds")
    if imgui.begin_table("kinds", 4):
        for kind in kinds_of(work.timeline):
            imgui.table_next_column()
            if imgui.checkbox(kind, kind not in options.kinds_left_out)[0]:
                options.kinds_left_out ^= {kind}
        imgui.end_table()


def _progress_dialog(work: Workspace) -> bool:
    if (export := work.state(ExportState).running) is None:
        return True
    is_drawn = export.done == export.count
    show_text(export.outputs[0].name)
    text = "Writing the file" if is_drawn else f"Picture {export.done:,} of {export.count:,}"
    if is_waiting := work.state(ExportState).awaited is not None:
        text = "Analysing the run"
    imgui.progress_bar(-imgui.get_time() if is_drawn or is_waiting else export.done / export.count, ImVec2(-1, 0), text)
    imgui.begin_disabled(is_drawn)
    if imgui.button("Stop") or (imgui.is_key_pressed(imgui.Key.escape, False) and not is_drawn):
        export.cancel()
    imgui.end_disabled()
    return False


def _draw_pictures(work: Workspace, renderers: RendererPool) -> None:
    options = work.state(ExportState)
    if options.running is not None and options.awaited is None:
        options.running.draw_some(renderers)


def ui() -> FeatureUi:
    return FeatureUi(dialogs={EXPORT: _export_dialog, EXPORTING: _progress_dialog}, render=_draw_pictures)
