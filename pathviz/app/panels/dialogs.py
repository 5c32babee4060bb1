"""What comes up over the window: errors, questions, the help panel and the file picker."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby

from imgui_bundle import ImVec2, imgui

from pathviz.app import comparing, filing, networking, sharing, sleuthing, tuning
from pathviz.app.actions import ACTIONS, MOUSE
from pathviz.app.export import FORMATS
from pathviz.app.panels.bookmarks import NoteDialog
from pathviz.app.panels.chokepoints import save_tables
from pathviz.app.panels.export import export_dialog, progress_dialog
from pathviz.app.panels.findings import shrinking_dialog
from pathviz.app.panels.map_options import MapOptionsDialog, open_any
from pathviz.app.panels.picker import Picker, Purpose, Targets, one_file
from pathviz.app.panels.room_dialogs import RoomDialogs
from pathviz.app.widgets import BAD, facts, say, vector
from pathviz.app.workspace import Workspace
from pathviz.errors import InputError
from pathviz.formats import file_kinds
from pathviz.formats.files import SUFFIXES
from pathviz.formats.posthoc.writer import SUFFIXES as POSTHOC
from pathviz.formats.posthoc.writer import search_targets
from pathviz.multiplayer.rooms.orders import Close
from pathviz.sources.live import LiveSource
from pathviz.sources.rewinding import OTHER_ENGINE

_HELP_COLUMNS = (
    ("Mouse", "File", "Tuning", "Room"),
    ("Run", "Time", "Analyse", "Network"),
    ("Tools", "Edit", "Orders"),
    ("View", "Search", "Futures"),
)


_ASIDE = {"Bookmark": ImVec2(0.5, 0.9), "Map options": ImVec2(0.995, 0.3)}  # they must not hide what they are about
_SPELT = {".": "Period", ",": "Comma", "-": "Minus", "=": "Equals"}


class Dialogs:
    def __init__(self) -> None:
        self._picker, self._map_options, rooms = Picker(), MapOptionsDialog(), RoomDialogs()
        self._others: dict[str, tuple[str, ImVec2, Callable[[Workspace], bool]]] = {
            "keys": ("Keys and mouse", ImVec2(1180, 0), lambda _: _keys()),
            "bookmark": ("Bookmark", ImVec2(460, 0), NoteDialog()),
            "export": ("Export", ImVec2(540, 0), export_dialog),
            "map options": ("Map options", ImVec2(380, 0), self._map_options),
            "host": ("Host this run", ImVec2(520, 0), rooms.host),
            "join": ("Join a room", ImVec2(520, 0), rooms.join),
            "end room": ("End the room", ImVec2(440, 0), _end_room),
            "other engine": ("This recording cannot be continued", ImVec2(520, 0), _other_engine),
        }

    def draw(self, work: Workspace) -> None:
        self._map_options.offer(work)
        if work.error:
            if modal("That did not work", ImVec2(620, 0), lambda: _error(work.error)):
                work.error = ""
        elif work.export is not None:
            modal("Exporting", ImVec2(420, 0), partial(progress_dialog, work.export), is_closable=False)
        elif (shrinking := work.inquiry.shrinking) is not None:
            modal(shrinking.title, ImVec2(480, 0), partial(shrinking_dialog, work, shrinking), is_closable=False)
        elif (name := work.dialog) and self._draw_dialog(work, name) and work.dialog == name:
            work.dialog = ""

    def _draw_dialog(self, work: Workspace, name: str) -> bool:
        if name in self._others:
            title, size, content = self._others[name]
            return modal(title, size, partial(content, work))
        purpose = _purposes(work)[name]
        return modal(purpose.title, ImVec2(620, 440), partial(self._pick, work, purpose))

    def _pick(self, work: Workspace, purpose: Purpose) -> bool:
        try:
            return self._picker.draw(work, purpose)
        except InputError as error:
            work.complain(error)
            return True


def _purposes(work: Workspace) -> dict[str, Purpose]:
    stem = work.source.name + f"-{work.future.letter}" * (work.future.letter != "A")
    suffix, yaml = FORMATS[work.export_options.format], (".yaml", ".yml")
    scenario = one_file(file_kinds.SCENARIO)

    def saving(
        title: str, verb: str, suffixes: Sequence[str], ending: str, write: Callable[..., None], targets: Targets
    ) -> Purpose:
        return Purpose(title, verb, suffixes, partial(write, work), stem + ending, targets)

    recording = saving("Save the recording", "Save", (".mcap",), ".mcap", filing.save, one_file(file_kinds.RECORDING))
    return {
        "open": Purpose("Open a file", "Open", SUFFIXES, partial(open_any, work)),
        "compare": Purpose("Compare with a file", "Open", SUFFIXES, lambda path: comparing.compare(work, str(path))),
        "load parameters": Purpose("Load parameters", "Load", yaml, partial(tuning.load, work)),
        # A fork has its parent's path, but it is another run.
        "save": recording._replace(saves_open_file=not isinstance(work.source, LiveSource)),
        "export to": saving(
            "Export to a file", "Export", (suffix,), suffix, filing.export, partial(filing.export_targets, work)
        ),
        "shrink": saving(
            "Save the small scenario", "Shrink", yaml, "-shrunk.yaml", sleuthing.start_shrinking, scenario
        ),
        "extract": saving("Save the scenario", "Extract", yaml, "-extract.yaml", sleuthing.start_extracting, scenario),
        "export search": saving(
            "Export the search for Posthoc",
            "Export",
            POSTHOC,
            "-search.trace.yaml",
            sleuthing.start_exporting_search,
            search_targets,
        ),
        "save tables": saving(
            "Save the figures",
            "Save",
            (".csv",),
            "-chokepoints.csv",
            save_tables,
            one_file(file_kinds.CHOKEPOINT_TABLE),
        ),
        "save case": saving("Save the case", "Save", yaml, "-case.yaml", networking.save_case, scenario),
        "save parameters": saving(
            "Save parameters", "Save", yaml, "-params.yaml", tuning.save, one_file(file_kinds.PARAMETERS)
        ),
    }


def _other_engine(work: Workspace) -> bool:
    say(f"{OTHER_ENGINE} Its commands can be run from the start on today's engine, and that run can be changed.")
    if is_taken := imgui.button("Run them, and show the difference"):
        ACTIONS["today"].perform(work)
    imgui.same_line()
    return imgui.button("Close") or is_taken


def _end_room(work: Workspace) -> bool:
    say("Everyone is put out, and a server removes its save. Each keeps the run as it is, and can save that.")
    if is_ended := imgui.button("End it"):
        sharing.give(work, Close())
    imgui.same_line()
    return imgui.button("Cancel") or is_ended


def modal(title: str, size: ImVec2, content: Callable[[], bool], is_closable: bool = True) -> bool:
    """Returns whether it was closed, by its content or by Esc."""
    viewport = imgui.get_main_viewport()
    if not imgui.is_popup_open(title):
        imgui.open_popup(title)
    place = _ASIDE.get(title, ImVec2(0.5, 0.5))
    imgui.set_next_window_pos(viewport.size * place, imgui.Cond_.always.value, place)
    imgui.set_next_window_size(ImVec2(min(size.x, viewport.size.x - 20), min(size.y, viewport.size.y - 20)))
    dimming = imgui.Col_.modal_window_dim_bg.value
    imgui.push_style_color(dimming, vector("#00000048") if title in _ASIDE else imgui.get_style_color_vec4(dimming))
    flags = imgui.WindowFlags_.no_resize.value | imgui.WindowFlags_.no_saved_settings.value
    is_open = imgui.begin_popup_modal(title, None, flags)[0]
    imgui.pop_style_color()
    if not is_open:
        return False
    is_closed = content() or (is_closable and imgui.is_key_pressed(imgui.Key.escape, False))
    if is_closed:
        imgui.close_current_popup()
    imgui.end_popup()
    return is_closed


def _error(message: str) -> bool:
    say(message, BAD)
    imgui.spacing()
    is_closed = imgui.button("Close") or (
        imgui.is_key_pressed(imgui.Key.enter, False) and not imgui.is_window_appearing()
    )
    imgui.same_line()
    if imgui.button("Copy"):
        imgui.set_clipboard_text(message.encode(errors="replace").decode())
    return is_closed


def _keys() -> bool:
    sections = {
        menu: [(_SPELT.get(a.key, a.key), a.label.rstrip(".")) for a in actions if a.key]
        for menu, actions in groupby(ACTIONS.values(), lambda a: a.menu)
    }
    sections["Mouse"] = list(MOUSE)
    if imgui.begin_table("keys", len(_HELP_COLUMNS)):
        for column in _HELP_COLUMNS:
            imgui.table_setup_column(
                column[0], imgui.TableColumnFlags_.width_stretch.value, 1.25 if "Mouse" in column else 1
            )
        for column in _HELP_COLUMNS:
            imgui.table_next_column()
            for title in column:
                imgui.separator_text(title)
                facts(title, sections[title])
        imgui.end_table()
    return imgui.button("Close")
