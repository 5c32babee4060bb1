"""The order of the Findings panel, and of F3."""

from scripted_traces import along, then, unit, write_trace

from pathviz.app.features.findings.feature import FindingsState


def test_the_panel_leads_with_the_most_harm_and_f3_goes_in_order_of_time(window, write):
    jumper, stuck = unit(then(along((2, 15)), 1, along((9, 15)))), unit(along((2, 5), (12, 5)), (35, 5), radius=None)
    app = window(write_trace(write, jumper, stuck, rate=2)).start()
    app.until(lambda: len(app.work.viewer.findings) == 2)
    app.show_tab("Findings")
    app.until(lambda: "30 unit-seconds lost" in app.text)
    assert app.text.index("(assumed: a radius of 0.30 tiles)") < app.text.index("no time lost")
    app.key("F3")
    assert app.work.state(FindingsState).picked.kind == "teleport"
