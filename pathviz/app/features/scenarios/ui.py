"""The Scenarios panel: the demos, the files beside the open one, the maps, and the suite with its results."""

from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from pathviz import resources
from pathviz.app.features.scenarios.suite import SEEDS, SuiteState
from pathviz.app.features.search.probing import SearchToolState
from pathviz.app.shell.colors import BAD, GOOD
from pathviz.app.shell.feature import FeatureUi
from pathviz.app.shell.files import YAML, entries_of
from pathviz.app.shell.opening import open_any, open_run, open_tuned
from pathviz.app.shell.parts import Dock, Panel
from pathviz.app.shell.widgets import as_label, show_text, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.formats.maps.options import NO_OPTIONS
from pathviz.sources.opening import open_file
from pathviz.testing.suite.runner import Case

SCENARIOS = Panel("Scenarios", Dock.LEFT, is_on_demand=False)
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


def _scenarios_panel(work: Workspace) -> None:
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
    if (choices := work.branch.opened.choices) is not None:
        if imgui.button("Map options...", ImVec2(-1, 0)):
            work.perform("files.map_options")
        tooltip(choices.summary)
    if (queries := work.state(SearchToolState).queries) is not None:
        if imgui.button("Run the queries as units", ImVec2(-1, 0)):
            open_tuned(work, queries)
        tooltip(f"A unit for each line of {queries.name}")


def _suite_button(work: Workspace, sections: dict[str, list[Path]]) -> None:
    if (job := work.state(SuiteState).job) is not None and job.is_running:
        imgui.progress_bar(job.share or 0, ImVec2(-52, 0), "stopping" if job.is_cancelled() else None)
        imgui.same_line()
        if imgui.button("Stop"):
            job.cancel()
        return
    imgui.begin_disabled(not work.kernels.are_ready)
    if imgui.button("Run the suite", ImVec2(-1, 0)):
        files = [path for title, paths in sections.items() if title != "Maps" for path in paths]
        work.state(SuiteState).start(
            work.jobs,
            [path for path in files if path.suffix.lower() in YAML],
            replace(work.branch.settings.after(*work.changes), map_options=NO_OPTIONS),
        )
    imgui.end_disabled()
    tooltip(f"{SEEDS} seeds of each scenario below, with any preset and parameters that you have set")


def _entry(work: Workspace, path: Path, is_ours: bool) -> None:
    case = work.state(SuiteState).cases.get(path)
    if case is not None and case.results:
        is_done = len(case.results) == len(case.seeds)
        show_text(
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
        if i:
            imgui.same_line(0, 3)
        else:
            imgui.set_cursor_pos_x(28)
        if imgui.small_button(f"{'ok' if result.passed else 'fail'} {result.seed}"):
            open_run(work, case.path, case.settings_for(result.seed), result.failed_at)
        verdict = (
            "Open this run." if result.passed else f"Open it where it failed: {result.failures[0].split(': ', 1)[1]}"
        )
        tooltip(f"Seed {result.seed}, {result.preset}: {result.outcome.text}. {verdict}")
    imgui.pop_id()


def ui() -> FeatureUi:
    return FeatureUi({SCENARIOS: _scenarios_panel})
