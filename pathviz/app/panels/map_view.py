"""The see-through panel over the map: it takes the mouse, and carries the caption, the hints and the notices."""

from collections.abc import Callable, Mapping
from functools import partial

from imgui_bundle import ImVec2, imgui

from pathviz.app import opening, sharing
from pathviz.app.actions import ACTIONS
from pathviz.app.commanding import can_command
from pathviz.app.request import Branch
from pathviz.app.tools import HINTS, pane_corner, use_mouse
from pathviz.app.widgets import BAD, DIM, GOOD, NOTICE, packed, say, toggle
from pathviz.app.workspace import Workspace
from pathviz.draw.batches import Batch
from pathviz.errors import printable
from pathviz.multiplayer.rooms.source import RoomSource
from pathviz.sources import unsaved
from pathviz.sources.compiling import compiling_notice
from pathviz.sources.forecast import SECONDS
from pathviz.sources.live import LiveSource
from pathviz.sources.rewinding import OTHER_ENGINE
from pathviz.world.ground import Tile

_PADDING = 7
_MOST_VERDICTS = 6


def map_view(work: Workspace, corner: ImVec2, size: ImVec2) -> list[Batch]:
    window, button = imgui.WindowFlags_, imgui.ButtonFlags_
    bare = (window.no_decoration, window.no_background, window.no_move, window.no_docking, window.no_saved_settings)
    behind = (
        window.no_bring_to_front_on_focus,
        window.no_focus_on_appearing,
        window.no_scroll_with_mouse,
        window.no_nav,
    )
    imgui.set_next_window_pos(corner)
    imgui.set_next_window_size(size)
    imgui.push_style_var(imgui.StyleVar_.window_padding.value, ImVec2(0, 0))
    imgui.begin("Map", None, sum(flag.value for flag in (*bare, *behind)))
    imgui.pop_style_var()
    imgui.set_next_item_allow_overlap()
    imgui.invisible_button(
        "map", size, button.mouse_button_left.value | button.mouse_button_right.value | button.mouse_button_middle.value
    )
    batches = use_mouse(work, corner)
    under_cursor = _under_cursor(work, corner) if imgui.is_item_hovered() else ""

    y = 0.0
    for text, color in _headlines(work):
        y += _plate(text, color, ImVec2(0, y), size.x)
    y += _room_notice(work, y, size.x)
    y += _offers(work, y, size.x)
    y += _offer_edits(work, y, size.x)
    _name_futures(work, y)
    order = " Right-click to order." * (can_command(work) or work.game is not None)
    footer = (
        work.notice
        or _forecast(work)
        or HINTS[work.tool].format(order=order, drag="orbit" if work.viewer.camera.is_3d else "pan")
    )
    height = _plate(footer, NOTICE if work.notice else DIM, ImVec2(0, size.y), size.x, above=True)
    if under_cursor:
        _plate(under_cursor, "#e6e9ee", ImVec2(0, size.y - height), size.x, above=True)
    if not work.loader.has_kernels or work.loader.label:
        _progress(work, size)
    imgui.end()
    return batches


def _headlines(work: Workspace) -> list[tuple[str, str]]:
    lines = [(printable(work.source.about[:400]), "#e6e9ee")] if work.source.about else []
    lines += [(work.source.notice, NOTICE)] * bool(work.source.notice)
    lines += [(f"{work.reload_error[:600]}\nThe run keeps the file as it was.", BAD)] * bool(work.reload_error)
    live = work.live
    if live is not None and live.is_held and live.verdicts is not None and work.playhead.is_at_front:
        failures = [f"Refused: {refusal.reason}" for refusal in live.failed_commands]
        failures += [f"{live.stoppage[:1].upper()}{live.stoppage[1:]}."] * bool(live.stoppage)
        failures += [f"Failed: {verdict.text}" for verdict in live.verdicts if not verdict.holds]
        checked, held = len(live.verdicts), sum(verdict.holds for verdict in live.verdicts)
        score = f" {held} of {checked} expectations hold." if checked else ""
        runs_on = ", Space runs on" * (live.scenario.network is None)
        lines.append((f"The scenario has ended.{score} R restarts it{runs_on}.", BAD if failures else GOOD))
        lines += [(printable(failure), BAD) for failure in failures[:_MOST_VERDICTS]]
    return lines


def _room_notice(work: Workspace, y: float, width: float) -> float:
    if (room := sharing.room_of(work)) is None:
        return 0
    if not sharing.is_following(work):
        height = _plate(
            "You are looking around alone. A command forks the run for you only.", NOTICE, ImVec2(0, y), width
        )
        choices = {"Back to the room": partial(sharing.switch_company, work)}
        if ACTIONS["bring"].is_possible(work) and not isinstance(work.source, RoomSource):
            choices["Give the room this scenario"] = partial(sharing.bring_scenario, work)
        return height + _buttons(y + height, choices)
    if room.game.standing.has_started:
        return 0
    host = room.game.name_of(room.game.standing.host)
    text = (
        "Press Start when all are in. To pick another scenario, open it."
        if room.is_host
        else f"{host} starts the room."
    )
    return _plate(f"This is the lobby. {text}", NOTICE, ImVec2(0, y), width)


def _offers(work: Workspace, y: float, width: float) -> float:
    """Notices with buttons. Returns their height."""
    top, recording = y, work.source.recording
    if recording is not None and not recording.is_of_this_engine:
        y += _plate(f"This recording plays whole. {OTHER_ENGINE}", NOTICE, ImVec2(0, y), width)
        if work.futures.other is None:
            y += _buttons(y, {"Run its commands on today's engine": lambda: ACTIONS["today"].perform(work)})
    if work.leftovers:
        first, count = work.leftovers[0], len(work.leftovers)
        text = f"A run was left unsaved: {first.description}.{f' There are {count} in all.' * (count > 1)}"
        y += _plate(text, NOTICE, ImVec2(0, y), width)
        choices: dict[str, Callable[[], object]] = {
            "Open it": lambda: _open_leftover(work),
            "Discard it": lambda: unsaved.discard(work.leftovers.pop(0).path),
            **({"Next": lambda: work.leftovers.append(work.leftovers.pop(0))} if count > 1 else {}),
            "Not now": work.leftovers.clear,
        }
        y += _buttons(y, choices)
    return y - top


def _offer_edits(work: Workspace, y: float, width: float) -> float:
    if not (offers := work.options.editor.offers):
        return 0
    text = f"Edits to {offers[0].stem} were left unsaved.{f' There are {len(offers)} such.' * (len(offers) > 1)}"
    height = _plate(text, NOTICE, ImVec2(0, y), width)
    choices: dict[str, Callable[[], object]] = {
        "Restore them": lambda: opening.open_path(work, offers.pop(0), time=0),
        "Discard them": lambda: unsaved.discard(offers.pop(0)),
        **({"Others": lambda: offers.append(offers.pop(0))} if len(offers) > 1 else {}),
        "Later": offers.clear,
    }
    return height + _buttons(y + height, choices)


def _open_leftover(work: Workspace) -> None:
    """The offer goes, or its buttons would seem to be about the run that is open."""
    opening.open_path(work, work.leftovers[0].path)
    work.leftovers = []


def _buttons(y: float, choices: Mapping[str, Callable[[], object]]) -> float:
    imgui.set_cursor_pos(ImVec2(_PADDING, y + 3))
    for label, choose in choices.items():
        if toggle(label, is_on=label == next(iter(choices))):
            choose()
        imgui.same_line()
    imgui.new_line()
    return imgui.get_frame_height() + 6


def _name_futures(work: Workspace, y: float) -> None:
    futures, width = work.futures, work.viewer.camera.width
    if work.second_search is not None:
        left, top = work.second_search.corner
        _plate(f"The same query, {work.inquiry.rival_search}", "#e6e9ee", ImVec2(left, max(top, y)), width)
        return
    if futures.other is None or futures.second is None:
        if len(futures.all) > 1:
            _plate(futures.shown.name, GOOD, ImVec2(0, y), width)
        return
    names = [_name(future, work.playhead.time) for future in (futures.shown, futures.other)]
    below = y + _plate(names[0], GOOD, ImVec2(0, y), width)
    if futures.second.is_side_by_side:
        left, top = futures.second.corner
        _plate(names[1], "#e6e9ee", ImVec2(left, max(top, y)), width)
    else:
        _plate(f"Rings are the ghosts of {names[1]}", "#e6e9ee", ImVec2(0, below), width)


def _name(future: Branch, time: float) -> str:
    end = future.source.timeline.end
    is_behind = "catching up, at" if isinstance(future.source, LiveSource) else "it ended at"
    return future.name[:90] + f" ({is_behind} {end:.1f} s)" * bool(time > end + 0.5)


def _forecast(work: Workspace) -> str:
    if work.forecaster.question is None:
        return ""
    progress = f" So far: {work.forecaster.seconds:.0f} s." * work.forecaster.is_busy
    return f"Lines show the next {SECONDS} s, and dots where units end up. Drag a slider to change them.{progress}"


def _under_cursor(work: Workspace, corner: ImVec2) -> str:
    corner = corner + ImVec2(*pane_corner(work, corner))
    mouse, ground = imgui.get_io().mouse_pos, work.scene.frame.ground
    x, y = work.viewer.camera.to_world(mouse.x - corner.x, mouse.y - corner.y)
    if ground is None or not (0 <= x < ground.width and 0 <= y < ground.height):
        return f"{x:.2f}, {y:.2f}"
    terrain = ground.terrain
    height = "" if terrain.is_flat else f", height {terrain.heights[int(y), int(x)]:.1f}"
    cost = "" if terrain.costs is None else f", cost {terrain.costs[int(y), int(x)]}"
    return f"{x:.2f}, {y:.2f}   {Tile(terrain.tiles[int(y), int(x)]).name.lower()}{height}{cost}"


def _plate(text: str, color: str, at: ImVec2, width: float, above: bool = False) -> float:
    """Text on a dark plate, so that it reads over any map. Returns the plate's height."""
    extent = imgui.calc_text_size(text, wrap_width=width - 2 * _PADDING)
    height = extent.y + _PADDING
    corner = imgui.get_window_pos() + ImVec2(at.x, at.y - height * above)
    canvas = imgui.get_window_draw_list()
    canvas.add_rect_filled(corner, corner + ImVec2(extent.x + 2 * _PADDING, height), packed("#14171cd0"))
    imgui.set_cursor_screen_pos(corner + ImVec2(_PADDING, _PADDING / 2))
    say(text, color)
    return height


def _progress(work: Workspace, size: ImVec2) -> None:
    loader, width = work.loader, min(size.x - 20, 380)
    is_compiling = loader.is_first_start and not loader.has_kernels
    text = loader.label if loader.has_kernels else compiling_notice() if is_compiling else "Loading the engine"
    corner = ImVec2((size.x - width) / 2, size.y * 0.75)
    _plate(text, "#e6e9ee", corner, width, above=True)
    imgui.set_cursor_pos(corner)
    imgui.progress_bar(loader.progress if is_compiling else -imgui.get_time(), ImVec2(width, 0))
