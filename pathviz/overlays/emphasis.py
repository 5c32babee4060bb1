"""Which units stand out while the user looks at a finding, and which recede."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from pathviz.records import NONE, Array, Mask
from pathviz.timeline.findings import Finding
from pathviz.timeline.frames import Frame

_LINGER = 1.5  # seconds for which a finding is still shown after it ends
_AT_FAULT, _INVOLVED, _RECEDED = 1, 0.8, 0.16  # how strongly the marks of each kind of unit are drawn
_INVOLVED_BODY, _RECEDED_BODY = 0.66, 0.3  # the brightness of the one, and the alpha of the other


def is_current(finding: Finding, time: float) -> bool:
    """True while a finding lasts. A widespread one is at its place only at the moment when it was noticed."""
    start, end = (finding.noticed, finding.noticed) if finding.is_widespread else (finding.time, finding.end)
    return start - 1e-6 <= time <= max(end, finding.noticed) + _LINGER


@dataclass(frozen=True, eq=False)
class Emphasis:
    """The part that each unit of a frame has in a finding. Each array has a value for each row of the frame."""

    finding: Finding
    is_culprit: Mask
    is_involved: Mask  # it is a culprit, suffers from them, or is selected

    def strengths(self, rows: Array) -> Array:
        """Returns the factor for the alpha of these units' marks."""
        return np.where(self.is_culprit[rows], _AT_FAULT, np.where(self.is_involved[rows], _INVOLVED, _RECEDED))

    def dimmed(self, colors: Array, rows: Array, are_values: bool) -> Array:
        """Returns the colours of these units' bodies. Those that stand for values are not darkened, to stay true."""
        grey = colors[:, :3].mean(axis=1, keepdims=True)
        receded = np.column_stack([0.45 * colors[:, :3] + 0.3 * grey, np.full(len(rows), _RECEDED_BODY)])
        involved = np.column_stack([_INVOLVED_BODY * colors[:, :3], colors[:, 3]])
        others = np.where(self.is_involved[rows, None], involved, receded)
        return np.where((self.is_involved if are_values else self.is_culprit)[rows, None], colors, others)


def emphasis_in(frame: Frame, finding: Finding, selected_rows: Array) -> Emphasis | None:
    """Returns None if none of the finding's units is on the map, since everything would then recede."""
    is_culprit, is_involved = np.zeros((2, len(frame.units)), bool)
    culprits = np.array(finding.culprits_at(frame.time), np.int64)
    for mask, ids in ((is_culprit, culprits), (is_involved, culprits), (is_involved, _ids_of(finding))):
        rows = frame.rows_of(ids)
        mask[rows[rows != NONE]] = True
    if not is_involved.any():
        return None
    is_involved[selected_rows] = True
    return Emphasis(finding, is_culprit, is_involved)


@lru_cache(2)
def _ids_of(finding: Finding) -> Array:
    return np.array(finding.units, np.int64)
