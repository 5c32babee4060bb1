"""The entry point for making a report.

1. The caller makes a `Subject` of each run, and has it examined (`runs.py`).
2. `make_report` chooses what to open on (`views.py`), puts it all in words (`words.py`), and finds the files and the
   commands that repeat it (`repeating.py`).
3. `markdown.py` writes those words. `page.py` writes them too, with the data that the player needs (`page_data.py`).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pathviz.sharing.privacy import without_folders
from pathviz.sharing.repeating import Choice, Repetition, how_to_repeat
from pathviz.sharing.runs import ExaminedRun
from pathviz.sharing.views import View, opening_view
from pathviz.sharing.words import Headline, RunWords, diagnosis_of, run_words


@dataclass(frozen=True)
class Report:
    name: str
    runs: Sequence[ExaminedRun]  # one, or two futures with the older first
    words: Sequence[RunWords]  # for each run
    opening: View
    diagnosis: Headline
    repetition: Repetition


def make_report(runs: Sequence[ExaminedRun], choice: Choice) -> Report:
    """Raises InputError if the runs do not have the finding or the range that was chosen."""
    first = runs[0].timeline
    runs = [
        replace(run, shift=run.timeline.start - first.start)
        if run.timeline.start > first.end or run.timeline.end < first.start
        else run
        for run in runs
    ]
    opening = opening_view(runs, *choice)
    return Report(
        without_folders(runs[0].subject.source.name),
        runs,
        [run_words(runs, number) for number in range(len(runs))],
        opening,
        diagnosis_of(runs, opening, choice.span),
        how_to_repeat(runs, opening, choice),
    )
