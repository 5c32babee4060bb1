"""What the Unit panel says of a unit, worked out in a job."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.ground.distance_fields import DistanceFields
from pathviz.analysis.units.explanation import explain
from pathviz.analysis.units.wait_graph import find_waits, with_findings
from pathviz.records import NONE, Array
from pathviz.sharing.runs import ExaminedRun
from pathviz.timeline.frames import Frame

_FIELDS_A_MOMENT = 8  # the most distance fields to compute; later moments add the rest, as frames do in the window


class UnitSentence(NamedTuple):
    text: str
    jam: str  # on the jam that it is in, if any
    blocker: int  # the unit that it waits for, or NONE


class Explainer:
    """Explains the units of one run. It has caches of its own, so the window can explain units at the same time."""

    def __init__(self, run: ExaminedRun) -> None:
        self._run, self._bodies, self._fields = run, Bodies(run.timeline), DistanceFields()

    def sentences_at(self, frame: Frame, units: Sequence[int] | Array) -> dict[int, UnitSentence]:
        """Returns a sentence for each of these units that is on the map."""
        rows = frame.rows_of(np.array(units, np.int64))
        if not (rows != NONE).any():
            return {}
        timeline, ids, sentences = self._run.timeline, frame.units["id"], {}
        self._fields.budget = _FIELDS_A_MOMENT
        waits = with_findings(find_waits(timeline, frame, self._bodies, self._fields), self._run.findings)
        for row in rows[rows != NONE].tolist():
            why, blocker = explain(timeline, waits, row), int(waits.blockers[row])
            text = why.sentence + (" (Inferred.)" if why.is_inferred else "")
            sentences[int(ids[row])] = UnitSentence(text, why.jam, NONE if blocker == NONE else int(ids[blocker]))
        return sentences
