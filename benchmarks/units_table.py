"""What the Units panel adds to a frame, and how long its rows take to list, for few units and for many.

    python dev.py bench units_table [--units N] [--seconds S]

It needs a display, as frame_rate does. The run is a trace of units that walk east, with states, goals and a logged
column. The table is filtered, and sorted by lateness. All times are the processor's, on the thread that does the work.
"""

import argparse
import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, sleep, thread_time
from typing import Any

import numpy as np
from tabling import heading, row

from pathviz.analysis.units.table.columns import UnitColumns
from pathviz.analysis.units.table.listing import TableQuery, list_units
from pathviz.app.feature_list import load_uis
from pathviz.app.features.units.feature import UNITS
from pathviz.app.features.units.figures import figures_in, unfinished_text
from pathviz.app.features.units.table import UnitsTable
from pathviz.app.launch import new_workspace
from pathviz.app.shell.request import OpenRequest, read_request
from pathviz.app.shell.workspace import Workspace
from pathviz.render.context import load_gl
from pathviz.sources.compiling import warm_up
from pathviz.world.ground import Rect

QUERY = TableQuery("archer state=moving hp>0", "late", is_descending=True)
DURATION = 8  # seconds


def marchers_trace(units: int) -> str:
    random, side = np.random.default_rng(1), int(units**0.5) + 1
    starts, paces = 3.0 * np.column_stack(np.divmod(np.arange(units), side)), random.uniform(0.1, 0.3, units)
    names = [f"unit{number}" for number in random.permutation(units)]
    lines: list[dict[str, Any]] = [{"pathviz_trace": 1, "columns": ["id", "x", "y", "hp"], "length_unit": "m"}]
    for name, (x, y) in zip(names, starts.tolist(), strict=True):
        lines.append({"e": "spawn", "t": 0, "id": name, "at": [x, y], "radius": 0.4, "speed": 0.3, "type": "archer"})
        lines += [{"e": "order", "id": name, "goal": [x + 10, y]}, {"e": "state", "id": name, "state": "moving"}]
    for time in np.arange(0, DURATION + 0.1, 0.5).tolist():
        columns = (starts[:, 0] + paces * time).round(3), starts[:, 1], random.integers(1, 100, units)
        lines.append({"e": "frame", "t": time, "units": [*zip(names, *(one.tolist() for one in columns), strict=True)]})
    return "\n".join(map(json.dumps, lines))


def measure(path: Path, seconds: float) -> list[str]:
    from pathviz.app.shell.window import Window

    work, uis, costs = new_workspace(OpenRequest(path), read_request(OpenRequest(path))), load_uis(), list[float]()

    def timed(panel: Callable[[Workspace], None]) -> Callable[[Workspace], None]:
        def draw(work: Workspace) -> None:
            started = thread_time()
            panel(work)
            costs.append(thread_time() - started)

        return draw

    uis = [replace(ui, panels={UNITS: timed(ui.panels[UNITS])}) if UNITS in ui.panels else ui for ui in uis]
    window, table = Window(work, uis), work.state(UnitsTable)
    table.query, work.wants_default_layout = QUERY, True
    work.show_panel(UNITS)
    work.kernels.start_loading()
    while work.jobs.awaited or unfinished_text(work, ["late"]) or table.listing is None or len(costs) < 5:
        window.draw()
        work.look_at(Rect(0, 0, 40, 40))
        sleep(0.2)
    cells = []
    for is_playing in (False, True):
        work.playhead.seek(1)
        costs.clear()
        deadline = perf_counter() + seconds
        while perf_counter() < deadline:
            if is_playing and not work.playhead.is_playing:
                work.playhead.seek(1)
                work.playhead.play()
            window.draw()
        cells += [f"{np.mean(costs) * 1000:.2f}", f"{np.quantile(costs, 0.99) * 1000:.2f}"]
    figures, started = figures_in(work, ["late"]), thread_time()
    listings = [list_units(UnitColumns(figures, work.timeline.at(time)), QUERY) for time in range(1, DURATION)]
    cells.append(f"{(thread_time() - started) / len(listings) * 1000:.1f}")
    window.close()
    return [f"{len(listings[0].rows):,}", *cells]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--units", type=int, default=50_000)
    parser.add_argument("--seconds", type=float, default=5)
    arguments = parser.parse_args()
    warm_up()
    load_gl()
    heading("rows|paused, ms a frame|slowest 1%|playing, ms a frame|slowest 1%|a listing in the background, ms")
    for units in (50, arguments.units):
        with TemporaryDirectory() as folder:
            (path := Path(folder, "marchers.jsonl")).write_text(marchers_trace(units))
            row(*measure(path, arguments.seconds))


if __name__ == "__main__":
    main()
