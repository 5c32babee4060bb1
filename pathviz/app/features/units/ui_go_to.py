"""The dialog that goes to a unit by its id."""

from imgui_bundle import ImVec2, imgui

from pathviz.analysis.units.table.id_search import IdMatch, IdMatches, ids_like
from pathviz.app.features.units.figures import history_in
from pathviz.app.features.units.going import go_to_nearest, nearest_visit
from pathviz.app.shell.colors import BAD, DIM
from pathviz.app.shell.widgets import right_aligned, show_text, small_print, text_color, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.errors import printable, quoted
from pathviz.records import NONE
from pathviz.sources.jobs import LatestAnswer

_MOST_LISTED = 9
_MOST_NAMESAKES = 100  # of one id, for which a row still works out when one is on the map
_FLAGS = imgui.InputTextFlags_
_FIELD = _FLAGS.enter_returns_true.value | _FLAGS.callback_completion.value | _FLAGS.callback_history.value


class GoToDialog:
    def __init__(self) -> None:
        self._text, self._chosen, self._is_entered = "", 0, False
        self._listed: list[IdMatch] = []

    def __call__(self, work: Workspace) -> bool:
        if imgui.is_window_appearing():
            self._text, self._chosen, self._is_entered, self._listed = "", 0, False, []
        self._field()
        found, is_current = self._matches(work)
        self._listed = found.best
        self._chosen = min(self._chosen, max(len(found.best) - 1, 0))
        picked = self._rows(work)
        if is_current and self._is_entered:  # Enter may come before the list is ready
            self._is_entered, picked = False, found.best[self._chosen] if found.best else None
        if is_current and not found.best:
            bare = quoted(self._text.strip().removeprefix("#"))
            show_text(f"No unit's id has {bare} in it." if work.timeline.roster else "This run has no units.", BAD)
        elif found.total > len(found.best):
            with small_print():
                show_text(f"and {found.total - len(found.best):,} more", DIM)
        if picked is not None:
            go_to_nearest(work, picked.units)
        return picked is not None

    def _field(self) -> None:
        if not imgui.is_any_item_active() and not imgui.is_mouse_down(0):
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(-1)
        is_entered, text = imgui.input_text_with_hint("##unit id", "Its id, or a part", self._text, _FIELD, self._key)
        tooltip("Up and Down choose, Tab completes the id, and Enter goes there.")
        if text != self._text:
            self._text, self._chosen = text, 0
        self._is_entered |= is_entered

    def _key(self, field: imgui.InputTextCallbackData) -> int:
        if self._listed and field.event_key == imgui.Key.tab:
            field.delete_chars(0, field.buf_text_len)
            field.insert_chars(0, self._listed[self._chosen].name.encode(errors="replace").decode())
        elif self._listed:
            self._chosen = (self._chosen + (1 if field.event_key == imgui.Key.down_arrow else -1)) % len(self._listed)
        return 0

    def _matches(self, work: Workspace) -> tuple[IdMatches, bool]:
        """Returns the latest matches, and whether they are for the text that is in the field now."""
        timeline, text = work.timeline, self._text
        worker: LatestAnswer[tuple[str, IdMatches]] = work.analysis.latest_answer("ids")
        if not worker.is_busy:
            worker.ask(
                work.jobs, (text, len(timeline.roster)), lambda _: (text, ids_like(timeline, text, _MOST_LISTED))
            )
        if worker.answered is None:
            return IdMatches([], 0), False
        return worker.answered[1][1], worker.answered[1][0] == text

    def _rows(self, work: Workspace) -> IdMatch | None:
        picked = None
        for number, match in enumerate(self._listed):
            unit, when = _when(work, match)
            corner, info = imgui.get_cursor_pos(), work.timeline.roster[unit]
            if imgui.selectable(f"##match {number}", number == self._chosen)[0]:
                picked = match
            tooltip("Go to the nearest time at which it is on the map" if when else "Select it, and bring it into view")
            imgui.set_cursor_pos(corner + ImVec2(2, 0))
            imgui.text_unformatted(printable(_shortened(work.timeline.label(unit), 36)))
            imgui.same_line(0, 12)
            with text_color(DIM):
                imgui.text_unformatted(printable(_shortened(", ".join(filter(None, (info.type, info.group))), 24)))
            imgui.same_line()
            right_aligned(when, DIM)
        return picked


def _shortened(text: str, letters: int) -> str:
    """Returns the end of a long text, since that is where paths and generated names differ."""
    return text if len(text) <= letters else "..." + text[3 - letters :]


def _when(work: Workspace, match: IdMatch) -> tuple[int, str]:
    """Returns the unit that an id stands for, and when it is on the map if it is not now."""
    frame, history = work.timeline.at(work.playhead.time), history_in(work)
    if len(present := match.units[frame.rows_of(match.units) != NONE]):
        return int(present[-1]), ""
    is_known = history.end >= frame.time and len(match.units) <= _MOST_NAMESAKES
    if (visit := nearest_visit(history, match.units, frame.time) if is_known else None) is None:
        return int(match.units[0]), "off the map"
    return visit.unit, f"{'comes' if visit.time > frame.time else 'left'} at {visit.time:,.1f} s"
