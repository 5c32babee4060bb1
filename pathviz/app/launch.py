"""Opening the window from the command line or from Python."""

from pathlib import Path

from pathviz.app.request import OpenRequest, read, request_for_sweep
from pathviz.errors import GraphicsError, error_at
from pathviz.overlays.custom import CustomOverlay, DrawFunction
from pathviz.render.context import has_display, load_gl
from pathviz.reports.pictures import usual_overlays
from pathviz.scenario.scenario import Scenario
from pathviz.sources.opening import kind_of
from pathviz.sources.plugins.reloading import WINDOW
from pathviz.sweeps.journal import journal_at


def show_with(request: OpenRequest, draw: DrawFunction | None = None, plugin: Path | None = None) -> None:
    if (journal := journal_at(request.path)) is not None:
        with WINDOW.watching(plugin):
            request = request_for_sweep(request, journal)
    reading = read(request)
    usual_overlays(reading.content)  # refuses one that it names wrongly
    if request.record is not None and not isinstance(reading.content, Scenario):
        raise error_at(request.path, None, f"this is a {kind_of(reading.content)}, and only a live run can be recorded")
    if plugin is not None and kind_of(reading.content) == "trace":
        raise error_at(request.path, None, "a trace is played as it is, so it takes no plug-in")
    with WINDOW.watching(plugin):
        if not has_display():
            raise GraphicsError("there is no display for the window. `pathviz render` draws a picture without one.")
        load_gl()
        from pathviz.app.window import run_window  # imgui is needed for nothing else

        run_window(request, reading, draw and CustomOverlay(draw))
