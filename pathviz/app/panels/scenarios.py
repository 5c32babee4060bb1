"""The demos, the torture suite with its results, the maps, and the files beside the open one."""

from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from pathviz import resources
from pathviz.app import opening
from pathviz.app.panels.map_options import open_any
from pathviz.app.panels.picker import entries_of
from pathviz.app.suite_runner import SEEDS
from pathviz.app.widgets import BAD, GOOD, as_label, say, tooltip
from pathviz.app.workspace import Workspace
from pathviz.formats.maps.options import NO_OPTIONS
from pathviz.sources.opening import Settings, open_file
from pathviz.testing.suite.runner import Case

_OWN, _SUITE = "This folder", "Torture suite"
_LISTING_SECONDS = 3  # for which a folder is taken not to have changed


@lru_cache(1)
def _sections(folder: Path | None, _moment: int) -> dict[str, list[Path]]:
    tests, maps = (sorted(resources.shipped(name).glob("*.yaml")) for name in ("torture_tests", "maps"))
    demos = [resources.demo(), *(path for path in tests if path.stem.startswith("demo-"))]
    own = [] if folder is None else [path for path, is_folder in entries_of(folder) if not is_folder]
    return {"Demos": demos, _OWN: own[:200], "Maps": maps, _SUITE: [path for path in tests if path not in demos]}


@cache
def _about(shipped: Path) -> str:
    return open_file(shipped).about


def scenarios_panel(work: Workspace) -> None:
    sections = _sections(work.own_folder, int(imgui.get_time() / _LISTING_SECONDS))
    _map_buttons(work)
    _suite_button(work, sections)
    for title, paths in sections.items():
        if not paths:
            continue
        imgui.separator_text(title)
        imgui.push_id(title)
        for path in paths:
            _entry(work, path, is_ours=title != _OWN)
        imgui.pop_id()


def _map_buttons(work: Workspace) -> None:
    if (choices := work.future.reading.choices) is not None:
        if imgui.button("Map options...", ImVec2(-1, 0)):
            work.dialog = "map options"
        tooltip(choices.summary)
    if (queries := work.inquiry.queries) is not None:
        if imgui.button("Run the queries as units", ImVec2(-1, 0)):
            opening.open_path(work, queries, Settings())
        tooltip(f"A unit for each line of {queries.name}")


def _suite_button(work: Workspace, sections: dict[str, list[Path]]) -> None:
    if (progress := work.suite.progress) is not None:
        imgui.progress_bar(progress, ImVec2(-52, 0), "stopping" if work.suite.is_stopping else None)
        imgui.same_line()
        if imgui.button("Stop"):
            work.suite.stop()
        return
    imgui.begin_disabled(not work.loader.has_kernels)
    if imgui.button("Run the suite", ImVec2(-1, 0)):
        files = [path for title, paths in sections.items() if title != "Maps" for path in paths]
        work.suite.start(
            [path for path in files if path.suffix.lower() in (".yaml", ".yml")],
            replace(work.future.settings.after(*work.changes), map_options=NO_OPTIONS),
        )
    imgui.end_disabled()
    tooltip(f"{SEEDS} seeds of each scenario below, with any preset and parameters that you have set")


def _entry(work: Workspace, path: Path, is_ours: bool) -> None:
    case = work.suite.cases.get(path)
    if case is not None and case.results:
        is_done = len(case.results) == len(case.seeds)
        say(
            icons.ICON_FA_XMARK if case.failed else icons.ICON_FA_CHECK if is_done else "...",
            BAD if case.failed else GOOD,
            wrap=False,
        )
        imgui.same_line(28)
    if imgui.selectable(as_label(path.stem if is_ours else path.name), path == work.path.absolute())[0]:
        open_any(work, path)
    if is_ours and imgui.is_item_hovered():
        tooltip(_about(path))
    if case is not None and (case.failed or path == work.path):
        _runs(work, case)


def _runs(work: Workspace, case: Case) -> None:
    imgui.push_id(case.name)
    for i, result in enumerate(case.results):
        imgui.same_line(0, 3) if i else imgui.set_cursor_pos_x(28)
        if imgui.small_button(f"{'ok' if result.passed else 'fail'} {result.seed}"):
            opening.open_path(work, case.path, case.settings_for(result.seed), result.failed_at)
        verdict = (
            "Open this run." if result.passed else f"Open it where it failed: {result.failures[0].split(': ', 1)[1]}"
        )
        tooltip(f"Seed {result.seed}, {result.preset}. {verdict}")
    imgui.pop_id()
