"""Formats a divergence between two runs as text."""

from collections.abc import Sequence

from pathviz.analysis.diff.divergence import Divergence
from pathviz.errors import printable


def as_text(found: Divergence, names: Sequence[str]) -> str:
    """Returns the divergence as lines of text. `names` are the names of the two runs."""
    names = [printable(name) for name in names]
    width = max(*map(len, names), len("spawned by")) + 2
    lines = [f"{found.when}: {found.what}"]
    lines += [f"  {name:{width}}{value}" for name, value in zip(names, found.shown_values, strict=True)]
    lines += [f"  {'spawned by':{width}}{printable(origin)}" for origin in dict.fromkeys(found.origins) if origin]
    is_shared = found.events[0] == found.events[1]
    for name, events in [("both", found.events[0])] if is_shared else zip(names, found.events, strict=True):
        if events:
            lines += [f"  just before, in {name}:", *(f"  {line}" for line in events)]
    return "\n".join(lines)
