"""What running the edited scenario to its end showed, in words for the panels."""

from dataclasses import dataclass, field

from pathviz.analysis.expectations.judge import Verdict
from pathviz.app.features.editor.state import EditorState
from pathviz.app.features.editor.things import ScenarioThings, Section, Thing
from pathviz.app.shell.colors import BAD, DIM, GOOD, NOTICE
from pathviz.app.shell.workspace import Workspace
from pathviz.scenario.commands import Spawn
from pathviz.scenario.scenario import Expectation, Scenario
from pathviz.testing.result import Result


@dataclass
class _VerdictIndex:
    outcome: object = None
    by_rule: dict[Expectation, Verdict] = field(default_factory=dict)


def verdict_on(work: Workspace, rule: Expectation) -> Verdict | None:
    outcome, index = work.state(EditorState).outcome, work.state(_VerdictIndex)
    if outcome is not index.outcome:
        index.outcome = outcome
        index.by_rule = {one.rule: one for one in outcome.verdicts} if isinstance(outcome, Result) else {}
    return index.by_rule.get(rule)


def verdict_color(verdict: Verdict | None) -> str:
    return NOTICE if verdict is None else GOOD if verdict.holds else BAD


def summary(work: Workspace, scenario: Scenario) -> tuple[str, str, list[str]]:
    """Returns one short line about the whole run, its colour, and the reasons for it."""
    editor = work.state(EditorState)
    if isinstance(outcome := editor.outcome, str):
        return "It cannot be run.", BAD, [outcome]
    if outcome is not None and not outcome.passed:
        reasons = [breach.text.partition("\n")[0] for breach in outcome.breaches]
        reasons += (f"Refused at {refusal.time:g} s: {refusal.reason}" for refusal in outcome.refusals)
        return "Run to its end, it fails.", BAD, reasons + [one.text for one in outcome.verdicts if not one.holds]
    if not scenario.expectations:
        return "No expectations: nothing is tested.", DIM, ["Add one with the Expect tool"]
    about = ["After each edit, the scenario is run to its end in the background"]
    if outcome is None:
        return f"Judging it: {editor.judged_to:.0f} of {scenario.duration:g} s", DIM, about
    return "Run to its end, it passes.", GOOD, about


def refusal_of(work: Workspace, contents: ScenarioThings, thing: Thing) -> str:
    """Returns why the engine refuses a group or a script entry, or never gets to it, or else an empty string."""
    if thing.section is Section.SCRIPT and contents[thing][0].time > (end := contents.scenario.duration):
        return f"It never happens, since the run ends at {end:g} s"
    outcome = work.state(EditorState).outcome
    for refusal in outcome.refusals if isinstance(outcome, Result) else ():
        action = refusal.command.action
        is_group = isinstance(action, Spawn) and thing == Thing(Section.GROUPS, action.group)
        if is_group or (thing.section is Section.SCRIPT and refusal.command in contents[thing]):
            return f"Refused at {refusal.time:g} s: {refusal.reason}"
    return ""
