"""How reports of bad movement are merged, and give way to other faults."""

from types import SimpleNamespace

import pytest

from pathviz.analysis.findings.store import FindingStore
from pathviz.formats.rules import Rules, Suppression
from pathviz.testing.shrinking.original_run import choose_finding
from pathviz.timeline.findings import Finding
from pathviz.timeline.space import Space

TIMELINE = SimpleNamespace(roster=[SimpleNamespace(radius=0.5, type=kind) for kind in "aaab"], space=Space())


def store_with(*suppressions):
    return FindingStore(TIMELINE, Rules({}, suppressions), lambda finding: ())


def lose(store, unit, seconds, start=0, now=20, x=0, kind="tailgating"):
    store.report_bad_movement(Finding(kind, start, (x, 0), (unit,), f"{unit} lost {seconds}"), now, {unit: seconds})


def fault(store, kind, unit, start, now):
    store.report(Finding(kind, start, (0, 0), (unit,), kind), now)


def told(store):
    return [(one.kind, one.units, one.harm, one.text) for one in store.findings if one.text != one.kind]


def test_a_repeated_report_replaces_the_loss_and_a_new_spell_adds_to_it():
    store = store_with()
    lose(store, 0, 5), lose(store, 0, 9, now=30, x=50), lose(store, 0, 6, start=40, now=55, x=99)
    assert told(store) == [("tailgating", (0,), 15, "0 lost 9")]
    assert [(one.time, one.noticed, one.end) for one in store.findings] == [(0, 20, 55)]


def test_units_at_one_place_share_a_finding_that_tells_of_the_worst():
    store = store_with()
    lose(store, 0, 5), lose(store, 1, 8, x=2), lose(store, 2, 6, x=80)
    assert told(store) == [("tailgating", (1, 0), 13, "1 lost 8"), ("tailgating", (2,), 6, "2 lost 6")]


@pytest.mark.parametrize("rules", [(), (Suppression(frozenset({"stuck"})),)])
def test_a_jam_takes_out_its_own_unit_even_afterwards(rules):
    store = store_with(*rules)
    lose(store, 0, 5), lose(store, 1, 8)
    fault(store, "stuck", 1, 12, 25)
    lose(store, 1, 12, now=26)
    assert told(store) == [("tailgating", (0,), 5, "0 lost 5")]
    fault(store, "stuck", 0, 12, 27)
    assert told(store) == []


def test_a_short_jam_does_not_explain_a_long_spell():
    store = store_with()
    lose(store, 0, 50, now=100)
    fault(store, "stuck", 0, 100, 110)
    assert [one.kind for one in store.findings] == ["tailgating", "stuck"]


def test_fidgeting_at_the_goal_does_not_explain_the_route_there():
    store = store_with()
    lose(store, 0, 7, now=13, kind="costly_route")
    fault(store, "oscillation", 0, 14, 25)
    assert [one.kind for one in store.findings] == ["costly_route", "oscillation"]


def test_a_detour_explains_only_a_costly_route():
    store = store_with()
    lose(store, 0, 5), lose(store, 0, 7, kind="costly_route")
    fault(store, "detour", 0, 0, 21)
    assert [one.kind for one in store.findings] == ["tailgating", "detour"]


def test_the_rules_suppress_it():
    store = store_with(Suppression(frozenset({"tailgating"}), frozenset("b")))
    lose(store, 3, 9), lose(store, 0, 5)
    assert (told(store), store.suppressed) == ([("tailgating", (0,), 5, "0 lost 5")], {("tailgating", 3)})


def test_shrinking_keeps_bad_movement_only_if_it_is_asked_for_or_there_is_nothing_else():
    slow, jump = Finding("tailgating", 1, (0, 0), (0,), ""), Finding("teleport", 9, (0, 0), (1,), "")
    assert choose_finding([slow, jump], None, None, set()) is jump
    assert choose_finding([slow, jump], None, None, {"tailgating"}) is slow
    assert choose_finding([slow], None, None, set()) is slow
