"""File > Extract on a navmesh."""

from app.test_tutorials import LOOKOUT

from pathviz.formats.files import read_file


def extract_the_view(app, path):
    app.perform("findings.extract")
    app.enter(path)
    app.until(lambda: "Open it" in app.places or app.work.error, rest=0.05)


def test_the_view_is_extracted_on_the_floor_of_the_selected_units(window, tmp_path):
    app = window(LOOKOUT.with_suffix(".jsonl"), time=0).start()
    app.until(lambda: app.work.can_analyse)
    app.key("F")
    extract_the_view(app, tmp_path / "floor.yaml")
    assert "a scenario has only one" in app.work.error
    app.close()

    app = window(LOOKOUT.with_suffix(".jsonl"), time=0).start()
    app.until(lambda: app.work.can_analyse)
    app.key("F")
    app.click(tuple(app.work.timeline.first.points[0]))
    extract_the_view(app, tmp_path / "floor.yaml")
    assert "A tile is 0.2 m." in app.text
    assert sum(spawn.count for spawn in read_file(tmp_path / "floor.yaml").spawns) == 4
