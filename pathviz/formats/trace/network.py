"""Reading and writing the network events of a trace."""

from typing import Any

import msgspec

from pathviz.formats.trace.lines import TraceLine, name_of
from pathviz.timeline.network import NetworkEvent

_PEERS, _TEXTS, _MOST_LETTERS = ("peer", "from", "to", "culprit"), ("cause", "why", "kind", "status"), 2000
_MAY_BE_NULL = {"ping": "ms", "packet": "arrived"}  # the keys for which null is an answer, and not the lack of one


def read_event(line: TraceLine) -> NetworkEvent | str:
    """Returns the event, or else what is wrong with it. A game may have its own event of the same name."""
    kept = _MAY_BE_NULL.get(line.data["e"])
    given = {key: value for key, value in line.data.items() if value is not None or key == kept}
    given |= {key: name_of(given[key]) for key in _PEERS if key in given}
    given |= {key: str(given[key])[:_MOST_LETTERS] for key in _TEXTS if key in given}
    if kept is not None and (value := given.get(kept)) != value:
        given[kept] = None
    try:
        event: NetworkEvent = msgspec.convert(given, NetworkEvent, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        return str(error)[:200].replace("`", '"').replace("$.", "")
    return event


def fields_of(event: NetworkEvent) -> dict[str, Any]:
    fields: dict[str, Any] = msgspec.to_builtins(event)
    return fields | {key: int(fields[key]) for key in _PEERS if fields.get(key, "").isdecimal()}
