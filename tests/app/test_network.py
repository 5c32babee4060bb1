from pathviz.app.features.network.feature import network_log, save_case
from pathviz.scenario.network.changes import Tune
from pathviz.sources.opening import open_file

GAME = """
map: ["................", "................", "................", "................"]
groups: {a: {type: cavalry, at: [[0.5, 0.5]]}}
script: [{group: a, move: [15, 1]}]
duration: 4
"""
GREEN, RED, GREY, BLUE = [76, 199, 154], [194, 64, 15], [89, 97, 109], [30, 123, 255]


def read_so_far(driver):
    driver.until(lambda: network_log(driver.work).time >= driver.work.timeline.end, rest=0.02)
    return network_log(driver.work).result


def pick(driver, list_, choice):
    driver.click(list_)
    driver.click(choice)


def test_a_scenario_is_put_on_a_network_changed_live_forked_and_saved(window, write, tmp_path):
    driver = window(write("game.yaml", GAME), time=0).start()
    work = driver.work
    driver.key("F4")
    driver.until(lambda: work.source.network is not None)
    driver.run_to(1)
    read_so_far(driver)
    driver.click("link 2 3")
    driver.click("cut")
    driver.key("A", control=True)
    driver.click((2.5, 3.5), button=4)
    driver.run_to(3)
    assert {hitch.stall.cause for hitch in read_so_far(driver).hitches} == {"silence"}
    assert work.timeline.last.units["goal_x"][0] < 3
    driver.show_tab("Hitches")
    driver.click("hitch 0")
    assert (work.playhead.time < 2, "silence from peer" in driver.text, "packets" in driver.places) == (True,) * 3
    driver.show_tab("Traffic")
    assert "Bandwidth" in driver.places
    driver.show_tab("Network")
    pick(driver, "events", "leaves")
    driver.until(lambda: len(work.branches.all) == 2, rest=0.02)
    driver.run_to(3)
    read_so_far(driver)
    assert "Peer 2 stopped: it left." in driver.text
    save_case(work, tmp_path / "case.yaml")
    done = [one.what for one in open_file(tmp_path / "case.yaml").network.events]
    assert (done[0], [type(one).__name__ for one in done[1:]]) == (
        Tune({"cut": 1}, peer=2, to=3),
        ["PlayerCommand", "Leave"],
    )
    driver.scroll_to("fork 2")
    driver.click("fork 2")
    driver.until(lambda: work.branch.title.startswith("peer 2 alone"), rest=0.02)
    assert work.source.network is None


def test_a_desync_opens_where_the_peers_first_differ(window, write):
    plant = "network: {events: [{time: 1, peer: 2, group: a, stop: true, alone: true}]}"
    driver = window(write("game.yaml", GAME + plant), time=4).start()
    driver.until(lambda: driver.work.branches.other is not None, rest=0.02)
    assert [branch.title for branch in driver.work.branches.pair] == ["peer 1", "peer 2"]
    assert (round(driver.work.playhead.time), driver.work.viewer.selected.tolist()) == (1, [0])
    assert "Out of sync. The runs of peer 1 and peer 2 first differ" in driver.text


def test_the_matrix_and_the_hitches_of_a_log_from_the_field(window, write):
    log = """{"pathviz_trace": 1}
        {"e": "ping", "t": 0, "from": 1, "to": "b##", "ms": 199}
        {"e": "ping", "from": "b##", "to": 1, "ms": 401, "relayed": true}
        {"e": "ping", "from": 1, "to": 3, "ms": null}
        {"e": "stall", "t": 1, "peer": 1, "ms": 80, "cause": "disk %s"}
    """
    driver = window(write("field.jsonl", log), time=0)
    read_so_far(driver)
    driver.frames(3)
    pixels = driver.pixels()[..., :3]
    assert all((pixels == color).all(axis=2).sum() > 100 for color in (GREEN, RED, GREY, BLUE))
    driver.show_tab("Hitches")
    driver.click("hitch 0")
    assert (driver.work.playhead.time, "Peer 1 stalled 80 ms: disk %s." in driver.text) == (1, True)
