import pytest
from app.driving import Driver

from pathviz.render.context import load_gl


@pytest.fixture
def window(monkeypatch, tmp_path, kernels):
    drivers = []
    load_gl()
    monkeypatch.setattr("pathviz.app.launch.config_folder", lambda: tmp_path / "config")
    monkeypatch.setattr("pathviz.sources.unsaved.folder", lambda: tmp_path / "unsaved")
    monkeypatch.setattr("pathviz.app.shell.workspace._NOTICE_SECONDS", 40)  # so that a busy machine still sees them
    monkeypatch.chdir(tmp_path)

    def window(file, **options):
        drivers.append(Driver(file, monkeypatch, **options))
        return drivers[-1]

    yield window
    for driver in drivers:
        driver.close()
        assert "Traceback" not in driver.work.error


@pytest.fixture
def links(monkeypatch):
    """The place on the screen of each link that was drawn, by its text."""
    from pathviz.app.shell import unit_links

    places, draw = {}, unit_links._link

    def noted(work, mention, text, corner):
        places[text] = corner.x + 6, corner.y + 7
        draw(work, mention, text, corner)

    monkeypatch.setattr(unit_links, "_link", noted)
    return places
