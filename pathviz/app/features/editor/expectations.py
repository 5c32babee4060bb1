"""Adds and changes expectations, and keeps their deadlines within the run."""

from collections.abc import Sequence
from dataclasses import replace

from pathviz.app.features.editor import deadlines
from pathviz.app.features.editor.edits import amend, document, revise
from pathviz.app.features.editor.picking import selection, show_picked
from pathviz.app.features.editor.state import ToolOptions
from pathviz.app.features.editor.things import Section, Thing
from pathviz.app.shell.workspace import Workspace
from pathviz.scenario import commands
from pathviz.scenario.scenario import Expectation
from pathviz.sources.live import ORIGIN
from pathviz.world.ground import Rect


def groups_to_expect_of(work: Workspace) -> list[str]:
    """Returns the groups that a new expectation is about: the selected ones, or else the only one."""
    groups = [spawn.group for spawn in document(work).spawns]
    return [group for group in selection(work) if group in groups] or (groups if len(groups) == 1 else [])


def group_to_catch(work: Workspace) -> str:
    """Returns the target of a new `catch`: the chosen group, or else one that the chasers attack, or any other."""
    scenario, chasers = document(work), groups_to_expect_of(work)
    groups = [spawn.group for spawn in scenario.spawns]
    orders = [one.action for one in scenario.commands if isinstance(one.action, commands.GiveOrder)]
    attacked = [one.task.group for one in orders if one.units in chasers and isinstance(one.task, commands.Attack)]
    candidates = work.state(ToolOptions).target, *attacked, *(one for one in groups if one not in chasers), *groups
    return next((group for group in candidates if group in groups), "")


def expect(work: Workspace, rect: Rect | None = None) -> None:
    options, groups = work.state(ToolOptions), groups_to_expect_of(work)
    kind = options.expectation
    if kind == "no_finding":
        rules = [Expectation(kind, group, ORIGIN, finding=options.finding) for group in selection(work) or [""]]
    else:
        limit, target = options.limits.get(kind, 0), group_to_catch(work) if kind == "catch" else ""
        rules = [Expectation(kind, group, ORIGIN, rect or Rect(0, 0), limit, target=target) for group in groups]
    if rules:
        set_expectations(work, "the expectation", number := len(document(work).expectations), rules)
        show_picked(work, Thing(Section.EXPECT, number))
    else:
        work.notify("Select a unit of the group that it is about, or click the group in the Editor panel.")


def change_expectation(work: Workspace, number: int, *rules: Expectation) -> None:
    """Replaces an expectation with `rules`. With no rules, it removes the expectation."""
    set_expectations(work, f"{'changing' if rules else 'removing'} an expectation", number, rules)


def set_expectations(work: Workspace, label: str, number: int, wanted: Sequence[Expectation]) -> None:
    """Puts expectations in the place of the one with this number, or at the end if there is no such one."""
    old = document(work).expectations
    duration = max(document(work).duration, deadlines.shortest_duration(wanted))
    rules = [deadlines.in_time(rule, duration) for rule in wanted]
    if rules != list(wanted):
        work.notify(f"The deadline is {rules[0].limit:g} s, because the run ends at {duration:g} s.")
    new = (*old[:number], *rules, *old[number + 1 :])
    if duration > document(work).duration:
        revise(work, label, replace(document(work), duration=duration, expectations=new))
    else:
        amend(work, label, lambda scenario: replace(scenario, expectations=new))


def set_duration(work: Workspace, seconds: float) -> None:
    old = document(work)
    revise(work, "the duration", new := deadlines.with_duration(old, seconds))
    if new.expectations != old.expectations:
        work.notify(f"Later deadlines were brought forward, because the run now ends at {new.duration:g} s.")
