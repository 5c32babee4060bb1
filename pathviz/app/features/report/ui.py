"""Puts a report on the clipboard when its job has ended."""

from imgui_bundle import imgui

from pathviz.app.features.report.feature import ReportState
from pathviz.app.shell.feature import FeatureUi
from pathviz.app.shell.workspace import Workspace


def _copy_if_ready(work: Workspace) -> None:
    if (state := work.state(ReportState)).to_copy:
        imgui.set_clipboard_text(state.to_copy.encode(errors="replace").decode())
        state.to_copy = ""


def ui() -> FeatureUi:
    return FeatureUi(bars=_copy_if_ready)
