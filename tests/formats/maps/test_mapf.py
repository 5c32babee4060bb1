import re

import pytest
from mapping import scenario

from pathviz.errors import InputError
from pathviz.scenario.commands import GiveOrder

MAP = "type octile\nheight 3\nwidth 5\nmap\n.....\n..@..\n.....\n"
SCEN = "version 1\n0\tyard.map\t5\t3\t0\t1\t4\t1\t4.83\n0\tyard.map\t5\t3\t4\t0\t0\t0\t4\n"


def journeys(content):
    goals = [command.action.task.to for command in content.commands if isinstance(command.action, GiveOrder)]
    return [(spawn.at[0], goal) for spawn, goal in zip(content.spawns, goals, strict=True)]


@pytest.mark.parametrize(
    "saved",
    [
        SCEN,
        SCEN.upper().replace("\n", " \r\n\r\n").encode("utf-8-sig"),
        SCEN.replace("\t", ","),
        SCEN.replace("\t", ";").replace("4.83", "4,83"),
        SCEN.replace("yard", "maps/dao/yard"),
        f"My agents, 2 of them\n{SCEN}",
        SCEN.replace("\n", "\nbucket map width height sx sy gx gy length\n", 1),
        SCEN.replace("version 1\n", "").replace("5\t3\t", ""),
    ],
)
def test_each_line_is_a_unit_in_every_dialect(write, saved):
    write("yard.map", MAP)
    assert journeys(scenario(write("a.scen", saved))) == [((0.5, 1.5), (4.5, 1.5)), ((4.5, 0.5), (0.5, 0.5))]


def test_lines_that_cannot_be_agents_together_are_passed_over_and_counted(write):
    write("yard.map", MAP)
    more = "".join(f"0 yard.map 5 3 {ends} 1\n" for ends in ("0 1 1 1", "1 1 0 0", "2 1 3 1", "1 2 3 2"))
    content = scenario(path := write("a.scen", SCEN + more))
    assert (journeys(content)[2:], content.about.endswith("passed over: 3.")) == ([((1.5, 2.5), (3.5, 2.5))], True)
    assert len(scenario(path, agents=1).spawns) == 1
    with pytest.raises(InputError, match="4 agents were asked for, but it has only 3"):
        scenario(path, agents=4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SCEN.replace("yard", "gone"), ':2: the map "gone.map" is missing'),
        (SCEN + "0 other.map 5 3 1 1 1 2 1", ':4: this query is for "other.map", but the first is for "yard.map"'),
        (SCEN.replace("\t5\t", "\t6\t"), ":2: the query is for a map of 6×3"),
        (SCEN.replace("yard.map", "a.scen"), ":2: in its map"),
        ("version 1\n", ": the file has no queries"),
    ],
)
def test_bad_files(write, text, message):
    write("yard.map", MAP)
    with pytest.raises(InputError, match=re.escape(f"a.scen{message}")):
        scenario(write("a.scen", text))


def test_it_runs_and_is_judged(write, pathviz, kernels):
    write("yard.map", MAP)
    assert pathviz("run", write("a.scen", SCEN), "--json")[1]["passed"]
    write("yard.map", MAP.replace(".....", "..@.."))
    assert pathviz("run", write("a.scen", SCEN), "--agents", 1)[0] == 1


def test_real_files_give_the_units_of_the_scenarios_that_were_made_from_them(data):
    for name in ("room-32-32-4", "warehouse-10-20-10-2-1"):
        ours, made = scenario(data / "mapf" / f"{name}-random-1.scen"), scenario(data / "mapf" / f"{name}.yaml")
        assert journeys(ours) == journeys(made)
        assert (ours.ground.blocked == made.ground.blocked).all()
    assert len(scenario(data / "mapf" / "den312d-random-1.scen", agents=1000).spawns) == 1000
