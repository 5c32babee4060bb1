"""Takes the manual's pictures of the window. The suite leaves this file out, because it writes to docs/pictures.

python dev.py test tests/app/screenshots.py
"""

from pathlib import Path

import numpy as np
from app.test_tutorials import LOOKOUT, probe_from_the_south
from graph_searching import DETOUR
from PIL import Image

from pathviz.app.features.cures.searching import CuresState
from pathviz.app.features.findings.feature import findings_job
from pathviz.app.features.score.scoring import score_job
from pathviz.app.features.search.probing import show_search
from pathviz.app.features.timeline.plottable import plottables
from pathviz.app.features.timeline.state import TimelineState, toggle_plot
from pathviz.app.features.timeline.tracks import tracks_of
from pathviz.app.shell.opening import open_any
from pathviz.sources.opening import Settings
from pathviz.sweeps.cures.wording import set_line
from pathviz.world.ground import Rect

PICTURES = Path(__file__).parents[2] / "docs" / "pictures"
FORD = """\
about: Raiders cross the ford, and should keep away from the mill.
map: |
  TT.......~~~............
  T........~~~............
  .........~~~....#.......
  .........~~~....#.......
  .........,,,....#.......
  .........,,,............
  .........,,,............
  .........~~~....#.......
  .........~~~....#.......
  .........~~~....#.....TT
  .........~~~.........TTT
buildings: {mill: [13, 2, 2, 2]}
groups:
  raiders: {type: swordsman, count: 12, area: [2, 3, 4, 5]}
script:
  - {group: raiders, move: [20.5, 3.5]}
duration: 30
expect:
  - {group: raiders, reach: [18, 1, 5, 5], by: 25}
  - {group: raiders, avoid: [12, 1, 4, 4.5]}
"""


def picture_of(app):
    return Image.fromarray(app.pixels().astype(np.uint8)).convert("RGB")


def save(app, name):
    app.mouse("motion", (800, 8), 0, 0)  # onto the empty end of the menu bar, so that no tooltip shows
    app.until(lambda: "Adding up lost time" not in app.text, rest=0.1)
    app.frames(4)
    picture_of(app).save(PICTURES / f"{name}.png", optimize=True)


def film(app, start, end, step=0.4):
    """Returns pictures of a span of the run, each with the milliseconds for which it is shown."""
    pictures = []
    for time in np.arange(start, end, step):
        app.work.playhead.seek(time)
        app.frames()
        pictures.append((picture_of(app), 80))
    return pictures


def test_cures(window):
    app = window("corridor-two-way", settings=Settings("de"), time=0).start()
    app.run_to(45)
    app.until(lambda: findings_job(app.work).time > 44, rest=0.2)
    app.show_tab("Findings")
    app.perform("cures.search")
    state = app.work.state(CuresState)
    state.job.join()
    app.frames(3)
    app.click(f"cure {set_line(state.answer.cures[0])}")
    app.until(lambda: state.opened and state.opened[0].source.timeline.end >= app.work.playhead.time, rest=0.2)
    save(app, "cures")


def test_the_readmes_film(window):
    """It opens on a deadlock, plays how that came about, and then plays a preset that has none beside it."""
    app = window("corridor-two-way", settings=Settings("de"), time=0).start()
    work, corridor = app.work, Rect(16, 7.5, 20, 8)
    app.run_to(55)
    app.until(lambda: score_job(work).time >= 55 and findings_job(work).time >= 55, rest=0.1)
    app.key("F3")
    app.show_tab("Unit")
    work.pinned.extend(work.viewer.findings[0].culprits[:2])
    app.mouse("motion", (800, 8), 0, 0)
    app.frames(6)
    pictures = [(picture_of(app), 3000)]
    app.key("ESCAPE")
    app.key("ESCAPE")
    app.key("T", shift=True)
    app.perform("branches.compare_improved")
    app.until(lambda: "Side by side" in app.places, rest=0.1)
    app.click("Side by side")
    app.run_to(55)
    app.until(lambda: "scored up to\n55 s\n55 s" in app.text, rest=0.3)
    work.select(np.array(work.pinned[:1]))
    work.viewer.overlays.discard("search")
    work.look_at(corridor)
    app.mouse("motion", (800, 8), 0, 0)
    pictures += film(app, 2, 38)
    sheet = np.vstack([picture for picture, _ in pictures[::30]])
    palette = Image.fromarray(sheet).quantize(255, Image.Quantize.FASTOCTREE)
    first, *rest = (picture.quantize(palette=palette, dither=Image.Dither.NONE) for picture, _ in pictures)
    first.save(PICTURES / "readme.gif", save_all=True, append_images=rest, duration=[ms for _, ms in pictures], loop=0)


def test_chokepoints(window):
    app = window("gap-two-way", time=0).start()
    app.run_to(38)
    app.run_to(13.7)
    app.key("K")
    app.until(lambda: "Changes of direction: 1" in app.text, rest=0.3)
    save(app, "chokepoints")


def late_unit(app):
    """Waits for the score, and selects the unit whose order lost the most time."""
    app.until(lambda: score_job(app.work).time == app.work.timeline.end, rest=0.2)
    account = score_job(app.work).result.score.account
    app.work.select(np.array([account.orders[int(account.late.argmax())].unit]))
    app.frames()


def test_delay_and_score(window):
    app = window("gap-two-way", time=0).start()
    app.work.playhead.run_to(60)
    app.until(lambda: app.work.source.is_over)
    late_unit(app)
    app.click("lost queueing")
    save(app, "delay")
    app.key("ESCAPE")
    app.key("Y")
    app.until(lambda: "causes 0" in app.places)
    app.click("lost heat")
    app.work.playhead.seek(60)
    app.work.look_at(Rect(10, 5.5, 23, 12))
    app.until(lambda: "seconds lost" in app.text)
    save(app, "score")


def test_editor(window, write):
    app = window(write("ford.yaml", FORD), time=0).start()
    app.key("F2")
    app.run_to(6)
    app.until(lambda: "Run to its end" in app.text, rest=0.1)
    app.click("expect 1")
    save(app, "editor")


def test_findings(window):
    app = window("corridor-two-way", settings=Settings("de"), time=0).start()
    app.run_to(45)
    app.until(lambda: app.work.viewer.findings, rest=0.1)
    app.key("F3")
    app.show_tab("Unit")
    save(app, "findings")


def test_timeline(window):
    app = window("gap-two-way", settings=Settings("de"), time=0).start()
    work = app.work
    app.run_to(40)
    work.pinned.append(11)
    work.select(np.array([3]))
    toggle_plot(work, next(one for one in plottables(work) if one.title == "waiting units"))
    work.playhead.seek(15)
    work.playhead.range = 13, 19
    work.state(TimelineState).view.show(0, 32)
    app.until(lambda: score_job(work).time >= 40 and tracks_of(work)[-1].entries[0].curve.at(32) >= 0, rest=0.1)
    save(app, "timeline")


def test_futures(window):
    app = window("gap-two-way", compare="de", side_by_side=True, time=0).start()
    app.until(lambda: "Side by side" in app.places, rest=0.1)
    app.run_to(26)
    app.until(lambda: "steps reversed" in app.text and app.work.branches.other.source.timeline.end >= 26, rest=0.3)
    app.until(lambda: "scored up to\n26 s\n26 s" in app.text, rest=0.3)
    save(app, "futures")


def test_search(window, write):
    rows = ["." * 14] * 3 + ["......##......"] * 4 + ["." * 14] * 2
    app = window(write("wall.yaml", f"map: {rows}"), time=0).start()
    app.key("_3")
    app.click((3.5, 4.5))
    app.click((11.5, 5.5))
    app.key("HOME")
    for _ in range(14):
        app.key("N")
    app.work.look_at(Rect(1, 0.5, 11, 8))
    save(app, "search")


def test_searches_on_a_navmesh(window):
    app = window(DETOUR, time=0).start()
    app.until(lambda: app.work.can_analyse)
    show_search(app.work, 1)
    app.frames(4)
    app.work.scene.player.seek(30)
    save(app, "graph-search")
    app.click("Probe the same ends")
    app.until(lambda: "The shortest path is" in app.text)
    app.work.scene.player.seek(26)
    save(app, "exact-search")


def test_navmesh_tutorial(window):
    app = window(LOOKOUT.with_suffix(".bin")).start()
    app.until(lambda: app.work.can_analyse and app.work.viewer.findings)
    probe_from_the_south(app)
    app.key("V")
    save(app, "navmesh-probe")
    app.close()
    app = window(LOOKOUT.with_suffix(".jsonl")).start()
    app.until(lambda: app.work.can_analyse and app.work.viewer.findings)
    app.key("F3")
    app.show_tab("Unit")
    app.key("F", shift=True)
    app.key("V")
    save(app, "navmesh-stuck")


def test_steering(window):
    app = window(Path(__file__).parents[1] / "godot" / "traces" / "avoidance-cancelled.jsonl.gz").start()
    app.pause_at(0)
    app.work.playhead.seek(5)
    app.work.select(np.array([0]))
    app.frames()
    app.work.look_at(Rect(*app.work.scene.positions[0]).widened(9 * app.work.scene.units[0].radius))
    app.click("Steering")
    app.until(lambda: "moved" in app.text and "avoidance cancels" in app.text)
    app.mouse("motion", (1200, 92), 0, 0)
    app.mouse("scroll", (1200, 92), 0, -1)  # to bring the whole plot into view
    save(app, "steering")


def test_sweep(window, pathviz):
    pathviz("sweep", "gap-two-way", "--vary", "passage_turn=6:26:4", "--vary", "look_ahead=0.5,3", "--seeds", 1)
    app = window("gap-two-way", time=0).start()
    open_any(app.work, Path("pathviz-sweep/sweep.jsonl"))
    app.until(lambda: "Best" in app.places, rest=0.1)
    app.click("Best")
    app.until(lambda: "runs pass" in app.text and not app.work.jobs.awaited, rest=0.1)
    app.run_to(13)
    save(app, "sweep")
