"""The versions of a scenario that is being edited, and the one history of edits and tuning."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from pathviz.app.editor.backups import Backup
from pathviz.app.editor.original import Original
from pathviz.app.editor.revisions import folded
from pathviz.scenario import commands
from pathviz.scenario.commands import Action, Command, Intervention
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.tuning import Tuning

MOST_STEPS = 500
READING_CHANGES = "reading the changed file"  # the label of a step that took in what was changed on disk


@dataclass(frozen=True, eq=False)
class Version:
    """A scenario, and the commands that were given as it ran. Tuning is no part of it."""

    scenario: Scenario
    edits: tuple[Intervention, ...] = ()
    identity: object = field(default_factory=object)  # shared by those that would be saved alike

    @cached_property
    def document(self) -> Scenario:
        """As it is saved."""
        return folded(self.scenario, self.edits)

    def plus(self, edit: Intervention) -> "Version":
        return Version(self.scenario, tuple(sorted((*self.edits, edit), key=lambda one: one.tick)))


class Step(NamedTuple):
    label: str
    state: Version | Tuning  # to which it leads


@dataclass(frozen=True)
class History:
    version: Version
    undo: tuple[Step, ...] = ()
    redo: tuple[Step, ...] = ()

    def after(self, label: str, version: Version) -> "History":
        return replace(self.noting(Step(label, self.version)), version=version)

    def noting(self, way_back: Step) -> "History":
        return History(self.version, (*self.undo[1 - MOST_STEPS :], way_back))

    def next_step(self, is_redo: bool) -> Step | None:
        return next(reversed(self.redo if is_redo else self.undo), None)

    def stepped(self, is_redo: bool, tuning: Tuning) -> "History":
        """`tuning` is the present one, to which a step of tuning can be taken back."""
        taken, other = (self.redo, self.undo) if is_redo else (self.undo, self.redo)
        label, state = taken[-1]
        version, left = (state, self.version) if isinstance(state, Version) else (self.version, tuning)
        stacks = taken[:-1], (*other, Step(label, left))
        return History(version, *(stacks[::-1] if is_redo else stacks))


@dataclass(eq=False)
class Draft:
    """What the editor knows of one future."""

    history: History
    saved: object  # the identity of the version in its file
    original: Original
    is_guarded: bool = False  # the editor has been open on it, so its edits are work and no mere experiment
    replays: Counter[Command] = field(default_factory=Counter)  # commands that its run will be given again
    seen: int = 0  # of its run's interventions
    must_rerun: bool = False
    readings_undone: int = 0  # if it is not 0, the version lacks changes that were made on disk
    backup: Backup | None = None
    backed_up: object = None  # the identity of the version in it
    staged: History = field(init=False)  # the one that its run is of

    def __post_init__(self) -> None:
        self.staged = self.history

    @property
    def version(self) -> Version:
        return self.history.version

    @property
    def is_in_step(self) -> bool:
        return self.version is self.staged.version and not self.must_rerun

    @property
    def is_edited(self) -> bool:
        return self.version.identity is not self.saved

    @property
    def is_unsaved(self) -> bool:
        return self.is_guarded and self.is_edited

    def record(self, history: History) -> None:
        """Of something that the run has been given already."""
        self.staged = history if self.version is self.staged.version else self.staged
        self.history = history


def is_tuning(command: Command) -> bool:
    return isinstance(command.action, commands.SetParameters | commands.SetUnitType)


def edits_in(interventions: Iterable[Intervention]) -> Counter[Command]:
    return Counter(command for one in interventions for command in one.commands if not is_tuning(command))


def label_for(actions: Sequence[Action]) -> str:
    """It follows "Undo"."""
    match actions[-1]:
        case commands.Paint(_, tile):
            return f"painting {tile.name.lower()}"
        case commands.SetHeight():
            return "painting heights"
        case commands.Build(name):
            return f"placing {name}"
        case commands.Demolish(name):
            return f"removing {name}"
        case commands.Spawn(group):
            return f"placing {group}"
        case commands.GiveOrder(_, task):
            return f"the order to {commands.words_for_task(task)}"
        case commands.Remove():
            return "removing units"
    return "tuning"
