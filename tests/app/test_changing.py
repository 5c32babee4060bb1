"""Changing what a scenario already has, with no window."""

import random
import shutil

import pytest
from app.test_editing import desk  # noqa: F401 (a fixture)

from pathviz.app.features.editor import changes, edits, expectations, saving
from pathviz.app.features.editor.forms import with_verb
from pathviz.app.features.editor.outcomes import refusal_of
from pathviz.app.features.editor.picking import contents_of, pick, picked
from pathviz.app.features.editor.revisions import tuned
from pathviz.app.features.editor.things import Section, Thing
from pathviz.app.features.editor.tracking import draft_of
from pathviz.app.features.parameters.feature import retune
from pathviz.app.shell.opening import open_run
from pathviz.formats.files import read_file
from pathviz.formats.recording.chunk_writer import save_recording
from pathviz.formats.rows import TILES, format_rows
from pathviz.formats.scenario.writer import plain_scenario
from pathviz.scenario import commands
from pathviz.scenario.gates import walled_gates
from pathviz.scenario.parameters import parse_value
from pathviz.world.ground import Rect, Tile

TOWN = """\
# The town.
map: |
  ......#.....
  ......#.....
  ......#.....
  ......T.....
  ......#.....
  ......#.....
costs:
  - {cost: 1, tiles: [0, 5, 6, 1]}  # the road
unit_types:
  cart: {radius: 0.4, speed: 1}  # heavy
buildings:
  mine: [0, 0, 1, 1]  # gold
  camp: [4, 0, 1, 1]  # home
groups:
  # They walk.
  crowd: {type: swordsman, count: 3, area: [1, 2, 2, 2]}  # the crowd
  carts: {type: cart, at: [[2.5, 0.5], [3.5, 1.5]]}  # the carts
script:
  - {group: crowd, members: [0, 2], move: [10.5, 2.5]}  # go
  - {group: carts, gather: [mine, camp], time: 1}  # work
  - {build: {hut: [10, 5, 1, 1]}, time: 2}  # later
  - {demolish: camp, time: 3}  # the end
duration: 4
expect:
  - {group: crowd, avoid: [9, 0, 3, 1]}  # stay out
"""
COMMENTS = [line[line.index("# ") :] for line in TOWN.splitlines() if "# " in line]
MINE, CAMP, GATE = (Thing(Section.BUILDINGS, name) for name in ("mine", "camp", "gate"))
CROWD, CARTS = (Thing(Section.GROUPS, name) for name in ("crowd", "carts"))
MOVE, GATHER, HUT = (Thing(Section.SCRIPT, number) for number in range(3))
RULE, CART = Thing(Section.EXPECT, 0), Thing(Section.TYPES, "cart")


@pytest.fixture
def town(desk):  # noqa: F811
    return desk(TOWN)


@pytest.fixture
def opened(desk):  # noqa: F811
    return desk


def change(app, thing, **values):
    app.do(changes.change, thing, changes.values_of(app.work, thing) | values)


def wall(app):
    """The column of the map that the wall is in, as the run has it."""
    return "".join(row[6] for row in format_rows(app.work.scene.frame.terrain.tiles, TILES))


def steps(app):
    return len(draft_of(app.work).history.undo)


def reopen(app):
    app.do(saving.save)
    app.do(open_run, app.work.own_folder / shutil.copy(app.work.path, f"{app.work.path}.yaml"), None, 0)


def test_things_that_are_renamed_and_changed_keep_their_comments_over_several_saves(town):
    change(town, MINE, rect=[0, 0, 2, 1])
    town.do(changes.rename, CAMP, "fort")
    town.do(changes.rename, MINE, "camp")
    change(town, CROWD, count="4", area=[1, 3, 3, 2])
    town.do(saving.save)
    town.do(changes.rename, CROWD, "army")
    town.do(changes.rename, CART, "wagon")
    change(town, Thing(Section.TYPES, "wagon"), speed="2")
    town.do(changes.rename, HUT, "shed")
    change(town, MOVE, time="2.5", move=["9", "1"], members=[])
    change(town, RULE, avoid=[8, 4, 1, 1], group="carts")
    town.do(changes.rename, RULE, "off the grass")
    town.do(changes.paint_costs, town.block(7, 0, 2, 2), 7)
    assert town.saved().partition("costs:\n")[2] == (
        "  - {cost: 1, tiles: [0, 5, 6, 1]}  # the road\n"
        "  - {cost: 7, tiles: [7, 0, 2, 2]}\n"
        "unit_types:\n"
        "  wagon: {radius: 0.4, speed: 2}  # heavy\n"
        "buildings:\n"
        "  camp: [0, 0, 2, 1]  # gold\n"
        "  fort: [4, 0, 1, 1]  # home\n"
        "groups:\n"
        "  # They walk.\n"
        "  army: {type: swordsman, count: 4, area: [1, 3, 3, 2]}  # the crowd\n"
        "  carts: {type: wagon, at: [[2.5, 0.5], [3.5, 1.5]]}  # the carts\n"
        "script:\n"
        "  - {group: carts, gather: [camp, fort], time: 1}  # work\n"
        "  - {build: {shed: [10, 5, 1, 1]}, time: 2}  # later\n"
        "  - {group: army, move: [9, 1], time: 2.5}  # go\n"
        "  - {demolish: fort, time: 3}  # the end\n"
        "duration: 4\n"
        "expect:\n"
        "  - {name: off the grass, group: carts, avoid: [8, 4, 1, 1]}  # stay out\n"
    )
    assert steps(town) == 12
    town.run_to(3.5)
    town.assert_the_file_runs_alike()


@pytest.mark.slow
def test_what_cannot_be_is_refused_with_the_reason_and_is_no_step(town):
    def gate_at(x):
        return {"rect": [x, 0, 1, 1]}

    for thing, values, reason in (
        (MINE, gate_at(4), '"camp" stands there'),
        (HUT, gate_at(0), '"mine" stands there'),
        (MINE, gate_at(12), 'building "mine" reaches off the 12×6 map'),
        (MINE, gate_at("0.5"), "should cover whole tiles"),
        (MINE, gate_at(2), 'Refused: group "carts" has a unit at [2.5, 0.5], on a building'),
        (MINE, {"passable_by": ["red"]}, "a team should be a whole number"),
        (CROWD, {"count": "400"}, "has room for about"),
        (CROWD, {"count": "2"}, 'names member 2 at 0 s, but "crowd" has 2 units'),
        (CARTS, {"time": "1", "at": [[6.5, 1]]}, "ground that a cart cannot enter"),
        (MOVE, {"move": [99, 1]}, "the goal, [99, 1], is off the 12×6 map"),
        (MOVE, {"time": "nan"}, "a time should be a number"),
        (GATHER, {"gather": ["mine", "mine"]}, "should be different buildings"),
        (RULE, {"avoid": [1, 1, "-1", 1]}, 'the width of "avoid" should be a number'),
        (CART, {"radius": "3"}, 'group "carts" has a unit at'),
    ):
        change(town, thing, **values)
        assert (reason in town.work.notice, steps(town)) == (True, 0), town.work.notice
    for action, *arguments, reason in (
        (changes.rename, MINE, "hut", 'already a building "hut"'),
        (changes.rename, CROWD, " carts ", 'already a group "carts"'),
        (changes.rename, CART, "boat", 'already a unit type "boat"'),
        (changes.rename, CROWD, " ", "needs a name"),
        (changes.remove, CART, 'group "carts" is of that type'),
    ):
        town.do(action, *arguments)
        assert (reason in town.work.notice, steps(town)) == (True, 0), town.work.notice
    assert town.saved() == TOWN


def test_a_groups_first_orders_follow_its_time(opened):
    app = opened(TOWN.replace("area: [1, 2, 2, 2]", "area: [1, 2, 2, 2], time: 2"))
    change(app, CROWD, time="")
    assert app.saved() == TOWN


def test_a_gate_opens_the_wall_where_it_stands_and_nowhere_else(town):
    town.do(edits.build, Rect(6, 2, 1, 2), is_gate=True)
    assert wall(town) == "##..##"
    change(town, GATE, rect=[6, 4, 1, 1])
    assert wall(town) == "###T.#"
    town.do(changes.rename, GATE, "door")
    change(town, door := Thing(Section.BUILDINGS, "door"), rect=[5, 3, 3, 3])
    assert wall(town) == "###..."
    town.paint(6, 0, 1, 6, Tile.TREES)
    assert wall(town) == "TTT..."
    town.do(changes.remove, door)
    assert wall(town) == "TTTTTT"
    for expected in ("TTT...", "###...", "###T.#", "###T.#", "##..##", "###T##"):
        town.undo()
        assert wall(town) == expected


def test_a_gate_from_a_file_closes_its_wall_when_it_slides_along_it_but_not_when_it_leaves(opened):
    app = opened(
        TOWN.replace("T.....", "......").replace("groups:", "  gate: {rect: [6, 3, 1, 1], passable_by: [1]}\ngroups:")
    )
    change(app, GATE, rect=[6, 1, 1, 1])
    assert wall(app) == "#.####"
    app.undo()
    change(app, GATE, rect=[8, 3, 1, 1])
    assert wall(app) == "###.##"


@pytest.mark.slow
def test_a_timed_gate_is_one_entry_with_its_opening(town):
    town.run_to(0.5)
    town.do(edits.build, Rect(6, 0, 1, 1), is_gate=True)
    town.paint(6, 0, 1, 2, Tile.TREES)
    assert wall(town) == ".T#T##"
    pick(town.work, entry := Thing(Section.SCRIPT, 1))
    change(town, entry, rect=[6, 4, 1, 2], time="1.5")
    town.run_to(2)
    assert (wall(town), picked(town.work), walled_gates(edits.document(town.work))) == (
        "#T#T..",
        Thing(Section.SCRIPT, 3),
        {},
    )
    town.saved()
    town.assert_the_file_runs_alike()
    town.do(changes.remove_selected)
    assert wall(town) == "#T#T##"


def test_a_written_gate_on_rock_is_reported_and_can_be_cleared(opened, pathviz):
    app = opened(TOWN.replace("groups:", "  gate: {rect: [5, 1, 2, 1], passable_by: [1]}\ngroups:"), is_open=False)
    warning = 'gate "gate" has rock or trees under 1 of its 2 tiles'
    assert warning in pathviz("run", app.work.path)[1]
    [banner] = [banner for feature in app.work.features for banner in feature.banners(app.work)]
    assert warning in banner.text
    app.do(lambda work: banner.buttons["Clear the ground under it"]())
    assert (wall(app), draft_of(app.work).version.gate_warnings) == ("#.#T##", {})


@pytest.mark.slow
def test_a_new_type_is_placed_tuned_and_undone(town):
    town.do(changes.add_type, "cart")
    town.do(edits.place, (9.5, 3.5))
    town.run_to(1)
    kind = town.work.tuning.types["cart 2"]
    town.do(retune, town.work.tuning.after(commands.SetUnitType(kind.tuned({"speed": 3, "radius": 0.2}))))
    change(town, Thing(Section.TYPES, "cart 2"), speed="1")
    assert "  cart 2: {radius: 0.2, speed: 1}\n" in town.saved()
    town.assert_the_file_runs_alike()
    for _ in range(4):
        town.undo()
    assert ("cart 2" in town.work.unit_types, town.saved()) == (False, TOWN)


def test_costs_keep_the_form_that_the_file_has_and_are_refused_for_jump_points(opened):
    app = opened("map: |\n  ..#.\n  ....\ncosts: |  # drawn on the map\n  1.#.\n  .2..\n")
    app.do(changes.paint_costs, app.block(3, 0, 1, 2), 9)
    assert app.saved().endswith("costs: |  # drawn on the map\n  1.#9\n  .2.9\n")
    app.do(changes.paint_costs, app.block(0, 0, 4, 2), 2)
    app.do(retune, app.work.tuning.after(commands.SetParameters((("algorithm", parse_value("algorithm", "jps")),))))
    app.do(changes.paint_costs, app.block(0, 0, 1, 1), 9)
    assert (app.work.notice.startswith("Refused"), app.work.scene.frame.terrain.costs) == (True, None)


@pytest.mark.slow
def test_a_linked_maps_building_stays_removed_after_it_was_moved(opened, write):
    write(
        "base.yaml",
        "map: |\n  ......#.\n  ......#.\ncosts: ['1.......', '........']\nbuildings: {mine: [0, 0, 1, 1]}\n",
    )
    app = opened("map: base.yaml\ngroups: {a: {type: villager, at: [[4.5, 0.5]]}}\n")
    change(app, MINE, rect=[1, 1, 1, 1])
    app.do(edits.build, Rect(6, 0, 1, 1), is_gate=True)
    reopen(app)
    assert (wall(app), draft_of(app.work).version.gate_warnings) == (".#", {})
    app.do(changes.remove, MINE)
    change(app, GATE, rect=[6, 1, 1, 1])
    app.do(changes.paint_costs, app.block(0, 0, 1, 1), 2)
    reopen(app)
    frame = app.work.scene.frame
    assert ([*frame.buildings], wall(app), frame.terrain.costs) == (["gate"], "#.", None)
    assert app.work.path.read_text().startswith("map: base.yaml\n")


def test_an_expectations_name_is_in_its_verdict_and_in_a_recording(town, pathviz, tmp_path):
    town.do(changes.rename, RULE, "off the grass")
    town.saved()
    assert "off the grass: crowd should avoid" in pathviz("run", town.work.path)[1]
    town.work.source.flush()
    save_recording(town.work.source.recording, tmp_path / "run.mcap")
    assert read_file(tmp_path / "run.mcap").scenario.expectations[0].name == "off the grass"


def test_setting_up_an_empty_map_makes_no_branch(opened, write):
    app = opened("map: ['....', '....']\n", is_open=False)
    app.do(open_run, write("other.yaml", "map: ['......', '......']\n"))
    assert (app.work.playhead.is_playing, app.work.timeline.end) == (False, 0)
    app.run_to(1)
    app.run_to(0.5)
    app.do(edits.drop_group, Rect(1, 1, 2, 0.5), count=2)
    app.do(edits.order, commands.Move((5, 1)))
    assert (len(app.work.branches.all), [one.time for one in edits.document(app.work).commands]) == (1, [0, 0])


def edit_at_random(app, dice):
    contents = contents_of(app.work)
    thing = dice.choice(dice.choice([things for things in contents.things.values() if things]))
    values, place = changes.values_of(app.work, thing), contents.footprint(thing)
    rect = Rect(dice.randrange(10), dice.randrange(4), dice.randint(1, 2), dice.randint(1, 2))
    points = tuple((dice.randrange(12) + 0.5, dice.randrange(6) + 0.5) for _ in place.points)
    kind = dice.choice(
        ["put"] * 4 + ["rename", "value"] * 3 + ["verb", "remove", "add", "add", "undo", "undo", "redo", "seek"]
    )
    if kind == "put" and (place.rect or points):
        app.do(changes.put, thing, place._replace(rect=rect, points=points))
    elif kind == "rename" and (thing.section is not Section.SCRIPT or contents.building(thing)):
        app.do(
            changes.rename, thing, dice.choice(["mine", "camp", "crowd", "carts", "cart", "no", "1", "a: b", "é #1"])
        )
    elif kind == "value":
        keys = {Section.TYPES: ["speed", "turn_rate"], Section.GROUPS: ["time", "team"], Section.SCRIPT: ["time"]}
        key = dice.choice(keys.get(thing.section, ["passable_by" if place.is_whole_tiles else "group"]))
        options = {"passable_by": [[], [1], [1, 2]], "group": [*contents.groups, "nobody"]}.get(
            key, ["0", "1", "2", "9"]
        )
        change(app, thing, **{key: dice.choice(options)})
    elif kind == "verb" and "group" in values and thing.section is Section.SCRIPT:
        verb = dice.choice(["move", "patrol", "attack", "hold", "gather"])
        app.do(changes.change, thing, with_verb(contents, thing, values, verb))
    elif kind == "remove":
        app.do(changes.remove, thing)
    elif kind == "add":
        action, *arguments = dice.choice(
            [
                (edits.build, rect),
                (edits.place, rect),
                (expectations.expect, rect),
                (changes.add_type, "boat"),
                (changes.paint_costs, app.block(*rect), dice.randint(1, 9)),
                (edits.paint, app.block(*rect), dice.choice([*Tile])),
            ]
        )
        app.do(action, *arguments, is_gate=dice.random() < 0.7, count=2, unit_type_name="cart")
    elif kind == "seek":
        app.run_to(dice.choice([0, 0, max(app.work.timeline.end, 0.5)]))
    elif kind in ("undo", "redo"):
        app.undo(kind == "redo")


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_random_edits_are_saved_whole_and_all_can_be_undone(town, seed):
    dice = random.Random(seed)
    for _ in range(10):
        for _ in range(4):
            before = steps(town)
            edit_at_random(town, dice)
            assert steps(town) <= before + 1
        town.do(saving.save)
        text, wanted = town.work.path.read_text(), tuned(edits.document(town.work), town.work.source.latest_tuning)
        assert plain_scenario(read_file(town.work.path), True) == plain_scenario(wanted, True)
        assert ("before it was edited" in text.lower(), walled_gates(wanted)) == (False, {})
        if not any(step.label.startswith(("removing", "painting land")) for step in draft_of(town.work).history.undo):
            assert [comment for comment in COMMENTS if comment not in text] == []
    while steps(town):
        town.undo()
    assert town.saved() == TOWN


def test_an_entry_after_the_end_of_the_run_says_that_it_never_happens(town):
    change(town, HUT, time="55")
    late = contents_of(town.work).things[Section.SCRIPT][-1]
    assert refusal_of(town.work, contents_of(town.work), late) == "It never happens, since the run ends at 4 s"
