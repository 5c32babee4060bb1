"""The versions of a scenario that is being edited, and the one history of edits and tuning."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from pathviz.app.features.editor.backups import Backup
from pathviz.app.features.editor.gates import CutWalls
from pathviz.app.features.editor.original import OriginalFile
from pathviz.app.features.editor.revisions import folded
from pathviz.app.features.editor.things import ScenarioThings, Section
from pathviz.errors import InputError
from pathviz.formats.scenario.round_trip import Renames
from pathviz.scenario import commands
from pathviz.scenario.commands import Action, Command, Intervention
from pathviz.scenario.gates import walled_gates
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.tuning import Tuning
from pathviz.sources.jobs import LatestAnswer

MOST_STEPS = 500
READING_CHANGES = "reading the changed file"  # the label of a step that took in what was changed on disk


@dataclass(frozen=True, eq=False)
class ScenarioVersion:
    """A scenario, and the commands that were given as it ran. Tuning is no part of it."""

    scenario: Scenario
    edits: tuple[Intervention, ...] = ()
    identity: object = field(default_factory=object)  # shared by those that would be saved alike
    cut_walls: CutWalls = field(default_factory=dict)
    renames: Renames = field(default_factory=dict)  # since the file was read, so that its entries keep their comments

    @cached_property
    def document(self) -> Scenario:
        """The scenario as it is saved, with the edits folded in."""
        return folded(self.scenario, self.edits)

    @cached_property
    def contents(self) -> ScenarioThings:
        return ScenarioThings(self.document)

    @cached_property
    def gate_warnings(self) -> dict[str, str]:
        return walled_gates(self.document)

    def revised(self, scenario: Scenario, edits: tuple[Intervention, ...] = ()) -> "ScenarioVersion":
        return ScenarioVersion(scenario, edits, cut_walls=self.cut_walls, renames=self.renames)

    def plus(self, edit: Intervention) -> "ScenarioVersion":
        return self.revised(self.scenario, tuple(sorted((*self.edits, edit), key=lambda one: one.tick)))

    def after_renaming(self, section: Section, old: str, new: str) -> "ScenarioVersion":
        """Returns the version with a note that something in its scenario has been renamed."""
        earlier = self.renames.get(section, {})
        names = {first: new if last == old else last for first, last in earlier.items() if last != new}
        if old not in earlier and old not in earlier.values():
            names[old] = new
        is_building = section is Section.BUILDINGS
        walls = {new if is_building and name == old else name: cut for name, cut in self.cut_walls.items()}
        return replace(self, cut_walls=walls, renames={**self.renames, section: names})


class UndoStep(NamedTuple):
    label: str
    state: ScenarioVersion | Tuning  # the state that taking this step restores


@dataclass(frozen=True)
class EditHistory:
    version: ScenarioVersion
    undo: tuple[UndoStep, ...] = ()
    redo: tuple[UndoStep, ...] = ()

    def after(self, label: str, version: ScenarioVersion) -> "EditHistory":
        return replace(self.noting(UndoStep(label, self.version)), version=version)

    def noting(self, way_back: UndoStep) -> "EditHistory":
        return EditHistory(self.version, (*self.undo[1 - MOST_STEPS :], way_back))

    def next_step(self, is_redo: bool) -> UndoStep | None:
        return next(reversed(self.redo if is_redo else self.undo), None)

    def stepped(self, is_redo: bool, tuning: Tuning) -> "EditHistory":
        """Returns the history after an undo or a redo.

        `tuning` is the current one, so that the step can be reversed.
        """
        taken, other = (self.redo, self.undo) if is_redo else (self.undo, self.redo)
        label, state = taken[-1]
        version, left = (state, self.version) if isinstance(state, ScenarioVersion) else (self.version, tuning)
        stacks = taken[:-1], (*other, UndoStep(label, left))
        return EditHistory(version, *(stacks[::-1] if is_redo else stacks))


@dataclass(eq=False)
class Draft:
    """The edited scenario of one branch, with its history and its file."""

    history: EditHistory
    saved: object  # the identity of the version in its file
    original: OriginalFile
    is_protected: bool = False  # the editor has been open on it, so unsaved edits are backed up and asked about
    replays: Counter[Command] = field(default_factory=Counter)  # commands that its run will be given again
    seen: int = 0  # how many of its run's interventions have been looked at
    must_rerun: bool = False
    readings_undone: int = 0  # if it is not 0, the version lacks changes that were made on disk
    backup: Backup | None = None
    backed_up: object = None  # the identity of the version in it
    backup_text: LatestAnswer[bytes | InputError] = field(default_factory=LatestAnswer)
    simulated: EditHistory = field(init=False)  # the history that its run has been simulated from

    def __post_init__(self) -> None:
        self.simulated = self.history

    @property
    def version(self) -> ScenarioVersion:
        return self.history.version

    @property
    def is_simulated(self) -> bool:
        return self.version is self.simulated.version and not self.must_rerun

    @property
    def is_edited(self) -> bool:
        return self.version.identity is not self.saved

    @property
    def is_unsaved(self) -> bool:
        return self.is_protected and self.is_edited

    @property
    def edited_types(self) -> set[str]:
        """The unit types that have been added, changed or removed since its run was simulated."""
        old, new = self.simulated.version.scenario.unit_types, self.version.scenario.unit_types
        return {name for name in {*old, *new} if old.get(name) is not new.get(name)}  # an equal one overrides a slider

    def with_edited_types(self, tuning: Tuning) -> Tuning:
        """Returns a tuning of its run, in which the edited unit types are as the scenario now has them."""
        own, edited = self.version.scenario.unit_types, self.edited_types
        types = {name: own.get(name) if name in edited else kind for name, kind in {**own, **tuning.types}.items()}
        return replace(tuning, types={name: kind for name, kind in types.items() if kind is not None})

    def record(self, history: EditHistory) -> None:
        """Adopts a history whose last step the run has carried out already, so that nothing is simulated again."""
        self.simulated = history if self.version is self.simulated.version else self.simulated
        self.history = history


def is_tuning(command: Command) -> bool:
    return isinstance(command.action, commands.SetParameters | commands.SetUnitType)


def edits_in(interventions: Iterable[Intervention]) -> Counter[Command]:
    return Counter(command for one in interventions for command in one.commands if not is_tuning(command))


def label_for(actions: Sequence[Action]) -> str:
    """Returns the words that follow "Undo" in the menu."""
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
            return f"the order to {commands.describe_task(task)}"
        case commands.Remove():
            return "removing units"
    return "tuning"
