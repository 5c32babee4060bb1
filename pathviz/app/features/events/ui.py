"""The Events panel: a search, a switch for each kind, and the rows."""

from collections.abc import Iterable
from weakref import WeakKeyDictionary

from imgui_bundle import ImVec2, imgui

from pathviz.analysis.event_log.listing import LogListing
from pathviz.app.features.events.feature import EVENTS
from pathviz.app.features.events.log import EventsState
from pathviz.app.features.events.rows import MOST_COPIED, copy_rows
from pathviz.app.features.events.ui_kinds import kind_switches
from pathviz.app.features.events.ui_rows import LogView
from pathviz.app.shell.colors import DIM
from pathviz.app.shell.feature import FeatureUi
from pathviz.app.shell.widgets import right_aligned, show_text, small_print, toggle, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.errors import counted, quoted
from pathviz.timeline.timeline import Timeline

_SYNTAX = (
    "A row must have every term:",
    "blocked gate  -  both words, in any case",
    "#35  -  that unit, as the subject or as the other one",
    "-arrived  -  not this word or unit",
)
_BUTTONS = ("Selection", "Range", "Follow", "Copy")
_MORE = "Filters"
_COUNT_WIDTH, _NARROW = 104, 480  # points; a narrower panel keeps its controls in a popup
_KINDS_IN_A_POPUP = ImVec2(220, 190)
_NEARLY_READ = 2  # seconds; a live run is always a little ahead of its index


class EventsPanel:
    def __init__(self) -> None:
        self._views: WeakKeyDictionary[Timeline, LogView] = WeakKeyDictionary()

    def __call__(self, work: Workspace) -> None:
        state, view = work.state(EventsState), self._views.setdefault(work.timeline, LogView())
        width = imgui.get_content_region_avail().x
        is_narrow = width < _NARROW
        _search_field(state, width - (_width_of([_MORE]) if is_narrow else _width_of(_BUTTONS) + _COUNT_WIDTH))
        if (listing := state.listing(work)) is None:
            show_text("Reading the events...", DIM)
            return
        imgui.same_line()
        if is_narrow:
            _controls_in_a_popup(work, listing, view)
        else:
            _controls(work, listing, view, ImVec2(width / 3, 0))
            imgui.same_line()
            imgui.internal.separator_ex(imgui.internal.SeparatorFlags_.vertical.value)
            imgui.same_line()
        no_scrolling = imgui.WindowFlags_.no_scrollbar.value | imgui.WindowFlags_.no_scroll_with_mouse.value
        if imgui.begin_child("rows", ImVec2(0, 0), 0, no_scrolling):
            if len(listing):
                view.draw(work, listing)
            else:
                show_text(_why_empty(work, state, listing), DIM)
        imgui.end_child()


def _width_of(buttons: Iterable[str]) -> float:
    style = imgui.get_style()
    return sum(imgui.calc_text_size(one).x + 2 * style.frame_padding.x + style.item_spacing.x for one in buttons)


def _controls(work: Workspace, listing: LogListing, view: LogView, room_for_kinds: ImVec2) -> None:
    """Draws the buttons and the count on one line, and the kinds below it."""
    state = work.state(EventsState)
    _filter_buttons(work, state)
    _view_buttons(work, listing, view)
    _count(work, listing)
    kind_switches(state, listing.counts, room_for_kinds)


def _controls_in_a_popup(work: Workspace, listing: LogListing, view: LogView) -> None:
    if imgui.button(f"{_MORE}###events filters"):
        imgui.open_popup("filters")
    tooltip("The kinds, and the other controls for which this panel is too narrow")
    imgui.set_next_window_size(ImVec2(_width_of(_BUTTONS) + _COUNT_WIDTH + 20, 0))
    if imgui.begin_popup("filters"):
        _controls(work, listing, view, _KINDS_IN_A_POPUP)
        imgui.end_popup()


def _search_field(state: EventsState, width: float) -> None:
    imgui.set_next_item_width(max(width, 60))
    hint, flags = "Search, such as: #35 blocked", imgui.InputTextFlags_.escape_clears_all.value
    state.search = imgui.input_text_with_hint("##events search", hint, state.search, flags)[1]
    if not (imgui.is_item_active() or state.search):  # it would cover the results
        tooltip(*_SYNTAX)


def _filter_buttons(work: Workspace, state: EventsState) -> None:
    state.is_only_selection ^= toggle("Selection###events of the selection", state.is_only_selection)
    tooltip("Only the rows that concern a selected unit")
    imgui.same_line()
    imgui.begin_disabled(work.range is None)
    state.is_only_range ^= toggle("Range###events in the range", state.is_only_range and work.range is not None)
    imgui.end_disabled()
    tooltip("Only the rows in the range" + ("" if work.range else ". First mark a range on the timeline"))


def _view_buttons(work: Workspace, listing: LogListing, view: LogView) -> None:
    imgui.same_line()
    if toggle("Follow###events follow", view.scroll.is_following):
        if view.scroll.is_following:
            view.scroll.is_following = False
        else:
            view.scroll.follow()
    tooltip("Keep the playhead's place in view. Scrolling switches this off")
    imgui.same_line()
    imgui.begin_disabled(not len(listing))
    if imgui.button("Copy###events copy"):
        copy_rows(work, listing, range(len(listing)), imgui.set_clipboard_text)
    imgui.end_disabled()
    tooltip(f"Copy all these rows, up to {MOST_COPIED:,}. To copy a few, Shift+click them and right-click")


def _count(work: Workspace, listing: LogListing) -> None:
    """Says how many rows there are, or how much has been read if that is not yet all of the run."""
    timeline, read_to = work.timeline, max(work.analysis.events.read_to, work.timeline.start)
    text = counted(len(listing), "row")
    if read_to < timeline.end - _NEARLY_READ and not work.playhead.is_at_front:
        text = f"reading: {(read_to - timeline.start) / (timeline.end - timeline.start):.0%}"
    imgui.same_line()
    is_one_of_two = work.branches.second is not None
    with small_print():
        right_aligned(f"{work.branch.letter}: {text}" if is_one_of_two else text, DIM)
    if is_one_of_two:
        tooltip(f"This is the log of {work.branch.name}")


def _why_empty(work: Workspace, state: EventsState, listing: LogListing) -> str:
    if not listing.counts:
        return "Reading the events..." if state.is_waiting else "This run has no events so far."
    if state.is_only_selection and not len(work.viewer.selected):
        return "No unit is selected. Select some, or switch Selection off."
    if hidden := sum(listing.counts.values()):
        return f"All that matches is of kinds that are switched off: {counted(hidden, 'row')}."
    unknown = [term.text for term in listing.matcher.query.terms if not term.is_unit and term.text.startswith("#")]
    return f"This run has no unit {quoted(unknown[0][1:])}." if unknown else "Nothing matches."


def ui() -> FeatureUi:
    return FeatureUi({EVENTS: EventsPanel()})
