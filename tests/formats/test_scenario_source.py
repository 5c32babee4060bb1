"""Saving an edited scenario into the text that it came from."""

import difflib
import random
from dataclasses import replace

import pytest

from pathviz import resources
from pathviz.app.features.editor import revisions
from pathviz.formats.files import read_file
from pathviz.formats.scenario.round_trip import ScenarioSource
from pathviz.scenario.commands import Build, Command, Demolish, GiveOrder, Hold, Move, Paint, SetHeight, Spawn
from pathviz.scenario.scenario import Expectation
from pathviz.scenario.unit_types import BUILT_IN
from pathviz.world.ground import Rect, Tile

ODD = """\
%YAML 1.1
--- # the start
duration:    20.0   # aligned
about: >
    Two
    lines.
map: |   # rows
    ########
    #......#
    ########

groups:
    # the first
    no: &soldier    # is a name, and no flag
        type: "swordsman"
        count: 1
        at:
        - [ 1.50, 1.5 ]  # west
    '010':
        <<: *soldier
        at: [[2.5, 1.5]]
    crowd: {type: villager,   # small
            count: 2, area: &room [1, 1, 6, 1],
            }
script:
- {group: crowd, hold: yes, time: 9}   # late, but first
# then
-   group: no
    move: &goal [6.5, 1.5]
- {group: '010', move: *goal, time: 0}
expect:
    # one
    - {group: no, reach: *room, by: 15}  # soon
    # two
    - {group: crowd, avoid: [0, 0, 1, 1]}
buildings:   # none yet
# the end
"""
FLOW = """\
{"map": ["########", "#......#", "########"],  # JSON, nearly
 "groups": {"no": {"type": "swordsman", "at": [[1.5, 1.5]]}},
 "script": [
   {"group": "no", "move": [6.5, 1.5]},  # out
   {"group": "no", "move": [1.5, 1.5], "time": 9}  # home
 ]}"""


@pytest.fixture
def save(write):
    def save(text, edit):
        scenario = read_file(path := write("s.yaml", text))
        return ScenarioSource(path, text, scenario.ground).text_for(edit(scenario), path)

    return save


def with_rule(scenario, number, **changes):
    rules = list(scenario.expectations)
    rules[number] = replace(rules[number], **changes)
    return replace(scenario, expectations=tuple(rules))


def starting_with(action):
    return lambda scenario: revisions.at_start(scenario, action)


@pytest.mark.parametrize(
    ("edit", "lines"),
    [
        (lambda s: s, []),
        (lambda s: replace(s, duration=30), ["- duration:    20.0   # aligned", "+ duration:    30   # aligned"]),
        (lambda s: replace(s, about="One."), ["-     Two", "-     lines.", "+     One."]),
        (starting_with(Paint(Rect(5, 1, 1, 1), Tile.WATER)), ["-     #......#", "+     #....~.#"]),
        (starting_with(Build("yes", Rect(0, 0, 1, 1))), ["+     'yes': [0, 0, 1, 1]"]),
        (starting_with(GiveOrder("crowd", Hold())), ["+ - {group: crowd, hold: true}"]),
        (
            lambda s: with_rule(s, 0, limit=9),
            ["-     - {group: no, reach: *room, by: 15}  # soon", "+     - {group: no, reach: *room, by: 9}  # soon"],
        ),
        (lambda s: replace(s, expectations=s.expectations[:1]), ["-     - {group: crowd, avoid: [0, 0, 1, 1]}"]),
        (
            lambda s: revisions.placed(s, "no", [(1.5, 1.5), (3.5, 1.5)]),  # the group that merges it must not grow
            ["-         count: 1", "+         count: 2", "+         - [3.5, 1.5]", "+         count: 1"],
        ),
    ],
)
def test_an_edit_changes_only_its_own_lines(save, edit, lines):
    text, notice = save(ODD, edit)
    changed = [line for line in difflib.ndiff(ODD.split("\n"), text.split("\n")) if line[0] in "+-"]
    assert (sorted(changed), notice) == (sorted(lines), "")


def test_an_alias_is_written_out_when_its_anchor_goes(save):
    text, _ = save(ODD, lambda scenario: revisions.without_members(scenario, "no", (), []))
    assert "- {group: '010', move: [6.5, 1.5], time: 0}\n" in text
    assert all(f"# {comment}\n" in text for comment in ("the first", "then", "one", "two"))


def test_a_comment_in_a_flow_list_stays_with_its_item(save):
    late = Command(GiveOrder("no", Hold()), 12)
    text, _ = save(FLOW, lambda scenario: replace(scenario, commands=(*scenario.commands, late)))
    assert text.endswith("\"time\": 9},  # home\n   {group: 'no', hold: true, time: 12}\n ]}")


def test_yaml_that_cannot_be_edited_in_place_is_kept_in_a_comment(save):
    odd = "map: '....'\nscript: [demolish: a]  # mine\nbuildings: {a: [0, 0, 1, 1]}\n"  # an entry with no braces
    late = Command(Demolish("a"), 1)
    text, notice = save(odd, lambda scenario: replace(scenario, commands=(late,)))
    assert ("# script: [demolish: a]  # mine\n" in text, "in a comment" in notice) == (True, True)


def random_edit(scenario, chance):
    groups, name = [spawn.group for spawn in scenario.spawns], f"new {chance.randrange(10**6)}"
    x, y = chance.randrange(scenario.ground.width), chance.randrange(scenario.ground.height)
    tile, point, time = Rect(x, y, 1, 1), (x + 0.5, y + 0.5), chance.choice([0, 2, 9])
    actions = [Paint(tile, Tile.TREES), SetHeight(tile, chance.randrange(2)), Build(name, tile)]
    actions += [Spawn(name, BUILT_IN["cavalry"], 1, (point,)), Spawn(name, BUILT_IN["cavalry"], 2, area=tile)]
    edits = [
        lambda: revisions.at_start(scenario, chance.choice(actions)),
        lambda: revisions.with_commands(scenario, [*scenario.commands, Command(chance.choice(actions), time)]),
        lambda: replace(scenario, seed=x, about=f"{name}: #{y}", params={"wait_limit": y}, preset="de"),
        lambda: replace(scenario, expectations=scenario.expectations[1:]),
    ]
    if groups:
        group, unwanted = chance.choice(groups), chance.choice(scenario.commands)
        edits += [
            lambda: revisions.at_start(scenario, GiveOrder(group, Move(point))),
            lambda: revisions.renamed(scenario, group, name),
            lambda: revisions.placed(scenario, group, [point] * chance.randint(1, 3)),
            lambda: revisions.without(scenario, lambda command: command is unwanted),
            lambda: replace(scenario, expectations=(*scenario.expectations, Expectation("avoid", group, "", tile))),
        ]
    return chance.choice(edits)()


def test_any_scenario_is_unchanged_by_a_save_and_takes_any_edits_in_place(write):
    """`text_for` reads its own result, and gives a notice if that is not the edited scenario."""
    paths = [*resources.shipped("torture_tests").glob("*.yaml"), write("odd.yaml", ODD), write("flow.yaml", FLOW)]
    for path in paths:
        scenario, text = read_file(path), path.read_text()
        source = ScenarioSource(path, text, scenario.ground)
        assert source.text_for(scenario, path) == (text, "")
        if scenario.network or source.links:
            continue
        for seed in range(150 if text in (ODD, FLOW) else 3):
            chance, edited = random.Random(seed), scenario
            for _ in range(chance.randint(1, 6)):
                edited = random_edit(edited, chance)
            assert source.text_for(edited, path).notice == "", (path.name, seed)
