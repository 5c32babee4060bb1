from mapping import layer, tileset, tmx

from pathviz.app.features.files.feature import MAP_OPTIONS

MAP = "type octile\nheight 2\nwidth 5\nmap\n.....\n.....\n"


def walls(app):
    return (app.work.scene.frame.ground.terrain.tiles > 0).astype(int).tolist()


def test_the_dialog_asks_what_blocks_and_the_answer_outlasts_a_change_to_the_file(window, write):
    level = tmx(layer("Grass", [[1, 1, 1]]) + layer("Rocks", [[0, 1, 0]]), 3, 1)
    app = window(write("a.tmx", level)).start()
    assert (app.work.dialog, walls(app)) == (MAP_OPTIONS, [[0, 0, 0]])
    app.click("blocks 1")
    app.click("subdivide")
    app.enter("many")
    assert 'Subdivide by should be a whole number from 1 to 16, not "many"' in app.text
    app.click("Close")
    app.show_tab("Scenarios")
    app.click("Map options...")
    app.frames()
    app.click("blocks 1")
    app.click("Apply")
    app.until(lambda: walls(app) == [[0, 1, 0]])
    write("a.tmx", level.replace("0,1,0", "1,1,0 "))
    app.until(lambda: walls(app) == [[1, 1, 0]])


def test_a_scen_file_is_browsed_on_its_map_and_can_be_run(window, write):
    scen = write("agents.scen", "version 1\n0 a.map 5 2 0 0 4 0 4\n0 a.map 5 2 4 1 0 1 4\n")
    app = window(path := write("a.map", MAP)).start()
    app.show_tab("Scenarios")
    app.click("agents.scen")
    app.until(lambda: "query 2" in app.places)
    assert app.work.path == path
    app.click("Run the queries as units")
    app.until(lambda: app.work.path == scen and len(app.work.scene.units) == 2)


def test_the_dialog_asks_about_a_hexagonal_map_and_its_terrains(window, write):
    water = '<terraintypes><terrain name="Water"/></terraintypes><tile id="1" terrain="0,0,0,0"/>'
    hexagonal = 'orientation="hexagonal" tilewidth="16" tileheight="16"'
    app = window(write("a.tmx", tmx(tileset(water) + layer("Ground", [[1, 2, 1]]), 3, 1, hexagonal))).start()
    assert "cannot tell what blocks" in app.text
    app.click("terrain 0")
    app.click("as_squares")
    app.click("Apply")
    app.until(lambda: app.work.scene.frame.ground is not None)
    assert walls(app) == [[0, 1, 0]]
    assert not app.work.branch.opened.choices.guesses


def test_the_dialog_asks_how_a_table_of_positions_is_read(window, write):
    rows = "".join(f"{20 * step},1,{9 * step},{9 * step},{9 * step}\n" for step in range(51))
    app = window(write("a.csv", f"time,id,x,y,z\n{rows}")).start()
    assert app.work.dialog is MAP_OPTIONS
    app.click("plane xz")
    app.click("time_unit s")
    app.click("Apply")
    app.until(lambda: app.work.source.timeline.end == 1000)
    assert (app.work.source.timeline.space.plane, app.work.branch.opened.choices.guesses) == ("xz", ())


def test_a_hexagonal_map_is_shown_as_a_mesh_once_the_dialog_is_answered(window, write):
    hexagonal = 'orientation="hexagonal" hexsidelength="8" tilewidth="16" tileheight="16"'
    level = layer("Grass", [[1, 1, 1]] * 2) + layer("Rocks", [[0, 1, 0], [0, 0, 0]])
    app = window(write("a.tmx", tmx(level, 3, 2, hexagonal))).start()
    app.click("blocks 1")
    app.click("Apply")
    app.until(lambda: app.work.scene.frame.mesh.polygons.ids.tolist() == [0, 2, 3, 4, 5])
