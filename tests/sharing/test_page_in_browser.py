"""The page of `pathviz report`, in a real browser."""

import io
import re

import numpy as np
import pytest
from analysis.test_mesh_faults import DOORS, moved, obj
from bridge_level import bridge_trace
from meshes import rectangle
from PIL import Image, ImageColor
from reporting import CORRIDOR, stuck_trace

from pathviz.analysis.delay.summary import summarize
from pathviz.analysis.score.meter import score_of
from pathviz.analysis.units.explanation import explain
from pathviz.analysis.units.wait_graph import waits_in
from pathviz.formats.rules import Rules
from pathviz.overlays.buildings import BUILDING
from pathviz.overlays.findings import COLOR
from pathviz.reports.findings import find_faults
from pathviz.sources.opening import open_file
from pathviz.sources.source import played

HOSTILE = ('</script><img src=x onerror="alert(1)">', "<!-- a\u2028'$(b)` *c*")


def settle(page):
    page.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


def text(page, selector):
    settle(page)
    return page.locator(selector).first.text_content()


def scrub(page, time):
    page.locator("#scrub").fill(str(time))
    settle(page)


def on_screen(page, place, pane=0):
    """Where a place of the game is on the screen, by what the page says is under the mouse."""
    box, seen = page.locator(".pane canvas").nth(pane).bounding_box(), []
    corners = np.array([(box["x"] + 20, box["y"] + 40), (box["x"] + box["width"] - 20, box["y"] + box["height"] - 60)])
    for corner in corners.round():
        page.mouse.move(*corner)
        seen.append([float(number) for number in re.findall(r"-?[\d.]+", text(page, "#pointer"))])
    corners = corners.round()
    return corners[0] + (np.subtract(place, seen[0]) / np.subtract(seen[1], seen[0])) * (corners[1] - corners[0])


def pixels(page):
    settle(page)
    return np.array(Image.open(io.BytesIO(page.screenshot())).convert("RGB"))


def has_color_near(page, place, color, reach, pane=0):
    x, y = on_screen(page, place, pane).astype(int)
    near = pixels(page)[y - reach : y + reach, x - reach : x + reach]
    return bool((near == ImageColor.getrgb(color)).all(axis=2).any())


def test_a_reader_clicks_units_scrubs_and_downloads_the_scenario(report, visit, write):
    path = write("corridor.yaml", CORRIDOR)
    timeline, page = played(open_file(path)).timeline, visit(report(path))
    findings, account = find_faults(timeline, Rules())[0], score_of(timeline).account
    frame = timeline.at(findings[0].clearest_time)
    assert text(page, "#diagnosis h2").startswith("Deadlock")
    assert text(page, "#clock") == f"{frame.time:.2f} s"
    rims = frame.positions[[0, 2]] - (0, frame.units[0].radius)
    assert [has_color_near(page, rim, COLOR, 8) for rim in rims] == [True, True]

    page.mouse.click(*on_screen(page, frame.positions[1]))
    why = explain(timeline, waits_in(timeline, frame, findings), 1)
    assert text(page, "#card h3") == "#1 wide, group west, player 1"
    assert text(page, "#card .why").removesuffix(" (Inferred.)") == why.sentence
    assert text(page, "#card .late") == summarize(timeline, account, account.order_at(1, frame.time)).sentence
    page.locator("#card .why a").first.click()
    assert text(page, "#card h3").startswith("#0 ")

    scrub(page, 0.5)
    x, y = map(float, re.search(r"at x ([\d.]+), y ([\d.]*\d)", text(page, "#card .where")).groups())
    assert (x, y) == pytest.approx(timeline.at(0.5).positions[0], abs=0.011)
    page.keyboard.press("ArrowRight")
    assert text(page, "#clock") == "0.55 s"

    with page.expect_download() as download:
        page.click("a.download")
    assert download.value.suggested_filename == "corridor.yaml"
    assert open_file(download.value.path()).ground.digest == open_file(path).ground.digest


@pytest.mark.slow
def test_it_plays_pans_and_zooms(report, visit, write):
    page = visit(report(write("corridor.yaml", CORRIDOR)))
    page.select_option("#speed", "16")
    page.click(".findings button")
    page.wait_for_selector("#clock:text('14.00 s')")
    assert text(page, "#play") == "Play"
    before, width = on_screen(page, (5, 2)), on_screen(page, (6, 2))[0] - on_screen(page, (5, 2))[0]
    page.mouse.move(*before)
    page.mouse.down()
    page.mouse.move(*(before + np.array([50, 30])), steps=3)
    page.mouse.up()
    page.mouse.wheel(0, -200)
    settle(page)
    assert on_screen(page, (5, 2)) == pytest.approx(before + np.array([50, 30]), abs=2)
    assert on_screen(page, (6, 2))[0] - on_screen(page, (5, 2))[0] > 1.5 * width
    assert text(page, "#card h3").startswith("#")  # a drag is no click
    page.click("#reset")
    assert on_screen(page, (5, 2)) == pytest.approx(before, abs=2)


@pytest.mark.slow
def test_the_camera_keeps_the_selected_unit_in_view(report, visit):
    page = visit(report("head-on"))
    page.mouse.click(*on_screen(page, (3.5, 4.5)))
    for _ in range(3):
        page.click("#zoom-in")
    scrub(page, 20)
    box, (x, _) = page.locator(".pane canvas").bounding_box(), on_screen(page, (19.5, 4.5))
    assert box["x"] < x < box["x"] + box["width"]
    assert on_screen(page, (3.5, 4.5))[0] < box["x"]


@pytest.mark.slow
def test_two_futures_play_in_step_each_with_its_own_findings(report, visit, write):
    path = write("corridor.yaml", CORRIDOR)
    other = write("apart.yaml", CORRIDOR.replace("east, move: [1.5, 2.5]", "east, move: [8.5, 2.5]"))
    page = visit(report(path, "--compare", other, "--from", 0))
    assert page.locator(".pane figcaption").all_text_contents() == ["A: corridor.yaml", "B: apart.yaml"]
    assert [one.locator("li").count() for one in page.locator(".findings").all()] == [1, 0]
    scrub(page, 10)
    assert not has_color_near(page, (5, 2.5), COLOR, 60, pane=1)
    page.mouse.click(*on_screen(page, played(open_file(other)).timeline.at(10).positions[2], pane=1))
    assert text(page, "#card h3").startswith("#2 ")
    assert [line.split()[0] for line in page.locator("#card .why").all_text_contents()] == ["Waiting", "Idle"]


@pytest.mark.slow
@pytest.mark.parametrize(("scale", "shift"), [(1, (0, 0, 0)), (100, (4e5, -7e5, 900))])
def test_a_floor_is_cut_away_for_the_unit_under_it(report, visit, write, scale, shift):
    page = visit(report(write("bridge.jsonl", bridge_trace(scale=scale, shift=shift))))
    assert text(page, "#cut-text") == "All floors"
    page.mouse.click(*(stacked := on_screen(page, np.multiply((12, 10), scale) + shift[:2])))
    assert text(page, "#card h3").startswith("#2 ")  # the upper of the two
    page.mouse.click(*on_screen(page, np.multiply((8, 10), scale) + shift[:2]))
    assert 0 < float(text(page, "#cut-text").split()[-1]) - shift[2] < 3 * scale
    page.mouse.click(*stacked)
    assert text(page, "#card h3").startswith("#3 ")
    place = [float(number) for number in re.findall(r"-?\d[\d.]*\d|\d", text(page, "#card .where"))]
    assert place == pytest.approx(np.multiply((12, 10, 0), scale) + shift, abs=0.011 * scale)


@pytest.mark.slow
def test_a_building_is_drawn_from_when_it_is_built(report, visit, write):
    scenario = CORRIDOR.replace("duration", "  - {build: {hut: [7, 1, 1, 1]}, time: 5}\nduration")
    page = visit(report(write("hut.yaml", scenario)))
    for time, is_there in ((4.9, False), (5.1, True), (1, False)):
        scrub(page, time)
        assert has_color_near(page, (7.15, 1.15), BUILDING, 3) == is_there
        assert ("building" in text(page, "#legend")) == is_there


@pytest.mark.slow
def test_a_mesh_file_shows_its_faults_and_has_nothing_to_play(report, visit, write):
    page = visit(report(write("level.obj", obj([*DOORS, moved(rectangle(16, 1, 17, 2), 0.02, 0)]))))
    assert text(page, "#diagnosis h2").startswith("Near miss")
    assert has_color_near(page, (16.01, 1.9), COLOR, 4)
    assert not page.locator("#transport").is_visible()


@pytest.mark.slow
def test_users_text_stays_text(report, visit, write):
    path = write("""a'b "c" <i>$x.jsonl""", stuck_trace(HOSTILE, start=86400, about=HOSTILE[0], engine=HOSTILE[1]))
    page, shown = visit(report(path)), [f"#{name}".replace("\u2028", "\\u2028") for name in HOSTILE]
    assert text(page, "h1") == path.stem
    assert page.locator("#diagnosis a:visible").all_text_contents() == shown
    for number, label in enumerate(shown):
        page.locator("#diagnosis a").nth(number).click()
        assert text(page, "#card h3").startswith(label)
        assert text(page, "#card .why a") == shown[1 - number]
    assert page.locator("img, script").count() == 2  # the data and the player
    assert text(page, "#clock").startswith("864")


@pytest.mark.slow
def test_the_policy_stops_a_script_that_is_not_the_pages_own(report, browser, write):
    path = report(write("stuck.jsonl", stuck_trace()))
    path.write_text(path.read_text("utf-8") + "<script>document.title = 'ran'</script>", "utf-8")
    with browser.new_context(offline=True) as context:
        (page := context.new_page()).goto(path.as_uri())
        page.wait_for_selector("#player.ready")
        assert page.title() == "stuck: deadlock"


@pytest.mark.slow
def test_the_words_read_with_scripts_off(report, visit, write):
    page = visit(report(write("corridor.yaml", CORRIDOR)), scripts=False)
    words = page.locator("body").inner_text()
    for part in ("Deadlock", "#0 and #2 meet head on", "By cause", "pathviz report corridor.yaml", "with scripts on"):
        assert part in words
    assert page.locator("button:visible").count() == 0


@pytest.mark.slow
def test_a_page_over_its_limits_plays_every_finding_and_says_what_it_lacks(report, visit, monkeypatch):
    monkeypatch.setattr("pathviz.sharing.clips.POSITIONS", 6000)
    monkeypatch.setattr("pathviz.sharing.clips.SENTENCES", 300)
    monkeypatch.setattr("pathviz.sharing.page._PLAIN_DOWNLOAD_BYTES", 100)
    page = visit(report("corridor-two-way", "--preset", "de", "--until", 80))
    assert re.search(r"The whole run has a frame every [\d.]+ s, \d+ of 50 units", text(page, "#left-out"))
    assert page.locator(".findings li").count() > 1
    for item in page.locator(".findings li").all():
        item.locator("button").click()
        page.click("#play")
        item.locator("a").first.click()
        assert text(page, "#card h3").startswith(f"{item.locator('a').first.text_content()} ")
        assert text(page, "#card .where").startswith("Now")
    with page.expect_download() as download:
        page.click("a.download")
    assert open_file(download.value.path()).preset == "de"
